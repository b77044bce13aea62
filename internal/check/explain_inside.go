package check

import (
	"math"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/judge"
	"github.com/agentcast/agentcast/internal/schema"
)

// explainInside adds the faults of the members or the items, and of their number.
func (c *checker) explainInside(r *rule, s *suspect) {
	switch r.own & s.kind {
	case jsontree.Object:
		c.explainMembers(r, s)
	case jsontree.Array:
		c.explainItems(r, s)
	}
}

func (c *checker) explainItems(r *rule, s *suspect) {
	n, count := r.node, 0
	i, more := jsontree.Enter(c.text, s.start, s.depth+1)
	for ; more; count++ {
		item := r.item(count)
		if n.CountsItems && count >= len(r.prefix) { // the fault is the list's length
			item = anything
		}
		i, more = jsontree.Next(c.text, c.explainElement(item, s, count, i), ']')
	}
	s.end = i
	if i < 0 {
		return
	}
	c.add(judge.WrongItemCount(n, count)...)
	if r.unique {
		if first, second, found := c.equalItems(s.start, s.depth+1); found {
			c.add(judge.EqualItems(first, second))
		}
	}
	if n.Contains != nil {
		c.add(judge.WrongMatchCount(n, c.countMatches(r, &s.subject, true))...)
	}
}

// explainElement adds the faults of the member or item at a position, whose value is at i. It returns the value's end.
func (c *checker) explainElement(r *rule, s *suspect, position, i int) int {
	c.budget.Spend(elementCost)
	end := c.value(r, i, s.depth+1)
	if end >= 0 || r == anything {
		return end
	}
	if c.quiet > 0 {
		return c.explainValue(r, nil, i, s.depth+1)
	}
	step, rank, order := c.locate(s, position)
	isPast := c.enter(step, rank)
	end = c.explainValue(r, order, i, s.depth+1)
	c.leave(isPast)
	return end
}

// explainPlainObject is [checker.readMembers] and [checker.explainMembers] in one pass.
func (c *checker) explainPlainObject(r *rule, s *suspect) {
	required := 0
	i, more := jsontree.Enter(c.text, s.start, s.depth+1)
	for at := -1; more; {
		var m *member
		m, at = c.gather(&s.subject, r, i, at)
		if m.value < 0 {
			i = m.value
			break
		}
		if at >= 0 && r.fields[at].isRequired {
			required++
		}
		inner := r.byKey(at)
		if inner == refused {
			c.explainUndeclared(s, s.count-1)
			inner = anything
		}
		i, more = jsontree.Next(c.text, c.explainElement(inner, s, s.count-1, m.value), '}')
	}
	c.finishGathering(&s.subject, i)
	c.explainMissing(r, s, r.required-required)
}

func (c *checker) explainMembers(r *rule, s *suspect) {
	n, required := r.node, 0
	for position := 0; position < s.count && !c.repeated; position++ {
		m := c.memberOf(&s.subject, position)
		at := r.position(m)
		if at >= 0 && r.fields[at].isRequired {
			required++
		}
		c.explainMember(r, s, position, at)
	}
	c.explainMissing(r, s, r.required-required)
	c.add(judge.WrongMemberCount(n, s.count)...)
}

func (c *checker) explainMember(r *rule, s *suspect, position, at int) {
	n, m := r.node, c.memberOf(&s.subject, position)
	if n.Names != nil && c.value(c.ruleOf(n.Names), m.quoted, s.depth+1) < 0 {
		c.explainName(c.ruleOf(n.Names), s, position)
	}
	isDeclared := at >= 0 && n.Fields[at].Node != nil
	if isDeclared {
		c.explainElement(r.fields[at].rule, s, position, m.value)
	}
	for _, entry := range n.KeyPatterns {
		if entry.Pattern.Matches(m.key, c.budget) {
			isDeclared = true
			c.explainElement(c.ruleOf(entry.Node), s, position, m.value)
		}
	}
	switch {
	case isDeclared || r.extra == anything:
	case !r.closed:
		c.explainElement(r.extra, s, position, m.value)
	default:
		c.explainUndeclared(s, position)
	}
}

func (c *checker) explainUndeclared(s *suspect, position int) {
	if !c.counts(1) {
		step, rank, _ := c.locate(s, position)
		c.addBelow(step, rank, judge.Undeclared())
	}
}

func (c *checker) explainName(names *rule, s *suspect, position int) {
	step, rank, _ := c.locate(s, position)
	isPast := c.enter(step, rank)
	own := c.apart(func() { c.explainValue(names, nil, c.memberOf(&s.subject, position).quoted, s.depth+1) })
	c.dropped += own.dropped
	for _, fault := range own.found {
		c.add(fault.OfName())
	}
	c.leave(isPast)
}

// explainMissing adds the faults of the required fields that are absent, of which there are count.
func (c *checker) explainMissing(r *rule, s *suspect, count int) {
	if c.counts(count) {
		return
	}
	for at := 0; count > 0 && at < len(r.fields); at++ {
		if f := &r.node.Fields[at]; f.Required && c.findMember(&s.subject, f.Name) < 0 {
			c.addAbsent(s, f.Name, judge.Missing())
			count--
		}
	}
}

func (c *checker) explainDependents(r *rule, s *suspect) {
	for _, dependent := range r.node.Dependents {
		if c.findMember(&s.subject, dependent.Key) < 0 {
			continue
		}
		for _, key := range dependent.Required {
			if c.findMember(&s.subject, key) < 0 && !c.counts(1) {
				c.addAbsent(s, key, judge.MissingBeside(dependent.Key))
			}
		}
		if dependent.Node != nil {
			c.explainIfFails(c.ruleOf(dependent.Node), s)
		}
	}
}

// addAbsent adds the fault of a member that is absent.
func (c *checker) addAbsent(s *suspect, key string, fault judge.Fault) {
	rank, _ := c.rank(s, key, -1)
	c.addBelow(jsontree.KeyStep(key), rank, fault)
}

func (c *checker) addBelow(step jsontree.Step, rank int, fault judge.Fault) {
	isPast := c.enter(step, rank)
	c.add(fault)
	c.leave(isPast)
}

// locate returns the step to the member or item at a position, its rank, and the set that orders what it holds.
func (c *checker) locate(s *suspect, position int) (step jsontree.Step, rank int, order schema.Set) {
	if s.kind == jsontree.Array {
		return jsontree.Step{Index: position}, position, c.ranking(s).Item(position)
	}
	key := c.memberOf(&s.subject, position).key
	rank, order = c.rank(s, key, position)
	return jsontree.KeyStep(key), rank, order
}

// rank puts declared fields first, as the schema lists them, and then the rest, as the value does.
func (c *checker) rank(s *suspect, key string, position int) (rank int, order schema.Set) {
	const undeclared = math.MaxInt32 / 2
	rank, order = c.ranking(s).Member(key)
	if rank < 0 {
		rank = undeclared + position
	}
	return rank, order
}

func (c *checker) ranking(s *suspect) schema.Ranking {
	if s.ranking == nil {
		s.ranking = s.order.NarrowBy(func(u *schema.Union) []*schema.Node { return c.candidates(u, &s.subject) }).Possible()
	}
	c.budget.Spend(elementCost * len(s.ranking))
	return s.ranking
}
