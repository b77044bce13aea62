package schema

import (
	"slices"

	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file merges the keywords of a set that has no union left, type by type.
// Cases are the nodes that apply to the same value only under a condition.

func (s *simplifier) mergeTypes(simple *Node, set Set, cases []*Node) {
	if enum := commonValues(set); enum != nil {
		if !enum.HasContainers() {
			simple.allow(enum, set)
			return
		}
		simple.Unmerged = append(simple.Unmerged, &Node{Enum: enum})
	}
	types := typesOf(set)
	if types == nil {
		s.mergeUntyped(simple, set, cases)
		return
	}
	if len(types) == 1 {
		s.mergeType(simple, types[0], set, cases)
		return
	}
	branches := make([]*Node, len(types))
	for i, name := range types {
		branches[i] = &Node{Place: simple.Place, Simplified: Simplified{From: set}}
		s.mergeType(branches[i], name, set, cases)
	}
	simple.choose(branches)
}

// commonValues returns the values that every enum and type of the set allows, with null last; nil if there is no enum.
func commonValues(set Set) *Enum {
	first := set.Enum()
	if first == nil {
		return nil
	}
	common := &Enum{}
	hasNull := false
	for _, value := range first.Values {
		excludes := func(n *Node) bool { return n.Enum != nil && n.Enum != first && !n.Enum.Has(value) }
		switch {
		case set.Kinds()&value.Kind == 0, value.IsFraction() && set.Integer(), slices.ContainsFunc(set, excludes):
		case value.Kind == jsontree.Null:
			hasNull = true
		default:
			common.Add(value)
		}
	}
	if hasNull {
		common.Add(jsontree.NewLiteral("null"))
	}
	return common
}

func (n *Node) allow(enum *Enum, set Set) {
	for _, part := range set {
		if part.Constrained()&enum.kinds != 0 {
			n.Unmerged = append(n.Unmerged, &Node{
				Bounds: part.Bounds, MultipleOf: part.MultipleOf, Length: part.Length, Pattern: part.Pattern, Format: part.Format,
			})
		}
	}
	switch enum.kinds {
	case 0:
		n.Never = true
	case jsontree.Null:
		n.Types = []string{string(Null)}
	default:
		n.Enum = enum
	}
}

// typesOf returns the types that the set allows, in its author's order; nil if it names none.
func typesOf(set Set) []Form {
	kinds, written := set.Kinds(), set.Types()
	if written == nil && kinds == jsontree.AnyKind {
		return nil
	}
	if written == nil {
		written = []string{"object", "array", "string", "number", "boolean", "null"}
	}
	var types []Form
	for _, name := range written {
		form := Form(name)
		if kindsByType[name] == jsontree.Number {
			form = Number
			if set.Integer() {
				form = Integer
			}
		}
		if kinds&kindsByType[name] != 0 && !slices.Contains(types, form) {
			types = append(types, form)
		}
	}
	return types
}

func (s *simplifier) mergeUntyped(simple *Node, set Set, cases []*Node) {
	var constrained jsontree.Kind
	for _, n := range set {
		constrained |= n.Constrained()
	}
	switch constrained {
	case 0:
	case jsontree.Number, jsontree.String, jsontree.Array, jsontree.Object:
		s.mergeType(simple, Form(constrained.String()), set, cases)
		simple.Untyped = true
		if simple.Never { // values of the other types still pass
			*simple = Node{Place: simple.Place, Name: simple.Name, Simplified: Simplified{From: set, Unmerged: slices.Clone(set)}}
		}
	default:
		simple.Unmerged = append(simple.Unmerged, set...)
	}
}

func (s *simplifier) mergeType(simple *Node, form Form, set Set, cases []*Node) {
	simple.Types = []string{string(form)}
	switch form {
	case Number, Integer:
		simple.mergeNumbers(set)
	case String:
		simple.mergeStrings(set)
	case Array:
		s.mergeArrays(simple, set)
	case Object:
		s.mergeObjects(simple, set, cases)
	}
}

func (n *Node) mergeNumbers(set Set) {
	for _, side := range []Side{Lower, Upper} {
		if bound, ok := tightestBound(set, side); ok {
			n.Bounds = append(n.Bounds, bound)
		}
	}
	for _, part := range set {
		switch {
		case n.MultipleOf == "":
			n.MultipleOf = part.MultipleOf
		case part.MultipleOf != "" && part.MultipleOf != n.MultipleOf:
			n.Unmerged = append(n.Unmerged, &Node{MultipleOf: part.MultipleOf})
		}
	}
}

func tightestBound(set Set, side Side) (tightest Bound, found bool) {
	for _, n := range set {
		for _, bound := range n.Bounds {
			if bound.Side != side || n.IsGenerated(bound) {
				continue
			}
			if !found || bound.isTighterThan(tightest) {
				tightest, found = bound, true
			}
		}
	}
	return tightest, found
}

func (b Bound) isTighterThan(other Bound) bool {
	inward := decimal.Parse(b.Digits).Compare(decimal.Parse(other.Digits)) * int(b.Side)
	return inward > 0 || inward == 0 && b.Exclusive
}

// IsGenerated reports whether a bound of n only says that an integer is safe in JavaScript, as Zod's do.
func (n *Node) IsGenerated(b Bound) bool {
	safe := "9007199254740991"
	if b.Side == Lower {
		safe = "-" + safe
	}
	return n.Source != nil && n.Integer() && !b.Exclusive && b.Digits == safe
}

func (n *Node) mergeStrings(set Set) {
	for _, part := range set {
		n.Length = n.Length.Within(part.Length)
		switch {
		case n.Pattern == nil:
			n.Pattern = part.Pattern
		case part.Pattern != nil && part.Pattern != n.Pattern:
			n.Unmerged = append(n.Unmerged, &Node{Pattern: part.Pattern})
		}
		switch {
		case n.Format == "":
			n.Format, n.FormatCheck = part.Format, part.FormatCheck
		case part.FormatCheck != nil && part.Format != n.Format:
			n.Unmerged = append(n.Unmerged, &Node{Format: part.Format, FormatCheck: part.FormatCheck})
		}
	}
}

func (s *simplifier) mergeArrays(simple *Node, set Set) {
	tupleLength := 0
	for _, n := range set {
		tupleLength = max(tupleLength, len(n.Prefix))
		simple.ItemCount = simple.ItemCount.Within(n.ItemCount)
		simple.Unique = simple.Unique || n.Unique
		if n.Contains != nil || n.UnevaluatedItems != nil {
			simple.Unmerged = append(simple.Unmerged, &Node{Contains: n.Contains, ContainsCount: n.ContainsCount, UnevaluatedItems: n.UnevaluatedItems})
		}
	}
	// The last turn is for the items that follow the tuple's.
	for i := 0; i <= tupleLength; i++ {
		written := set.children(func(n *Node) *Node { return n.Item(i) })
		isPastTheEnd := tupleLength > 0 && simple.ItemCount.HasMax && i >= simple.ItemCount.Max
		if written == nil || isPastTheEnd {
			break
		}
		item := s.of(written...)
		if item.Never {
			simple.ItemCount = simple.ItemCount.Within(Range{Max: i, HasMax: true})
			break
		}
		if i < tupleLength {
			simple.Prefix = append(simple.Prefix, item)
		} else {
			simple.Items = item
		}
	}
}
