package extract

import (
	"slices"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/onepass"
	"github.com/agentcast/agentcast/internal/plan"
)

// The codes of the repairs that the shape leads. docs/casting.md gives an example of each.
const (
	codeStringToNumber  = "string_to_number"
	codeStringToBoolean = "string_to_boolean"
	codeNumberToString  = "number_to_string"
	codeIntegerDigits   = "integer_digits"
	codeEnumCase        = "enum_case"
	codeKeySpelling     = "key_spelling"
	codeJSONInString    = "json_in_string"
	codeListOfOne       = "list_of_one"
	codeNullToAbsent    = "null_to_absent"
	codeWrapper         = "wrapper"
	codeDroppedExtra    = "dropped_extra"
	codeDialect         = "dialect"
	codeCorrection      = "correction"
)

// An aligner brings a value to the form that a plan asks for. It never changes a
// tree: it returns the same value, or a new one, so that a trial can be undone.
type aligner struct {
	budget    *limit.Budget
	dropExtra bool
	path      jsontree.Path
	repairs   []Repair
	// objection is set if aligning met two readings.
	objection   *Refusal
	repairBytes int
	// reshapes counts the wrappers and lists of one on the way to the value.
	reshapes int
	// realignments counts the unions that are looking at their own result, to bound the stack.
	realignments int
	unions       map[unionTrial]outcome
	folded       map[*plan.Node]map[string]int
	encoded      []byte
}

// An outcome is what a trial alignment gave.
type outcome struct {
	value     *jsontree.Value
	repairs   []Repair
	objection *Refusal
}

func (a *aligner) repair(code string) { a.repairBelow(code, "") }

func (a *aligner) repairBelow(code, pointer string) {
	path := a.path.Pointer() + pointer
	a.budget.Spend(100 + len(path))
	if a.repairBytes += len(path) + 32; a.repairBytes > lenient.MaxFixBytes {
		limit.Abort(lenient.ErrFixes)
	}
	a.repairs = append(a.repairs, Repair{code, path})
}

func (a *aligner) enter(step jsontree.Step) { a.path = append(a.path, step) }
func (a *aligner) leave()                   { a.path = a.path[:len(a.path)-1] }

// try runs an alignment without keeping its repairs; adopt keeps them.
func (a *aligner) try(align func() *jsontree.Value) outcome {
	repairs, objection := a.repairs, a.objection
	a.repairs, a.objection = nil, nil
	value := align()
	tried := outcome{value: value, repairs: a.repairs, objection: a.objection}
	a.repairs, a.objection = repairs, objection
	return tried
}

func (a *aligner) adopt(tried outcome) *jsontree.Value {
	a.budget.Spend(20 * len(tried.repairs))
	a.repairs = append(a.repairs, tried.repairs...)
	a.object(tried.objection)
	return tried.value
}

func (a *aligner) object(objection *Refusal) {
	if a.objection == nil {
		a.objection = objection
	}
}

func (a *aligner) fits(n *plan.Node, v *jsontree.Value) bool {
	if n.Kinds&v.Kind == 0 || n.Free&v.Kind != 0 {
		return n.Free&v.Kind != 0
	}
	a.encoded = v.Append(a.encoded[:0])
	a.budget.Spend(10 * len(a.encoded))
	return onepass.Fits(n, jsontree.View(a.encoded), a.budget)
}

func (a *aligner) align(n *plan.Node, v *jsontree.Value) *jsontree.Value {
	if n == nil || n.Free&v.Kind != 0 && n.Union == nil {
		return v
	}
	a.budget.Spend(50)
	switch {
	case n.IsUnion():
		return a.union(n.Union, v)
	case n.Kinds&v.Kind == 0:
		return a.convert(n, v)
	case v.Kind == jsontree.Object && len(v.Kids) == 1:
		return a.objectOrWrapper(n, v)
	}
	return a.within(n, n, v)
}

