package printer

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentcast/agentcast/internal/formats"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/pattern"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file puts the rules that TypeScript lacks into words.

// words returns what the author wrote of a node. A title is left out, as tools make one of every key.
func words(n *schema.Node) []string {
	if description := oneLine(n.Description); description != "" {
		return []string{description}
	}
	return nil
}

func numberRules(n *schema.Node) (rules []string) {
	var bounds []string
	for _, bound := range n.Bounds {
		if !n.IsGenerated(bound) {
			bounds = append(bounds, comparison(bound)+" "+bound.Digits)
		}
	}
	if bounds != nil {
		rules = append(rules, strings.Join(bounds, ", "))
	}
	if n.MultipleOf != "" {
		rules = append(rules, "multiple of "+n.MultipleOf)
	}
	return rules
}

// countRules returns a range as "1 to 5 items", or nothing if it allows any count.
func countRules(r schema.Range, unit string) []string {
	switch {
	case r.HasMax && r.Min == r.Max:
		return []string{"exactly " + counted(r.Max, unit)}
	case r.HasMax && r.Min > 0:
		return []string{fmt.Sprintf("%d to %s", r.Min, counted(r.Max, unit))}
	case r.HasMax:
		return []string{"at most " + counted(r.Max, unit)}
	case r.Min > 0:
		return []string{"at least " + counted(r.Min, unit)}
	}
	return nil
}

func stringRules(n *schema.Node) (rules []string) {
	example := exampleOf(n)
	switch {
	case n.Format != "" && example != "":
		rules = append(rules, n.Format+" like "+example)
	case n.FormatCheck != nil:
		rules = append(rules, n.Format)
	case example != "":
		rules = append(rules, "like "+example)
	}
	// An example tells a model more than the hundreds of characters that tools write for a format.
	if n.Pattern != nil && (example == "" || !isSpelledOut(n)) {
		rules = append(rules, "matches "+patternText(n.Pattern))
	}
	return append(rules, countRules(n.Length, "character")...)
}

// exampleOf returns a string of n's format that also matches its pattern, or "". Without a format, a long pattern may spell out a date or a time.
func exampleOf(n *schema.Node) string {
	if n.FormatCheck != nil {
		if n.Pattern != nil && !matches(n.Pattern, n.FormatCheck.Example) {
			return ""
		}
		return n.FormatCheck.Example
	}
	if n.Pattern == nil || !isSpelledOut(n) || matches(n.Pattern, "a-1") {
		return ""
	}
	for _, name := range []string{"date-time", "date", "time"} {
		if example := formats.Named(name).Example; matches(n.Pattern, example) {
			return example
		}
	}
	return ""
}

// matches says no if the pattern takes long to tell.
func matches(p *pattern.Pattern, text string) (isMatch bool) {
	const allowedBytes = 2000 // each gives the budget its share of steps
	var gaveUp error
	defer limit.Catch(&gaveUp)
	budget := limit.NewBudget(context.Background(), 0)
	budget.Renew(allowedBytes)
	return p.Matches(text, &budget)
}

// patternText returns a pattern between slashes, on one line.
func patternText(p *pattern.Pattern) string {
	return "/" + lineEscaper.Replace(slashEscaper.Replace(p.Traits().Text)) + "/"
}

var lineEscaper = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\u2028", `\u2028`, "\u2029", `\u2029`)

func (w *promptWriter) listRules(n *schema.Node, count schema.Range, inside spot) []string {
	rules := countRules(count, "item")
	if n.Unique {
		rules = append(rules, "no duplicates")
	}
	if n.Contains != nil {
		for _, matching := range countRules(n.ContainsCount, "item") {
			rules = append(rules, matching+" must be "+w.inWords(n.Contains, inside))
		}
	}
	return rules
}

func (w *promptWriter) objectRules(n *schema.Node, at spot) []string {
	rules := countRules(n.MemberCount, "key")
	if n.Names != nil && n.Names.Free&jsontree.String == 0 {
		rules = append(rules, "keys are "+w.inWords(n.Names, at.under(at.key+" key")))
	}
	for _, dependent := range n.Dependents {
		lead := "with the key " + jsontree.Quote(dependent.Key)
		if dependent.Node != nil {
			rules = append(rules, lead+" it must also be "+w.inWords(dependent.Node, at.under(at.key+" case")))
		}
		if len(dependent.Required) > 0 {
			rules = append(rules, lead+" it also needs "+join(dependent.Required, jsontree.Quote, ", "))
		}
	}
	return rules
}

func (w *promptWriter) conditions(n *schema.Node, at spot) (rules []string) {
	at = at.under(at.key + " case")
	if n.Not != nil {
		rules = append(rules, "must not be "+w.inWords(n.Not, at))
	}
	hasConsequence := n.Then != nil || n.Else != nil
	if n.If == nil || !hasConsequence {
		return rules
	}
	condition := w.inWords(n.If, at)
	if n.Then == nil {
		return append(rules, "unless it is "+condition+" it must also be "+w.inWords(n.Else, at))
	}
	rule := "if it is " + condition + " it must also be " + w.inWords(n.Then, at)
	if n.Else != nil {
		rule += ", otherwise " + w.inWords(n.Else, at)
	}
	return append(rules, rule)
}

// inWords writes a node for use inside a comment: as it is if it is a few words, and otherwise by a name.
func (w *promptWriter) inWords(n *schema.Node, at spot) string {
	p := w.phrase(n, at)
	const longest = 120
	isFewWords := len(p.text) <= longest && !strings.Contains(p.text, "\n") && !strings.Contains(p.text, "/*")
	switch {
	case isFewWords && len(p.remarks) == 0:
		return p.text
	case isFewWords:
		return p.text + " (" + strings.Join(p.remarks, ", ") + ")"
	}
	// The phrase is kept, or writing it again would double the work at each level.
	w.written[n] = p
	return w.name(n, at.key)
}
