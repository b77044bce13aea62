package compiler

import (
	"math"
	"math/big"
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// ends are the bounds in one parenthesis. An end without digits is open.
type ends struct{ lower, upper schema.Bound }

// bounds reads the parenthesis after a type, and applies it to n.
func (p *typeParser) bounds(n *schema.Node) {
	start := p.pos
	switch form := n.Form(); {
	case form != schema.String && form != schema.Array && form != schema.Number && form != schema.Integer:
		p.failf("bounds apply to a number, a string or a list, and go right after it, as in string(1..5)|null")
	case n.Bounds != nil || n.Length.IsSet() || n.ItemCount.IsSet():
		p.failf("this type already has bounds; write both ends in one, as in (1..5)")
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
		n.Bounds = slices.DeleteFunc([]schema.Bound{written.lower, written.upper}, func(b schema.Bound) bool { return b.Digits == "" })
	}
	if written.areEmpty(n.Form() != schema.Number) {
		p.failf("the range %s is empty; put the lower bound first, and leave room for a value", jsontree.Cut(p.text[start:end], 60))
	}
	p.pos = end
}

func (p *typeParser) ends() ends {
	e := ends{lower: schema.Bound{Side: schema.Lower}, upper: schema.Bound{Side: schema.Upper}}
	if c := p.peek(); c != '<' && c != '>' {
		p.span(&e)
		return e
	}
	p.comparison(&e)
	if p.take(",") {
		p.comparison(&e)
	}
	return e
}

func (p *typeParser) span(e *ends) {
	if !p.take("..") {
		e.lower.Digits = p.number()
		if !p.take("..") {
			p.failf("bounds are a range; write (%[1]s..%[1]s) for exactly %[1]s, (%[1]s..) for at least, or (..%[1]s) for at most",
				jsontree.Cut(e.lower.Digits, 30))
		}
		if p.peek() == ')' {
			return
		}
	}
	e.upper.Digits = p.number()
}

func (p *typeParser) comparison(e *ends) {
	sign, end := ">", &e.lower
	if p.peek() == '<' {
		sign, end = "<", &e.upper
	}
	if end.Digits != "" || !p.take(sign) {
		p.failf("expected one lower and one upper bound, as in (>0, <=1), found %s", p.ahead())
	}
	end.Exclusive = !p.take("=")
	end.Digits = p.number()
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
	isWhole := jsontree.ParseDecimal(b.Digits).IsInteger() && b.Digits[0] != '-'
	isInRange := innermost.Sign() >= 0 && innermost.Cmp(big.NewInt(math.MaxInt32)) <= 0
	if !isWhole || !isInRange {
		p.failf("a length is a whole number from 0 to %d", math.MaxInt32)
	}
	return int(innermost.Int64()), true
}

// areEmpty reports whether no number, or with wholeOnly no integer, lies between the ends.
func (e ends) areEmpty(wholeOnly bool) bool {
	switch {
	case e.lower.Digits == "" || e.upper.Digits == "":
		return false
	case wholeOnly:
		return e.lower.InnermostInteger().Cmp(e.upper.InnermostInteger()) > 0
	}
	order := jsontree.ParseDecimal(e.lower.Digits).Compare(jsontree.ParseDecimal(e.upper.Digits))
	return order > 0 || order == 0 && (e.lower.Exclusive || e.upper.Exclusive)
}
