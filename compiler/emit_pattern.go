package compiler

import (
	"github.com/agentcast/agentcast/internal/dialect"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/pattern"
)

// maxSimpleRepeat is our reading of "small" ranges, for which Anthropic gives no number.
const maxSimpleRepeat = 100

func (e *emitter) pattern(d *draft, n *node) {
	compiled, _ := new(pattern.Set).Compile(n.pattern) // it was admitted
	traits := compiled.Traits()
	e.keep(e.holdsPattern(n, traits), d, n, "pattern", jsontree.NewString(traits.Text))
}

func (e *emitter) holdsPattern(n *node, traits pattern.Traits) bool {
	switch e.rules.Patterns {
	case dialect.None:
		return false
	case dialect.Partial:
		return traits.Portable && !traits.WordBoundary && !traits.UnicodeClass && traits.LargestRepeat <= maxSimpleRepeat
	}
	if !traits.Portable && !e.rules.Strict {
		e.note(n, "the pattern uses RE2 syntax that validators with JavaScript's patterns refuse or read in another way")
	}
	return traits.Portable || !e.rules.Strict
}
