// Package provider knows the wire formats of model providers, and nothing else does. Each API has a file, which
// reads its whole response and folds its events into the same [Turn]. docs/responses.md lists the formats.
package provider

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/agentcast/agentcast/internal/limit"
)

// An api is one provider's formats.
type api struct {
	isResponse func(object) bool
	read       func(*draft, object)
	// isEvent knows an event that a stream can start with, and newFold returns what adds each event. Both are nil without streams.
	isEvent func(object) bool
	newFold func(*draft) func(object)
}

// apis is the table of them. A failed response has its own marks too, so a bare error comes last.
var apis = []*api{&chat, &responses, &anthropic, &gemini, &interactions, &ollama, &bedrock, &cohere, &bareError}

// apiOf returns the API of an event, or of a whole response that stands in the place of one; or nil.
func apiOf(event object) (_ *api, isWhole bool) {
	for _, a := range apis {
		if a.isEvent != nil && a.isEvent(event) {
			return a, false
		}
		if a != &bareError && a.isResponse(event) {
			return a, true
		}
	}
	return nil, false
}

func marked(key, text string) func(object) bool {
	return func(o object) bool { return o.text(key) == text }
}

// ErrUnknown is wrapped by the error for JSON that is no response.
var ErrUnknown = errors.New("not a provider's response")

// A reading is the memory that [Read] reuses, since allocating is most of the cost of reading a short response.
type reading struct {
	top   object
	draft draft
	calls [4]draftCall
}

var readings = sync.Pool{New: func() any { return new(reading) }}

func (r *reading) release() {
	const keptNodes = 1000
	if len(r.top) <= keptNodes {
		clear(r.top)
		*r = reading{top: r.top}
		readings.Put(r)
	}
}

// Read reads a response, a line of a batch's results, or a saved stream. The ID is set even beside an error, if the line has one.
// The turn shares no memory with the text.
func Read(text string) (turn Turn, err error) {
	defer turn.detach()
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	r := readings.Get().(*reading)
	defer r.release()
	err = r.top.parse(text)
	top, d := r.top, &r.draft
	d.isEnded, d.spare = true, r.calls[:]
	if errors.Is(err, limit.Err) {
		return Turn{}, err
	}
	if err == nil && (d.readBody(top) || d.readBatchLine(top)) {
		return d.turn(), nil
	}
	var s Stream
	s.Extend(text)
	hasBadStart := strings.HasPrefix(s.stray, httpStart) || s.stray != "" && strings.Contains(text, "\ndata:")
	if s.hasBegun || hasBadStart {
		turn, streamErr := s.Turn()
		if err == nil && text[0] == '{' {
			turn.Warnings = append(turn.Warnings, "this is one event of a stream; pass all its events together")
		}
		return turn, streamErr
	}
	if err == nil {
		err = fmt.Errorf("%w: %s", ErrUnknown, whyUnknown(top))
	}
	return Turn{ID: d.id}, err
}

// readBody reports whether the object is a response of one of the APIs.
func (d *draft) readBody(body object) bool {
	for _, a := range apis {
		if a.isResponse(body) {
			a.read(d, body)
			return true
		}
	}
	return false
}

func whyUnknown(top object) string {
	isRequest := top.has("custom_id") && top.has("body", "params")
	isGeminiRequest := top.has("request") && !top.has("response")
	if isRequest || isGeminiRequest {
		return "it is a line of a batch's requests; pass a line of its results"
	}
	return "expected a response, a stream or a batch result line of OpenAI, Anthropic, Gemini or Ollama, or a response of Bedrock or Cohere"
}
