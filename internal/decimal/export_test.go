package decimal

// Short returns d as the arguments of [Divisor.SurelyDivides], if it fits them.
func (d Decimal) Short() (digits uint64, exponent int, fits bool) {
	if d.sign == 0 || d.length() >= 19 {
		return 0, 0, false
	}
	return d.bigDigits().Uint64(), d.exponent(), true
}
