package pattern

import (
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
)

// End finds the slash that closes the pattern of a shape that starts at i, or -1. One that is escaped or in a class is data.
//
// The ] of [^] is taken for data, as RE2 has it in [^]/], unless the pattern then has no end that makes sense.
func End(text string, i int) int {
	end := closingSlash(text, i, true)
	// Nothing of the kind follows a type, so this slash opens the next pattern.
	opensAnother := isWordByte(chars.At(text, end+1)) || strings.IndexByte(`^\.`, chars.At(text, end+1)) >= 0
	if end < 0 || opensAnother {
		return closingSlash(text, i, false)
	}
	return end
}

func closingSlash(text string, i int, bracketIsData bool) int {
	for ; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '[':
			i = classEnd(text, i, bracketIsData)
		case '/':
			return i
		}
	}
	return -1
}

// classEnd returns the offset of the bracket that closes the class at start, or the end of the text.
func classEnd(text string, start int, bracketIsData bool) int {
	i := start + 1
	if chars.At(text, i) == '^' {
		i++
	}
	if bracketIsData && chars.At(text, i) == ']' {
		i++
	}
	for i < len(text) {
		switch text[i] {
		case ']':
			return i
		case '\\':
			i += 2
		default:
			i += max(posixLength(text[i:]), 1)
		}
	}
	return len(text)
}
