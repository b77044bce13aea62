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
	"unicode/utf8"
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

// A Token is up to 16 bytes that can be compared in one step. The zero Token matches nothing.
type Token struct{ head, mask [2]uint64 }

// NewToken returns the token of a text, or the zero Token if it is too long.
func NewToken(text string) (t Token) {
	for i := 0; i < len(text) && len(text) <= 16; i++ {
		t.head[i/8] |= uint64(text[i]) << (i % 8 * 8)
		t.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	return t
}

// IsAt reports whether the token is at i. Within 16 bytes of the text's end it says no.
func (t *Token) IsAt(text string, i int) bool {
	return uint(i) < uint(max(len(text)-15, 0)) && word(text, i)&t.mask[0] == t.head[0] && word(text, i+8)&t.mask[1] == t.head[1] && t.mask[0] != 0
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
	for i++; ; {
		for last := len(text) - 8; i <= last; i += 8 {
			if found := stops(word(text, i)); found != 0 {
				if i += bits.TrailingZeros64(found) >> 3; text[i] == '"' {
					return i + 1, escaped
				}
				break
			}
		}
		switch c := At(text, i); {
		case c == '"':
			return i + 1, escaped
		case c < ' ':
			return ^i, escaped
		case c != '\\':
			i++
		case isShortEscape[At(text, i+1)]:
			i, escaped = i+2, true
		default:
			if i, escaped = ScanEscape(text, i), true; i < 0 {
				return i, escaped
			}
		}
	}
}

// ScanPlain is [ScanString] for a string of ASCII without escapes, whose bytes are its text. For any other it returns 0.
func ScanPlain(text string, i int) (end int) {
	const highs = 0x8080808080808080
	for i++; i <= len(text)-8; i += 8 {
		bytes := word(text, i)
		if found := stops(bytes) | bytes&highs; found != 0 {
			i += bits.TrailingZeros64(found) >> 3
			break
		}
	}
	for ; uint(i) < uint(len(text)); i++ {
		c := text[i]
		if c == '"' {
			return i + 1
		}
		if c < ' ' || c >= utf8.RuneSelf || c == '\\' {
			break
		}
	}
	return 0
}

// HashKey returns a quick hash of a key, whose low and high bits are both well mixed. It is no defence against chosen keys.
func HashKey(key string) uint64 {
	mix := func(bytes uint64) uint64 {
		high, low := bits.Mul64(bytes^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
		return high ^ low
	}
	size := len(key)
	hash := uint64(size)
	switch {
	case size >= 8:
		for i := 0; i < size-8; i += 8 {
			hash = mix(hash ^ word(key, i))
		}
		hash ^= word(key, size-8)
	case size >= 4:
		bytes := Bytes(key)
		hash ^= uint64(binary.LittleEndian.Uint32(bytes))<<32 | uint64(binary.LittleEndian.Uint32(bytes[size-4:]))
	case size > 0:
		hash |= uint64(key[0])<<8 | uint64(key[size/2])<<16 | uint64(key[size-1])<<24
	}
	return mix(hash)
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
		if i = Colon(text, i); i < 0 {
			return i
		}
		if i = Skip(text, i, depth); At(text, i) == ',' {
			i = SkipSpace(text, i+1)
		} else {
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
		if At(text, i) == ',' {
			i = SkipSpace(text, i+1)
		} else {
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
	closer := text[i] + 2 // '[' and '{' each lie two below their closers
	if i = SkipSpace(text, i+1); At(text, i) == closer {
		return i + 1, false
	}
	return i, true
}

// Next steps from the end of an element to the next element, or to the
// container's end. A negative i passes through. It is too large to inline, so
// the hottest loops take a comma that follows at once by themselves.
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
