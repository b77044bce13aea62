package check

import (
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// combined checks a value against a rule that applies several schemas to it.
func (c *checker) combined(r *rule, i, depth int) int {
	c.reread()
	s := c.subjectAt(i, depth)
	c.isOdd = true
	end := ^i
	if s.end >= 0 && c.matchesAll(r, &s) && c.isWellFormed(&s) {
		end = s.end
	}
	c.drop(&s)
	return end
}

// checkedAndCombined is [checker.combined] for an object whose members can be checked while its keys are gathered.
func (c *checker) checkedAndCombined(r *rule, i, depth int) int {
	c.reread()
	s := c.newSubject(i, depth)
	c.readMembers(&s, r.table)
	end := s.end
	fails := func(part *rule) bool { return part.node.MemberCount.Faults(s.count) > 0 || !c.matchesCases(part, &s) }
	if end >= 0 && slices.ContainsFunc(r.rest, fails) {
		end = ^end
	}
	c.drop(&s)
	if s.end < 0 {
		return c.failed(i, depth+1, end)
	}
	return end
}

// matches gives the verdict of one of the schemas that apply to a subject.
func (c *checker) matches(r *rule, s *subject) bool {
	c.reread()
	if s.tracks {
		// Every schema must be visited for what it evaluates, but only one that matches counts.
		marks := len(c.evaluated)
		if c.matchesAll(r, s) {
			return true
		}
		c.evaluated = c.evaluated[:marks]
		return false
	}
	switch way := &r.ways[indexOf(s.kind)]; way.method {
	case refuse:
		return false
	case skipString, skipNumber, skipLiteral, skipContainer:
		return true
	case checkObject:
		return c.indexedObject(way.rule, s)
	case checkAndCombine, pickByTag, combine:
		return c.matchesOnce(way.rule, s)
	}
	end := c.value(r, s.start, s.depth)
	s.end = max(s.end, end)
	return end >= 0
}

func (c *checker) matchesOnce(r *rule, s *subject) bool {
	if !c.remembers {
		return c.matchesAll(r, s)
	}
	return c.once(&c.verdicts, trial{r, s.start}, func() int {
		if c.matchesAll(r, s) && c.isWellFormed(s) {
			return s.end
		}
		return ^s.start
	}) >= 0
}

// matchesAll checks every keyword of a rule.
func (c *checker) matchesAll(r *rule, s *subject) bool {
	if r.node.Kinds&s.kind == 0 {
		return false
	}
	if unevaluated := r.unevaluated(s.kind); unevaluated != nil {
		return c.matchesWithUnevaluated(r, s, c.ruleOf(unevaluated))
	}
	return c.matchesOwn(r, s) && c.matchesInPlace(r, s)
}

// matchesOwn checks the keywords that apply no other schema to the value itself.
func (c *checker) matchesOwn(r *rule, s *subject) bool {
	if s.tracks {
		c.markOwn(r, s)
	}
	if r.own&s.kind == 0 {
		return true
	}
	switch s.kind {
	case jsontree.String:
		return c.string(r, s.start) >= 0
	case jsontree.Number:
		return c.number(r, s.start) >= 0
	case jsontree.Object:
		return c.indexedObject(r, s) && c.isListed(r, s)
	case jsontree.Array:
		end := c.array(r, s.start, s.depth+1)
		s.end = max(s.end, end)
		if end < 0 || !c.isListed(r, s) {
			return false
		}
		return r.node.Contains == nil || r.node.ContainsCount.Faults(c.countMatches(r, s, false)) == 0
	}
	return c.literal(r, s.start) >= 0
}

func (c *checker) matchesInPlace(r *rule, s *subject) bool {
	for _, part := range r.parts {
		if !c.matches(part, s) {
			return false
		}
	}
	return c.matchesCases(r, s)
}

// matchesCases checks the unions and the conditions.
func (c *checker) matchesCases(r *rule, s *subject) bool {
	n := r.node
	if n.AnyOf != nil && !c.matchesUnion(n.AnyOf, s) {
		return false
	}
	if n.OneOf != nil && !c.matchesUnion(n.OneOf, s) {
		return false
	}
	if n.Not != nil && c.holds(n.Not, s) {
		return false
	}
	if n.If != nil {
		if consequence := c.consequence(n, s); consequence != nil && !c.matches(c.ruleOf(consequence), s) {
			return false
		}
	}
	return s.kind != jsontree.Object || c.dependents(r, s)
}

// holds is [checker.matches] where a "no" is no fault.
func (c *checker) holds(n *schema.Node, s *subject) bool {
	c.exact++
	holds := c.matches(c.ruleOf(n), s)
	c.exact--
	return holds
}

// consequence returns then or else, as the subject matches if; it may be nil.
func (c *checker) consequence(n *schema.Node, s *subject) *schema.Node {
	if c.holds(n.If, s) {
		return n.Then
	}
	return n.Else
}

func (c *checker) matchesUnion(u *schema.Union, s *subject) bool {
	branches := c.candidates(u, s)
	mayMatchTwice := u.Counts && (len(branches) > 1 || u.Repeats)
	if mayMatchTwice {
		first, second := c.firstMatches(u, s)
		return first >= 0 && second < 0
	}
	matched := false
	for _, branch := range branches {
		// After one match, the others matter only for what they evaluate.
		if matched && !s.tracks {
			break
		}
		if c.matches(&c.rules[branch.ID], s) {
			matched = true
		}
	}
	return matched
}

// firstMatches returns the positions of the first two written branches that match, or -1.
func (c *checker) firstMatches(u *schema.Union, s *subject) (first, second int) {
	first = -1
	for at, branch := range u.Written {
		if !c.holds(branch, s) {
			continue
		}
		if first >= 0 {
			return first, at
		}
		first = at
	}
	return first, -1
}

// candidates returns the branches that the subject's kind and tag leave.
func (c *checker) candidates(u *schema.Union, s *subject) []*schema.Node {
	if s.kind != jsontree.Object || u.Tags == nil {
		return u.For(s.kind)
	}
	tag := c.findMember(s, u.Tag)
	if tag < 0 {
		return u.Tagged(0, "")
	}
	return c.taggedAt(u, c.memberOf(s, tag).value)
}

// taggedAt returns the branches that the tag at i picks.
func (c *checker) taggedAt(u *schema.Union, i int) []*schema.Node {
	kind := jsontree.KindAt(c.text, i)
	if kind&jsontree.Container != 0 {
		return nil
	}
	kept := len(c.unquoted)
	text, end := c.scalarText(kind, i)
	c.unquoted = c.unquoted[:kept]
	if end < 0 {
		return nil
	}
	return u.Tagged(kind, text)
}
