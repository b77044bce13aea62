package proxy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/provider"
	"github.com/agentcast/agentcast/retry"
)

// A judgement is what came of one turn.
type judgement struct {
	// fault is set if the model must be asked again.
	fault *fault
	calls []judgedCall
	// isNative is set if the provider has read the calls.
	isNative bool
	// mend has any new text, and gets its calls from [judgement.mended].
	mend provider.Mend
	// repairs are the codes of all that was changed.
	repairs []string
}

// A fault has a reason for the log, a message for the client and feedback for the model.
type fault struct{ reason, message, feedback string }

var blankRetry = &fault{string(extract.NoJSON), "the reply is empty", unusable("it was empty") + " Act on the feedback before it."}

type judgedCall struct {
	provider.WireCall
	// feedback is empty for a valid call.
	feedback string
	// isMisdirected is set if its tool does not exist, or may not be called.
	isMisdirected, isChanged bool
}

func (c judgedCall) isValid() bool { return c.feedback == "" }

func (j *judgement) takeArguments(call *judgedCall, checked retry.CallOutcome, takesText bool) {
	written, arguments := call.Arguments, string(checked.Arguments)
	switch {
	case !j.isNative:
		written = arguments
		j.repairs = append(j.repairs, codeTextCall)
	case takesText:
		arguments = written
	case call.IsMisshapen:
		j.repairs = append(j.repairs, codeArguments)
	}
	isRepaired := j.noteRepairs(written, arguments, checked.Repairs, codeArguments)
	call.isChanged = isRepaired || !j.isNative || call.IsMisshapen
	if call.isChanged {
		call.Arguments = arguments
	}
}

// noteRepairs reports whether a value is other than was written. Finding it in a fence or in prose is no repair, and gets the given code.
func (j *judgement) noteRepairs(written, value string, repairs []extract.Repair, code string) bool {
	for _, repair := range repairs {
		j.repairs = append(j.repairs, repair.Code)
	}
	if len(repairs) == 0 && !isSameJSON(written, value) {
		j.repairs = append(j.repairs, code)
		return true
	}
	return len(repairs) > 0
}

// feedback answers every call, since providers reject a call without a result.
// The client gets only the calls of the last attempt, so the model is asked for all of them again, if it may call at all.
func (j *judgement) feedback(mayCall bool) provider.Feedback {
	const heldBack = "This call is valid, but was not run."
	const demand = "\n\nNone of these calls was run, not even a valid one. " +
		"Send again, in one response, every call that has not been run: the valid ones unchanged, and the others corrected or replaced."
	text := j.fault.feedback
	var results []string
	for _, call := range j.calls {
		results = append(results, cmp.Or(call.feedback, heldBack))
	}
	if slices.ContainsFunc(j.calls, judgedCall.isValid) { // the fault's own words are for a caller that runs those
		paragraphs := []string{unusable(j.fault.message)}
		for i, result := range results {
			paragraphs = append(paragraphs, fmt.Sprintf("Call %d: %s", i+1, result))
		}
		text = strings.Join(paragraphs, "\n\n")
	}
	if mayCall && len(results) > 0 {
		text += demand
		results[len(results)-1] += demand
	}
	return provider.Feedback{Text: text, Results: results}
}

func unusable(why string) string { return "Your previous response could not be used: " + why + "." }

func (j *judgement) setText(text string) {
	j.mend.Text = text
	j.mend.SetsText = true
}

// mended returns what the client gets of a turn without a fault: its valid calls.
func (j *judgement) mended() provider.Mend {
	m := j.mend
	m.SetsCalls = slices.ContainsFunc(j.calls, func(c judgedCall) bool { return c.isChanged || !c.isValid() })
	for _, call := range j.calls {
		switch {
		case !call.isValid():
			j.repairs = append(j.repairs, codeDroppedCall)
		case m.SetsCalls:
			m.Calls = append(m.Calls, call.WireCall)
		}
	}
	return m
}
