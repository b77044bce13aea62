package compiler

import (
	"cmp"
	"slices"

	"github.com/agentcast/agentcast/internal/schema"
)

// This file makes types out of the fields of others, as TypeScript's Partial, Required, Pick and Omit do.

// derived reads the arguments of one of those four, whose name is given in lower case.
func (p *typeParser) derived(name string, s scope) *schema.Node {
	source := p.union(s)
	n := p.newNode(schema.Object, s)
	p.inherit(n, source, s)
	switch name {
	case "partial", "required":
		for i := range n.Fields {
			n.Fields[i].Required = name == "required"
		}
	case "pick", "omit":
		p.expect(",", "before the keys")
		isListed := p.listedKeys(s)
		keepsListed := name == "pick"
		n.Fields = slices.DeleteFunc(n.Fields, func(f schema.Field) bool { return isListed[f.Name] != keepsListed })
		if !keepsListed {
			break
		}
		if len(n.Fields) < len(isListed) {
			p.failf("Pick names a key that its type does not have; check the spelling")
		}
		n.Extra = nil // an index signature is not picked
	}
	return n
}

func (p *typeParser) listedKeys(s scope) map[string]bool {
	keys := p.resolve(p.union(s))
	if keys.Enum == nil {
		p.failf("the keys are texts in quotes, as in Pick<User, 'id'|'name'>")
	}
	p.recount(keys, s)
	isListed := map[string]bool{}
	for _, key := range keys.Enum.Values {
		isListed[key.Text] = true
	}
	return isListed
}

// inherit gives n the members of source, and of all that source extends or joins.
func (p *typeParser) inherit(n, source *schema.Node, s scope) {
	positions := map[string]int{}
	for _, part := range p.objectParts(source, s) {
		n.Closed = part.Closed
		if part.Extra != nil {
			n.Extra = p.copyOf(part.Extra, s.into(s.at))
		}
		if part.Names != nil {
			n.Names = p.copyOf(part.Names, s.into(s.at))
		}
		for _, f := range part.Fields {
			f.Node = p.copyOf(f.Node, s.into(s.at))
			at, isRepeat := positions[f.Name]
			if isRepeat {
				n.Fields[at] = p.both(n.Fields[at], f, s)
				continue
			}
			positions[f.Name] = len(n.Fields)
			n.Fields = append(n.Fields, f)
		}
	}
}

// both returns a field that two parts declare. It has the rules of each, and the words of the later if that has any.
func (p *typeParser) both(earlier, later schema.Field, s scope) schema.Field {
	n := p.newNode(schema.Any, s.into(s.at.field(later.Name)))
	n.Description = cmp.Or(later.Node.Description, earlier.Node.Description)
	n.Default = cmp.Or(later.Node.Default, earlier.Node.Default)
	for _, part := range []*schema.Node{earlier.Node, later.Node} {
		// Each is a copy of its own.
		part.Description = ""
		part.Default = nil
		n.AllOf = append(n.AllOf, part)
	}
	return schema.Field{Name: later.Name, Node: n, Required: earlier.Required || later.Required}
}

// objectParts returns the objects that a type is made of, each after those that it extends.
func (p *typeParser) objectParts(n *schema.Node, s scope) (parts []*schema.Node) {
	n = p.resolve(n)
	// Counting each part as a level ends a cycle of them.
	p.admit(1, s)
	for _, base := range n.AllOf {
		parts = append(parts, p.objectParts(base, s.into(s.at))...)
	}
	switch {
	case n.Form() == schema.Object:
		return append(parts, n)
	case n.AllOf == nil:
		p.failf("this needs an object type with fields; for a union, apply it to each branch")
	}
	return parts
}

// resolve follows names to the type that they stand for, which must have been read.
func (p *typeParser) resolve(n *schema.Node) *schema.Node {
	for steps := 0; n.Ref != nil; steps++ {
		n = n.Ref
		p.mustBeDefined(n)
		if steps > len(p.named) {
			p.failf("%q only leads back to itself; give it a type", short(n.Name))
		}
	}
	return n
}

func (p *typeParser) mustBeDefined(def *schema.Node) {
	if !isDefined(def) {
		p.failf("this needs to look inside %q; declare that first", short(def.Name))
	}
}

// copyOf returns a type for use in one more place. All of it counts again, since an export writes it out again.
func (p *typeParser) copyOf(n *schema.Node, s scope) *schema.Node {
	p.recount(n, s)
	copied := *n
	copied.Name = ""
	return &copied
}

func (p *typeParser) recount(n *schema.Node, s scope) {
	nodes, size := 1, len(n.Description)
	for _, f := range n.Fields {
		size += len(f.Name)
	}
	if n.Enum != nil {
		nodes = len(n.Enum.Values)
		for _, value := range n.Enum.Values {
			size += len(value.Text)
		}
	}
	if n.Pattern != nil {
		size += len(n.Pattern.String())
	}
	if n.Default != nil {
		size += len(n.Default.String())
	}
	p.countCopy(nodes, size, s)
	for _, child := range n.Children() {
		if child != n.Ref {
			p.recount(child, s.into(s.at))
		}
	}
}

// countCopy admits nodes that are written once and used again. Their text counts as further
// nodes, so that copies cannot multiply a long one without end.
func (p *typeParser) countCopy(nodes, textBytes int, s scope) {
	const bytesPerNode = 400
	p.admit(nodes+textBytes/bytesPerNode, s)
}
