package pattern

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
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

// re2Only finds the RE2 syntax that JavaScript refuses or reads in another way.
var re2Only = regexp.MustCompile(`\(\?[^:<]|\[:\^?[a-z]+:\]|\\[AzQCa]|\\[pP][^{]|\\x\{`)

var escapedPunctuation = strings.NewReplacer(`\\`, "", `\(`, "", `\[`, "")

// Traits describes the pattern for an export.
func (p *Pattern) Traits() Traits {
	source := p.String()
	plain := escapedPunctuation.Replace(source)
	traits := Traits{
		Text:         withoutNeedlessEscapes(source),
		Portable:     !re2Only.MatchString(plain),
		UnicodeClass: strings.Contains(strings.ToLower(plain), `\p`),
	}
	parsed, _ := syntax.Parse(source, syntax.Perl) // it has compiled
	traits.gather(parsed)
	return traits
}

func (t *Traits) gather(re *syntax.Regexp) {
	t.WordBoundary = t.WordBoundary || re.Op == syntax.OpWordBoundary || re.Op == syntax.OpNoWordBoundary
	t.LargestRepeat = max(t.LargestRepeat, re.Min, re.Max)
	for _, sub := range re.Sub {
		t.gather(sub)
	}
}

// withoutNeedlessEscapes rewrites the escapes of punctuation, such as \- and \_, that JavaScript's Unicode mode refuses.
func withoutNeedlessEscapes(pattern string) string {
	if strings.Contains(pattern, `\Q`) {
		return pattern
	}
	var out []byte
	for i, classEnds := 0, 0; i < len(pattern); i++ {
		c, next := pattern[i], jsontree.At(pattern, i+1)
		if c == '[' && i >= classEnds {
			classEnds = classEnd(pattern, i)
		}
		switch {
		case c != '\\':
			out = append(out, c)
			continue
		case strings.IndexByte(" \"#%&';@_`~", next) >= 0, next == '-' && i >= classEnds:
			out = append(out, next)
		case strings.IndexByte(",:<=>!", next) >= 0: // bare, these could join the syntax around them
			out = fmt.Appendf(out, `\x%02X`, next)
		default:
			out = append(out, c, next)
		}
		i++
	}
	return string(out)
}
