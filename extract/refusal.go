package extract

import (
	"encoding/json"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/validator"
)

// A Reason says why a reply was refused.
type Reason string

// The reasons.
const (
	// NoJSON is a reply with nothing to read, or with unfinished reasoning only.
	NoJSON Reason = "no_json"
	// Truncated is a reply that was cut off.
	Truncated Reason = "truncated"
	// Syntax is JSON that cannot be repaired, or can be in two ways.
	Syntax Reason = "syntax"
	// Ambiguous is two different answers, or two values for one key.
	Ambiguous Reason = "ambiguous"
	// NotAnAnswer is placeholders, or an echo of the shape.
	NotAnAnswer Reason = "not_an_answer"
	// Invalid is a value that still fails the shape.
	Invalid Reason = "invalid"
)

// A Refusal is the error for a reply that holds no one right value.
type Refusal struct {
	Reason Reason
	// Message says what is wrong, in words for the model.
	Message string
	// Issues and Candidate, the value as it was read, are set for [Invalid].
	Issues    []validator.Issue
	Candidate json.RawMessage
	// Warnings are for the caller, not for the model.
	Warnings []string
}

func (r *Refusal) Error() string { return r.Message }

func noJSON(unfinishedReasoning bool) *Refusal {
	if unfinishedReasoning {
		return &Refusal{Reason: NoJSON, Message: "the reply ended inside its reasoning, before any answer; reason briefly, then give the JSON"}
	}
	return &Refusal{Reason: NoJSON, Message: "the reply holds no JSON; give the answer as JSON"}
}

func cutOff() *Refusal {
	return &Refusal{Reason: Truncated, Message: "the reply was cut off before its JSON was complete; send the whole answer again, shorter if need be"}
}

func placeholder(where string) *Refusal {
	return &Refusal{Reason: NotAnAnswer, Message: "a placeholder stands for data " + where + "; write out every item and value in full"}
}

func echo() *Refusal {
	return &Refusal{Reason: NotAnAnswer, Message: "the reply repeats the shape or a template instead of answering; fill in the real values"}
}

func ambiguous(message string) *Refusal { return &Refusal{Reason: Ambiguous, Message: message} }

func twoValues(path jsontree.Path) *Refusal {
	return ambiguous(path.Subject() + " is given twice with different values; give each field once")
}

// objectionOf words what aligning has found, which may be nil.
func objectionOf(objection *align.Objection) *Refusal {
	switch {
	case objection == nil:
		return nil
	case objection.BrokenJSON:
		return &Refusal{Reason: Syntax, Message: objection.Path.Subject() + " should hold complete, valid JSON text"}
	}
	return twoValues(objection.Path)
}

// refusal words the failure of a candidate that is not JSON.
func (c *candidate) refusal(text string) *Refusal {
	failure := c.Failure
	if failure.Problem == 0 { // it could be repaired, which was not asked for
		failure = lenient.Failure{Problem: lenient.Syntax, Offset: ^jsontree.Skip(text, c.start, 0), Detail: "not strict JSON, though it can be repaired"}
	}
	place := jsontree.PlaceOf(text, failure.Offset).String()
	switch failure.Problem {
	case lenient.CutOff:
		return cutOff()
	case lenient.Elision, lenient.Template:
		return placeholder("at " + place)
	}
	return &Refusal{Reason: Syntax, Message: "the JSON is broken at " + place + ": " + failure.Detail}
}
