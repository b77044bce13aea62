package extract_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/validator"
)

func chat(message, finishReason string) string {
	return `{"object":"chat.completion","choices":[{"message":` + message + `,"finish_reason":"` + finishReason + `"}]}`
}

// chatCalls takes the name and the arguments of each call.
func chatCalls(finishReason string, parts ...string) string {
	var calls []string
	for i := 0; i < len(parts); i += 2 {
		calls = append(calls, `{"function":{"name":"`+parts[i]+`","arguments":`+jsontree.Quote(parts[i+1])+`}}`)
	}
	return chat(`{"content":"{\"n\":9}","tool_calls":[`+strings.Join(calls, ",")+`]}`, finishReason)
}

func responses(status, output string) string {
	return `{"object":"response","error":null,"status":` + status + `,"output":[` + output + `]}`
}

func anthropic(stop, content string) string {
	return `{"type":"message","stop_reason":` + stop + `,"content":[` + content + `]}`
}

// responseCases want the id, then the value or the reason and message, then any partial value and warnings.
var responseCases = []struct{ shape, tool, response, want string }{
	{"", "", chat(`{"content":"{\"n\":1","reasoning":"{\"n\":2}"}`, "stop"), `|{"n":1}`},
	{"", "", chat(`{"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"{\"n\":"},{"type":"text","text":"1}"}]}`, "stop"), `|{"n":1}`},
	{"", "", chat(`{"function_call":{"name":"f","arguments":"{n: 1}"}}`, "function_call"), `|{"n":1}`},
	{"", "", chat(`{"tool_calls":[{"type":"custom","custom":{"name":"f","input":"{\"n\":1}"}}]}`, "tool_calls"), `|{"n":1}`},
	{"", "", chat(`{"content":"{\"n\":1}"}`, "eos"), `|{"n":1} the finish reason "eos" is not known`},
	{"", "", chat(`{"refusal":"No."}`, "stop"), `|refused: the model or a filter declined: No.`},
	{"", "", `{"object":"chat.completion","choices":[{"message":{"content":"{\"n\":1}"}},{"message":{}}]}`, `|{"n":1} the response holds several`},
	{"", "", `{"object":"chat.completion","choices":[]}`, `|no_json`},
	{"", "", chat(`{"content":{"n":1}}`, "stop"), `|{"n":1}`},
	{"", "", chat(`{"tool_calls":[{"function":{"name":"f","parameters":{"n":1}}}]}`, "tool_calls"), `|{"n":1}`},
	{"", "", `{"object":"chat.completion","choices":null,"base_resp":{"status_code":1008,"status_msg":"no balance"}}`, `|failed: the request failed: no balance`},
	{"", "", `{"choices":[{"message":{"content":"{\"n\":1}"}}],"base_resp":{"status_code":0,"status_msg":""}}`, `|{"n":1}`},
	{"", "", `{"result":{},"success":false,"errors":[{"code":7000,"message":"No route"}]}`, `|failed: the request failed: No route (7000)`},
	{"", "", `{"object":"interaction","status":"completed","outputs":[{"type":"thought"},{"type":"text","text":"{\"n\":1}"}]}`, `|{"n":1}`},
	{"", "", `{"candidates":[{"content":{"parts":[{"text":"{\"n\":1}"}]},"finish_reason":1}]}`, `|{"n":1}`},
	{"", "", `{"candidates":[{"content":{"parts":[{"text":"{\"n\":1}"}]},"finish_reason":3}]}`, `|refused`},
	{"", "", `{"candidates":[{"content":{"parts":[{"text":"{\"n\":1}"}]},"finish_reason":9}]}`, `|failed`},
	{"", "", `{"error":{"message":"Slow down","type":"requests","code":"rate_limit_exceeded"}}`, `|failed: the request failed: Slow down (rate_limit_exceeded)`},

	{"", "", chatCalls("tool_calls", "a", `{"n":1}`, "b", `{"n":2}`), `|ambiguous: the model called a tool: the reply makes 2 tool calls, of "a", "b"; give the answer itself`},
	{"", "b", chatCalls("tool_calls", "a", `{"n":1}`, "b", `{"n":2}`), `|{"n":2}`},
	{"", "c", chatCalls("tool_calls", "a", `{"n":1}`), `|no_json: the reply does not call the tool "c", only "a"`},
	{"", "c", chatCalls("length"), `|truncated`},
	{`{}`, "", chatCalls("tool_calls", "a", ``), `|{}`},
	{`[{"n":"integer"}]`, "", chatCalls("tool_calls", "a", `{"n":1}`), `|[{"n":1}]`},
	{`[{"n":"integer"}]`, "", chatCalls("tool_calls", "a", `{"n":1}`, "a", `{'N':'1'}`), `|[{"n":1},{"n":1}]`},
	{`[{"n":"integer"}]`, "", chatCalls("tool_calls", "a", `{"n":1}`, "b", `{"n":2}`), `the reply makes 2 tool calls, of "a", "b"; give the answer itself, or call only one tool`},
	{`"({n: integer}|{m: integer})[]"`, "", chatCalls("tool_calls", "a", `{"n":1}`, "b", `{"m":2}`), `|[{"n":1},{"m":2}] the list is made of calls of different tools`},
	{`[{"n":"integer"}]`, "", chatCalls("tool_calls", "a", `{"n":1}`, "a", `{"m":2}`), `|invalid: the model called a tool, "a", with arguments that are not the answer: missing required field '[1].n'`},
	{`[{"n":"string"}]`, "", chatCalls("tool_calls", "a", `{"n":"x`, "a", `y"}`), `|truncated: in tool call 1`},
	{`[{"n":"integer"}]`, "", chatCalls("tool_calls", "a", `{"n":1},{"n":2}`, "a", `{"n":3}`), `|syntax: in tool call 1`},
	{`[{"n":"string"}]`, "", chatCalls("length", "a", `{"n":"x"}`, "a", `{"n":"y`), `[{"n":"x"},{"n":"y"}]`},

	{"", "", responses(`"completed"`, `{"type":"message","phase":"commentary","content":[{"type":"output_text","text":"{\"n\":2}"}]},
		{"type":"message","phase":"final_answer","content":[{"type":"output_text","text":"{\"n\":1}"}]}`), `|{"n":1}`},
	{`"integer"`, "", responses(`"completed"`, `{"type":"message","content":[{"type":"output_text","text":"4"}]},
		{"type":"message","content":[{"type":"output_text","text":"2"}]}`), `|no_json`},
	{"", "", responses(`"completed"`, `{"type":"message","content":[{"type":"refusal","refusal":"No."}]}`), `|refused`},
	{"", "", responses(`"incomplete","incomplete_details":{"reason":"content_filter"}`, ``), `|refused`},
	{"", "", responses(`"incomplete","incomplete_details":{"reason":"new"}`, ``), `|truncated`},
	{"", "", responses(`"queued"`, ``), `|failed: the request failed: queued`},

	{"", "", anthropic(`"end_turn"`, `{"type":"server_tool_use","name":"search","input":{"n":2}},{"type":"text","text":"{\"n\""},{"type":"text","text":":1}"}`), `|{"n":1}`},
	{"", "", anthropic(`"tool_use"`, `{"type":"tool_use","name":"f","input":{"n":1,"n":2}}`), `|ambiguous`},
	{"", "", anthropic(`"refusal","stop_details":{"explanation":"Policy."}`, ``), `|refused: the model or a filter declined: Policy. (refusal)`},
	{"", "", anthropic(`"pause_turn"`, `{"type":"text","text":"{\"n\":1}"}`), `|truncated`},
	{"", "", `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"},"request_id":"r"}`, `|failed: the request failed: Overloaded (overloaded_error)`},

	{"", "", `{"candidates":[{"content":{"parts":[{"text":null,"function_call":{"name":"f","args":{"n":1}}}]},"finish_reason":"STOP"}]}`, `|{"n":1}`},
	{"", "", `{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL","finishMessage":"Bad call"}]}`, `|failed: the request failed: Bad call (MALFORMED_FUNCTION_CALL)`},
	{"", "", `{"promptFeedback":{"blockReason":"OTHER"}}`, `|refused`},
	{"", "", `{"error":{"code":429,"message":"Quota","status":"RESOURCE_EXHAUSTED"}}`, `|failed: the request failed: Quota (RESOURCE_EXHAUSTED)`},

	{"", "", `{"done":true,"done_reason":"stop","message":{"content":"","tool_calls":[{"function":{"name":"f","arguments":{"n":1}}}]}}`, `|{"n":1}`},
	{"", "", `{"model":"m","done":true,"done_reason":"stop","response":"{\"n\":1}"}`, `|{"n":1}`},
	{"", "", `{"done":true,"message":{"content":"{\"n\":1}"}}`, `|truncated`},
	{"", "", `{"done":true,"done_reason":"load","message":{"content":""}}`, `|failed`},
	{"", "", `{"error":"model not found"}`, `|failed: the request failed: model not found`},

	{"", "", `{"choices":[{"message":{"content":"{\"n\":1}"},"finish_reason":"stop"}]}`, `|{"n":1}`},
	{"", "", `{"output":{"message":{"content":[{"reasoningContent":{}},{"toolUse":{"name":"f","input":{"n":1}}}]}},"stopReason":"tool_use"}`, `|{"n":1}`},
	{"", "", `{"output":{"message":{"content":[{"text":"{\"n\":1}"}]}},"stopReason":"guardrail_intervened"}`, `|refused`},
	{"", "", `{"message":{"role":"assistant","content":[{"type":"text","text":"{\"n\":1}"}]},"finish_reason":"COMPLETE"}`, `|{"n":1}`},
	{`{}`, "", `{"message":{"role":"assistant","tool_calls":[{"function":{"name":"f","arguments":"null"}}]},"finish_reason":"TOOL_CALL"}`, `|{}`},
	{"", "", `{"object":"interaction","status":"requires_action","steps":[{"type":"thought"},{"type":"function_call","name":"f","arguments":{"n":1}}]}`, `|{"n":1}`},
	{"", "", `{"object":"error","message":"Bad","type":"invalid_request"}`, `|failed: the request failed: Bad (invalid_request)`},
	{"", "", `{"id":"1","message":"Bad"}`, `|failed: the request failed: Bad`},
	{"", "", `{"detail":[{"msg":"Bad"}]}`, `|failed: the request failed: [{"msg":"Bad"}]`},
	{"", "", `{"error":{"message":"Filtered","code":"content_filter"},"user_id":"u"}`, `|refused`},
	{"", "", `{"object":"error","message":"Slow","raw_status_code":429}`, `|failed: the request failed: Slow`},
	{"", "", `{"object":"error","message":{"detail":[]},"raw_status_code":422}`, `|failed: the request failed: {"detail":[]}`},
	{"", "", `{"error":"Bad","error_type":"generation"}`, `|failed: the request failed: Bad (generation)`},
	{"", "", `{"error":"unauthorized","signin_url":"u"}`, `|failed: the request failed: unauthorized`},
	{"", "", `{"status":403,"title":"Forbidden","detail":"Bad key"}`, `|failed: the request failed: Bad key`},
	{"", "", `{"Error":{"Message":"Slow","Code":"Throttling"},"ResponseMetadata":{}}`, `|failed: the request failed: Slow (Throttling)`},
	{"", "", `{"errors":[{"message":"Bad","code":7}],"success":false}`, `|failed: the request failed: Bad (7)`},
	{"", "", `{"object":"interaction","status":"budget_exceeded"}`, `|truncated`},
	{"", "", `{"object":"interaction","status":"requires_continuation"}`, `|truncated`},
	{"", "", `{"object":"interaction","status":"idle"}`, `|truncated`},
	{"", "", anthropic(`"end_turn"`, `{"type":"text","text":"{\"n\":1"},{"type":"fallback"},{"type":"text","text":"2}"}`), `|refused`},

	{"", "", `{"custom_id":"a","response":{"status_code":400,"body":{"error":{"message":"Bad"}}},"error":null}`, `a|failed: the request failed: Bad`},
	{"", "", `{"custom_id":"a","response":{"status_code":502,"body":null}}`, `a|failed: the request failed: status 502`},
	{"", "", `{"custom_id":"a","result":{"type":"errored","error":{"type":"error","error":{"type":"api_error","message":"Oh"}}}}`, `a|failed: the request failed: Oh (api_error)`},
	{"", "", `{"custom_id":"a","result":{"type":"canceled"}}`, `a|failed: the request failed: canceled`},
	{"", "", `{"key":"k","response":{"candidates":[{"content":{"parts":[{"text":"{\"n\":1}"}]},"finishReason":"STOP"}]}}`, `k|{"n":1}`},
	{"", "", `{"metadata":{"key":"k"},"error":{"code":13,"message":"Oh"}}`, `k|failed: the request failed: Oh (13)`},

	{"", "", `{"custom_id":"a","method":"POST","body":{}}`, `a|not a provider's response: it is a line of a batch's requests`},
	{"", "", `{"custom_id":"a","response":{"status_code":200,"body":{"object":"list"}}}`, `a|not a provider's response`},
	{"", "", `{"object":"chat.completion.chunk","choices":[]}`, `|truncated`},
	{"", "", `{"candidates":[{"name":"Ada"}]}`, `|not a provider's response`},
	{"", "", `{"type":"ai","content":"{}","usage_metadata":{"input_tokens":1}}`, `|not a provider's response`},
	{"", "", `{"success":true,"message":"Saved"}`, `|not a provider's response`},
	{"", "", `{"n":1,"error":"none"}`, `|not a provider's response`},
	{"", "", `{"done":true,"message":"buy milk"}`, `|not a provider's response`},
	{"", "", `{"type":"message"`, `|not valid JSON`},
}

