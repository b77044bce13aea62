package jsontree

import (
	"iter"
	"strconv"

	"github.com/agentcast/agentcast/internal/chars"
)

// An Element is one item or member of a container, as text.
type Element struct {
	Key    string
	Text   string
	Offset int // of Text
}

// Elements yields what the container in text holds. It only matches brackets, so that
// an element past the limits can be refused on its own; on malformed text it stops early.
func Elements(text string) iter.Seq[Element] {
	return func(yield func(Element) bool) {
		i := SkipSpace(text, 0)
		kind := KindAt(text, i)
		if kind&Container == 0 {
			return
		}
		closer := CloserOf(text[i])
		for i, more := Enter(text, i, 1); more; {
			var key string
			if kind == Object {
				key, i = Key(text, i)
				if i < 0 {
					return
				}
			}
			end := Extent(text, i)
			if end <= i || !yield(Element{key, text[i:end], i}) {
				return
			}
			i, more = Next(text, end, closer)
		}
	}
}

// Extent returns the end of the value at i by matching quotes and brackets, without limits.
func Extent(text string, i int) int {
	depth := 0
	for ; i < len(text); i++ {
		switch text[i] {
		case '"':
			end, _ := ScanString(text, i)
			if end < 0 || depth == 0 {
				return end
			}
			i = end - 1
		case '[', '{':
			depth++
		case ']', '}':
			if depth == 0 { // it is that of the container around a scalar
				return i
			}
			depth--
			if depth == 0 {
				return i + 1
			}
		case ',', ' ', '\n', '\r', '\t':
			if depth == 0 {
				return i
			}
		}
	}
	if depth > 0 {
		return ^i
	}
	return i
}

// Lookup returns the text that the tokens of a JSON Pointer lead to, or "".
func Lookup(text string, tokens ...string) string {
	for _, token := range tokens {
		found, index := "", 0
		isArray := KindAt(text, SkipSpace(text, 0)) == Array
		for element := range Elements(text) {
			if isArray {
				element.Key = strconv.Itoa(index)
			}
			index++
			if element.Key == token {
				found = element.Text
			}
		}
		text = found
	}
	return text
}

// Splits reports whether [Elements] gets through all of a container. It
// is the check for text in which [Check] stopped at a limit.
func Splits(text string) bool {
	end := SkipSpace(text, 0) + 1
	for element := range Elements(text) {
		end = element.Offset + len(element.Text)
	}
	end = SkipSpace(text, end)
	opener := chars.At(text, SkipSpace(text, 0))
	return chars.At(text, end) == CloserOf(opener) && SkipSpace(text, end+1) == len(text)
}
