package extract

import (
	"fmt"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/provider"
)

// This file gives a finish reason its effect on a cast.

// maxProviderMessage is how many characters of a provider's message are passed on.
const maxProviderMessage = 2000

// withoutAnswer ends a cast in a refusal: the one that the finish reason calls for, or else the one given.
// The text is where to look for a partial value.
func (k *caster) withoutAnswer(text string, refusal *Refusal) (Result, error) {
	switch k.finish.Ending {
	case provider.Unfinished:
		refusal = cutOff()
	case provider.Refused:
		refusal = k.providerRefusal(Refused, "the model or a filter declined")
	case provider.Failed:
		refusal = k.providerRefusal(Failed, "the request failed")
	}
	if k.wantsPartial && refusal.Reason == Truncated {
		refusal.Partial = k.partial(text)
	}
	refusal.Warnings = append(refusal.Warnings, k.finishWarnings()...)
	return Result{}, refusal
}

func (k *caster) providerRefusal(reason Reason, message string) *Refusal {
	if explanation := k.finish.Explanation(); explanation != "" {
		message += ": " + chars.Cut(explanation, maxProviderMessage)
	}
	return &Refusal{Reason: reason, Message: message}
}

// finishWarnings tells of what is odd about the response or its finish reason.
func (k *caster) finishWarnings() []string {
	if k.finish.Ending != provider.Unknown {
		return k.responseWarnings
	}
	return append(k.responseWarnings, fmt.Sprintf("the finish reason %.60q is not known, so the reply is judged by its text alone", k.finish.Reason))
}
