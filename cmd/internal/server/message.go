package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

const (
	// maxMessage is the size above which the Node clients disconnect.
	maxMessage = 10 << 20
	// maxEnvelope bounds the part of a message that mcp-go decodes, at 50 bytes of memory for each.
	maxEnvelope = 256 << 10
)

// A message is one incoming JSON-RPC message, with a call's arguments lifted out.
type message struct {
	envelope   []byte
	arguments  string
	id, method string // as JSON text
	params     string
	// wanted ends when the client has cancelled the call, or has gone.
	wanted context.Context
}

type messageKey struct{}

// into returns the context that carries m through mcp-go. The call stops when ctx ends.
func (m *message) into(ctx context.Context) context.Context {
	m.wanted = ctx
	return context.WithValue(ctx, messageKey{}, m)
}

// lift splits a message. It returns the response instead if the message is refused.
func lift(line []byte) (m *message, refusal []byte) {
	text := strings.TrimPrefix(jsontree.View(line), "\uFEFF")
	m = &message{envelope: jsontree.Bytes(text)}
	// JSON past a limit goes on, so that the tool can name the argument.
	err := jsontree.Check(text)
	switch isObject := jsontree.At(text, jsontree.SkipSpace(text, 0)) == '{'; {
	case err != nil && (!isObject || !errors.Is(err, limit.Err)):
		return nil, errorResponse(findID(line), mcp.PARSE_ERROR, "the message is "+err.Error())
	case !isObject:
		return nil, errorResponse("", mcp.INVALID_REQUEST, "a message must be one JSON object; batches are not supported")
	}
	paramsAt := 0
	for member := range jsontree.Elements(text) {
		switch member.Key {
		case "id":
			m.id = member.Text
		case "method":
			m.method = member.Text
		case "params":
			m.params, paramsAt = member.Text, member.Offset
		}
	}
	for member := range jsontree.Elements(m.params) {
		if member.Key == "arguments" {
			start := paramsAt + member.Offset
			m.arguments, m.envelope = member.Text, jsontree.Bytes(text[:start]+"{}"+text[start+len(member.Text):])
		}
	}
	switch {
	case len(m.envelope) > maxEnvelope:
		return nil, errorResponse(findID(line), mcp.INVALID_REQUEST, "limit exceeded: apart from its arguments a message may be at most 256 KiB")
	case err != nil && jsontree.At(m.arguments, 0) == '{' && !jsontree.Splits(m.arguments):
		return nil, errorResponse(findID(line), mcp.PARSE_ERROR, "the arguments are not valid JSON")
	case err != nil && jsontree.Check(jsontree.View(m.envelope)) != nil:
		return nil, errorResponse(findID(line), mcp.INVALID_REQUEST, err.Error())
	}
	return m, nil
}

func tooLarge(id string) []byte {
	return errorResponse(id, mcp.INVALID_REQUEST, "limit exceeded: a message may be at most 10 MiB; send less at once, or use the agentcast command")
}

func errorResponse(id string, code int, text string) []byte {
	if id == "" {
		id = "null"
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, jsontree.Quote(text))
}

func encodeResponse(m *message, response mcp.JSONRPCMessage) []byte {
	if result := plainResult(response); result != nil { // mcp-go would encode and check it three times over
		text := jsontree.View(result.RawStructuredContent)
		out := jsontree.AppendUTF8(append(make([]byte, 0, 128+3*len(text)), `{"jsonrpc":"2.0","id":`...), m.id)
		out = jsontree.AppendQuoted(append(out, `,"result":{"content":[{"type":"text","text":`...), text)
		return append(append(append(out, `}],"structuredContent":`...), text...), "}}"...)
	}
	encoded, err := json.Marshal(response)
	if err != nil {
		return errorResponse(m.id, mcp.INTERNAL_ERROR, "the result could not be encoded: "+err.Error())
	}
	return encoded
}

// plainResult returns a tool's successful result, if the protocol has added nothing to it.
func plainResult(response mcp.JSONRPCMessage) *mcp.CallToolResult {
	success, _ := response.(mcp.JSONRPCResponse)
	if result, ok := success.Result.(*mcp.CallToolResult); ok && result.RawStructuredContent != nil && result.Result == (mcp.Result{}) {
		return result
	}
	return nil
}

func findID(line []byte) string {
	var finder idFinder
	_, _ = finder.Write(line)
	return finder.id()
}

// An idFinder finds the id of a message that is streamed past it and not kept.
// It follows only quotes and brackets, so it also works on a malformed message.
type idFinder struct {
	depth             int
	inString, escaped bool
	member, found     []byte // the top-level member being read, as far as it is short; the id's
}

// maxIDMember is the longest member that is taken for an id.
const maxIDMember = 1024

func (f *idFinder) Write(data []byte) (int, error) {
	for _, c := range data {
		switch {
		case f.escaped:
			f.escaped = false
		case f.inString:
			f.escaped, f.inString = c == '\\', c != '"'
		case c == '"':
			f.inString = true
		case c == '{' || c == '[':
			if f.depth++; f.depth == 1 {
				continue
			}
		case c == '}' || c == ']':
			if f.depth--; f.depth == 0 {
				f.endMember()
				continue
			}
		case c == ',' && f.depth == 1:
			f.endMember()
			continue
		}
		if f.depth > 0 && len(f.member) <= maxIDMember {
			f.member = append(f.member, c)
		}
	}
	return len(data), nil
}

func (f *idFinder) endMember() {
	member := jsontree.View(f.member)
	if key, at := jsontree.Key(member, jsontree.SkipSpace(member, 0)); key == "id" && at > 0 && len(member) <= maxIDMember {
		if id := member[at:]; jsontree.Check(id) == nil && jsontree.KindAt(id, 0)&(jsontree.String|jsontree.Number) != 0 {
			f.found, _ = jsontree.Compact(id) // a scalar cannot fail
		}
	}
	f.member = f.member[:0]
}

func (f *idFinder) id() string { return string(f.found) }
