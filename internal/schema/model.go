package schema

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// A Model is a schema with all the nodes that it reaches. It never changes, and is safe to share.
type Model struct {
	Root *Node
	// Nodes holds each node at its ID.
	Nodes []*Node
	// Links counts the entries of the tables that linking made.
	Links int

	closed func() (*Model, error) // see Simple
}

// Names are those that the targets of references have taken.
type Names map[string]bool

// Claim takes and returns the stem, or else the stem with the first number from 2 that makes it new.
func (taken Names) Claim(stem string) string {
	name := stem
	for i := 2; taken[name]; i++ {
		name = stem + strconv.Itoa(i)
	}
	taken[name] = true
	return name
}

// linked is what [NewModel] works out for a node.
type linked struct {
	ID int
	// Kinds are the kinds that can pass at all.
	Kinds jsontree.Kind
	// Free are the kinds that pass whatever they hold.
	Free jsontree.Kind

	set       Set
	positions map[string]int // of many fields, from 1
}

// maxLinks bounds the branches, parts and tag values of a model, once nested ones are written out.
const maxLinks = 1_000_000

var errLinks = fmt.Errorf("%w: with nested unions written out there are over 1,000,000 alternatives", limit.Err)

// fewFields is the number up to which searching the fields beats hashing.
const fewFields = 8

// NewModel links the nodes that root reaches, which must be in no other model.
// Every cycle among them must pass through a member or an item.
func NewModel(root *Node) (model *Model, err error) {
	defer limit.Catch(&err)
	m := &Model{Root: root, Nodes: Reach([]*Node{root}, (*Node).Children)}
	m.closed = sync.OnceValues(func() (*Model, error) { return m.simplify(true) })
	for id, n := range m.Nodes {
		n.ID = id
		n.indexFields()
	}
	// A union finds its tag in the sets of its branches' fields, so all sets come first.
	m.partsFirst(m.linkSet)
	m.partsFirst(m.linkKinds)
	return m, nil
}

// partsFirst visits each node after the nodes that it applies to its own value.
func (m *Model) partsFirst(visit func(*Node)) {
	seen := make([]bool, len(m.Nodes))
	var walk func([]*Node)
	walk = func(nodes []*Node) {
		for _, n := range nodes {
			if !seen[n.ID] {
				seen[n.ID] = true
				walk(n.InPlace())
				visit(n)
			}
		}
	}
	walk(m.Nodes)
}

func (m *Model) countLinks(count int) {
	m.Links += count
	if m.Links > maxLinks {
		limit.Abort(errLinks)
	}
}

func (m *Model) linkSet(n *Node) {
	var sets []Set
	if n.HasRules() {
		sets = append(sets, Set{n})
	}
	for _, part := range n.Parts() {
		sets = append(sets, part.set)
	}
	n.set = Join(sets...)
	if n.set == nil {
		n.set = Set{}
	}
	if len(sets) > 1 { // a bare reference shares its target's set
		m.countLinks(len(n.set))
	}
}

func (m *Model) linkKinds(n *Node) {
	n.Kinds = n.OwnKinds()
	n.Free = n.Kinds &^ n.Constrained()
	if n.Integer() {
		n.Free &^= jsontree.Number
	}
	if n.Enum != nil || n.hasConditions() {
		n.Free = 0
	}
	for _, part := range n.Parts() {
		n.Kinds &= part.Kinds
		n.Free &= part.Free
	}
	for _, union := range n.Unions() {
		m.linkUnion(union, union == n.OneOf)
		n.Kinds &= union.kinds
		n.Free &= union.free
	}
}

func (n *Node) indexFields() {
	if len(n.Fields) <= fewFields {
		return
	}
	n.positions = make(map[string]int, len(n.Fields))
	for at, f := range n.Fields {
		n.positions[f.Name] = at + 1
	}
}

// FieldIndex returns the position of a field, or -1.
func (n *Node) FieldIndex(name string) int {
	if n.positions != nil {
		return n.positions[name] - 1
	}
	for at := range n.Fields {
		if n.Fields[at].Name == name {
			return at
		}
	}
	return -1
}
