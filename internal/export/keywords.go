package export

import (
	"slices"
	"strconv"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file writes the keywords of one node for a standard dialect, group by group.

func (e *emitter) valueKeywords(d *draft, n *schema.Node) {
	switch {
	case n.Untyped || n.Types == nil:
	case len(n.Types) == 1:
		d.text("type", n.Types[0])
	default:
		d.set("type", texts(n.Types))
	}
	switch {
	case n.Enum == nil:
	case len(n.Enum.Values) == 1:
		d.set("const", n.Enum.Values[0])
	default:
		d.set("enum", jsontree.NewArray(n.Enum.Values...))
	}
	for _, bound := range n.Bounds {
		if !n.IsGenerated(bound) || e.negated[n] {
			d.literal(keywordOf(bound), bound.Digits)
		}
	}
	if n.MultipleOf != "" {
		d.literal("multipleOf", n.MultipleOf)
	}
	if n.Format != "" {
		d.text("format", n.Format)
	}
	if n.Pattern != nil {
		d.text("pattern", e.patternText(n, n.Pattern))
	}
	e.keepRange(true, d, n, n.Length, "minLength", "maxLength")
}

func keywordOf(b schema.Bound) string {
	switch {
	case b.Side == schema.Lower && b.Exclusive:
		return "exclusiveMinimum"
	case b.Side == schema.Lower:
		return "minimum"
	case b.Exclusive:
		return "exclusiveMaximum"
	}
	return "maximum"
}

func (e *emitter) itemKeywords(d *draft, n *schema.Node) {
	tuple, rest := "prefixItems", "items"
	if e.rules.Before2019 && len(n.Prefix) > 0 {
		tuple, rest = "items", "additionalItems"
	}
	if len(n.Prefix) > 0 {
		d.set(tuple, e.subschemas(n.Prefix))
	}
	e.setSubschema(d, rest, n.Items)
	e.keepRange(true, d, n, n.ItemCount, "minItems", "maxItems")
	if n.Unique {
		d.literal("uniqueItems", "true")
	}
	if e.rules.Before2019 && (countsMatches(n) || n.UnevaluatedItems != nil) {
		e.noteRules(d, n, &schema.Node{Contains: n.Contains, ContainsCount: n.ContainsCount, UnevaluatedItems: n.UnevaluatedItems})
		if n.ContainsCount.Min > 0 {
			e.setSubschema(d, "contains", n.Contains)
		}
		return
	}
	e.setSubschema(d, "contains", n.Contains)
	if n.Contains != nil && n.ContainsCount.Min != 1 {
		d.literal("minContains", strconv.Itoa(n.ContainsCount.Min))
	}
	if n.ContainsCount.HasMax {
		d.literal("maxContains", strconv.Itoa(n.ContainsCount.Max))
	}
	e.setSubschema(d, "unevaluatedItems", n.UnevaluatedItems)
}

func (e *emitter) memberKeywords(d *draft, n *schema.Node) {
	properties, patterns := jsontree.NewObject(), jsontree.NewObject()
	var required []string
	for _, f := range n.Fields {
		if e.inWords && e.room == 0 {
			break
		}
		if f.Node != nil {
			properties.Add(f.Name, e.subschema(f.Node, f.Name))
		}
		if f.Required {
			required = append(required, f.Name)
		}
	}
	for _, entry := range n.KeyPatterns {
		patterns.Add(e.patternText(n, entry.Pattern), e.subschema(entry.Node, ""))
	}
	d.setIfAny("properties", properties)
	d.setIfAny("required", texts(required))
	d.setIfAny("patternProperties", patterns)
	e.setSubschema(d, "additionalProperties", n.Extra)
	if n.Closed || n.Open {
		d.literal("additionalProperties", strconv.FormatBool(n.Open))
	}
	e.setSubschema(d, "propertyNames", n.Names)
	e.keepRange(true, d, n, n.MemberCount, "minProperties", "maxProperties")
	e.dependentKeywords(d, n)
	if e.rules.Before2019 && n.UnevaluatedMembers != nil {
		e.noteRules(d, n, &schema.Node{UnevaluatedMembers: n.UnevaluatedMembers})
		return
	}
	e.setSubschema(d, "unevaluatedProperties", n.UnevaluatedMembers)
}

func (d *draft) setIfAny(keyword string, container *jsontree.Value) {
	if len(container.Kids) > 0 {
		d.set(keyword, container)
	}
}

func (e *emitter) dependentKeywords(d *draft, n *schema.Node) {
	required, schemas := jsontree.NewObject(), jsontree.NewObject()
	if e.rules.Before2019 {
		required = schemas
	}
	for _, dependent := range n.Dependents {
		keyword, value := required, texts(dependent.Required)
		if dependent.Node != nil {
			keyword, value = schemas, e.subschema(dependent.Node, "")
		}
		keyword.Add(dependent.Key, value)
	}
	// A key can come twice, from two keywords that the dialect has as one.
	for _, keyword := range []*jsontree.Value{required, schemas} {
		keyword.Kids = jsontree.MergeKeys(keyword.Kids, func(earlier, _ *jsontree.Value) {
			e.keep(false, d, n, "dependencies", jsontree.NewObject().Add(earlier.Key, earlier))
		})
	}
	if e.rules.Before2019 {
		d.setIfAny("dependencies", schemas)
		return
	}
	d.setIfAny("dependentRequired", required)
	d.setIfAny("dependentSchemas", schemas)
}

func (e *emitter) inPlaceKeywords(d *draft, n *schema.Node) {
	isLoosened := func(n *schema.Node) bool { return e.loosened[n] }
	if n.AnyOf != nil {
		e.anyOf(d, n)
	}
	// A keyword that says "no" to a loosened schema would refuse values that it should take.
	switch {
	case n.OneOf == nil:
	case !slices.ContainsFunc(n.OneOf.Written, isLoosened):
		d.set("oneOf", e.subschemas(n.OneOf.Written))
	case n.AnyOf != nil:
		e.noteRules(d, n, &schema.Node{OneOf: n.OneOf})
	default:
		d.set("anyOf", e.subschemas(n.OneOf.Written))
		e.noteOverlap(n)
	}
	if isLoosened(n.Not) {
		e.noteRules(d, n, &schema.Node{Not: n.Not})
	} else {
		e.setSubschema(d, "not", n.Not)
	}
	if isLoosened(n.If) {
		e.noteRules(d, n, &schema.Node{If: n.If, Then: n.Then, Else: n.Else})
		return
	}
	e.setSubschema(d, "if", n.If)
	e.setSubschema(d, "then", n.Then)
	e.setSubschema(d, "else", n.Else)
}

func (e *emitter) noteOverlap(n *schema.Node) {
	e.note(n, "%s cannot enforce that no more than one of the alternatives matches", e.rules.Name)
}

// anyOf writes a choice of bare types as a list of types.
func (e *emitter) anyOf(d *draft, n *schema.Node) {
	var names []string
	for _, branch := range n.AnyOf.Written {
		if n.Types != nil || !branch.IsBare() || slices.Contains(names, branch.Types[0]) {
			d.set("anyOf", e.subschemas(n.AnyOf.Written))
			return
		}
		names = append(names, branch.Types[0])
	}
	d.set("type", texts(names))
}
