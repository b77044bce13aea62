package check

import (
	"math/bits"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// A subject is a value that several schemas apply to. It is read once, and an
// object's keys are kept at hand, so that each schema visits only what it needs.
type subject struct {
	kind jsontree.Kind
	// tracks is set while an unevaluated keyword needs to know what the schemas have evaluated.
	tracks bool
	// end is negative if the text is malformed. That of a list is 0 until it is known.
	start, end, depth int

	// An object's members are count entries of the checker's, from first on.
	first, count int
	keys         keyFilter
	keptUnquoted int
}

// subjectAt reads the value at start. The caller must [checker.drop] it.
func (c *checker) subjectAt(start, depth int) subject {
	s := c.newSubject(start, depth)
	switch s.kind {
	case jsontree.Object:
		c.readMembers(&s, anyContainer)
	case jsontree.Array: // the first schema to read it gives its end
	default:
		s.end = c.skip(start, depth)
	}
	return s
}

func (c *checker) newSubject(start, depth int) subject {
	return subject{kind: jsontree.KindAt(c.text, start), start: start, depth: depth, first: len(c.members), keptUnquoted: len(c.unquoted)}
}

// readMembers gathers an object's keys, and checks it by a rule that [checker.object] could. If that fails, s.end is negative.
func (c *checker) readMembers(s *subject, r *rule) {
	var met uint64 // the bits of the required fields so far
	i, more := jsontree.Enter(c.text, s.start, s.depth+1)
	for at := -1; more; {
		var m *member
		m, at = c.gather(s, r, i, at)
		if m.value < 0 {
			i = m.value
			break
		}
		if at >= 0 {
			met |= r.fields[at].bit
		}
		i, more = jsontree.Next(c.text, c.member(r, m, at, s.depth+1), '}')
	}
	if i > 0 && met&r.requiredBits != r.requiredBits {
		i = ^i
	}
	c.finishGathering(s, i)
}

// gather reads the key at i, and adds its member to the subject.
// It returns the position of its field in r or -1, given that of the member before it.
func (c *checker) gather(s *subject, r *rule, i, previous int) (m *member, at int) {
	c.members = append(c.members, member{})
	m = &c.members[len(c.members)-1]
	guess := c.guesses.after(r, previous)
	at = int(*guess)
	if at < len(r.fields) && r.fields[at].isAt(c.text, i) {
		f := &r.fields[at]
		m.key, m.print, m.filter = r.names.texts[at], f.print, filterOf(f.print)
		m.quoted, m.value = i, jsontree.SkipSpace(c.text, i+len(f.key))
	} else {
		*m = c.readKey(i)
		at = r.position(m)
		if at >= 0 {
			*guess = uint16(at)
		}
	}
	s.keys |= m.filter
	s.count++
	return m, at
}

func (c *checker) finishGathering(s *subject, end int) {
	s.end = end
	c.budget.Spend(2 * elementCost * s.count)
	// Keys that each have a bit of their own are all different.
	if bits.OnesCount64(uint64(s.keys)) < s.count {
		c.noticeRepeat(c.members[s.first:])
	}
}

// fewMembers is the number up to which comparing keys in pairs beats a table.
const fewMembers = 32

// noticeRepeat sets c.repeated if two members have the same key.
func (c *checker) noticeRepeat(members []member) {
	if len(members) > fewMembers {
		c.seenKeys.reset()
		for at := range members {
			isSame := func(earlier int) bool { return members[earlier].key == members[at].key }
			if _, found := c.seenKeys.add(hashText(members[at].key), at, isSame); found {
				c.repeated = true
				return
			}
			c.budget.Spend(hashCost)
		}
		return
	}
	for at := range members {
		for earlier := range at {
			if members[earlier].print == members[at].print && members[earlier].key == members[at].key {
				c.repeated = true
			}
		}
	}
}

func (c *checker) drop(s *subject) {
	// The keys point into the text, which a pooled checker must not keep alive.
	clear(c.members[s.first:])
	c.members = c.members[:s.first]
	c.unquoted = c.unquoted[:s.keptUnquoted]
}

// isWellFormed reads the subject to its end, if nothing has yet.
func (c *checker) isWellFormed(s *subject) bool {
	if s.end == 0 {
		s.end = c.skip(s.start, s.depth)
	}
	return s.end > 0
}

func (c *checker) memberOf(s *subject, position int) *member { return &c.members[s.first+position] }

// findMember returns the position of the subject's member with that key, or -1.
func (c *checker) findMember(s *subject, key string) int {
	p := jsontree.PrintOf(key)
	c.budget.Spend(elementCost)
	if s.keys&filterOf(p) == 0 {
		return -1
	}
	c.budget.Spend(2 * s.count)
	for position := range s.count {
		if m := c.memberOf(s, position); m.print == p && m.key == key {
			return position
		}
	}
	return -1
}
