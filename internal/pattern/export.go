package pattern

import (
	"fmt"
	"strings"
)

// Traits are what an export needs to know of a pattern.
type Traits struct {
	// Text is the pattern as it is exported: the source, without the needless escapes that JavaScript refuses.
	Text string
	// Portable is set if JavaScript, with the u flag, takes Text and reads it as we do.
	Portable bool

	Lookaround, Backreference, WordBoundary, UnicodeClass bool
	// LargestRepeat is the greatest number in a {n,m}.
	LargestRepeat int
}

const (
	// joinsSyntax is the punctuation that could, without its backslash, join the syntax around it.
	joinsSyntax = ",:<=>!"
	// needlesslyEscaped is the punctuation whose escapes JavaScript's Unicode mode refuses.
	needlesslyEscaped = " \"#%&';@_`~-" + joinsSyntax
)

// Traits describes the pattern for an export.
func (p *Pattern) Traits() Traits {
	traits := p.syntax.traits
	var text []byte
	copied := 0
	for _, backslash := range p.syntax.needlessEscapes {
		text = append(text, p.source[copied:backslash]...)
		if c := p.source[backslash+1]; strings.IndexByte(joinsSyntax, c) >= 0 {
			text = fmt.Appendf(text, `\x%02X`, c)
		} else {
			text = append(text, c)
		}
		copied = backslash + 2
	}
	traits.Text = string(text) + p.source[copied:]
	return traits
}
