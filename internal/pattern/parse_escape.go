package pattern

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
)

// escape reads what follows the backslash at start, outside a class.
func (p *parser) escape(start int) *node {
	switch {
	case p.take("b"):
		p.traits.WordBoundary = true
		return p.anchor(wordBoundary)
	case p.take("B"):
		p.traits.WordBoundary = true
		return p.anchor(noWordBoundary)
	case p.take("A"):
		p.notPortable()
		return p.anchor(textStart)
	case p.take("z"):
		p.notPortable()
		return p.anchor(textEnd)
	case p.take("k<"):
		return p.reference(0, p.groupName(start), start)
	case isDigit(p.peek()) && p.peek() != '0':
		couldBeOctal := p.seesOctal()
		group, _ := p.takeNumber()
		if group <= p.groupTotal || !couldBeOctal {
			return p.reference(group, "", start)
		}
		p.pos = start + 1
	}
	if named, found := p.namedEscape(start); found {
		return p.character(&class{named: []namedSet{named}})
	}
	return p.literal(p.characterEscape(start))
}

// namedEscape reads an escape that stands for many characters, such as \d or \p{L}, if one comes next.
func (p *parser) namedEscape(start int) (named namedSet, found bool) {
	letter := p.peek()
	switch letter {
	case 'd', 'D':
		named.property = digits
	case 'w', 'W':
		named.property = wordCharacters
	case 's', 'S':
		named.property = whiteSpace
	case 'p', 'P':
		p.pos++
		return p.property(letter == 'P', start), true
	default:
		return named, false
	}
	p.pos++
	p.weigh(1)
	named.negated = letter < 'a'
	return named, true
}

// propertyWeight is the size of a Unicode class, which can hold hundreds of spans.
const propertyWeight = 100

// property reads the name after \p or \P.
func (p *parser) property(negated bool, start int) namedSet {
	p.traits.UnicodeClass = true
	var name string
	if p.take("{") {
		var closed bool
		name, closed = p.takeUntil("}")
		if !closed {
			p.fail("missing closing }", start)
		}
	} else { // RE2's \pL
		p.notPortable()
		name = string(p.takeRune())
	}
	if rest, found := strings.CutPrefix(name, "^"); found { // RE2's \p{^L}
		p.notPortable()
		name, negated = rest, !negated
	}
	property, isPortable := findProperty(name)
	if property == nil {
		p.fail("unknown or unsupported Unicode property", start)
	}
	if !isPortable {
		p.notPortable()
	}
	p.weigh(propertyWeight)
	return namedSet{property: property, negated: negated}
}

// characterEscape reads an escape that stands for one character.
func (p *parser) characterEscape(start int) rune {
	if !p.more() {
		p.fail("a backslash at the end", 0)
		return 0
	}
	if p.seesOctal() {
		return p.octalEscape()
	}
	r := p.takeRune()
	if i := strings.IndexRune("fnrtv", r); i >= 0 {
		return rune("\f\n\r\t\v"[i])
	}
	switch {
	case r == 'a':
		p.notPortable()
		return '\a'
	case r == 'c' && isLetter(p.peek()):
		return p.takeRune() % 32
	case r == 'x' && p.take("{"):
		p.notPortable()
		return p.bracedHex(start)
	case r == 'x':
		return p.fixedHex(2, start)
	case r == 'u':
		return p.unicodeEscape(start)
	case strings.ContainsRune(`^$\.*+?()[]{}|/`, r):
	case strings.ContainsRune(needlesslyEscaped, r):
		p.needlessEscapes = append(p.needlessEscapes, start)
	case r < utf8.RuneSelf && isWordByte(byte(r)):
		// JavaScript without the u flag reads \Z or \h as the letter, which is not what their authors mean.
		p.fail("unknown escape", start)
	default:
		p.notPortable()
	}
	return r
}

func isOctal(c byte) bool { return '0' <= c && c <= '7' }

// seesOctal reports whether RE2 would read an octal escape: a zero, or two octal digits.
func (p *parser) seesOctal() bool {
	return p.peek() == '0' || isOctal(p.peek()) && isOctal(chars.At(p.source, p.pos+1))
}

func (p *parser) octalEscape() (r rune) {
	// JavaScript has only \0, with no digit after it.
	if isDigit(chars.At(p.source, p.pos+1)) {
		p.notPortable()
	}
	for end := p.pos + 3; p.pos < end && isOctal(p.peek()); p.pos++ {
		r = r*8 + rune(p.peek()-'0')
	}
	return r
}

// unicodeEscape reads what follows \u. Two escapes that form a surrogate pair are one character.
func (p *parser) unicodeEscape(start int) rune {
	if p.take("{") {
		return p.bracedHex(start)
	}
	first := p.fixedHex(4, start)
	const escapeLength = len(`\uDC00`)
	if !p.sees(`\u`) || len(p.rest()) < escapeLength {
		return first
	}
	second, _ := hexValue(p.rest()[len(`\u`):escapeLength])
	pair := utf16.DecodeRune(first, second)
	if pair == unicode.ReplacementChar {
		return first
	}
	p.pos += escapeLength
	return pair
}

func (p *parser) fixedHex(length, start int) rune {
	end := p.pos + length
	r, isHex := hexValue(p.source[p.pos:min(end, len(p.source))])
	if !isHex || end > len(p.source) {
		p.fail("too few hex digits in an escape", start)
		return 0
	}
	p.pos = end
	return r
}

func (p *parser) bracedHex(start int) rune {
	hex, closed := p.takeUntil("}")
	r, isHex := hexValue(hex)
	if !closed || !isHex {
		p.fail("an escape that names no character", start)
	}
	return r
}

func hexValue(hex string) (r rune, valid bool) {
	value, err := strconv.ParseUint(hex, 16, 32)
	if err != nil || value > unicode.MaxRune {
		return 0, false
	}
	return rune(value), true
}
