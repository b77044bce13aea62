package infer

import (
	"cmp"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file turns summaries into a schema. docs/inferring.md gives its rules.

// A builder makes one schema, and leaves the summaries as they are.
type builder struct {
	// scratch owns the summaries that are merged on the way.
	scratch *Samples
	// deepest is the depth from which lists and objects are left open.
	deepest     int
	nodes, text int
}

func (b *builder) isFull() bool { return b.nodes > maxNodes || b.text > maxText }

func (b *builder) typed(form schema.Form) *schema.Node {
	b.nodes++
	return &schema.Node{Types: []string{string(form)}}
}

func choice(branches []*schema.Node) *schema.Node {
	if len(branches) == 1 {
		return branches[0]
	}
	return &schema.Node{AnyOf: &schema.Union{Written: branches}}
}

func (b *builder) node(m *summary, depth int) *schema.Node {
	looksInside := depth < b.deepest && !b.isFull()
	var branches []*schema.Node
	switch {
	case looksInside && m.objects != nil:
		branches = b.objects(m.objects, depth)
	case m.kinds&jsontree.Object != 0:
		branches = append(branches, b.typed(schema.Object))
	}
	if m.kinds&jsontree.Array != 0 {
		list := b.typed(schema.Array)
		if looksInside && m.items != nil {
			list.Items = b.node(m.items, depth+1)
		}
		branches = append(branches, list)
	}
	if m.kinds&jsontree.String != 0 {
		branches = append(branches, b.string(&m.texts))
	}
	switch {
	case m.hasFraction:
		branches = append(branches, b.typed(schema.Number))
	case m.kinds&jsontree.Number != 0:
		branches = append(branches, b.typed(schema.Integer))
	}
	if m.kinds&jsontree.Boolean != 0 {
		branches = append(branches, b.typed(schema.Boolean))
	}
	if m.kinds&jsontree.Null != 0 {
		branches = append(branches, b.typed(schema.Null))
	}
	return choice(branches)
}

func (b *builder) string(t *texts) *schema.Node {
	for i, format := range knownFormats {
		if t.mayBe(i) {
			n := b.typed(schema.String)
			n.Format = format.Name
			n.FormatCheck = format
			return n
		}
	}
	if !t.isEnum() {
		return b.typed(schema.String)
	}
	labels := make([]label, len(t.values))
	for i, value := range t.values {
		labels[i] = label{jsontree.String, value.text}
	}
	return b.literals(labels)
}

// isEnum reports whether a few words repeat so often that a new one is unlikely.
func (t *texts) isEnum() bool {
	const mostValues, leastUses, leastSamples, leastForOne = 12, 3, 8, 20
	distinct := len(t.values)
	needed := max(leastSamples, leastUses*distinct)
	if distinct == 1 {
		needed = leastForOne
	}
	if t.isOpen || distinct > mostValues || t.count < needed {
		return false
	}
	seenOnce := 0
	for _, value := range t.values {
		if strings.Count(value.text, " ") > 2 { // a sentence
			return false
		}
		if value.count == 1 {
			seenOnce++
		}
	}
	// The share of values that were seen once estimates the chance that the next is new.
	return 20*seenOnce <= t.count
}

func (b *builder) literals(labels []label) *schema.Node {
	enum := schema.NewEnum()
	for _, l := range labels {
		b.nodes++
		b.text += len(l.text)
		enum.Add(&jsontree.Value{Kind: l.kind, Text: l.text})
	}
	return &schema.Node{Enum: enum}
}

// objects returns one object, or the branches of a tagged union.
func (b *builder) objects(o *objects, depth int) (branches []*schema.Node) {
	var best split
	if len(o.tags) > 0 {
		best = slices.MaxFunc(o.splits(), compareSplits)
	}
	if !best.isProven {
		return []*schema.Node{b.object(b.joined(o.groups, depth), depth)}
	}
	tag := o.tags[best.position]
	for _, cases := range best.branches() {
		var groups []*group
		var labels []label
		for _, c := range cases {
			groups = append(groups, c.groups...)
			labels = append(labels, c.label)
		}
		n := b.object(b.joined(groups, depth), depth)
		if at := n.FieldIndex(tag); at >= 0 { // a map has none
			n.Fields[at].Node = b.literals(labels)
		}
		branches = append(branches, n)
	}
	return branches
}

// joined returns one group for the objects of several. It may be one of them.
func (b *builder) joined(groups []*group, depth int) *group {
	if len(groups) == 1 {
		return groups[0]
	}
	all := &group{}
	for _, g := range groups {
		b.scratch.mergeGroup(all, g, depth)
	}
	return all
}

func (b *builder) object(g *group, depth int) *schema.Node {
	n := b.typed(schema.Object)
	if g.members != nil || g.hasDataForKeys() {
		asMap := &group{}
		b.scratch.makeMap(asMap, depth)
		b.scratch.mergeGroup(asMap, g, depth)
		n.Extra = b.node(asMap.members, depth+1)
		return n
	}
	for _, f := range g.fields {
		b.text += len(f.key)
		n.Fields = append(n.Fields, schema.Field{Name: f.key, Node: b.node(&f.summary, depth+1), Required: f.count == g.count})
	}
	return n
}

// dataKey matches the keys that nobody would give a field: numbers, dates, ids, addresses and paths.
var dataKey = regexp.MustCompile(`^-?\d|\d{3}|[_:-]\d+$|.@.|^[^@]*/|^[0-9a-f]{8}-`)

// hasDataForKeys reports whether a group's keys are values in their own right.
func (g *group) hasDataForKeys() bool {
	if len(g.fields) < 2 {
		return false
	}
	var kinds jsontree.Kind
	uses, commonest := 0, 0
	areData := true
	for _, f := range g.fields {
		kinds |= f.kinds &^ jsontree.Null
		uses += f.count
		commonest = max(commonest, f.count)
		areData = areData && dataKey.MatchString(f.key)
	}
	const fewObjects, severalKeys, manyKeys = 3, 6, 30
	haveOneKind := bits.OnesCount(uint(kinds)) <= 1
	switch {
	case areData:
		return true
	case !haveOneKind || len(g.fields) < severalKeys:
		return false
	case g.count < fewObjects:
		// Two rows of a wide table have the same keys.
		areRepeated := uses == 2*len(g.fields)
		return !areRepeated && (len(g.fields) >= manyKeys || g.holdsLikeRecords())
	}
	// An object has under half of the keys on average, and none is in nearly all.
	return 2*uses <= g.count*len(g.fields) && 5*commonest <= 4*g.count
}

// holdsLikeRecords reports whether all values of a group are objects with the same keys, and more than one.
func (g *group) holdsLikeRecords() bool {
	var first *group
	for _, f := range g.fields {
		if f.objects == nil {
			return false
		}
		for _, record := range f.objects.groups {
			first = cmp.Or(first, record)
			isNew := func(inner *field) bool { return first.byKey[inner.key] == nil }
			if len(record.fields) != len(first.fields) || slices.ContainsFunc(record.fields, isNew) {
				return false
			}
		}
	}
	return len(first.fields) > 1
}
