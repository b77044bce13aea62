package extract

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/extract/internal/calltext"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/extract/internal/words"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file makes tool calls the answer to one shape: the arguments of one call, or a list with those of each.
// The calls have been read by their provider or by calltext, or else they are JSON that the finder meets.

const codeCallSequence = "call_sequence"

// A namedCall is a call in text, or else has a provider's arguments, which are read only if they are wanted.
type namedCall struct {
	name, arguments string
	written         *calltext.Call
}

func nativeCalls(calls []Call) []namedCall {
	named := make([]namedCall, len(calls))
	for i, call := range calls {
		named[i] = namedCall{name: call.Name, arguments: call.Arguments}
	}
	return named
}

// writtenCalls returns the calls in a text, unless it is for the finder: there, JSON that looks like a call may be the answer, or have a rival.
func writtenCalls(t *target, p passage) ([]namedCall, *Refusal) {
	if t.tool == "" && (!calltext.MayHoldCalls(p.text) || calltext.HasRoomForCall(t.objects())) {
		return nil, nil
	}
	written := calltext.Read(p.text, func(name string) (schema.Set, bool) { return t.objects(), name != "" && isNameOf(t.tool, name) }, p.isComplete, t.budget)
	var calls []namedCall
	isExtra := func(member *jsontree.Value) bool { return calltext.IsStray(t.objects(), member.Key) }
	areEnvelopes, hasExtra := true, false
	for i := range written.Calls {
		call := &written.Calls[i]
		if call.Name == "" {
			return nil, nil
		}
		calls = append(calls, namedCall{name: call.Name, written: call})
		areEnvelopes = areEnvelopes && call.IsEnvelope
		hasExtra = hasExtra || call.Value != nil && slices.ContainsFunc(call.Value.Kids, isExtra)
	}
	// Unless a tool is named, an argument that the shape lacks shows a call of something else.
	mayBeNoAnswer := func() bool { return areEnvelopes || hasExtra || strings.ContainsAny(written.Prose(), "{[") }
	if calls == nil || t.tool == "" && len(toolNames(calls)) == 1 && mayBeNoAnswer() {
		return nil, nil
	}
	return calls, faultOf(&written, p.isComplete)
}

func castCalls(t *target, all []namedCall) (result Result, refusal *Refusal) {
	isOther := func(call namedCall) bool { return t.tool != "" && !isNameOf(t.tool, call.name) }
	calls := slices.DeleteFunc(slices.Clone(all), isOther)
	names := toolNames(calls)
	itemsTellToolsApart := t.root.Rest().Union() != nil || !t.root.Rest().HasFields()
	switch {
	case len(calls) == 0:
		return Result{}, notCalled(t.tool, all)
	case len(calls) > 1 && !asksForList(t), len(names) > 1 && !itemsTellToolsApart:
		return Result{}, severalCalls(t, calls)
	case len(calls) == 1 && calls[0].written == nil:
		result, refusal = castText(t, passage{text: calls[0].arguments, isArguments: true})
	default:
		result, refusal = castItems(t, calls)
	}
	others := slices.DeleteFunc(all, func(call namedCall) bool { return !isOther(call) })
	switch {
	case refusal != nil:
		// Unless a tool was named, the caller may have expected an answer, and the model may have wanted a tool's result first.
		if doesNotFit := refusal.Reason == Invalid || refusal.Reason == NotAnAnswer; doesNotFit && t.tool == "" {
			refusal = refusal.within("the model called a tool, " + listed(names) + ", with arguments that are not the answer: ")
		}
	case len(names) > 1:
		result.Warnings = []string{"the list is made of calls of different tools: " + listed(names)}
	case len(others) > 0:
		result.Warnings = []string{"the calls of other tools are left out: " + listed(toolNames(others))}
	}
	return result, refusal
}

