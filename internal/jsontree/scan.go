// Package jsontree reads and writes strict JSON: a scanner that allocates
// nothing, and a tree that keeps key order and digits. It owns the limits on
// nesting and on numbers.
//
// The scanning functions take a text and the offset of a token, and return the
// offset after it. A negative result is ^offset of the byte that was refused.
package jsontree

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"
)

// MaxDepth bounds nesting, and with it the stack of every recursive walk.
const MaxDepth = 512

// View returns data as a string without copying it. The string, and whatever
// is sliced from it, must not be used once data changes.
func View(data []byte) string {
	return unsafe.String(unsafe.SliceData(data), len(data))
}

// Bytes is the reverse of [View]. The result must not be written to.
func Bytes(text string) []byte {
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// At returns the byte at i, or 0 past the end.
func At(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// SkipSpace returns the offset of the first byte from i on that is not JSON whitespace.
func SkipSpace(text string, i int) int {
	const space = 1<<' ' | 1<<'\n' | 1<<'\r' | 1<<'\t'
	for uint(i) < uint(len(text)) && text[i] <= ' ' && uint64(space)>>text[i]&1 != 0 {
		i++
	}
	return i
}

// word returns the eight bytes at i, little-endian, in one load. The caller
// checks that they exist: a second check here costs a third of a string's scan.
func word(text string, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), i))[:])
}

// paddedWord is [word] for any i from 0 on, with zeros for the bytes past the end of the text.
func paddedWord(text string, i int) uint64 {
	if len(text) < 8 {
		return shortWord(text, i)
	}
	from := min(i, len(text)-8)
	return word(text, from) >> (8 * uint(i-from))
}

func shortWord(text string, i int) (bytes uint64) {
	for j := len(text) - 1; j >= i; j-- {
		bytes = bytes<<8 | uint64(text[j])
	}
	return bytes
}

// stops has its lowest set bit in the first of the bytes that is a quote, a
// backslash or a control character.
func stops(bytes uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Flipping bit 1 moves the quote to 0x20, next to the control characters.
	return ((bytes ^ ones*0x02 - ones*0x21) | (bytes ^ ones*'\\' - ones)) &^ bytes & highs
}

// ScanString scans the string whose opening quote is at i, and reports whether it holds an escape.
func ScanString(text string, i int) (end int, escaped bool) {
	// Most strings end within a few words, and need no call that would spill the registers.
	const short = 32
	i++
	for last := min(len(text)-8, i+short); i <= last; i += 8 {
		bytes := word(text, i)
		if found := stops(bytes); found != 0 {
			shift := uint(bits.TrailingZeros64(found)) & 56
			if byte(bytes>>shift) == '"' {
				return i + int(shift>>3) + 1, false
			}
			break
		}
	}
	return scanRestOfString(text, i)
}

func scanRestOfString(text string, i int) (end int, escaped bool) {
	for {
		found := stops(paddedWord(text, i))
		for found == 0 {
			i = skipRun(text, i+8)
			found = stops(paddedWord(text, i))
		}
		i += bits.TrailingZeros64(found) >> 3
		switch c := At(text, i); {
		case c == '"':
			return i + 1, escaped
		case c != '\\':
			return ^i, escaped
		case isShortEscape[At(text, i+1)]:
			i, escaped = i+2, true
		default:
			i, escaped = ScanEscape(text, i), true
			if i < 0 {
				return i, escaped
			}
		}
	}
}

// plainStops is [stops], and also stops at a byte that is not ASCII.
func plainStops(bytes uint64) uint64 { return stops(bytes) | bytes&0x8080808080808080 }

// ScanPlain is [ScanString] for a string of ASCII without escapes, whose bytes are its text. For any other it returns 0.
func ScanPlain(text string, i int) (end int) {
	for i++; ; i += 8 {
		bytes := paddedWord(text, i)
		found := plainStops(bytes)
		if found == 0 {
			continue
		}
		shift := bits.TrailingZeros64(found) &^ 7
		if byte(bytes>>shift) != '"' {
			return 0
		}
		return i + shift>>3 + 1
	}
}

var isShortEscape = [256]bool{'"': true, '\\': true, '/': true, 'b': true, 'f': true, 'n': true, 'r': true, 't': true}

// ScanEscape scans the escape whose backslash is at i.
func ScanEscape(text string, i int) int {
	switch letter := At(text, i+1); {
	case isShortEscape[letter]:
		return i + 2
	case letter != 'u':
		return ^(i + 1)
	}
	for j := i + 2; j < i+6; j++ {
		if uint(j) >= uint(len(text)) || !IsHex(text[j]) {
			return ^j
		}
	}
	return i + 6
}

