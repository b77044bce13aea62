package retry

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/provider"
	"github.com/agentcast/agentcast/validator"
)

// An Outcome is all there is to say of one reply. Its JSON is the result of the cast_response tool.
type Outcome struct {
	// ID is the custom_id or the key of a batch line.
	ID    string `json:"id,omitempty"`
	Valid bool   `json:"valid"`

	// Value, Source and Repairs are set for a valid reply.
	Value   json.RawMessage  `json:"value,omitempty"`
	Source  extract.Source   `json:"source,omitempty"`
	Repairs []extract.Repair `json:"repairs,omitzero"`

	// Reason, Error and Feedback are set for any other. Feedback is the next message to send,
	// but after [extract.Refused] the same request is unlikely to fare better.
	Reason   extract.Reason `json:"reason,omitempty"`
	Error    string         `json:"error,omitempty"`
	Feedback string         `json:"feedback,omitempty"`
	// Reply is the model's turn to put before Feedback. Only [CheckResponse] sets it, and only if there is one to send.
	Reply string `json:"reply,omitempty"`
	// Errors and Candidate, the value as it was read, are set for [extract.Invalid].
	Errors    []validator.Issue `json:"errors,omitempty"`
	Candidate json.RawMessage   `json:"candidate,omitempty"`
	// Partial is what has arrived of an [extract.Truncated] answer, with [extract.WithPartial].
	Partial json.RawMessage `json:"partial,omitempty"`

	Warnings []string `json:"warnings,omitempty"`
}

// Brief returns a refusal with only what asking again needs: its reason, its feedback, and any ID or Partial.
// A valid outcome stays as it is.
func (o Outcome) Brief() Outcome {
	if o.Valid {
		return o
	}
	return Outcome{ID: o.ID, Reason: o.Reason, Feedback: o.Feedback, Partial: o.Partial}
}

// Check casts a reply with [extract.Cast], and writes the feedback if it is refused.
// The error tells of a bad option or a limit, never of a refusal.
func Check(text string, v *validator.Validator, opts ...extract.Option) (Outcome, error) {
	result, err := extract.Cast(text, v, opts...)
	return outcomeOf(result, err, v)
}

// CheckResponse is [Check] with [extract.CastResponse]. The outcome has its ID even beside an error.
func CheckResponse(response []byte, v *validator.Validator, opts ...extract.Option) (Outcome, error) {
	id, result, err := extract.CastResponse(response, v, opts...)
	outcome, err := outcomeOf(result, err, v)
	outcome.ID = id
	hasMistake := outcome.Reason != "" && outcome.Reason != extract.Failed && outcome.Reason != extract.Refused
	if hasMistake {
		outcome.Reply = turnOf(response)
	}
	return outcome, err
}

// turnOf returns the text of a response that has been cast. Providers reject a blank turn, so that is none.
func turnOf(response []byte) string {
	read, _ := provider.Read(string(response)) // the cast has read it
	text := textOf(read)
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}

func outcomeOf(result extract.Result, err error, v *validator.Validator) (Outcome, error) {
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
	outcome := Outcome{
		Reason: refusal.Reason, Error: refusal.Message,
		Errors: refusal.Issues, Candidate: refusal.Candidate, Partial: refusal.Partial,
		Warnings: append(v.Warnings(), refusal.Warnings...),
	}
	switch refusal.Reason {
	case extract.Refused, extract.Failed: // the provider's message is for the caller, and the model has no mistake to fix
		outcome.Feedback = "No answer arrived. Answer the request again." + formatInstructions(v)
	default:
		outcome.Feedback = castFeedback(refusal, v)
	}
	return outcome
}

// formatInstructions ends a prompt.
func formatInstructions(v *validator.Validator) string {
	return "\n\n" + v.Prompt()
}
