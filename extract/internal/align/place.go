package align

import (
	"slices"

	"github.com/agentcast/agentcast/internal/check"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file aligns a value that is still coming.

// A Place is where an aligned value stands, with the schemas that apply there.
// From the place of a container, its later kids can be aligned without the earlier ones.
type Place struct {
	program *check.Program
	options Options
	set     schema.Set
	// exported is the node that a strict dialect's export was written from, or nil.
	exported *schema.Node
	path     jsontree.Path
}

// Top returns the place of the whole value.
func Top(program *check.Program, options Options) Place {
	p := Place{program: program, options: options, set: program.Model.Root.Set()}
	if options.Dialect.Strict {
		p.exported = exportedRoot(program)
	}
	return p
}

// HasField reports whether a schema that may apply names the key.
func (p Place) HasField(key string) bool { return schema.Set(p.set.Possible()).HasField(key) }

// Holding returns the place with the branches and conditions that its container picks, by what that holds so far.
func (p Place) Holding(v *jsontree.Value, budget *limit.Budget) Place {
	a := newAligner(p.program, p.options, budget)
	defer a.release()
	p.set = a.decide(p.set.Narrow(v), v)
	if p.set.Kinds()&v.Kind == 0 { // it is left as it came
		p.set = nil
	}
	p.exported = a.undoer(p.options.Dialect, true, nil).onlyBranch(p.exported, v)
	return p
}

// Kid returns the place of a member or an item.
func (p Place) Kid(step jsontree.Step, budget *limit.Budget) Place {
	p.set = setAt(p.set, step, budget)
	p.exported = nodeAt(p.exported, step)
	p.path = append(slices.Clip(p.path), step)
	return p
}

func setAt(n schema.Set, step jsontree.Step, budget *limit.Budget) schema.Set {
	if step.Index < 0 {
		return n.Member(step.Key, budget)
	}
	return n.Item(step.Index)
}

// Start aligns the start of the whole value, whose place p is. Its last leaf may be an unfinished string.
func (p Place) Start(v, unfinished *jsontree.Value, budget *limit.Budget) *jsontree.Value {
	return p.arrived(v, 0, unfinished, budget, func(v *jsontree.Value) Result { return Value(p.program, v, p.options, budget) })
}

// More aligns a container of the kids that come after a number of others in the one at p.
func (p Place) More(v *jsontree.Value, before int, unfinished *jsontree.Value, budget *limit.Budget) *jsontree.Value {
	return p.arrived(v, before, unfinished, budget, func(v *jsontree.Value) Result {
		a := newAligner(p.program, p.options, budget)
		defer a.release()
		a.path = append(a.path, p.path...)
		aligned := p.alignKids(a, v, before)
		return Result{Value: aligned, Objection: a.objection}
	})
}

func (p Place) alignKids(a *aligner, v *jsontree.Value, before int) *jsontree.Value {
	u := a.undoer(p.options.Dialect, true, new(bool))
	if v.Kind == jsontree.Object {
		return a.own(p.set, u.undo(p.exported, v), a.align)
	}
	return a.eachKid(v, func(i int) *jsontree.Value {
		step := jsontree.Step{Index: before + i}
		return a.align(p.set.Item(step.Index), u.undo(nodeAt(p.exported, step), v.Kids[i]))
	})
}

// arrived keeps an unfinished string only where it stays text as it is: the "1" of "12" is no number, and the "no" of "none" no enum value.
func (p Place) arrived(v *jsontree.Value, before int, unfinished *jsontree.Value, budget *limit.Budget, align func(*jsontree.Value) Result) *jsontree.Value {
	aligned := align(v)
	if v.LastLeaf() != unfinished || v == unfinished {
		return aligned.Value
	}
	n, leaf := p.set, aligned.Value
	for ; len(leaf.Kids) > 0; leaf = leaf.LastKid() {
		step := leaf.Step(len(leaf.Kids) - 1)
		if leaf == aligned.Value && leaf.Kind == jsontree.Array {
			step.Index += before
		}
		n = setAt(n.Narrow(leaf), step, budget)
	}
	staysText := leaf.Kind == jsontree.String && leaf.Text == unfinished.Text && n.Kinds()&jsontree.String != 0
	if staysText && aligned.Objection == nil {
		return aligned.Value
	}
	return align(withoutLastLeaf(v)).Value
}

func withoutLastLeaf(v *jsontree.Value) *jsontree.Value {
	kids := slices.Clip(v.Kids[:len(v.Kids)-1])
	if last := v.LastKid(); len(last.Kids) > 0 {
		kids = append(kids, withoutLastLeaf(last))
	}
	return withKids(v, kids)
}
