package jsontree

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unquote returns the text of a string that [ScanString] accepted. Invalid
// UTF-8 and lone surrogates read as U+FFFD.
func Unquote(quoted string) string {
	if body := quoted[1 : len(quoted)-1]; IsVerbatim(body) {
		return body
	}
	return View(AppendUnquoted(make([]byte, 0, len(quoted)), quoted))
}

// IsVerbatim reports whether what stands between a string's quotes is also its text.
func IsVerbatim(body string) bool {
	return isShortAndPlain(body) || strings.IndexByte(body, '\\') < 0 && utf8.ValidString(body)
}

// isShortAndPlain settles keys and small values, for which the calls of the general way cost more than the work.
func isShortAndPlain(text string) bool {
	const short = 16
	i := 0
	for i < len(text) && i < short && text[i]-' ' < utf8.RuneSelf-' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i == len(text)
}

// AppendUnquoted appends what [Unquote] returns.
func AppendUnquoted(dst []byte, quoted string) []byte {
	body := quoted[1 : len(quoted)-1]
	for {
		i := strings.IndexByte(body, '\\')
		if i < 0 {
			return AppendUTF8(dst, body)
		}
		r, size := DecodeEscape(body[i:])
		dst, body = utf8.AppendRune(AppendUTF8(dst, body[:i]), r), body[i+size:]
	}
}

// AppendUTF8 appends text, with U+FFFD for each byte that is not valid UTF-8.
func AppendUTF8(dst []byte, text string) []byte {
	if utf8.ValidString(text) {
		return append(dst, text...)
	}
	for _, r := range text {
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

const escapeLetters, escapedBytes = `"\bfnrt`, "\"\\\b\f\n\r\t"

// DecodeEscape reads the valid escape that starts text; a surrogate pair is one escape.
func DecodeEscape(text string) (r rune, size int) {
	if text[1] != 'u' {
		if i := strings.IndexByte(escapeLetters, text[1]); i >= 0 {
			return rune(escapedBytes[i]), 2
		}
		return '/', 2
	}
	if r = hexRune(text[2:6]); !utf16.IsSurrogate(r) {
		return r, 6
	}
	if strings.HasPrefix(text[6:], `\u`) && ScanEscape(text, 6) > 0 {
		if r = utf16.DecodeRune(r, hexRune(text[8:12])); r != utf8.RuneError {
			return r, 12
		}
	}
	return utf8.RuneError, 6
}

// hexRune reads digits that ScanEscape has checked.
func hexRune(digits string) (r rune) {
	for i := range len(digits) {
		digit := digits[i]
		if !IsDigit(digit) {
			digit += 9 // the low bits of a letter count from 1
		}
		r = r<<4 | rune(digit&0xf)
	}
	return r
}

// AppendQuoted appends text as a JSON string, escaping only what JSON requires.
func AppendQuoted(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	if dst = append(dst, '"'); isShortAndPlain(text) {
		return append(append(dst, text...), '"')
	}
	start := 0
	for i := 0; i < len(text); i++ {
		for i+8 < len(text) && stops(word(text, i)) == 0 {
			i += 8
		}
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, start = AppendUTF8(dst, text[start:i]), i+1
		if short := strings.IndexByte(escapedBytes, c); short >= 0 {
			dst = append(dst, '\\', escapeLetters[short])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(AppendUTF8(dst, text[start:]), '"')
}

// Quote returns text as a JSON string.
func Quote(text string) string { return View(AppendQuoted(nil, text)) }

// Cut shortens text to limit characters, and marks the cut.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
