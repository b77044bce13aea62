// Package server is the MCP server: one file for each tool, and the stdio and
// HTTP transports. mcp-go speaks the protocol. The transports own the framing,
// and lift a call's arguments out before mcp-go can decode them, because it
// would round numbers, lose key order and take most of the time.
package server

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/agentcast/agentcast/cmd/internal/version"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/validator"
)

// Config is what both transports need.
type Config struct {
	CacheSize int
	// ShapesDir holds the named shapes; empty for none.
	ShapesDir string
	// Tools names those to serve; nil for all.
	Tools []string
}

// A Server answers MCP messages. It keeps no state but its caches, so any replica answers any call.
type Server struct {
	protocol *mcpserver.MCPServer
	cache    specCache
	streams  *streams
	named    map[string]*validator.Validator
	// refs are the files of the named shapes, for the references of schemas.
	refs *validator.Refs
	// These hold a token for each call that is at work. Small calls have their own, so that none waits for large ones.
	runningSmall, runningLarge lane
	// held is the lane of the call in hand, in the copy of the server that a call works with.
	held lane
	// observe is told of each finished call, if it is set before serving.
	observe func(tool string, o outcome, took time.Duration)
}

// An outcome sums a call up for metrics and logs.
type outcome string

const (
	accepted outcome = "ok"
	rejected outcome = "rejected" // the value failed, or none was found
	failed   outcome = "error"
)

func acceptedIf(ok bool) outcome {
	if ok {
		return accepted
	}
	return rejected
}

// New compiles the named shapes, and returns a server.
func New(config Config) (*Server, error) {
	tools, err := toolsNamed(config.Tools)
	if err != nil {
		return nil, err
	}
	s := &Server{
		protocol: mcpserver.NewMCPServer("agentcast", version.Number, mcpserver.WithToolCapabilities(false), mcpserver.WithRecovery(), hidingStreams()),
		cache:    validator.NewCache(config.CacheSize), refs: &validator.Refs{}, streams: newStreams(),
		runningSmall: make(lane, concurrency()), runningLarge: make(lane, concurrency()),
	}
	if err := s.loadShapes(config.ShapesDir); err != nil {
		return nil, err
	}
	s.addTools(tools)
	return s, nil
}

// concurrency is how many calls run at once. It passes the cores so that a slow call does not hold up quick ones.
func concurrency() int { return runtime.GOMAXPROCS(0) + 2 }

// A lane holds a token for each call that is at work in it.
type lane chan struct{}

func (l lane) enter() { l <- struct{}{} }
func (l lane) leave() { <-l }

func (s *Server) laneOf(m *message) lane {
	if len(m.arguments) > smallMessage {
		return s.runningLarge
	}
	return s.runningSmall
}

// A specCache is a [validator.Cache], or a test's that takes as long as the test likes.
type specCache interface {
	Compile(shape []byte) (*validator.Validator, error)
	CompileSchemaWith(refs *validator.Refs, schema []byte) (*validator.Validator, error)
	CompileTools(list []byte) (*validator.Tools, error)
	Stats() validator.CacheStats
}

// quickSpec is the size up to which a spec is not worth queueing again for.
const quickSpec = 1 << 10

// yielding gives up a call's token while the call may be compiling, which the cache bounds by itself.
// Otherwise a few costly schemas would hold every token, and their messages can be small.
func yielding[T any](held lane, spec string, compile func([]byte) (T, error)) (T, error) {
	if len(spec) > quickSpec {
		held.leave()
		defer held.enter()
	}
	return compile(chars.Bytes(spec))
}

// handler takes its cancellation from the transport and not from mcp-go, which over
// stateless HTTP would let one client cancel another's call that has the same id.
func (s *Server) handler(t tool) mcpserver.ToolHandlerFunc {
	known := t.argumentNames()
	return func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		start := time.Now()
		m := ctx.Value(messageKey{}).(*message)
		inLane := *s
		inLane.held = s.laneOf(m)
		if !m.hasToken {
			inLane.held.enter()
			defer inLane.held.leave()
		}

		text, o, err := inLane.call(t, known, m)
		if s.observe != nil {
			s.observe(t.name, o, time.Since(start))
		}
		if err != nil {
			return mcp.NewToolResultError(t.name + ": " + chars.Cut(err.Error(), maxErrorText)), nil
		}
		return &mcp.CallToolResult{Content: []mcp.Content{mcp.NewTextContent(chars.View(text))}, RawStructuredContent: text}, nil
	}
}

const maxErrorText = 20_000

// call takes the names of the tool's arguments. With an error the outcome is [failed].
func (s *Server) call(t tool, known []string, m *message) ([]byte, outcome, error) {
	if err := m.wanted.Err(); err != nil { // it was given up while it waited
		return nil, failed, err
	}
	args, err := splitArguments(m.arguments)
	if err != nil {
		return nil, failed, err
	}
	warnings := args.unknown(known)
	result, o, err := t.call(s, m.wanted, args)
	if err != nil && warnings != nil { // a misspelt argument may be the cause
		err = fmt.Errorf("%w (%s)", err, strings.Join(warnings, "; "))
	}
	if err != nil {
		return nil, failed, err
	}
	text, err := jsontree.Marshal(result)
	if err != nil {
		return nil, failed, err
	}
	text = withWarnings(text, warnings)
	if !fitsMessage(chars.View(text), len(m.envelope)) {
		return nil, failed, fmt.Errorf("%w: the result, which is sent both as text and as structuredContent, would pass the 10 MiB of an MCP message; "+
			"send less at once, or use the agentcast command", limit.Err)
	}
	return text, o, nil
}

// fitsMessage reports whether a result stays within a message once mcp-go has written it twice, with its escapes.
func fitsMessage(text string, envelope int) bool {
	const framing, worstGrowth = 1024, 2 * len(`\u003c`)
	room := maxMessage - envelope - framing
	if len(text)*worstGrowth <= room {
		return true
	}
	size := 2*len(text) + strings.Count(text, `"`) + strings.Count(text, `\`)
	for _, escaped := range []string{"<", ">", "&", "\u2028", "\u2029"} {
		size += strings.Count(text, escaped) * (worstGrowth - 2*len(escaped))
	}
	return size <= room
}
