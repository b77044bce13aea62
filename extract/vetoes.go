package extract

import (
	"iter"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/extract/internal/words"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// A veto refuses the chosen answer for what the text around it says. It never leads to another value.
type veto struct {
	applies func(*chooser) bool
	refusal func(*chooser) *Refusal
	// The example is a reply that the veto refuses, and the counterexample the nearest that it lets pass. Both are for the shape "any[]".
	example, counterexample string
}

var vetoes = []veto{
	{(*chooser).awaitsItem, (*chooser).unfinished, `{"n": 1},`, `{"n": 1}.`},
	{(*chooser).missesCall, unreadCall, `<tool_call>stop()</tool_call><tool_call>{"n": 1}</tool_call>`, `<tool_call>{"n": 1}</tool_call>`},
	{(*chooser).awaitsCorrection, (*chooser).unfinished, "[1, 2]\nCorrected:", "[1, 2]\nNotes:"},
	{(*chooser).isTakenBack, takenBack, `[1, 2] Wait, that leaves out the tax.`, `[1, 2] The user wrote "Wait, no".`},
	{(*chooser).isContradicted, takenBack, `[30, 40] Sorry, that should be 3.`, `[30, 40] The final answer is 30.`},
	{(*chooser).isSample, onlyMentioned, `If there were any, it would look like [1, 2].`, `I found [1, 2].`},
	{(*chooser).isReference, onlyMentioned, `Nothing lies in the range [1, 100].`, `I found [1, 100].`},
	{(*chooser).isInAside, onlyMentioned, `<musing>Maybe [1, 2].</musing> I cannot tell.`, `<data>[1, 2]</data> Anything else?`},
}

// awaitsItem reports whether the reply ends where another loose item of a list was about to start.
func (ch *chooser) awaitsItem() bool {
	if !ch.answer.isLoose {
		return false
	}
	tail := strings.TrimSpace(ch.finder.Tail())
	rest := strings.TrimSpace(strings.TrimPrefix(tail, ","))
	trailsOff := tail == "," || strings.HasPrefix(rest, "...") || strings.HasPrefix(rest, "…")
	endsInTag := ch.answer.Role == reply.Call && strings.LastIndexByte(tail, '<') > strings.LastIndexByte(tail, '>')
	return trailsOff || endsInTag || ch.finder.AwaitsCall()
}

// missesCall reports whether a list that is made of tool calls lacks one that is not JSON.
func (ch *chooser) missesCall() bool { return ch.answer.isLoose && ch.finder.MissedCall }

// awaitsCorrection reports whether the reply ends where a correction was about to start.
func (ch *chooser) awaitsCorrection() bool {
	if !ch.announcesCorrection() {
		return false
	}
	tail := ch.finder.Tail()
	for _, fence := range []string{"", "```json", "```"} {
		tail = strings.TrimRight(strings.TrimSuffix(tail, fence), "* \t\r\n")
	}
	return endsWithColon(tail)
}

func (ch *chooser) isTakenBack() bool {
	said := ch.since.said
	return said.Any(words.Retraction|words.Doubt|words.Omission) || said.Any(words.Turn) && said.Any(words.Fault)
}

// isContradicted reports whether the prose gives a figure as the answer that the answer does not hold.
func (ch *chooser) isContradicted() bool {
	if ch.since.figure == "" {
		return false
	}
	return !holdsFigure(ch.answer.aligned, ch.since.figure)
}

func holdsFigure(v *jsontree.Value, figure string) bool {
	for own := range figuresIn(v.Text) {
		if own == figure {
			return true
		}
	}
	return slices.ContainsFunc(v.Kids, func(kid *jsontree.Value) bool { return holdsFigure(kid, figure) })
}

// figuresIn yields the numbers of a text, so that 1,200.50 and 1200.5 are the same.
func figuresIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(text); i++ {
			if !jsontree.IsDigit(text[i]) {
				continue
			}
			start := i
			hasSign := strings.HasSuffix(text[:i], "-") && (i == 1 || text[i-2] == ' ')
			if hasSign {
				start--
			}
			for i < len(text) && continuesFigure(text, i) {
				i++
			}
			figure := strings.ReplaceAll(text[start:i], ",", "")
			if strings.Contains(figure, ".") {
				figure = strings.TrimSuffix(strings.TrimRight(figure, "0"), ".")
			}
			if !yield(figure) {
				return
			}
		}
	}
}

func continuesFigure(text string, i int) bool {
	digits := 0
	for digits <= 3 && jsontree.IsDigit(jsontree.At(text, i+1+digits)) {
		digits++
	}
	return jsontree.IsDigit(text[i]) || text[i] == '.' && digits > 0 || text[i] == ',' && digits == 3
}

// isSample reports whether the answer is introduced as a pattern, and is only mentioned or has other JSON beside it.
func (ch *chooser) isSample() bool {
	hasOther := ch.failureKinship > incidental
	return (!ch.answer.Presented || hasOther) && ch.leadOf(ch.answer).Any(words.Sample)
}

// isReference reports whether a list of numbers is a citation or a range.
func (ch *chooser) isReference() bool {
	inside, ok := ch.insideList(ch.answer.candidate)
	if !ok || !isNumbers(inside) {
		return false
	}
	// "Sources: [1]" is a citation, and "Range: [1, 9]" an answer.
	if strings.Contains(inside, ",") && strings.HasSuffix(strings.TrimRight(ch.answer.LeadIn(), " *"), ":") {
		return false
	}
	return words.In(ch.answer.LeadIn()).Any(words.Reference)
}

func (ch *chooser) isInAside() bool { return ch.answer.IsInAside() }
