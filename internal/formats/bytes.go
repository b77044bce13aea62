package formats

import "strings"

// A byteSet holds 1 for each of its members, so that many bytes can be tested with no branch between them.
type byteSet [256]uint8

const (
	digitBytes        = "0123456789"
	letterBytes       = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	alphanumericBytes = digitBytes + letterBytes
)

var (
	digits     = setOf(digitBytes)
	hexDigits  = setOf(digitBytes + "ABCDEFabcdef")
	letters    = setOf(letterBytes)
	labelBytes = setOf(alphanumericBytes + "-")
)

func setOf(members string) (set byteSet) {
	for i := range len(members) {
		set[members[i]] = 1
	}
	return set
}

func (s *byteSet) has(c byte) bool { return s[c] != 0 }

// span returns how many bytes at the start of text are members.
func (s *byteSet) span(text string) int {
	for i := range len(text) {
		if s[text[i]] == 0 {
			return i
		}
	}
	return len(text)
}

// cut splits text after the members at its start.
func (s *byteSet) cut(text string) (members, rest string) {
	length := s.span(text)
	return text[:length], text[length:]
}

func (s *byteSet) hasAll(text string) bool { return s.span(text) == len(text) }

// four is 1 if the first four bytes of text are members, and else 0.
func (s *byteSet) four(text string) uint8 { return s[text[3]] & s[text[2]] & s[text[1]] & s[text[0]] }

// startsWithAny reports whether the first byte of text is one of choices.
func startsWithAny(text, choices string) bool {
	return text != "" && strings.IndexByte(choices, text[0]) >= 0
}

// isNumber reports whether text is decimal digits with no needless zero in front.
func isNumber(text string) bool {
	return text == "0" || text != "" && text[0] != '0' && digits.hasAll(text)
}

// isDotted reports whether text is parts with dots between them, none of them empty.
func isDotted(text string, isPart func(string) bool) bool {
	for part := range strings.SplitSeq(text, ".") {
		if part == "" || !isPart(part) {
			return false
		}
	}
	return true
}

// between returns what is inside text, if it has that prefix and suffix.
func between(text, prefix, suffix string) (inside string, found bool) {
	inside, found = strings.CutPrefix(text, prefix)
	if !found {
		return "", false
	}
	return strings.CutSuffix(inside, suffix)
}
