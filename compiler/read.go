package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/pattern"
	"github.com/agentcast/agentcast/internal/schema"
)

// maxWarnings keeps a shape that repeats one slip from flooding every result.
const maxWarnings = 20

// A reader builds a Shape from the JSON layer of a spec.
type reader struct {
	shape Shape
	root  *schema.Node
	// defs are the entries of $defs, in order and by name.
	defs     []*schema.Node
	named    map[string]*schema.Node
	nodes    int
	patterns pattern.Set
}

// A scope is what a node inherits from the text around it.
type scope struct {
	at     *place
	depth  int
	closed bool
}

func (s scope) into(at *place) scope { return scope{at, s.depth + 1, s.closed} }

func (r *reader) readSpec(text string) error {
	if text == "" {
		return &Error{Problem: `the shape is empty; write one such as {"name": "string"}`}
	}
	// A comment or a fence before a JSON shape gets JSON's error, which shows the cause.
	if text[0] != '{' && text[0] != '[' && !startsWithRemark(text) {
		return r.readBareType(text)
	}
	var repeated *Error
	tree, err := jsontree.ParseReporting(text, func(path jsontree.Path) {
		if repeated == nil {
			repeated = &Error{Field: path.String(), Problem: "duplicate key; keep one of the two"}
		}
	})
	switch {
	case errors.Is(err, jsontree.ErrTooDeep):
		return &Error{Problem: limit.ErrSpecDepth.Error()}
	case err != nil:
		return r.readInlineObject(text, err)
	case repeated != nil:
		return repeated
	}
	r.shape.spec = tree.String()
	err = r.readRoot(tree)
	if looksLikeSchema(tree, err != nil) {
		const advice = "this looks like JSON Schema, not a shape; pass it as `schema` (--schema on the command line)"
		if failure, ok := errors.AsType[*Error](err); ok {
			failure.Problem += "; " + advice
		}
		r.warn("%s", advice)
	}
	return err
}

func startsWithRemark(text string) bool {
	return text[0] == '#' || text[0] == '`' || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*")
}

func (r *reader) readBareType(text string) (err error) {
	if r.shape.spec = text; text[0] == '"' && jsontree.Check(text) == nil { // a lone literal, which Compile would unquote
		r.shape.spec = jsontree.Quote(text)
	}
	r.root, err = r.readRequired(jsontree.NewString(text), scope{})
	return err
}

// readInlineObject reads a bracketed spec that is not JSON. It is a type string,
// unless it is a JSON shape with a slip in it, whose types would read as literals.
func (r *reader) readInlineObject(text string, notJSON error) error {
	err := r.readBareType(text)
	meantAsJSON := text[0] != '{' || jsontree.At(text, jsontree.SkipSpace(text, 1)) == '"'
	if err != nil && meantAsJSON || err == nil && quotesItsTypes(r.root) {
		return &Error{Problem: notJSON.Error()}
	}
	return err
}

func (r *reader) warn(format string, args ...any) {
	if len(r.shape.warnings) < maxWarnings {
		r.shape.warnings = append(r.shape.warnings, fmt.Sprintf(format, args...))
	}
}

// count admits one more node to the shape.
func (r *reader) count(s scope) *Error {
	if r.nodes++; r.nodes > limit.MaxSpecNodes {
		return &Error{Problem: limit.ErrSpecNodes.Error()}
	}
	if s.depth > limit.MaxSpecDepth {
		return s.at.errorf("%v", limit.ErrSpecDepth)
	}
	return nil
}

// isDirective reports whether a member is a directive. The original's ten type
// strings make an ordinary field under any key but $root.
func isDirective(member *jsontree.Value) bool {
	switch member.Key {
	case "$closed", "$description", "$defs":
		return !isOriginalType(member)
	}
	return member.Key == "$root"
}

func isOriginalType(v *jsontree.Value) bool {
	return v.Kind == jsontree.String &&
		slices.Contains([]string{"string", "number", "boolean", "array", "object"}, strings.TrimSuffix(v.Text, "?"))
}

func directive(object *jsontree.Value, key string) *jsontree.Value {
	if member := object.Get(key); member != nil && isDirective(member) {
		return member
	}
	return nil
}

func (r *reader) readRoot(tree *jsontree.Value) (err error) {
	s, description, err := readObjectDirectives(tree, scope{})
	if err != nil {
		return err
	}
	if defs := directive(tree, "$defs"); defs != nil {
		if err := r.readDefinitions(defs, s); err != nil {
			return err
		}
	}
	rest := &jsontree.Value{Kind: tree.Kind, Kids: slices.DeleteFunc(slices.Clone(tree.Kids), isDirective)}
	if root := directive(tree, "$root"); root != nil {
		if len(rest.Kids) > 0 {
			return s.at.field(rest.Kids[0].Key).errorf(`a shape with "$root" has no fields of its own; move this one into "$root"`)
		}
		rest = root
	}
	if r.root, err = r.readRequired(rest, s); err == nil {
		r.root.Description = cmp.Or(description, r.root.Description)
	}
	return err
}

