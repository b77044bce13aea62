package extract

import (
	"regexp"
	"strings"

	"github.com/agentcast/agentcast/internal/printer"
)

// This file recognises an echo of the format instructions, which show the schema as a TypeScript-like type.

var (
	// beforeType is what may stand before the type in an echo: the words that introduced it, and a fence.
	beforeType = regexp.MustCompile(`(?:^|` + regexp.QuoteMeta(printer.Request) + "|Expected shape:)\\s*(?:```\\w*\\s*)?$")
	// openPart is in any type that is not just its one value, as {ok: true} is.
	openPart = regexp.MustCompile(`\b(?:string|number|integer|boolean|any|object)\b|\|`)
)

// repeatsPrompt reports whether a reply ends with the whole type, as it was shown.
func (k *caster) repeatsPrompt(text string) bool {
	shown := k.program.AsType()
	before, endsWithType := strings.CutSuffix(strings.TrimRight(text, "` \t\r\n"), shown)
	return endsWithType && beforeType.MatchString(before) && openPart.MatchString(shown)
}

// isPartOfType reports whether an answer is only a piece of an echo, such as a default, or the [] of {a: string}[].
func (k *caster) isPartOfType(a *attempt) bool {
	text, shown := k.finder.Text, k.program.AsType()
	if a.size() >= len(shown) {
		return false
	}
	if text[a.start:a.end] == "[]" && strings.HasSuffix(text[:a.start], "}") {
		return true
	}
	// Within these ends, any copy of the type covers the answer.
	around := text[max(a.end-len(shown), 0):min(a.start+len(shown), len(text))]
	return strings.Contains(around, shown) && openPart.MatchString(shown)
}

// isInPrompt reports whether a text is what follows a key in the type, such as "string | null" or "string // the name".
func (k *caster) isInPrompt(text string) bool {
	shown := k.program.AsType()
	ends := []string{"\n", ",", "}", " //"}
	k.budget.Spend(len(ends) * len(shown))
	for _, end := range ends {
		if strings.Contains(shown, ": "+text+end) {
			return true
		}
	}
	return false
}
