package compiler

import (
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file reads the types that take arguments, in TypeScript's <> or in Python's [].

// openArguments passes the bracket that starts a type's arguments, and returns its closer; "" if there are none.
func (p *typeParser) openArguments() (closer string) {
	ahead := p.scanner
	switch {
	case ahead.take("<"):
		closer = ">"
	case p.startsIndexSignature(): // of the next member
		return ""
	case ahead.take("[") && ahead.peek() != ']': // list[] is a list of lists
		closer = "]"
	default:
		return ""
	}
	p.scanner = ahead
	return closer
}

func (p *typeParser) closeArguments(closer string) {
	p.take(",")
	p.leave(closer, "to close the type's arguments")
}

// generic reads a type that is nothing without its arguments. It returns nil if none comes next.
func (p *typeParser) generic(s scope) *schema.Node {
	before := p.scanner
	name := spelling(p.takeName())
	closer := p.openArguments()
	var read func(scope) *schema.Node
	switch name {
	case "optional":
		read = p.optional
	case "union":
		read = func(s scope) *schema.Node { return p.choices(p.argument, s) }
	case "literal":
		read = func(s scope) *schema.Node { return p.choices(p.union, s) }
	case "readonly":
		read = p.union
	case "partial", "required", "pick", "omit":
		read = func(s scope) *schema.Node { return p.derived(name, s) }
	}
	switch {
	case closer != "" && name == "tuple":
		return p.tuple(closer, s)
	case closer == "" || read == nil:
		p.scanner = before
		return nil
	}
	p.enter()
	n := read(s)
	p.closeArguments(closer)
	return n
}

// optional reads Python's Optional[T], which allows None but does not let a field be absent.
func (p *typeParser) optional(s scope) *schema.Node {
	return unite(s.at, []*schema.Node{p.argument(s), p.newNode(schema.Null, s)})
}

// argument reads a type in a place where Python would take a text in quotes for a class's name.
func (p *typeParser) argument(s scope) *schema.Node {
	p.checkQuotedName(s.at)
	return p.union(s)
}

// choices reads the arguments of Union[A, B] or Literal['a', 'b'].
func (p *typeParser) choices(read func(scope) *schema.Node, s scope) *schema.Node {
	branches := []*schema.Node{read(s)}
	for p.takeComma("]") {
		branches = append(branches, read(s))
	}
	return unite(s.at, branches)
}

// list reads what follows a name for a list: perhaps <T> or [T].
func (p *typeParser) list(name string, s scope) *schema.Node {
	n := p.newNode(schema.Array, s)
	n.Unique = strings.HasSuffix(spelling(name), "set")
	closer := p.openArguments()
	if closer == "" {
		return n
	}
	p.enter()
	n.Items = p.argument(s.into(s.at.item()))
	p.closeArguments(closer)
	return n
}

// dictionary reads what follows a name for an object: perhaps <T>, <K, T> or [K, T].
func (p *typeParser) dictionary(name string, s scope) *schema.Node {
	n := p.newNode(schema.Object, s)
	name = spelling(name)
	closer := p.openArguments()
	if closer == "" {
		if name == "map" || name == "record" {
			p.rest()
			p.failWith("a map needs the type of its values", "write it as in map<string>")
		}
		return n
	}
	p.enter()
	inside := s.into(s.at.field("*"))
	keys := typedNode(schema.String, s.at)
	values := p.alternatives(inside)
	if p.take(",") {
		keys = values.Node
		p.checkQuotedName(s.at)
		values = p.alternatives(inside)
	}
	if name == "record" {
		p.setRecord(n, keys, values, s)
	} else {
		p.setMembers(n, keys, values.Node)
	}
	p.closeArguments(closer)
	return n
}

// setMembers says what the members beyond an object's fields may be.
func (p *typeParser) setMembers(object, keys, values *schema.Node) {
	object.Closed = values.Never
	if !values.Never && !isAny(values) {
		object.Extra = values
	}
	object.Names = p.keyRule(keys)
}

// keyRule returns what a type asks of a key, which in JSON is always a string; nil for nothing.
func (p *typeParser) keyRule(keys *schema.Node) *schema.Node {
	// Behind a name there may be a number, which no key would match.
	meant := p.resolve(keys)
	hasRules := meant.Constrained() != 0
	switch form := meant.Form(); {
	case isAny(meant), form == schema.String && !hasRules:
		return nil
	case form == schema.Integer && !hasRules:
		return p.digitKeys(keys, `^-?\d+$`)
	case form == schema.Number && !hasRules:
		return p.digitKeys(keys, `^-?\d+(\.\d+)?$`)
	case meant.OwnKinds() == jsontree.String:
		return keys
	}
	p.failf("the keys of a map are strings or numbers; write map<T>, or list the fields")
	return nil
}

func (p *typeParser) digitKeys(keys *schema.Node, source string) *schema.Node {
	digits, err := p.patterns.Compile(source)
	if err != nil { // the shape's patterns are past their limit
		p.failf("%v", err)
	}
	return &schema.Node{Place: keys.Place, Types: []string{string(schema.String)}, Pattern: digits}
}

// setRecord is setMembers for TypeScript's Record, which has a field for each of a choice of keys.
func (p *typeParser) setRecord(object, keys *schema.Node, values fieldType, s scope) {
	keys = p.resolve(keys)
	if keys.Enum == nil {
		p.setMembers(object, p.copyOf(keys, s), values.Node)
		return
	}
	p.recount(keys, s)
	object.Closed = s.closed
	names := map[string]bool{}
	for _, key := range keys.Enum.Values {
		if names[key.Text] { // 1 and '1' are one key
			continue
		}
		names[key.Text] = true
		member := p.copyOf(values.Node, s.into(s.at.field(key.Text)))
		object.Fields = append(object.Fields, schema.Field{Name: key.Text, Node: member, Required: !values.isOptional})
	}
}
