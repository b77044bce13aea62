package check

import (
	"cmp"
	"iter"
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// A span is the positions of some members or items that a schema has evaluated, from and before to.
type span struct{ from, to int }

func (r *rule) unevaluated(kind jsontree.Kind) *schema.Node {
	switch kind {
	case jsontree.Object:
		return r.node.UnevaluatedMembers
	case jsontree.Array:
		return r.node.UnevaluatedItems
	}
	return nil
}

// freeMarks is how many marks may be held beyond one for each few bytes of text. It bounds
// their memory where references lead to one schema in exponentially many ways.
const freeMarks, bytesPerMark = 1 << 20, 4

func (c *checker) mark(from, to int) {
	if len(c.evaluated) > freeMarks+len(c.text)/bytesPerMark {
		limit.Abort(limit.ErrWork)
	}
	c.budget.Spend(elementCost)
	c.evaluated = append(c.evaluated, span{from, to})
}

// markOwn marks what a rule's own keywords evaluate, apart from contains.
func (c *checker) markOwn(r *rule, s *subject) {
	n := r.node
	switch {
	case s.kind == jsontree.Array && n.Items != nil:
		c.mark(0, unbounded)
	case s.kind == jsontree.Array:
		c.mark(0, len(n.Prefix))
	case n.Extra != nil || n.Open || n.Closed:
		c.mark(0, unbounded)
	case r.allKeys&s.keys != 0 || n.KeyPatterns != nil:
		c.budget.Spend(elementCost * s.count)
		from := 0 // the start of a run of declared members
		for position := range s.count + 1 {
			if position < s.count && c.declares(r, c.memberOf(s, position)) {
				continue
			}
			if from < position {
				c.mark(from, position)
			}
			from = position + 1
		}
	}
}

func (c *checker) declares(r *rule, m *member) bool {
	if at := r.position(m); at >= 0 && r.node.Fields[at].Node != nil {
		return true
	}
	return slices.ContainsFunc(r.node.KeyPatterns, func(entry schema.KeyPattern) bool { return entry.Pattern.Matches(m.key, c.budget) })
}

func (c *checker) matchesWithUnevaluated(r *rule, s *subject, unevaluated *rule) bool {
	marks, tracked := c.startTracking(s)
	matches := c.matchesOwn(r, s) && c.matchesInPlace(r, s) && c.isWellFormed(s)
	if matches {
		for _, i := range c.unmarked(s, marks) {
			if c.value(unevaluated, i, s.depth+1) < 0 {
				matches = false
				break
			}
		}
	}
	c.stopTracking(s, marks, tracked)
	return matches
}

// startTracking returns where the subject's new marks will start, and whether an outer schema tracks it too.
func (c *checker) startTracking(s *subject) (marks int, tracked bool) {
	tracked = s.tracks
	s.tracks = true
	return len(c.evaluated), tracked
}

// stopTracking follows an unevaluated keyword, which has evaluated all that was left.
func (c *checker) stopTracking(s *subject, marks int, tracked bool) {
	c.evaluated = c.evaluated[:marks]
	s.tracks = tracked
	if tracked {
		c.mark(0, unbounded)
	}
}

// unmarked yields the position and the offset of each member or item that no span from marks on covers.
func (c *checker) unmarked(s *subject, marks int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		spans := c.evaluated[marks:]
		c.budget.Spend(elementCost * len(spans))
		slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
		covered := 0 // all positions before it, from the one in hand on
		visit := func(position, i int) bool {
			for ; len(spans) > 0 && spans[0].from <= position; spans = spans[1:] {
				covered = max(covered, spans[0].to)
			}
			if position < covered {
				return covered != unbounded
			}
			return yield(position, i)
		}
		if s.kind == jsontree.Array {
			c.items(s.start, s.depth+1)(visit)
			return
		}
		for position := range s.count {
			if !visit(position, c.memberOf(s, position).value) {
				return
			}
		}
	}
}
