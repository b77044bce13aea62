package retry

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/loop"
	"github.com/agentcast/agentcast/internal/plan"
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
	return checkTurn(extract.Turn{Text: text}, v, opts)
}

// CheckResponse is [Check] for what [extract.ReadResponse] takes. The outcome has its ID even beside an error.
func CheckResponse(response []byte, v *validator.Validator, opts ...extract.Option) (Outcome, error) {
	turn, err := extract.ReadResponse(response)
	if err != nil {
		return Outcome{ID: turn.ID}, err
	}
	return checkTurn(turn, v, opts)
}

func checkTurn(turn extract.Turn, v *validator.Validator, opts []extract.Option) (outcome Outcome, err error) {
	result, err := extract.CastTurn(turn, v, opts...)
	if refusal, isRefusal := errors.AsType[*extract.Refusal](err); isRefusal {
		outcome, err = refused(refusal, v), nil
	} else if err == nil {
		outcome = Outcome{Valid: true, Value: result.Value, Source: result.Source, Repairs: result.Repairs, Warnings: append(v.Warnings(), result.Warnings...)}
	}
	outcome.ID = turn.ID
	if turn.IsResponse && err == nil && outcome.next() == loop.Correct {
		if said := turn.AsText(); strings.TrimSpace(said) != "" { // providers reject a blank turn
			outcome.Reply = said
		}
	}
	return outcome, err
}

func (o *Outcome) next() loop.Next {
	switch {
	case o.Valid, o.Reason == extract.Refused:
		return loop.Stop
	case o.Reason == extract.Failed:
		return loop.Repeat
	}
	return loop.Correct
}

func refused(refusal *extract.Refusal, v *validator.Validator) Outcome {
	outcome := Outcome{
		Reason: refusal.Reason, Error: refusal.Message,
		Errors: refusal.Issues, Candidate: refusal.Candidate, Partial: refusal.Partial,
		Warnings: append(v.Warnings(), refusal.Warnings...),
	}
	switch refusal.Reason {
	case extract.Refused, extract.Failed: // the provider's message is for the caller, and the model has no mistake to fix
		outcome.Feedback = noAnswer + formatInstructions(v)
	default:
		outcome.Feedback = Feedback(problem(refusal, v), plan.Open(v.Plan()).Expected())
	}
	return outcome
}

const noAnswer = "No answer arrived. Answer the request again."

// formatInstructions ends a prompt.
func formatInstructions(v *validator.Validator) string {
	return "\n\n" + v.Prompt()
}
