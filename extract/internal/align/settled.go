package align

import (
	"slices"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// manyParts is the size of a set from which checking a container is much cheaper than aligning it.
const manyParts = 8

// isSettled reports whether aligning would leave v as it is. It asks only where the check is the quicker
// way to know: that finds one constant among hundreds at once, and reads a record once for all its conditions.
func (a *aligner) isSettled(n schema.Set, v *jsontree.Value) bool {
	if !n.HasCases() {
		return false
	}
	if v.Kind&jsontree.Container != 0 {
		mayHoldCalls := v.Kind == jsontree.Array && len(a.path) == 0
		if len(n) < manyParts || a.dropExtra || mayHoldCalls {
			return false
		}
	}
	return !a.mayBeRespelled(v) && a.fits(n, v)
}

// mayBeRespelled reports whether v has an integer or a key that some schema could write in another way, though it fits.
func (a *aligner) mayBeRespelled(v *jsontree.Value) bool {
	a.budget.Spend(valueCost)
	if v.Kind == jsontree.Number {
		return !isPlainInteger(v) && !v.IsFraction()
	}
	return slices.ContainsFunc(v.Kids, func(kid *jsontree.Value) bool {
		return v.Kind == jsontree.Object && a.isOtherSpelling(kid.Key) || a.mayBeRespelled(kid)
	})
}

// isOtherSpelling reports whether any field of the whole schema differs from the key only in spelling.
func (a *aligner) isOtherSpelling(key string) bool {
	if a.allNames == nil {
		a.allNames = spellings{}
		for _, n := range a.program.Model.Nodes {
			a.budget.Spend(nodeCost + 2*lookupCost*len(n.Fields))
			for _, f := range n.Fields {
				if a.allNames[chars.FoldKey(f.Name)] != f.Name {
					a.allNames.add(f.Name)
				}
			}
		}
	}
	name, isKnown := a.allNames[chars.FoldKey(key)]
	return isKnown && name != key
}
