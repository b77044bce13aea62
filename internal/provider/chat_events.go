package provider

import (
	"slices"
	"strconv"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file goes on with a stream of Chat Completions from where the client has it.

func (chatFormat) mendEvents(x *Exchange, mends []Mend) (mended []Event) {
	events := x.reply.held
	// A stream that ends without a finish reason may have no chunk left to carry a mend.
	hasChunk := slices.ContainsFunc(events, func(e Event) bool { return len(choicesOf(e.data)) > 0 })
	if !hasChunk && len(x.frames) > 0 {
		events = slices.Insert(events, 0, newEvent("", with(x.frames[0].data, "choices", `[{"index":0,"delta":{}}]`)))
	}
	var piecesLeft [maxChoices]int
	var hasEnded [maxChoices]bool
	for _, e := range events {
		for _, choice := range choicesOf(e.data) {
			piecesLeft[choiceIndex(choice)]++
		}
	}
	isRepeat := x.repeatedReasoning()
	for _, e := range events {
		data, choices := x.inOneResponse(e.data), choicesOf(e.data)
		for i, choice := range choices {
			index := choiceIndex(choice)
			piecesLeft[index]--
			isEnd := !hasEnded[index] && (piecesLeft[index] == 0 || textAt(choice, "finish_reason") != "")
			hasEnded[index] = hasEnded[index] || isEnd
			choice = mendChoice(choice, "delta", mends[index], isEnd)
			if hasBegun := index == 0 && len(x.frames) > 0; hasBegun && x.isRetry {
				choice = with(choice, "delta", withoutRepeats(jsontree.Lookup(choice, "delta"), isRepeat))
			}
			if isEnd && mends[index].isChange() {
				mended = append(mended, chunksBefore(data, choice)...)
				choice = with(choice, "delta", "{}")
			}
			choices[i] = choice
		}
		if len(choices) > 0 {
			data = with(data, "choices", listOf(choices))
		}
		if data != e.data {
			e = newEvent(e.name, data)
		}
		mended = append(mended, e)
	}
	return mended
}

// inOneResponse gives a chunk the id that the client has, and the usage of all attempts.
func (x *Exchange) inOneResponse(chunk string) string {
	if usage := objectAt(chunk, "usage"); usage != "" {
		chunk = with(chunk, "usage", summed(x.spent, usage))
	}
	if len(x.frames) > 0 && textAt(chunk, "id") != "" {
		chunk = with(chunk, "id", jsontree.Lookup(x.frames[0].data, "id"))
	}
	return chunk
}

// chunksBefore spreads a choice's last delta over chunks of its own, since openai-go runs a call only when a later chunk has another, or none.
func chunksBefore(chunk, choice string) (events []Event) {
	delta := jsontree.Lookup(choice, "delta")
	deltas := []string{without(delta, "tool_calls")}
	for _, call := range itemsOf(jsontree.Lookup(delta, "tool_calls")) {
		deltas = append(deltas, `{"tool_calls":[`+call+"]}")
	}
	chunk = without(chunk, "choices", "usage", "error")
	for _, delta := range deltas {
		piece := `{"index":` + strconv.Itoa(choiceIndex(choice)) + `,"delta":` + delta + `,"finish_reason":null}`
		events = append(events, newEvent("", with(chunk, "choices", "["+piece+"]")))
	}
	return events
}

// signedKeys hold lists of reasoning with signatures, as OpenRouter and LiteLLM write them.
var signedKeys = []string{"reasoning_details", "thinking_blocks"}

// repeatedReasoning knows the parts of a retry's reasoning that clients would join to the first attempt's, so that no signature covers them.
// Those are of a type that has been sent, unless they sign one of the retry's calls, as Gemini's do.
func (x *Exchange) repeatedReasoning() func(part string) bool {
	isSent, isCall := map[string]bool{}, map[string]bool{}
	for _, chunk := range x.frames {
		for _, key := range signedKeys {
			for _, part := range itemsOf(jsontree.Lookup(chunk.data, "choices", "0", "delta", key)) {
				isSent[textAt(part, "type")] = true
			}
		}
	}
	for _, call := range x.reply.choices[0].draft.calls {
		isCall[call.id] = call.id != ""
	}
	return func(part string) bool { return isSent[textAt(part, "type")] && !isCall[textAt(part, "id")] }
}

// withoutRepeats takes the role and such reasoning out of a retry's delta.
func withoutRepeats(delta string, isRepeat func(part string) bool) string {
	for _, key := range signedKeys {
		parts := itemsOf(jsontree.Lookup(delta, key))
		if slices.ContainsFunc(parts, isRepeat) {
			delta = with(without(delta, "reasoning", "reasoning_content"), key, listOf(slices.DeleteFunc(parts, isRepeat)))
		}
	}
	return without(delta, "role")
}
