package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// errorResponse leaves out an id that is not known, as MCP asks; JSON-RPC alone would have null.
func errorResponse(id string, code int, text string) []byte {
	return responseOf(id, fmt.Sprintf(`"error":{"code":%d,"message":%s}`, code, jsontree.Quote(text)))
}

func responseOf(id, member string) []byte {
	if id == "" {
		return []byte(`{"jsonrpc":"2.0",` + member + "}")
	}
	return []byte(chars.ValidUTF8(`{"jsonrpc":"2.0","id":` + id + "," + member + "}"))
}

// withoutNullID corrects an error that mcp-go wrote for a message whose id it did not know.
func withoutNullID(response []byte) []byte {
	const head = `{"jsonrpc":"2.0",`
	rest, hasNullID := bytes.CutPrefix(response, []byte(head+`"id":null,`))
	if !hasNullID {
		return response
	}
	return slices.Concat([]byte(head), rest)
}

func tooLarge(id string) []byte {
	return errorResponse(id, mcp.INVALID_REQUEST, "limit exceeded: a message may be at most 10 MiB; send less at once, or use the agentcast command")
}

func unsupportedVersion(id, version string) []byte {
	const longest = 100
	failure := mcp.UnsupportedProtocolVersionError{Version: chars.Cut(version, longest), Supported: mcp.ValidProtocolVersions}
	details, _ := json.Marshal(failure.JSONRPCError().Error) // it holds only strings and a number
	return responseOf(id, `"error":`+string(details))
}

func encodeResponse(m *message, response mcp.JSONRPCMessage) []byte {
	if result := plainResult(response); result != nil { // mcp-go would encode and check it three times over
		text := chars.View(result.RawStructuredContent)
		out := make([]byte, 0, 128+3*len(text))
		out = append(out, `{"jsonrpc":"2.0","id":`...)
		out = append(out, chars.ValidUTF8(m.id)...)
		out = append(out, `,"result":{"content":[{"type":"text","text":`...)
		out = jsontree.AppendQuoted(out, text)
		out = append(out, `}],"structuredContent":`...)
		out = append(out, text...)
		return append(out, "}}"...)
	}
	encoded, err := json.Marshal(response)
	if err != nil {
		return errorResponse(m.id, mcp.INTERNAL_ERROR, "the result could not be encoded: "+err.Error())
	}
	return withoutNullID(encoded)
}

// plainResult returns a tool's successful result, if the protocol has added nothing to it.
func plainResult(response mcp.JSONRPCMessage) *mcp.CallToolResult {
	success, _ := response.(mcp.JSONRPCResponse)
	result, isToolResult := success.Result.(*mcp.CallToolResult)
	if !isToolResult || result.RawStructuredContent == nil || result.Result != (mcp.Result{}) {
		return nil
	}
	return result
}
