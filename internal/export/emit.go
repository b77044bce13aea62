package export

import (
	"cmp"
	"slices"

	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file writes simple nodes, for the dialects that hold only some keywords.

// Inlined definitions can double an export at each level, so its size and depth are capped.
const (
	maxExportBytes = 4 << 20
	maxExportDepth = 200
)

func (e *emitter) simpleDocument(given *schema.Node) *jsontree.Value {
	if given.Never {
		e.failf(given, "no value matches this schema, so there is nothing to export; look for rules that exclude each other")
	}
	if e.isTool {
		given = e.argumentsRoot(given)
	}
	root := e.rootFor(given)
	defs := definitions(root, e.children)
	e.checkRecursion(defs)
	document := e.document(e.rules.URI, root, defs, e.sketch)
	e.checkDepth(root, given)
	if e.isTool && document.Get("type") == nil { // a provider asks for it even beside a union or a reference
		document.Kids = slices.Insert(document.Kids, 0, typed(schema.Object).Kids...)
	}
	return document
}

// children lists the nodes inside n that the export spells out as schemas.
func (e *emitter) children(n *schema.Node) []*schema.Node {
	if e.rules.Strict && isFreeForm(n) {
		return nil
	}
	children := n.Children()
	if e.rules.Strict && n.Extra != nil { // the object is closed
		return children[:len(children)-1]
	}
	return children
}

func (e *emitter) schema(n *schema.Node) *jsontree.Value {
	return e.finish(e.sketch(n), n, "")
}

// sketch writes all of n but its words.
func (e *emitter) sketch(n *schema.Node) *sketch {
	defer e.descend(n)()
	if e.rules.InString(n) {
		return e.stringHoldingJSON(n)
	}
	if e.rules.opensContainers && isFreeForm(n) {
		return e.openContainer(n)
	}
	s := e.ofForm(n)
	if n.Untyped {
		e.dropType(s, n)
	}
	e.noteUnmerged(s, n)
	return s
}

// descend counts a node against the caps, and returns the way back up.
func (e *emitter) descend(n *schema.Node) (ascend func()) {
	const nodeBytes = 32
	e.size += nodeBytes
	e.depth++
	if e.size > maxExportBytes || e.depth > maxExportDepth {
		e.failf(n, "limit exceeded: with its $defs written out for %s, the schema passes 4 MiB or %d levels; use 2020-12, or a smaller shape",
			e.rules.Name, maxExportDepth)
	}
	return func() { e.depth-- }
}

func (e *emitter) noteUnmerged(s *sketch, n *schema.Node) {
	if n.Overlaps {
		e.noteOverlap(n)
	}
	for _, rules := range n.Unmerged {
		e.noteRules(s, n, rules)
	}
}

func (e *emitter) ofForm(n *schema.Node) *sketch {
	switch n.Form() {
	case schema.Any:
		return newSketch()
	case schema.Reference:
		return e.simpleReference(n)
	case schema.Choice, schema.Literals, schema.Null:
		return e.choice(n, false)
	case schema.Object:
		return e.object(n)
	case schema.Array:
		return e.list(n)
	case schema.String:
		return e.text(n)
	}
	return e.number(n)
}

// dropType takes out a type that only the keywords implied, where the dialect can do without.
func (e *emitter) dropType(s *sketch, n *schema.Node) {
	if e.rules.Strict {
		e.notes.Addf(n, `it has fields but no type, so %s is told that it is an object; add "type": "object"`, e.rules.Name)
		return
	}
	s.Kids = s.Kids[1:]
}

func (e *emitter) simpleReference(n *schema.Node) *sketch {
	if e.rules.Defs != "" {
		return e.refTo(n.Ref)
	}
	s := e.sketch(n.Ref)
	s.remark = cmp.Or(n.Ref.Description, s.remark)
	return s
}

func (e *emitter) object(n *schema.Node) *sketch {
	s := typed(schema.Object)
	properties := jsontree.NewObject()
	var required []string
	for _, f := range n.Fields {
		e.size += 2 * len(f.Name)
		key := cmp.Or(e.respelt[f.Name], f.Name)
		properties.Add(key, e.field(f, key))
		if f.Required || e.rules.NullForAbsent {
			required = append(required, key)
		}
		e.countField(f)
	}
	if e.rules.RequiredFirst {
		e.noteOrder(n)
	}
	if len(n.Fields) > 0 || e.rules.Strict {
		s.set("properties", properties)
	}
	if len(required) > 0 || e.rules.NullForAbsent {
		s.set("required", texts(required))
	}
	switch {
	case n.Closed || e.rules.Strict:
		s.literal("additionalProperties", "false")
		if n.Extra != nil {
			e.notes.Addf(n, "%s closes this object, so it can have only its declared fields; put the other members under a field of their own", e.rules.Name)
		}
	case n.Extra != nil:
		s.set("additionalProperties", e.schema(n.Extra))
	}
	e.keepRange(e.rules.holds("minProperties"), s, n, n.MemberCount, "minProperties", "maxProperties")
	return s
}

// field writes the schema of a field that stands under the key.
func (e *emitter) field(f schema.Field, key string) *jsontree.Value {
	write := e.sketch
	if !f.Required && e.rules.NullForAbsent {
		write = e.nullable
	}
	s := write(f.Node)
	if key != f.Name {
		s.describe("name", jsontree.NewString(f.Name))
		e.notes.Addf(f.Node, "%s refuses the key %.64q, so it is sent as %q; cast the calls with the same dialect", e.rules.Name, f.Name, key)
	}
	return e.finish(s, f.Node, f.Name)
}

// noteOrder warns of the first optional field that comes before a required one.
func (e *emitter) noteOrder(object *schema.Node) {
	at := slices.IndexFunc(object.Fields, func(f schema.Field) bool { return !f.Required })
	if at >= 0 && slices.ContainsFunc(object.Fields[at:], func(f schema.Field) bool { return f.Required }) {
		e.notes.Addf(object.Fields[at].Node, "%s's models can skip an optional field that comes before a required one; list the required fields first", e.rules.Name)
	}
}

func (e *emitter) list(n *schema.Node) *sketch {
	s := typed(schema.Array)
	switch {
	case len(n.Prefix) > 0:
		e.tuple(s, n)
	case n.Items != nil:
		s.set("items", e.schema(n.Items))
	case e.rules.Nullable:
		s.set("items", jsontree.NewObject())
	}
	count := n.ItemCount
	if e.rules.ListLength == Partial && count.Min > 0 {
		s.literal("minItems", "1")
		if count.Min == 1 {
			count.Min = 0
		}
	}
	e.keepRange(e.rules.ListLength == Full, s, n, count, "minItems", "maxItems")
	if n.Unique {
		e.keep(e.rules.holds("uniqueItems"), s, n, "uniqueItems", jsontree.NewLiteral("true"))
	}
	return s
}

// tuple writes prefixItems, or where there is none, a list whose items may be any of the tuple's.
func (e *emitter) tuple(s *sketch, n *schema.Node) {
	items := jsontree.NewArray()
	for _, item := range n.Prefix {
		items.Kids = append(items.Kids, e.schema(item))
	}
	if e.rules.holds("prefixItems") {
		s.set("prefixItems", items)
		if n.Items != nil {
			s.set("items", e.schema(n.Items))
		}
		return
	}
	switch {
	case n.Items != nil:
		items.Kids = append(items.Kids, e.schema(n.Items))
	case !endsWithTuple(n):
		items.Kids = []*jsontree.Value{jsontree.NewObject()}
	}
	items.Kids = distinctValues(items.Kids)
	if len(items.Kids) == 1 {
		s.set("items", items.Kids[0])
	} else {
		s.set("items", jsontree.NewObject().Add("anyOf", items))
	}
	isPlainList := len(items.Kids) == 1 && (n.Items != nil || endsWithTuple(n))
	if !isPlainList {
		e.noteRules(s, n, &schema.Node{Prefix: n.Prefix, Items: n.Items})
	}
}

// endsWithTuple reports whether a list can have no items beyond those of its tuple.
func endsWithTuple(n *schema.Node) bool {
	return len(n.Prefix) > 0 && n.ItemCount.HasMax && n.ItemCount.Max <= len(n.Prefix)
}

func distinctValues(values []*jsontree.Value) []*jsontree.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(values, func(v *jsontree.Value) bool {
		text := v.String()
		isRepeat := seen[text]
		seen[text] = true
		return isRepeat
	})
}

