package decimal_test

import (
	"math/big"
	"testing"

	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/jsontree"
)

func FuzzDecimal(f *testing.F) {
	numbers := []string{"0", "-0.0", "1", "1.0", "10e-1", "0.1e1", "-1", "100", "1e2", "0.0010", "9007199254740993", "9007199254740992.5",
		"19.99", "0.01", "0.25", "7e-30", "1e30", "18446744073709551615", "36893488147419103230", "18446744073709551616", "1024"}
	for _, a := range numbers {
		for _, b := range numbers {
			f.Add(a, b)
		}
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		if !jsontree.IsNumber(a) || !jsontree.IsNumber(b) {
			return
		}
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		d, e := decimal.Parse(a), decimal.Parse(b)
		if d.Compare(e) != x.Cmp(y) || d.IsInteger() != x.IsInt() || (d.String() == e.String()) != (x.Cmp(y) == 0) {
			t.Fatalf("%s against %s: %d", a, b, d.Compare(e))
		}
		if plain, ok := d.PlainInteger(); ok && plain != x.Num().String() {
			t.Fatalf("%s in plain digits is not %s", a, plain)
		}
		if y.Sign() <= 0 {
			return
		}
		divisor, isMultiple := decimal.NewDivisor(e), new(big.Rat).Quo(x, y).IsInt()
		digits, exponent, isShort := d.Short()
		if divisor.Divides(d) != isMultiple || isShort && divisor.SurelyDivides(digits, exponent) && !isMultiple {
			t.Fatalf("%s is a multiple of %s: want %v", a, b, isMultiple)
		}
	})
}
