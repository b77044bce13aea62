package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/agentcast/agentcast/extract/internal/calltext"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/provider"
	"github.com/agentcast/agentcast/validator"
)

// Aside is what a turn holds beside its calls.
type Aside struct {
	// Text is the prose, without calls and reasoning.
	Text string
	// Refusal is set if the turn is at fault apart from any one call: it was cut off, or it is not clear which calls it makes.
	Refusal  *Refusal
	Warnings []string
}

// A CallResult is one call: with Arguments and Repairs if it can be run, and else with a Refusal.
type CallResult struct {
	// ID is empty if the call has none. Name is the tool's own, or as it was written if no tool has it.
	ID, Name string
	// Arguments are JSON. Those of a provider's call that need nothing are the turn's own text.
	Arguments string
	Repairs   []Repair
	Refusal   *Refusal
}

// maxCalls is far more than a turn makes, unless its model is stuck in a loop.
const maxCalls = 1000

var (
	errManyCalls = fmt.Errorf("%w: a turn may make at most 1,000 calls", limit.Err)
	errNoTools   = errors.New("the tools are nil; get them from CompileTools")
)

// CastCalls checks each call of a turn against its own tool, and lends it to take: those that the provider
// has read, or else those in the text. It writes no feedback. The error tells of a bad option or a limit, never of a refusal.
func CastCalls(turn Turn, tools *validator.Tools, take func(*CallResult), opts ...Option) (aside Aside, err error) {
	defer limit.Catch(&err)
	if tools == nil {
		return Aside{}, errNoTools
	}
	t, err := newAimlessTarget(opts, turn.Size())
	if err != nil {
		return Aside{}, err
	}
	defer t.release()
	t.lendFinish(&turn)
	aside.Refusal, aside.Warnings = refusalFor(turn.Finish), warningsOf(&turn)
	box := &t.box
	box.target, box.tools = t, tools
	if turn.Ending > provider.Unfinished {
		box.verdict = aside.Refusal
	}
	var written []calltext.Call
	if turn.Text != "" {
		written = box.read(&turn, &aside)
	}
	count := len(turn.Calls) + len(written)
	switch {
	case count > maxCalls:
		return Aside{}, errManyCalls
	case turn.Ending == provider.Unfinished:
		aside.Refusal = turnCutOff()
	case count == 0 && aside.Refusal == nil && turn.PromisesCalls():
		aside.Refusal = &Refusal{Reason: NoJSON, Message: "the finish reason says that a tool was called, but no call arrived"}
	}
	for i := range turn.Calls {
		box.castNative(&turn, i)
		take(&box.call)
	}
	for i := range written {
		box.castWritten(&written[i])
		take(&box.call)
	}
	return aside, nil
}

// read returns the calls in a turn's text, unless the provider has read some, and puts the rest aside.
func (b *toolbox) read(turn *Turn, aside *Aside) []calltext.Call {
	isComplete := turn.Ending == provider.Complete
	written := calltext.Read(turn.Text, b.schemas(), isComplete, b.budget)
	aside.Text = written.Prose()
	if len(turn.Calls) == 0 {
		aside.Refusal = cmp.Or(aside.Refusal, faultOf(&written, isComplete))
		return written.Calls
	}
	if b.hasNewCall(written.Calls, turn.Calls) {
		aside.Refusal = cmp.Or(aside.Refusal, ambiguous("one of its calls arrived as text, and was not run; make every call in the same form"))
	}
	return nil
}

// hasNewCall reports whether a text holds more than copies of the calls that the provider has read, and leftover markers.
func (b *toolbox) hasNewCall(written []calltext.Call, native []Call) bool {
	unmatched := slices.DeleteFunc(slices.Clone(written), func(call calltext.Call) bool { return call.Name == "" })
	for _, own := range native {
		if len(unmatched) == 0 {
			break
		}
		b.budget.Spend(treeCost * len(own.Arguments))
		arguments, err := jsontree.Parse(own.Arguments)
		if err != nil {
			continue
		}
		unmatched = slices.DeleteFunc(unmatched, func(call calltext.Call) bool {
			b.budget.Spend(lookupCost + treeCost*(len(own.Name)+call.Size))
			return call.Value != nil && isNameOf(own.Name, call.Name) && jsontree.Equal(arguments, call.Value)
		})
	}
	return len(unmatched) > 0
}

