package schema

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
)

func present(nodes ...*Node) []*Node {
	return slices.DeleteFunc(nodes, func(n *Node) bool { return n == nil })
}

// Parts returns the nodes that the same value must always match: $ref and allOf.
func (n *Node) Parts() []*Node {
	if n.Ref == nil {
		return slices.Clip(n.AllOf)
	}
	return append([]*Node{n.Ref}, n.AllOf...)
}

// Cases returns the nodes that the same value may have to match: branches and conditions.
func (n *Node) Cases() []*Node {
	var cases []*Node
	for _, union := range n.Unions() {
		cases = append(cases, union.Written...)
	}
	return append(cases, n.conditionals()...)
}

func (n *Node) conditionals() []*Node {
	if n.If == nil && n.Dependents == nil {
		return nil
	}
	nodes := []*Node{n.Then, n.Else, n.If}
	for _, dependent := range n.Dependents {
		nodes = append(nodes, dependent.Node)
	}
	return present(nodes...)
}

// InPlace returns all the nodes that n applies to its own value.
func (n *Node) InPlace() []*Node { return slices.Concat(n.Parts(), n.Cases(), present(n.Not)) }

// Children returns all the nodes that n names: for its own value, and for that value's keys, members and items.
func (n *Node) Children() []*Node {
	children := n.InPlace()
	for _, f := range n.Fields {
		children = append(children, f.Node)
	}
	for _, entry := range n.KeyPatterns {
		children = append(children, entry.Node)
	}
	children = append(children, n.Prefix...)
	children = append(children, n.Items, n.Extra, n.Names, n.Contains, n.UnevaluatedItems, n.UnevaluatedMembers)
	return present(children...)
}

// Reach returns the given nodes and all that next leads to from them, each once, nearest first.
func Reach(from []*Node, next func(*Node) []*Node) []*Node {
	var found []*Node
	seen := map[*Node]bool{}
	add := func(nodes []*Node) {
		for _, n := range nodes {
			if !seen[n] {
				seen[n] = true
				found = append(found, n)
			}
		}
	}
	add(from)
	// The list grows as it is read.
	for done := 0; done != len(found); done++ {
		add(next(found[done]))
	}
	return found
}

// distinct returns the nodes without repeats.
func distinct(nodes []*Node) []*Node {
	const few = 8
	if len(nodes) > few {
		return Reach(nodes, func(*Node) []*Node { return nil })
	}
	kept := make([]*Node, 0, len(nodes))
	for _, n := range nodes {
		if !slices.Contains(kept, n) {
			kept = append(kept, n)
		}
	}
	return kept
}

// A Cycle is nodes of which each leads to the next, and the last to the first.
type Cycle []*Node

// FindCycle returns the first cycle that next leads into from the given nodes, or nil.
func FindCycle(from []*Node, next func(*Node) []*Node) Cycle {
	var trail []*Node
	finished := map[*Node]bool{} // false while a node is on the trail
	var visit func([]*Node) Cycle
	visit = func(nodes []*Node) Cycle {
		for _, n := range nodes {
			isFinished, isSeen := finished[n]
			if isFinished {
				continue
			}
			if isSeen {
				return trail[slices.Index(trail, n):]
			}
			finished[n] = false
			trail = append(trail, n)
			if cycle := visit(next(n)); cycle != nil {
				return cycle
			}
			trail = trail[:len(trail)-1]
			finished[n] = true
		}
		return nil
	}
	return visit(from)
}

// String lists the names on the way, as in "A -> B -> A".
func (c Cycle) String() string {
	var names []string
	for _, n := range c {
		if n.Name != "" {
			names = append(names, n.Name)
		}
	}
	// Only a reference leads back, and its target has a name.
	return chars.Cut(strings.Join(append(names, names[0]), " -> "), 200)
}

// FindLongChain returns the first of the nodes from which a chain of nodes in
// place has a length over longest, or nil. There must be no such cycle.
func FindLongChain(from []*Node, longest int, counts func(*Node) bool) *Node {
	lengths := map[*Node]int{}
	var length func(*Node) int
	length = func(n *Node) int {
		if known, ok := lengths[n]; ok {
			return known
		}
		below := 0
		for _, next := range n.InPlace() {
			below = max(below, length(next))
		}
		if counts(n) {
			below++
		}
		lengths[n] = below
		return below
	}
	for _, n := range from {
		if length(n) > longest {
			return n
		}
	}
	return nil
}