func describeResponse(response string, v *validator.Validator, opts ...extract.Option) string {
	id, result, err := extract.CastResponse([]byte(response), v, opts...)
	if refusal, isRefusal := errors.AsType[*extract.Refusal](err); isRefusal {
		return id + "|" + string(refusal.Reason) + ": " + refusal.Message + " " + string(refusal.Partial)
	}
	if err != nil {
		return id + "|" + err.Error()
	}
	return id + "|" + strings.Join(append([]string{string(result.Value)}, result.Warnings...), " ")
}

func TestResponses(t *testing.T) {
	for _, c := range responseCases {
		v := validator.MustCompile(cmp.Or(c.shape, `{"n":"integer"}`))
		if got := describeResponse(c.response, v, extract.Tool(c.tool), extract.WithPartial()); !strings.Contains(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", c.response, got, c.want)
		}
	}
}

func FuzzCastResponse(f *testing.F) {
	for _, c := range responseCases {
		f.Add(c.response)
	}
	v := validator.MustCompile(`[{"n":"integer"}]`)
	f.Fuzz(func(t *testing.T, response string) {
		_, result, err := extract.CastResponse([]byte(response), v, extract.WithPartial())
		if err == nil && v.Validate(result.Value) != nil {
			t.Errorf("%s is not valid", result.Value)
		}
	})
}
