package pattern

import "strings"

const (
	// spansPerWeight is how many spans of a class, or characters to fold, weigh as much as a node.
	spansPerWeight = 8
	// maxFolded is about how many characters have another case.
	maxFolded = 3000
)

// bracketed reads the class whose [ is at start.
func (p *parser) bracketed(start int) *node {
	c := &class{negated: p.take("^")}
	if p.sees("]") {
		p.sawLeadingBracket = true
		if p.asRE2 {
			p.notPortable()
			p.classItem(c)
		}
	}
	for p.more() && !p.sees("]") {
		p.classItem(c)
	}
	if !p.take("]") {
		p.fail("missing closing ]", start)
	}
	p.weigh(len(c.spans) / spansPerWeight)
	return p.character(c)
}

// classItem adds a character, a range or a named set to c.
func (p *parser) classItem(c *class) {
	start := p.pos
	if p.posixClass(c) {
		return
	}
	low, isSingle := p.classAtom(c)
	isRange := p.sees("-") && !p.sees("-]") && p.rest() != "-"
	if !isSingle {
		if isRange { // the - of [\w-.] is itself
			p.notPortable()
		}
		return
	}
	high := low
	if isRange {
		p.pos++
		high, isSingle = p.classAtom(c)
	}
	switch {
	case !isSingle: // and so is the - of [.-\w]
		p.notPortable()
		c.spans = append(c.spans, span{low, low}, span{'-', '-'})
	case high < low:
		p.fail("a range is out of order", start)
	default:
		c.spans = append(c.spans, span{low, high})
		if p.ignoreCase {
			p.weigh(min(int(high-low), maxFolded) / spansPerWeight)
		}
	}
}

// classAtom returns the next character, or adds the set that comes in its place to c.
func (p *parser) classAtom(c *class) (r rune, isSingle bool) {
	start := p.pos
	switch {
	case p.take(`\b`):
		return '\b', true
	case p.take(`\-`):
		return '-', true
	case !p.take(`\`):
		return p.takeRune(), true
	}
	if named, found := p.namedEscape(start); found {
		c.named = append(c.named, named)
		return 0, false
	}
	return p.characterEscape(start), true
}

// posixClass adds a set such as [:alpha:] to c, if one comes next.
func (p *parser) posixClass(c *class) (found bool) {
	length := posixLength(p.rest())
	if length == 0 {
		return false
	}
	start := p.pos
	name, negated := strings.CutPrefix(p.rest()[len("[:"):length-len(":]")], "^")
	known := posixClasses[name]
	// JavaScript reads [[:a:] as four characters, but [[:a:]] can only be a mistake.
	if known == nil && !strings.HasPrefix(p.rest()[length:], "]") {
		return false
	}
	p.pos += length
	if known == nil {
		p.fail("unknown POSIX class", start)
	}
	p.notPortable()
	c.named = append(c.named, namedSet{known, negated})
	return true
}

// posixLength returns the length of the [:name:] that text begins with, or 0.
func posixLength(text string) int {
	inner, found := strings.CutPrefix(text[:min(len(text), len("[:^xdigit:]"))], "[:")
	if !found {
		return 0
	}
	name, _, found := strings.Cut(inner, ":]")
	if !found || strings.ContainsAny(name, `[]\`) {
		return 0
	}
	return len("[:") + len(name) + len(":]")
}
