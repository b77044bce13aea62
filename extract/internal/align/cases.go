package align

import (
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// withCases aligns a value whose set has conditions, or unions beside other
// rules. Which of their schemas apply depends on the value, so that is decided
// first, from a trial in which only the scalars that it holds are aligned.
func (a *aligner) withCases(n schema.Set, v *jsontree.Value) *jsontree.Value {
	onlyScalars := func(n schema.Set, kid *jsontree.Value) *jsontree.Value {
		if kid.Kind&jsontree.Container != 0 {
			return kid
		}
		return a.align(n, kid)
	}
	glance := a.try(func() *jsontree.Value { return a.own(n, v, onlyScalars) })
	decided := a.decide(n, glance.value)
	tried := a.try(func() *jsontree.Value { return a.under(decided, v) })
	if len(tried.repairs) == 0 {
		return v
	}
	// A condition may look deeper than the glance did. Then the value is aligned again, under what does apply.
	if applies := a.decide(n, tried.value); !slices.Equal(applies, decided) {
		return a.under(applies, v)
	}
	return a.adopt(tried)
}

// decide returns n with the schemas that v brings into force.
func (a *aligner) decide(n schema.Set, v *jsontree.Value) schema.Set {
	var text string // v, encoded once for all the conditions
	// The set grows as it is read, since each schema may bring cases of its own.
	for i := 0; i < len(n); i++ {
		part := n[i]
		var inForce []*schema.Node
		for _, union := range part.Unions() {
			if branches := union.Candidates(v); len(branches) == 1 {
				inForce = append(inForce, branches[0])
			}
		}
		if part.If != nil {
			if text == "" {
				text = a.encode(v)
			}
			inForce = append(inForce, a.consequence(part, text))
		}
		for _, dependent := range part.Dependents {
			if v.Get(dependent.Key) != nil {
				inForce = append(inForce, dependent.Node)
			}
		}
		a.budget.Spend(nodeCost + lookupCost*len(part.Dependents))
		if added := schema.SetOf(inForce...); len(added) > 0 {
			n = schema.Join(n, added)
			a.budget.Spend(lookupCost + valueCost*len(n))
		}
	}
	return n
}

// consequence returns the then or the else of a node, whichever an encoded value brings into force. It may be nil.
func (a *aligner) consequence(n *schema.Node, text string) *schema.Node {
	if a.program.Fits(n.If.Set(), text, a.budget) {
		return n.Then
	}
	return n.Else
}

// under aligns v to a decided set, and then to each union of it that has no branch there.
func (a *aligner) under(n schema.Set, v *jsontree.Value) *jsontree.Value {
	if n.Kinds()&v.Kind == 0 { // a condition asks for another type
		return v
	}
	var open []*schema.Union
	for _, part := range n {
		for _, union := range part.Unions() {
			isTaken := func(branch *schema.Node) bool { return slices.Contains(n, branch) }
			if !slices.ContainsFunc(union.Branches, isTaken) {
				open = append(open, union)
			}
		}
	}
	if open == nil {
		return a.own(n, v, a.align)
	}
	// Further down, the set and the open branches do not know each other's keys, so neither may drop any.
	v = a.own(n, v, func(n schema.Set, kid *jsontree.Value) *jsontree.Value {
		return a.keepingExtra(func() *jsontree.Value { return a.align(n, kid) })
	})
	for _, union := range open {
		v = a.keepingExtra(func() *jsontree.Value { return a.union(union, v) })
	}
	return v
}

func (a *aligner) keepingExtra(align func() *jsontree.Value) *jsontree.Value {
	dropExtra := a.dropExtra
	a.dropExtra = false
	v := align()
	a.dropExtra = dropExtra
	return v
}
