package compiler

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/dialect"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// Inlined definitions can double an export at each level, so its size and depth are capped.
const (
	maxExportBytes = 4 << 20
	maxExportDepth = 200
)

// An emitter writes a shape as a schema. Everything that differs between dialects is in rules.
type emitter struct {
	rules *dialect.Rules
	shape *Shape
	notes []Note
	noted map[Note]bool
	err   *Error

	size, depth int
	used        usage
}

// A draft is a schema under construction.
type draft struct {
	*jsontree.Value
	// unheld are the keywords that move into the description.
	unheld []string
	remark string
}

func newDraft() *draft { return &draft{Value: jsontree.NewObject()} }

func typed(name form) *draft { return newDraft().text("type", string(name)) }

func (d *draft) set(keyword string, value *jsontree.Value) *draft {
	d.Add(keyword, value)
	return d
}

func (d *draft) text(keyword, text string) *draft { return d.set(keyword, jsontree.NewString(text)) }

func (d *draft) literal(keyword, text string) *draft {
	return d.set(keyword, jsontree.NewLiteral(text))
}

func (e *emitter) fail(err *Error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *emitter) note(n *node, format string, args ...any) {
	note := Note{n.at.String(), fmt.Sprintf(format, args...)}
	if e.noted == nil {
		e.noted = map[Note]bool{}
	}
	if !e.noted[note] {
		e.noted[note], e.notes = true, append(e.notes, note)
	}
}

// keep writes a keyword if the dialect holds it, and otherwise moves it into the description.
func (e *emitter) keep(held bool, d *draft, n *node, keyword string, value *jsontree.Value) {
	if held {
		d.set(keyword, value)
		return
	}
	rule := keyword + ": " + value.String()
	d.unheld = append(d.unheld, rule)
	e.note(n, "%s cannot enforce %s; it is in the description", e.rules.Name, jsontree.Cut(rule, 100))
}

// children lists the nodes inside n that the export spells out as schemas.
func (e *emitter) children(n *node) []*node {
	if e.inString(n) {
		return nil
	}
	return n.children()
}

func (e *emitter) document() *jsontree.Value { return e.documentOf(e.rootNode(), e.rules.URI) }

func (e *emitter) documentOf(root *node, uri string) *jsontree.Value {
	defs := reachable(root, e.children)
	if e.checkRecursion(defs); e.err != nil {
		return nil
	}
	document := jsontree.NewObject()
	if uri != "" {
		document.Add("$schema", jsontree.NewString(uri))
	}
	d := e.draft(root)
	if root.form == formRef {
		d = e.shield(d)
	}
	document.Kids = append(document.Kids, e.finish(d, root.description).Kids...)
	if len(defs) > 0 && e.rules.Defs != "" {
		named := jsontree.NewObject()
		for _, def := range defs {
			named.Add(def.name, e.schema(def.node))
			e.countName(def.node, def.name)
		}
		document.Add(e.rules.Defs, named)
	}
	e.checkDepth(root)
	return document
}

func (e *emitter) schema(n *node) *jsontree.Value { return e.finish(e.draft(n), n.description) }

// shield wraps a $ref in the dialects that ignore or refuse its siblings.
func (e *emitter) shield(d *draft) *draft {
	if e.rules.RefWrapper == "" || d.Get("$ref") == nil {
		return d
	}
	return newDraft().set(e.rules.RefWrapper, jsontree.NewArray(d.Value))
}

