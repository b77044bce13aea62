package proxy

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/provider"
	"github.com/agentcast/agentcast/retry"
	"github.com/agentcast/agentcast/validator"
)

// The codes of what the proxy itself changes, beside those of casting, and its own reason for a retry.
const (
	codeTextCall    = "text_call"
	codeArguments   = "arguments_form"
	codeAnswer      = "answer_extracted"
	codeDroppedCall = "dropped_call"
	reasonChoice    = "tool_choice"
)

// rules are what one request asks of a turn. They keep no part of its text, which a retry replaces.
type rules struct {
	provider.ToolChoice
	hasTools bool
	tools    *validator.Tools
	// answer is nil unless a schema binds it.
	answer     *validator.Validator
	cancelling extract.Option
}

func compileRules(ctx context.Context, cache *validator.Cache, request provider.Demands) (r *rules, err error) {
	r = &rules{ToolChoice: request.ToolChoice, hasTools: request.Tools != "", cancelling: extract.WithContext(ctx)}
	if r.tools, err = cache.CompileTools(chars.Bytes(cmp.Or(request.Tools, "[]"))); err != nil {
		return nil, fmt.Errorf("the request's tools cannot be checked: %w", err)
	}
	if request.Schema == "" {
		return r, nil
	}
	// A compiled schema may keep its text, which must not be a part of the whole request.
	if r.answer, err = cache.CompileSchema([]byte(request.Schema)); err != nil {
		return nil, fmt.Errorf("the request's response format cannot be checked: %w", err)
	}
	return r, nil
}

// sieve returns nil if no text is taken for a call.
func (r *rules) sieve() *extract.Sieve {
	if !r.readsText() {
		return nil
	}
	return extract.NewSieve(r.tools, r.cancelling)
}

func (r *rules) readsText() bool { return r.hasTools && !r.ForbidsCalls }

// judge finds what the client may get of a turn, or what is wrong with it. An error ends the request.
func (r *rules) judge(turn provider.Turn, native []provider.WireCall, hasError bool) (*judgement, error) {
	j := &judgement{isNative: len(native) > 0, mend: provider.Mend{Ending: turn.Ending}}
	outcome, err := r.checkCalls(j, turn, native)
	if err != nil {
		return nil, err
	}
	if !turn.IsAnswered() {
		return j, r.judgeStopped(j, turn, hasError)
	}
	hasCalls := len(j.calls) > 0
	callsTool := j.isNative || slices.ContainsFunc(j.calls, func(c judgedCall) bool { return !c.isMisdirected })
	lacksCall := !hasCalls && outcome.Valid && r.needsCall()
	isBoundAnswer := r.answer != nil && !callsTool && !r.needsCall()
	switch {
	case lacksCall:
		const lack = "the reply has no tool call, and one is required"
		j.fault = &fault{reasonChoice, lack, unusable(lack) + r.advice()}
	case isBoundAnswer:
		j.calls = nil
		return j, r.checkAnswer(j, turn)
	case j.fault != nil:
	case !outcome.Valid:
		j.fault = &fault{string(outcome.Reason), outcome.Error, outcome.Feedback}
	case hasCalls && !j.isNative:
		return j, r.takeOutCalls(j, turn.Text)
	}
	return j, nil
}

// judgeStopped is for a turn that is not asked for again. The client sees why it ended, and none of its calls that may be cut off.
func (r *rules) judgeStopped(j *judgement, turn provider.Turn, hasError bool) error {
	j.fault = nil
	isTold := hasError || turn.Ending == provider.Refused || !provider.FinishOf(turn.Reason).IsAnswered()
	switch {
	case isTold:
	case turn.Ending == provider.Failed:
		return fmt.Errorf("%w: %s", provider.ErrGarbage, turn.Explanation())
	default:
		return errBrokeOff
	}
	if len(j.calls) == 0 || j.isNative {
		return nil
	}
	return r.takeOutCalls(j, turn.Text)
}

func (r *rules) checkCalls(j *judgement, turn provider.Turn, native []provider.WireCall) (retry.TurnOutcome, error) {
	// Beside native calls, one in the text stays there for the client to see. A server that leaves it would do so in each retry.
	if j.isNative || !r.readsText() {
		turn.Text = ""
	}
	outcome, err := retry.CheckCalls(turn, r.tools, r.cancelling)
	for i, checked := range outcome.Calls {
		tool, isKnown := r.tools.Named(checked.Name)
		if tool.Err != nil && turn.IsAnswered() { // no answer of the model's could be checked, so it is not asked again
			return outcome, &failure{http.StatusUnprocessableEntity, "bad_schema", fmt.Sprintf("the call of %.64q is held back: %s", tool.Name, checked.Error)}
		}
		call := judgedCall{feedback: checked.Feedback, isMisdirected: !isKnown}
		call.ID = checked.ID
		if j.isNative {
			call.WireCall = native[i]
		}
		call.Name = checked.Name
		switch {
		case r.ForbidsCalls, isKnown && !r.Allows(call.Name):
			call.isMisdirected = true
			call.feedback = "This call was not run: that tool may not be called now." + r.advice()
			j.fault = &fault{reasonChoice, fmt.Sprintf("call %d: tool_choice does not allow %.64q", i+1, call.Name), call.feedback}
		case checked.Valid:
			j.takeArguments(&call, checked, tool.TakesText())
		}
		j.calls = append(j.calls, call)
	}
	return outcome, err
}

// needsCall is false where a tool that the provider runs may have met the need, since its calls are not read.
func (r *rules) needsCall() bool {
	isProviders := func(tool validator.Tool) bool {
		return r.Allows(tool.Name) && tool.OwnType != "" && !tool.TakesText()
	}
	return r.NeedsCall && r.hasTools && !slices.ContainsFunc(r.tools.All(), isProviders)
}

func (r *rules) advice() string {
	switch {
	case r.ForbidsCalls:
		return " Answer without calling a tool."
	case r.Allowed != nil:
		return " Call " + strings.Join(r.Allowed, " or ") + "."
	}
	return " Call one of the tools."
}

func (r *rules) checkAnswer(j *judgement, turn provider.Turn) error {
	outcome, err := retry.Check(turn.Text, r.answer, r.cancelling, extract.FinishReason(completeReason(turn)))
	j.fault = nil
	switch {
	case err != nil:
		return err
	case !outcome.Valid:
		j.fault = &fault{string(outcome.Reason), outcome.Error, outcome.Feedback}
	case j.noteRepairs(turn.Text, string(outcome.Value), outcome.Repairs, codeAnswer):
		j.setText(string(outcome.Value))
	}
	return nil
}

// completeReason is empty for a stream that has a reason but not its end, since no closers may be added then.
func completeReason(turn provider.Turn) string {
	if turn.Ending != provider.Complete {
		return ""
	}
	return turn.Reason
}

// takeOutCalls leaves the text without the calls that are written in it.
func (r *rules) takeOutCalls(j *judgement, text string) error {
	sieve := r.sieve()
	start, err := sieve.Pass(text)
	if err != nil {
		return err
	}
	rest, err := sieve.Rest()
	j.setText(strings.TrimRightFunc(start+rest, unicode.IsSpace))
	return err
}

// isSameJSON reports whether two texts are JSON, and the same value.
func isSameJSON(a, b string) bool {
	if a == b {
		return true
	}
	first, errA := jsontree.Parse(a)
	second, errB := jsontree.Parse(b)
	return errA == nil && errB == nil && jsontree.Equal(first, second)
}
