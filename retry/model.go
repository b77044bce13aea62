package retry

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/provider"
	"github.com/agentcast/agentcast/validator"
)

// A Message is one turn of a conversation.
type Message struct {
	// Role is "system", "user" or "assistant".
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A Reply is what a model answered.
type Reply struct {
	Text string
	// FinishReason, if the provider gives one, shows a reply that was cut off, refused or is to be discarded.
	FinishReason string

	// response is what [ReplyFrom] read. It tells more than the text can, such as which tool each call is of.
	response string
}

// A Model answers a conversation. It may keep or change the slice.
type Model func(ctx context.Context, conversation []Message) (Reply, error)

// ReplyFrom reads a provider's response, in any format that [extract.CastResponse] takes, for a [Model] to return.
// The text is a tool call's arguments if there are any, and the provider's message if it refused. A provider's error is an error.
//
// [Cast] judges the response as [CheckResponse] does, unless the reply's fields have been changed since.
func ReplyFrom(response []byte) (Reply, error) {
	read, err := provider.Read(string(response))
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{Text: textOf(read), FinishReason: read.Reason, response: string(response)}
	// Some endings show only in other fields, such as a refusal beside the reason "stop".
	isReasonEnough := provider.FinishOf(read.Reason).Ending == read.Ending
	switch {
	case read.Ending == provider.Refused:
		reply.Text = cmp.Or(read.Message, reply.Text)
		if !isReasonEnough {
			reply.FinishReason = "refusal"
		}
	case isReasonEnough:
	case read.Ending == provider.Failed:
		return Reply{}, errors.New("the provider's error: " + read.Explanation())
	default:
		reply.FinishReason = "incomplete"
	}
	return reply, nil
}

// check casts the response that the reply still stands for, or else its text.
func (r Reply) check(v *validator.Validator, opts []extract.Option) (Outcome, error) {
	response := []byte(r.response)
	if asRead, err := ReplyFrom(response); err == nil && asRead == r {
		return CheckResponse(response, v, opts...)
	}
	return Check(r.Text, v, opts...)
}

// textOf writes several calls as a model without tools would, each in its tag.
func textOf(response provider.Response) string {
	switch len(response.Calls) {
	case 0:
		return response.Text
	case 1:
		return response.Calls[0].Arguments
	}
	var text strings.Builder
	for _, call := range response.Calls {
		text.WriteString("<tool_call>" + call.Arguments + "</tool_call>\n")
	}
	return text.String()
}
