package judge

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentcast/agentcast/internal/formats"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// A keywordReader reads the keywords of s into n. A test holds it complete.
type keywordReader struct {
	*reader
	n     *schema.Node
	s     *jsonschema.Schema
	scope *scope
}

func (k keywordReader) read() {
	n, s := k.n, k.s
	if s.Ref != nil && s.DraftVersion < 2019 {
		// These drafts ignore what stands beside $ref, but the library keeps some of it.
		s.Const, s.Contains, s.PropertyNames, s.If, s.Then, s.Else = nil, nil, nil, nil, nil, nil
	}
	n.Never = s.Bool != nil && !*s.Bool
	k.readWords()
	k.readTypes()
	k.readEnum()
	k.readNumbers()
	k.readText()
	k.readInPlace()
	k.readMembers()
	k.readDependents()
	k.readItems()
}

func (k keywordReader) child(s *jsonschema.Schema) *schema.Node { return k.node(s, k.scope) }

func (k keywordReader) children(schemas []*jsonschema.Schema) []*schema.Node {
	var nodes []*schema.Node
	for _, s := range schemas {
		nodes = append(nodes, k.child(s))
	}
	return nodes
}

// readWords reads from the text, since the library drops what stands beside an old draft's $ref.
func (k keywordReader) readWords() {
	if title := k.n.Written("title"); title != nil {
		k.n.Title = title.Text
	}
	if description := k.n.Written("description"); description != nil {
		k.n.Description = description.Text
	}
	k.n.Default = k.n.Written("default")
}

func (k keywordReader) readTypes() {
	if k.s.Types == nil {
		return
	}
	k.n.Types = k.s.Types.ToStrings()
	if written := k.n.Written("type"); written != nil {
		for i, name := range written.Kids {
			k.n.Types[i] = name.Text
		}
	}
}

func (k keywordReader) readEnum() {
	if k.s.Enum != nil {
		k.n.Enum = schema.NewEnum(written(k.n, "enum", k.s.Enum.Values).Kids...)
	}
	if k.s.Const == nil {
		return
	}
	constant := written(k.n, "const", *k.s.Const)
	if k.n.Enum != nil && !k.n.Enum.Has(constant) {
		k.n.Enum = schema.NewEnum()
		return
	}
	k.n.Enum = schema.NewEnum(constant)
}

func (k keywordReader) readNumbers() {
	add := func(number *big.Rat, side schema.Side, exclusive bool, keywords ...string) {
		if number != nil {
			k.n.Bounds = append(k.n.Bounds, schema.Bound{Side: side, Exclusive: exclusive, Digits: writtenDigits(k.n, number, keywords...)})
		}
	}
	// In draft 4 an exclusive bound is a flag, and its digits stand under the other keyword.
	add(k.s.Minimum, schema.Lower, false, "minimum")
	add(k.s.ExclusiveMinimum, schema.Lower, true, "exclusiveMinimum", "minimum")
	add(k.s.Maximum, schema.Upper, false, "maximum")
	add(k.s.ExclusiveMaximum, schema.Upper, true, "exclusiveMaximum", "maximum")
	if k.s.MultipleOf != nil {
		k.n.MultipleOf = writtenDigits(k.n, k.s.MultipleOf, "multipleOf")
	}
}

func rangeOf(least, most *int) (r schema.Range) {
	if least != nil {
		r.Min, r.HasMin = *least, true
	}
	if most != nil {
		r.Max, r.HasMax = *most, true
	}
	return r
}

func (k keywordReader) readText() {
	k.n.Length = rangeOf(k.s.MinLength, k.s.MaxLength)
	if compiled, ok := k.s.Pattern.(libraryPattern); ok {
		k.n.Pattern = compiled.Pattern
	}
	isIgnored := k.s.Ref != nil && k.s.DraftVersion < 2019
	if format := k.n.Written("format"); format != nil && !isIgnored {
		k.n.Format = format.Text
	}
	if k.n.Source == nil && k.s.Format != nil {
		k.n.Format = k.s.Format.Name
	}
	k.n.FormatCheck = formats.Named(k.n.Format)
}

func (k keywordReader) readInPlace() {
	n, s := k.n, k.s
	n.AllOf = k.children(s.AllOf)
	for _, target := range []*jsonschema.Schema{s.Ref, k.scope.recursiveTarget(s), k.scope.dynamicTarget(s)} {
		switch {
		case target == nil:
		case n.Ref == nil:
			n.Ref = k.target(target, k.scope)
		default:
			reference := &schema.Node{Place: n.Place, Ref: k.target(target, k.scope)}
			k.origins[reference] = &jsonschema.Schema{Location: s.Location}
			n.AllOf = append(n.AllOf, reference)
		}
	}
	if len(s.AnyOf) > 0 {
		n.AnyOf = &schema.Union{Written: k.children(s.AnyOf)}
	}
	if len(s.OneOf) > 0 {
		n.OneOf = &schema.Union{Written: k.children(s.OneOf)}
	}
	n.Not = k.child(s.Not)
	n.If, n.Then, n.Else = k.child(s.If), k.child(s.Then), k.child(s.Else)
}

