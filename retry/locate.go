package retry

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
	"github.com/agentcast/agentcast/validator"
)

// A locator finds the places of issues in the value that has them.
type locator struct {
	text   string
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

func (l *locator) parse() (err error) {
	l.tree, err = jsontree.Parse(l.text)
	return err
}

func (l *locator) locate(issue validator.Issue) located {
	found := located{Issue: issue, value: l.tree}
	n := l.root
	var pattern jsontree.Path
	for _, token := range jsontree.SplitPointer(issue.Path) {
		if found.value == nil { // a long key is cut in the pointer, and so leads nowhere
			return located{Issue: issue, pattern: issue.Path}
		}
		found.parent = found.value
		n = n.Narrow(found.parent)
		found.declared = n.Possible()
		kid, position := l.index.Find(found.parent, token)
		found.value = kid
		step, wildcard := jsontree.KeyStep(token), jsontree.KeyStep(token)
		switch {
		case found.parent.Kind == jsontree.Array:
			step = jsontree.Step{Index: position}
			wildcard = jsontree.Step{}
		case kid != nil && found.declared.HasExtra() && !found.declared.HasField(token):
			wildcard.Key = "*"
		}
		found.path = append(found.path, step)
		pattern = append(pattern, wildcard)
		if kid != nil {
			n = n.Kid(found.parent, position, &l.budget)
		}
	}
	found.pattern = patternText(pattern)
	return found
}

// patternText writes a path with [*] for its indexes.
func patternText(path jsontree.Path) string {
	var text strings.Builder
	for i, step := range path {
		switch {
		case step.Index >= 0:
			text.WriteString("[*]")
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

func (issue *located) isInFirstItem() bool {
	return !slices.ContainsFunc(issue.path, func(step jsontree.Step) bool { return step.Index > 0 })
}

// lead returns the start of the message: any words before its subject, and the subject. Both are "" if it names no field.
func (issue *located) lead() (before, subject string) {
	subject = issue.path.Subject()
	for _, before := range []string{"", "missing required ", "unexpected "} {
		if strings.HasPrefix(issue.Message, before+subject) {
			return before, subject
		}
	}
	return "", ""
}

// parts splits the rest of the message into what is asked for and what was found, which may be "".
func (issue *located) parts() (rule, example string) {
	before, subject := issue.lead()
	rule = issue.Message[len(before)+len(subject):]
	isScalar := issue.value != nil && issue.value.Kind&jsontree.Container == 0
	if isScalar {
		const longestValue = 60
		shown := chars.Cut((&jsontree.Value{Kind: issue.value.Kind, Text: chars.Cut(issue.value.Text, longestValue)}).String(), longestValue)
		// The value says more than the name of its type.
		for _, said := range []string{shown, issue.value.Kind.String()} {
			if asked, ok := strings.CutSuffix(rule, ", got "+said); ok {
				return asked, shown
			}
		}
		if issue.Code == "union" {
			return rule, shown
		}
	}
	// What is left is a count, or the type of a list or an object.
	if at := strings.LastIndex(rule, ", got "); at >= 0 && !strings.Contains(rule[at:], `"`) {
		return rule[:at], rule[at+len(", got "):]
	}
	return rule, ""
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
