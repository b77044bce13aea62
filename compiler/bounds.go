package compiler

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/schema"
)

// ends are the bounds in one parenthesis. An end without digits is open.
type ends struct{ lower, upper schema.Bound }

var boundedForms = map[schema.Form]bool{schema.String: true, schema.Array: true, schema.Number: true, schema.Integer: true}

// bounds reads the parenthesis after a type, and applies it to n.
func (p *typeParser) bounds(n *schema.Node) {
	start := p.pos
	if !boundedForms[n.Form()] {
		p.failWith("bounds apply to a number, a string or a list", "put them right after it, as in string(1..5)|null")
	}
	if n.Bounds != nil || n.Length.IsSet() || n.ItemCount.IsSet() {
		p.failWith("this type already has bounds", "write both ends in one, as in (1..5)")
	}
	p.pos++
	written := p.ends()
	p.expect(")", "to close the bounds")
	end := p.pos

	p.pos = start // for the position of an error
	switch n.Form() {
	case schema.String:
		n.Length = p.lengths(written)
	case schema.Array:
		n.ItemCount = p.lengths(written)
	default:
		n.Bounds = written.given()
	}
	wholeOnly := n.Form() != schema.Number
	if schema.LeaveNoNumber(written.given(), wholeOnly) {
		p.failWith(fmt.Sprintf("the range %s is empty", short(p.text[start:end])), "put the lower bound first, and leave room for a value")
	}
	p.checkFormatBounds(n, p.text[start:end])
	p.pos = end
}

func (p *typeParser) ends() ends {
	e := ends{lower: schema.Bound{Side: schema.Lower}, upper: schema.Bound{Side: schema.Upper}}
	if p.peek() != '<' && p.peek() != '>' {
		p.span(&e)
		return e
	}
	p.comparison(&e)
	if p.take(",") {
		p.comparison(&e)
	}
	return e
}

// span reads 1..5, 1.. or ..5.
func (p *typeParser) span(e *ends) {
	if p.take("..") {
		e.upper.Digits = p.number()
		return
	}
	e.lower.Digits = p.number()
	if !p.take("..") {
		p.failWith("bounds are a range", p.rangeAdvice(e.lower.Digits))
	}
	if p.peek() != ')' {
		e.upper.Digits = p.number()
	}
}

// rangeAdvice is for bounds that start with a number and have no dots.
func (p *typeParser) rangeAdvice(digits string) string {
	isAlone := p.peek() == ')'
	if !isAlone || !p.compiles("string("+digits+"..)") {
		return "write (1..5) for both ends, (1..) for at least, or (..5) for at most"
	}
	return fmt.Sprintf("write (%[1]s..%[1]s) for exactly %[1]s, (%[1]s..) for at least, or (..%[1]s) for at most", digits)
}

// comparison reads one end, such as >0 or <=1.
func (p *typeParser) comparison(e *ends) {
	sign, end := ">", &e.lower
	if p.peek() == '<' {
		sign, end = "<", &e.upper
	}
	isRepeat := end.Digits != ""
	if isRepeat || !p.take(sign) {
		p.failf("expected one lower and one upper bound, as in (>0, <=1), found %s", p.ahead())
	}
	end.Exclusive = !p.take("=")
	end.Digits = p.number()
}

func (e ends) given() []schema.Bound {
	isOpen := func(b schema.Bound) bool { return b.Digits == "" }
	return slices.DeleteFunc([]schema.Bound{e.lower, e.upper}, isOpen)
}

func (p *typeParser) lengths(e ends) (r schema.Range) {
	r.Min, r.HasMin = p.length(e.lower)
	r.Max, r.HasMax = p.length(e.upper)
	return r
}

// length makes a bound on a length inclusive.
func (p *typeParser) length(b schema.Bound) (count int, isGiven bool) {
	if b.Digits == "" {
		return 0, false
	}
	innermost := b.InnermostInteger()
	isWhole := decimal.Parse(b.Digits).IsInteger() && b.Digits[0] != '-'
	isInRange := innermost.Sign() >= 0 && innermost.Cmp(big.NewInt(math.MaxInt32)) <= 0
	if !isWhole || !isInRange {
		p.failf("a length is a whole number from 0 to %d", math.MaxInt32)
	}
	return int(innermost.Int64()), true
}