// castItems reads each call apart, so that no repair reaches from one into the next.
func castItems(t *target, calls []namedCall) (_ Result, refusal *Refusal) {
	items, size := make([]*candidate, len(calls)), 0
	for i, call := range calls {
		items[i], refusal = call.read(t)
		if refusal != nil && len(calls) > 1 {
			refusal = refusal.within(fmt.Sprintf("in tool call %d, ", i+1))
		}
		if refusal != nil {
			return Result{}, refusal
		}
		size += items[i].size()
	}
	answer := &attempt{candidate: listOf(items), target: t}
	answer.end, answer.IsWhole = size, true
	return answer.run().outcome()
}

func asksForList(t *target) bool {
	return t.root.Kinds()&jsontree.Array != 0 && t.root.Free() != jsontree.AnyKind
}

// answerSoFar returns the text in which to look for a partial value.
func answerSoFar(t *target, turn *Turn) string {
	calls := turn.CallsOf(t.tool)
	switch {
	case len(calls) == 0 && (t.tool == "" || !turn.IsResponse):
		return turn.Text
	case len(calls) == 1:
		return calls[0].Arguments
	case len(calls) == 0 || !asksForList(t):
		return ""
	}
	texts := make([]string, len(calls))
	for i, call := range calls {
		texts[i] = strings.TrimFunc(call.Arguments, lenient.IsSpace)
	}
	return "[" + strings.Join(texts, ",")
}

// read returns arguments that have one reading.
func (call namedCall) read(t *target) (*candidate, *Refusal) {
	written := call.written
	if written == nil {
		t.budget.Spend(candidateCost + repairCost*len(call.arguments))
		written = calltext.FromArguments(call.arguments)
	}
	switch c, refusal := candidateOf(written), unread(written); {
	case refusal != nil:
		return nil, refusal
	case c.Unclosed:
		return nil, cutOff()
	case c.Conflict != nil:
		return nil, twoValues(c.Conflict)
	case c.Has(lenient.MissingCloser) && mayCloseEarlier(t.objects(), c.Value, t.budget):
		return nil, misplacedCloser()
	default:
		return c, nil
	}
}

// argumentLike is a value after a key, a string, or a tag with content, in a text without white space.
var argumentLike = regexp.MustCompile("[:=][^`]|\"[^\"]+\"|<\\w[^<>]*>[^<`]")

// leavesArguments reports whether the text around a call's arguments may hold more of them, or those of another call. A repeat adds nothing.
func (c *candidate) leavesArguments() bool {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	holdsMore := func(text string) bool {
		return text != "" && argumentLike.MatchString(strings.ReplaceAll(squeezed(text), squeezed(c.span()), ""))
	}
	return holdsMore(c.text[:c.start]) || holdsMore(c.text[c.end:])
}

func notCalled(tool string, calls []namedCall) *Refusal {
	message := "the reply does not call the tool " + listed([]string{tool})
	if len(calls) > 0 {
		message += ", only " + listed(toolNames(calls))
	}
	return &Refusal{Reason: NoJSON, Message: message + "; give the answer as a call of that tool"}
}

func severalCalls(t *target, calls []namedCall) *Refusal {
	advice := "give the answer itself, or as exactly one call"
	switch {
	case t.tool != "":
		advice = "make exactly one"
	case asksForList(t):
		advice = "give the answer itself, or call only one tool"
	}
	return ambiguous(fmt.Sprintf("the model called a tool: the reply makes %d tool calls, of %s; %s", len(calls), listed(toolNames(calls)), advice))
}

// toolNames returns the first few names, each once.
func toolNames(calls []namedCall) []string {
	const enough = 5
	var names []string
	for _, call := range calls {
		if len(names) < enough && !slices.Contains(names, call.name) {
			names = append(names, call.name)
		}
	}
	return names
}

func listed(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%.64q", name)
	}
	return strings.Join(quoted, ", ")
}

