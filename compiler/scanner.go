package compiler

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// A syntax says how much of the grammar a type string may use.
type syntax bool

const (
	// plainSyntax has no comments or tuples in brackets, and a line break is only a space. There "//" is the empty pattern or part of a key.
	// Stored shapes need it: whether slashes are data shows only from the whole text.
	plainSyntax syntax = false
	fullSyntax  syntax = true
)

// A scanner reads the tokens of a text, and gathers the comments between them. To look ahead, read from a copy.
type scanner struct {
	text   string
	pos    int
	syntax syntax
	// brackets counts the open ones. Outside of all, a "#" starts the description that ends a type string.
	brackets int
	// lineStart is the offset of the latest token that was the first on its line.
	lineStart int
	// lastCloser is the offset of the last "*/", past which no comment needs a search for its end.
	lastCloser int
	// comments have been passed, and describe nothing yet.
	comments []comment
}

// newScanner returns a scanner at the first token of a text. It starts as if in brackets, so that every "#" is a comment.
func newScanner(text string, syntax syntax) scanner {
	s := scanner{text: text, syntax: syntax, brackets: 1, lastCloser: strings.LastIndex(text, "*/")}
	s.rest()
	return s
}

// rest skips spaces and comments, and returns the unread text.
func (s *scanner) rest() string {
	gap := gap{followsToken: s.pos > 0, firstComment: len(s.comments)}
	start := s.pos
	for {
		unread := strings.TrimLeftFunc(s.text[s.pos:], unicode.IsSpace)
		s.passSpace(&gap, s.text[s.pos:len(s.text)-len(unread)])
		length := s.commentAhead()
		if length == 0 {
			break
		}
		s.passComment(&gap, length)
	}
	if s.pos > start {
		s.closeGap(gap)
	}
	return s.text[s.pos:]
}

func (s *scanner) peek() byte { return chars.At(s.rest(), 0) }

func (s *scanner) atEnd() bool { return s.rest() == "" }

// startsLine reports whether a line break comes before the next token.
func (s *scanner) startsLine() bool {
	s.rest()
	return s.syntax == fullSyntax && s.lineStart == s.pos
}

// ahead quotes the unread text for a message.
func (s *scanner) ahead() string {
	if s.atEnd() {
		return "end of the type"
	}
	line, _, _ := strings.Cut(s.rest(), "\n")
	return jsontree.Quote(chars.Cut(strings.TrimSpace(line), 20))
}

func (s *scanner) take(token string) bool {
	if !strings.HasPrefix(s.rest(), token) {
		return false
	}
	s.pos += len(token)
	return true
}

// takeComma passes a comma, and reports whether an item follows it before the closing bracket.
func (s *scanner) takeComma(closer string) bool { return s.take(",") && s.peek() != closer[0] }

// nextName returns the name that comes next, or "".
func (s *scanner) nextName() string { return nameAt(s.rest(), 0) }

// takeName returns the name that comes next, or "", and passes it.
func (s *scanner) takeName() string {
	name := s.nextName()
	s.pos += len(name)
	return name
}

// takeKeyword passes a word, if it comes next as a whole name.
func (s *scanner) takeKeyword(word string) bool { return s.nextName() == word && s.take(word) }

// nameAt returns the type name that starts at i, or "".
func nameAt(text string, i int) string {
	for length, r := range text[i:] {
		mayStart := unicode.IsLetter(r) || r == '_'
		mayContinue := unicode.IsDigit(r) || unicode.IsMark(r) || r == '-' || r == '.'
		if !mayStart && (length == 0 || !mayContinue) {
			return text[i : i+length]
		}
	}
	return text[i:]
}

// failf stops the parser with an error at the place that it has reached.
func (p *typeParser) failf(format string, args ...any) {
	at := chars.PositionOf(p.text, p.pos)
	limit.Abort(&Error{
		Field: p.field.String(), Problem: fmt.Sprintf(format, args...),
		Position: utf8.RuneCountInString(p.text[:p.pos]) + 1, Line: at.Line, Column: at.Column,
	})
}

// failWith is failf for a type that may be a known way to misspell one. If not, the given advice stands.
func (p *typeParser) failWith(cause, advice string) {
	if fixed := p.respelling(); fixed != "" {
		advice = "write " + jsontree.Quote(fixed)
	}
	p.failf("%s; %s", cause, advice)
}

func (p *typeParser) expect(token, purpose string) {
	if !p.take(token) {
		p.failWith(fmt.Sprintf("unexpected %s", p.ahead()), fmt.Sprintf("expected %q %s", token, purpose))
	}
}

// enter notes a bracket that has been taken, and leave takes the one that closes it.
func (p *typeParser) enter() {
	p.brackets++
	// Parentheses and the like add no level to the shape, but they do to the stack.
	if p.brackets > 2*limit.MaxSpecDepth+1 {
		p.failf("%v", limit.ErrSpecDepth)
	}
}

func (p *typeParser) leave(closer, purpose string) {
	p.expect(closer, purpose)
	p.brackets--
}
