package pattern

import "unicode/utf8"

// A class is what one character of a pattern may be. The parser only lists its parts.
type class struct {
	// These are set by resolve. ascii has a bit for each of those characters.
	runes runeSet
	ascii [utf8.RuneSelf / 64]uint64

	spans                []span
	named                []namedSet
	negated, ignoresCase bool
}

// A namedSet is an escape such as \d, a POSIX class or a Unicode property.
type namedSet struct {
	*property
	negated bool
}

// resolve works out the runes. Case is folded before any negation, so (?i)[^k] refuses K.
func (c *class) resolve() {
	runes := newRuneSet(c.spans)
	if c.ignoresCase {
		runes = runes.folded()
	}
	if len(runes) == 0 && len(c.named) == 1 { // shared, since a property is large
		runes = c.named[0].resolve(c.ignoresCase)
	} else {
		for _, named := range c.named {
			runes = append(runes, named.resolve(c.ignoresCase)...)
		}
		runes = newRuneSet(runes)
	}
	if c.negated {
		runes = runes.complement()
	}
	*c = classOf(runes)
}

func (n namedSet) resolve(ignoresCase bool) runeSet {
	runes := n.runes
	if ignoresCase {
		runes = n.folded
	}
	if n.negated {
		return runes().complement()
	}
	return runes()
}

// classOf returns a class that is resolved.
func classOf(runes runeSet) class {
	c := class{runes: runes}
	for _, s := range runes {
		for r := s.low; r <= min(s.high, utf8.RuneSelf-1); r++ {
			c.ascii[r/64] |= 1 << (r % 64)
		}
	}
	return c
}

// searchCost is the further steps for has to look for a character that is not ASCII.
const searchCost = 16

func (c *class) has(r rune) bool {
	if u := uint32(r); u < utf8.RuneSelf {
		return c.ascii[u/64]>>(u%64)&1 != 0
	}
	return c.runes.contains(r)
}

// These classes are shared by all patterns.
var (
	anyCharacter  = new(classOf(runeSet{}.complement()))
	lineCharacter = new(classOf(between("\n\n\r\r\u2028\u2029").complement()))
	asciiLiterals = func() (classes [utf8.RuneSelf]class) {
		for r := range rune(utf8.RuneSelf) {
			classes[r] = classOf(runeSet{{r, r}})
		}
		return classes
	}()
)

var (
	digits         = spelled("09")
	wordCharacters = spelled("09AZ__az")
	// whiteSpace is ECMA-262's WhiteSpace and LineTerminator.
	whiteSpace = spelled("\t\r  \u00A0\u00A0\u1680\u1680\u2000\u200A\u2028\u2029\u202F\u202F\u205F\u205F\u3000\u3000\uFEFF\uFEFF")
)

var posixClasses = map[string]*property{
	"alnum": spelled("09AZaz"), "alpha": spelled("AZaz"), "ascii": spelled("\x00\x7F"), "blank": spelled("\t\t  "),
	"cntrl": spelled("\x00\x1F\x7F\x7F"), "digit": digits, "graph": spelled("!~"), "lower": spelled("az"),
	"print": spelled(" ~"), "punct": spelled("!/:@[`{~"), "space": spelled("\t\r  "), "upper": spelled("AZ"),
	"word": wordCharacters, "xdigit": spelled("09AFaf"),
}

// spelled returns the property of the spans that [between] reads.
func spelled(pairs string) *property { return newProperty(func() runeSet { return between(pairs) }) }