// faultOf returns the refusal for a text whose calls are not all there is to it, or nil.
func faultOf(written *calltext.Turn, isComplete bool) *Refusal {
	switch {
	case written.InReasoning && isComplete:
		return &Refusal{Reason: NoJSON, Message: "the reply ended inside its reasoning; close the reasoning, then make any call"}
	case written.InReasoning, written.IsCutOff:
		return turnCutOff()
	case written.Doubt != "":
		return ambiguous(written.Doubt)
	}
	return nil
}

func turnCutOff() *Refusal {
	return &Refusal{Reason: Truncated, Message: "the reply was cut off before its end"}
}

func callCutOff() *Refusal {
	return &Refusal{Reason: Truncated, Message: "it was cut off before its arguments were complete; if they are long, send less in one call"}
}

func (b *toolbox) castNative(turn *Turn, i int) {
	call, result := &turn.Calls[i], &b.call
	takesText := b.aimAtTool(call.ID, call.Name)
	// Providers close what has arrived of the last call, and write {} for nothing.
	mayBeCut := turn.Ending == provider.Unfinished && (i == len(turn.Calls)-1 || call.Arguments == "{}")
	switch {
	case b.verdict != nil:
		result.Refusal = b.verdict
	case mayBeCut:
		result.Refusal = callCutOff()
	case result.Refusal != nil:
	case takesText:
		result.Arguments = jsontree.Quote(call.Arguments)
	case areCleanArguments(b.target, call.Arguments):
		result.Arguments = call.Arguments
	default:
		result.take(castArgumentText(b.target, call.Arguments))
	}
}

func (b *toolbox) castWritten(call *calltext.Call) {
	b.aimAtTool(call.ID, call.Name)
	result, refusal := &b.call, unread(call)
	switch {
	case b.verdict != nil:
		result.Refusal = b.verdict
	case refusal != nil && (result.Refusal == nil || call.Name == "" || refusal.Reason == Truncated):
		result.Refusal = refusal
	case result.Refusal == nil:
		result.take(castArgumentValue(b.target, candidateOf(call)))
	}
}

func (r *CallResult) take(result Result, refusal *Refusal) {
	switch {
	case refusal == nil:
		r.Arguments, r.Repairs = chars.View(result.Value), append(r.Repairs, result.Repairs...)
	case refusal.Reason == Truncated:
		r.Refusal = callCutOff()
	default:
		r.Refusal = refusal
	}
}

// unread returns the refusal for a call in text whose arguments could not be read, or nil.
func unread(call *calltext.Call) *Refusal {
	switch {
	case call.Failure.Problem == lenient.CutOff:
		return callCutOff()
	case call.Flaw != "":
		return &Refusal{Reason: Syntax, Message: call.Flaw}
	case call.Failure.Problem != 0:
		return candidateOf(call).refusal()
	}
	return nil
}

func candidateOf(call *calltext.Call) *candidate {
	c := &candidate{text: call.JSON, end: call.Size, Reading: call.Reading, isArguments: true}
	c.IsWhole, c.Presented = true, true
	return c
}

// castArgumentText casts the arguments of a provider's call.
func castArgumentText(t *target, text string) (Result, *Refusal) {
	start := jsontree.SkipSpace(text, 0)
	if jsontree.KindAt(text, start) != jsontree.Object || jsontree.Check(text) != nil {
		return castText(t, passage{text: text, isArguments: true})
	}
	c := &candidate{text: text, start: start, end: len(text), isJSON: true, isArguments: true}
	c.read()
	return castArgumentValue(t, c)
}

// castArgumentValue casts arguments that have been read. Those that fit as they are carry code and prose, and are taken at their word.
func castArgumentValue(t *target, c *candidate) (Result, *Refusal) {
	defer func(allowed bool) { t.allowPlaceholders = allowed }(t.allowPlaceholders)
	a := &attempt{candidate: c, target: t}
	isSound := !c.isBroken() && c.Conflict == nil && !c.Has(lenient.MissingCloser)
	if isSound && a.fitsAsItIs() {
		t.allowPlaceholders = true
		mayChange := t.rules.Strict || t.fillDefaults || t.dropExtra
		if !mayChange && a.loss() == nil {
			return a.result(), nil
		}
	}
	return a.run().outcome()
}

// fitsAsItIs checks a value without aligning it.
func (a *attempt) fitsAsItIs() bool {
	a.budget.Spend(treeCost * a.size())
	a.aligned, a.repairs = a.Value, slices.Clip(a.Repairs)
	a.encoded = a.Value.Append(make([]byte, 0, a.size()))
	return a.program.Fits(a.root, chars.View(a.encoded), a.budget)
}
