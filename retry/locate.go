package retry

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/judge"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
	"github.com/agentcast/agentcast/validator"
)

// A locator finds the places of issues in the value that has them.
type locator struct {
	tree   *jsontree.Value
	index  jsontree.Index
	root   schema.Set
	budget limit.Budget
}

// A located is an issue with what is at its place.
type located struct {
	validator.Issue
	path jsontree.Path
	// pattern is the path with * for each index, and for each key of a map.
	pattern string
	// value is nil if it is missing. Parent holds it, and declared are the schemas that may apply to parent.
	value, parent *jsontree.Value
	declared      schema.Set
}

func (l *locator) locate(issue validator.Issue) located {
	found := located{Issue: issue, value: l.tree}
	n := l.root
	var pattern strings.Builder
	for depth, token := range jsontree.SplitPointer(issue.Path) {
		if found.value == nil { // a long key is cut in the pointer, and so leads nowhere
			return located{Issue: issue, pattern: issue.Path}
		}
		found.parent = found.value
		n = n.Narrow(found.parent)
		found.declared = n.Possible()
		kid, position := l.index.Find(found.parent, token)
		found.value = kid
		step := jsontree.KeyStep(token)
		if depth > 0 && found.parent.Kind != jsontree.Array {
			pattern.WriteByte('.')
		}
		switch {
		case found.parent.Kind == jsontree.Array:
			step = jsontree.Step{Index: position}
			pattern.WriteString("[*]")
		case kid != nil && found.declared.HasExtra() && !found.declared.HasField(token):
			pattern.WriteByte('*')
		default:
			pattern.WriteString(token)
		}
		found.path = append(found.path, step)
		if kid != nil {
			n = n.Kid(found.parent, position, &l.budget)
		}
	}
	found.pattern = pattern.String()
	return found
}

func (issue *located) isInFirstItem() bool {
	return !slices.ContainsFunc(issue.path, func(step jsontree.Step) bool { return step.Index > 0 })
}

// ruleAndExample returns what is asked for, which equal faults share, and what was found, which may be "".
func (issue *located) ruleAndExample() (rule, example string) {
	rule, got := issue.Wording.Rule, issue.Wording.Got
	// The fault of a name is about the key, whatever its value is.
	isOfScalar := issue.value != nil && issue.value.Kind&jsontree.Container == 0 && issue.Code != "name"
	namesType := issue.Code == "type" && got != ""
	switch {
	case isOfScalar && (namesType || issue.Code == "union"): // the value says more than the message does
		return rule, judge.Shown(issue.value)
	case !isOfScalar && strings.Contains(got, `"`): // a key, or a container with texts in it, is named in a fault of its own
		return rule + judge.BeforeGot + got, ""
	}
	return rule, got
}

// nearMiss returns a hint at the key that was written for a missing one, or meant by an unexpected one; or "".
func (l *locator) nearMiss(issue located) string {
	if issue.parent == nil || issue.parent.Kind != jsontree.Object {
		return ""
	}
	key := issue.path[len(issue.path)-1].Key
	switch issue.Code {
	case "required":
		if slip := issue.declared.SlipFor(key, issue.parent, &l.budget); slip != nil {
			return "you wrote " + jsontree.Quote(slip.Key)
		}
	case "unexpected":
		for f := range issue.declared.Fields() {
			present, _ := l.index.Find(issue.parent, f.Name)
			// A required field has an issue of its own, which gives the hint.
			if present == nil && !f.Required && schema.IsSlip(key, f.Name, &l.budget) {
				return "did you mean " + jsontree.Quote(f.Name) + "?"
			}
		}
	}
	return ""
}
