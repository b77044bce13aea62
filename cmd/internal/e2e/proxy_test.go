package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/jsontree"
)

func weather(arguments string) extract.Call {
	return extract.Call{Name: "weather", Arguments: arguments}
}
func calling(calls ...extract.Call) said { return said{calls: calls} }

var (
	oslo, rome, tooLong = weather(`{"city":"Oslo"}`), weather(`{"city":"Rome","days":3}`), weather(`{"city":"Rome","days":30}`)
	clock               = extract.Call{Name: "clock", Arguments: "{}"}

	// Members of a request, for Chat and for Anthropic.
	noTool   = [2]string{`,"tool_choice":"none"`, `,"tool_choice":{"type":"none"}`}
	anyTool  = [2]string{`,"tool_choice":"required"`, `,"tool_choice":{"type":"any"}`}
	thatTool = [2]string{`,"tool_choice":{"type":"function","function":{"name":"weather"}}`, `,"tool_choice":{"type":"tool","name":"weather"}`}
	bound    = [2]string{
		`,"response_format":{"type":"json_schema","json_schema":{"name":"a","schema":` + proxyTools[0][1] + `}}`,
		`,"output_config":{"format":{"type":"json_schema","schema":` + proxyTools[0][1] + `}}`,
	}
)

const writtenCall = `<tool_call>{"name": "weather", "arguments": {"city": "Oslo"}}</tool_call>`

// proxyCases are played in both APIs, whole and streamed. The model is asked once for each turn.
var proxyCases = []struct {
	name  string
	more  [2]string
	turns []said
	// want is what the client gets, and flowed its text in a stream, if that differs. Without want or failure, it gets the bytes.
	want            *said
	flowed, failure string
	// told is in the last request.
	told string
}{
	{name: "prose", turns: []said{{text: "Use <b> or `x`.\n[1] {a}"}}},
	{name: "valid calls", turns: []said{{text: "Wait.", calls: []extract.Call{weather(`{ "city": "...", "days": null }`), clock}}}},
	{name: "a valid answer", more: bound, turns: []said{{text: "{ \"city\": \"Oslo\" }\n"}}},
	{name: "a call beside a schema", more: bound, turns: []said{calling(oslo)}},
	{name: "a cut-off answer", more: bound, turns: []said{{text: `{"city":"Os`, finish: "length"}}},
	{name: "a refusal", more: anyTool, turns: []said{{text: "No.", finish: "content_filter"}}},
	{name: "text where calls are forbidden", more: noTool, turns: []said{{text: writtenCall}}},

	{name: "a repair", turns: []said{{text: "Wait.", calls: []extract.Call{oslo, weather(`{city: 'Rome', "days": "3",}`)}}},
		want: &said{"Wait.", []extract.Call{oslo, rome}, "tool_calls"}},
	{name: "a name", turns: []said{calling(extract.Call{Name: "functions.Clock", Arguments: "null"})}, want: &said{"", []extract.Call{clock}, "tool_calls"}},
	{name: "a call in text", turns: []said{{text: "Let me look." + writtenCall}}, want: &said{"Let me look.", []extract.Call{oslo}, "tool_calls"}},
	{name: "only a call in text", more: anyTool, turns: []said{{text: writtenCall}}, want: &said{"", []extract.Call{oslo}, "tool_calls"}},
	{name: "a fenced answer", more: bound, turns: []said{{text: "Here:\n```json\n{\"city\":\"Oslo\"}\n```"}}, want: &said{oslo.Arguments, nil, "stop"}},
	{name: "a cut-off call", turns: []said{{calls: []extract.Call{oslo, weather(`{"city":"Ro`)}, finish: "length"}}, want: &said{"", []extract.Call{oslo}, "length"}},
	{name: "a cut-off call in text", turns: []said{{text: "Look." + writtenCall[:55], finish: "length"}}, want: &said{"Look.", nil, "length"}},
	{name: "a filtered call", turns: []said{{calls: []extract.Call{oslo}, finish: "content_filter"}}, want: &said{"", nil, "content_filter"}},

	{name: "a retry", turns: []said{calling(tooLong), calling(rome)}, want: &said{"", []extract.Call{rome}, "tool_calls"}, told: "at most 14"},
	{name: "broken arguments", turns: []said{calling(weather(`{"city":"Ro`)), calling(rome)}, want: &said{"", []extract.Call{rome}, "tool_calls"}, told: "invalid_json"},
	{name: "a good call made again", turns: []said{calling(oslo, tooLong), calling(oslo, rome)}, want: &said{"", []extract.Call{oslo, rome}, "tool_calls"}, told: "is valid"},
	{name: "a good call withdrawn", turns: []said{calling(oslo, tooLong), {text: "Neither."}}, want: &said{"Neither.", nil, "stop"}},
	{name: "a good call in other words", turns: []said{calling(weather(`{"city":"oslo"}`), tooLong), calling(oslo, rome)}, want: &said{"", []extract.Call{oslo, rome}, "tool_calls"}},
	{name: "an unknown tool", turns: []said{calling(extract.Call{Name: "sky", Arguments: "{}"}, oslo), calling(rome, oslo)}, want: &said{"", []extract.Call{rome, oslo}, "tool_calls"}},
	{name: "prose before a retry", turns: []said{{text: "Let me look.", calls: []extract.Call{tooLong}}, {text: "Sorry.", calls: []extract.Call{rome}}},
		want: &said{"Sorry.", []extract.Call{rome}, "tool_calls"}, flowed: "Let me look.\n\nSorry."},
	{name: "the same prose again", turns: []said{{text: `Let me look.<tool_call>{"name":"weather","arguments":{}}</tool_call>`}, {text: "Let me look." + writtenCall}},
		want: &said{"Let me look.", []extract.Call{oslo}, "tool_calls"}, told: "city"},
	{name: "a missing call", more: anyTool, turns: []said{{}, calling(oslo)}, want: &said{"", []extract.Call{oslo}, "tool_calls"}, told: "one is required"},
	{name: "another tool", more: thatTool, turns: []said{calling(clock), calling(oslo)}, want: &said{"", []extract.Call{oslo}, "tool_calls"}, told: "Call weather"},
	{name: "a forbidden call", more: noTool, turns: []said{calling(oslo), {text: "Sunny."}}, want: &said{"Sunny.", nil, "stop"}, told: "without calling"},
	{name: "an invalid answer", more: bound, turns: []said{{text: tooLong.Arguments}, {text: rome.Arguments}}, want: &said{rome.Arguments, nil, "stop"}, told: "at most 14"},
	{name: "an empty retry", turns: []said{calling(tooLong), {}, calling(rome)}, want: &said{"", []extract.Call{rome}, "tool_calls"}, told: "it was empty"},
	{name: "a cut-off retry", turns: []said{calling(oslo, tooLong), {calls: []extract.Call{rome}, finish: "length"}}, want: &said{"", nil, "length"}},

	{name: "no retries left", turns: []said{calling(oslo, tooLong), calling(tooLong), calling(tooLong)}, failure: "at most 14"},
	{name: "a schema that does not compile", turns: []said{calling(extract.Call{Name: "broken", Arguments: "{}"})}, failure: "schema cannot be used"},
}

