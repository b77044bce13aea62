package lenient

import (
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// Opens reports whether the bracket at i opens JSON: a brace before a key and a
// colon, a square bracket before a value. If not, the search can go on at resume.
func Opens(text string, i int) (opens bool, resume int) {
	next := SkipSpace(text, i+1)
	for text[i] == '[' && (jsontree.At(text, next) == '[' || jsontree.At(text, next) == '(') {
		next = SkipSpace(text, next+1)
	}
	c := jsontree.At(text, next)
	// "[#12]" is a reference in prose.
	isComment := commentAt(text, next) && (c != '#' || next > i+1 || jsontree.At(text, next+1) == ' ')
	switch {
	case next == len(text), c == closerOf(text[i]), isComment, ellipsisAt(text, next):
		return true, next
	case next == i+1 && isQuotedBracket(text, i):
		return false, next
	case text[i] == '{':
		return keyAhead(text, next), next
	case c == '{':
		if jsontree.At(text, next+1) == '{' {
			next++
		}
		opens, _ = Opens(text, next)
		return opens, next
	case c == '<': // a slot, or markup that lacks its opening quote
		return strings.Contains(lineAt(text, next), ">"), next
	case c == '`', c == '\\': // a link in Markdown, or mathematics
		return false, next
	case c != '"' && quoteAt(text, next) > 0:
		return keyEnd(text, next) > 0 || len(lineAt(text, next)) == maxLookahead, next
	}
	return ValueAhead(text, next) || isLiteralPrefix(text[next:]), next
}

// isQuotedBracket reports whether the bracket at i ends a quotation in prose, as in: it starts with '['.
func isQuotedBracket(text string, i int) bool {
	quote := text[i+1 : i+2]
	if quote != `"` && quote != "'" || !strings.ContainsRune(" .,)\r\n", runeAt(text, i+2)) {
		return false
	}
	before := text[max(i-maxLookahead/4, 0):i]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return strings.HasSuffix(line, quote) || quote == `"` && strings.Count(line, quote)%2 == 1
}

// OpensLoosely reports whether a brace is doubled, or comes before a key with = or nothing for its colon.
func OpensLoosely(text string, i int) bool {
	if text[i] != '{' {
		return false
	}
	if jsontree.At(text, i+1) == '{' {
		opens, _ := Opens(text, i+1)
		return opens
	}
	next := SkipSpace(text, i+1)
	if end := bareKeyEnd(text, next); end > next {
		return strings.HasPrefix(strings.TrimPrefix(text[end:], " "), "=")
	}
	return jsontree.At(text, next) == '"' && unicode.IsLetter(runeAt(text, next+1))
}
