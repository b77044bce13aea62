package retry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/judge"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/plan"
	"github.com/agentcast/agentcast/validator"
)

// This file words a refusal for the model: shorter than its message, and with more to go on.

const (
	// maxFaults is how many different faults one feedback names, and maxExamples how many values for each.
	maxFaults   = 20
	maxExamples = 3
)

func problem(refusal *extract.Refusal, v *validator.Validator) string {
	if len(refusal.Issues) > 0 {
		// If finding the values is past a limit, the message still says all that is wrong.
		if text, err := wordIssues(refusal, v); err == nil {
			return refusal.Lead + text
		}
	}
	return cmp.Or(refusal.Quoted, refusal.Message)
}

// A fault is one thing that is wrong, in one place or in each item of a list.
type fault struct {
	// first is its first issue, and rule what that asks for, such as "should be integer".
	first located
	rule  string
	// examples are the different values that were found, and hasMore is set if there are others.
	examples []string
	hasMore  bool
	count    int
}

func wordIssues(refusal *extract.Refusal, v *validator.Validator) (text string, err error) {
	defer limit.Catch(&err)
	tree, err := jsontree.Parse(chars.View(refusal.Candidate))
	if err != nil {
		return "", err
	}
	l := locator{tree: tree, root: plan.Open(v.Plan()).Model.Root.Set(), budget: limit.NewBudget(context.Background(), len(refusal.Candidate))}
	var faults []*fault
	for _, issue := range refusal.Issues {
		faults = addIssue(faults, l.locate(issue))
	}
	var parts, hints []string
	unnamed := refusal.More
	// The issues that are only counted may repeat any of these.
	mayRepeat := unnamed > 0
	for i, f := range faults {
		if i >= maxFaults {
			unnamed += f.count
			continue
		}
		part := f.word(mayRepeat)
		// A hint is given the first time that it comes.
		if hint := cmp.Or(f.first.Hint, l.nearMiss(f.first)); hint != "" && !slices.Contains(hints, hint) {
			part += " (" + hint + ")"
			hints = append(hints, hint)
		}
		parts = append(parts, part)
	}
	if unnamed > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", unnamed))
	}
	return strings.Join(parts, "; "), nil
}

// addIssue counts an issue under the fault that it repeats, or as a new one.
func addIssue(faults []*fault, issue located) []*fault {
	rule, example := issue.ruleAndExample()
	at := slices.IndexFunc(faults, func(f *fault) bool {
		return f.first.pattern == issue.pattern && f.first.Code == issue.Code && f.rule == rule
	})
	if at < 0 {
		at = len(faults)
		faults = append(faults, &fault{first: issue, rule: rule})
	}
	f := faults[at]
	f.count++
	switch {
	case example == "" || slices.Contains(f.examples, example):
	case len(f.examples) < maxExamples:
		f.examples = append(f.examples, example)
	default:
		f.hasMore = true
	}
	return faults
}

// word writes the fault. With mayRepeat, its count is only the least.
func (f *fault) word(mayRepeat bool) string {
	text := f.rule
	if f.examples != nil {
		text += judge.BeforeGot + strings.Join(f.examples, ", ")
	}
	if f.hasMore {
		text += " and others"
	}
	lead := f.first.Wording.Lead
	if f.count == 1 {
		return lead + f.first.Wording.Subject + text
	}
	pattern := f.first.pattern
	if lead != "" {
		pattern = "field '" + pattern + "'"
	}
	times := strconv.Itoa(f.count)
	if mayRepeat {
		times = "at least " + times
	}
	text = fmt.Sprintf("%s%s%s (%s times)", lead, pattern, text, times)
	// With no value to look for, the model needs a place to start.
	if f.examples == nil && !f.first.isInFirstItem() {
		text += ", first at " + f.first.path.String()
	}
	return text
}
