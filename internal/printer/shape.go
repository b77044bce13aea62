package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file writes the JSON layer of a shape, from simple nodes.

// ErrTooLarge is the error for a shape that could not be read back for its size.
var ErrTooLarge = fmt.Errorf("%w: written as a shape, this passes 1 MiB", limit.Err)

// A shapeWriter writes one shape. It stops by [limit.Abort].
type shapeWriter struct {
	glossary
	uses map[*schema.Node]int
	// fits reports whether a node's default matches it.
	fits  func(*schema.Node) bool
	notes schema.Notes
	size  int
}

// Shape returns a shape, as indented JSON, that accepts all that a simple node does. Each rule
// that it lacks has a note. Fits reports whether a node's default matches that node.
func Shape(root *schema.Node, fits func(*schema.Node) bool) (text string, notes []schema.Note, err error) {
	defer limit.Catch(&err)
	w := &shapeWriter{uses: countUses(root), fits: fits}
	text = string(appendIndented(nil, w.document(root), 0))
	if len(text) > limit.MaxSpecBytes {
		return "", nil, ErrTooLarge
	}
	return text, w.notes.List, nil
}

func (w *shapeWriter) document(root *schema.Node) *jsontree.Value {
	// A root that is only a reference to a type that nothing else uses is that type.
	if root.Ref != nil && root.Description == "" && w.uses[root.Ref] == 1 {
		root = root.Ref
	}
	written := w.value(root, spot{})
	isClosed := written.Kind == jsontree.Object && written.Get("$closed") != nil && root.Closed
	defs := jsontree.NewObject()
	// The list grows as it is written.
	for done := 0; done != len(w.nodes); done++ {
		def := w.nodes[done]
		defs.Add(w.names[def], w.body(def, spot{key: w.names[def], closed: isClosed}))
	}
	if written.Kind == jsontree.Array && len(defs.Kids) == 0 {
		return written
	}
	if written.Kind != jsontree.Object {
		written = jsontree.NewObject().Add("$root", written)
	}
	if len(defs.Kids) > 0 {
		written.Add("$defs", defs)
	}
	return written
}

// isNamed reports whether n is written once under $defs, and by its name here.
func (w *shapeWriter) isNamed(n *schema.Node, at spot) bool {
	isShared := w.uses[n] > 1 && !isShort(n) && n.Ref == nil
	isTooDeep := at.depth > maxNesting && n.Ref == nil && len(n.Children()) > 0
	return isShared || isTooDeep || endsOnlyAlone(n)
}

// value writes a node in a place where any JSON may stand.
func (w *shapeWriter) value(n *schema.Node, at spot) *jsontree.Value {
	if w.isNamed(n, at) {
		return jsontree.NewString(w.name(n, at.key))
	}
	return w.body(n, at)
}

// body writes a node itself, even if it has a name.
func (w *shapeWriter) body(n *schema.Node, at spot) *jsontree.Value {
	switch {
	case isJSONObject(n):
		return w.object(n, at)
	case w.isJSONList(n, at):
		w.noteLostRules(n)
		return jsontree.NewArray(w.value(n.Items, at.under(itemKey(at.key))))
	case endsOnlyAlone(n):
		return jsontree.NewString(w.ownType(n, at))
	}
	return w.described(w.ownType(n, at), n.Description)
}

var directives = []string{"$closed", "$description", "$defs", "$root"}

// isJSONObject reports whether n is an object that a JSON object of fields can say.
func isJSONObject(n *schema.Node) bool {
	isOnlyObject := n.Form() == schema.Object && !n.Never && !n.Untyped
	isOnlyFields := n.Extra == nil && (len(n.Fields) > 0 || n.Closed)
	if !isOnlyObject || !isOnlyFields {
		return false
	}
	hasDirective := slices.ContainsFunc(n.Fields, func(f schema.Field) bool { return slices.Contains(directives, f.Name) })
	// {"type": "string"} would get the warning for JSON Schema.
	looksLikeSchema := len(n.Fields) == 1 && n.Fields[0].Name == "type" && n.Fields[0].Node.IsBare()
	return !hasDirective && !looksLikeSchema
}

