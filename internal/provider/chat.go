package provider

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// chat is Chat Completions, as OpenAI and the servers that follow it write them. Not all of those set "object".
var chat = api{
	isResponse: func(body object) bool {
		kind := body.text("object")
		return kind == "chat.completion" || kind != "chat.completion.chunk" && body.first("choices").object("message") != nil
	},
	read: readChat,
	isEvent: func(event object) bool {
		choice := event.first("choices")
		isBare := choice.has("index", "finish_reason") && !choice.has("message", "text")
		return choice.has("delta") || isBare || event.raw("choices") == "[]" || event.text("object") == "chat.completion.chunk"
	},
	newFold: func(d *draft) func(object) { return (&chatFold{draft: d, open: map[string]*chatCall{}}).add },
}

func readChat(d *draft, body object) {
	position := 0
	for choice := range body.objects("choices") {
		if position == d.choice {
			d.readChatMessage(choice.object("message"))
			d.readChatEnd(choice)
		}
		// Perplexity marks its chunks as whole responses, and SDKs make one of a stream that broke off after a call's name.
		if d.finish.Reason == "" && (choice.has("delta") || d.endsAtName()) {
			d.rule(Finish{Ending: Unfinished})
		}
		d.hasOthers = position > 0
		position++
	}
	d.readError(body)
	if status := body.object("base_resp"); status.isFilled("status_code") { // MiniMax's error
		d.fail(status.text("status_msg"))
	}
}

// readChatMessage reads a whole message. Ollama and Cohere write theirs in the same way.
func (d *draft) readChatMessage(message object) {
	d.readChatText(message)
	// Cloudflare gives structured output as an object, and not as its text.
	if content := message.object("content"); content != nil && content.text("type") != "text" {
		d.text.add(jsontree.Quote(content[0].raw))
	}
	for call := range message.objects("tool_calls") {
		name, arguments := functionOf(call)
		d.addCall(call.text("id"), name, arguments).wire = call[0].raw
	}
	// Some servers write one call in both the older form and the newer.
	if function := message.object("function_call"); message.isFilled("function_call") && d.calls == nil {
		d.addCall("", function.text("name"), function.raw("arguments"))
	}
}

func (d *draft) readChatText(message object) {
	d.text.add(message.raw("content"))
	d.readParts(message, "text")
	d.refuse(message.text("refusal"))
}

// readParts reads content that is a list, in which text has the given type.
func (d *draft) readParts(message object, textType string) {
	for part := range message.objects("content") {
		switch part.text("type") {
		case textType:
			d.text.add(part.raw("text"))
		case "refusal":
			d.refuse(part.text("refusal"))
		}
	}
}

func functionOf(call object) (name, arguments string) {
	function := call.object("function")
	if call.isFilled("custom") {
		function = call.object("custom")
	}
	return function.text("name"), function.raw("arguments", "input", "parameters")
}

func (d *draft) readChatEnd(choice object) {
	d.stop(choice.text("finish_reason"), "")
	// OpenRouter says "tool_calls" of arguments that were cut off, and the truth here.
	d.rule(FinishOf(choice.text("native_finish_reason")))
	d.readError(choice)
}

type chatFold struct {
	*draft
	// open holds the calls by their index, and by "#" and their id.
	open map[string]*chatCall
	// latest is the call that began last, and highest the highest index so far.
	latest  *chatCall
	highest int
}

func (f *chatFold) add(event object) {
	for choice := range event.objects("choices") {
		if !f.isFirst(choice, 0) {
			continue
		}
		f.ids.add(event.text("id"), f.size() > 0)
		delta := choice.object("delta")
		if delta == nil {
			f.checkSummary(choice.object("message"))
		}
		f.readChatText(delta)
		if jsontree.KindAt(delta.raw("content"), 0)&(jsontree.Boolean|jsontree.Object) != 0 {
			f.fail("a piece of the text was sent as a JSON value, which loses the spaces around it")
		}
		for call := range delta.objects("tool_calls") {
			name, arguments := functionOf(call)
			f.addPiece(call.label("index"), call.text("id"), name, arguments)
			f.keepFields(call)
		}
		const older = "function_call" // which some servers send beside the newer form
		if function := delta.object(older); delta.isFilled(older) && (f.calls == nil || f.open[older] != nil) {
			f.addPiece(older, "", function.text("name"), function.raw("arguments"))
		}
		f.readChatEnd(choice)
	}
}