func TestProxyTurns(t *testing.T) {
	r := newRig(t)
	for _, c := range proxyCases {
		for _, w := range wires {
			t.Run(c.name+"/"+w.String(), func(t *testing.T) {
				r.play(w.script(c.turns)...)
				request := w.request(w.pick(c.more[0], c.more[1]))
				status, got := r.do(w.path(), request)
				asked := r.requests()
				if len(asked) != len(c.turns) || asked[0] != request || !strings.Contains(asked[len(asked)-1], c.told) {
					t.Fatalf("the model was asked %q, and the client got %s", asked, got)
				}
				w.checkHistory(t, asked[len(asked)-1], len(asked)-1)
				switch {
				case c.failure != "":
					w.checkFailure(t, status, got, http.StatusUnprocessableEntity, c.failure)
				case c.want != nil:
					want := *c.want
					if w.isStream {
						want.text = cmp.Or(c.flowed, want.text)
					}
					w.checkTurn(t, got, want, len(asked))
				case got != w.write(c.turns[0]):
					t.Errorf("the bytes became %s", got)
				}
			})
		}
	}
	_, metrics := r.do("/metrics", "")
	log := r.stop()
	for _, want := range []string{`responses_total{outcome="untouched"} 20`, `repairs_total{code="text_call"} 12`, `retries_total{reason="tool_choice"} 12`, `"msg":"repair"`, `"msg":"retry"`} {
		if !strings.Contains(metrics+log, want) {
			t.Errorf("neither the log nor the metrics have %s", want)
		}
	}
	if leak := regexp.MustCompile(`.*(weather|city|days|Oslo|Rome|sky).*`).FindString(metrics + log); leak != "" {
		t.Errorf("content has leaked: %s", leak)
	}
}

