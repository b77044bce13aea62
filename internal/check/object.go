package check

import (
	"github.com/agentcast/agentcast/internal/jsontree"
)

// object checks the members of an object as they come.
func (c *checker) object(r *rule, start, depth int) int {
	text, fields := c.text, r.fields
	var met uint64 // the bits of the required fields so far
	next, count := 0, 0
	i, more := jsontree.Enter(text, start, depth)
	for ; more; count++ {
		// Keys often come in the schema's order, so the next field is tried before the key is read.
		if next < len(fields) && fields[next].token.IsAt(text, i) && r.byKeyAlone {
			f := &fields[next]
			met |= f.bit
			next++
			i = c.value(f.rule, jsontree.SkipSpace(text, i+len(f.name)+len(`"":`)), depth)
		} else {
			var at int
			i, at = c.nextMember(r, i, depth)
			if at >= 0 {
				met |= fields[at].bit
				next = at + 1
			}
		}
		if jsontree.At(text, i) == ',' {
			i = jsontree.SkipSpace(text, i+1)
		} else {
			i, more = jsontree.Next(text, i, '}')
		}
	}
	c.budget.Spend(elementCost * count)
	switch {
	case i < 0 && r != anyContainer:
		return c.failed(start, depth, i)
	case i > 0 && met != r.requiredBits:
		return ^i
	}
	return i
}

// nextMember reads and checks the member at i. It also returns the position of its field, or -1.
func (c *checker) nextMember(r *rule, i, depth int) (end, at int) {
	kept := len(c.unquoted)
	m := c.readKey(i)
	if m.value < 0 {
		return m.value, -1
	}
	at = r.find(m.key, m.hash)
	end = c.member(r, &m, at, depth)
	c.unquoted = c.unquoted[:kept]
	return end, at
}

// failed passes on the "no" of the object at start.
//
// That "no" is wrong if a later member has the same key as the one that failed.
// Usually the second pass finds out. But where a "no" can become a "yes", or is
// remembered, there may be no second pass, so the keys are looked at now.
func (c *checker) failed(start, depth, no int) int {
	if c.exact > 0 || c.remembers {
		s := c.subjectAt(start, depth-1)
		c.drop(&s)
	}
	return no
}

// A member is an object's key, and where its value starts.
type member struct {
	key  string
	hash uint64
	// quoted is the offset of the key. Value is negative if the text is malformed.
	quoted, value int
}

// readKey reads a key and its colon. A key with escapes is pushed onto c.unquoted.
func (c *checker) readKey(i int) member {
	if jsontree.At(c.text, i) != '"' {
		return member{value: ^i}
	}
	key, end := c.unquote(i)
	if end < 0 {
		return member{value: end}
	}
	return member{key: key, hash: jsontree.HashKey(key), quoted: i, value: jsontree.Colon(c.text, end)}
}

// member checks one member, given the position of its field or -1.
func (c *checker) member(r *rule, m *member, at, depth int) int {
	switch {
	case !r.byKeyAlone:
		return c.patternedMember(r, m, at, depth)
	case at >= 0:
		return c.value(r.fields[at].rule, m.value, depth)
	}
	return c.value(r.extra, m.value, depth)
}

func (c *checker) patternedMember(r *rule, m *member, at, depth int) int {
	n := r.node
	if n.Names != nil && c.value(c.ruleOf(n.Names), m.quoted, depth) < 0 {
		return ^m.quoted
	}
	// No value ends at 0, so that stands for a member that nothing has declared yet.
	end := 0
	if at >= 0 && n.Fields[at].Node != nil {
		end = c.value(r.fields[at].rule, m.value, depth)
	}
	for _, entry := range n.KeyPatterns {
		if end < 0 || !entry.Pattern.Matches(m.key, c.budget) {
			continue
		}
		c.reread()
		end = c.value(c.ruleOf(entry.Node), m.value, depth)
	}
	if end == 0 {
		return c.value(r.extra, m.value, depth)
	}
	return end
}

// indexedObject checks the members that a subject has at hand.
func (c *checker) indexedObject(r *rule, s *subject) bool {
	n := r.node
	if r.requiredKeys&^s.keys != 0 || n.MemberCount.Faults(s.count) > 0 {
		return false
	}
	onlyFields := r.byKeyAlone && r.extra == anything
	if onlyFields && r.allKeys&s.keys == 0 {
		return true
	}
	c.budget.Spend(elementCost / 2 * s.count)
	// Scalars go first: they are quick, and tell most branches apart.
	required, hasContainers := 0, false
	for position := range s.count {
		m := c.memberOf(s, position)
		at := r.find(m.key, m.hash)
		if at >= 0 && r.fields[at].isRequired {
			required++
		}
		switch {
		case at < 0 && onlyFields:
		case at < 0 && r.byKeyAlone && r.closed:
			return false
		case jsontree.KindAt(c.text, m.value)&jsontree.Container != 0:
			hasContainers = true
		case c.member(r, m, at, s.depth+1) < 0:
			return false
		}
	}
	if required < r.required {
		return false
	}
	for position := 0; hasContainers && position < s.count; position++ {
		m := c.memberOf(s, position)
		if jsontree.KindAt(c.text, m.value)&jsontree.Container == 0 {
			continue
		}
		at := r.find(m.key, m.hash)
		isFree := at < 0 && onlyFields
		if !isFree && c.member(r, m, at, s.depth+1) < 0 {
			return false
		}
	}
	return true
}

// dependents checks what the keys of an object bring with them.
func (c *checker) dependents(r *rule, s *subject) bool {
	for _, dependent := range r.node.Dependents {
		if c.findMember(s, dependent.Key) < 0 {
			continue
		}
		for _, key := range dependent.Required {
			if c.findMember(s, key) < 0 {
				return false
			}
		}
		if dependent.Node != nil && !c.matches(c.ruleOf(dependent.Node), s) {
			return false
		}
	}
	return true
}