// within aligns a value of the right kind to n, and to what applies with it. Outer is the node that began there.
func (a *aligner) within(outer, n *plan.Node, v *jsontree.Value) *jsontree.Value {
	switch v.Kind {
	case jsontree.Object:
		v = a.members(outer, n, v)
	case jsontree.Array:
		v = a.eachKid(n, v, a.align)
	case jsontree.String:
		v = a.enumCase(n, v)
	case jsontree.Number:
		v = a.integerDigits(n, v)
	}
	for _, part := range n.Parts {
		a.budget.Spend(200)
		v = a.within(outer, part, v)
	}
	if n.Union != nil {
		// The branches do not declare the keys that n does, so they must not drop any.
		dropExtra := a.dropExtra
		a.dropExtra = false
		v, a.dropExtra = a.union(n.Union, v), dropExtra
	}
	return v
}

// eachKid returns v with change applied to each kid.
func (a *aligner) eachKid(n *plan.Node, v *jsontree.Value, change func(*plan.Node, *jsontree.Value) *jsontree.Value) *jsontree.Value {
	changed := v
	for i, kid := range v.Kids {
		a.enter(v.Step(i))
		if aligned := change(nodeOf(n, v, i), kid); aligned != kid {
			if changed == v {
				changed = withKids(v, slices.Clone(v.Kids))
			}
			changed.Kids[i] = aligned.Named(kid.Key)
		}
		a.leave()
	}
	return changed
}

func withKids(v *jsontree.Value, kids []*jsontree.Value) *jsontree.Value {
	return &jsontree.Value{Kind: v.Kind, Key: v.Key, Kids: kids}
}

type unionTrial struct {
	union *plan.Union
	value *jsontree.Value
	depth int
}

// union lets an exact match win, and otherwise aligns only if every branch that can be reached gives the same value.
func (a *aligner) union(u *plan.Union, v *jsontree.Value) *jsontree.Value {
	candidates := u.Candidates(v)
	if len(candidates) == 1 && v.Kind&jsontree.Container != 0 {
		return a.align(candidates[0], v)
	}
	// Remembering the outcome keeps nested unions from doubling the work at each level.
	key := unionTrial{u, v, len(a.path)}
	chosen, known := a.unions[key]
	if !known {
		chosen = a.try(func() *jsontree.Value { return a.chooseBranch(u, candidates, v) })
		if v.Kind&jsontree.Container != 0 {
			if a.unions == nil {
				a.unions = map[unionTrial]outcome{}
			}
			a.unions[key] = chosen
		}
	}
	return a.adopt(chosen)
}

func (a *aligner) chooseBranch(u *plan.Union, candidates []*plan.Node, v *jsontree.Value) *jsontree.Value {
	chosen := a.exactMatch(candidates, v)
	if chosen.value == nil {
		chosen = a.onlyReading(u.Branches, v, a.align)
	}
	if chosen.value == nil || len(chosen.repairs) == 0 {
		return v
	}
	// The new value may match another branch exactly, which a second cast would then apply.
	if v = a.adopt(chosen); a.realignments == jsontree.MaxDepth {
		return v
	}
	a.realignments++
	defer func() { a.realignments-- }()
	return a.union(u, v)
}

// exactMatch aligns v to the best of the branches that it fits as it is: one that
// knows its keys, and of those one that changes nothing. A change that spoils the fit is not made.
func (a *aligner) exactMatch(candidates []*plan.Node, v *jsontree.Value) (best outcome) {
	bestScore := -1
	for _, branch := range candidates {
		if !a.fits(branch, v) {
			continue
		}
		tried, score := a.try(func() *jsontree.Value { return a.align(branch, v) }), 1
		switch {
		case len(tried.repairs) == 0:
			score = 2
		case !a.fits(branch, tried.value):
			tried, score = outcome{value: v}, 0
		}
		if !sharesNoKey(branch, tried.value) && score > 0 {
			score += 2
		}
		if score > bestScore {
			best, bestScore = tried, score
		}
		if score == 4 {
			break
		}
	}
	return best
}

// onlyReading returns the outcome that change gives on the branches that it makes fit, if they agree.
func (a *aligner) onlyReading(branches []*plan.Node, v *jsontree.Value, change func(*plan.Node, *jsontree.Value) *jsontree.Value) (only outcome) {
	for _, branch := range branches {
		tried := a.try(func() *jsontree.Value { return change(branch, v) })
		switch {
		case tried.value == nil || !a.fits(branch, tried.value):
		case only.value == nil:
			only = tried
		case !jsontree.Equal(only.value, tried.value):
			return outcome{}
		}
	}
	return only
}
