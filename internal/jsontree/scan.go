// Package jsontree reads and writes strict JSON: a scanner that allocates
// nothing, and a tree that keeps key order and digits. It owns the limits on
// nesting and on numbers.
//
// The scanning functions take a text and the offset of a token, and return the
// offset after it. A negative result is ^offset of the byte that was refused.
package jsontree

import (
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
)

// MaxDepth bounds nesting, and with it the stack of every recursive walk.
const MaxDepth = 512

// SkipSpace returns the offset of the first byte from i on that is not JSON whitespace.
func SkipSpace(text string, i int) int {
	const space = 1<<' ' | 1<<'\n' | 1<<'\r' | 1<<'\t'
	for uint(i) < uint(len(text)) && text[i] <= ' ' && uint64(space)>>text[i]&1 != 0 {
		i++
	}
	return i
}

// ScanLiteral scans the true, false or null at i.
func ScanLiteral(text string, i int) int {
	rest := text[i:]
	switch {
	case len(rest) >= 4 && (rest[:4] == "true" || rest[:4] == "null"):
		return i + 4
	case len(rest) >= 5 && rest[:5] == "false":
		return i + 5
	case strings.HasPrefix("true", rest), strings.HasPrefix("false", rest), strings.HasPrefix("null", rest):
		return ^len(text)
	}
	return ^i
}

// Skip scans the value at i, which lies inside depth containers.
func Skip(text string, i, depth int) int {
	switch chars.At(text, i) {
	case '"':
		i, _ = ScanString(text, i)
	case '{':
		return skipObject(text, i, depth+1)
	case '[':
		return skipArray(text, i, depth+1)
	case 't', 'f', 'n':
		return ScanLiteral(text, i)
	default:
		i, _ = ScanNumber(text, i)
	}
	return i
}

func skipObject(text string, i, depth int) int {
	i, more := Enter(text, i, depth)
	for more {
		if chars.At(text, i) != '"' {
			return ^i
		}
		i, _ = ScanString(text, i)
		if i < 0 {
			return i
		}
		i = SkipSpace(text, i)
		if chars.At(text, i) != ':' {
			return ^i
		}
		i = Skip(text, SkipSpace(text, i+1), depth)
		switch chars.At(text, i) {
		case ',':
			i = SkipSpace(text, i+1)
		case '}':
			return i + 1
		default:
			i, more = Next(text, i, '}')
		}
	}
	return i
}

func skipArray(text string, i, depth int) int {
	i, more := Enter(text, i, depth)
	for more {
		if chars.At(text, i) == '"' {
			i, _ = ScanString(text, i)
		} else {
			i = Skip(text, i, depth)
		}
		switch chars.At(text, i) {
		case ',':
			i = SkipSpace(text, i+1)
		case ']':
			return i + 1
		default:
			i, more = Next(text, i, ']')
		}
	}
	return i
}

// CloserOf returns the closer of a brace or a square bracket, each of which lies two below it in ASCII.
func CloserOf(opener byte) byte { return opener + 2 }

// Enter steps into the container at i, which is at the given depth (1 for the
// outermost). It returns the first element's offset, or the container's end.
func Enter(text string, i, depth int) (next int, more bool) {
	if depth > MaxDepth {
		return ^i, false
	}
	next = SkipSpace(text, i+1)
	if chars.At(text, next) == CloserOf(text[i]) {
		return next + 1, false
	}
	return next, true
}

// Next steps from the end of an element to the next element, or to the
// container's end. A negative i passes through. It is too large to inline, so
// the hottest loops take a comma or a closer that follows at once by themselves.
func Next(text string, i int, closer byte) (next int, more bool) {
	if i < 0 {
		return i, false
	}
	i = SkipSpace(text, i)
	switch chars.At(text, i) {
	case ',':
		return SkipSpace(text, i+1), true
	case closer:
		return i + 1, false
	}
	return ^i, false
}

// Colon steps from the end of a key to its value.
func Colon(text string, i int) int {
	i = SkipSpace(text, i)
	if chars.At(text, i) != ':' {
		return ^i
	}
	return SkipSpace(text, i+1)
}

// Key scans a member's key and colon, and returns the key and the value's offset.
func Key(text string, i int) (key string, next int) {
	if chars.At(text, i) != '"' {
		return "", ^i
	}
	if end := ScanPlain(text, i); end > 0 {
		return text[i+1 : end-1], Colon(text, end)
	}
	end, _ := ScanString(text, i)
	if end < 0 {
		return "", end
	}
	return Unquote(text[i:end]), Colon(text, end)
}

// Finish turns the end of a top-level value into nil, or the error that explains it.
func Finish(text string, end int) error {
	if end >= 0 {
		end = SkipSpace(text, end)
		if end == len(text) {
			return nil
		}
		return errorAt(text, end, "unexpected "+describe(text, end)+" after the value")
	}
	return explain(text, ^end)
}

// Check returns nil if text is one JSON value within the limits, or else an [*Error].
func Check(text string) error {
	return Finish(text, Skip(text, SkipSpace(text, 0), 0))
}
