package server

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// argumentNames returns those that a tool's input schema lists.
func (t tool) argumentNames() []string {
	var names []string
	for property := range jsontree.Elements(jsontree.Lookup(t.input, "properties")) {
		names = append(names, property.Key)
	}
	return names
}

// unknown returns a warning for each of the first few arguments that the tool does not take.
func (args arguments) unknown(known []string) (warnings []string) {
	const enough = 5
	for _, arg := range args {
		if slices.Contains(known, arg.Key) || len(warnings) == enough {
			continue
		}
		advice := "this tool takes " + strings.Join(known, ", ")
		if name := nearestName(arg.Key, known); name != "" {
			advice = "did you mean '" + name + "'?"
		}
		warnings = append(warnings, fmt.Sprintf("unknown argument %.60q is ignored; %s", arg.Key, advice))
	}
	return warnings
}

// nearestName returns the name that a key is a slip for, or "".
func nearestName(key string, names []string) (nearest string) {
	const longest, mostSlips = 40, 2
	key = strings.ToLower(chars.Cut(key, longest))
	fewest := mostSlips + 1
	for _, name := range names {
		if slips := levenshtein.ComputeDistance(key, name); slips < fewest {
			nearest, fewest = name, slips
		}
	}
	return nearest
}

// withWarnings adds to the warnings of a result, which is a compact object.
func withWarnings(result []byte, warnings []string) []byte {
	if len(warnings) == 0 {
		return result
	}
	var items []byte
	for _, warning := range warnings {
		items = append(items, ',')
		items = jsontree.AppendQuoted(items, warning)
	}
	for member := range jsontree.Elements(chars.View(result)) {
		if member.Key == "warnings" { // never empty
			return slices.Insert(result, member.Offset+len(member.Text)-len("]"), items...)
		}
	}
	return fmt.Appendf(result[:len(result)-len("}")], `,"warnings":[%s]}`, items[len(","):])
}