// finish gives a draft its description: the author's, then what the dialect could not hold.
func (e *emitter) finish(d *draft, description string) *jsontree.Value {
	paragraphs := []string{description, d.remark}
	if len(d.unheld) > 0 {
		paragraphs = append(paragraphs, "{"+strings.Join(d.unheld, ", ")+"}")
	}
	description = strings.Join(slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" }), "\n\n")
	if description == "" {
		return d.Value
	}
	e.size += len(description)
	d = e.shield(d)
	at := slices.IndexFunc(d.Kids, func(keyword *jsontree.Value) bool { return keyword.Key == "properties" })
	if at < 0 {
		at = len(d.Kids)
	}
	d.Kids = slices.Insert(d.Kids, at, jsontree.NewString(description).Named("description"))
	return d.Value
}

// draft writes all of n but its description.
func (e *emitter) draft(n *node) *draft {
	e.size, e.depth = e.size+32+len(n.pattern)+len(n.min.digits)+len(n.max.digits), e.depth+1
	defer func() { e.depth-- }()
	if e.size > maxExportBytes || e.depth > maxExportDepth {
		e.fail(n.at.errorf("limit exceeded: with its $defs written out for %s, the schema passes 4 MiB or %d levels; use 2020-12, or a smaller shape",
			e.rules.Name, maxExportDepth))
	}
	switch {
	case e.err != nil:
		return newDraft()
	case e.inString(n):
		return e.stringHoldingJSON(n)
	}
	switch n.form {
	case formAny:
		return newDraft()
	case formRef:
		return e.reference(n)
	case formUnion, formEnum, formNull:
		return e.choice(n, false)
	case formObject:
		return e.object(n)
	case formArray:
		return e.list(n)
	case formString:
		return e.text(n)
	}
	return e.number(n)
}

func (e *emitter) reference(n *node) *draft {
	if e.rules.Defs != "" {
		return newDraft().text("$ref", "#/"+e.rules.Defs+"/"+url.PathEscape(n.target.name))
	}
	d := e.draft(n.target.node)
	d.remark = cmp.Or(n.target.node.description, d.remark)
	return d
}

func (e *emitter) object(n *node) *draft {
	d := typed(formObject)
	properties, required := jsontree.NewObject(), jsontree.NewArray()
	for _, f := range n.fields {
		e.size += 2 * len(f.name)
		if f.optional && e.rules.NullForAbsent {
			properties.Add(f.name, e.finish(e.choice(f.node, true), f.node.description))
		} else {
			properties.Add(f.name, e.schema(f.node))
		}
		if !f.optional || e.rules.NullForAbsent {
			required.Kids = append(required.Kids, jsontree.NewString(f.name))
		}
		e.countField(f)
	}
	if len(n.fields) > 0 || e.rules.Strict {
		d.set("properties", properties)
	}
	if len(required.Kids) > 0 || e.rules.NullForAbsent {
		d.set("required", required)
	}
	switch {
	case n.values != nil:
		d.set("additionalProperties", e.schema(n.values))
	case n.closed || e.rules.Strict:
		d.literal("additionalProperties", "false")
	}
	return d
}

func (e *emitter) list(n *node) *draft {
	d := typed(formArray)
	switch {
	case n.items != nil:
		d.set("items", e.schema(n.items))
	case e.rules.Nullable:
		d.set("items", jsontree.NewObject())
	}
	if e.rules.ListLength == dialect.Partial && n.min.digits != "" && n.min.digits != "0" {
		d.literal("minItems", "1")
		if n.min.digits == "1" {
			n = &node{at: n.at, max: n.max}
		}
	}
	e.lengths(e.rules.ListLength, d, n, "minItems", "maxItems")
	return d
}

func (e *emitter) lengths(support dialect.Support, d *draft, n *node, least, most string) {
	if n.min.digits != "" && n.min.digits != "0" {
		e.keep(support == dialect.Full, d, n, least, jsontree.NewLiteral(n.min.digits))
	}
	if n.max.digits != "" {
		e.keep(support == dialect.Full, d, n, most, jsontree.NewLiteral(n.max.digits))
	}
}

func (e *emitter) text(n *node) *draft {
	d := typed(formString)
	if n.format != "" {
		e.keep(e.rules.Formats == nil || slices.Contains(e.rules.Formats, n.format), d, n, "format", jsontree.NewString(n.format))
	}
	if n.pattern != "" {
		e.pattern(d, n)
	}
	e.lengths(e.rules.StringLength, d, n, "minLength", "maxLength")
	return d
}

// number also writes booleans, which have no bounds.
func (e *emitter) number(n *node) *draft {
	d := typed(n.form)
	e.bound(d, n, n.min, "minimum", "exclusiveMinimum", 1)
	e.bound(d, n, n.max, "maximum", "exclusiveMaximum", -1)
	return d
}

func (e *emitter) bound(d *draft, n *node, b bound, inclusive, exclusive string, inward int64) {
	if b.digits == "" {
		return
	}
	value := jsontree.NewLiteral(b.digits)
	switch support := e.rules.Numbers; {
	case !b.exclusive:
		e.keep(support != dialect.None, d, n, inclusive, value)
	case support == dialect.Flagged:
		d.set(inclusive, value).literal(exclusive, "true")
	case support == dialect.Partial && n.form == formInteger && jsontree.ParseDecimal(b.digits).Size() < jsontree.MaxDigits:
		d.literal(inclusive, b.innermostInteger(inward).String())
	case support == dialect.Partial:
		e.keep(false, d.set(inclusive, value), n, exclusive, value)
	default:
		e.keep(support == dialect.Full, d, n, exclusive, value)
	}
}
