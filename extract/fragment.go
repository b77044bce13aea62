package extract

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// isFragment reports whether the text around a candidate belongs to the same
// JSON: a closer came too early, or an opener is missing or was taken for prose.
func isFragment(c *candidate, after string) bool {
	after = after[lenient.SkipSpace(after, 0):]
	before := strings.TrimRightFunc(c.prose, lenient.IsSpace)
	next := jsontree.At(after, 0)
	switch {
	case lenient.QuotedKeyAhead(after, lenient.SkipSpace(after, len(after)-len(strings.TrimLeft(after, `,`)))):
		return true
	case strings.HasPrefix(after, `",`) && !strings.HasSuffix(before, `"`):
		return true
	case strings.HasSuffix(before, `":`) && (next == '}' || next == ','):
		return true
	case strings.HasSuffix(before, ":") && next == '}' && strings.LastIndexByte(before, '{') > strings.LastIndexByte(before, '}'):
		return true
	case strings.HasSuffix(before, ",") && (next == ']' || next == '}'):
		return true
	}
	return hasStrayCloser(after, c.Unclosed)
}

// hasStrayCloser reports whether the prose after a value closes a bracket, and reads like that value's rest.
func hasStrayCloser(after string, unclosed bool) bool {
	end := strings.IndexAny(after, "{}[]")
	if end < 0 {
		end = len(after)
	}
	rest := after[:end]
	isSmiley := strings.HasSuffix(rest, ":") || strings.HasSuffix(rest, ":-") || strings.HasSuffix(rest, ";")
	closes := end < len(after) && (after[end] == '}' || after[end] == ']') && !isSmiley
	if unclosed {
		return closes || strings.Contains(rest, `": `) && strings.Contains(rest, ",\n")
	}
	return closes && !strings.Contains(rest, "```") && (strings.HasPrefix(rest, ",") || strings.Contains(rest, `"`))
}

// misplacedCloser objects if closers were added at the end of v, yet one could
// have been due earlier: the shape would take a last element one level further out.
func (k *caster) misplacedCloser(n schema.Set, v *jsontree.Value) *Refusal {
	unclear := &Refusal{Reason: Syntax, Message: "a closing bracket is missing, and could go in more than one place; close every object and list"}
	absent := map[string]bool{}
	for n = n.Narrow(v); len(v.Kids) > 0; n = n.Narrow(v) {
		if n != nil && v.Kind == jsontree.Object {
			if slices.ContainsFunc(v.Kids, func(member *jsontree.Value) bool { return absent[member.Key] && !n.HasField(member.Key) }) {
				return unclear
			}
			for f := range n.Fields() {
				absent[f.Name] = true
			}
			for _, member := range v.Kids {
				delete(absent, member.Key)
			}
		}
		last := v.Kids[len(v.Kids)-1]
		n = n.Kid(v, len(v.Kids)-1, k.budget)
		if v.Kind == jsontree.Array && last.Kind == jsontree.Array && len(last.Kids) > 1 && (n == nil || n.Kinds()&last.Kids[len(last.Kids)-1].Kind != 0) {
			return unclear
		}
		v = last
	}
	return nil
}
