// Package retry writes the feedback that makes a model fix its reply, and runs
// the loop that asks until a reply casts.
package retry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract"
)

// Feedback returns the message that asks a model to fix a problem. It ends with the shape, unless that is empty.
func Feedback(problem, shape string) string {
	text := "Your previous response did not match the required shape. Error: " + cmp.Or(problem, "value did not match the expected shape") +
		"\n\nTry again. Respond with ONLY valid JSON that fixes the error above."
	if shape == "" || shape == "{}" || shape == "[]" {
		return text
	}
	return text + "\n\nExpected shape: " + shape
}

// withHints returns a refusal's message with each hint after its issue, the first time that it comes.
func withHints(refusal *extract.Refusal) string {
	var text strings.Builder
	var given []string
	rest := refusal.Message
	for _, issue := range refusal.Issues {
		before, after, _ := strings.Cut(rest, issue.Message)
		text.WriteString(before + issue.Message)
		if rest = after; issue.Hint != "" && !slices.Contains(given, issue.Hint) {
			text.WriteString(" (" + issue.Hint + ")")
			given = append(given, issue.Hint)
		}
	}
	return text.String() + rest
}
