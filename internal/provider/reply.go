package provider

import (
	"errors"
	"strings"
)

// A Reply is a model's response to one attempt of an [Exchange]: a whole body, or the events of a stream.
type Reply struct {
	IsStream bool
	// HasError is set if the provider reports an error in it, which its clients will see.
	HasError bool

	exchange *Exchange
	// choices has a reader for each answer.
	choices []*Stream
	// raw is a whole response as it came, and body the same without a byte order mark.
	raw, body, usage string
	isBareError      bool
	// held are the events that the client has not got, and size the bytes that they and the piles take.
	held []Event
	size int
	// piles hold the messages of Chat's choices, or Anthropic's blocks, in the order of their indices in pileOrder.
	piles     map[string]*pile
	pileOrder []string
	// reasoningType is that of Chat's latest signed reasoning.
	reasoningType string
}

// maxChoices is the most that OpenAI gives.
const maxChoices = 128

// ErrGarbage is the error for a body or an event that is not of the request's API.
var ErrGarbage = errors.New("the upstream's response is not in the form of the request's API")

// ReadBody takes a whole response as the latest reply.
func (x *Exchange) ReadBody(text string) (*Reply, error) {
	unmarked := strings.TrimPrefix(text, "\uFEFF")
	body, err := parse(unmarked)
	if err != nil || body[0].raw[0] != '{' {
		return nil, ErrGarbage
	}
	r := &Reply{exchange: x, raw: text, body: unmarked, usage: body.raw("usage")}
	a := x.format.api()
	if !a.isResponse(body) {
		a = &bareError
		r.isBareError = true
	}
	r.HasError = body.isFilled("error") || r.isBareError && isBareError(body)
	isOtherJSON := r.isBareError && !r.HasError
	if isOtherJSON || !r.grow(x.format.choices(body, false)) {
		return nil, ErrGarbage
	}
	for _, s := range r.choices {
		s.api = a
		s.draft.isEnded = true
		a.read(&s.draft, body)
	}
	x.reply = r
	return r, nil
}

// BeginStream starts a stream as the latest reply.
func (x *Exchange) BeginStream() *Reply {
	x.reply = &Reply{IsStream: true, exchange: x, piles: map[string]*pile{}}
	x.reply.grow(1)
	return x.reply
}

// grow makes room for so many choices, and at least one. It reports false for too many.
func (r *Reply) grow(choices int) bool {
	for len(r.choices) < max(min(choices, maxChoices), 1) {
		r.choices = append(r.choices, &Stream{draft: draft{choice: len(r.choices)}, hasBegun: true})
	}
	return choices <= maxChoices
}

func (r *Reply) pile(index string) *pile {
	if r.piles[index] == nil {
		const overhead = 256
		r.piles[index] = &pile{}
		r.pileOrder = append(r.pileOrder, index)
		r.size += overhead
	}
	return r.piles[index]
}

// Size is about the number of bytes that the reply keeps.
func (r *Reply) Size() int { return r.size + len(r.choices[0].draft.text.bytes) }

// IsEnded reports whether the mark of the end has come.
func (r *Reply) IsEnded() bool { return r.choices[0].draft.isEnded }

// Turns returns a turn for each choice.
func (r *Reply) Turns() ([]Turn, error) {
	turns := make([]Turn, len(r.choices))
	for i, s := range r.choices {
		turn, err := s.Turn()
		isEmpty := s.api == nil && !r.HasError
		if err != nil || isEmpty {
			return nil, ErrGarbage
		}
		turns[i] = turn
	}
	return turns, nil
}

// Calls returns the native calls of a choice, in the order of its turn.
func (r *Reply) Calls(choice int) []WireCall {
	d := &r.choices[choice].draft
	read := d.turn().Calls
	var calls []WireCall
	for i, drafted := range inOrder(d.calls) {
		call := WireCall{Call: read[i], wire: drafted.wire}
		if call.takesText() {
			call.Arguments = drafted.text()
		} else {
			call.IsMisshapen = r.exchange.format.isMisshapen(drafted)
		}
		calls = append(calls, call)
	}
	return calls
}
