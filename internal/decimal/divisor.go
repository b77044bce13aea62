package decimal

import (
	"math/big"
	"math/bits"
)

// A Divisor tells exactly whether numbers are multiples of it.
//
// Write a number as digits × 10^exponent, with no 0 at the end of the digits. One
// with a lower exponent than the divisor's is no multiple, as its digits would have to
// end in 0. Any other is a multiple if its digits, shifted by the difference, leave no remainder.
type Divisor struct {
	exponent int
	// digits are in small if they fit, and otherwise in large.
	small uint64
	large *big.Int
	// usefulShift is as many factors of 2 or 5 as the digits can have. More tens change nothing.
	usefulShift int
}

// NewDivisor returns the divisor for a number above 0.
func NewDivisor(d Decimal) *Divisor {
	digits := d.bigDigits()
	divisor := &Divisor{exponent: d.exponent(), usefulShift: digits.BitLen()}
	if digits.IsUint64() {
		divisor.small = digits.Uint64()
	} else {
		divisor.large = digits
	}
	return divisor
}

func (d Decimal) exponent() int { return d.point - d.length() }

func (d Decimal) bigDigits() *big.Int {
	digits, _ := new(big.Int).SetString(d.head+d.tail, 10) // they are digits
	return digits
}

// Divides reports whether d is a multiple. It allocates only for a divisor of over 19 digits.
func (v *Divisor) Divides(d Decimal) bool {
	shift := min(d.exponent()-v.exponent, v.usefulShift)
	switch {
	case d.sign == 0:
		return true
	case shift < 0:
		return false
	case v.small == 1:
		return true
	case v.large != nil:
		shifted := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(shift)), v.large)
		shifted.Mul(shifted, d.bigDigits())
		return shifted.Mod(shifted, v.large).Sign() == 0
	}
	var remainder uint64
	for i := range d.length() + shift {
		var digit uint64
		if i < d.length() {
			digit = uint64(d.digit(i) - '0')
		}
		high, low := bits.Mul64(remainder, 10)
		low, carry := bits.Add64(low, digit, 0)
		remainder = bits.Rem64(high+carry, low, v.small)
	}
	return remainder == 0
}

// SurelyDivides is a quick [Divisor.Divides] for digits × 10^exponent. It also says no if the two are far apart in size.
func (v *Divisor) SurelyDivides(digits uint64, exponent int) bool {
	if v.large != nil || digits == 0 {
		return false
	}
	// The one with the higher exponent is multiplied out.
	divisor, overflow := v.small, uint64(0)
	for ; exponent > v.exponent && overflow == 0; exponent-- {
		overflow, digits = bits.Mul64(digits, 10)
	}
	for ; exponent < v.exponent && overflow == 0; exponent++ {
		overflow, divisor = bits.Mul64(divisor, 10)
	}
	return overflow == 0 && digits%divisor == 0
}

// Cost estimates the steps of [Divisor.Divides].
func (v *Divisor) Cost(d Decimal) int {
	const digitCost, largeCost, largeDigitCost = 10, 1000, 20
	if v.large != nil {
		return largeCost + largeDigitCost*(d.length()+v.usefulShift)
	}
	return digitCost * (d.length() + v.usefulShift)
}
