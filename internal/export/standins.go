package export

import (
	"cmp"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// A strict dialect has three stand-ins: a key around a root, a string that holds
// JSON, and null for an absent field ([Rules.NullForAbsent]). The rules here say where each is used, both
// to the export and to the cast that undoes it. They take the nodes of a simple model.

// RootKey is the field under which a strict dialect carries a root that is not an object with fields, or a closed one.
const RootKey = "value"

// WrapsRoot reports whether an answer comes under [RootKey].
func (r *Rules) WrapsRoot(root *schema.Node) bool {
	root = root.Resolved()
	isObject := len(root.Fields) > 0 || root.Form() == schema.Object && !isFreeForm(root)
	return r.Strict && !isObject
}

// InString reports whether a value of n travels as a string holding JSON.
func (r *Rules) InString(n *schema.Node) bool {
	needsNoStandIn := r.opensContainers && n.Form() != schema.Any && !n.Untyped
	return r.Strict && isFreeForm(n) && !needsNoStandIn
}

// isFreeForm reports whether n allows keys, items or types that it does not describe one by one.
func isFreeForm(n *schema.Node) bool {
	switch n.Form() {
	case schema.Any:
		return true
	case schema.Object:
		return len(n.Fields) == 0 && (!n.Closed || n.Untyped)
	case schema.Array:
		return n.Untyped || n.Items == nil && !endsWithTuple(n)
	}
	return n.Untyped
}

// rootFor returns the node that the export has at its top.
func (e *emitter) rootFor(given *schema.Node) *schema.Node {
	switch {
	case !e.rules.Strict:
		return given
	case e.rules.WrapsRoot(given):
		e.notes.Addf(given, `%s needs an object with fields here, so the answer comes as {"%s": ...}; cast it with the same dialect`, e.rules.Name, RootKey)
		return &schema.Node{Place: given.Place, Types: []string{string(schema.Object)}, Fields: []schema.Field{{Name: RootKey, Node: given, Required: true}}}
	}
	object := *given.Resolved()
	object.Title = cmp.Or(given.Title, object.Title)
	object.Description = cmp.Or(given.Description, object.Description)
	return &object
}

func (e *emitter) stringHoldingJSON(n *schema.Node) *sketch {
	e.notes.Addf(n, "%s has no values of free form, so this comes as a string holding JSON; cast the answer with the same dialect", e.rules.Name)
	inner := withoutWords(n)
	noun := string(n.Form())
	if n.Form() == schema.Any || n.Untyped {
		noun = "value"
	}
	s := typed(schema.String)
	switch {
	case n.Form() == schema.Any && n.Unmerged == nil:
		s.remark = `Any JSON value, written out as JSON text: {"a": 1}, [1, 2], 3 or "quoted text".`
	case inner.IsBare():
		s.remark = "A JSON " + noun + ", written out as JSON text."
	default:
		s.remark = "A JSON " + noun + ", written out as JSON text, that matches this schema: " + e.standardText(inner)
	}
	return s
}

// openContainer writes an object or a list of free form as itself. Nothing in it has a stand-in, since a cast undoes none there.
func (e *emitter) openContainer(n *schema.Node) *sketch {
	s := typed(n.Form())
	if n.Form() == schema.Array { // OpenAI asks for items even so
		s.set("items", jsontree.NewObject())
	}
	if inner := withoutWords(n); !inner.IsBare() {
		s.remark = "It matches this schema: " + e.standardText(inner)
	}
	return s
}

func withoutWords(n *schema.Node) *schema.Node {
	inner := *n
	inner.Title, inner.Description, inner.Default = "", "", nil
	return &inner
}

func (e *emitter) standardText(n *schema.Node) string {
	standard := emitter{rules: &table[0], size: e.size}
	return standard.standardDocument(n, "").String()
}
