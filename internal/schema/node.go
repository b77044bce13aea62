// Package schema is the one model of a schema, whether it was written as a shape
// or as JSON Schema of any draft. Checking, casting and export all read it.
//
// A [Node] holds every keyword, with references resolved and in its author's
// order. A [Set] says which nodes apply to a value and to its children, and a
// [Union] which branch a value was meant for.
package schema

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/formats"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/pattern"
)

// A Node is one schema. The zero Node allows any value.
type Node struct {
	// Place is where the node was written, such as "items[].qty"; empty for the root.
	Place fmt.Stringer
	// Name is set on the target of a reference, and is unique in its model.
	Name               string
	Title, Description string
	Default            *jsontree.Value
	// Source is the JSON Schema that the node was read from; nil in a shape or a metaschema.
	Source *jsontree.Value

	// Never marks the schema false.
	Never bool
	// Types is the type keyword, in its author's order.
	Types []string
	// Enum holds the values that enum and const allow.
	Enum *Enum

	Bounds     []Bound
	MultipleOf string

	Length  Range
	Pattern *pattern.Pattern
	Format  string
	// FormatCheck is nil if the format is not asserted.
	FormatCheck *formats.Format

	// Prefix are the nodes of the first items, and Items is that of the rest.
	Prefix []*Node
	Items  *Node
	// CountsItems marks "additionalItems": false, whose fault is the list's length and not an item.
	CountsItems   bool
	ItemCount     Range
	Unique        bool
	Contains      *Node
	ContainsCount Range
	// ContainsEvaluates is set in the drafts where UnevaluatedItems passes over the items that match Contains.
	ContainsEvaluates bool
	UnevaluatedItems  *Node

	Fields      []Field
	KeyPatterns []KeyPattern
	// Extra, Closed and Open are additionalProperties as a schema, as false and as true.
	Extra              *Node
	Closed, Open       bool
	Names              *Node
	MemberCount        Range
	Dependents         []Dependent
	UnevaluatedMembers *Node

	// Ref is the target of $ref. A dynamic reference is resolved, and is one of AllOf if there is a Ref too.
	Ref            *Node
	AllOf          []*Node
	AnyOf, OneOf   *Union
	Not            *Node
	If, Then, Else *Node

	Simplified
	linked
}

// A Field is a key that properties or required names.
type Field struct {
	Name string
	// Node is nil if only required names the key.
	Node     *Node
	Required bool
}

// A KeyPattern is an entry of patternProperties.
type KeyPattern struct {
	Pattern *pattern.Pattern
	Node    *Node
}

// A Dependent is what an object must also meet if it has the key: other keys, or a schema.
type Dependent struct {
	Key      string
	Required []string
	Node     *Node
}

// A Range bounds a length or a count, inclusively. The zero Range allows any.
type Range struct {
	Min, Max       int
	HasMin, HasMax bool
}

// IsSet reports whether either end is given.
func (r Range) IsSet() bool { return r.HasMin || r.HasMax }

// Faults counts the ends of r that count breaks.
func (r Range) Faults(count int) (faults int) {
	if count < r.Min {
		faults++
	}
	if r.HasMax && count > r.Max {
		faults++
	}
	return faults
}

// Within returns the counts that both ranges allow.
func (r Range) Within(other Range) Range {
	r.Min = max(r.Min, other.Min)
	r.HasMin = r.HasMin || other.HasMin
	if other.HasMax && (!r.HasMax || other.Max < r.Max) {
		r.Max, r.HasMax = other.Max, true
	}
	return r
}

// A Side is the direction from a bound to the numbers that it allows.
type Side int

// The sides of a lower and of an upper bound.
const (
	Lower Side = 1
	Upper Side = -1
)

// A Bound limits a number from one side.
type Bound struct {
	Side      Side
	Exclusive bool
	// Digits are as the author wrote them.
	Digits string
}

// InnermostInteger returns the first integer that b allows.
func (b Bound) InnermostInteger() *big.Int {
	exact, _ := new(big.Rat).SetString(b.Digits)          // the digits are a JSON number
	floor := new(big.Int).Div(exact.Num(), exact.Denom()) // Euclidean, and the denominator is positive
	floorIsAllowed := b.Side == Upper
	if exact.IsInt() {
		floorIsAllowed = !b.Exclusive
	}
	if floorIsAllowed {
		return floor
	}
	return floor.Add(floor, big.NewInt(int64(b.Side)))
}

// LeaveNoNumber reports whether no number, or with wholeOnly no integer, lies within
// bounds, of which there is at most one for each side, the lower first.
func LeaveNoNumber(bounds []Bound, wholeOnly bool) bool {
	if len(bounds) < 2 {
		return false
	}
	lower, upper := bounds[0], bounds[1]
	if wholeOnly {
		return lower.InnermostInteger().Cmp(upper.InnermostInteger()) > 0
	}
	order := decimal.Parse(lower.Digits).Compare(decimal.Parse(upper.Digits))
	excludesAnEnd := lower.Exclusive || upper.Exclusive
	return order > 0 || order == 0 && excludesAnEnd
}

