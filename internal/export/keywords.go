package export

import (
	"slices"
	"strconv"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file writes the keywords of one node for a standard dialect, group by group.

func (e *emitter) valueKeywords(s *sketch, n *schema.Node) {
	switch {
	case n.Untyped || n.Types == nil:
	case len(n.Types) == 1:
		s.text("type", n.Types[0])
	default:
		s.set("type", texts(n.Types))
	}
	switch {
	case n.Enum == nil:
	case len(n.Enum.Values) == 1:
		s.set("const", n.Enum.Values[0])
	default:
		s.set("enum", jsontree.NewArray(n.Enum.Values...))
	}
	for _, bound := range n.Bounds {
		if !n.IsGenerated(bound) || e.negated[n] {
			s.literal(keywordOf(bound), bound.Digits)
		}
	}
	if n.MultipleOf != "" {
		s.literal("multipleOf", n.MultipleOf)
	}
	if n.Format != "" {
		s.text("format", n.Format)
	}
	if n.Pattern != nil {
		s.text("pattern", e.patternText(n, n.Pattern))
	}
	e.keepRange(true, s, n, n.Length, "minLength", "maxLength")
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

func (e *emitter) itemKeywords(s *sketch, n *schema.Node) {
	tuple, rest := "prefixItems", "items"
	if e.rules.Before2019 && len(n.Prefix) > 0 {
		tuple, rest = "items", "additionalItems"
	}
	if len(n.Prefix) > 0 {
		s.set(tuple, e.subschemas(n.Prefix))
	}
	e.setSubschema(s, rest, n.Items)
	e.keepRange(true, s, n, n.ItemCount, "minItems", "maxItems")
	if n.Unique {
		s.literal("uniqueItems", "true")
	}
	if e.rules.Before2019 && (countsMatches(n) || n.UnevaluatedItems != nil) {
		e.noteRules(s, n, &schema.Node{Contains: n.Contains, ContainsCount: n.ContainsCount, UnevaluatedItems: n.UnevaluatedItems})
		if n.ContainsCount.Min > 0 {
			e.setSubschema(s, "contains", n.Contains)
		}
		return
	}
	e.setSubschema(s, "contains", n.Contains)
	if n.Contains != nil && n.ContainsCount.Min != 1 {
		s.literal("minContains", strconv.Itoa(n.ContainsCount.Min))
	}
	if n.ContainsCount.HasMax {
		s.literal("maxContains", strconv.Itoa(n.ContainsCount.Max))
	}
	e.setSubschema(s, "unevaluatedItems", n.UnevaluatedItems)
}

func (e *emitter) memberKeywords(s *sketch, n *schema.Node) {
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
	s.setIfAny("properties", properties)
	s.setIfAny("required", texts(required))
	s.setIfAny("patternProperties", patterns)
	e.setSubschema(s, "additionalProperties", n.Extra)
	if n.Closed || n.Open {
		s.literal("additionalProperties", strconv.FormatBool(n.Open))
	}
	e.setSubschema(s, "propertyNames", n.Names)
	e.keepRange(true, s, n, n.MemberCount, "minProperties", "maxProperties")
	e.dependentKeywords(s, n)
	if e.rules.Before2019 && n.UnevaluatedMembers != nil {
		e.noteRules(s, n, &schema.Node{UnevaluatedMembers: n.UnevaluatedMembers})
		return
	}
	e.setSubschema(s, "unevaluatedProperties", n.UnevaluatedMembers)
}

func (s *sketch) setIfAny(keyword string, container *jsontree.Value) {
	if len(container.Kids) > 0 {
		s.set(keyword, container)
	}
}

func (e *emitter) dependentKeywords(s *sketch, n *schema.Node) {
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
			e.keep(false, s, n, "dependencies", jsontree.NewObject().Add(earlier.Key, earlier))
		})
	}
	if e.rules.Before2019 {
		s.setIfAny("dependencies", schemas)
		return
	}
	s.setIfAny("dependentRequired", required)
	s.setIfAny("dependentSchemas", schemas)
}

func (e *emitter) inPlaceKeywords(s *sketch, n *schema.Node) {
	isLoosened := func(n *schema.Node) bool { return e.loosened[n] }
	if n.AnyOf != nil {
		e.anyOf(s, n)
	}
	// A keyword that says "no" to a loosened schema would refuse values that it should take.
	switch {
	case n.OneOf == nil:
	case !slices.ContainsFunc(n.OneOf.Written, isLoosened):
		s.set("oneOf", e.subschemas(n.OneOf.Written))
	case n.AnyOf != nil:
		e.noteRules(s, n, &schema.Node{OneOf: n.OneOf})
	default:
		s.set("anyOf", e.subschemas(n.OneOf.Written))
		e.noteOverlap(n)
	}
	if isLoosened(n.Not) {
		e.noteRules(s, n, &schema.Node{Not: n.Not})
	} else {
		e.setSubschema(s, "not", n.Not)
	}
	if isLoosened(n.If) {
		e.noteRules(s, n, &schema.Node{If: n.If, Then: n.Then, Else: n.Else})
		return
	}
	e.setSubschema(s, "if", n.If)
	e.setSubschema(s, "then", n.Then)
	e.setSubschema(s, "else", n.Else)
}

func (e *emitter) noteOverlap(n *schema.Node) {
	e.notes.Addf(n, "%s cannot enforce that no more than one of the alternatives matches", e.rules.Name)
}

// anyOf writes a choice of bare types as a list of types.
func (e *emitter) anyOf(s *sketch, n *schema.Node) {
	var names []string
	for _, branch := range n.AnyOf.Written {
		if n.Types != nil || !branch.IsBare() || slices.Contains(names, branch.Types[0]) {
			s.set("anyOf", e.subschemas(n.AnyOf.Written))
			return
		}
		names = append(names, branch.Types[0])
	}
	s.set("type", texts(names))
}
