package provider

import (
	"cmp"
	"slices"
	"strings"
)

// anthropic is the Messages API.
var anthropic = api{
	isResponse: marked("type", "message"),
	read:       readAnthropic,
	isEvent: func(event object) bool {
		kind := event.text("type")
		return strings.HasPrefix(kind, "message_") || strings.HasPrefix(kind, "content_block_")
	},
	newFold: func(d *draft) func(object) { return (&anthropicFold{draft: d, open: map[string]*draftCall{}}).add },
}

func readAnthropic(d *draft, message object) {
	for block := range message.objects("content") {
		d.readBlock(block)
	}
	d.readStop(message)
	// That is the message as a stream starts it, and a call's input is then still to come.
	lacksInput := func(call *draftCall) bool { return call.text() == "{}" }
	if message.isNull("stop_reason") || d.finish.Reason == "" && slices.ContainsFunc(d.calls, lacksInput) {
		d.rule(Finish{Ending: Unfinished})
	}
}

// readBlock returns the call that a block is, or nil.
func (d *draft) readBlock(block object) *draftCall {
	switch block.text("type") {
	case "text": // citations cut one text into many blocks
		d.text.add(block.raw("text"))
	case "tool_use":
		call := d.addCall(block.text("id"), block.text("name"), block.raw("input"))
		call.wire = block[0].raw
		return call
	case "fallback": // the model declined, so its calls are void
		d.voided += len(d.calls)
		d.calls = nil
		if strings.TrimSpace(d.text.view(false)) != "" {
			d.rule(Finish{Ending: Refused, Message: "another model took over midway, and may have gone on with the text or begun again"})
		}
	case "thinking", "redacted_thinking":
	default: // the provider's own tools and their results, after which the model starts anew
		d.startParagraph()
	}
	return nil
}

func (d *draft) readStop(holder object) {
	details := holder.object("stop_details")
	d.stop(holder.text("stop_reason"), cmp.Or(details.text("explanation"), details.text("category")))
}

type anthropicFold struct {
	*draft
	// open holds the calls by their index. The provider's own tools also send their input, and have none.
	open                map[string]*draftCall
	hasStart, isInBlock bool
}

func (f *anthropicFold) add(event object) {
	index, delta := event.label("index"), event.object("delta")
	switch event.text("type") {
	case "message_start", "message": // a programmatic call comes whole in it
		f.isMixed = f.isMixed || f.hasStart
		f.hasStart = true
		for block := range event.object("message").objects("content") {
			f.readBlock(block)
		}
		f.readStop(event.object("message"))
	case "content_block_start":
		call := f.readBlock(event.object("content_block"))
		if call != nil && call.text() == "{}" { // the deltas bring the input
			call.arguments = growing{}
		}
		f.open[index], f.isInBlock = call, true
	case "content_block_stop":
		f.isInBlock = false
	case "content_block_delta":
		f.text.add(delta.raw("text"))
		call, isStarted := f.open[index]
		if call != nil {
			call.add(delta.raw("partial_json"))
		}
		if !isStarted && delta.has("partial_json") { // the start of a call is lost
			f.rule(Finish{Ending: Unfinished})
		}
	case "message_delta":
		f.readStop(delta)
	case "message_stop":
		f.isEnded = true
		f.isOpen = f.isInBlock && f.finish.Reason == ""
	}
	if !f.hasStart { // what came before is lost
		f.rule(Finish{Ending: Unfinished})
	}
}
