package jsontree

import (
	"math/bits"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/decimal"
)

// IsNumber reports whether text is exactly one JSON number within the limits.
func IsNumber(text string) bool {
	end, _ := ScanNumber(text, 0)
	return end == len(text)
}

// ScanNumber scans the number at i, and reports whether it has neither a
// fraction nor an exponent. A number past the limits is refused at its first byte.
func ScanNumber(text string, i int) (end int, whole bool) {
	// Most numbers lie within one word, apart from their sign.
	start := i
	if chars.At(text, i) == '-' {
		i++
	}
	if uint(i) >= uint(max(len(text)-7, 0)) {
		return scanAnyNumber(text, start)
	}
	bytes := word(text, i)
	others := nonDigits(bytes)
	length := bits.TrailingZeros64(others) >> 3
	hasLeadingZero := length > 1 && byte(bytes) == '0'
	isOdd := length == 0 || hasLeadingZero
	whole = byte(bytes>>(8*length)) != '.'
	if !whole {
		point := length
		length = bits.TrailingZeros64(others&(others-1)) >> 3
		isOdd = isOdd || length == point+1 // no digit follows the point
	}
	goesOn := length == 8 || byte(bytes>>(8*length))|0x20 == 'e'
	if isOdd || goesOn {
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
	if chars.At(text, i) == '-' {
		i++
	}
	end = chars.SkipDigits(text, i)
	switch {
	case end == i:
		return ^i, false
	case text[i] == '0': // no digit may follow a leading zero
		end = i + 1
	}
	digits := end - i
	whole = true
	if chars.At(text, end) == '.' {
		i, whole = end+1, false
		end = chars.SkipDigits(text, i)
		if end == i {
			return ^i, false
		}
		digits += end - i
	}
	if chars.At(text, end)|0x20 == 'e' {
		i, whole = end+1, false
		if c := chars.At(text, i); c == '+' || c == '-' {
			i++
		}
		end = chars.SkipDigits(text, i)
		if end == i {
			return ^i, false
		}
		if decimal.Exponent(text[i:end]) > decimal.MaxExponent {
			return ^start, false
		}
		digits = max(digits, end-i)
	}
	if digits > decimal.MaxDigits {
		return ^start, false
	}
	return end, whole
}