func (r *reader) readDefinitions(defs *jsontree.Value, s scope) error {
	at := s.at.field("$defs")
	if defs.Kind != jsontree.Object {
		return at.errorf(`must be an object of named shapes, such as {"Point": {"x": "number"}}`)
	}
	r.named = map[string]*schema.Node{}
	for _, member := range defs.Kids {
		switch name := member.Key; {
		case name == "" || nameAt(name, 0) != name:
			return at.field(name).errorf("a name must start with a letter and hold only letters, digits, '_', '-' and '.'")
		case slices.Contains(canonicalNames, name) || name == "true" || name == "false":
			return at.field(name).errorf("the name is built in; choose another, such as %q", strings.ToUpper(name[:1])+name[1:])
		}
		r.named[member.Key] = &schema.Node{Name: member.Key}
		r.defs = append(r.defs, r.named[member.Key])
	}
	for i, member := range defs.Kids {
		s.at = at.field(member.Key)
		def, err := r.readRequired(member, s)
		if err != nil {
			return err
		}
		// Earlier definitions may already refer to this one, so it is filled in.
		*r.defs[i] = *def
		r.defs[i].Name = member.Key
	}
	return nil
}

// checkReferences refuses names that lead back to themselves, or on too far, without consuming input.
func (r *reader) checkReferences() error {
	if cycle := schema.FindCycle(r.defs, (*schema.Node).InPlace); cycle != nil {
		problem := fmt.Sprintf("the cycle %s consumes no input; put the reference inside a field or a list", cycle)
		return &Error{Field: cycle[0].Place.String(), Problem: problem}
	}
	isNamed := func(n *schema.Node) bool { return n.Name != "" }
	if start := schema.FindLongChain(r.defs, limit.MaxSpecDepth, isNamed); start != nil {
		return &Error{Field: start.Place.String(), Problem: limit.ErrSpecDepth.Error()}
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
	n, optional, err := r.read(v, s)
	if optional {
		return nil, s.at.errorf(`only a field can be optional; remove the "?", or write "|null" to allow null`)
	}
	return n, err
}

func (r *reader) read(v *jsontree.Value, s scope) (n *schema.Node, optional bool, err error) {
	switch v.Kind {
	case jsontree.String:
		return r.readTypeString(v.Text, s)
	case jsontree.Object:
		n, err = r.readObject(v, s)
	case jsontree.Array:
		n, err = r.readList(v, s)
	default:
		err = s.at.errorf(`%s is not a shape; write a type in quotes: "%s", or "%s" for exactly that value`,
			jsontree.Cut(v.Text, 60), v.Kind, jsontree.Cut(v.Text, 60))
	}
	return n, false, err
}

func (r *reader) readList(list *jsontree.Value, s scope) (*schema.Node, error) {
	if len(list.Kids) != 1 {
		return nil, s.at.errorf(`a list holds exactly one shape, such as ["string"]; %s`, listAdvice(list.Kids))
	}
	if err := r.count(s); err != nil {
		return nil, err
	}
	items, err := r.readRequired(list.Kids[0], s.into(s.at.item()))
	n := typedNode(schema.Array, s.at)
	n.Items = items
	return n, err
}

func (r *reader) readObject(object *jsontree.Value, s scope) (*schema.Node, error) {
	if err := r.count(s); err != nil {
		return nil, err
	}
	s, description, err := readObjectDirectives(object, s)
	if err != nil {
		return nil, err
	}
	n := typedNode(schema.Object, s.at)
	n.Closed, n.Description = s.closed, description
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

func (r *reader) readField(member *jsontree.Value, s scope) (f schema.Field, err error) {
	stem, marked := strings.CutSuffix(member.Key, "?")
	if member.Kind&jsontree.Container != 0 {
		f = schema.Field{Name: stem, Required: !marked}
		f.Node, _, err = r.read(member, s.into(s.at.field(stem)))
		return f, err
	}
	f.Name = member.Key
	at := s.at.field(f.Name)
	var optional bool
	f.Node, optional, err = r.read(member, s.into(at))
	f.Required = !optional
	if marked && stem != "" && !strings.ContainsFunc(stem, unicode.IsSpace) {
		kind, _, _ := strings.Cut(member.Text, " #")
		r.warn(`field '%s': the "?" is part of the name; for an optional field write %s: %s`, at,
			jsontree.Quote(jsontree.Cut(stem, 60)), jsontree.Quote(jsontree.Cut(strings.TrimRight(kind, "? "), 60)+"?"))
	}
	return f, err
}
