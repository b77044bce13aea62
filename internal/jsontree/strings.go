package jsontree

import (
	"iter"
	"strings"
)

// A StringAt is one string of a text: a key, or a value.
type StringAt struct {
	Quoted string
	Offset int
	// Key is what stands between the quotes of a member's key. It is "" for an item, and for a key itself.
	Key              string
	IsKey, IsEscaped bool
}

// Body returns what stands between the quotes.
func (s StringAt) Body() string { return s.Quoted[1 : len(s.Quoted)-1] }

// Strings yields the strings of a valid JSON text, in order.
func Strings(text string) iter.Seq[StringAt] {
	return func(yield func(StringAt) bool) {
		key, valueAt := "", -1
		for i := 0; i < len(text); i++ {
			if text[i] != '"' {
				continue
			}
			end := ScanPlain(text, i)
			s := StringAt{Offset: i}
			if end == 0 {
				end = endOfString(text, i)
				s.IsEscaped = strings.IndexByte(text[i:end], '\\') >= 0
			}
			s.Quoted = text[i:end]
			if i == valueAt {
				s.Key = key
			} else if valueAt = Colon(text, end); valueAt > 0 {
				key, s.IsKey = s.Body(), true
			}
			if !yield(s) {
				return
			}
			i = end - 1
		}
	}
}

// endOfString is [ScanString] for a string that is known to be valid, so that it need stop only at quotes.
func endOfString(text string, i int) int {
	for {
		i += 1 + strings.IndexByte(text[i+1:], '"')
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}
