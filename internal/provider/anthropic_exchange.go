package provider

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// anthropicFormat writes the Messages API.
type anthropicFormat struct{}

var anthropicWords = finishWords{stop: "end_turn", calls: "tool_use", length: "max_tokens", refusal: "refusal"}

func (anthropicFormat) api() *api { return &anthropic }

func (anthropicFormat) readRequest(d *Demands, members map[string]string) {
	d.Schema = cmp.Or(objectAt(members["output_config"], "format", "schema"), objectAt(members["output_format"], "schema"))
	switch choice := members["tool_choice"]; textAt(choice, "type") {
	case "none":
		d.ForbidsCalls = true
	case "any":
		d.NeedsCall = true
	case "tool":
		d.NeedsCall = true
		d.allow(textAt(choice, "name"))
	}
}

func (anthropicFormat) choices(object, bool) int { return 1 }

func (anthropicFormat) sort(r *Reply, e *Event, data object) {
	switch index := data.label("index"); data.text("type") {
	case "message_start":
		message := data.object("message")
		r.usage = message.raw("usage")
		e.isFrame = true
		e.mustWait = message.first("content") != nil
		for block := range message.objects("content") {
			r.pile(strconv.Itoa(len(r.piles))).add(block)
		}
	case "content_block_start":
		block := data.object("content_block")
		r.pile(index).add(block)
		e.isFrame = true
		e.mustWait = block.text("type") == "tool_use"
		e.isPreface = block.text("type") == "text" // its text may all be a call, and the API rejects an empty block in a history
		if r.exchange.isRetry && isThinking(block.text("type")) {
			*e = Event{} // without its start, the block's other events are dropped too
		}
	case "content_block_delta":
		block := r.pile(index)
		r.size += block.add(data.object("delta"), "type", "citation")
		if citation := data.object("delta").raw("citation"); citation != "" {
			citations, _ := parse(`{"citations":[` + citation + "]}")
			r.size += block.add(citations)
		}
		e.isPreface = data.object("delta").has("text") && strings.TrimSpace(r.choices[0].draft.text.view(false)) == ""
	case "content_block_stop":
		e.isFrame = true
	case "message_delta", "message_stop":
		r.usage = overlaid(r.usage, data.raw("usage"))
		e.mustWait = true
	default: // a ping must not bring a preface along
		e.isPreface = len(r.held) > 0
	}
}

func (anthropicFormat) isMisshapen(call *draftCall) bool {
	return jsontree.IsString(jsontree.Lookup(call.wire, "input")) || strings.TrimSpace(call.text()) == "null"
}

// isThinking is true for the blocks that are signed together with the messages before them. The API rejects a history that
// has one after other messages, or those of two responses in one message. So the client gets the first attempt's, and no retry's.
// See https://platform.claude.com/docs/build-with-claude/preserved-thinking.
func isThinking(kind string) bool { return kind == "thinking" || kind == "redacted_thinking" }

// blocks returns the content of a reply, whole or streamed.
func (r *Reply) blocks() []string {
	blocks := itemsOf(jsontree.Lookup(r.body, "content"))
	for _, index := range r.pileOrder {
		block := r.piles[index].String()
		if input := textAt(block, "partial_json"); jsontree.Check(input) == nil {
			block = with(block, "input", input)
		}
		blocks = append(blocks, without(block, "partial_json"))
	}
	return blocks
}

// unsent returns the blocks of the latest reply that the client has not begun to get.
func (x *Exchange) unsent() []string {
	blocks := x.reply.blocks()
	for _, frame := range x.frames {
		if !x.isRetry && len(blocks) > 0 && textAt(frame.data, "type") == "content_block_start" {
			blocks = blocks[1:]
		}
	}
	return blocks
}

// keep notes what the client needs of a reply that is sent back: the provider's own blocks, such as a search whose result
// comes in the retry, and the first reply's opening thinking. Any later thinking is bound to blocks that the client does not get.
func (x *Exchange) keep() {
	isOpening := !x.isRetry && !x.reply.IsStream // in a stream, that has flowed
	for _, block := range x.unsent() {
		switch kind := textAt(block, "type"); {
		case kind == "text", kind == "tool_use":
			isOpening = false
		case isOpening, !isThinking(kind):
			x.kept = append(x.kept, block)
		}
	}
}

func textBlock(text string) string { return `{"type":"text","text":` + jsontree.Quote(text) + "}" }

