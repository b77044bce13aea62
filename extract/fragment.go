package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/calltext"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/extract/internal/words"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file keeps a part of a value from being returned as the whole.

// lacksPart reports whether the text around a candidate belongs to the same
// JSON: a closer came too early, or an opener is missing or was taken for prose.
func (c *candidate) lacksPart() bool {
	after := c.After[lenient.SkipSpace(c.After, 0):]
	before := strings.TrimRightFunc(c.Before, lenient.IsSpace)
	afterComma := strings.TrimLeft(after, ",")
	next := chars.At(after, 0)
	followsKey := strings.HasSuffix(before, `":`) || strings.HasSuffix(before, "':")
	switch {
	case lenient.QuotedKeyAhead(afterComma, lenient.SkipSpace(afterComma, 0)):
		return true // {"a": 1}, "b": 2
	case strings.HasPrefix(after, `",`) && !strings.HasSuffix(before, `"`):
		return true // {"a": "{"}", …
	case mayEndInString(c.span(), c.After) && !strings.HasSuffix(before, `"`):
		return true // {"a": "x = "}" + y"}
	case followsKey && (next == '}' || next == ','):
		return true // "b": {"a": 1}}
	case followsKey && leavesBraceOpen(before):
		return true // an object with a mark such as > before each line
	case strings.HasSuffix(before, ":") && next == '}' && leavesBraceOpen(before):
		return true // {my key: {"a": 1}}
	case strings.HasSuffix(before, ",") && (next == ']' || next == '}'):
		return true // 1, {"a": 1}]
	}
	return hasStrayCloser(after, c.Unclosed)
}

// mayEndInString reports whether the quote and the closers that end a value may be text in its last string.
// Then a later quote before a closer is the real end.
func mayEndInString(value, after string) bool {
	body, endsWithString := strings.CutSuffix(strings.TrimRight(value, "}] \t\r\n"), `"`)
	if !endsWithString {
		return false
	}
	// Prose and other values start after a space, a mark or a fence.
	goesOnAtOnce := after != "" && strings.IndexByte("\"\\);:", after[0]) >= 0
	opensQuotation := strings.IndexByte(" (=[{,+", body[len(body)-1]) >= 0
	return (goesOnAtOnce || opensQuotation) && quoteBeforeCloser.MatchString(after) && !startsAnew(after)
}

var quoteBeforeCloser = regexp.MustCompile(`"\s*(?:[\]}]|,\s*"[^"]*":)`)

// startsAnew reports whether a fence or a tag closes right after a value.
func startsAnew(after string) bool {
	after = strings.TrimSpace(after)
	return strings.HasPrefix(after, "```") || strings.HasPrefix(after, "</")
}

func leavesBraceOpen(text string) bool {
	return strings.LastIndexByte(text, '{') > strings.LastIndexByte(text, '}')
}

// hasStrayCloser reports whether the prose after a value closes a bracket, and reads like that value's rest.
func hasStrayCloser(after string, unclosed bool) bool {
	end := strings.IndexAny(after, "{}[]")
	if end < 0 {
		end = len(after)
	}
	rest := after[:end]
	isSmiley := strings.HasSuffix(rest, ":") || strings.HasSuffix(rest, ":-") || strings.HasSuffix(rest, ";")
	bracket := chars.At(after, end)
	closes := (bracket == '}' || bracket == ']') && !isSmiley
	if unclosed {
		hasMembers := strings.Contains(rest, `": `) && strings.Contains(rest, ",\n")
		return closes || hasMembers
	}
	// A closer alone is only one too many.
	holdsData := strings.HasPrefix(rest, ",") || strings.Contains(rest, `"`)
	return closes && holdsData && !strings.Contains(rest, "```")
}

// admitsCut reports whether the prose after a value that was not closed says that there was more to it.
func admitsCut(after string) bool {
	const nearby = 200
	prose, _, _ := strings.Cut(after[:min(len(after), nearby)], "{")
	return words.In(prose).Any(words.Unfinished)
}

// neighboursCost is the steps of reading the lines around a value.
const neighboursCost = 5000

// isOneField reports whether a candidate is one argument or field of an answer that is not written as JSON.
func (c *candidate) isOneField(t *target) bool {
	if c.IsWhole {
		return false
	}
	if c.IsOneArgument() {
		return true
	}
	label := c.Label()
	// In 'answer: {"answer": 1}' the label only leads in.
	if label == "" || c.Value.Get(label) != nil {
		return false
	}
	fields := schema.Set(t.objects().Possible())
	if fields.HasField(label) && fields.Member(label, t.budget).Kinds()&c.Value.Kind != 0 {
		return true
	}
	// In "name: save⏎arguments: {…}" the other line names the tool.
	if calltext.IsArgumentsKey(label) {
		return false
	}
	t.budget.Spend(neighboursCost)
	return slices.ContainsFunc(slices.Collect(c.Neighbours()), fields.HasField)
}

// mayCloseEarlier reports whether one of the closers that were added at the end of v could
// have been due earlier: the shape would take a last element one level further out.
func mayCloseEarlier(n schema.Set, v *jsontree.Value, budget *limit.Budget) bool {
	absentOutside := map[string]bool{}
	for len(v.Kids) > 0 {
		n = n.Narrow(v)
		if v.Kind == jsontree.Object {
			belongsOutside := func(member *jsontree.Value) bool { return absentOutside[member.Key] && !n.HasField(member.Key) }
			if slices.ContainsFunc(v.Kids, belongsOutside) {
				return true
			}
			for f := range n.Fields() {
				absentOutside[f.Name] = true
			}
			for _, member := range v.Kids {
				delete(absentOutside, member.Key)
			}
		}
		last := v.Kids[len(v.Kids)-1]
		n = n.Kid(v, len(v.Kids)-1, budget)
		isListInList := v.Kind == jsontree.Array && last.Kind == jsontree.Array
		if isListInList && len(last.Kids) > 1 && n.Kinds()&last.Kids[len(last.Kids)-1].Kind != 0 {
			return true
		}
		v = last
	}
	return false
}
