// Package decimal compares and divides numbers exactly, as their digits say.
package decimal

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
)

// The limits on a number. Exact arithmetic costs more than linear time in both.
const (
	MaxDigits   = 1000
	MaxExponent = 10_000
)

// Exponent reads an exponent's digits, and gives MaxExponent+1 for any that is larger.
func Exponent(digits string) int {
	n := 0
	for i := range len(digits) {
		n = min(n*10+int(digits[i]-'0'), MaxExponent+1)
	}
	return n
}

// A Decimal is the exact value of a JSON number: sign × 0.(head)(tail) × 10^point.
// The digits are slices of the text, without leading or trailing zeros.
type Decimal struct {
	sign, point int
	head, tail  string
}

// Parse reads a JSON number that is within the limits.
func Parse(number string) Decimal {
	d := Decimal{sign: 1}
	if number[0] == '-' {
		d.sign, number = -1, number[1:]
	}
	i := chars.SkipDigits(number, 0)
	d.head = strings.TrimLeft(number[:i], "0")
	if chars.At(number, i) == '.' {
		end := chars.SkipDigits(number, i+1)
		d.tail, i = number[i+1:end], end
	}
	if i < len(number) {
		d.point = Exponent(strings.TrimLeft(number[i+1:], "+-"))
		if number[i+1] == '-' {
			d.point = -d.point
		}
	}
	d.point += len(d.head)
	if d.head == "" {
		significant := strings.TrimLeft(d.tail, "0")
		d.point -= len(d.tail) - len(significant)
		d.tail = significant
	}
	d.tail = strings.TrimRight(d.tail, "0")
	if d.tail == "" {
		d.head = strings.TrimRight(d.head, "0")
	}
	if d.length() == 0 {
		return Decimal{}
	}
	return d
}

func (d Decimal) length() int { return len(d.head) + len(d.tail) }

func (d Decimal) digit(i int) byte {
	if i < len(d.head) {
		return d.head[i]
	}
	return d.tail[i-len(d.head)]
}

// Compare returns -1, 0 or 1 as d is less than, equal to or greater than e.
func (d Decimal) Compare(e Decimal) int {
	if d.sign != e.sign {
		return cmp.Compare(d.sign, e.sign)
	}
	order := cmp.Compare(d.point, e.point)
	for i := 0; order == 0 && i < min(d.length(), e.length()); i++ {
		order = cmp.Compare(d.digit(i), e.digit(i))
	}
	return d.sign * cmp.Or(order, cmp.Compare(d.length(), e.length()))
}

// IsInteger reports whether d has no fraction.
func (d Decimal) IsInteger() bool { return d.point >= d.length() }

// Size is about the number of digits that d takes without an exponent.
func (d Decimal) Size() int { return d.length() + max(d.point, -d.point) }

// PlainInteger writes d in plain digits, if it is an integer that fits [MaxDigits].
func (d Decimal) PlainInteger() (string, bool) {
	switch {
	case d.sign == 0:
		return "0", true
	case !d.IsInteger() || d.point > MaxDigits:
		return "", false
	}
	return d.minus() + d.head + d.tail + strings.Repeat("0", d.point-d.length()), true
}

// String is the same for equal numbers, however they were written.
func (d Decimal) String() string { return string(d.Append(nil)) }

// Append appends [Decimal.String].
func (d Decimal) Append(dst []byte) []byte {
	for _, part := range [...]string{d.minus(), "0.", d.head, d.tail, "0e"} {
		dst = append(dst, part...)
	}
	return strconv.AppendInt(dst, int64(d.point), 10)
}

func (d Decimal) minus() string {
	if d.sign < 0 {
		return "-"
	}
	return ""
}
