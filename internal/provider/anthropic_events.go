package provider

import (
	"maps"
	"slices"
	"strconv"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// A blockWriter goes on with a stream of Anthropic's from where the client has it, and numbers the blocks without a gap.
type blockWriter struct {
	*Exchange
	events []Event
	// mend is what has not been written yet.
	mend       Mend
	hasStarted bool
	next       int
	// open has the client's open blocks, by their index in the upstream's stream.
	open map[string]openBlock
}

type openBlock struct {
	index  int
	isText bool
}

func (anthropicFormat) mendEvents(x *Exchange, mends []Mend) []Event {
	w := blockWriter{Exchange: x, mend: mends[0], open: map[string]openBlock{}}
	w.mend.countTexts(x.unsent())
	for _, frame := range x.frames {
		w.follow(frame.data)
	}
	w.settle()
	for _, e := range x.reply.held {
		switch kind := textAt(e.data, "type"); kind {
		case "message_start":
			w.start(e, mends[0])
		case "content_block_start", "content_block_delta", "content_block_stop":
			w.block(kind, e.data)
		case "message_delta":
			w.flush()
			data := with(e.data, "delta", mendStop(jsontree.Lookup(e.data, "delta"), mends[0]))
			if x.isRetry { // clients take the counts here in place of those at the start
				data = with(data, "usage", summed(x.spent, x.reply.usage))
			}
			w.write(data)
		case "message_stop":
			w.flush()
			w.write(e.data)
		default:
			w.events = append(w.events, e)
		}
	}
	return w.events
}

// follow notes what an event opens or closes for the client.
func (w *blockWriter) follow(data string) {
	switch index := jsontree.Lookup(data, "index"); textAt(data, "type") {
	case "message_start":
		w.hasStarted = true
		w.next = len(itemsOf(jsontree.Lookup(data, "message", "content")))
	case "content_block_start":
		w.open[index] = openBlock{w.next, textAt(data, "content_block", "type") == "text"}
		w.next++
	case "content_block_stop":
		delete(w.open, index)
	}
}

// settle puts new text in the block that the client has open, and closes the blocks to which nothing more will come.
func (w *blockWriter) settle() {
	for _, index := range slices.Sorted(maps.Keys(w.open)) {
		block := w.open[index]
		keepsItsBlocks := w.isRetry && w.mend.texts > 1
		takesText := block.isText && w.mend.SetsText && !keepsItsBlocks
		if takesText && w.mend.Text != "" {
			w.delta(block.index, "text_delta", "text", jsontree.Quote(w.mend.Text))
			w.mend.Text = ""
		}
		if takesText || w.isRetry {
			w.stop(block.index)
			delete(w.open, index)
		}
	}
}

// start writes the start of the message, unless the client has one. It may hold whole blocks, and even the finish reason.
func (w *blockWriter) start(e Event, m Mend) {
	message := jsontree.Lookup(e.data, "message")
	blocks := itemsOf(jsontree.Lookup(message, "content"))
	if !w.hasStarted {
		if textAt(message, "stop_reason") != "" {
			message = mendStop(message, m)
		}
		w.write(with(e.data, "message", with(message, "content", "[]")))
		w.hasStarted = true
	}
	for _, block := range w.kept {
		w.whole(block)
	}
	for _, block := range blocks {
		w.whole(w.mend.replacement(block))
	}
}

// block passes on an event of a block that stays, and drops those of one that is replaced.
func (w *blockWriter) block(kind, data string) {
	index := jsontree.Lookup(data, "index")
	if kind == "content_block_start" {
		block := jsontree.Lookup(data, "content_block")
		blockKind := textAt(block, "type")
		if whole := w.reply.piles[index]; blockKind == "text" && whole != nil {
			block = whole.String()
		}
		if isReplaced := blockKind == "text" && w.mend.SetsText || blockKind == "tool_use" && w.mend.SetsCalls; isReplaced {
			w.whole(w.mend.replacement(block))
			return
		}
		w.follow(data)
	}
	if block, isOpen := w.open[index]; isOpen {
		w.write(with(data, "index", strconv.Itoa(block.index)))
	}
	if kind == "content_block_stop" {
		w.follow(data)
	}
}

func (w *blockWriter) flush() {
	for _, block := range w.mend.leftovers() {
		w.whole(block)
	}
}

// whole writes a block from its start to its stop, or nothing for "".
func (w *blockWriter) whole(block string) {
	if block == "" {
		return
	}
	index := w.next
	w.next++
	begin := func(empty string) {
		w.write(`{"type":"content_block_start","index":` + strconv.Itoa(index) + `,"content_block":` + empty + "}")
	}
	switch textAt(block, "type") {
	case "text":
		begin(with(without(block, "citations"), "text", `""`))
		for _, citation := range itemsOf(jsontree.Lookup(block, "citations")) {
			w.delta(index, "citations_delta", "citation", citation)
		}
		w.delta(index, "text_delta", "text", jsontree.Lookup(block, "text"))
	case "tool_use", "server_tool_use", "mcp_tool_use":
		begin(with(block, "input", "{}"))
		w.delta(index, "input_json_delta", "partial_json", jsontree.Quote(jsontree.Lookup(block, "input")))
	default:
		begin(block)
	}
	w.stop(index)
}

func (w *blockWriter) delta(index int, kind, key, value string) {
	delta := with(`{"type":"`+kind+`"}`, key, value)
	w.write(`{"type":"content_block_delta","index":` + strconv.Itoa(index) + `,"delta":` + delta + "}")
}

func (w *blockWriter) stop(index int) {
	w.write(`{"type":"content_block_stop","index":` + strconv.Itoa(index) + "}")
}

func (w *blockWriter) write(data string) {
	w.events = append(w.events, newEvent(textAt(data, "type"), data))
}