// keysOf returns the keys of a keyword in their author's order.
func keysOf[V any](n *schema.Node, keyword string, compiled map[string]V) []string {
	if n.Source == nil || len(compiled) == 0 {
		return slices.Sorted(maps.Keys(compiled))
	}
	var keys []string
	for _, member := range n.Written(keyword).Kids {
		keys = append(keys, member.Key)
	}
	return keys
}

func (k keywordReader) readMembers() {
	n, s := k.n, k.s
	isRequired := make(map[string]bool, len(s.Required))
	for _, name := range s.Required {
		isRequired[name] = true
	}
	for _, name := range keysOf(n, "properties", s.Properties) {
		n.Fields = append(n.Fields, schema.Field{Name: name, Node: k.child(s.Properties[name]), Required: isRequired[name]})
	}
	for _, name := range s.Required {
		if s.Properties[name] == nil {
			n.Fields = append(n.Fields, schema.Field{Name: name, Required: true})
		}
	}
	bySource := map[string]jsonschema.Regexp{}
	for compiled := range s.PatternProperties {
		bySource[compiled.String()] = compiled
	}
	for _, source := range keysOf(n, "patternProperties", bySource) {
		compiled := bySource[source]
		n.KeyPatterns = append(n.KeyPatterns, schema.KeyPattern{Pattern: compiled.(libraryPattern).Pattern, Node: k.child(s.PatternProperties[compiled])})
	}
	switch additional := s.AdditionalProperties.(type) {
	case bool:
		n.Open, n.Closed = additional, !additional
	case *jsonschema.Schema:
		n.Extra = k.child(additional)
	}
	n.Names = k.child(s.PropertyNames)
	n.MemberCount = rangeOf(s.MinProperties, s.MaxProperties)
	n.UnevaluatedMembers = k.child(s.UnevaluatedProperties)
}

func (k keywordReader) readDependents() {
	n, s := k.n, k.s
	for _, key := range keysOf(n, "dependencies", s.Dependencies) {
		required, _ := s.Dependencies[key].([]string)
		dependent, _ := s.Dependencies[key].(*jsonschema.Schema)
		n.Dependents = append(n.Dependents, schema.Dependent{Key: key, Required: required, Node: k.child(dependent)})
	}
	for _, key := range keysOf(n, "dependentRequired", s.DependentRequired) {
		n.Dependents = append(n.Dependents, schema.Dependent{Key: key, Required: s.DependentRequired[key]})
	}
	for _, key := range keysOf(n, "dependentSchemas", s.DependentSchemas) {
		n.Dependents = append(n.Dependents, schema.Dependent{Key: key, Node: k.child(s.DependentSchemas[key])})
	}
}

func (k keywordReader) readItems() {
	n, s := k.n, k.s
	n.ItemCount = rangeOf(s.MinItems, s.MaxItems)
	tuple, _ := s.Items.([]*jsonschema.Schema)
	if n.ItemCount.HasMax && n.ItemCount.Max <= len(tuple)+len(s.PrefixItems) && n.ItemCount.Max > 0 {
		// No item can follow the tuple's, and maxItems says so more plainly than a fault for each.
		s.Items2020, s.AdditionalItems = nil, nil
	}
	n.Prefix, n.Items = k.children(s.PrefixItems), k.child(s.Items2020)
	// Before 2020-12, items is either all the items or a tuple.
	switch items := s.Items.(type) {
	case *jsonschema.Schema:
		n.Items = k.child(items)
	case []*jsonschema.Schema:
		n.Prefix = k.children(items)
	}
	switch additional := s.AdditionalItems.(type) {
	case bool:
		n.Items = &schema.Node{Place: n.Place, Never: !additional}
		n.CountsItems = !additional
		k.origins[n.Items] = &jsonschema.Schema{Location: s.Location, Bool: &additional}
	case *jsonschema.Schema:
		n.Items = k.child(additional)
	}
	n.Unique = s.UniqueItems
	n.UnevaluatedItems = k.child(s.UnevaluatedItems)
	if s.Contains != nil {
		n.Contains = k.child(s.Contains)
		n.ContainsCount = rangeOf(cmp.Or(s.MinContains, new(1)), s.MaxContains)
		n.ContainsEvaluates = s.DraftVersion >= 2020
	}
}

// written returns a keyword's value as its author wrote it, or
// inside a metaschema, whose text we do not hold, as the library decoded it.
func written(n *schema.Node, keyword string, decoded any) *jsontree.Value {
	value := n.Written(keyword)
	if value == nil {
		text, _ := jsontree.Marshal(decoded) // it was decoded from JSON
		value, _ = jsontree.Parse(string(text))
	}
	return value
}

// writtenDigits returns a number as it stands under the first of the keywords that holds one.
func writtenDigits(n *schema.Node, number *big.Rat, keywords ...string) string {
	for _, keyword := range keywords {
		if value := n.Written(keyword); value != nil && value.Kind == jsontree.Number {
			return value.Text
		}
	}
	precision, _ := number.FloatPrec()
	return number.FloatString(precision)
}
