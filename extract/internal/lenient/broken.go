package lenient

import (
	"bytes"
	"slices"
	"strings"
)

// End returns where the value that failed ends: at its closer, or at a
// fence. If it reaches the end of the text instead, closed is false.
func (f Failure) End(text string) (end int, closed bool) {
	closers := slices.Clone(f.closers)
	last := byte(',')
	for i := f.token; i < len(text); i++ {
		c := text[i]
		switch c {
		case ' ', '\t', '\r':
			continue
		case '"', '\'':
			// Only a quote where a key or a value can start opens a string, so that a stray one hides nothing.
			if strings.IndexByte("{[(,:\n", last) >= 0 {
				i = brokenStringEnd(text, i) - 1
			}
		case '/':
			if commentAt(text, i) && strings.IndexByte("{[,\n", last) >= 0 {
				_, next := readComment(text, i)
				i, c = next-1, '\n'
			}
		case '`':
			if strings.HasPrefix(text[i:], "```") {
				return i, true
			}
		case '(':
			closers = append(closers, ')')
		case '{', '[':
			closers = append(closers, closerOf(c))
		case ')', '}', ']':
			closers = afterCloser(closers, c)
			if len(closers) == 0 {
				return i + 1, true
			}
		}
		last = c
	}
	return len(text), false
}

// brokenStringEnd returns the offset after the next quote that is neither escaped nor an apostrophe.
func brokenStringEnd(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == text[start] && !isApostrophe(text, i) {
			return i + 1
		}
	}
	return len(text)
}

// afterCloser returns the closers still due after c. A parenthesis also closes
// the interval [0, 5), but no object; any other closer ends the open parentheses too.
func afterCloser(closers []byte, c byte) []byte {
	if c != ')' {
		closers = bytes.TrimRight(closers, ")")
	}
	if len(closers) == 0 {
		return closers
	}
	last := len(closers) - 1
	if c == ')' && closers[last] == '}' {
		return closers
	}
	return closers[:last]
}
