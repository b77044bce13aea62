package export

import (
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/pattern"
	"github.com/agentcast/agentcast/internal/schema"
)

// maxSimpleRepeat is our reading of "small" ranges, for which Anthropic gives no number.
const maxSimpleRepeat = 100

const notPortable = "the pattern uses RE2 syntax that validators with JavaScript's patterns refuse or read in another way"

// patternText returns a pattern of n for a dialect that holds any.
func (e *emitter) patternText(n *schema.Node, p *pattern.Pattern) string {
	traits := p.Traits()
	if !traits.Portable && n.Place != nil {
		e.notes.Addf(n, notPortable)
	}
	return traits.Text
}

func (e *emitter) pattern(s *sketch, n *schema.Node) {
	e.size += len(n.Pattern.String())
	if e.rules.Patterns == Full && !e.rules.Strict {
		s.text("pattern", e.patternText(n, n.Pattern))
		return
	}
	traits := n.Pattern.Traits()
	e.keep(e.rules.holdsPattern(traits), s, n, "pattern", jsontree.NewString(traits.Text))
}

// holdsPattern reports whether a provider takes a pattern.
func (r *Rules) holdsPattern(t pattern.Traits) bool {
	// Providers turn a pattern into a grammar, and none has these.
	isRegular := t.Portable && !t.Lookaround && !t.Backreference && !t.UnicodeClass
	isSimple := !t.WordBoundary && t.LargestRepeat <= maxSimpleRepeat
	return isRegular && (r.Patterns == Full || r.Patterns == Partial && isSimple)
}

// PatternNotes returns the notes for a schema that is handed on as it was written.
func PatternNotes(model *schema.Model) (notes []schema.Note) {
	for _, n := range model.Nodes {
		isForeign := n.Pattern != nil && !isJavaScript(n.Pattern)
		hasForeignKey := slices.ContainsFunc(n.KeyPatterns, func(entry schema.KeyPattern) bool { return !isJavaScript(entry.Pattern) })
		if isForeign || hasForeignKey {
			notes = append(notes, schema.Note{Field: n.Place.String(), Message: notPortable})
		}
	}
	return notes
}

func isJavaScript(p *pattern.Pattern) bool {
	traits := p.Traits()
	return traits.Portable && traits.Text == p.String()
}
