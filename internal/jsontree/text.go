package jsontree

import (
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
)

// Unquote returns the text of a string that [ScanString] accepted. Invalid
// UTF-8 and lone surrogates read as U+FFFD.
func Unquote(quoted string) string {
	if body := quoted[1 : len(quoted)-1]; ScanPlain(quoted, 0) > 0 || IsVerbatim(body) {
		return body
	}
	return chars.View(AppendUnquoted(make([]byte, 0, len(quoted)), quoted))
}

// IsString reports whether text is one JSON string, with nothing before its opening quote.
func IsString(text string) bool { return chars.At(text, 0) == '"' && Check(text) == nil }

// IsVerbatim reports whether what stands between a string's quotes is also its text.
func IsVerbatim(body string) bool {
	return isShortAndPlain(body) || strings.IndexByte(body, '\\') < 0 && utf8.ValidString(body)
}

// isShortAndPlain settles keys and small values, for which the calls of the general way cost more than the work.
func isShortAndPlain(text string) bool {
	const short = 16
	i := 0
	for i < min(len(text), short) && isPlain(text[i]) {
		i++
	}
	return i == len(text)
}

// isPlain reports whether c is printable ASCII that needs no escape.
func isPlain(c byte) bool { return c-' ' < utf8.RuneSelf-' ' && c != '"' && c != '\\' }

// AppendUnquoted appends what [Unquote] returns.
func AppendUnquoted(dst []byte, quoted string) []byte {
	dst, _ = AppendString(dst, chars.ValidUTF8(quoted), 0)
	return dst
}

// unescaped gives the byte for the letter of a short escape, and escapeLetters the reverse, where one is needed.
var (
	unescaped     = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}
	escapeLetters = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}
)

// DecodeEscape reads the valid escape that starts text; a surrogate pair is one escape.
func DecodeEscape(text string) (r rune, size int) {
	if text[1] != 'u' {
		return rune(unescaped[text[1]]), 2
	}
	r = hexRune(text[2:6])
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	if strings.HasPrefix(text[6:], `\u`) && ScanEscape(text, 6) > 0 {
		pair := utf16.DecodeRune(r, hexRune(text[8:12]))
		if pair != utf8.RuneError {
			return pair, 12
		}
	}
	return utf8.RuneError, 6
}

// hexRune reads digits that ScanEscape has checked.
func hexRune(digits string) (r rune) {
	for i := range len(digits) {
		digit := digits[i]
		if !chars.IsDigit(digit) {
			digit += 9 // the low bits of a letter count from 1
		}
		r = r<<4 | rune(digit&0xf)
	}
	return r
}

// AppendQuoted appends text as a JSON string, escaping only what JSON requires.
func AppendQuoted(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	if isShortAndPlain(text) {
		return append(append(dst, text...), '"')
	}
	text = chars.ValidUTF8(text)
	for i := 0; ; {
		for from, found := stopsFrom(text, i); found != 0; found &= found - 1 {
			stop := from + bits.TrailingZeros64(found)
			dst, i = append(dst, text[i:stop]...), stop+1
			if stop == len(text) {
				return append(dst, '"')
			}
			if c := text[stop]; escapeLetters[c] != 0 {
				dst = append(dst, '\\', escapeLetters[c])
			} else {
				dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
			}
		}
	}
}

// Quote returns text as a JSON string.
func Quote(text string) string { return chars.View(AppendQuoted(nil, text)) }
