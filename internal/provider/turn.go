package provider

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// A Turn is what a model has said in answer to one request, whichever its format.
type Turn struct {
	// ID is the custom_id or the key of a batch line.
	ID string
	// Text is the answer's text parts, joined, without thinking and commentary.
	Text  string
	Calls []Call
	Finish
	// IsResponse is set if the turn was read from a provider's response, and is not a bare reply.
	IsResponse bool
	// Warnings are for the caller.
	Warnings []string
}

// A Call is one call of a tool.
type Call struct {
	// ID is empty if the provider gives none.
	ID, Name string
	// Arguments are as the model wrote them, and may be broken or cut off.
	Arguments string
}

// CallsOf returns the calls of one tool, or all of them for no name.
func (t *Turn) CallsOf(tool string) []Call {
	if tool == "" {
		return t.Calls
	}
	return slices.DeleteFunc(slices.Clone(t.Calls), func(call Call) bool { return call.Name != tool })
}

// Size is the number of bytes that the model wrote.
func (t *Turn) Size() int {
	size := len(t.Text)
	for _, call := range t.Calls {
		size += len(call.Arguments)
	}
	return size
}

// detach copies the short texts of a turn, which are parts of its response. The long ones never are.
func (t *Turn) detach() {
	t.ID, t.Reason, t.Message = strings.Clone(t.ID), strings.Clone(t.Reason), strings.Clone(t.Message)
	for i := range t.Calls {
		call := &t.Calls[i]
		call.ID, call.Name = strings.Clone(call.ID), strings.Clone(call.Name)
	}
}

// A draft is a turn that is being read. Its texts only grow, so a Turn may share them.
type draft struct {
	id    string
	text  growing
	calls []*draftCall
	// spare is room for more calls.
	spare []draftCall
	// voided counts the calls before these, which the provider has taken back.
	voided int
	// choice is the one that is read, of several answers.
	choice int
	// finish is the reason that was given. A ruling is something else in the response that rules out an answer.
	finish, ruling Finish
	hasOthers      bool
	// sizeAtStop is the size when the last reason was given.
	sizeAtStop int
	// isOpen is set while the format shows that more must come, whatever the reason.
	isOpen bool
	// isEnded is set once a response has had the mark of its end, and isMixed if a stream holds more than one.
	isEnded, isMixed bool
	ids              chunkIDs
}

type draftCall struct {
	id, name  string
	arguments growing
	// wire is the call's object in Chat or Anthropic, which may have fields that are not read.
	wire string
	// rank orders calls that may arrive out of turn.
	rank int
	// twin is the call before this one, if they share their index and their name.
	twin *draftCall
	// sharesIndex is set if an earlier call has the same index, so that most clients would join the two.
	sharesIndex bool
}

// A growing is a text that comes in pieces.
type growing struct {
	bytes []byte
	// half is the escape that starts a surrogate pair, which the next piece may complete.
	half string
}

var firstHalf = regexp.MustCompile(`\\u[dD][89abAB][[:xdigit:]]{2}"$`)

// add takes a JSON string or a number, and passes over anything else.
func (g *growing) add(quoted string) {
	if jsontree.IsNumber(quoted) { // Cloudflare writes a piece of text as JSON where it can
		quoted = `"` + quoted + `"`
	}
	if chars.At(quoted, 0) != '"' {
		return
	}
	if g.half != "" {
		quoted = `"` + g.half + quoted[1:]
		g.half = ""
	}
	g.bytes = jsontree.AppendUnquoted(slices.Grow(g.bytes, len(quoted)), quoted)
	if rest, isBroken := bytes.CutSuffix(g.bytes, []byte("\uFFFD")); isBroken && firstHalf.MatchString(quoted) {
		g.half = quoted[len(quoted)-len(`\ud800"`) : len(quoted)-1]
		g.bytes = rest
	}
}

// view returns the text. Half a pair shows only when no more will come, so that the text never shrinks.
func (g *growing) view(isOver bool) string {
	if isOver && g.half != "" {
		return string(g.bytes) + "\uFFFD"
	}
	return chars.View(g.bytes)
}

// paragraphBreak parts texts that the model wrote apart, so that "4" and "2" do not become 42.
const paragraphBreak = `"\n\n"`

// size changes when the model writes more.
func (d *draft) size() int {
	size := len(d.text.bytes) + len(d.calls)
	if len(d.calls) > 0 {
		size += len(d.calls[len(d.calls)-1].arguments.bytes)
	}
	return size
}

// endsAtName reports whether nothing has come after the name of the last call.
func (d *draft) endsAtName() bool {
	return len(d.calls) > 0 && len(d.calls[len(d.calls)-1].arguments.bytes) == 0
}

// addCall takes the JSON of a call's arguments.
func (d *draft) addCall(id, name, arguments string) *draftCall {
	if len(d.spare) == 0 {
		d.spare = make([]draftCall, 1)
	}
	call := &d.spare[0]
	d.spare = d.spare[1:]
	call.id, call.name = id, name
	call.add(arguments)
	d.calls = append(d.calls, call)
	return call
}

// add takes arguments, or a piece of them, as a JSON string or as an object.
func (c *draftCall) add(arguments string) {
	if chars.At(arguments, 0) == '"' {
		c.arguments.add(arguments)
		return
	}
	c.arguments.bytes = append(c.arguments.bytes, arguments...)
}

func (c *draftCall) text() string { return c.arguments.view(false) }

// isFirst reports whether a choice or a candidate is the one that is read. Each is a whole answer.
func (d *draft) isFirst(choice object, position int) bool {
	isFirst := position == 0 && cmp.Or(choice.label("index"), "0") == strconv.Itoa(d.choice)
	d.hasOthers = d.hasOthers || !isFirst
	return isFirst
}

func (d *draft) turn() Turn {
	isOver := d.isEnded || d.finish.Reason != ""
	t := Turn{ID: d.id, Text: d.text.view(isOver), Finish: d.finish, IsResponse: true}
	if d.isOpen && t.IsAnswered() {
		t.Ending = Unfinished
	}
	if d.ruling.Ending > Unfinished || d.ruling.Ending > t.Ending {
		t.Finish = d.ruling
	}
	if d.hasOthers {
		t.Warnings = []string{"the response holds several alternative answers; only the first is read"}
	}
	t.Calls = slices.Grow(t.Calls, len(d.calls))
	for _, call := range inOrder(d.calls) {
		arguments := call.arguments.view(isOver)
		if bare := strings.TrimSpace(arguments); bare == "" || bare == "null" { // a tool without arguments
			arguments = "{}"
		}
		t.Calls = append(t.Calls, Call{call.id, call.name, arguments})
	}
	return t
}

func inOrder(calls []*draftCall) []*draftCall {
	byRank := func(a, b *draftCall) int { return cmp.Compare(a.rank, b.rank) }
	if !slices.IsSortedFunc(calls, byRank) {
		calls = slices.Clone(calls)
		slices.SortStableFunc(calls, byRank)
	}
	return calls
}

func (d *draft) startParagraph() {
	if len(d.text.bytes) > 0 {
		d.text.add(paragraphBreak)
	}
}