// IsHex reports whether c is a hexadecimal digit.
func IsHex(c byte) bool { return IsDigit(c) || (c|0x20)-'a' <= 'f'-'a' }

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return c-'0' <= 9 }

func skipDigits(text string, i int) int {
	for uint(i) < uint(len(text)) && IsDigit(text[i]) {
		i++
	}
	return i
}

// ScanNumber scans the number at i, and reports whether it has neither a
// fraction nor an exponent. A number past the limits is refused at its first byte.
func ScanNumber(text string, i int) (end int, whole bool) {
	// Most numbers lie within one word, apart from their sign.
	start := i
	if At(text, i) == '-' {
		i++
	}
	if uint(i) >= uint(max(len(text)-7, 0)) {
		return scanAnyNumber(text, start)
	}
	bytes := word(text, i)
	others := nonDigits(bytes)
	length := bits.TrailingZeros64(others) >> 3
	isOdd := length == 0 || length > 1 && byte(bytes) == '0'
	whole = byte(bytes>>(8*length)) != '.'
	if !whole {
		point := length
		length = bits.TrailingZeros64(others&(others-1)) >> 3
		isOdd = isOdd || length == point+1
	}
	if isOdd || length == 8 || byte(bytes>>(8*length))|0x20 == 'e' {
		return scanAnyNumber(text, start)
	}
	return i + length, whole
}

// nonDigits has the high bit of each byte that is no digit.
func nonDigits(bytes uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	values := bytes ^ ones*'0'
	return (values&^highs + ones*(0x80-10) | values) & highs
}

func scanAnyNumber(text string, i int) (end int, whole bool) {
	start := i
	if At(text, i) == '-' {
		i++
	}
	if end = i + 1; At(text, i) != '0' {
		if end = skipDigits(text, i); end == i {
			return ^i, false
		}
	}
	digits := end - i
	whole = true
	if At(text, end) == '.' {
		i, whole = end+1, false
		if end = skipDigits(text, i); end == i {
			return ^i, false
		}
		digits += end - i
	}
	if At(text, end)|0x20 == 'e' {
		i, whole = end+1, false
		if c := At(text, i); c == '+' || c == '-' {
			i++
		}
		if end = skipDigits(text, i); end == i {
			return ^i, false
		}
		if exponentOf(text[i:end]) > MaxExponent {
			return ^start, false
		}
		digits = max(digits, end-i)
	}
	if digits > MaxDigits {
		return ^start, false
	}
	return end, whole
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
	switch At(text, i) {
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
		if At(text, i) != '"' {
			return ^i
		}
		if i, _ = ScanString(text, i); i < 0 {
			return i
		}
		i = SkipSpace(text, i)
		if At(text, i) != ':' {
			return ^i
		}
		i = Skip(text, SkipSpace(text, i+1), depth)
		switch At(text, i) {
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
		if At(text, i) == '"' {
			i, _ = ScanString(text, i)
		} else {
			i = Skip(text, i, depth)
		}
		switch At(text, i) {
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

// Enter steps into the container at i, which is at the given depth (1 for the
// outermost). It returns the first element's offset, or the container's end.
func Enter(text string, i, depth int) (next int, more bool) {
	if depth > MaxDepth {
		return ^i, false
	}
	next = SkipSpace(text, i+1)
	if At(text, next) == text[i]+2 { // '[' and '{' each lie two below their closers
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
	switch i = SkipSpace(text, i); At(text, i) {
	case ',':
		return SkipSpace(text, i+1), true
	case closer:
		return i + 1, false
	}
	return ^i, false
}

// Colon steps from the end of a key to its value.
func Colon(text string, i int) int {
	if i = SkipSpace(text, i); At(text, i) != ':' {
		return ^i
	}
	return SkipSpace(text, i+1)
}

// Key scans a member's key and colon, and returns the key and the value's offset.
func Key(text string, i int) (key string, next int) {
	if At(text, i) != '"' {
		return "", ^i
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
		if end = SkipSpace(text, end); end == len(text) {
			return nil
		}
		return &Error{Problem: "unexpected " + describe(text, end) + " after the value", Place: PlaceOf(text, end)}
	}
	return explain(text, ^end)
}

// Check returns nil if text is one JSON value within the limits, or else an [*Error].
func Check(text string) error {
	return Finish(text, Skip(text, SkipSpace(text, 0), 0))
}
