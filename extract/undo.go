package extract

import (
	"errors"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/dialect"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/plan"
)

// An undoer turns an answer to a strict dialect's export back into a value of
// the shape. It comes before alignment because a stand-in can be valid as it is.
type undoer struct {
	*aligner
	rules *dialect.Rules
	known map[unionTrial]outcome
}

func (a *aligner) undoExport(rules *dialect.Rules, root *plan.Node, v *jsontree.Value) *jsontree.Value {
	if !rules.Strict {
		return v
	}
	hasFields := len(root.Fields) > 0 && !root.IsUnion()
	if !hasFields && v.Kind == jsontree.Object && len(v.Kids) == 1 && v.Kids[0].Key == dialect.RootKey {
		a.repair(codeDialect)
		v = v.Kids[0]
	}
	u := undoer{a, rules, map[unionTrial]outcome{}}
	return u.undo(root, v)
}

// heldInString returns the kinds that travel as a string holding JSON at n, which is no union.
func heldInString(n *plan.Node) (kinds jsontree.Kind) {
	if n.Free == jsontree.AnyKind {
		return jsontree.AnyKind
	}
	if n.Kinds&jsontree.String != 0 || n.Opaque {
		return 0
	}
	if len(n.Fields) == 0 && !n.Closed {
		kinds |= jsontree.Object
	}
	if n.Items == nil && len(n.Prefix) == 0 {
		kinds |= jsontree.Array
	}
	return kinds & n.Kinds
}

func (u undoer) undo(n *plan.Node, v *jsontree.Value) *jsontree.Value {
	u.budget.Spend(50)
	switch {
	case n == nil:
		return v
	case n.IsUnion():
		return u.union(n.Union, v)
	case v.Kind == jsontree.String && heldInString(n) != 0:
		return u.decode(n, v)
	case heldInString(n)&v.Kind != 0 || n.Kinds&v.Kind == 0:
		return v
	case v.Kind == jsontree.Object && u.rules.NullForAbsent:
		v = withKids(v, slices.DeleteFunc(slices.Clone(v.Kids), func(member *jsontree.Value) bool {
			if isAbsentNull(n, member) {
				u.repairMember(codeDialect, member.Key)
			}
			return isAbsentNull(n, member)
		}))
	}
	return u.eachKid(n, v, u.undo)
}

func (u undoer) decode(n *plan.Node, v *jsontree.Value) *jsontree.Value {
	text := strings.TrimSpace(v.Text)
	err := jsontree.Check(text)
	if errors.Is(err, limit.Err) {
		limit.Abort(err)
	}
	if err == nil && jsontree.KindAt(text, 0)&jsontree.Container == 0 {
		u.repair(codeDialect)
		return new(jsontree.Scalar(text))
	}
	if held := u.heldJSON(text); held != nil {
		u.repair(codeDialect)
		return held
	}
	if n.Free == jsontree.AnyKind && jsontree.KindAt(text, 0)&jsontree.Container != 0 {
		u.object(&Refusal{Reason: Syntax, Message: u.path.Subject() + " should hold complete, valid JSON text"})
	}
	return v
}

func (u undoer) union(union *plan.Union, v *jsontree.Value) *jsontree.Value {
	branches := union.Candidates(v)
	if v.Kind == jsontree.String {
		branches = union.Branches
		if at := slices.IndexFunc(branches, func(branch *plan.Node) bool { return heldInString(branch) != 0 }); at >= 0 &&
			(len(union.For(jsontree.String)) == 0 || union.For(jsontree.String)[0].Free == jsontree.AnyKind) {
			return u.decode(branches[at], v)
		}
	}
	switch {
	case v.Kind&jsontree.Container == 0:
		return v
	case len(branches) == 1:
		return u.undo(branches[0], v)
	}
	key := unionTrial{union, v, len(u.path)}
	chosen, known := u.known[key]
	if !known {
		chosen = u.chooseBranch(union, v)
		u.known[key] = chosen
	}
	if chosen.value == nil {
		return v
	}
	return u.adopt(chosen)
}

// chooseBranch undoes v under the branches whose export it obeys, or failing those, any that it can be aligned to.
func (u undoer) chooseBranch(union *plan.Union, v *jsontree.Value) (chosen outcome) {
	for _, branch := range union.Candidates(v) {
		if !u.obeys(branch, v) {
			continue
		}
		// Two branches can differ only in whether a null means absent; then the null stays.
		tried := u.try(func() *jsontree.Value { return u.undo(branch, v) })
		if u.fits(branch, tried.value) && (chosen.value == nil || len(tried.repairs) < len(chosen.repairs)) {
			chosen = tried
		}
	}
	if chosen.value != nil {
		return chosen
	}
	return u.onlyReading(union.For(v.Kind), v, func(branch *plan.Node, v *jsontree.Value) *jsontree.Value {
		return u.align(branch, u.undo(branch, v))
	})
}

// obeys reports whether v has the kinds and the keys that the export of n allows.
func (u undoer) obeys(n *plan.Node, v *jsontree.Value) bool {
	u.budget.Spend(50)
	switch {
	case n == nil:
		return false
	case n.IsUnion():
		return v.Kind&jsontree.Container == 0 || slices.ContainsFunc(n.Union.Candidates(v), func(branch *plan.Node) bool { return u.obeys(branch, v) })
	case heldInString(n)&v.Kind != 0 || n.Kinds&v.Kind == 0:
		return v.Kind == jsontree.String && heldInString(n) != 0
	case v.Kind == jsontree.Object && u.rules.NullForAbsent && len(v.Kids) != len(n.Fields):
		return false
	}
	for i, kid := range v.Kids {
		isStandIn := u.rules.NullForAbsent && v.Kind == jsontree.Object && kid.Kind == jsontree.Null && n.FieldIndex(kid.Key) >= 0
		if !isStandIn && !u.obeys(nodeOf(n, v, i), kid) {
			return false
		}
	}
	return true
}
