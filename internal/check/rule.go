package check

import (
	"math"
	"math/bits"
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// A rule is a node's lookup tables.
type rule struct {
	// ways says, for each kind, how to judge a value of it.
	ways [6]way
	node *schema.Node

	// kinds pass the node's own type and enum, and own need a look beyond that.
	kinds, own jsontree.Kind
	enum       *schema.Enum
	// containers holds the lists and objects of the enum, by their hashes.
	containers map[uint64][]*jsontree.Value

	numberRules
	fieldTable
	// extra is the rule of undeclared members, and items that of those after prefix. Neither is nil.
	extra, items       *rule
	prefix             []*rule
	minItems, maxItems int
	unique             bool

	// parts are the rules of $ref and allOf.
	parts []*rule
}

const unbounded = math.MaxInt

// A way is the quickest method that gives a rule's verdict on one kind of value.
// Its rule may be another that says the same, such as a union's one branch of that kind.
type way struct {
	method method
	rule   *rule
	union  *schema.Union // for pickByTag
}

type method uint8

const (
	unrouted method = iota
	refuse
	skipScalar
	checkString
	checkNumber
	checkLiteral
	skipContainer
	checkObject
	checkArray
	// pickByTag and combine read the value more than once.
	pickByTag
	combine
)

// kindIndex holds, by a value's first byte, the position of its kind's bit.
var kindIndex = func() (table [256]uint8) {
	for first := range table {
		table[first] = indexOf(jsontree.KindAt(string([]byte{byte(first)}), 0))
	}
	return table
}()

func indexOf(kind jsontree.Kind) uint8 { return uint8(bits.TrailingZeros8(uint8(kind))) }

// ruleOf returns the rule of a node, which may be nil.
func (p *Program) ruleOf(n *schema.Node) *rule {
	if n == nil {
		return anything
	}
	return &p.rules[n.Resolved().ID]
}

func (p *Program) fill(r *rule, n *schema.Node) {
	r.node, r.enum = n, n.Enum
	r.kinds, r.own = n.OwnKinds(), n.Constrained()
	if n.Integer() {
		r.own |= jsontree.Number
	}
	if n.Enum != nil {
		r.own = jsontree.AnyKind
		r.containers = hashContainers(n.Enum)
	}
	r.numberRules = newNumberRules(n)
	r.fieldTable = p.newFieldTable(n)
	r.extra, r.items = p.undeclared(n), p.ruleOf(n.Items)
	r.unique = n.Unique
	for _, item := range n.Prefix {
		r.prefix = append(r.prefix, p.ruleOf(item))
	}
	r.minItems, r.maxItems = n.ItemCount.Min, unbounded
	if n.ItemCount.HasMax {
		r.maxItems = n.ItemCount.Max
	}
	for _, part := range n.Parts() {
		r.parts = append(r.parts, p.ruleOf(part))
	}
}

// route fills in a rule's ways. It takes over those of rules in place, among which there is no cycle.
func (p *Program) route(r *rule) {
	if r.ways[0].method != unrouted {
		return
	}
	for i := range r.ways {
		r.ways[i] = p.wayFor(r, jsontree.Kind(1<<i))
	}
}

func (p *Program) wayFor(r *rule, kind jsontree.Kind) way {
	n := r.node
	switch {
	case n.Kinds&kind == 0:
		return way{method: refuse}
	case n.Free&kind != 0:
		return skipping(kind)
	case n.Not != nil || n.If != nil:
		return way{method: combine, rule: r}
	}
	// What is left to check of this kind may come down to one thing.
	var ways []way
	if r.own&kind != 0 {
		ways = append(ways, r.ownWay(kind))
	}
	others := r.parts
	for _, union := range n.Unions() {
		branches := union.For(kind)
		switch {
		case union.Repeats && union.Counts:
			ways = append(ways, way{method: combine, rule: r})
		case len(branches) == 1:
			others = append(slices.Clip(others), p.ruleOf(branches[0]))
		case kind == jsontree.Object && union.Tags != nil:
			ways = append(ways, way{method: pickByTag, rule: r, union: union})
		default:
			ways = append(ways, way{method: combine, rule: r})
		}
	}
	for _, other := range others {
		if other.node.Free&kind == 0 {
			p.route(other)
			ways = append(ways, other.ways[indexOf(kind)])
		}
	}
	switch len(ways) {
	case 0:
		return skipping(kind)
	case 1:
		return ways[0]
	}
	return way{method: combine, rule: r}
}

func skipping(kind jsontree.Kind) way {
	if kind&jsontree.Container != 0 {
		return way{method: skipContainer}
	}
	return way{method: skipScalar}
}

// ownWay returns the way to check the rule's own keywords.
func (r *rule) ownWay(kind jsontree.Kind) way {
	n := r.node
	method := combine
	switch kind {
	case jsontree.String:
		method = checkString
	case jsontree.Number:
		method = checkNumber
	case jsontree.Boolean, jsontree.Null:
		method = checkLiteral
	case jsontree.Array:
		if n.Enum == nil && n.Contains == nil && n.UnevaluatedItems == nil {
			method = checkArray
		}
	case jsontree.Object:
		// These need all the keys at hand, and none of them twice.
		needsKeys := n.MemberCount.IsSet() || n.Dependents != nil || n.UnevaluatedMembers != nil || r.required > maxRequiredBits
		if n.Enum == nil && !needsKeys {
			method = checkObject
		}
	}
	return way{method: method, rule: r}
}
