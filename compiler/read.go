package compiler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file reads the JSON layer of a shape: its objects, lists and directives.

// isDirective reports whether a member is a directive. The ten type strings of the
// Node server that agentcast replaces make an ordinary field under any key but $root.
func isDirective(member *jsontree.Value) bool {
	switch member.Key {
	case "$closed", "$description", "$defs":
		return !isOriginalType(member)
	}
	return member.Key == "$root"
}

var originalTypes = []string{"string", "number", "boolean", "array", "object"}

func isOriginalType(v *jsontree.Value) bool {
	return v.Kind == jsontree.String && slices.Contains(originalTypes, strings.TrimSuffix(v.Text, "?"))
}

func directive(object *jsontree.Value, key string) *jsontree.Value {
	member := object.Get(key)
	if member == nil || !isDirective(member) {
		return nil
	}
	return member
}

func (r *reader) readRoot(tree *jsontree.Value) (*schema.Node, error) {
	s, description, err := readObjectDirectives(tree, scope{})
	if err != nil {
		return nil, err
	}
	if defs := directive(tree, "$defs"); defs != nil {
		if err := r.readDefinitions(defs, s); err != nil {
			return nil, err
		}
	}
	fields := slices.DeleteFunc(slices.Clone(tree.Kids), isDirective)
	var root *schema.Node
	switch written := directive(tree, "$root"); {
	case written == nil:
		root, err = r.readRequired(&jsontree.Value{Kind: tree.Kind, Kids: fields}, s)
	case len(fields) > 0:
		err = s.at.field(fields[0].Key).errorf(`a shape with "$root" has no fields of its own; move this one into "$root"`)
	case written.Kind == jsontree.String:
		root, err = r.readRootText(written.Text, s)
	default:
		root, err = r.readRequired(written, s)
	}
	if err != nil {
		return nil, err
	}
	root.Description = cmp.Or(description, root.Description, r.descriptions[tree])
	return root, nil
}

func (r *reader) readDefinitions(defs *jsontree.Value, s scope) error {
	at := s.at.field("$defs")
	if defs.Kind != jsontree.Object {
		return at.errorf(`must be an object of named shapes, such as {"Point": {"x": "number"}}`)
	}
	for _, member := range defs.Kids {
		if err := r.declare(member.Key, at.field(member.Key)); err != nil {
			return err
		}
	}
	for _, member := range defs.Kids {
		s.at = at.field(member.Key)
		body, err := r.readRequired(member, s)
		if err != nil {
			return err
		}
		define(r.named[member.Key], body)
	}
	return nil
}

func readObjectDirectives(object *jsontree.Value, s scope) (inner scope, description string, err error) {
	if closed := directive(object, "$closed"); closed != nil {
		if closed.Kind != jsontree.Boolean {
			return s, "", s.at.field("$closed").errorf("must be true or false, without quotes")
		}
		s.closed = closed.Text == "true"
	}
	if text := directive(object, "$description"); text != nil {
		if text.Kind != jsontree.String {
			return s, "", s.at.field("$description").errorf("must be a string")
		}
		description = text.Text
	}
	return s, description, nil
}

// readRequired reads a shape in a place where nothing can be absent.
func (r *reader) readRequired(v *jsontree.Value, s scope) (*schema.Node, error) {
	typed, err := r.read(v, s)
	switch {
	case err != nil:
		return nil, err
	case typed.Default != nil:
		return nil, s.at.errorf(`only a field can have a default; remove the "=" and its value`)
	case typed.isOptional:
		return nil, s.at.errorf(`only a field can be optional; remove the "?", or write "|null" to allow null`)
	}
	return typed.Node, nil
}

func (r *reader) read(v *jsontree.Value, s scope) (typed fieldType, err error) {
	switch v.Kind {
	case jsontree.String:
		typed, err = r.readTypeString(v.Text, s)
	case jsontree.Object:
		typed.Node, err = r.readObject(v, s)
		err = r.checkNestedSchema(v, s.at, err)
	case jsontree.Array:
		typed.Node, err = r.readList(v, s)
	default:
		err = s.at.errorf(`%s is not a shape; write a type in quotes: "%s", or "%[1]s" for exactly that value`, short(v.Text), v.Kind)
	}
	if err != nil {
		return fieldType{}, err
	}
	typed.Description = cmp.Or(typed.Description, r.descriptions[v])
	return typed, nil
}

func (r *reader) readList(list *jsontree.Value, s scope) (*schema.Node, error) {
	if len(list.Kids) != 1 {
		return nil, s.at.errorf(`a list holds exactly one shape, such as ["string"]; %s`, r.listAdvice(list.Kids))
	}
	if err := r.count(1, s); err != nil {
		return nil, err
	}
	items, err := r.readRequired(list.Kids[0], s.into(s.at.item()))
	if err != nil {
		return nil, err
	}
	n := typedNode(schema.Array, s.at)
	n.Items = items
	return n, nil
}

func (r *reader) readObject(object *jsontree.Value, s scope) (*schema.Node, error) {
	if err := r.count(1, s); err != nil {
		return nil, err
	}
	s, description, err := readObjectDirectives(object, s)
	if err != nil {
		return nil, err
	}
	n := typedNode(schema.Object, s.at)
	n.Closed = s.closed
	n.Description = description
	names := map[string]bool{}
	for _, member := range object.Kids {
		if isDirective(member) {
			if member.Key == "$defs" || member.Key == "$root" {
				return nil, s.at.field(member.Key).errorf("is allowed only at the root of the shape")
			}
			continue
		}
		f, err := r.readField(member, s)
		if err != nil {
			return nil, err
		}
		if names[f.Name] {
			return nil, s.at.field(f.Name).errorf(`duplicate key, once with "?" and once without; keep one of the two`)
		}
		names[f.Name] = true
		n.Fields = append(n.Fields, f)
	}
	return n, nil
}

func (r *reader) readField(member *jsontree.Value, s scope) (schema.Field, error) {
	name, isMarked := member.Key, false
	// A nested object or list has no type string to hold the "?", so its key does.
	if member.Kind&jsontree.Container != 0 {
		name, isMarked = strings.CutSuffix(member.Key, "?")
	}
	at := s.at.field(name)
	typed, err := r.read(member, s.into(at))
	if err != nil {
		return schema.Field{}, err
	}
	r.checkKey(member, at)
	r.checkSampleValue(member, typed.Node, at)
	return schema.Field{Name: name, Node: typed.Node, Required: !isMarked && !typed.isOptional}, nil
}
