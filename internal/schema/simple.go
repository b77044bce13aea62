package schema

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// Simplified is what a node of [Model.Simple] has beyond its keywords.
type Simplified struct {
	// From is the set of the full model that the node stands for.
	From Set
	// Unmerged are the rules that no simple node can hold. Their children are in no simple model.
	Unmerged []*Node
	// Untyped marks a node whose type is only implied by its keywords, so that values of other types pass.
	Untyped bool
	// Overlaps marks a choice that was a oneOf, of whose branches a value may match several.
	Overlaps bool
}

// Simple returns the model with each node in one [Form]: allOf is merged, and
// oneOf, a list of types and the rules beside a union become choices. It allows
// every value that m does, and more where a rule is left in Unmerged.
//
// With closed, its objects are made ready to be closed: they also declare the
// keys that only a condition names. That model is made once.
func (m *Model) Simple(closed bool) (*Model, error) {
	if closed {
		return m.closed()
	}
	return m.simplify(false)
}

// maxSimpleNodes bounds a simple model, since each union multiplies the rules beside it.
const maxSimpleNodes = 50_000

// nodeCost is the steps that each node of a set adds to merging it.
const nodeCost = 200

type simplifier struct {
	closed bool
	budget limit.Budget
	made   map[string]*Node // by the key of its recipe
	open   map[*Node]bool
	names  Names
	count  int
}

// A recipe says what one simple node is made of.
type recipe struct {
	// own are the nodes as they were written, which also give the place and the description.
	own []*Node
	// around is the set whose unions own is a branch of, and taken holds those unions.
	around Set
	taken  []*Union
}

func (r recipe) key() string {
	var key []byte
	for _, n := range r.own {
		key = append(strconv.AppendInt(key, int64(n.ID), 36), ',')
	}
	for _, n := range r.around {
		key = fmt.Append(key, ";", n.ID, slices.Contains(r.taken, n.AnyOf), slices.Contains(r.taken, n.OneOf))
	}
	return string(key)
}

// openUnions returns those of n's unions that no branch has been taken from.
func (r recipe) openUnions(n *Node) []*Union {
	return slices.DeleteFunc(n.Unions(), func(u *Union) bool { return slices.Contains(r.taken, u) })
}

func (m *Model) simplify(closed bool) (simple *Model, err error) {
	defer limit.Catch(&err)
	s := simplifier{
		closed: closed, budget: limit.NewBudget(context.Background(), 0),
		made: map[string]*Node{}, open: map[*Node]bool{}, names: Names{},
	}
	for _, n := range m.Nodes {
		s.names[n.Name] = true
	}
	return NewModel(s.of(m.Root))
}

// of returns the simple node of a value that must match all the nodes.
func (s *simplifier) of(nodes ...*Node) *Node {
	return s.use(recipe{own: distinct(nodes)})
}

// use returns a recipe's node, or a reference to it from inside itself.
func (s *simplifier) use(r recipe) *Node {
	simple := s.make(r)
	if !s.open[simple] {
		return simple
	}
	if simple.Name == "" {
		simple.Name = s.names.Claim(cmp.Or(r.own[0].Resolved().Name, "Part"))
	}
	return &Node{Place: r.own[0].Place, Ref: simple}
}

func (s *simplifier) make(r recipe) *Node {
	key := r.key()
	if known := s.made[key]; known != nil {
		return known
	}
	place := r.own[0].Place
	set := Join(r.around, SetOf(r.own...))
	s.budget.Spend(nodeCost * len(set))
	s.count++
	if s.count > maxSimpleNodes {
		limit.Abort(&TooLarge{place})
	}

	simple := &Node{Place: place, Simplified: Simplified{From: set}}
	if len(r.own) == 1 && r.around == nil {
		simple.Name = r.own[0].Name
	}
	s.made[key] = simple
	s.open[simple] = true
	defer delete(s.open, simple)

	written := Reach(r.own, func(n *Node) []*Node { return n.AllOf })
	simple.annotate(written)
	if target := r.soleTarget(written); target != nil {
		simple.Ref = s.make(recipe{own: []*Node{target}})
		simple.Never = simple.Ref.Never
		return simple
	}
	// What a merged reference says in words comes with it, but not its title, which is its name.
	for _, n := range Reach(r.own, (*Node).Parts) {
		simple.Description = cmp.Or(simple.Description, n.Description)
	}
	s.merge(simple, set, r)
	return simple
}

// TooLarge is the error for a schema whose simple form has too many nodes.
type TooLarge struct{ Place fmt.Stringer }

