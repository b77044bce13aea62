package schema

import (
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file merges the keywords for objects of a set that has no union left.

func (s *simplifier) mergeObjects(simple *Node, set Set, cases []*Node) {
	named := map[string]bool{}
	for f := range set.Fields() {
		if named[f.Name] {
			continue
		}
		named[f.Name] = true
		member, isRequired := s.member(simple, set, f.Name), set.Requires(f.Name)
		switch {
		case !member.Never:
			simple.Fields = append(simple.Fields, Field{f.Name, member, isRequired})
		case isRequired:
			simple.Never = true
		case !slices.ContainsFunc(set, func(n *Node) bool { return n.Closed }):
			simple.Unmerged = append(simple.Unmerged, &Node{Fields: []Field{{Name: f.Name, Node: member}}})
		}
	}
	s.mergeOtherMembers(simple, set)
	for _, n := range set {
		simple.MemberCount = simple.MemberCount.Within(n.MemberCount)
		if n.Names != nil && n.Names.Free&jsontree.String == 0 {
			simple.Unmerged = append(simple.Unmerged, &Node{Names: n.Names})
		}
		if n.Dependents != nil {
			simple.Unmerged = append(simple.Unmerged, &Node{Dependents: n.Dependents})
		}
	}
	if s.closed && len(simple.Fields) > 0 {
		s.addConditionalFields(simple, set, cases, named)
	}
}

// member returns the simple node of a key of the object.
func (s *simplifier) member(object *Node, set Set, key string) *Node {
	s.budget.Spend(lookupCost * len(set))
	var written []*Node
	for _, n := range set {
		own, isDeclared := n.Member(key, &s.budget)
		if n.Closed && !isDeclared {
			return &Node{Never: true}
		}
		written = append(written, own...)
	}
	if written == nil {
		return &Node{Place: memberPlace{object, key}}
	}
	return s.of(written...)
}

// A memberPlace is the place of a key that has no schema.
type memberPlace struct {
	object *Node
	key    string
}

func (p memberPlace) String() string {
	if outer := p.object.Place.String(); outer != "" {
		return outer + "." + p.key
	}
	return p.key
}

// mergeOtherMembers says what the keys beyond the fields may hold.
func (s *simplifier) mergeOtherMembers(simple *Node, set Set) {
	var extras []*Node
	for _, n := range set {
		switch {
		case n.KeyPatterns != nil:
			// Without its patterns, additionalProperties would refuse the keys that they allow.
			simple.Unmerged = append(simple.Unmerged, &Node{KeyPatterns: n.KeyPatterns, Extra: n.Extra, Closed: n.Closed})
		case n.Extra != nil:
			extras = append(extras, n.Extra)
		case n.Closed:
			simple.Closed = true
		}
	}
	evaluatesOthers := func(n *Node) bool {
		return n.KeyPatterns != nil || n.Extra != nil || n.Open || len(n.Cases()) > 0
	}
	isUndeclared := func(f Field) bool { return f.Node.From == nil }
	// Then unevaluatedProperties says no more than additionalProperties would of the merged object.
	isAdditional := !slices.ContainsFunc(set, evaluatesOthers) && !slices.ContainsFunc(simple.Fields, isUndeclared) &&
		len(set.children(func(n *Node) *Node { return n.UnevaluatedMembers })) == 1
	for _, n := range set {
		switch {
		case n.UnevaluatedMembers == nil:
		case isAdditional && len(n.set) == len(set): // it sees all the fields, and nothing else
			extras = append(extras, n.UnevaluatedMembers)
		default:
			simple.Unmerged = append(simple.Unmerged, &Node{UnevaluatedMembers: n.UnevaluatedMembers})
		}
	}
	if simple.Closed || SetOf(extras...).Free() == jsontree.AnyKind && !isNamed(extras) {
		return
	}
	if extra := s.of(extras...); extra.Never {
		simple.Closed = true
	} else {
		simple.Extra = extra
	}
}

// isNamed reports whether the nodes are one reference, which is kept even if it allows any value.
func isNamed(nodes []*Node) bool { return len(nodes) == 1 && nodes[0].Ref != nil }

// addConditionalFields declares, as optional, the keys that only the cases name. A closed object could not have them otherwise.
func (s *simplifier) addConditionalFields(simple *Node, set Set, cases []*Node, named map[string]bool) {
	conditions := SetOf(set.children(func(n *Node) *Node { return n.If })...)
	var keys []string
	options := map[string][]*Node{}
	add := func(key string, option *Node) {
		if named[key] {
			return
		}
		if _, known := options[key]; !known {
			keys = append(keys, key)
		}
		options[key] = append(options[key], present(option)...)
	}
	for _, n := range slices.Concat(set, SetOf(cases...).Possible()) {
		s.budget.Spend(nodeCost * len(n.Fields))
		for _, f := range n.Fields {
			// What a condition tests for is not all that the key may hold.
			if slices.Contains(conditions, n) {
				f.Node = nil
			}
			add(f.Name, f.Node)
		}
		for _, dependent := range n.Dependents {
			for _, key := range dependent.Required {
				add(key, nil)
			}
		}
	}
	for _, key := range keys {
		member := s.member(simple, set, key)
		isFree := member.Form() == Any && len(member.From) == 0 && !member.Never
		if isFree && options[key] != nil {
			member = &Node{Place: options[key][0].Place}
			branches := make([]*Node, len(options[key]))
			for i, option := range options[key] {
				branches[i] = s.of(option)
			}
			member.choose(branches)
		}
		if !member.Never {
			simple.Fields = append(simple.Fields, Field{Name: key, Node: member})
		}
	}
}
