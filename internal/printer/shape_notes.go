package printer

import (
	"slices"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/pattern"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file notes the rules that a shape cannot say.

// maxShown is the most characters of a value or a pattern in a note.
const maxShown = 60

func shortValue(v *jsontree.Value) string { return chars.Cut(v.String(), maxShown) }

func shortPattern(p *pattern.Pattern) string { return "/" + chars.Cut(p.String(), maxShown) + "/" }

func (w *shapeWriter) lose(n *schema.Node, rule string) {
	w.notes.Addf(n, "a shape cannot say %s", rule)
}

// noteLostRules notes what n asks beyond its form.
func (w *shapeWriter) noteLostRules(n *schema.Node) {
	if n.Overlaps {
		w.lose(n, "that no more than one of the alternatives matches")
	}
	if n.MultipleOf != "" {
		w.lose(n, "multipleOf: "+chars.Cut(n.MultipleOf, maxShown))
	}
	if rangeText(n.MemberCount) != "" {
		w.lose(n, "the number of keys "+rangeText(n.MemberCount))
	}
	said := keyRule(n)
	for _, rules := range n.Unmerged {
		if said != nil && rules.Names.Resolved() == said {
			continue
		}
		for _, keyword := range keywordsOf(rules) {
			w.lose(n, keyword)
		}
	}
}

// keywordsOf names the rules of a node that could not be merged.
func keywordsOf(n *schema.Node) (keywords []string) {
	for _, rule := range []struct {
		keyword string
		isSet   bool
	}{
		{"an enum of lists or objects", n.Enum != nil},
		{"these bounds", n.Bounds != nil || n.Length.IsSet() || n.ItemCount.IsSet() || n.MemberCount.IsSet()},
		{"multipleOf", n.MultipleOf != ""},
		{"the format " + chars.Cut(n.Format, maxShown), n.Format != ""},
		{"these items", n.Items != nil || n.Prefix != nil || n.Unique},
		{"contains", n.Contains != nil},
		{"unevaluatedItems", n.UnevaluatedItems != nil},
		{"patternProperties", n.KeyPatterns != nil},
		{"additionalProperties", n.Extra != nil || n.Closed},
		{"propertyNames", n.Names != nil},
		{"that keys depend on each other", n.Dependents != nil},
		{"unevaluatedProperties", n.UnevaluatedMembers != nil},
		{"this anyOf", n.AnyOf != nil},
		{"this oneOf", n.OneOf != nil},
		{`"not"`, n.Not != nil},
		{`"if"`, n.If != nil},
	} {
		if rule.isSet {
			keywords = append(keywords, rule.keyword)
		}
	}
	if n.Pattern != nil {
		keywords = append(keywords, "the pattern "+shortPattern(n.Pattern))
	}
	isForbidden := func(f schema.Field) bool { return f.Node != nil && f.Node.Never }
	switch {
	case len(n.Fields) == 1 && slices.ContainsFunc(n.Fields, isForbidden):
		keywords = append(keywords, "that the key "+Quote(chars.Cut(n.Fields[0].Name, maxShown))+" is forbidden")
	case n.Fields != nil:
		keywords = append(keywords, "these properties")
	}
	return keywords
}