// isJSONList reports whether n is a plain list of objects.
func (w *shapeWriter) isJSONList(n *schema.Node, at spot) bool {
	isPlain := !n.Never && !n.Untyped && n.Prefix == nil && !n.Unique && rangeText(n.ItemCount) == ""
	holdsObjects := n.Items != nil && isJSONObject(n.Items) && !w.isNamed(n.Items, at.under(""))
	return isPlain && holdsObjects && n.Description == ""
}

func (w *shapeWriter) object(n *schema.Node, at spot) *jsontree.Value {
	w.noteLostRules(n)
	object := jsontree.NewObject()
	if n.Description != "" {
		object.Add("$description", jsontree.NewString(w.charge(n.Description)))
	}
	if n.Closed != at.closed {
		object.Add("$closed", jsontree.NewLiteral(fmt.Sprint(n.Closed)))
		at.closed = n.Closed
	}
	hasMark := func(f schema.Field) bool { return strings.HasSuffix(f.Name, "?") }
	// Where names end in "?", one more on a key could be taken for part of a name.
	marksKeys := !slices.ContainsFunc(n.Fields, hasMark)
	for _, f := range n.Fields {
		w.charge(f.Name)
		inside := at.under(f.Name)
		suffix := w.fieldSuffix(f)
		isNested := (isJSONObject(f.Node) || w.isJSONList(f.Node, inside)) && !w.isNamed(f.Node, inside)
		if isNested && marksKeys && !strings.Contains(suffix, "=") {
			object.Add(f.Name+suffix, w.body(f.Node, inside))
			continue
		}
		text, description := w.fieldType(f.Node, inside)
		if jsontree.IsNumber(text) && len(text) > 1 { // bare, it would get the warning for a sample
			text = "(" + text + ")"
		}
		object.Add(f.Name, w.described(text+suffix, description))
	}
	return object
}

// fieldType returns a field's type string, and its description unless a name has taken that along.
func (w *shapeWriter) fieldType(n *schema.Node, at spot) (text, description string) {
	text = w.typeText(n, at)
	if w.names[n] == text {
		return text, ""
	}
	return text, n.Description
}

// fieldSuffix returns what follows a field's type: its default, a "?" or nothing.
func (w *shapeWriter) fieldSuffix(f schema.Field) string {
	given := cmp.Or(f.Node.Default, f.Node.Resolved().Default)
	switch {
	case given == nil && f.Required:
		return ""
	case given == nil:
		return "?"
	case f.Required:
		w.notes.Addf(f.Node, "the default %s is left out, since it would make the field optional", shortValue(given))
		return ""
	}
	if depthOf(given) > maxNesting {
		w.notes.Addf(f.Node, "the default %s is left out, since it is nested too deeply", shortValue(given))
		return "?"
	}
	withDefault := *f.Node
	withDefault.Default = given
	if !w.fits(&withDefault) {
		w.notes.Addf(f.Node, "the default %s is left out, since it does not fit the type", shortValue(given))
		return "?"
	}
	return " = " + w.charge(literalText(given))
}

func depthOf(v *jsontree.Value) (depth int) {
	for _, kid := range v.Kids {
		depth = max(depth, 1+depthOf(kid))
	}
	return depth
}

func (w *shapeWriter) described(text, description string) *jsontree.Value {
	description = oneLine(description)
	if description != "" {
		text += " # " + w.charge(description)
	}
	return jsontree.NewString(text)
}

// charge returns a piece of the user's text, and stops the writer once there has been too much.
func (w *shapeWriter) charge(text string) string {
	w.size += len(text) + 1
	if w.size > limit.MaxSpecBytes {
		limit.Abort(ErrTooLarge)
	}
	return text
}

// appendIndented writes JSON as people lay out a shape: a member on each line, and a list's brackets around its item's.
func appendIndented(out []byte, v *jsontree.Value, depth int) []byte {
	if v.Kind == jsontree.Array {
		out = append(out, '[')
		out = appendIndented(out, v.Kids[0], depth)
		return append(out, ']')
	}
	if len(v.Kids) == 0 {
		return v.Append(out)
	}
	margin := "\n" + strings.Repeat("  ", depth)
	separator := "{"
	for _, member := range v.Kids {
		out = append(out, separator+margin+"  "+jsontree.Quote(member.Key)+": "...)
		out = appendIndented(out, member, depth+1)
		separator = ","
	}
	return append(out, margin+"}"...)
}
