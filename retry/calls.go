package retry

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/plan"
	"github.com/agentcast/agentcast/validator"
)

// A TurnOutcome is all there is to say of one turn's tool calls. Its JSON is the result of the cast_tool_calls tool.
type TurnOutcome struct {
	// ID is the custom_id or the key of a batch line.
	ID string `json:"id,omitempty"`
	// Valid is set if every call is, and nothing that was meant as a call is left unread. A turn without calls is valid.
	Valid bool          `json:"valid"`
	Calls []CallOutcome `json:"calls"`
	// Text is the prose, without calls and reasoning.
	Text string `json:"text"`

	// Reason, Error and Feedback are set unless it is valid. Feedback is the next message, where calls get no results of their own.
	Reason   extract.Reason `json:"reason,omitempty"`
	Error    string         `json:"error,omitempty"`
	Feedback string         `json:"feedback,omitempty"`

	Warnings []string `json:"warnings,omitempty"`
}

// A CallOutcome is one call of a turn.
type CallOutcome struct {
	ID    string `json:"id,omitempty"`
	Name  string `json:"name"`
	Valid bool   `json:"valid"`

	// Arguments and Repairs are set for a valid call.
	Arguments json.RawMessage  `json:"arguments,omitempty"`
	Repairs   []extract.Repair `json:"repairs,omitzero"`

	// Reason, Error and Feedback are set for any other. Feedback is ready to be the call's result.
	Reason   extract.Reason    `json:"reason,omitempty"`
	Error    string            `json:"error,omitempty"`
	Feedback string            `json:"feedback,omitempty"`
	Errors   []validator.Issue `json:"errors,omitempty"`
}

// Brief returns the outcome without the errors, which the feedback repeats.
func (o TurnOutcome) Brief() TurnOutcome {
	o.Error, o.Calls = "", slices.Clone(o.Calls)
	for i := range o.Calls {
		o.Calls[i].Error, o.Calls[i].Errors = "", nil
	}
	return o
}

// CheckCalls casts a turn with [extract.CastCalls], and writes the feedback for what is refused.
// The error tells of a bad option or a limit, never of a refusal.
func CheckCalls(turn extract.Turn, tools *validator.Tools, opts ...extract.Option) (TurnOutcome, error) {
	calls := make([]CallOutcome, 0, len(turn.Calls))
	aside, err := extract.CastCalls(turn, tools, func(call *extract.CallResult) {
		if call.Refusal != nil {
			calls = append(calls, refusedCall(call, tools))
			return
		}
		// To fill it in place saves a tenth of a short turn's time.
		calls = append(calls, CallOutcome{})
		valid := &calls[len(calls)-1]
		valid.ID, valid.Name, valid.Valid = call.ID, call.Name, true
		valid.Arguments, valid.Repairs = []byte(call.Arguments), call.Repairs
	}, opts...)
	if err != nil {
		return TurnOutcome{ID: turn.ID}, err
	}
	outcome := TurnOutcome{ID: turn.ID, Calls: calls, Text: aside.Text, Warnings: aside.Warnings}
	var faults []string
	for i := range calls {
		call := &calls[i]
		if call.Valid {
			continue
		}
		faults = append(faults, fmt.Sprintf("Call %d: %s", i+1, call.Feedback))
		if outcome.Reason == "" {
			outcome.Reason, outcome.Error = call.Reason, fmt.Sprintf("call %d: %s", i+1, call.Error)
		}
	}
	outcome.Valid = faults == nil && aside.Refusal == nil
	if aside.Refusal != nil {
		outcome.Reason, outcome.Error = aside.Refusal.Reason, aside.Refusal.Message
	}
	if !outcome.Valid {
		outcome.Feedback = turnFeedback(aside.Refusal, faults, len(calls))
	}
	return outcome, nil
}

func refusedCall(call *extract.CallResult, tools *validator.Tools) CallOutcome {
	refusal := call.Refusal
	outcome := CallOutcome{ID: call.ID, Name: call.Name, Reason: refusal.Reason, Error: refusal.Message, Errors: refusal.Issues}
	// Small models take a phrase such as "make the call" for the name of a tool.
	lead, advice := "This call was not run: ", ". Try again."
	tool, isKnown := tools.Named(call.Name)
	if isKnown {
		name := chars.Cut(call.Name, 64)
		lead, advice = "This call of "+name+" was not run: ", ". Correct it, and use "+name+" again."
	}
	switch {
	case tool.Err != nil: // the model has no mistake to fix
		outcome.Feedback = lead + "the tool is out of order. Do without it."
	case refusal.Reason == extract.Refused, refusal.Reason == extract.Failed:
		outcome.Feedback = lead + "the reply did not arrive whole."
	case isKnown && refusal.Reason != extract.Truncated:
		outcome.Feedback = lead + problem(refusal, tool.Validator) + advice + "\n\nIts arguments: " + plan.Open(tool.Validator.Plan()).Expected()
	default:
		outcome.Feedback = lead + cmp.Or(refusal.Quoted, refusal.Message) + advice
	}
	return outcome
}

// turnFeedback joins the first few faults of the calls to any refusal of the turn itself.
func turnFeedback(refusal *extract.Refusal, faults []string, calls int) string {
	const enough = 5
	hasGoodAndBad := faults != nil && len(faults) < calls
	if more := len(faults) - enough; more > 0 {
		faults = append(faults[:enough], fmt.Sprintf("%d more calls were not run.", more))
	}
	if hasGoodAndBad {
		faults = append(faults, "The other calls were correct; repeat only those that have had no result.")
	}
	switch {
	case refusal == nil:
	case refusal.Reason == extract.Refused, refusal.Reason == extract.Failed:
		return noAnswer + " Write any tool call in exactly the form that the instructions give."
	default:
		faults = append(faults, "Your previous response could not be used in full: "+refusal.Message+". Send again what is missing.")
	}
	return strings.Join(faults, "\n\n")
}
