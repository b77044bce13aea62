package jsontree

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"unicode/utf8"
	"unsafe"

	"github.com/agentcast/agentcast/internal/chars"
)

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

// stopsFrom finds the next quotes, backslashes and control characters from i on; the end of the text counts as one.
// Each has a bit, which counts from an offset. There is at least one, and none is left out before the last.
// Code has an escape every few words, so to find several at once saves most of the time.
func stopsFrom(text string, i int) (from int, found uint64) {
	if i+blockBytes <= len(text) {
		if i, found = blockStops(text, i); found != 0 {
			return i, found
		}
	}
	if last := len(text) - blockBytes; last >= 0 && i > last { // the block that ends with the text
		if from, found := blockStops(text, last); from == last && found>>uint(i-last) != 0 {
			return i, found >> uint(i-last)
		}
	}
	for ; ; i += 8 {
		if found = stops(paddedWord(text, i)); found != 0 {
			return i + bits.TrailingZeros64(found)>>3, 1
		}
	}
}

// blockBytes is what blockStops looks at in one step.
const blockBytes = 64

// notBefore clears the bits below a position.
func notBefore(found uint64, position int) uint64 { return found & (^uint64(0) << uint(position)) }

func scanRestOfString(text string, i int) (end int, escaped bool) {
	for {
		for from, found := stopsFrom(text, i); found != 0; found = notBefore(found, i-from) {
			i = from + bits.TrailingZeros64(found)
			switch c := chars.At(text, i); {
			case c == '"':
				return i + 1, escaped
			case c != '\\':
				return ^i, escaped
			case isShortEscape[chars.At(text, i+1)]:
				i, escaped = i+2, true
			default:
				i, escaped = ScanEscape(text, i), true
				if i < 0 {
					return i, escaped
				}
			}
		}
	}
}

// Backslashes yields the offset of each backslash in any text that is not itself escaped.
func Backslashes(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(text); {
			for from, found := stopsFrom(text, i); found != 0; found = notBefore(found, i-from) {
				i = from + bits.TrailingZeros64(found) + 1
				if chars.At(text, i-1) != '\\' {
					continue
				}
				if !yield(i - 1) {
					return
				}
				i++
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
	switch letter := chars.At(text, i+1); {
	case isShortEscape[letter]:
		return i + 2
	case letter != 'u':
		return ^(i + 1)
	}
	for j := i + 2; j < i+6; j++ {
		if uint(j) >= uint(len(text)) || !chars.IsHex(text[j]) {
			return ^j
		}
	}
	return i + 6
}

// AppendString is [ScanString] and [AppendUnquoted] in one pass, for a text that is valid UTF-8.
func AppendString(dst []byte, text string, i int) (_ []byte, end int) {
	for i++; ; {
		for from, found := stopsFrom(text, i); found != 0; found = notBefore(found, i-from) {
			stop := from + bits.TrailingZeros64(found)
			dst = append(dst, text[i:stop]...)
			switch c := chars.At(text, stop); {
			case c == '"':
				return dst, stop + 1
			case c != '\\':
				return dst, ^stop
			case isShortEscape[chars.At(text, stop+1)]:
				dst, i = append(dst, unescaped[text[stop+1]]), stop+2
			case ScanEscape(text, stop) < 0:
				return dst, ScanEscape(text, stop)
			default:
				r, size := DecodeEscape(text[stop:])
				dst, i = utf8.AppendRune(dst, r), stop+size
			}
		}
	}
}