func (w wire) checkTurn(t *testing.T, response string, want said, attempts int) {
	t.Helper()
	turn, err := extract.ReadResponse([]byte(response))
	ids := map[string]bool{}
	for i, call := range turn.Calls {
		if ids[call.ID] || !regexp.MustCompile(`^(id\d|[A-Z0-9]{9})$`).MatchString(call.ID) {
			t.Errorf("the id %q is taken or malformed", call.ID)
		}
		ids[call.ID], turn.Calls[i].ID = true, ""
	}
	if err != nil || turn.Text != want.text || !slices.Equal(turn.Calls, want.calls) || turn.Reason != w.reason(want.finish) {
		t.Errorf("got %+v, %v; want %+v, in %s", turn, err, want, response)
	}
	kept := []string{
		`"novel":1.10`, `ndering"`,
		fmt.Sprintf("%q:%d", w.pick("prompt_tokens", "input_tokens"), 10*attempts),
		fmt.Sprintf("%q:%d", w.pick("completion_tokens", "output_tokens"), 5*attempts),
	}
	if w.isAnthropic || ids["id0"] {
		kept = append(kept, `"SIGNED"`)
	}
	for _, text := range kept {
		if !strings.Contains(response, text) {
			t.Errorf("%s is not in %s", text, response)
		}
	}
	if w.isAnthropic && want.text == "" && strings.Contains(response, `"text"`) {
		t.Errorf("an empty block of text is in %s", response)
	}
	checkFraming(t, response)
}

// checkFailure wants an error in the API's form, as the status or as the last event, and no call.
func (w wire) checkFailure(t *testing.T, status int, response string, wantStatus int, message string) {
	t.Helper()
	data := append([]string{""}, dataOf(response)...)
	last := data[len(data)-1]
	isEvent := w.isStream && status == http.StatusOK && strings.HasSuffix(response, w.pick("", "event: error\n")+"data: "+last+"\n\n")
	isInForm := strings.Contains(jsontree.Lookup(last, "error", "message"), message) && jsontree.Lookup(last, "type") == w.pick("", `"error"`)
	if !isInForm || !isEvent && status != wantStatus || strings.Contains(response, `"id0"`) {
		t.Errorf("want %d and %q, got %d: %.2000s", wantStatus, message, status, response)
	}
}

// checkHistory wants the reasoning of each turn that is sent back, arguments that are objects, and a result for each call.
func (w wire) checkHistory(t *testing.T, request string, retries int) {
	t.Helper()
	submatches := func(pattern string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(request, -1) {
			found = append(found, match[1])
		}
		return found
	}
	reasoning := submatches(w.pick(`("reasoning_content":"Pondering")`, `("thinking":"Pondering","signature":"SIGNED")`))
	calls, results := submatches(`"id":"(\w+)"`), submatches(`"tool_(?:call|use)_id":"(\w+)"`)
	if !json.Valid([]byte(request)) || len(reasoning) != retries || !slices.Equal(calls, results) || strings.Contains(request, `"input":"`) {
		t.Errorf("a provider would reject %s", request)
	}
	for _, arguments := range submatches(`"arguments":("(?:[^"\\]|\\.)*")`) {
		if !json.Valid([]byte(jsontree.Unquote(arguments))) {
			t.Errorf("the arguments %s are not JSON", arguments)
		}
	}
}

// Anthropic rejects a history with thinking that was written after other messages, as a retry's is.
func TestProxyGivesOnlyTheFirstAttemptsThinking(t *testing.T) {
	r := newRig(t)
	for _, w := range wires[2:] {
		signed := func(signature string, call extract.Call) string {
			return strings.ReplaceAll(w.write(calling(call)), "SIGNED", signature)
		}
		redacted := strings.ReplaceAll(signed("THIRD", rome), `{"type":"thinking"`, `{"type":"redacted_thinking","data":"THIRD"`)
		for _, last := range []string{signed("THIRD", rome), redacted} {
			r.play(answering(http.StatusOK, signed("SIGNED", tooLong)), answering(http.StatusOK, signed("SECOND", tooLong)), answering(http.StatusOK, last))
			_, got := r.do(w.path(), w.request(""))
			w.checkTurn(t, got, said{"", []extract.Call{rome}, "tool_calls"}, 3)
			blocks := regexp.MustCompile(`"type":"(\w*thinking|tool_use)"|SIGNED|SECOND|THIRD`).FindAllString(got, -1)
			if want := []string{`"type":"thinking"`, "SIGNED", `"type":"tool_use"`}; !slices.Equal(blocks, want) {
				t.Errorf("%v: got %q in %s", w, blocks, got)
			}
			if asked := r.requests()[2]; !strings.Contains(asked, "SIGNED") || !strings.Contains(asked, "SECOND") {
				t.Errorf("%v: the model's own history lacks its thinking: %s", w, asked)
			}
		}
	}
}

