package check

import (
	"math"
	"strconv"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// numberRules are what a node asks of a number.
type numberRules struct {
	integer bool
	// low and high, inclusive, hold the floats of the short decimals that surely meet the bounds.
	low, high float64
	// onlyBounds is set if there is no enum and no multipleOf.
	onlyBounds bool
	bounds     []decimal.Decimal // of the node's Bounds
	divisor    *decimal.Divisor
}

// shortDigits is how many digits a decimal may have for its nearest float to be no other such decimal's.
const shortDigits = 15

func newNumberRules(n *schema.Node) numberRules {
	r := numberRules{integer: n.Integer(), low: math.Inf(-1), high: math.Inf(1), onlyBounds: n.Enum == nil && n.MultipleOf == ""}
	if n.MultipleOf != "" {
		r.divisor = decimal.NewDivisor(decimal.Parse(n.MultipleOf))
	}
	for _, bound := range n.Bounds {
		exact := decimal.Parse(bound.Digits)
		r.bounds = append(r.bounds, exact)
		// Rounding keeps order, so only a value with the bound's own float can be in doubt.
		edge, _ := strconv.ParseFloat(bound.Digits, 64) // out of range, it gives the infinity that is wanted
		if bound.Exclusive || exact.Size() > shortDigits {
			edge = math.Nextafter(edge, math.Inf(int(bound.Side)))
		}
		if bound.Side == schema.Lower {
			r.low = max(r.low, edge)
		} else {
			r.high = min(r.high, edge)
		}
	}
	return r
}

func (c *checker) number(r *rule, i int) int {
	digits, decimals, end := shortNumber(c.text, i)
	if end == 0 || decimals > 0 && r.mayWantInteger() {
		return c.anyNumber(r, i)
	}
	// Both sides of the division are exact, so this is the nearest float.
	nearest := float64(digits)
	if decimals > 0 {
		nearest /= powersOfTen[decimals]
	}
	switch {
	case nearest < r.low || nearest > r.high:
		return c.anyNumber(r, i)
	case r.onlyBounds:
		return end
	case !r.isListed(c.text[i:end]):
		return ^end
	case r.divisor == nil || r.divisor.SurelyDivides(uint64(max(digits, -digits)), -decimals):
		return end
	}
	return c.anyNumber(r, i)
}

func (c *checker) anyNumber(r *rule, i int) int {
	end, isWhole := jsontree.ScanNumber(c.text, i)
	c.isOdd = c.isOdd || !isWhole && r.mayWantInteger()
	if end >= 0 && c.numberFaults(r, c.text[i:end]) > 0 {
		return ^end
	}
	return end
}

func (r *rule) mayWantInteger() bool { return r.integer || r.enum != nil }

func (r *rule) isListed(digits string) bool {
	return r.enum == nil || r.enum.Find(jsontree.Number, digits) >= 0
}

func (c *checker) isMultiple(r *rule, digits string) bool {
	if r.divisor == nil {
		return true
	}
	number := decimal.Parse(digits)
	c.budget.Spend(r.divisor.Cost(number))
	return r.divisor.Divides(number)
}

// numberFaults counts as the standard validator does: a wrong type or enum hides the rest.
func (c *checker) numberFaults(r *rule, digits string) (faults int) {
	c.budget.Spend(hashCost + 4*len(digits))
	number := decimal.Parse(digits)
	if r.integer && !number.IsInteger() || !r.isListed(digits) {
		return 1
	}
	for at, bound := range r.node.Bounds {
		inside := number.Compare(r.bounds[at]) * int(bound.Side)
		if inside < 0 || inside == 0 && bound.Exclusive {
			faults++
		}
	}
	if !c.isMultiple(r, digits) {
		faults++
	}
	return faults
}

var powersOfTen = [shortDigits + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// shortNumber scans a number of few digits and no exponent, which is digits × 10^-decimals. For anything else end is 0.
func shortNumber(text string, i int) (digits int64, decimals, end int) {
	isNegative := chars.At(text, i) == '-'
	if isNegative {
		i++
	}
	digits, end = addDigits(0, text, i)
	if end == i || text[i] == '0' && end > i+1 { // no digits, or a leading zero
		return 0, 0, 0
	}
	if chars.At(text, end) == '.' {
		point := end
		digits, end = addDigits(digits, text, point+1)
		decimals = end - point - 1
		if decimals == 0 {
			return 0, 0, 0
		}
	}
	hasExponent := chars.At(text, end)|0x20 == 'e'
	if end-i > shortDigits || hasExponent {
		return 0, 0, 0
	}
	if isNegative {
		digits = -digits
	}
	return digits, decimals, end
}

func addDigits(mantissa int64, text string, i int) (sum int64, end int) {
	for ; uint(i) < uint(len(text)) && chars.IsDigit(text[i]); i++ {
		mantissa = mantissa*10 + int64(text[i]-'0')
	}
	return mantissa, i
}