func (e *emitter) text(n *schema.Node) *sketch {
	s := typed(schema.String)
	switch format := jsontree.NewString(n.Format); {
	case n.Format == "":
	case e.rules.Formats == nil || slices.Contains(e.rules.Formats, n.Format):
		s.set("format", format)
	case n.FormatCheck == nil: // nothing asserts it, so no rule is lost
		s.describe("format", format)
	default:
		e.keep(false, s, n, "format", format)
	}
	if n.Pattern != nil {
		e.pattern(s, n)
	}
	e.keepRange(e.rules.StringLength == Full, s, n, n.Length, "minLength", "maxLength")
	return s
}

// number also writes booleans, which have no bounds.
func (e *emitter) number(n *schema.Node) *sketch {
	s := typed(n.Form())
	for _, bound := range n.Bounds {
		e.size += len(bound.Digits)
		e.bound(s, n, bound)
	}
	if n.MultipleOf != "" {
		e.keep(e.rules.holds("multipleOf"), s, n, "multipleOf", jsontree.NewLiteral(n.MultipleOf))
	}
	return s
}

func (e *emitter) bound(s *sketch, n *schema.Node, b schema.Bound) {
	keyword, inclusive := keywordOf(b), keywordOf(schema.Bound{Side: b.Side})
	value := jsontree.NewLiteral(b.Digits)
	isPlainInteger := n.Form() == schema.Integer && decimal.Parse(b.Digits).Size() < decimal.MaxDigits
	switch support := e.rules.Numbers; {
	case !b.Exclusive:
		e.keep(support != None, s, n, keyword, value)
	case support == Flagged:
		s.set(inclusive, value).literal(keyword, "true")
	case support == Partial && isPlainInteger:
		s.literal(inclusive, b.InnermostInteger().String())
	case support == Partial:
		s.set(inclusive, value)
		e.keep(false, s, n, keyword, value)
	default:
		e.keep(support == Full, s, n, keyword, value)
	}
}
