package pattern

import (
	"slices"
	"unicode"
)

// lookWeight is the size of the automaton of its own that a lookaround has.
const lookWeight = 64

// parenthesis reads a group of any kind. It returns nil for one that only sets flags, such as (?i).
func (p *parser) parenthesis() *node {
	start, outer := p.pos, p.flags
	group := node{kind: sequenceNode}
	switch {
	case p.take("(?:"):
	case p.take("(?="):
		group = node{kind: lookNode}
	case p.take("(?!"):
		group = node{kind: lookNode, negated: true}
	case p.take("(?<="):
		group = node{kind: lookNode, behind: true}
	case p.take("(?<!"):
		group = node{kind: lookNode, behind: true, negated: true}
	case p.take("(?P<"):
		p.notPortable()
		group = p.namedCapture(start)
	case p.take("(?<"):
		group = p.namedCapture(start)
	case p.take("(?"):
		p.notPortable()
		hasBody := p.setFlags(start)
		if !hasBody {
			return nil
		}
	default:
		p.pos++
		group = p.capture()
	}
	firstGroup := p.groups + 1
	group.subs = []*node{p.groupBody(start)}
	p.flags = outer
	if group.kind == lookNode {
		group.group, group.groupsEnd = firstGroup, p.groups+1
		p.traits.Lookaround = true
		p.weigh(lookWeight)
	}
	return p.add(group)
}

func (p *parser) groupBody(start int) *node {
	p.depth++
	if p.depth > maxNesting {
		p.stop(ErrTooLarge)
	}
	body := p.choice()
	p.depth--
	if !p.take(")") {
		p.fail("missing closing )", start)
	}
	return body
}

// setFlags reads the flags of (?i) or (?i-s:…), and reports whether a colon ends them.
func (p *parser) setFlags(start int) (hasBody bool) {
	value := true
	afterMinus := false
	for p.more() {
		r := p.takeRune()
		switch {
		case r == 'i':
			p.ignoreCase = value
		case r == 'm':
			p.multiline = value
		case r == 's':
			p.dotAll = value
		case r == 'U':
			p.lazy = value
		case r == '-' && value:
			value = false
		case (r == ':' || r == ')') && !afterMinus:
			return r == ':'
		default:
			p.fail("unknown kind of group", start)
		}
		afterMinus = r == '-'
	}
	p.fail("missing closing )", start)
	return false
}

func (p *parser) capture() node {
	// V8 refuses a pattern with more.
	const maxPortableGroups = 1<<15 - 2
	p.groups++
	if p.groups > maxPortableGroups {
		p.notPortable()
	}
	return node{kind: groupNode, group: p.groups}
}

func (p *parser) namedCapture(start int) node {
	name := p.groupName(start)
	group := p.capture()
	if p.names == nil {
		p.names = map[string]int{}
	}
	if _, taken := p.names[name]; taken {
		p.notPortable()
		p.names[name] = -1
	} else {
		p.names[name] = group.group
	}
	return group
}

// groupName reads a name and the > after it.
func (p *parser) groupName(start int) string {
	var name []rune
	for p.more() && !p.sees(">") {
		r := p.takeRune()
		if r == '\\' && p.take("u") {
			r = p.unicodeEscape(start)
		}
		name = append(name, r)
	}
	closed := p.take(">")
	isIdentifier := len(name) > 0 && !slices.ContainsFunc(name, func(r rune) bool { return !continuesName(r) })
	switch {
	case !closed || !isIdentifier:
		p.fail("invalid name of a group", start)
	case !startsName(name[0]): // RE2 takes a digit
		p.notPortable()
	}
	return string(name)
}

func startsName(r rune) bool {
	isIDStart := unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) && !unicode.Is(unicode.Pattern_Syntax, r)
	return isIDStart || r == '_' || r == '$'
}

func continuesName(r rune) bool {
	return startsName(r) || unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc, unicode.Other_ID_Continue, unicode.Join_Control)
}

// A reference is a backreference whose group may be yet to come.
type reference struct {
	*node
	name       string // "" for one by number
	start, end int
}

func (p *parser) reference(group int, name string, start int) *node {
	p.traits.Backreference = true
	n := p.add(node{kind: referenceNode, group: group, ignoresCase: p.ignoreCase})
	p.references = append(p.references, reference{n, name, start, p.pos})
	return n
}

func (p *parser) refersPastLastGroup() bool {
	return slices.ContainsFunc(p.references, func(r reference) bool { return r.group > p.groups })
}

func (p *parser) resolveReferences() {
	for _, r := range p.references {
		if p.err != nil {
			return
		}
		if r.name != "" {
			r.group = p.names[r.name]
		}
		p.pos = r.end
		switch {
		case r.group < 0:
			p.fail("a backreference to a name that several groups have", r.start)
		case r.group == 0 || r.group > p.groups:
			p.fail("a backreference to a group that does not exist", r.start)
		}
	}
}
