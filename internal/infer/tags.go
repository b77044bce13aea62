package infer

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file finds the key that decides the rest of an object.

// A slot is a key of an object, or a key inside that key's value.
type slot struct {
	key, inner string
	isInner    bool
}

// A trait is something that an object has or lacks: a slot with a kind of value, or with any.
type trait struct {
	slot
	kind jsontree.Kind
}

// A split is the objects of a place, sorted by their value under one tag.
type split struct {
	position int
	isUsual  bool
	cases    []*tagCase
	// decided are the traits that, for each case, all of its objects have or none; and that not all cases share.
	decided []trait
	// decidedSlots is how many slots those are about.
	decidedSlots int
	// isProven is set if chance does not explain that.
	isProven bool
}

// A tagCase is the objects with one value under the tag.
type tagCase struct {
	label  label
	groups []*group
	count  int
	traits map[trait]int
}

func (o *objects) splits() []split {
	splits := make([]split, len(o.tags))
	for position, tag := range o.tags {
		splits[position] = split{position: position, isUsual: isUsualTag(tag)}
		splits[position].sort(o.groups)
		if len(splits[position].cases) <= maxValues {
			splits[position].judge()
		}
	}
	return splits
}

func (s *split) sort(groups []*group) {
	for _, g := range groups {
		at := slices.IndexFunc(s.cases, func(c *tagCase) bool { return c.label == g.labels[s.position] })
		if at < 0 {
			at = len(s.cases)
			s.cases = append(s.cases, &tagCase{label: g.labels[s.position], traits: map[trait]int{}})
		}
		s.cases[at].groups = append(s.cases[at].groups, g)
		s.cases[at].count += g.count
	}
}

// countTraits adds how many of a group's objects have each trait. The evidence is only as good as these counts are exact.
func (c *tagCase) countTraits(g *group) {
	for _, f := range g.fields {
		c.traits[trait{slot{key: f.key}, jsontree.AnyKind}] += f.count
		for bit, count := range f.byKind {
			if count > 0 {
				c.traits[trait{slot{key: f.key}, 1 << bit}] += count
			}
		}
		if f.objects == nil {
			continue
		}
		for _, inner := range f.objects.groups {
			for _, innerField := range inner.fields {
				c.traits[trait{slot{f.key, innerField.key, true}, jsontree.AnyKind}] += innerField.count
			}
		}
	}
}

// judge finds the decided traits, and weighs them.
func (s *split) judge() {
	objects := 0
	holders := map[trait]int{}
	isMixed := map[trait]bool{}
	for _, c := range s.cases {
		objects += c.count
		for _, g := range c.groups {
			c.countTraits(g)
		}
		for t, count := range c.traits {
			holders[t] += count
			isMixed[t] = isMixed[t] || count < c.count
		}
	}
	// The evidence is how unlikely it is, in bits, that a trait follows the tag by chance.
	evidence := 0.0
	shared := map[slot]bool{}
	decided := map[slot]bool{}
	for t, count := range holders {
		switch {
		case count == objects:
			shared[t.slot] = true
		case !isMixed[t]:
			s.decided = append(s.decided, t)
			decided[t.slot] = true
			evidence = max(evidence, log2Choose(objects, count)-float64(len(s.cases)))
		}
	}
	const enoughBits, sharedPerDecided = 7, 4
	s.decidedSlots = len(decided)
	hasRepeat := objects > len(s.cases)
	isBeyondChance := evidence >= enoughBits || s.isUsual && hasRepeat
	// One field that comes and goes among many that stay is only optional.
	decidesFairShare := sharedPerDecided*len(decided) >= len(shared)
	decidesEnough := decidesFairShare || s.isUsual && len(decided) > 1
	s.isProven = len(decided) > 0 && isBeyondChance && decidesEnough
}

func log2Choose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		log, _ := math.Lgamma(float64(n + 1))
		return log
	}
	return (logFactorial(n) - logFactorial(k) - logFactorial(n-k)) / math.Ln2
}

// compareSplits orders the less promising first.
func compareSplits(a, b split) int {
	rank := func(s split) int {
		switch {
		case len(s.cases) > maxValues:
			return 0
		case s.isProven:
			return 3
		case s.isUsual:
			return 2
		}
		return 1
	}
	byRank := cmp.Compare(rank(a), rank(b))
	if a.isProven && b.isProven {
		byRank = cmp.Compare(a.decidedSlots, b.decidedSlots)
	}
	// Of two that are as good, the better has fewer values, or was watched first.
	return cmp.Or(byRank, cmp.Compare(len(b.cases), len(a.cases)), cmp.Compare(b.position, a.position))
}

// branches joins the cases that have the same decided traits.
func (s *split) branches() (branches [][]*tagCase) {
	for _, c := range s.cases {
		isAlike := func(branch []*tagCase) bool {
			differs := func(t trait) bool { return (c.traits[t] > 0) != (branch[0].traits[t] > 0) }
			return !slices.ContainsFunc(s.decided, differs)
		}
		at := slices.IndexFunc(branches, isAlike)
		if at >= 0 {
			branches[at] = append(branches[at], c)
			continue
		}
		branches = append(branches, []*tagCase{c})
	}
	return branches
}