// The client gets only the last attempt's calls, so the model must not think that any other has been run.
func TestProxyAsksForAllCallsAgain(t *testing.T) {
	const demand = "None of these calls was run, not even a valid one. " +
		"Send again, in one response, every call that has not been run: the valid ones unchanged, and the others corrected or replaced."
	writtenFault := strings.Replace(writtenCall, `"Oslo"`, `"Rome", "days": 30`, 1)
	r := newRig(t)
	for name, c := range map[string]struct {
		more  [2]string
		turns []said
		why   string
	}{
		"a valid call first":             {turns: []said{calling(oslo, tooLong)}, why: "at most 14"},
		"a valid call last":              {turns: []said{calling(tooLong, oslo)}, why: "at most 14"},
		"a valid call that was left out": {turns: []said{calling(oslo, tooLong), calling(tooLong)}, why: "at most 14"},
		"calls in text":                  {turns: []said{{text: writtenCall + writtenFault}}, why: "at most 14"},
		"a cut-off call in text":         {turns: []said{{text: writtenCall + writtenCall[:20]}}, why: "cut off"},
		"another tool":                   {more: thatTool, turns: []said{calling(oslo, clock)}, why: "Call weather"},
	} {
		for _, w := range wires {
			t.Run(name+"/"+w.String(), func(t *testing.T) {
				r.play(w.script(append(c.turns, calling(oslo, rome)))...)
				r.do(w.path(), w.request(w.pick(c.more[0], c.more[1])))
				asked := r.requests()
				last := asked[len(asked)-1]
				told := last[strings.LastIndex(last, `"role":"assistant"`):]
				if strings.Count(told, demand) != 1 || !strings.Contains(told, c.why) {
					t.Errorf("the model was told %s", told)
				}
				if doubt := regexp.MustCompile(`only those|what is missing`).FindString(told); doubt != "" {
					t.Errorf("%q suggests that some calls need not come again, in %s", doubt, told)
				}
			})
		}
	}
}

func TestProxyKeepsTheHistoryOfAResponseWithAByteOrderMark(t *testing.T) {
	r := newRig(t)
	for _, w := range []wire{wires[0], wires[2]} {
		marked := func(call extract.Call) http.HandlerFunc {
			return answering(http.StatusOK, "\uFEFF"+w.write(calling(call)))
		}
		r.play(marked(tooLong), marked(rome))
		_, got := r.do(w.path(), w.request(""))
		w.checkTurn(t, got, said{"", []extract.Call{rome}, "tool_calls"}, 2)
		w.checkHistory(t, r.requests()[1], 1)
	}
}

func TestProxyChecksEveryChoice(t *testing.T) {
	r := newRig(t)
	for _, w := range wires[:2] {
		pair := func(first, second extract.Call) http.HandlerFunc {
			a, b := w.write(calling(first)), strings.ReplaceAll(w.write(calling(second)), `"choices":[{"index":0`, `"choices":[{"index":1`)
			if w.isStream {
				return answering(http.StatusOK, strings.TrimSuffix(a, "data: [DONE]\r\n\r\n")+b)
			}
			return answering(http.StatusOK, `{"choices":[`+jsontree.Lookup(a, "choices", "0")+","+jsontree.Lookup(b, "choices", "0")+"]}")
		}
		r.play(pair(oslo, tooLong), pair(oslo, weather(`{"city":"Rome","days":"3"}`)))
		_, got := r.do(w.path(), w.request(`,"n":2`))
		asked := r.requests()
		if len(asked) != 2 || strings.Contains(asked[1], "Oslo") || strings.Count(got, `"id0"`) != 2 || !strings.Contains(got, jsontree.Quote(rome.Arguments)) {
			t.Errorf("%v: the model was asked %q, and the client got %s", w, asked, got)
		}
	}
}

func TestProxyDropsCallsThatAFallbackHasVoided(t *testing.T) {
	r, w := newRig(t), wires[2]
	body := w.write(calling(tooLong, weather(`{"city":"Rome","days":"3"}`)))
	r.play(answering(http.StatusOK, strings.Replace(body, `{"type":"tool_use","id":"id1"`, `{"type":"fallback"},{"type":"tool_use","id":"id1"`, 1)))
	_, got := r.do(w.path(), w.request(""))
	w.checkTurn(t, got, said{"", []extract.Call{rome}, "tool_calls"}, 1)
	if strings.Contains(got, "id0") {
		t.Errorf("the void call is in %s", got)
	}
}
