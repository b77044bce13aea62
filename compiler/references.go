package compiler

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// checkReferences refuses names that lead back to themselves, or on too far, without consuming input.
func checkReferences(defs []*definition) error {
	inPlace := func(n *node) []*node { return n.branches }
	if cycle := findCycle(defs, inPlace); cycle != nil {
		return cycle[0].node.at.errorf("the cycle %s consumes no input; put the reference inside a field or a list", describeCycle(cycle))
	}
	heights := map[*definition]int{}
	var height func(*definition) int
	height = func(def *definition) int {
		if heights[def] == 0 {
			heights[def] = 1
			for _, next := range referencesIn(def.node, inPlace) {
				heights[def] = max(heights[def], height(next)+1)
			}
		}
		return heights[def]
	}
	for _, def := range defs {
		if height(def) > limit.MaxSpecDepth {
			return def.node.at.errorf("%v", limit.ErrSpecDepth)
		}
	}
	return nil
}

// referencesIn lists the definitions named within n, as far down as children leads.
func referencesIn(n *node, children func(*node) []*node) []*definition {
	if n.form == formRef {
		return []*definition{n.target}
	}
	var found []*definition
	for _, child := range children(n) {
		found = append(found, referencesIn(child, children)...)
	}
	return found
}

// reachable returns the definitions that n needs, in the order of their first use.
func reachable(n *node, children func(*node) []*node) []*definition {
	var found []*definition
	seen := map[*definition]bool{}
	for queue := referencesIn(n, children); len(queue) > 0; queue = queue[1:] {
		if def := queue[0]; !seen[def] {
			seen[def], found = true, append(found, def)
			queue = append(queue, referencesIn(def.node, children)...)
		}
	}
	return found
}

// findCycle returns definitions of which each refers to the next and the last to the first, or nil.
func findCycle(defs []*definition, children func(*node) []*node) []*definition {
	var trail []*definition
	done := map[*definition]bool{} // false while on the trail
	var visit func([]*definition) []*definition
	visit = func(defs []*definition) []*definition {
		for _, def := range defs {
			finished, seen := done[def]
			switch {
			case finished:
				continue
			case seen:
				return trail[slices.Index(trail, def):]
			}
			done[def], trail = false, append(trail, def)
			if cycle := visit(referencesIn(def.node, children)); cycle != nil {
				return cycle
			}
			done[def], trail = true, trail[:len(trail)-1]
		}
		return nil
	}
	return visit(defs)
}

func describeCycle(cycle []*definition) string {
	var text strings.Builder
	for _, def := range cycle {
		text.WriteString(def.name + " -> ")
	}
	return jsontree.Cut(text.String()+cycle[0].name, 200)
}
