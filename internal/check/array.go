package check

import (
	"iter"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

func (r *rule) item(position int) *rule {
	if position < len(r.prefix) {
		return r.prefix[position]
	}
	return r.items
}

// array checks the items of a list as they come.
func (c *checker) array(r *rule, start, depth int) int {
	text, count := c.text, 0
	i, more := jsontree.Enter(text, start, depth)
	for ; more; count++ {
		// The commonest items are skipped without a further call.
		switch way := r.item(count).wayAt(text, i); way.method {
		case skipString:
			i = c.skipString(i)
		case skipNumber:
			i, _ = jsontree.ScanNumber(text, i)
		default:
			i = c.follow(way, i, depth)
		}
		switch chars.At(text, i) {
		case ',':
			i = jsontree.SkipSpace(text, i+1)
		case ']':
			i, more = i+1, false
		default:
			i, more = jsontree.Next(text, i, ']')
		}
	}
	c.budget.Spend(elementCost * count)
	if i < 0 {
		return i
	}
	if count < r.minItems || count > r.maxItems {
		return ^i
	}
	if r.unique && count > 1 {
		if _, _, found := c.equalItems(start, depth); found {
			return ^i
		}
	}
	return i
}

// items yields the position and the offset of each item of the well-formed list at start.
func (c *checker) items(start, depth int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		i, more := jsontree.Enter(c.text, start, depth)
		for position := 0; more && yield(position, i); position++ {
			c.budget.Spend(elementCost)
			i, more = jsontree.Next(c.text, c.skip(i, depth), ']')
		}
	}
}

// countMatches counts the items that match contains. Unless all is set, it stops once more cannot change the verdict.
func (c *checker) countMatches(r *rule, s *subject, all bool) (count int) {
	n := r.node
	marks := s.tracks && n.ContainsEvaluates
	mayStop := !all && !marks && !n.ContainsCount.HasMax
	contains := c.ruleOf(n.Contains)
	c.exact++
	for position, i := range c.items(s.start, s.depth+1) {
		if mayStop && count >= n.ContainsCount.Min {
			break
		}
		c.reread()
		if c.value(contains, i, s.depth+1) < 0 {
			continue
		}
		count++
		if marks {
			c.mark(position, position+1)
		}
	}
	c.exact--
	return count
}
