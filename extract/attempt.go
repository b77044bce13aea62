package extract

import (
	"errors"
	"iter"
	"slices"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/validator"
)

// An attempt is a candidate taken as far as it goes: repaired, aligned and checked.
type attempt struct {
	*candidate
	*target
	// aligned lacks the defaults, so that they play no part in choosing between answers. Encoded has them.
	// A clean value has no tree until [attempt.growTree] is called.
	aligned *jsontree.Value
	encoded []byte
	repairs []Repair
	fits    bool
	// objection is a reason to refuse a value that could be read, other than its issues.
	objection *Refusal
	// isTemplate is set if it holds no real data, and so is no try at an answer.
	isTemplate bool
	// isLoose is set if the value is a list only because it was made one.
	isLoose bool
	// isMark is set for brackets that are prose. Such an attempt has not been run.
	isMark bool
}

// The steps that an attempt charges, besides aligning and checking: once, and for each byte of its candidate.
const (
	attemptCost = 1500
	treeCost    = 10
)

// try yields an attempt for each candidate.
func try(t *target, candidates iter.Seq[*candidate]) iter.Seq[*attempt] {
	return func(yield func(*attempt) bool) {
		var previous *attempt
		for c := range candidates {
			a := &attempt{candidate: c, target: t, isMark: c.isMark()}
			switch {
			case a.isMark:
			case previous != nil && c.repeats(previous.candidate): // a model may do so thousands of times
				c.Reading, *a = previous.Reading, *previous
				a.candidate, previous = c, a
			default:
				previous = a.run()
			}
			if !yield(a) {
				return
			}
		}
	}
}

// repeats reports whether a candidate has the text and the role of an earlier one.
func (c *candidate) repeats(earlier *candidate) bool {
	if earlier.isBroken() || c.isBroken() || c.span() != earlier.span() {
		return false
	}
	// The same text may be the answer in one place, and one field of it in another.
	return c.Role == earlier.Role && c.Label() == earlier.Label() && c.IsOneArgument() == earlier.IsOneArgument()
}

// run takes the attempt through its stages, and returns it.
func (a *attempt) run() *attempt {
	if a.mayBeClean() {
		if a.encoded = clean(a.target, a.span()); a.encoded != nil {
			a.fits = true
			return a
		}
	}
	a.budget.Spend(treeCost * a.size())
	a.read()
	switch {
	case a.exceedsLimit():
		limit.Abort(a.Failure.Limit)
	case a.isBroken():
		a.isTemplate = a.Failure.Problem == lenient.Placeholder && !holdsData(a.target, a.Partial)
	case a.Conflict != nil:
		a.objection = twoValues(a.Conflict)
	case isEcho(a.target, a.Value):
		a.objection, a.isTemplate = echo(), true
	default:
		a.budget.Spend(attemptCost)
		a.align()
		a.check()
	}
	return a
}

func (a *attempt) align() {
	aligned := align.Value(a.program.Program, a.Value, a.alignment(), a.budget)
	a.aligned, a.objection = aligned.Value, objectionOf(aligned.Objection)
	size := a.size()
	if len(a.Repairs) > 0 { // room for the escapes that were missing
		size += size / 8
	}
	a.encoded = a.aligned.Append(make([]byte, 0, size))
	a.repairs = lenient.Append(a.Repairs, aligned.Repairs...)
	// The two lists share their memory, so that the longer one leaves no second copy alive.
	a.Repairs = slices.Clip(a.repairs[:len(a.Repairs)])
	isLoneItem := a.Value.Kind != jsontree.Array && slices.Contains(a.repairs, Repair{Code: align.ListOfOne})
	a.isLoose = isLoneItem || a.Has(codeCallSequence)
	// An echo may have been in a wrapper, or in a string.
	if len(aligned.Repairs) > 0 && isEcho(a.target, a.aligned) {
		a.objection, a.isTemplate = echo(), true
	}
}

func (a *attempt) check() {
	if a.objection == nil {
		a.objection = a.doubt()
	}
	if a.objection != nil {
		return
	}
	if a.fillDefaults {
		filled := align.FillDefaults(a.program.Program, a.aligned, a.budget)
		a.encoded, a.repairs = filled.Value.Append(a.encoded[:0]), append(a.repairs, filled.Repairs...)
	}
	if a.program.Fits(a.root, chars.View(a.encoded), a.budget) {
		a.objection = a.loss()
		a.fits = a.objection == nil
	}
}

// doubt returns the reason to refuse an aligned value whether or not it is valid, or nil.
func (a *attempt) doubt() *Refusal {
	switch {
	case a.Unclosed && (a.isArguments || a.Role == reply.Call):
		return cutOff()
	case a.isOneField(a.target):
		return oneField()
	case a.mayBeCallOrData():
		return callOrData()
	case a.Has(lenient.MissingCloser) && mayCloseEarlier(a.root, a.aligned, a.budget):
		return misplacedCloser()
	}
	return placeholderIn(a.target, a.aligned)
}

// loss returns the refusal for a valid value that lacks what the reply plainly tried to give, or nil.
func (a *attempt) loss() *Refusal {
	whole := a.aligned
	if slices.ContainsFunc(a.repairs, func(r Repair) bool { return r.Code == align.DroppedExtra }) {
		whole = align.Value(a.program.Program, a.Value, align.Options{Dialect: a.rules}, a.budget).Value
	}
	if loss := align.FindLoss(a.root, whole, a.budget); loss != nil {
		return lostField(loss)
	}
	n, objects := a.root, []*jsontree.Value{whole}
	if whole.Kind == jsontree.Array {
		n, objects = n.Narrow(whole).Rest(), whole.Kids
	}
	isOwn := func(object *jsontree.Value) bool { return !align.IsForeign(n, object, a.budget) }
	if len(objects) == 0 || slices.ContainsFunc(objects, isOwn) {
		return nil
	}
	return noField(objects[0])
}

func (a *attempt) outcome() (Result, *Refusal) {
	if !a.fits {
		return Result{}, a.refusal()
	}
	return a.result(), nil
}

func (a *attempt) result() Result {
	result := Result{Value: a.encoded, Source: a.source(), Repairs: a.repairs}
	if result.Repairs == nil { // it is written as []
		result.Repairs = []Repair{}
	}
	return result
}

// refusal words why an attempt does not fit.
func (a *attempt) refusal() *Refusal {
	switch {
	case a.objection != nil:
		return a.objection
	case a.isBroken():
		return a.candidate.refusal()
	}
	err := a.validator.ValidateContext(a.ctx, a.encoded)
	failure, ok := errors.AsType[*validator.Error](err)
	if !ok {
		limit.Abort(err)
	}
	return &Refusal{Reason: Invalid, Message: failure.Error(), Issues: failure.Issues, More: failure.More, Candidate: a.encoded, Warnings: failure.Warnings}
}
