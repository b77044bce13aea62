package extract

import (
	"fmt"
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/provider"
)

// A Turn is all that a model has said in answer to one request: its Text, its tool Calls, and why it stopped.
// For a bare reply, write Turn{Text: reply}.
type Turn = provider.Turn

// A Call is one call of a tool as the model wrote it: its Name, its Arguments as text, and any ID.
type Call = provider.Call

// ReadResponse reads a provider's whole response, one line of a batch's results, or a saved stream of events;
// docs/responses.md lists the formats. Anything else is an error, and no [*Refusal].
func ReadResponse(response []byte) (Turn, error) {
	return provider.Read(chars.View(response))
}

// refusalFor returns the refusal that a finish reason calls for, or nil.
func refusalFor(finish provider.Finish) *Refusal {
	const longestExplanation = 2000
	explained := func(reason Reason, message string) *Refusal {
		if explanation := finish.Explanation(); explanation != "" {
			message += ": " + chars.Cut(explanation, longestExplanation)
		}
		return &Refusal{Reason: reason, Message: message}
	}
	switch finish.Ending {
	case provider.Unfinished:
		return cutOff()
	case provider.Refused:
		return explained(Refused, "the model or a filter declined")
	case provider.Failed:
		return explained(Failed, "the request failed")
	}
	return nil
}

// warningsOf tells of what is odd about a turn or its finish reason.
func warningsOf(turn *Turn) []string {
	warnings := slices.Clone(turn.Warnings)
	if turn.Ending == provider.Unknown {
		warnings = append(warnings, fmt.Sprintf("the finish reason %.60q is not known, so the reply is judged by its text alone", turn.Reason))
	}
	return warnings
}

// holdsResponse reports whether a turn's text is a reply with all that a provider puts around it.
func holdsResponse(turn *Turn) bool {
	if turn.IsResponse || jsontree.KindAt(turn.Text, jsontree.SkipSpace(turn.Text, 0)) != jsontree.Object {
		return false
	}
	inner, err := provider.Read(turn.Text)
	// A model may itself write {"error": …}, which has neither.
	return err == nil && (inner.Text != "" || len(inner.Calls) > 0)
}
