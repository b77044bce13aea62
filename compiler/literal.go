package compiler

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/pattern"
)

// This file reads the tokens that hold data: texts, numbers and patterns.

// quoted reads text in either quote. JSON's escapes and \' work; another backslash is itself.
func (p *typeParser) quoted() string {
	quote := p.text[p.pos]
	var text []byte
	for i := p.pos + 1; i < len(p.text); {
		switch c := p.text[i]; {
		case c == quote:
			p.pos = i + 1
			return string(text)
		case c == '\\' && chars.At(p.text, i+1) == '\'':
			text = append(text, '\'')
			i += len(`\'`)
		case c == '\\' && jsontree.ScanEscape(p.text, i) > 0:
			r, size := jsontree.DecodeEscape(p.text[i:])
			text = utf8.AppendRune(text, r)
			i += size
		default:
			text = append(text, c)
			i++
		}
	}
	p.failf(`the quote %c is never closed; inside a text write it as \%[1]c`, quote)
	return ""
}

func (p *typeParser) startsQuoted() bool { return p.peek() == '\'' || p.peek() == '"' }

func (p *typeParser) number() string {
	rest := p.rest()
	length := 0
	for length < len(rest) && strings.IndexByte("0123456789+-.eE", rest[length]) >= 0 {
		if strings.HasPrefix(rest[length:], "..") { // the dots of a range
			break
		}
		length++
	}
	err := jsontree.Check(rest[:length])
	if errors.Is(err, limit.Err) {
		p.failf("%v", jsontree.ErrNumber)
	}
	if err != nil {
		p.failWith("unexpected "+p.ahead(), "expected a number such as 5, -1 or 0.5")
	}
	p.pos += length
	return rest[:length]
}

func (p *typeParser) pattern() *pattern.Pattern {
	if strings.HasPrefix(p.rest(), "/*") {
		p.failf(`the comment is never closed; end it with "*/"`)
	}
	end := pattern.End(p.text, p.pos+1)
	if end < 0 {
		p.failf(`the pattern is never closed; end it with "/", and write a slash inside it as \/`)
	}
	source := p.text[p.pos+1 : end]
	compiled, err := p.patterns.Compile(cmp.Or(source, "(?:)"))
	if err != nil {
		p.failf("%v", err)
	}
	p.pos = end + 1
	if nameAt(p.text, p.pos) != "" {
		p.failf(`a pattern takes no flags after it; to ignore case start it with (?i), and write a slash inside it as \/`)
	}
	return compiled
}