// keepFields keeps the first piece of a call, and what else later ones bring, such as a signature.
func (f *chatFold) keepFields(piece object) {
	call := f.open[piece.label("index")]
	if call == nil {
		return
	}
	if call.wire == "" {
		call.wire = piece[0].raw
		return
	}
	for member := range piece.elements() {
		isRead := slices.Contains([]string{"index", "id", "type", "function", "custom"}, member[0].key)
		if !isRead && member[0].raw != "null" {
			call.wire = with(call.wire, member[0].key, member[0].raw)
		}
	}
}

// checkSummary holds a message against the deltas before it. If it differs, it may replace them or add to them.
func (f *chatFold) checkSummary(message object) {
	var summary draft
	summary.readChatMessage(message)
	f.rule(summary.ruling)
	isSameCall := func(a, b *draftCall) bool { return a.name == b.name && a.text() == b.text() }
	isSame := summary.text.view(false) == f.text.view(false) && slices.EqualFunc(summary.calls, f.calls, isSameCall)
	if summary.size() > 0 && !isSame {
		f.fail("a chunk has a message that differs from the deltas before it")
	}
}

// addPiece adds to the call with an index. Servers repeat the id and the name or leave them out, and some give all calls one index or none.
func (f *chatFold) addPiece(index, id, name, arguments string) {
	const longestName = 256
	isEmpty := id == "" && name == "" && (arguments == "" || arguments == `""`)
	if isEmpty {
		return
	}
	call := f.open[index]
	if known := f.open["#"+id]; index == "" && id != "" && known != nil {
		call = known
	}
	isUnmarked := index == "" && id == "" && name == ""
	if call == nil && isUnmarked && len(f.calls) == 1 {
		call = f.latest
	}
	isRenamed := call != nil && differ(name, call.name) && !differ(id, call.id) && call.text() == ""
	switch {
	case call == nil:
		call = f.begin(index, id, name)
	case name == "" || call.name == "":
	case isRenamed:
		isRestOfName := id == "" && call.id != "" && len(call.name) < longestName
		if !isRestOfName {
			f.fail(unclearCalls)
			return
		}
		call.name += name
	case call.isFollowedBy(id, name, arguments):
		before := call
		call = f.begin(index, id, name)
		if name == before.name {
			call.twin = before.draftCall
		}
	}
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	call.add(arguments)
}

// begin starts a call, which takes the place that its index gives it, or the last if that is taken.
func (f *chatFold) begin(index, id, name string) *chatCall {
	rank, err := strconv.Atoi(index)
	if err != nil || f.open[index] != nil {
		rank = f.highest
	}
	f.highest = max(f.highest, rank)
	f.latest = &chatCall{draftCall: f.addCall(id, name, "")}
	f.latest.rank, f.latest.sharesIndex = rank, index != "" && f.open[index] != nil
	f.open[index], f.open["#"+id] = f.latest, f.latest
	return f.latest
}

// A chatCall keeps its place in its arguments, so as to read them only once.
type chatCall struct {
	*draftCall
	start   int
	balance jsontree.Balance
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

// isFollowedBy reports whether a piece with a name starts another call.
func (c *chatCall) isFollowedBy(id, name, arguments string) bool {
	c.start = jsontree.SkipSpace(c.text(), c.start)
	own := c.text()[c.start:]
	isClosed := strings.HasPrefix(own, "{") && c.balance.End(own) > 0
	switch {
	case name != c.name:
		return true
	case differ(id, c.id): // that is no proof, since some servers make a new id for each piece
		return own == "" || isClosed
	}
	startsObject := strings.HasPrefix(strings.TrimPrefix(arguments, `"`), "{")
	return id == "" && startsObject && isClosed
}

const unclearCalls = "the pieces of the tool calls can be put together in more than one way"

// isUnclear reports whether a call of a finished stream may as well be a piece of another.
func (c *draftCall) isUnclear() bool {
	if c.twin == nil {
		return c.name == ""
	}
	isRepeat := c.id == "" && c.text() == c.twin.text()
	return isRepeat || c.text() == "" || c.twin.text() == ""
}

// chunkIDs tells one response from several by the ids of their chunks, though some servers make a new id for each chunk.
type chunkIDs struct {
	last  string
	count int
	// hasChanged is set if the id changed after the model had begun to write.
	hasChanged, hasRepeated bool
}

func (c *chunkIDs) add(id string, hasBegun bool) {
	if id == "" {
		return
	}
	c.count++
	c.hasRepeated = c.hasRepeated || id == c.last
	c.hasChanged = c.hasChanged || differ(id, c.last) && hasBegun
	c.last = id
}

// areSeveral reports whether the id has changed, and not as a habit. Two chunks show no habit, and none explains text after the reason.
func (c *chunkIDs) areSeveral(hasGoneOn bool) bool {
	isHabit := !c.hasRepeated && c.count > 2 && !hasGoneOn
	return c.hasChanged && !isHabit
}
