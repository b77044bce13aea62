package pattern

import (
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// End finds the slash that closes the pattern of a shape that starts at i, or -1. One that is escaped or in a class is data.
func End(text string, i int) int {
	for ; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '[':
			i = classEnd(text, i)
		case '/':
			return i
		}
	}
	return -1
}

// classEnd returns the offset of the bracket that closes the class at start, or the end of the text.
func classEnd(text string, start int) int {
	first := start + 1
	if jsontree.At(text, first) == '^' {
		first++
	}
	for i := first; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == ']' && i > first:
			return i
		case strings.HasPrefix(text[i:], "[:"): // as in [[:alpha:]]
			i += max(strings.Index(text[i:min(i+len("[:^xdigit:]"), len(text))], ":]")+1, 0)
		}
	}
	return len(text)
}
