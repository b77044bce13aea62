package compiler

import (
	"strings"

	"github.com/agentcast/agentcast/internal/schema"
)

// bracketedTuple reads TypeScript's [A, B].
func (p *typeParser) bracketedTuple(s scope) *schema.Node {
	start := p.pos
	if p.syntax == plainSyntax { // so that a JSON list with a slip in it is not taken for a tuple
		p.failf("a tuple needs the full syntax")
	}
	p.pos++
	if p.peek() == ']' {
		p.failf(`a list needs the type of its items, as in string[]; for a list of anything write "array"`)
	}
	n := p.tuple("]", s)
	// Far more people mean a list by [string] than exactly one item, so it is not guessed.
	isOneItem := len(n.Prefix) == 1 && n.ItemCount.Min == 1 && n.ItemCount.HasMax
	if isOneItem {
		item := strings.Trim(p.text[start+1:p.pos-1], " \t\r\n,")
		p.pos = start
		p.failf("%s", p.oneItemAdvice(item))
	}
	p.checkTupleOfTexts(n, s.at)
	return n
}

// tuple reads the items of a tuple, after its opening bracket.
func (p *typeParser) tuple(closer string, s scope) *schema.Node {
	n := p.newNode(schema.Array, s)
	n.ItemCount.HasMax = true
	inside := s.into(s.at.item())
	p.enter()
	for more := true; more; more = p.takeComma(closer) {
		if p.take("...") {
			p.tupleRest(n, closer, s)
			p.take(",")
			break
		}
		isMarked := p.skipLabel()
		n.Prefix = append(n.Prefix, p.union(inside))
		n.ItemCount.Max++
		if p.take("?") || isMarked {
			continue
		}
		if n.ItemCount.Min < len(n.Prefix)-1 {
			p.failf("a required item cannot follow an optional one; put the optional items last")
		}
		n.ItemCount.Min++
		n.ItemCount.HasMin = true
	}
	p.leave(closer, "to close the tuple")
	return n
}

// skipLabel passes the "lat:" of [lat: number], and reports whether it has a "?".
func (p *typeParser) skipLabel() (isMarked bool) {
	ahead := p.scanner
	label := ahead.takeName()
	isMarked = ahead.take("?")
	if label == "" || !ahead.take(":") {
		return false
	}
	p.scanner = ahead
	return isMarked
}

// tupleRest reads what follows "...": a list in [A, ...B[]], and nothing in Python's tuple[A, ...].
func (p *typeParser) tupleRest(n *schema.Node, closer string, s scope) {
	if p.peek() == closer[0] && len(n.Prefix) == 1 {
		n.Items = n.Prefix[0]
		n.Prefix = nil
		n.ItemCount = schema.Range{}
		return
	}
	p.skipLabel()
	rest := p.union(s)
	isPlainList := rest.Form() == schema.Array && rest.Prefix == nil && !rest.ItemCount.IsSet() && !rest.Unique
	if !isPlainList {
		p.failf("the rest of a tuple is a plain list, as in [string, ...number[]]")
	}
	n.Items = rest.Items
	n.ItemCount.Max = 0
	n.ItemCount.HasMax = false
}