// joinCalls makes one candidate of objects that follow each other, each in its own tool-call tag, where a list is asked for.
func joinCalls(t *target, candidates iter.Seq[*candidate]) iter.Seq[*candidate] {
	if t.root.Kinds()&jsontree.Container != jsontree.Array {
		return candidates
	}
	return func(yield func(*candidate) bool) {
		var calls []*candidate
		for c := range candidates {
			isCall := c.isCall(t)
			endsCalls := calls != nil && (!isCall || c.mayReplaceCall(t))
			if endsCalls {
				if !yield(listOf(calls)) {
					return
				}
				calls = nil
			}
			if isCall {
				calls = append(calls, c)
			} else if !yield(c) {
				return
			}
		}
		if calls != nil {
			yield(listOf(calls))
		}
	}
}

// isCall reports whether a candidate can be an item of such a list.
func (c *candidate) isCall(t *target) bool {
	if c.Role != reply.Call || !c.FirstInTag {
		return false
	}
	t.budget.Spend(attemptCost)
	c.read()
	isSound := !c.isBroken() && c.Conflict == nil && !c.Has(lenient.MissingCloser)
	return isSound && c.Value.Kind == jsontree.Object && !c.isOneField(t)
}

// mayReplaceCall reports whether the prose before a call leaves in doubt that it adds to the one before.
func (c *candidate) mayReplaceCall(t *target) bool {
	var between remarks
	between.read(c.Before, t.budget)
	return between.said.Any(words.Retraction | words.Doubt | words.Corrected | words.Apology | words.Turn | words.Condition)
}

// listOf returns the list of several calls, or the only one.
func listOf(calls []*candidate) *candidate {
	first, last := calls[0], calls[len(calls)-1]
	if first == last {
		return first
	}
	list := &candidate{text: first.text, start: first.start, end: last.end, Place: first.Place}
	list.After, list.FillsFence = last.After, false
	list.Value, list.Repairs = jsontree.NewArray(), []Repair{{Code: codeCallSequence}}
	for i, call := range calls {
		list.Value.Kids = append(list.Value.Kids, call.Value)
		for _, repair := range call.Repairs {
			list.Repairs = append(list.Repairs, Repair{Code: repair.Code, Path: "/" + strconv.Itoa(i) + repair.Path})
		}
	}
	return list
}

// holdsItems reports whether an attempt is a list that a sibling of it would add to: it is made of loose items, or stands in a call's tag.
func (a *attempt) holdsItems() bool {
	isListOfCalls := a.Role == reply.Call && a.aligned.Kind == jsontree.Array
	return a.isLoose || isListOfCalls
}

// missesCall reports whether a tool call that is not JSON may be an item of the answer, or a rival to it.
func (ch *chooser) missesCall() bool {
	mayHaveSiblings := ch.answer.isLoose || ch.answer.Role == reply.Call
	return mayHaveSiblings && ch.text.MissedCall
}

// mayBeCallOrData reports whether an attempt has one reading as a tool call, and another as the answer itself.
func (a *attempt) mayBeCallOrData() bool {
	if !slices.Contains(a.repairs, Repair{Code: align.CallArguments}) {
		return a.Role == reply.Call && calltext.MayBeCall(a.root, a.aligned)
	}
	if a.Role == reply.Call || a.Value.Kind != jsontree.Object || align.IsForeign(a.root, a.Value, a.budget) {
		return false
	}
	// In {"name": "resnet", "params": {"depth": 50}} only what was taken off has a field of the shape.
	wasEmptied := a.dropExtra && len(a.aligned.Kids) == 0
	if wasEmptied || align.IsForeign(a.root, a.aligned, a.budget) {
		return true
	}
	return !calltext.IsSurelyCall(a.Value) && a.program.Fits(a.root, a.Value.String(), a.budget)
}

func callOrData() *Refusal {
	return ambiguous("the reply could be a tool call or the answer itself; give one JSON object with only the fields that were asked for")
}

func unreadCall(*chooser) *Refusal {
	return &Refusal{Reason: Syntax, Message: "one of the tool calls is not JSON; give them all in one JSON array"}
}