var kindsByType = map[string]jsontree.Kind{
	"null": jsontree.Null, "boolean": jsontree.Boolean, "number": jsontree.Number, "integer": jsontree.Number,
	"string": jsontree.String, "array": jsontree.Array, "object": jsontree.Object,
}

// KindNames returns the name of each of the kinds.
func KindNames(kinds jsontree.Kind) (names []string) {
	for kind := jsontree.Null; kind <= jsontree.Object; kind <<= 1 {
		if kinds&kind != 0 {
			names = append(names, kind.String())
		}
	}
	return names
}

// TypeKinds returns the kinds that the type keyword lets pass.
func (n *Node) TypeKinds() jsontree.Kind {
	if n.Never {
		return 0
	}
	kinds := jsontree.AnyKind
	if n.Types != nil {
		kinds = 0
	}
	for _, name := range n.Types {
		kinds |= kindsByType[name]
	}
	return kinds
}

// OwnKinds returns the kinds that type, enum and const let pass.
func (n *Node) OwnKinds() jsontree.Kind {
	if n.Enum != nil {
		return n.TypeKinds() & n.Enum.kinds
	}
	return n.TypeKinds()
}

// Integer reports whether the type keyword allows no number with a fraction.
func (n *Node) Integer() bool {
	return slices.Contains(n.Types, "integer") && !slices.Contains(n.Types, "number")
}

// Constrained returns the kinds for which n has keywords of their own, such as minimum or items.
func (n *Node) Constrained() (kinds jsontree.Kind) {
	if len(n.Bounds) > 0 || n.MultipleOf != "" {
		kinds |= jsontree.Number
	}
	if n.Length.IsSet() || n.Pattern != nil || n.FormatCheck != nil {
		kinds |= jsontree.String
	}
	describesItems := len(n.Prefix) > 0 || n.Items != nil || n.UnevaluatedItems != nil
	if describesItems || n.ItemCount.IsSet() || n.Unique || n.Contains != nil {
		kinds |= jsontree.Array
	}
	describesOthers := len(n.KeyPatterns) > 0 || n.Extra != nil || n.Closed || n.UnevaluatedMembers != nil
	limitsKeys := n.Names != nil || n.MemberCount.IsSet() || len(n.Dependents) > 0
	if len(n.Fields) > 0 || describesOthers || limitsKeys {
		kinds |= jsontree.Object
	}
	return kinds
}

// hasValueRules reports whether n asks something of a value directly, and not only through other nodes.
func (n *Node) hasValueRules() bool {
	return n.Never || n.Types != nil || n.Enum != nil || n.Open || n.Constrained() != 0
}

func (n *Node) hasConditions() bool { return n.Not != nil || n.If != nil }

// HasRules reports whether n asks for more than that a value match its parts.
func (n *Node) HasRules() bool {
	return n.hasValueRules() || n.hasConditions() || n.AnyOf != nil || n.OneOf != nil
}

// Resolved follows the references that add no rule to the node that they name.
func (n *Node) Resolved() *Node {
	for n != nil && !n.HasRules() {
		switch {
		case n.Ref != nil && len(n.AllOf) == 0:
			n = n.Ref
		case n.Ref == nil && len(n.AllOf) == 1:
			n = n.AllOf[0]
		default:
			return n
		}
	}
	return n
}

// Unions returns anyOf and oneOf, where n has them.
func (n *Node) Unions() []*Union {
	var unions []*Union
	if n.AnyOf != nil {
		unions = append(unions, n.AnyOf)
	}
	if n.OneOf != nil {
		unions = append(unions, n.OneOf)
	}
	return unions
}

// Union returns n's anyOf or oneOf if it has no other rule, and otherwise nil.
func (n *Node) Union() *Union {
	hasOne := (n.AnyOf == nil) != (n.OneOf == nil)
	hasParts := n.Ref != nil || len(n.AllOf) > 0
	switch {
	case !hasOne || hasParts || n.hasValueRules() || n.hasConditions():
		return nil
	case n.AnyOf != nil:
		return n.AnyOf
	}
	return n.OneOf
}

// Item returns the node that n gives a list's i-th item, or nil.
func (n *Node) Item(i int) *Node {
	if i < len(n.Prefix) {
		return n.Prefix[i]
	}
	return n.Items
}

// Member returns the nodes that n gives an object's member. A key is declared if
// properties or patternProperties covers it; any other gets Extra.
func (n *Node) Member(key string, budget *limit.Budget) (nodes []*Node, isDeclared bool) {
	if at := n.FieldIndex(key); at >= 0 && n.Fields[at].Node != nil {
		nodes = append(nodes, n.Fields[at].Node)
	}
	for _, entry := range n.KeyPatterns {
		if entry.Pattern.Matches(key, budget) {
			nodes = append(nodes, entry.Node)
		}
	}
	if nodes == nil && n.Extra != nil {
		return []*Node{n.Extra}, false
	}
	return nodes, nodes != nil
}

// Written returns a keyword's value as the schema's author wrote it, or nil.
func (n *Node) Written(keyword string) *jsontree.Value { return n.Source.Get(keyword) }
