package lenient

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// nextElement steps to a container's next element, after count others. It
// returns false once the container has ended, or the parser has failed.
func (p *parser) nextElement(kind jsontree.Kind, count int) bool {
	if p.Unclosed {
		p.fix(MissingCloser)
		return false
	}
	previousEnd := p.pos
	if !p.skipTrivia() {
		return false
	}
	comma := count > 0 && p.takeMark(',')
	if comma && !p.skipTrivia() {
		return false
	}
	closer := p.closers[len(p.closers)-1]
	switch {
	case p.at() == closer && count == 0 && kind == jsontree.Array && mayBeItems(p.text[previousEnd:p.pos]):
		p.failAt(SkipSpace(p.text, previousEnd), p.pos, Syntax, commentInDoubt)
		return false
	case p.at() == closer:
		p.pos++
		if comma {
			p.fix(TrailingComma)
		}
		return false
	case !comma && count > 0:
		return p.withoutSeparator(kind, p.text[previousEnd:p.pos])
	case p.hasEndedAt(p.pos):
		p.failAt(previousEnd, p.pos, Syntax, "the JSON stops here, where more was to come; complete it, and close it with '"+string(closer)+"'")
		return false
	}
	return true
}

// withoutSeparator decides what it means that neither a comma nor the closer follows an element and the gap.
func (p *parser) withoutSeparator(kind jsontree.Kind, gap string) bool {
	newLine := strings.Contains(gap, "\n")
	elementFollows := kind == jsontree.Object && memberAhead(p.text, p.pos) || kind == jsontree.Array && p.itemFollows(gap, newLine)
	switch {
	case p.failPlaceholder():
	case elementFollows:
		p.fix(MissingComma)
		return true
	case p.needsClosers:
		p.failSeparator()
	case p.closingOut || p.onlyOuterClosersFollow():
		p.closingOut = true
		p.fix(MissingCloser)
	case p.hasEndedAt(p.pos), newLine && proseAt(p.text, p.pos) && !p.mayEndInInches(gap):
		p.Unclosed = true
		p.pos -= len(gap)
		p.fix(MissingCloser)
	case !newLine && admitsOmission(restOfElement(p.text, p.pos-len(gap)-1)): // [1, 48 more rows]
		p.failAt(p.pos, p.pos, Placeholder, "")
	default:
		p.failSeparator()
	}
	return false
}

// restOfElement returns the line at i up to any closer after that.
func restOfElement(text string, i int) string {
	line := lineAt(text, i)
	if end := strings.IndexAny(line, "]}"); end > 0 {
		return line[:end]
	}
	return line
}

func (p *parser) failSeparator() {
	p.fail("expected ',' or '" + string(p.closers[len(p.closers)-1]) + "'")
}

// mayEndInInches reports whether the string before the gap may go on, as in "27"⏎It has…
func (p *parser) mayEndInInches(gap string) bool {
	end := p.pos - len(gap)
	return strings.Count(gap, "\n") == 1 && p.text[end-1] == '"' && jsontree.IsDigit(p.text[end-2])
}

// itemFollows reports whether a list's next item starts here, with only its comma missing.
func (p *parser) itemFollows(gap string, newLine bool) bool {
	before := p.text[p.pos-len(gap)-1]
	c := p.at()
	switch {
	case !ValueAhead(p.text, p.pos):
		return false
	case c == '`': // as likely prose
		return false
	case newLine:
		return true
	case c == '{' || c == '[':
		return gap != "" || before == closerOf(c)
	case startsNumber(p.text, p.pos) && jsontree.IsDigit(before):
		// "12 480" may be one number, and "3 -1" a sum.
		digits := len(p.text[p.pos:]) - len(strings.TrimLeft(p.text[p.pos:], "0123456789"))
		return gap != "" && digits != 0 && digits != 3
	}
	return gap != "" && c != '('
}

// onlyOuterClosersFollow reports whether what follows closes the outermost
// container and adds nothing, so that the closers left out have one place to go.
func (p *parser) onlyOuterClosersFollow() bool {
	i, closed := p.pos, false
	for _, closer := range slices.Backward(p.closers) {
		closed = jsontree.At(p.text, i) == closer
		if closed {
			i = SkipSpace(p.text, i+1)
		}
	}
	return closed && jsontree.At(p.text, i) != ','
}
