package extract

import (
	"slices"
	"strings"
	"sync"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/export"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/plan"
	"github.com/agentcast/agentcast/internal/schema"
	"github.com/agentcast/agentcast/validator"
)

// A target is what one cast aims at: a schema, with the options and the work that is left.
type target struct {
	options
	validator *validator.Validator
	program   *plan.Plan
	root      schema.Set
	rules     *export.Rules
	budget    *limit.Budget
	ownBudget limit.Budget
	keys      []string // see answerKeys
	// box is set only by [CastCalls].
	box toolbox
}

// targets are reused, since allocating is most of the cost of casting a short reply.
var targets = sync.Pool{New: func() any { return new(target) }}

// newTarget returns the target for an input of the given size.
func newTarget(v *validator.Validator, opts []Option, size int) (_ *target, err error) {
	if plan.Open(v.Plan()) == nil {
		return nil, plan.ErrEmpty
	}
	t, err := newAimlessTarget(opts, size)
	if err == nil {
		t.aim(v)
	}
	return t, err
}

// newAimlessTarget returns one that has no schema until [target.aim] is called.
func newAimlessTarget(opts []Option, size int) (_ *target, err error) {
	t := targets.Get().(*target)
	if err := t.apply(opts); err != nil {
		return nil, err
	}
	t.ownBudget = limit.NewBudget(t.ctx, size)
	t.budget = &t.ownBudget
	t.rules, err = export.Find(string(t.dialect))
	return t, err
}

func (t *target) aim(v *validator.Validator) {
	t.validator, t.program, t.keys = v, plan.Open(v.Plan()), nil
	t.root = t.program.Model.Root.Set()
}

func (t *target) release() {
	*t = target{}
	targets.Put(t)
}

func (t *target) alignment() align.Options {
	options := align.Options{DropExtra: t.dropExtra, Dialect: t.rules}
	if t.box.tools != nil {
		options.IsOtherTool = t.box.isOther
	}
	return options
}

// lookupCost is the steps of one look at one value of an enum.
const lookupCost = 50

// Declares reports whether the shape names a key for the object at a path.
func (t *target) Declares(object jsontree.Path, key string) bool {
	return t.root.Declares(object, key, t.budget)
}

// isListed reports whether an enum of the root has the word, in any letter case.
func (t *target) isListed(word string) bool {
	for _, n := range t.root.Possible() {
		if n.Enum == nil {
			continue
		}
		t.budget.Spend(lookupCost * len(n.Enum.Values))
		isWord := func(v *jsontree.Value) bool { return v.Kind == jsontree.String && strings.EqualFold(v.Text, word) }
		if slices.ContainsFunc(n.Enum.Values, isWord) {
			return true
		}
	}
	return false
}

// objects returns the set of the answer's objects: the root, or the items of a root that is a list.
func (t *target) objects() schema.Set {
	if items := t.root.Rest(); items != nil {
		return items
	}
	return t.root
}

// answerKeys returns, folded, the keys that mark an object as an answer or as one of its items.
func (t *target) answerKeys() []string {
	const enough = 32
	if t.keys != nil {
		return t.keys
	}
	t.keys = []string{}
	for _, n := range t.objects().Possible() {
		hasRequired := slices.ContainsFunc(n.Fields, func(f schema.Field) bool { return f.Required })
		for _, f := range n.Fields {
			// Optional keys count only where there are no others.
			isTelling := f.Required || !hasRequired
			if !isTelling || len(t.keys) == enough {
				continue
			}
			if key := chars.FoldKey(f.Name); !slices.Contains(t.keys, key) {
				t.keys = append(t.keys, key)
			}
		}
	}
	return t.keys
}