func (e *TooLarge) Error() string {
	return "limit exceeded: with allOf merged into its unions, the schema passes 50,000 nodes; use 2020-12, or combine fewer unions in one place"
}

func (e *TooLarge) Unwrap() error { return limit.Err }

func (n *Node) annotate(written []*Node) {
	for _, source := range written {
		n.Title = cmp.Or(n.Title, source.Title)
		n.Description = cmp.Or(n.Description, source.Description)
		n.Default = cmp.Or(n.Default, source.Default)
	}
}

// soleTarget returns the node that a recipe refers to, if the recipe adds no rule to it.
func (r recipe) soleTarget(written []*Node) (target *Node) {
	for _, n := range written {
		if n.Ref != nil && target != nil && n.Ref != target {
			return nil
		}
		target = cmp.Or(n.Ref, target)
	}
	if target == nil {
		return nil
	}
	addsRule := func(n *Node) bool {
		narrowsType := target.Kinds&^n.OwnKinds() != 0 || n.Integer() && !target.set.Integer()
		return narrowsType || n.Enum != nil || n.Constrained() != 0 || n.hasConditions() || len(r.openUnions(n)) > 0
	}
	if slices.ContainsFunc(written, addsRule) || slices.ContainsFunc(r.around, addsRule) {
		return nil
	}
	return target
}

// merge gives simple the rules of a whole set.
func (s *simplifier) merge(simple *Node, set Set, r recipe) {
	if set.Kinds() == 0 {
		simple.Never = true
		return
	}
	var cases []*Node
	var unmerged []*Node
	for _, n := range set {
		for _, union := range r.openUnions(n) {
			if !set.HasFields() || describesValues(union) {
				s.distribute(simple, set, union, r)
				return
			}
			// It only says which fields go together, which is not worth a copy of the object for each branch.
			cases = append(cases, union.Written...)
			unmerged = append(unmerged, n.only(union))
		}
		cases = append(cases, n.conditionals()...)
		if n.hasConditions() {
			unmerged = append(unmerged, &Node{Source: n.Source, Not: n.Not, If: n.If, Then: n.Then, Else: n.Else})
		}
	}
	s.mergeTypes(simple, set, cases)
	simple.Unmerged = append(simple.Unmerged, unmerged...)
}

func (n *Node) only(union *Union) *Node {
	if union == n.AnyOf {
		return &Node{AnyOf: union}
	}
	return &Node{OneOf: union}
}

// describesValues reports whether a branch gives a member a schema, or allows more than objects.
func describesValues(union *Union) bool {
	return slices.ContainsFunc(SetOf(union.Written...).Possible(), func(n *Node) bool {
		hasSchemas := slices.ContainsFunc(n.Fields, func(f Field) bool { return f.Node != nil })
		isOtherType := n.Types != nil && n.OwnKinds() != jsontree.Object
		return hasSchemas || isOtherType
	})
}

// distribute makes simple a choice of the union's branches, each with the rest of the set.
func (s *simplifier) distribute(simple *Node, set Set, union *Union, r recipe) {
	next := recipe{taken: append(slices.Clone(r.taken), union)}
	for _, n := range set {
		if n.hasValueRules() || n.hasConditions() || len(next.openUnions(n)) > 0 {
			next.around = append(next.around, n)
		}
	}
	branches := make([]*Node, len(union.Written))
	for i, written := range union.Written {
		next.own = []*Node{written}
		branches[i] = s.use(next)
	}
	simple.choose(branches)
	simple.Overlaps = union.Counts
}

func (n *Node) addsNothingToItsBranches() bool {
	return n.Description == "" && n.Unmerged == nil && !n.Overlaps
}

// choose makes n a choice of the branches that can match.
func (n *Node) choose(branches []*Node) {
	var kept []*Node
	for _, branch := range branches {
		switch {
		case branch.Never:
		case branch.Form() == Any && branch.Unmerged == nil && !branch.Overlaps:
			return // and n allows any value, too
		case branch.Form() == Choice && branch.addsNothingToItsBranches():
			kept = append(kept, branch.Branches()...)
		default:
			kept = append(kept, branch)
		}
	}
	n.Never = len(kept) == 0
	union := &Union{Written: distinct(kept)}
	// Beside a branch that has only unmerged rules, the others would tell nothing.
	if slices.ContainsFunc(kept, func(branch *Node) bool { return branch.Form() == Any }) {
		n.Unmerged = append(n.Unmerged, &Node{AnyOf: union})
		return
	}
	n.AnyOf = union
}