func callBlock(call WireCall) string {
	block := with(call.wire, "type", `"tool_use"`)
	block = with(block, "id", jsontree.Quote(call.ID))
	block = with(block, "name", jsontree.Quote(call.Name))
	return with(block, "input", call.Arguments)
}

// replacement returns what stands in the place of a block: itself, the new text, the next call, or "". It takes that out of the mend.
func (m *Mend) replacement(block string) string {
	switch kind := textAt(block, "type"); {
	case isThinking(kind) && m.isRetry:
		return ""
	case kind == "text" && m.SetsText:
		text := m.share(textAt(block, "text"))
		if text == "" {
			return ""
		}
		return with(block, "text", jsontree.Quote(text))
	case kind == "tool_use" && m.voided > 0:
		m.voided--
		return ""
	case kind == "tool_use" && m.SetsCalls:
		if len(m.Calls) == 0 {
			return ""
		}
		call := m.Calls[0]
		m.Calls = m.Calls[1:]
		return callBlock(call)
	}
	return block
}

// share takes a block's part of the new text. Where its own text comes next, that stays in it, beside its citations. Otherwise it takes all.
func (m *Mend) share(own string) (text string) {
	m.texts--
	end := len(m.Text)
	at := strings.Index(m.Text, own)
	if isNext := at == 0 || at > 0 && strings.HasSuffix(m.Text[:at], "\n\n"); isNext && m.texts > 0 {
		end = at + len(own)
	}
	text, m.Text = m.Text[:end], m.Text[end:]
	return text
}

func (m *Mend) countTexts(blocks []string) {
	if jsontree.Check(m.Text) == nil { // an answer stays in one block
		return
	}
	for _, block := range blocks {
		if textAt(block, "type") == "text" {
			m.texts++
		}
	}
}

// leftovers takes the blocks that have had none to replace.
func (m *Mend) leftovers() (blocks []string) {
	if m.Text != "" {
		blocks = append(blocks, textBlock(m.Text))
	}
	for _, call := range m.Calls {
		blocks = append(blocks, callBlock(call))
	}
	m.Text, m.Calls = "", nil
	return blocks
}

func mendBlocks(blocks []string, m Mend) (mended []string) {
	m.countTexts(blocks)
	for _, block := range blocks {
		if block = m.replacement(block); block != "" {
			mended = append(mended, block)
		}
	}
	return append(mended, m.leftovers()...)
}

func (anthropicFormat) correction(r *Reply, _ Turn, calls []WireCall, feedback Feedback) []string {
	r.exchange.keep()
	isBlank := func(block string) bool {
		return textAt(block, "type") == "text" && strings.TrimSpace(textAt(block, "text")) == ""
	}
	blocks := mendBlocks(slices.DeleteFunc(r.blocks(), isBlank), Mend{Calls: calls, SetsCalls: true, voided: r.choices[0].draft.voided})
	if len(blocks) == 0 {
		blocks = []string{textBlock(noAnswer)}
	}
	said := `{"role":"assistant","content":` + listOf(blocks) + "}"
	if len(calls) == 0 {
		return []string{said, textMessage("user", feedback.Text)}
	}
	results := make([]string, len(calls))
	for i, call := range calls {
		results[i] = `{"type":"tool_result","tool_use_id":` + jsontree.Quote(call.ID) + `,"content":` + jsontree.Quote(feedback.Results[i]) + `,"is_error":true}`
	}
	return []string{said, `{"role":"user","content":` + listOf(results) + "}"}
}

// mendStop sets the finish reason of a message or of its last delta.
func mendStop(holder string, m Mend) string {
	given := textAt(holder, "stop_reason")
	reason := m.reason(given, anthropicWords)
	if reason == given {
		return holder
	}
	return with(with(holder, "stop_reason", jsontree.Quote(reason)), "stop_sequence", "null")
}

func (anthropicFormat) mendBody(x *Exchange, mends []Mend) string {
	blocks := slices.Concat(x.kept, mendBlocks(x.reply.blocks(), mends[0]))
	return mendStop(with(x.reply.body, "content", listOf(blocks)), mends[0])
}

func (anthropicFormat) failure(status int, _, message string) (body, eventName string) {
	kind := "invalid_request_error"
	switch {
	case status == 413:
		kind = "request_too_large"
	case status == 429:
		kind = "rate_limit_error"
	case status >= 500:
		kind = "api_error"
	}
	return `{"type":"error","error":{"type":"` + kind + `","message":` + jsontree.Quote(message) + "}}", "error"
}
