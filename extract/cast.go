package extract

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/provider"
	"github.com/agentcast/agentcast/validator"
)

// Cast returns the one value in a reply that fits v: found, repaired, aligned and validated.
// Time and memory are linear in the reply, except that each level of nested untagged unions reads it again.
//
// The error is a [*Refusal] if the model should be asked again. Any other error
// tells of a bad option, such as an unknown dialect, or of a limit ([validator.ErrLimit]).
func Cast(text string, v *validator.Validator, opts ...Option) (Result, error) {
	return CastTurn(Turn{Text: text}, v, opts...)
}

// CastResponse is [ReadResponse] and then [CastTurn]. The id is the custom_id or the key of a batch line, and comes with an error too.
func CastResponse(response []byte, v *validator.Validator, opts ...Option) (id string, result Result, err error) {
	turn, err := ReadResponse(response)
	if err == nil {
		result, err = CastTurn(turn, v, opts...)
	}
	return turn.ID, result, err
}

// CastTurn is [Cast] for all that a model has said. The answer is the arguments of its tool calls, or else its text.
// A [FinishReason] counts only if the turn has none of its own.
func CastTurn(turn Turn, v *validator.Validator, opts ...Option) (_ Result, err error) {
	defer limit.Catch(&err)
	t, err := newTarget(v, opts, turn.Size())
	if err != nil {
		return Result{}, err
	}
	defer t.release()
	t.lendFinish(&turn)

	result, refusal := Result{}, refusalFor(turn.Finish)
	if refusal == nil {
		result, refusal = castAnswer(t, &turn)
	}
	if refusal == nil {
		result.Warnings = append(warningsOf(&turn), result.Warnings...)
		return result, nil
	}
	if t.wantsPartial && refusal.Reason == Truncated {
		refusal.Partial = newFollower().runAhead(t, answerSoFar(t, &turn))
	}
	refusal.Warnings = append(refusal.Warnings, warningsOf(&turn)...)
	if (refusal.Reason == Invalid || refusal.Reason == NotAnAnswer) && holdsResponse(&turn) {
		refusal.Warnings = append(refusal.Warnings, "this is a provider's whole response, not the reply in it; cast it as a response")
	}
	return Result{}, refusal
}

func castAnswer(t *target, turn *Turn) (Result, *Refusal) {
	p := passage{text: turn.Text, isComplete: turn.Ending == provider.Complete}
	if len(turn.Calls) > 0 {
		return castCalls(t, nativeCalls(turn.Calls))
	}
	if t.tool == "" {
		if result, isClean := cleanReply(t, p.text); isClean {
			return result, nil
		}
	}
	calls, refusal := writtenCalls(t, p)
	switch {
	case refusal != nil:
		return Result{}, refusal
	case calls != nil, turn.IsResponse && t.tool != "": // the text of a response never stands in for a named tool
		return castCalls(t, calls)
	case t.tool == "": // the quick way has declined above
		return searchText(t, p)
	}
	return castText(t, p)
}

// A passage is a text that should hold the answer.
type passage struct {
	text string
	// isComplete is set if the model stopped by itself, and isArguments if the text is those of a call.
	isComplete, isArguments bool
}

// castText takes the quick way, or else searches.
func castText(t *target, p passage) (Result, *Refusal) {
	if result, isClean := cleanReply(t, p.text); isClean {
		return result, nil
	}
	return searchText(t, p)
}

// searchText finds the candidates, tries each, chooses one, and lets the prose veto it.
func searchText(t *target, p passage) (Result, *Refusal) {
	if inner, isEncoded := encodedReply(t, p.text); isEncoded {
		p.text = inner
		result, refusal := castText(t, p)
		result.Repairs = slices.Insert(result.Repairs, 0, Repair{Code: lenient.DoubleEncoded})
		return result, refusal
	}
	if repeatsPrompt(t, p.text) {
		return Result{}, echo()
	}

	f := newFinder(p.text, true, t.budget)
	f.aimAt(t, p)
	var choice chooser
	// The last section counts. Those before it have turned out to be reasoning.
	for candidates := range f.sections() {
		choice = chooser{target: t, text: &f.Scanner, isComplete: p.isComplete}
		for a := range try(t, joinCalls(t, candidates)) {
			choice.add(a)
		}
	}
	answer, refusal := choice.decide()
	if refusal == nil {
		refusal = choice.veto()
	}
	if refusal == nil && p.isArguments && answer.leavesArguments() {
		refusal = &Refusal{Reason: Syntax, Message: "the arguments are in several parts; give one JSON object for each call"}
	}
	if refusal != nil {
		return Result{}, refusal
	}
	return answer.result(), nil
}

// encodedReply returns the real reply, if the text is a JSON string around it.
func encodedReply(t *target, text string) (inner string, isEncoded bool) {
	text = strings.TrimFunc(text, lenient.IsSpace)
	if t.root.Kinds()&jsontree.String != 0 || !jsontree.IsString(text) {
		return "", false
	}
	t.budget.Spend(treeCost * len(text))
	inner = jsontree.Unquote(text)
	return inner, strings.Contains(inner, "{") || strings.Contains(inner, "```") || strings.HasPrefix(strings.TrimLeft(inner, `" `), "[")
}
