package compiler

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// A comment describes the field on whose line it ends, or else the field that follows it.
// One with a blank line after it is a heading, and describes nothing.
type comment struct {
	text string
	// next is the offset of the token that follows.
	next int
	// isTrailing is set if it is on the line of the token before it.
	isTrailing bool
}

// A gap is the spaces and comments between two tokens.
type gap struct {
	followsToken, hasLineBreak bool
	// firstComment is the position of the gap's first in [scanner.comments].
	firstComment int
}

// commentLength returns the length of the comment that starts a text; 0 for none, or for one that is never closed.
func commentLength(text string) int {
	switch {
	case strings.HasPrefix(text, "#"), strings.HasPrefix(text, "//"):
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	case strings.HasPrefix(text, "/*"):
		if end := strings.Index(text[len("/*"):], "*/"); end >= 0 {
			return len("/*") + end + len("*/")
		}
	}
	return 0
}

func (s *scanner) commentAhead() (length int) {
	startsDescription := s.brackets == 0 && chars.At(s.text, s.pos) == '#'
	isNeverClosed := s.pos+len("/*") > s.lastCloser && strings.HasPrefix(s.text[s.pos:], "/*")
	if s.syntax == plainSyntax || startsDescription || isNeverClosed {
		return 0
	}
	return commentLength(s.text[s.pos:])
}

func (s *scanner) passSpace(g *gap, space string) {
	s.pos += len(space)
	if strings.ContainsAny(space, "\r\n") {
		g.hasLineBreak = true
	}
	if strings.Count(space, "\n") < 2 {
		return
	}
	// A blank line: the comments on the lines above it are a heading.
	kept := len(s.comments)
	for kept > g.firstComment && !s.comments[kept-1].isTrailing {
		kept--
	}
	s.comments = s.comments[:kept]
}

func (s *scanner) passComment(g *gap, length int) {
	text := commentText(s.text[s.pos : s.pos+length])
	isTrailing := g.followsToken && !g.hasLineBreak
	if isTrailing {
		text = s.branchLabel() + text
	}
	s.comments = append(s.comments, comment{text: text, isTrailing: isTrailing})
	s.pos += length
}

// branchLabel returns "'a': " for a comment on the line "| 'a'", since it is about that branch alone.
func (s *scanner) branchLabel() string {
	const longestLabel = 60
	if s.pos-s.lineStart > longestLabel {
		return ""
	}
	branch, isBranch := strings.CutPrefix(s.text[s.lineStart:s.pos], "|")
	if !isBranch {
		return ""
	}
	return strings.Trim(branch, " \t,;") + ": "
}

func (s *scanner) closeGap(g gap) {
	if g.hasLineBreak {
		s.lineStart = s.pos
	}
	// In {a: string, /** why */ b: string} the comment belongs to b.
	endsPart := s.pos == len(s.text) || strings.IndexByte("]}", s.text[s.pos]) >= 0
	for i := g.firstComment; i < len(s.comments); i++ {
		s.comments[i].next = s.pos
		if !g.hasLineBreak && !endsPart {
			s.comments[i].isTrailing = false
		}
	}
}

// commentText returns the words of a comment, on one line.
func commentText(written string) string {
	body, isBlock := strings.CutPrefix(written, "/*")
	if !isBlock {
		return strings.TrimSpace(strings.TrimLeft(written, written[:1]))
	}
	var lines []string
	for line := range strings.Lines(strings.TrimSuffix(body, "*/")) {
		line = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "*"))
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ")
}

// firstIntroduction returns the position from which the comments introduce the next token.
func (s *scanner) firstIntroduction() int {
	s.rest()
	first := len(s.comments)
	for first > 0 && s.comments[first-1].next == s.pos && !s.comments[first-1].isTrailing {
		first--
	}
	return first
}

// takeComments returns the comments so far, but for those that introduce the next token.
func (s *scanner) takeComments() []comment {
	first := s.firstIntroduction()
	taken := s.comments[:first:first]
	s.comments = s.comments[first:]
	return taken
}

// describe joins comments into a description.
func describe(comments []comment) string {
	var texts []string
	for _, c := range comments {
		if c.text != "" {
			texts = append(texts, c.text)
		}
	}
	return strings.Join(texts, " ")
}

// blankComments returns a text with spaces for the comments outside its double quotes, so that it may read as JSON.
func blankComments(text string) string {
	var bare strings.Builder
	for i := 0; i < len(text); {
		length := commentLength(text[i:])
		switch {
		case length > 0:
			bare.WriteString(strings.Map(blank, text[i:i+length]))
			i += length
			continue
		case text[i] == '"':
			end, _ := jsontree.ScanString(text, i)
			length = end - i
		case !strings.HasPrefix(text[i:], "/*"):
			length = 1
		}
		if length <= 0 { // a string or a comment that is never closed
			length = len(text) - i
		}
		bare.WriteString(text[i : i+length])
		i += length
	}
	return bare.String()
}

// blank keeps line breaks, so that the place of an error stays true.
func blank(r rune) rune {
	if r == '\n' {
		return r
	}
	return ' '
}

// commentsOf returns the description that the comments of a JSON text give each value of its tree.
func commentsOf(tree *jsontree.Value, text string) map[*jsontree.Value]string {
	s := newScanner(text, fullSyntax)
	descriptions := map[*jsontree.Value]string{}
	s.describeJSON(tree, descriptions)
	return descriptions
}

// describeJSON passes a value and the comma after it.
func (s *scanner) describeJSON(v *jsontree.Value, descriptions map[*jsontree.Value]string) {
	if v.Kind&jsontree.Container == 0 {
		s.passJSONScalar()
	} else {
		s.rest()
		s.pos++ // the opening bracket
		own := s.takeComments()
		for _, kid := range v.Kids {
			if v.Kind == jsontree.Object {
				s.passJSONScalar()
				s.take(":")
			}
			s.describeJSON(kid, descriptions)
		}
		s.rest()
		s.pos++ // the closing one
		s.comments = slices.Clip(own)
	}
	s.take(",")
	descriptions[v] = describe(s.takeComments())
}

func (s *scanner) passJSONScalar() {
	s.rest()
	s.pos = jsontree.Skip(s.text, s.pos, 0)
}
