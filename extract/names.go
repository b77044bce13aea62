package extract

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/calltext"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/plan"
	"github.com/agentcast/agentcast/internal/schema"
	"github.com/agentcast/agentcast/validator"
)

// This file finds the tool that a call names.

const codeToolName = "tool_name"

// A toolbox is a target that turns to each call's tool.
type toolbox struct {
	*target
	tools *validator.Tools
	// call is the one that is being cast.
	call CallResult
	// verdict is the refusal of a turn that was declined or has failed, which holds for each of its calls.
	verdict *Refusal
	// whole and bare hold the tools by their folded names, with and without namespaces. They are made when a name needs mending.
	whole, bare map[string][]string
}

// schemas returns what the reader of calls in text needs to know.
func (b *toolbox) schemas() calltext.Tools {
	return func(name string) (schema.Set, bool) {
		tool := b.find(name)
		if tool == nil || tool.Err != nil {
			return nil, tool != nil
		}
		return plan.Open(tool.Validator.Plan()).Model.Root.Set(), true
	}
}

// aimAtTool starts the next call, which has a refusal unless the target is now its tool.
func (b *toolbox) aimAtTool(id, name string) (takesText bool) {
	result := &b.call
	result.ID, result.Name = id, name
	result.Arguments, result.Repairs, result.Refusal = "", []Repair{}, nil
	tool := b.find(name)
	switch {
	case tool == nil:
		result.Refusal = b.unknown(name)
		return false
	case tool.Err != nil:
		result.Refusal = &Refusal{Reason: Failed, Message: "the tool's own schema cannot be used: " + tool.Err.Error()}
	default:
		b.aim(tool.Validator)
	}
	if name != tool.Name {
		result.Name, result.Repairs = tool.Name, []Repair{{Code: codeToolName}}
	}
	return tool.TakesText()
}

// isOther reports whether a name is that of a tool, and not of the one that is being called.
func (b *toolbox) isOther(name string) bool {
	tool := b.find(name)
	return tool != nil && tool.Name != b.call.Name
}

var (
	leakedTag = regexp.MustCompile(`^(?:\s*<[^<>]*>)+|(?s:<[/|｜].*)|:\d+$`)
	namespace = regexp.MustCompile(`__|[./:]+`)
)

// find mends a name only for letter case, separators, a namespace or a leaked tag, and only if one tool fits; or else returns nil.
func (b *toolbox) find(name string) *validator.Tool {
	if tool := b.tools.Exported(name, b.dialect); tool != nil {
		return tool
	}
	const longestName = 256
	if name == "" || len(name) > longestName {
		return nil
	}
	b.index()
	b.budget.Spend(attemptCost + lookupCost*len(name))
	name = strings.TrimSpace(leakedTag.ReplaceAllString(name, ""))
	if tool, isKnown := b.tools.Named(name); isKnown {
		return new(tool)
	}
	// Only one side may have a namespace: github.delete is not gitlab.delete.
	fitting := b.whole[foldName(name)]
	if fitting == nil {
		fitting = b.bare[foldName(name)]
		for _, rest := range withoutNamespaces(name) {
			if fitting == nil {
				fitting = b.whole[foldName(rest)]
			}
		}
	}
	if len(fitting) != 1 {
		return nil
	}
	tool, _ := b.tools.Named(fitting[0])
	return &tool
}

func (b *toolbox) index() {
	if b.whole != nil {
		return
	}
	b.whole, b.bare = map[string][]string{}, map[string][]string{}
	for _, tool := range b.tools.All() {
		folded := foldName(tool.Name)
		b.whole[folded] = append(b.whole[folded], tool.Name)
		for _, rest := range withoutNamespaces(tool.Name) {
			b.budget.Spend(treeCost * len(rest))
			b.bare[foldName(rest)] = append(b.bare[foldName(rest)], tool.Name)
		}
	}
}

// withoutNamespaces returns "b.c" and "c" for "a.b.c".
func withoutNamespaces(name string) (rests []string) {
	for _, separator := range namespace.FindAllStringIndex(name, -1) {
		rests = append(rests, name[separator[1]:])
	}
	return rests
}

var nameSeparators = strings.NewReplacer(".", "", "/", "", ":", "")

func foldName(name string) string { return chars.FoldKey(nameSeparators.Replace(name)) }

// isNameOf reports whether a call names a tool. Without the other tools to rule out, only the usual namespace is taken off.
func isNameOf(tool, written string) bool {
	return written == tool || foldName(strings.TrimPrefix(written, "functions.")) == foldName(tool)
}

// unknown lists the tools, the nearest first if there are too many to list.
func (b *toolbox) unknown(name string) *Refusal {
	const mostNames, longestName = 100, 64
	var names []string
	for _, tool := range b.tools.All() {
		names = append(names, chars.Cut(tool.Name, longestName))
	}
	b.budget.Spend(attemptCost * len(names))
	more := ""
	if len(names) > mostNames {
		edits := map[string]int{}
		for _, other := range names {
			edits[other] = chars.Edits(chars.Cut(name, longestName), other)
		}
		slices.SortStableFunc(names, func(a, b string) int { return edits[a] - edits[b] })
		names, more = names[:mostNames], fmt.Sprintf(" and %d more", len(names)-mostNames)
	}
	problem := "there is no tool " + listed([]string{name})
	if name == "" {
		problem = "the call names no tool"
	}
	return &Refusal{Reason: Invalid, Message: problem + "; the tools are: " + cmp.Or(listed(names), "none") + more}
}
