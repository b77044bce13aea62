package jsontree

import "math/bits"

// This file compares and hashes short texts a word at a time.

// A Token is up to 16 bytes that can be compared in one step.
type Token struct{ head, mask [2]uint64 }

// NoToken matches nothing.
var NoToken = Token{head: [2]uint64{1}}

// TokenBytes is the most that a token holds.
const TokenBytes = 16

// NewToken returns the token of a text, or [NoToken] if it is too long.
func NewToken(text string) (t Token) {
	if len(text) > TokenBytes {
		return NoToken
	}
	for i := range len(text) {
		t.head[i/8] |= uint64(text[i]) << (i % 8 * 8)
		t.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	return t
}

// IsAt reports whether the token is at i, which is not negative. Within 16 bytes of the text's end it says no.
func (t *Token) IsAt(text string, i int) bool {
	return i <= len(text)-16 && word(text, i)&t.mask[0] == t.head[0] && word(text, i+8)&t.mask[1] == t.head[1]
}

// A Print stands for a text. Two short texts, of under 16 bytes, are equal if their prints are.
// The print of a longer one is only a hash, which is no defence against chosen texts.
type Print struct{ head, tail uint64 }

// longText marks the tail of a long text's print. The top byte of a short one's holds its length.
const longText = 0xff << 56

// PrintOf returns the print of a text.
func PrintOf(text string) Print {
	if len(text) < 16 {
		return Print{paddedWord(text, 0), paddedWord(text, 8) | uint64(len(text))<<56}
	}
	head := uint64(len(text))
	for i := 0; i < len(text)-8; i += 8 {
		head = mix(head^word(text, i), 0)
	}
	return Print{head, word(text, len(text)-8) | longText}
}

// IsExact reports whether only one text has the print.
func (p Print) IsExact() bool { return p.tail < longText }

// Hash returns a number whose low and high bits are both well mixed.
func (p Print) Hash() uint64 { return mix(p.head, p.tail) }

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0xa0761d6478bd642f, b^0x9e3779b97f4a7c15)
	return high ^ low
}

// ScanPrint is [ScanPlain], and also returns the print of the string's text.
func ScanPrint(text string, i int) (p Print, end int) {
	head := paddedWord(text, i+1)
	if found := plainStops(head); found != 0 {
		head, length := beforeQuote(head, found)
		if length < 0 {
			return Print{}, 0
		}
		return Print{head, uint64(length) << 56}, i + length + len(`""`)
	}
	tail := paddedWord(text, i+9)
	if found := plainStops(tail); found != 0 {
		tail, length := beforeQuote(tail, found)
		if length < 0 {
			return Print{}, 0
		}
		return Print{head, tail | uint64(8+length)<<56}, i + 8 + length + len(`""`)
	}
	end = ScanPlain(text, i+16)
	if end == 0 {
		return Print{}, 0
	}
	return PrintOf(text[i+1 : end-1]), end
}

// beforeQuote returns the bytes before the first stop, and their number: -1 if that stop is no quote.
func beforeQuote(bytes, stops uint64) (before uint64, length int) {
	shift := uint(bits.TrailingZeros64(stops)) & 56
	if byte(bytes>>shift) != '"' {
		return 0, -1
	}
	return bytes & (1<<shift - 1), int(shift >> 3)
}
