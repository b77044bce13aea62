package check

import (
	"math"
	"math/bits"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// A rule is a node's lookup tables.
type rule struct {
	// ways says, for each kind, how to judge a value of it.
	ways [6]way
	node *schema.Node

	// types pass the node's type keyword, and kinds its enum as well. Own need a look beyond their kind.
	types, kinds, own jsontree.Kind
	enum              *schema.Enum
	// strings holds the strings of the enum.
	strings textTable
	// containers holds the lists and objects of the enum, by their hashes.
	containers map[uint64][]*jsontree.Value

	numberRules
	fieldTable
	// keyRule is that of propertyNames, and patterned has that of each of the node's KeyPatterns.
	keyRule   *rule
	patterned []*rule
	// extra is the rule of undeclared members, and items that of those after prefix. Neither is nil.
	extra, items       *rule
	prefix             []*rule
	minItems, maxItems int
	unique             bool

	// parts are the rules of $ref and allOf.
	parts []*rule
	// For checkAndCombine, all the members are checked by table, and then the subject by the others of each of rest.
	table *rule
	rest  []*rule
	// tags is for pickByTag.
	tags *tagTable
}

const unbounded = math.MaxInt

// A way is the quickest method that gives a rule's verdict on one kind of value.
// Its rule may be another that says the same, such as a union's one branch of that kind.
type way struct {
	method method
	rule   *rule
}

type method uint8

const (
	unrouted method = iota
	refuse
	skipString
	skipNumber
	skipLiteral
	// findString is for a string that need only be in an enum.
	findString
	// measureString is for one that need only have a length.
	measureString
	checkString
	checkNumber
	checkLiteral
	skipContainer
	checkObject
	checkArray
	// The others may read the value more than once.
	checkAndCombine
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

// wayAt returns the way for the value at i.
func (r *rule) wayAt(text string, i int) *way { return &r.ways[kindIndex[chars.At(text, i)]] }

// ruleOf returns the rule of a node, which may be nil.
func (p *Program) ruleOf(n *schema.Node) *rule {
	if n == nil {
		return anything
	}
	return p.resolved[n.ID]
}

func (p *Program) fill(r *rule, n *schema.Node) {
	r.node, r.enum = n, n.Enum
	r.types, r.kinds, r.own = n.TypeKinds(), n.OwnKinds(), n.Constrained()
	if n.Integer() {
		r.own |= jsontree.Number
	}
	if n.Enum != nil {
		r.own = jsontree.AnyKind
		r.strings = stringsOf(n.Enum)
		r.containers = hashContainers(n.Enum)
	}
	r.numberRules = newNumberRules(n)
	r.fieldTable = p.newFieldTable(n)
	r.extra, r.items = p.undeclared(n), p.ruleOf(n.Items)
	r.keyRule = p.ruleOf(n.Names)
	for _, entry := range n.KeyPatterns {
		r.patterned = append(r.patterned, p.ruleOf(entry.Node))
	}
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
