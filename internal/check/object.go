package check

import (
	"cmp"
	"math/bits"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// guesses holds, for the start of an object and for each field, the position of the field that came next
// the last time. Records mostly repeat their order of keys, so that field is tried before the key is read.
// A guess changes no verdict and no count of steps, so those of other schemas may stay, or share a place.
type guesses [1 << 12]uint16

func (g *guesses) after(r *rule, position int) *uint16 {
	return &g[uint(r.firstGuess+position)%uint(len(g))]
}

// object checks the members of an object as they come.
func (c *checker) object(r *rule, start, depth int) int {
	var met uint64 // the bits of the fields so far
	count := 0
	guess := c.guesses.after(r, -1)
	i, more := jsontree.Enter(c.text, start, depth)
	for ; more; count++ {
		c.budget.Note(elementCost)
		var inner *rule
		if at := int(*guess); at < len(r.fields) && r.fields[at].token.IsAt(c.text, i) {
			f := &r.fields[at]
			i, inner = jsontree.SkipSpace(c.text, i+len(f.key)), f.rule
			met |= f.bit
			guess = c.guesses.after(r, at)
		} else {
			i, at, inner = c.nextKey(r, at, i, depth)
			if i < 0 {
				break
			}
			if at >= 0 {
				met |= r.fields[at].bit
				*guess = uint16(at)
				guess = c.guesses.after(r, at)
			}
		}
		i = c.follow(inner.wayAt(c.text, i), i, depth)
		switch chars.At(c.text, i) {
		case ',':
			i = jsontree.SkipSpace(c.text, i+1)
		case '}':
			i, more = i+1, false
		default:
			i, more = jsontree.Next(c.text, i, '}')
		}
	}
	c.budget.Spend(elementCost)
	if fields := bits.OnesCount64(met); fields != len(r.fields) || fields != count {
		c.lacksField = c.lacksField || fields < len(r.fields)
		c.isOdd = c.isOdd || fields < count && len(r.fields) > 0
		c.hasMap = c.hasMap || len(r.fields) == 0
	}
	switch {
	case i < 0 && r != anyContainer:
		return c.failed(start, depth, i)
	case i > 0 && met&r.requiredBits != r.requiredBits:
		return ^i
	}
	return i
}

// nextKey reads the key at i, which may be that of the guessed field. It returns the offset of the value, the position of its field or -1, and its rule.
func (c *checker) nextKey(r *rule, guess, i, depth int) (value, at int, inner *rule) {
	text := c.text
	if guess < len(r.fields) && r.fields[guess].isAt(text, i) {
		return jsontree.SkipSpace(text, i+len(r.fields[guess].key)), guess, r.fields[guess].rule
	}
	if chars.At(text, i) == '"' && r.byKeyAlone {
		if p, end := jsontree.ScanPrint(text, i); end > 0 {
			c.spendOnKey(i, end)
			at = -1
			if len(r.fields) > 0 {
				at = r.names.find(text[i+1:end-1], p)
			}
			return jsontree.Colon(text, end), at, r.byKey(at)
		}
	}
	kept := len(c.unquoted)
	m := c.readKey(i)
	at, inner = -1, refused
	if m.value >= 0 {
		at = r.position(&m)
		inner = c.memberRule(r, &m, at, depth)
	}
	c.unquoted = c.unquoted[:kept]
	return m.value, at, inner
}

// spendOnKey charges for a key only if it is too long to be guessed.
func (c *checker) spendOnKey(start, end int) {
	if end-start >= longestGuess {
		c.spendOnText(start, end)
	}
}

// position returns that of a member's field, or -1.
func (r *rule) position(m *member) int {
	if r.allKeys&m.filter == 0 {
		return -1
	}
	return r.names.find(m.key, m.print)
}

// byKey returns the rule of the field at a position, or for -1 that of an undeclared member.
func (r *rule) byKey(at int) *rule {
	if at < 0 {
		return r.extra
	}
	return r.fields[at].rule
}

// failed passes on the "no" of the object at start.
//
// That "no" is wrong if a later member has the same key as the one that failed.
// Usually the second pass finds out. But where a "no" can become a "yes", or is
// remembered, there may be no second pass, so the keys are looked at now.
func (c *checker) failed(start, depth, no int) int {
	if c.exact > 0 || c.remembers {
		c.reread()
		s := c.subjectAt(start, depth-1)
		c.drop(&s)
	}
	return no
}

// A member is an object's key, and where its value starts.
type member struct {
	key    string
	print  jsontree.Print
	filter keyFilter
	// quoted is the offset of the key. Value is negative if the text is malformed.
	quoted, value int
}

// readKey reads a key and its colon. A key with escapes is pushed onto c.unquoted.
func (c *checker) readKey(i int) member {
	if chars.At(c.text, i) != '"' {
		return member{value: ^i}
	}
	if p, end := jsontree.ScanPrint(c.text, i); end > 0 {
		c.spendOnKey(i, end)
		return member{c.text[i+1 : end-1], p, filterOf(p), i, jsontree.Colon(c.text, end)}
	}
	key, end := c.unquoteAny(i)
	if end < 0 {
		return member{value: end}
	}
	p := jsontree.PrintOf(key)
	return member{key, p, filterOf(p), i, jsontree.Colon(c.text, end)}
}

// member checks one member, given the position of its field or -1.
func (c *checker) member(r *rule, m *member, at, depth int) int {
	return c.value(c.memberRule(r, m, at, depth), m.value, depth)
}

// memberRule returns the last of the rules that a member's value must match. It has
// checked the key and any others, and returns refused if one of them fails.
func (c *checker) memberRule(r *rule, m *member, at, depth int) *rule {
	if r.byKeyAlone || at >= 0 && r.fields[at].isAlone {
		return r.byKey(at)
	}
	n := r.node
	if r.keyRule != anything && c.value(r.keyRule, m.quoted, depth) < 0 {
		return refused
	}
	var last *rule
	if at >= 0 && n.Fields[at].Node != nil {
		last = r.fields[at].rule
	}
	for i, entry := range n.KeyPatterns {
		if !entry.Pattern.Matches(m.key, c.budget) {
			continue
		}
		if last != nil {
			c.reread()
			if c.value(last, m.value, depth) < 0 {
				return refused
			}
		}
		last = r.patterned[i]
	}
	return cmp.Or(last, r.extra)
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
		at := r.position(m)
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
		at := r.position(m)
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
