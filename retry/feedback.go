// Package retry writes the feedback that makes a model fix its reply, and runs
// the loop that asks until a reply casts.
package retry

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/validator"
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

// An Outcome is all there is to say of one reply. Its JSON is the result of the cast_response tool.
type Outcome struct {
	Valid bool `json:"valid"`

	// Value, Source and Repairs are set for a valid reply.
	Value   json.RawMessage  `json:"value,omitempty"`
	Source  extract.Source   `json:"source,omitempty"`
	Repairs []extract.Repair `json:"repairs,omitzero"`

	// Reason, Error and Feedback are set for any other. Feedback is the next message to send.
	Reason   extract.Reason `json:"reason,omitempty"`
	Error    string         `json:"error,omitempty"`
	Feedback string         `json:"feedback,omitempty"`
	// Errors and Candidate, the value as it was read, are set for [extract.Invalid].
	Errors    []validator.Issue `json:"errors,omitempty"`
	Candidate json.RawMessage   `json:"candidate,omitempty"`

	Warnings []string `json:"warnings,omitempty"`
}

// Check casts a reply with [extract.Cast], and writes the feedback if it is refused.
// The error tells of an unknown dialect or a limit, never of a refusal.
func Check(text string, v *validator.Validator, opts ...extract.Option) (Outcome, error) {
	result, err := extract.Cast(text, v, opts...)
	if refusal, ok := errors.AsType[*extract.Refusal](err); ok {
		return refused(refusal, v), nil
	}
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{
		Valid: true, Value: result.Value, Source: result.Source, Repairs: result.Repairs,
		Warnings: append(v.Warnings(), result.Warnings...),
	}, nil
}

func refused(refusal *extract.Refusal, v *validator.Validator) Outcome {
	return Outcome{
		Reason: refusal.Reason, Error: refusal.Message, Feedback: Feedback(withHints(refusal), v.String()),
		Errors: refusal.Issues, Candidate: refusal.Candidate, Warnings: append(v.Warnings(), refusal.Warnings...),
	}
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
