package server

import (
	"context"
	"errors"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

const (
	// maxMessage is the size above which the Node clients disconnect.
	maxMessage = 10 << 20
	// smallMessage is the size up to which a call never waits for larger ones over HTTP.
	smallMessage = 64 << 10
	// maxEnvelope bounds the part of a message that mcp-go decodes, at 50 bytes of memory for each.
	maxEnvelope = 256 << 10
)

// A message is one incoming JSON-RPC message, with a call's arguments lifted out.
type message struct {
	envelope []byte
	// These are JSON text.
	id, params, arguments string
	method                string
	// version is the protocol's, if _meta gives it.
	version string
	// wanted ends when the client has cancelled the call, or has gone.
	wanted context.Context
	// hasToken is set if the transport has entered the lane for it.
	hasToken bool
}

type messageKey struct{}

// into returns the context that carries m through mcp-go. The call stops when ctx ends.
func (m *message) into(ctx context.Context) context.Context {
	m.wanted = ctx
	return context.WithValue(ctx, messageKey{}, m)
}

// lift splits a message. It returns the response instead if the message is refused.
func lift(line []byte) (m *message, refusal []byte) {
	text := strings.TrimPrefix(chars.View(line), "\uFEFF")
	// JSON past a limit goes on, so that the tool can name the argument.
	err := jsontree.Check(text)
	isObject := chars.At(text, jsontree.SkipSpace(text, 0)) == '{'
	isPastLimit := isObject && errors.Is(err, limit.Err)
	switch {
	case err != nil && !isPastLimit:
		return nil, errorResponse(findID(line), mcp.PARSE_ERROR, "the message is "+err.Error())
	case !isObject:
		return nil, errorResponse("", mcp.INVALID_REQUEST, "a message must be one JSON object; batches are not supported")
	}
	m = split(text)
	// mcp-go would serve a version that it does not know, if it sorts before its own, as an older one.
	asksUnknownVersion := m.id != "" && m.version != "" && !mcp.IsValidProtocolVersion(m.version)
	switch {
	case len(m.envelope) > maxEnvelope:
		return nil, errorResponse(findID(line), mcp.INVALID_REQUEST, "limit exceeded: apart from its arguments a message may be at most 256 KiB")
	case isPastLimit && chars.At(m.arguments, 0) == '{' && !jsontree.Splits(m.arguments):
		return nil, errorResponse(findID(line), mcp.PARSE_ERROR, "the arguments are not valid JSON")
	case isPastLimit && jsontree.Check(chars.View(m.envelope)) != nil:
		return nil, errorResponse(findID(line), mcp.INVALID_REQUEST, err.Error())
	case asksUnknownVersion:
		return nil, unsupportedVersion(findID(line), m.version)
	}
	return m, nil
}

// split takes the members that we need out of an object.
func split(text string) *message {
	m := &message{envelope: chars.Bytes(text)}
	paramsAt := 0
	for member := range jsontree.Elements(text) {
		switch member.Key {
		case "id":
			m.id = member.Text
		case "method":
			m.method = textOf(member.Text)
		case "params":
			m.params, paramsAt = member.Text, member.Offset
		}
	}
	for member := range jsontree.Elements(m.params) {
		switch member.Key {
		case "arguments":
			start := paramsAt + member.Offset
			m.arguments = member.Text
			m.envelope = chars.Bytes(text[:start] + "{}" + text[start+len(member.Text):])
		case "_meta":
			m.version = textOf(jsontree.Lookup(member.Text, mcp.MetaKeyProtocolVersion))
		}
	}
	return m
}

// textOf returns the text of a JSON string, or "" for anything else. Some encoders, such as PHP's, escape every slash.
func textOf(value string) string {
	if !jsontree.IsString(value) {
		return ""
	}
	return jsontree.Unquote(value)
}
