package extract

import (
	"encoding/json"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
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
	// Refused is a request that the model or a filter declined.
	Refused Reason = "refused"
	// Failed is a provider's error, an expired request, or an answer that the provider says to discard.
	Failed Reason = "failed"
)

// A Refusal is the error for a reply that holds no one right value.
type Refusal struct {
	Reason Reason
	// Message says what is wrong, in words for the model; for [Refused] and [Failed], in the provider's.
	Message string
	// Issues and Candidate, the value as it was read, are set for [Invalid]. More counts the issues past the first 100.
	Issues    []validator.Issue
	More      int
	Candidate json.RawMessage
	// Partial is what has arrived of a [Truncated] answer, if [WithPartial] asked for it and there is any.
	Partial json.RawMessage
	// Warnings are for the caller, not for the model.
	Warnings []string
	// Quoted is Message with the text at a line and column in their place, since a model cannot count. It is set if Message names any.
	Quoted string
	// Lead is the start of Message that says where the fault lies, such as in which tool call; or "".
	Lead string
}

func (r *Refusal) Error() string { return r.Message }

// within puts words before a refusal's own, and returns it.
func (r *Refusal) within(lead string) *Refusal {
	r.Lead, r.Message = lead+r.Lead, lead+r.Message
	if r.Quoted != "" {
		r.Quoted = lead + r.Quoted
	}
	return r
}

func noJSON(unfinishedReasoning bool) *Refusal {
	if unfinishedReasoning {
		return &Refusal{Reason: NoJSON, Message: "the reply ended inside its reasoning, before any answer; reason briefly, then give the JSON"}
	}
	return &Refusal{Reason: NoJSON, Message: "the reply holds no JSON; give the answer as JSON"}
}

func cutOff() *Refusal {
	return &Refusal{Reason: Truncated, Message: "the reply was cut off before its JSON was complete; send the whole answer again, shorter if need be"}
}

// unfinished is for a reply that ends where it has more to say.
func (ch *chooser) unfinished() *Refusal {
	if ch.isComplete {
		return ambiguous("the reply gives an answer and then starts on more; give only the final answer, in full")
	}
	return cutOff()
}

func oneField() *Refusal {
	return &Refusal{Reason: Syntax, Message: "only one field or argument is written as JSON; give the whole answer as one JSON value"}
}

func misplacedCloser() *Refusal {
	return &Refusal{Reason: Syntax, Message: "a closing bracket is missing, and could go in more than one place; close every object and list"}
}

func onlyMentioned(*chooser) *Refusal {
	return &Refusal{Reason: NotAnAnswer, Message: "the reply mentions a value but does not give it as the answer; give the answer as JSON, on its own"}
}

func ambiguous(message string) *Refusal { return &Refusal{Reason: Ambiguous, Message: message} }

func twoAnswers() *Refusal {
	return ambiguous("the reply holds two or more different answers; give exactly one JSON value")
}

func looseItems() *Refusal {
	return ambiguous("the reply holds separate items where a list is expected; give them all in one JSON array")
}

func takenBack(*chooser) *Refusal {
	return ambiguous("the reply takes its answer back without giving a new one as JSON; give only the final answer")
}

func twoValues(path jsontree.Path) *Refusal {
	return ambiguous(path.Subject() + " is given twice with different values; give each field once")
}

func lostField(loss *align.Loss) *Refusal {
	key := jsontree.Quote(chars.Cut(loss.Key, maxShownKey))
	if loss.InText {
		return &Refusal{Reason: Syntax, Message: loss.Path.Subject() + " is written inside the text of " + key + "; give it as a field of its own"}
	}
	return ambiguous(loss.Path.Subject() + " is absent, but " + key + " may be meant for it; if so, write the field as it was asked for, and if not, leave " + key + " out")
}

func noField(object *jsontree.Value) *Refusal {
	key := jsontree.Quote(chars.Cut(object.Kids[0].Key, maxShownKey))
	advice := "; give those that apply directly, with no other key around them, or {} if none does"
	return &Refusal{Reason: NotAnAnswer, Message: "the reply has " + key + " but none of the fields that were asked for" + advice}
}

const maxShownKey = 60

// objectionOf words what aligning has found, which may be nil.
func objectionOf(objection *align.Objection) *Refusal {
	switch {
	case objection == nil:
		return nil
	case objection.OtherTool != "":
		return ambiguous("the arguments name another tool, " + listed([]string{objection.OtherTool}) + "; call one tool, with only its arguments")
	case objection.BrokenJSON:
		return &Refusal{Reason: Syntax, Message: objection.Path.Subject() + " should hold complete, valid JSON text"}
	}
	return twoValues(objection.Path)
}

// refusal words the failure of the candidate that was meant as the answer. It calls [limit.Abort] if that is past a limit.
func (c *candidate) refusal() *Refusal {
	if c.Failure.Problem == lenient.Limit {
		limit.Abort(c.Failure.Limit)
	}
	return c.problem()
}

// problem words why a candidate is not JSON.
func (c *candidate) problem() *Refusal {
	text, cause, detail := c.text, c.Failure.Cause, c.Failure.Detail
	switch c.Failure.Problem {
	case lenient.CutOff:
		return cutOff()
	case lenient.Placeholder:
		return located(text, cause, placeholder)
	case lenient.Limit:
		detail = c.Failure.Limit.Error()
	case 0: // it could be repaired, which was not asked for
		cause, detail = ^jsontree.Skip(text, c.start, 0), "not strict JSON, though it can be repaired"
	}
	return located(text, cause, func(where string) *Refusal {
		return &Refusal{Reason: Syntax, Message: "the JSON is broken " + where + ": " + detail}
	})
}

// located words a refusal twice: with the line and column of an offset, and with the text around it.
func located(text string, offset int, word func(where string) *Refusal) *Refusal {
	const bytesBefore, bytesAfter = 30, 20
	refusal := word("at " + chars.PositionOf(text, offset).String())
	offset = min(offset, len(text))
	around := text[max(offset-bytesBefore, 0):min(offset+bytesAfter, len(text))]
	// The ends may have cut a character. A backtick would end the quotation.
	around = strings.ReplaceAll(strings.ToValidUTF8(around, ""), "`", "'")
	if excerpt := strings.Join(strings.Fields(around), " "); excerpt != "" {
		refusal.Quoted = word("near `" + excerpt + "`").Message
	}
	return refusal
}
