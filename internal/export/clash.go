package export

import (
	"cmp"
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file refuses the unions in which a stand-in could not be told from a real value.

// maxComparisons bounds the search for clashes, which compares branches in pairs.
const maxComparisons = 3_000_000

func (e *emitter) checkUnion(union *schema.Node) {
	if !e.rules.Strict {
		return
	}
	search := clashSearch{emitter: e, union: union, seen: map[[2]*schema.Node]bool{}}
	if e.rules.DistinctFirstKeys {
		search.noteSharedFirstKey()
	}
	if clash := search.between(union, union); clash != nil {
		e.failf(clash, "%s gets this as a string holding JSON, which cannot be told from the plain string that the same union allows; "+
			"declare its fields or items, give the alternatives a tag, or use two fields", e.rules.Name)
	}
}

// alternatives lists what a value of a simple node can be, through choices and references.
func alternatives(n *schema.Node) []*schema.Node {
	n = n.Resolved()
	if n.AnyOf == nil {
		return []*schema.Node{n}
	}
	return n.AnyOf.Branches
}

// A clashSearch looks for a place where one answer could be both a plain string and a string holding JSON.
type clashSearch struct {
	*emitter
	union *schema.Node
	seen  map[[2]*schema.Node]bool
}

func (s clashSearch) compare(count int) {
	s.used.comparisons += count
	if s.used.comparisons > maxComparisons {
		s.failf(s.union, "limit exceeded: the unions have too many alternatives to export for %s", s.rules.Name)
	}
}

func (s clashSearch) noteSharedFirstKey() {
	firsts := map[string]*schema.Node{}
	for _, branch := range alternatives(s.union) {
		if len(branch.Fields) == 0 {
			continue
		}
		first := branch.Fields[0]
		if other := firsts[first.Name]; other != nil && !s.excludeEachOther(other, first.Node) {
			s.notes.Addf(s.union, "%s has refused alternatives that start with the same key; put the literal that tells them apart first", s.rules.Name)
		}
		firsts[first.Name] = first.Node
	}
}

// excludeEachOther reports whether a and b are plain types of different kinds, or literals with none in common.
func (s clashSearch) excludeEachOther(a, b *schema.Node) bool {
	a, b = a.Resolved(), b.Resolved()
	switch {
	case a == b:
		return false
	case a.Enum != nil && b.Enum != nil:
		s.compare(len(a.Enum.Values) + len(b.Enum.Values))
		return !slices.ContainsFunc(b.Enum.Values, a.Enum.Has)
	}
	isPlain := func(n *schema.Node) bool { return n.Types != nil && !isFreeForm(n) }
	return isPlain(a) && isPlain(b) && a.Kinds != b.Kinds
}

// between returns the free-form node of such a place, for a value that may be either a or b.
func (s clashSearch) between(a, b *schema.Node) *schema.Node {
	if a == nil || b == nil {
		return nil
	}
	others := alternatives(b)
	for _, one := range alternatives(a) {
		for _, other := range others {
			s.compare(1)
			if clash := s.pair(one, other); clash != nil {
				return clash
			}
		}
	}
	return nil
}

func (s clashSearch) bothWays(a, b *schema.Node) *schema.Node {
	return cmp.Or(s.between(a, b), s.between(b, a))
}

func (s clashSearch) pair(a, b *schema.Node) *schema.Node {
	key := [2]*schema.Node{a, b}
	switch {
	case a == b || isFreeForm(b):
		return nil
	case s.rules.InString(a) && b.Kinds&jsontree.String != 0:
		return a
	case isFreeForm(a) && !s.rules.InString(a) && a.Form() == b.Form(): // an open container may have a plain string anywhere
		return s.standInBelow(b)
	case isFreeForm(a) || a.Form() != b.Form() || s.seen[key]:
		return nil
	case a.Form() == schema.Array:
		s.seen[key] = true
		for i := range max(len(a.Prefix), len(b.Prefix)) + 1 {
			if clash := s.bothWays(a.Item(i), b.Item(i)); clash != nil {
				return clash
			}
		}
	case a.Form() == schema.Object && s.mayShareAnswers(a, b) && s.mayShareAnswers(b, a):
		s.seen[key] = true
		for _, f := range a.Fields {
			if clash := s.bothWays(f.Node, s.fieldOf(b, f.Name)); clash != nil {
				return clash
			}
		}
	}
	return nil
}

func (s clashSearch) standInBelow(n *schema.Node) *schema.Node {
	below := schema.Reach([]*schema.Node{n}, s.children)
	s.compare(len(below))
	if at := slices.IndexFunc(below, s.rules.InString); at >= 0 {
		return below[at]
	}
	return nil
}

// mayShareAnswers reports whether b allows every key that an answer to a must have.
func (s clashSearch) mayShareAnswers(a, b *schema.Node) bool {
	return !slices.ContainsFunc(a.Fields, func(f schema.Field) bool {
		other := s.fieldOf(b, f.Name)
		if other == nil {
			return f.Required || s.rules.NullForAbsent
		}
		return f.Required && s.excludeEachOther(f.Node, other)
	})
}

func (s clashSearch) fieldOf(object *schema.Node, name string) *schema.Node {
	s.compare(1)
	if at := object.FieldIndex(name); at >= 0 {
		return object.Fields[at].Node
	}
	return nil
}
