package provider

import (
	"cmp"
	"strings"
)

// An Ending is what a finish reason says of a reply.
type Ending uint8

// The endings.
const (
	// Unsaid is no reason at all, or one that leaves open whether the answer was finished.
	Unsaid Ending = iota
	// Unknown is a reason that the table lacks.
	Unknown
	// Complete is a model that stopped by itself.
	Complete
	Unfinished
	// Refused is a model or a filter that declined.
	Refused
	// Failed is a provider's error, or an answer that it says to discard.
	Failed
)

// A Finish is how a reply ended.
type Finish struct {
	Ending Ending
	// Reason and Message are in the provider's words. Either may be empty.
	Reason, Message string
}

// reasons is the table of finish reasons, in lower case. No two providers give one word different meanings.
var reasons = map[Ending][]string{
	// The caller's stop sequence may have come in the middle of the answer.
	Unsaid:   {"", "stop_sequence"},
	Complete: {"stop", "tool_calls", "function_call", "completed", "end_turn", "tool_use", "complete", "tool_call", "requires_action"},
	Unfinished: {
		"length", "incomplete", "in_progress", "cancelled", // OpenAI
		"max_output_tokens", "max_messages", "steered", "reasoning_deadline_exceeded",
		"max_tokens", "model_context_window_exceeded", "pause_turn", "server_timeout", "compaction", // Anthropic
		"continuation", "too_many_tool_calls", "budget_exceeded", "requires_continuation", "idle", // Gemini
		"abort", "repetition", // vLLM
		"model_length", "max_length", "token_limit", "time_limit", "error_limit", // Mistral and others
	},
	Refused: {
		"content_filter", "content_filtered", "refusal", "guardrail_intervened", "sensitive", "error_toxic",
		"safety", "recitation", "language", "blocklist", "prohibited_content", "spii", "escalation", "pup_limited_disabled", // Gemini
		"model_armor", "image_safety", "image_prohibited_content", "image_recitation", "jailbreak", "blocked_reason_unspecified",
	},
	Failed: {
		"failed", "error", "insufficient_system_resource", "network_error", "timeout", "malformed_model_output", "malformed_tool_use",
		"queued",                                                      // nothing has been generated yet
		"schema_enforcement_failed", "errored", "canceled", "expired", // Anthropic
		"malformed_function_call", "malformed_response", "unexpected_tool_call", "missing_thought_signature", // Gemini
		"no_image", "image_other", "other", "finish_reason_unspecified",
		"load", "unload", // Ollama, which generated nothing
	},
}

var endings = func() map[string]Ending {
	byReason := map[string]Ending{}
	for ending, words := range reasons {
		for _, word := range words {
			byReason[word], byReason[plainReason(word)] = ending, ending
		}
	}
	return byReason
}()

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// plainReason is the same for "content_filter", "content-filter", "ContentFilter" and an SDK's "FinishReason.CONTENT_FILTER".
func plainReason(reason string) string {
	reason = reason[strings.LastIndexByte(reason, '.')+1:]
	return separators.Replace(strings.ToLower(reason))
}

// FinishOf returns the meaning of a finish reason, which may be in any letter case and with any separators.
func FinishOf(reason string) Finish {
	reason = strings.TrimSpace(reason)
	ending, isKnown := endings[reason]
	if !isKnown {
		ending, isKnown = endings[plainReason(reason)]
	}
	if !isKnown {
		ending = Unknown
	}
	return Finish{Ending: ending, Reason: reason}
}

// IsAnswered reports whether the reply may hold a whole answer.
func (f Finish) IsAnswered() bool { return f.Ending <= Complete }

// PromisesCalls reports whether the model is said to have stopped for its calls.
func (f Finish) PromisesCalls() bool {
	reason := plainReason(f.Reason)
	return reason == plainReason("tool_calls") || reason == plainReason("tool_use")
}

// Explanation returns the provider's message and its reason, or whichever it gave.
func (f Finish) Explanation() string {
	if f.Message != "" && f.Reason != "" {
		return f.Message + " (" + f.Reason + ")"
	}
	return cmp.Or(f.Message, f.Reason)
}

// stop notes a finish reason, if there is one. Of several the gravest holds, since "stop" may follow "length".
func (d *draft) stop(reason, message string) {
	if reason == "" {
		return
	}
	// A reason may be repeated, or come before the last text. But a text between two reasons is a response of its own.
	isSecond := d.sizeAtStop > 0 && d.size() != d.sizeAtStop
	d.isMixed = d.isMixed || isSecond
	d.sizeAtStop = d.size()
	if finish := FinishOf(reason); d.finish.IsAnswered() || finish.Ending > d.finish.Ending {
		d.finish = finish
		d.finish.Message = message
	}
}

func (d *draft) fail(message string) { d.rule(Finish{Ending: Failed, Message: message}) }

// rule keeps the gravest of the things that rule out an answer, and of equals the first.
func (d *draft) rule(finish Finish) {
	if !finish.IsAnswered() && finish.Ending > d.ruling.Ending {
		d.ruling = finish
	}
}

// refuse notes the words in which a model declined, which may come in pieces.
func (d *draft) refuse(words string) {
	const enough = 10_000
	if words != "" && d.ruling.Ending <= Refused && len(d.ruling.Message) < enough {
		d.ruling = Finish{Ending: Refused, Message: d.ruling.Message + words}
	}
}
