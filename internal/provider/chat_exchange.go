package provider

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// chatFormat writes Chat Completions.
type chatFormat struct{}

var chatWords = finishWords{stop: "stop", calls: "tool_calls", length: "length", refusal: "content_filter"}

func (chatFormat) api() *api { return &chat }

func (chatFormat) readRequest(d *Demands, members map[string]string) {
	if d.Tools == "" && hasItems(members["functions"]) {
		return // the older form has its own calls and results, and is not checked
	}
	format := members["response_format"]
	if kind := textAt(format, "type"); kind == "json_schema" || kind == "json_object" {
		d.Schema = cmp.Or(objectAt(format, "json_schema", "schema"), objectAt(format, "schema"), `{"type":"object"}`)
	}
	choice := members["tool_choice"]
	mode := cmp.Or(textAt(choice), textAt(choice, "allowed_tools", "mode"))
	for _, tool := range append(itemsOf(jsontree.Lookup(choice, "allowed_tools", "tools")), choice) {
		if name := cmp.Or(textAt(tool, "function", "name"), textAt(tool, "custom", "name")); name != "" {
			d.allow(name)
		}
	}
	isNamed := mode == "" && d.Allowed != nil
	d.NeedsCall = isNamed || mode == "required" || mode == "any"
	d.ForbidsCalls = mode == "none"
}

func (chatFormat) choices(body object, isEvent bool) (count int) {
	for choice := range body.objects("choices") {
		if !isEvent {
			count++
			continue
		}
		index := choiceIndex(choice[0].raw)
		if isPlain := strconv.Itoa(index) == cmp.Or(choice.label("index"), "0"); !isPlain { // no reader would look at it
			return maxChoices + 1
		}
		count = max(count, index+1)
	}
	return count
}

func (chatFormat) sort(r *Reply, e *Event, data object) {
	if data.object("usage") != nil {
		r.usage = data.raw("usage")
		e.mustWait = e.mustWait || data.first("choices") == nil && len(r.piles) > 0
	}
	for choice := range data.objects("choices") {
		index, delta := cmp.Or(choice.label("index"), "0"), choice.object("delta")
		hasCall := delta.isFilled("tool_calls") || delta.isFilled("function_call") || choice.object("message").isFilled("tool_calls")
		e.mustWait = e.mustWait || hasCall || index != "0" || choice.text("finish_reason") != ""
		e.isFrame = e.isFrame || len(r.piles) == 0
		for part := range delta.objects(signedKeys...) { // a retry must know which types the client has
			e.isFrame = e.isFrame || part.text("type") != r.reasoningType
			r.reasoningType = part.text("type")
		}
		message := r.pile(index)
		r.size += message.add(delta, "content", "tool_calls", "function_call")
	}
}

func (chatFormat) isMisshapen(call *draftCall) bool {
	bare := strings.TrimSpace(call.text())
	return call.sharesIndex || bare == "" || bare == "null" || objectAt(call.wire, "function", "arguments") != ""
}

func chatCalls(calls []WireCall, isDelta bool) string {
	if len(calls) == 0 {
		return ""
	}
	items := make([]string, len(calls))
	for i, call := range calls {
		kind, input := "function", "arguments"
		if call.takesText() {
			kind, input = "custom", "input"
		}
		function := with(jsontree.Lookup(call.wire, kind), "name", jsontree.Quote(call.Name))
		function = with(function, input, jsontree.Quote(call.Arguments))
		item := without(call.wire, "index")
		if isDelta {
			item = with(item, "index", strconv.Itoa(i))
		}
		item = with(item, "id", jsontree.Quote(call.ID))
		if textAt(item, "type") != "builtin_function" { // Kimi's own tools
			item = with(item, "type", jsontree.Quote(kind))
		}
		items[i] = with(item, kind, function)
	}
	return listOf(items)
}

func (chatFormat) correction(r *Reply, turn Turn, calls []WireCall, feedback Feedback) []string {
	index := strconv.Itoa(feedback.Choice)
	said := jsontree.Lookup(r.body, "choices", index, "message")
	if r.IsStream {
		said = r.pile(index).String()
	}
	text := turn.Text
	if len(calls) == 0 && strings.TrimSpace(text) == "" {
		text = noAnswer
	}
	message := overlaid(textMessage("assistant", text), without(said, "role", "content", "function_call", "annotations"))
	messages := []string{with(message, "tool_calls", chatCalls(calls, false))}
	if len(calls) == 0 {
		return append(messages, textMessage("user", feedback.Text))
	}
	for i, call := range calls {
		messages = append(messages, with(textMessage("tool", feedback.Results[i]), "tool_call_id", jsontree.Quote(call.ID)))
	}
	return messages
}

// chatContent returns content with another text. A list keeps its other parts, which are reasoning.
func chatContent(content, text string) string {
	parts := slices.DeleteFunc(itemsOf(content), func(part string) bool { return textAt(part, "type") == "text" })
	switch {
	case len(parts) > 0 && text != "":
		return listOf(append(parts, textBlock(text)))
	case len(parts) > 0:
		return listOf(parts)
	case text == "":
		return "null"
	}
	return jsontree.Quote(text)
}

// mendChoice changes a choice's message or delta. Only the piece that ends a choice gets the new text and calls, and the others lose theirs.
func mendChoice(choice, key string, m Mend, isEnd bool) string {
	if !m.isChange() {
		return choice
	}
	given := textAt(choice, "finish_reason")
	if reason := m.reason(given, chatWords); reason != given && (isEnd || given != "") {
		choice = with(choice, "finish_reason", jsontree.Quote(reason))
	}
	if !isEnd {
		m.Text, m.Calls = "", nil
	}
	message := asObject(jsontree.Lookup(choice, key))
	if m.SetsText {
		message = with(message, "content", chatContent(jsontree.Lookup(message, "content"), m.Text))
	}
	if m.SetsCalls {
		message = with(without(message, "function_call"), "tool_calls", chatCalls(m.Calls, key == "delta"))
	}
	if key == "delta" { // a summary beside it would still have what was replaced
		choice = without(choice, "message")
	}
	return with(choice, key, message)
}

func (chatFormat) mendBody(x *Exchange, mends []Mend) string {
	body := x.reply.body
	choices := choicesOf(body)
	for i, choice := range choices {
		choices[i] = mendChoice(choice, "message", mends[i], true)
	}
	return with(body, "choices", listOf(choices))
}

// choicesOf returns those of a response or of a chunk.
func choicesOf(body string) []string {
	isNoObject := func(item string) bool { return item[0] != '{' }
	return slices.DeleteFunc(itemsOf(jsontree.Lookup(body, "choices")), isNoObject)
}

// choiceIndex is 0 for anything but a small whole number.
func choiceIndex(choice string) int {
	index, _ := strconv.ParseUint(strings.Trim(jsontree.Lookup(choice, "index"), `"`), 10, 8)
	return int(index)
}

func (chatFormat) failure(status int, code, message string) (body, eventName string) {
	kind := "invalid_request_error"
	if status >= 500 {
		kind = "server_error"
	}
	return `{"error":{"message":` + jsontree.Quote(message) + `,"type":"` + kind + `","param":null,"code":"` + code + `"}}`, ""
}
