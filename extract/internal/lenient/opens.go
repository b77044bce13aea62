package lenient

import (
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/internal/chars"
)

// Opens reports whether the bracket at i opens JSON: a brace before a key and a
// colon, a square bracket before a value. If not, the search can go on at resume.
func Opens(text string, i int) (opens bool, resume int) {
	next := SkipSpace(text, i+1)
	for text[i] == '[' && (chars.At(text, next) == '[' || chars.At(text, next) == '(') {
		next = SkipSpace(text, next+1)
	}
	c := chars.At(text, next)
	isReference := c == '#' && next == i+1 && chars.At(text, next+1) != ' ' // as in [#12]
	isComment := commentAt(text, next) && !isReference
	switch {
	case next == len(text), c == closerOf(text[i]), isComment, ellipsisAt(text, next):
		return true, next
	case next == i+1 && isQuotedBracket(text, i):
		return false, next
	case text[i] == '{':
		return keyAhead(text, next), next
	case c == '{':
		if chars.At(text, next+1) == '{' {
			next++
		}
		opens, _ = Opens(text, next)
		return opens, next
	case c == '<': // a slot, or markup that lacks its opening quote
		return strings.Contains(lineAt(text, next), ">"), next
	case c == '`', c == '\\': // a link in Markdown, or mathematics
		return false, next
	case c != '"' && quoteAt(text, next) > 0: // it must close on its line, which ['tis so] does not
		return keyEnd(text, next) > 0 || len(lineAt(text, next)) == maxLookahead, next
	}
	return ValueAhead(text, next) || isLiteralPrefix(text[next:]), next
}

// isQuotedBracket reports whether the bracket at i ends a quotation in prose, as in: it starts with '['.
func isQuotedBracket(text string, i int) bool {
	quote := text[i+1 : i+2]
	isQuote := quote == `"` || quote == "'"
	if !isQuote || !strings.ContainsRune(" .,)\r\n", runeAt(text, i+2)) {
		return false
	}
	before := text[max(i-maxLookahead/4, 0):i]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	// Single quotes cannot be counted, since some are apostrophes.
	inQuotation := quote == `"` && strings.Count(line, quote)%2 == 1
	return inQuotation || strings.HasSuffix(line, quote)
}

// OpensLoosely reports whether a brace is doubled, or comes before a key with = or nothing for its colon.
func OpensLoosely(text string, i int) bool {
	if text[i] != '{' {
		return false
	}
	if chars.At(text, i+1) == '{' {
		opens, _ := Opens(text, i+1)
		return opens
	}
	next := SkipSpace(text, i+1)
	if chars.At(text, next) == '"' {
		return unicode.IsLetter(runeAt(text, next+1))
	}
	end := keyEnd(text, next)
	return end > 0 && strings.HasPrefix(strings.TrimPrefix(text[end:], " "), "=")
}
