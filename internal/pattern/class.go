package pattern

import "unicode/utf8"

// A class is what one character of a pattern may be. The parser only lists its parts.
type class struct {
	// runes is set by resolve.
	runes runeSet

	spans                []span
	named                []namedSet
	negated, ignoresCase bool
}

// A namedSet is an escape such as \d, a POSIX class, or else a Unicode property.
type namedSet struct {
	runes    runeSet
	property *property
	negated  bool
}

// resolve works out the runes. Case is folded before any negation, so (?i)[^k] refuses K.
func (c *class) resolve() {
	finish := func(runes runeSet, negated bool) runeSet {
		if c.ignoresCase {
			runes = runes.folded()
		}
		if negated {
			return runes.complement()
		}
		return runes
	}
	spans := finish(newRuneSet(c.spans), false)
	for _, named := range c.named {
		runes := named.runes
		if named.property != nil {
			runes = named.property.runes()
		}
		spans = append(spans, finish(runes, named.negated)...)
	}
	c.runes = newRuneSet(spans)
	if c.negated {
		c.runes = c.runes.complement()
	}
	c.spans, c.named = nil, nil
}

// These classes are resolved, and shared by all patterns.
var (
	anyCharacter  = &class{runes: runeSet{}.complement()}
	lineCharacter = &class{runes: between("\n\n\r\r\u2028\u2029").complement()}
	asciiLiterals = func() (classes [utf8.RuneSelf]class) {
		for r := range rune(utf8.RuneSelf) {
			classes[r].runes = runeSet{{r, r}}
		}
		return classes
	}()
)

var (
	digits         = between("09")
	wordCharacters = between("09AZ__az")
	// whiteSpace is ECMA-262's WhiteSpace and LineTerminator.
	whiteSpace = between("\t\r  \u00A0\u00A0\u1680\u1680\u2000\u200A\u2028\u2029\u202F\u202F\u205F\u205F\u3000\u3000\uFEFF\uFEFF")
)

var posixClasses = map[string]runeSet{
	"alnum": between("09AZaz"), "alpha": between("AZaz"), "ascii": between("\x00\x7F"), "blank": between("\t\t  "),
	"cntrl": between("\x00\x1F\x7F\x7F"), "digit": digits, "graph": between("!~"), "lower": between("az"),
	"print": between(" ~"), "punct": between("!/:@[`{~"), "space": between("\t\r  "), "upper": between("AZ"),
	"word": wordCharacters, "xdigit": between("09AFaf"),
}
