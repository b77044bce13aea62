package extract_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/validator"
)

func delta(members string) string { return `{"choices":[{"index":0,"delta":{` + members + `}}]}` }

func callDelta(call, name, arguments string) string {
	return delta(`"tool_calls":[{` + call + `"function":{"name":"` + name + `","arguments":` + arguments + `}}]`)
}

func chatEnd(reason string) string {
	return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

func geminiEvent(part, reason string) string {
	return `{"candidates":[{"content":{"parts":[` + part + `]},"finishReason":"` + reason + `"}]}`
}

// chunk is a piece of Chat's text. Its id and its reason may be empty.
func chunk(id, text, reason string) string {
	return `{"id":"` + id + `","choices":[{"delta":{"content":"` + text + `"},"finish_reason":"` + reason + `"}]}`
}

func geminiText(text, reason string) string { return geminiEvent(`{"text":"`+text+`"}`, reason) }

func geminiPiece(path, text string) string {
	return geminiEvent(`{"functionCall":{"partialArgs":[{"jsonPath":"`+path+`","stringValue":"`+text+`","willContinue":true}],"willContinue":true}}`, "")
}

func block(content string) string {
	return `{"type":"content_block_start","index":0,"content_block":` + content + `}`
}

func textBlock(text string) string { return block(`{"type":"text","text":"` + text + `"}`) }

func inputDelta(text string) string {
	return `{"type":"content_block_delta","index":0,"delta":{"partial_json":"` + text + `"}}`
}

func messageEnd(reason string) string {
	return `{"type":"message_delta","delta":{"stop_reason":"` + reason + `"}}`
}

func textDelta(text string) string {
	return `{"type":"response.output_text.delta","delta":"` + text + `"}`
}

func completed(output string) string {
	return `{"type":"response.completed","response":{"status":"completed","output":[` + output + `]}}`
}

func messageItem(text string) string {
	return `{"type":"message","content":[{"type":"output_text","text":"` + text + `"}]}`
}

const (
	// The texts of two values, as they stand inside a JSON string.
	n1, n2 = `{\"n\":1}`, `{\"n\":2}`

	toolUse    = `{"type":"tool_use","name":"f","input":{}}`
	fallback   = `{"type":"fallback"}`
	geminiCall = `{"functionCall":{"name":"f","willContinue":true}}`
	callItem   = `{"type":"function_call","name":"f","arguments":"{}"}`

	messageStart = `{"type":"message_start","message":{"content":[],"stop_reason":null}}`
	messageStop  = `{"type":"message_stop"}`
	done         = "[DONE]"
)

// streams hold the events, and the value or reason for the shape of streamed.
var streams = []struct {
	name   string
	events []string
	want   string
}{
	{"chat text", []string{`{"object":"","choices":[]}`, delta(`"reasoning":"{\"n\":9}"`), delta(`"content":"{\"n\":1"`), delta(`"content":"2}"`), chatEnd("stop"), done}, `[{"n":12}]`},
	{"text after the reason", []string{delta(`"content":"{\"n\":1"`), chatEnd("stop"), delta(`"content":"2}"`), done}, `[{"n":12}]`},
	{"no reason", []string{delta(`"content":"{\"n\":1}"`), done}, `[{"n":1}]`},
	{"a second choice", []string{delta(`"content":"{\"n\":1}"`), `{"choices":[{"index":1,"delta":{"content":"x"},"finish_reason":"length"}]}`, chatEnd("stop")}, `[{"n":1}]`},
	{"interleaved calls", []string{
		callDelta(`"index":1,"id":"a",`, "f", `"{\"n\":"`), callDelta(`"index":2,"id":"b",`, "f", `"{\"n\":3}"`),
		callDelta(`"index":1,"id":"",`, "", `"12}"`), chatEnd("tool_calls"), done,
	}, `[{"n":12},{"n":3}]`},
	{"one index for two calls", []string{callDelta(`"index":0,"id":"a",`, "f", `"{\"n\":1}"`), callDelta(`"index":0,"id":"b",`, "f", `"{\"n\":2}"`), chatEnd("stop")}, `[{"n":1},{"n":2}]`},
	{"no index or id", []string{callDelta(``, "f", `"{\"n\":1}"`), callDelta(``, "f", `{"n":2}`), chatEnd("stop")}, `[{"n":1},{"n":2}]`},
	{"a repeated id and name", []string{callDelta(`"id":"a",`, "f", `"{\"n\":1"`), callDelta(`"id":"a",`, "f", `"2}"`), chatEnd("stop")}, `[{"n":12}]`},
	{"cut arguments", []string{callDelta(`"index":0,`, "f", `"{\"n\":1"`), chatEnd("tool_calls"), done}, "truncated"},
	{"length, then stop", []string{delta(`"content":"{\"n\":1}"`), chatEnd("length"), chatEnd("stop"), done}, "truncated"},
	{"a refusal", []string{delta(`"refusal":"I can"`), delta(`"refusal":"not."`), chatEnd("stop"), done}, "refused"},
	{"an error in chat", []string{delta(`"content":"{\"n\":1"`), `{"error":{"message":"Overloaded"}}`, chatEnd("stop"), done}, "failed"},
	{"a damaged event", []string{delta(`"content":"{\"n\":1"`), `{"choices":[oops]}`, delta(`"content":"}"`), chatEnd("stop"), done}, "failed"},
	{"responses", []string{
		`{"type":"response.created","response":{"status":"in_progress"}}`,
		`{"type":"response.output_item.added","output_index":0,"item":{"type":"function_call","name":"f","arguments":""}}`,
		`{"type":"response.function_call_arguments.delta","output_index":0,"delta":"{\"n\":1"}`,
		`{"type":"response.output_item.done","output_index":0,"item":{"type":"function_call","name":"f","arguments":"{\"n\":12}"}}`,
		`{"type":"response.completed","response":{"status":"completed","output":[]}}`,
	}, `[{"n":12}]`},
	{"an error in responses", []string{`{"type":"response.created"}`, `{"type":"error","code":"server_error","message":"Oh"}`}, "failed"},
	{"anthropic", []string{
		messageStart, `{"type":"ping"}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"server_tool_use","name":"search","input":{}}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"n\":9}"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"n\":1"}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"2}"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`, messageStop,
	}, `[{"n":12}]`},
	{"an error in anthropic", []string{messageStart, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`}, "failed"},
	{"gemini", []string{geminiEvent(`{"text":"{\"n\":9}","thought":true}`, ""), geminiEvent(`{"text":"{\"n\":1}"}`, ""), geminiEvent(`{"text":""}`, "STOP")}, `[{"n":1}]`},
	{"gemini's pieces", []string{
		geminiEvent(`{"functionCall":{"name":"f","willContinue":true}}`, ""),
		geminiEvent(`{"functionCall":{"partialArgs":[{"jsonPath":"$.n","numberValue":1},{"jsonPath":"$.xs[0]['a b']","stringValue":"x","willContinue":true}],"willContinue":true}}`, ""),
		geminiEvent(`{"functionCall":{"partialArgs":[{"jsonPath":"$.xs[0]['a b']","stringValue":"y"},{"jsonPath":"$.xs[1]","boolValue":false}],"willContinue":true}}`, ""),
		geminiEvent(`{"functionCall":{}}`, "STOP"),
	}, `[{"n":1,"xs":[{"a b":"xy"},false]}]`},
	{"a piece that skips an item", []string{geminiEvent(`{"functionCall":{"name":"f","partialArgs":[{"jsonPath":"$.xs[1]","numberValue":1}]}}`, ""), geminiEvent(``, "STOP")}, "failed"},
	{"ollama", []string{
		`{"done":false,"message":{"tool_calls":[{"function":{"name":"f","arguments":{"n":1}}}]}}`,
		`{"done":false,"message":{"tool_calls":[{"function":{"name":"f","arguments":{"n":2}}}]}}`, `{"done":true,"done_reason":"stop","message":{}}`,
	}, `[{"n":1},{"n":2}]`},

	{"a fallback amid text", []string{messageStart, textBlock(`{\"n\":1`), block(fallback), textBlock(`2}`), messageEnd("end_turn"), messageStop}, "refused"},
	{"a fallback after a call", []string{messageStart, block(toolUse), inputDelta(n1), block(fallback), textBlock(n2), messageEnd("end_turn"), messageStop}, `[{"n":2}]`},
	{"an id for each chunk", []string{chunk("a", `{\"n\":1`, ""), chunk("b", `2}`, ""), chunk("c", "", "stop")}, `[{"n":12}]`},
	{"another id before the text", []string{chunk("a", "", ""), chunk("b", n1, ""), chunk("b", "", "stop")}, `[{"n":1}]`},
	{"STOP before code has run", []string{geminiEvent(`{"executableCode":{}}`, "STOP"), geminiEvent(`{"codeExecutionResult":{}}`, ""), geminiText(n1, "STOP")}, `[{"n":1}]`},
	{"STOP before any text", []string{geminiEvent(``, "STOP"), geminiText(n1, ""), geminiEvent(``, "STOP")}, `[{"n":1}]`},
	{"a reason that is unspecified", []string{geminiText(`{\"n\":1`, "FINISH_REASON_UNSPECIFIED"), geminiText(`2}`, "STOP")}, `[{"n":12}]`},
	{"a piece of text as a number", []string{chunk("", `{\"n\":1`, ""), delta(`"content":2`), chunk("", `5}`, "stop")}, `[{"n":125}]`},
	{"a piece of text as a boolean", []string{chunk("", `{\"xs\":[\"it is`, ""), delta(`"content":true`), chunk("", `\"]}`, "stop")}, "failed"},
	{"only the mark after a name", []string{callDelta(`"index":0,"id":"a",`, "f", `""`), done}, "truncated"},
	{"message_stop inside a block", []string{messageStart, textBlock(n1), messageStop}, "truncated"},
	{"message_stop after a name", []string{messageStart, block(toolUse), `{"type":"content_block_stop","index":0}`, messageStop}, "truncated"},
	{"a repeated end", []string{completed(messageItem(n1)), completed(messageItem(n1))}, `[{"n":1}]`},
	{"responses with only the mark", []string{textDelta(n1), done}, "truncated"},
	{"anthropic with only the mark", []string{messageStart, textBlock(n1), done}, "truncated"},
	{"MAX_TOKENS, then STOP", []string{geminiText(n1, "MAX_TOKENS"), geminiText("", "STOP")}, "truncated"},
	{"SAFETY, then STOP", []string{geminiText(n1, "SAFETY"), geminiText("", "STOP")}, "refused"},
	{"max_tokens, then end_turn", []string{messageStart, textBlock(n1), messageEnd("max_tokens"), messageEnd("end_turn"), messageStop}, "truncated"},

	{"a split pair in text", []string{chunk("", `{\"xs\": [\"\ud83d`, ""), chunk("", "", ""), chunk("", `\ude00\"]}`, "stop")}, `[{"xs":["😀"]}]`},
	{"half a pair", []string{chunk("", `{\"xs\": [\"\ud83d`, ""), chunk("", `a\"]}`, "stop")}, "[{\"xs\":[\"\uFFFDa\"]}]"},
	{"a split pair in arguments", []string{messageStart, block(toolUse), inputDelta(`{\"xs\": [\"\uD83D`), inputDelta(`\uDE00\"]}`), messageEnd("tool_use")}, `[{"xs":["😀"]}]`},
	{"gemini's strings in turns", []string{
		geminiEvent(geminiCall, ""), geminiPiece("$.xs[0]", `a\ud83d`), geminiPiece("$.xs[1]", "b"), geminiPiece("$.xs[0]", `\ude00`), geminiEvent(`{"functionCall":{}}`, "STOP"),
	}, `[{"xs":["a😀","b"]}]`},

	{"an index only at first", []string{callDelta(`"index":0,"id":"a",`, "f", `""`), callDelta(``, "", `"`+n1+`"`), chatEnd("stop")}, `[{"n":1}]`},
	{"a call without a name", []string{callDelta(`"index":0,"id":"a",`, "f", `""`), callDelta(`"index":1,`, "", `"`+n1+`"`), chatEnd("stop")}, "failed"},
	{"a new id, empty", []string{callDelta(`"index":0,"id":"a",`, "f", `"`+n1+`"`), callDelta(`"index":0,"id":"b",`, "f", `""`), chatEnd("stop")}, "failed"},
	{"a new id after nothing", []string{callDelta(`"index":0,"id":"a",`, "f", `""`), callDelta(`"index":0,"id":"b",`, "f", `"`+n1+`"`), chatEnd("stop")}, "failed"},
	{"a new id for each piece", []string{callDelta(`"id":"a",`, "f", `"{\"n\":1,\"xs\": [{}"`), callDelta(`"id":"b",`, "f", `",{}"`), callDelta(`"id":"c",`, "f", `"]}"`), chatEnd("stop")}, `[{"n":1,"xs":[{},{}]}]`},
	{"a repeat without an id", []string{callDelta(`"index":0,"id":"a",`, "f", `"`+n1+`"`), callDelta(`"index":0,`, "f", `"`+n1+`"`), chatEnd("stop")}, "failed"},
	{"one name or two", []string{callDelta(``, "get_", `""`), callDelta(``, "town", `"`+n1+`"`), chatEnd("stop")}, "failed"},
	{"index 1 before 0", []string{callDelta(`"index":1,`, "f", `"`+n2+`"`), callDelta(`"index":0,`, "f", `"`+n1+`"`), chatEnd("stop")}, `[{"n":1},{"n":2}]`},
	{"a call left open", []string{geminiEvent(geminiCall, ""), geminiEvent(`{"functionCall":{"name":"f","args":{}}}`, "STOP")}, "truncated"},
	{"input without its start", []string{messageStart, inputDelta(n1), messageEnd("tool_use"), messageStop}, "truncated"},
	{"a message that differs", []string{chunk("", n1, ""), chat(`{"content":"`+n2+`"}`, "stop")}, "failed"},
	{"a message that agrees", []string{chunk("", n1, ""), chat(`{"content":"`+n1+`"}`, "stop")}, `[{"n":1}]`},
	{"only reasoning is done", []string{`{"type":"response.output_item.done","item":{"type":"reasoning"}}`, textDelta(n1), completed("")}, `[{"n":1}]`},
	{"one call of two is done", []string{
		`{"type":"response.output_item.added","output_index":0,"item":` + callItem + `}`, `{"type":"response.output_item.done","item":` + callItem + `}`,
		`{"type":"response.output_item.added","output_index":1,"item":` + callItem + `}`, completed(""),
	}, "truncated"},
}

var streamed = validator.MustCompile(`{n?: integer, xs?: any[]}[]`)

// framings returns the ways in which events are saved.
func framings(events []string) []string {
	sse := ": hello\n\ndata: " + strings.Join(events, "\n\nevent: x\nid: 1\ndata: ") + "\n\n"
	saved := []string{sse, "\uFEFF" + strings.ReplaceAll(sse, "\n", "\r\n"), strings.ReplaceAll(sse, `":[`, "\":\ndata: ["), strings.Join(events, "\n")}
	if !slices.Contains(events, done) {
		saved = append(saved, "[\n"+strings.Join(events, ",\n")+"\n]")
	}
	return saved
}

func castSaved(saved string, v *validator.Validator) string {
	_, result, err := extract.CastResponse([]byte(saved), v, extract.AllowPlaceholders())
	return outcome(result, err)
}

func TestSavedStreams(t *testing.T) {
	for _, s := range streams {
		for _, saved := range framings(s.events) {
			if got := castSaved(saved, streamed); got != s.want {
				t.Errorf("%s: got %s, want %s, of\n%s", s.name, got, s.want, saved)
			}
		}
	}
}

// checkCuts writes a stream in chunks of up to a size. No start of it may have another value than the whole,
// and each must cast as it does when saved.
func checkCuts(t *testing.T, saved string, v *validator.Validator, random *rand.Rand, largest int) {
	t.Helper()
	whole := castSaved(saved, v)
	live := extract.NewStream(v, extract.FromEvents(), extract.AllowPlaceholders())
	for rest := saved; rest != ""; {
		size := min(1+random.IntN(largest), len(rest))
		live.WriteString(rest[:size])
		rest = rest[size:]
		result, err := live.Cast()
		if err == nil && string(result.Value) != whole {
			t.Fatalf("%q gives %s, and the whole %s", live.String(), result.Value, whole)
		}
		if len(saved) > 3000 {
			continue
		}
		_, again, err := extract.CastResponse([]byte(live.String()), v, extract.AllowPlaceholders())
		if err == nil && string(again.Value) != whole {
			t.Fatalf("%q, when saved, gives %s, and the whole %s", live.String(), again.Value, whole)
		}
		atOnce := extract.NewStream(v, extract.FromEvents(), extract.AllowPlaceholders())
		atOnce.WriteString(live.String())
		partial, _ := live.Partial()
		if want, _ := atOnce.Partial(); string(partial) != string(want) {
			t.Fatalf("%q shows %s, and in one chunk %s", live.String(), partial, want)
		}
	}
	if got := outcome(live.Cast()); got != whole {
		t.Errorf("live it gives %s, and saved %s", got, whole)
	}
}

func TestNoStartOfAStreamHasAWrongValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, s := range streams {
		for _, saved := range framings(s.events) {
			checkCuts(t, saved, streamed, random, 1)
			checkCuts(t, saved, streamed, random, 60)
		}
	}
}

func TestALiveStreamShowsItsProgress(t *testing.T) {
	live := extract.NewStream(validator.MustCompile(`{town: string}`), extract.FromEvents())
	var shown []string
	for _, event := range []string{delta(`"content":"One moment."`), callDelta(`"index":0,`, "f", `"{\"town\":\"Os"`), callDelta(`"index":0,`, "", `"lo\"}"`)} {
		live.WriteString("data: " + event + "\n\n")
		partial, _ := live.Partial()
		shown = append(shown, string(partial))
	}
	if want := []string{"", `{"town":"Os"}`, `{"town":"Oslo"}`}; !slices.Equal(shown, want) || outcome(live.Cast()) != "truncated" {
		t.Errorf("got %q, and then %s", shown, outcome(live.Cast()))
	}
}

// checkText casts a text when it is saved, and after writing it byte by byte while its progress is shown.
func checkText(t *testing.T, text, want string) {
	t.Helper()
	if got := describeResponse(text, streamed); !strings.Contains(got, want) {
		t.Errorf("got %s, want %s, of\n%s", got, want, text)
	}
	live := extract.NewStream(streamed, extract.FromEvents())
	var partialErr error
	for i := range len(text) {
		live.WriteString(text[i : i+1])
		_, partialErr = live.Partial()
	}
	result, err := live.Cast()
	if got := outcome(result, err); got != castSaved(text, streamed) || err == nil && partialErr != nil {
		t.Errorf("live it gives %s, and Partial the error %v, of\n%s", got, partialErr, text)
	}
}

func TestSeveralResponsesAreNoStream(t *testing.T) {
	const ollama = `{"done":true,"done_reason":"stop","message":{"content":"4"}}`
	withID := func(id, event string) string { return `{"responseId":"` + id + `",` + event[1:] }
	whole := chat(`{"content":"4"}`, "stop")
	for _, events := range [][]string{
		{ollama, ollama},
		{whole, whole},
		{whole, `{"n":2}`},
		slices.Concat(streams[0].events, streams[0].events),
		{chunk("a", "4", "stop"), chunk("b", "2", "stop")},
		{chunk("a", "4", ""), chunk("b", "2", "stop")},
		{chunk("a", "4", ""), chunk("b", "2", ""), chunk("b", "", "stop")},
		{chunk("a", "4", ""), chunk("a", "", "stop"), chunk("b", "2", "")},
		{chunk("", "4", "stop"), chunk("", "2", "stop")},
		{chunk("", "4", "stop"), geminiText("2", "STOP")},
		{messageStart, textBlock("4"), messageStart, textBlock("2"), messageEnd("end_turn")},
		{withID("a", geminiText("4", "")), withID("b", geminiText("2", "STOP"))},
		{geminiText("4", "STOP"), geminiText("2", "STOP")},
		{completed(messageItem("4")), completed(messageItem("2"))},
		{textDelta("4"), `{"type":"response.created"}`, textDelta("2"), completed("")},
	} {
		for _, saved := range framings(events) {
			checkText(t, saved, "several responses")
		}
	}
}

func TestAnErrorFailsAnyStream(t *testing.T) {
	for _, failure := range []string{
		`{"object":"error","message":"boom","raw_status_code":429}`,
		`{"choices":[],"x_groq":{"error":"boom"}}`,
		`{"error":"boom","error_type":"generation"}`,
		`{"error":{"code":"boom"}}`,
		`{"error":{"message":"boom"},"at":1}`,
		`{"message":"boom","statusCode":500,"at":1}`,
		`{"throttlingException":{"message":"boom"}}`,
		"{}\n\nevent: ping\n\ndata: boom",
		"{}\n\nevent: error\ndata: boom",
	} {
		for _, events := range [][]string{
			{chunk("", n1, ""), failure, done},
			{geminiText(n1, "STOP"), failure},
			{messageStart, textBlock(n1), failure, messageStop},
			{textDelta(n1), failure, completed("")},
		} {
			saved := "data: " + strings.Join(events, "\n\ndata: ")
			checkText(t, saved, "|failed")
			checkText(t, strings.ReplaceAll(saved, "\n", "\r\n"), "boom")
		}
	}
}

func TestWhatMayComeBeforeAStream(t *testing.T) {
	answer := "data: " + chunk("", n1, "stop") + "\n\n"
	whole := chat(`{"content":"`+n1+`"}`, "stop")
	for _, text := range []string{
		"event: ping\ndata: {}\n\n" + answer,
		`{"type":"keepalive"}` + "\n" + answer,
		`data: {"choices":[{"index":0,"content_filter_results":{}}]}` + "\n\n" + answer,
		`{"responseId":"a","modelVersion":"m"}` + geminiText(n1, "STOP"),
		"data: " + whole + "\n\ndata: [DONE]\n\n",
		whole,
	} {
		checkText(t, text, `|[{"n":1}]`)
	}
	checkText(t, "HTTP/1.1 200 OK\r\nServer: x\r\n\r\n"+answer, "HTTP headers")
	checkText(t, `tent":"4"}}]}`+"\n\n"+answer, "provider's response")
}

func TestALiveErrorPageIsNotCutOff(t *testing.T) {
	live := extract.NewStream(streamed, extract.FromEvents())
	live.WriteString("<html>502 Bad Gateway</html>")
	if turn, err := live.Turn(); err == nil {
		t.Errorf("got %+v", turn)
	}
}

func TestANameMayComeInPieces(t *testing.T) {
	turn, err := extract.ReadResponse([]byte(callDelta(`"index":0,"id":"a",`, "get_", `""`) + callDelta(`"index":0,`, "town", `"{}"`) + chatEnd("stop")))
	if want := []extract.Call{{ID: "a", Name: "get_town", Arguments: "{}"}}; err != nil || !slices.Equal(turn.Calls, want) {
		t.Errorf("got %+v, %v", turn, err)
	}
}

func TestGeminisPiecesAreNotWrittenAnewForEachEvent(t *testing.T) {
	allocated := func(events int) uint64 {
		var before, after runtime.MemStats
		live := extract.NewStream(streamed, extract.FromEvents())
		live.WriteString(geminiEvent(geminiCall, ""))
		runtime.ReadMemStats(&before)
		for range events {
			live.WriteString(geminiPiece("$.xs[0]", strings.Repeat("word ", 20)))
			if _, err := live.Turn(); err != nil {
				t.Fatal(err)
			}
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(500), allocated(4000); many > 16*few {
		t.Errorf("8 times the events take %d times the memory", many/few)
	}
}

// A recording is an exchange with a provider, and what another reader found in it.
type recording struct {
	ID, Stream, Text, Finish string
	Response, Tools          json.RawMessage
	Calls                    []struct {
		Name      string
		Arguments json.RawMessage
	}
}

func TestRecordedExchanges(t *testing.T) {
	random, object := rand.New(rand.NewPCG(2, 2)), validator.MustCompile("object")
	largestChunk := 1 + 20*(5-fixture.Rounds(5)) // in the long tests, every byte
	for _, row := range fixture.Rows[recording](t, "recorded") {
		turn, err := extract.ReadResponse(append(row.Response, row.Stream...))
		if err != nil {
			t.Fatalf("%s: %v", row.ID, err)
		}
		if row.Stream != "" {
			checkCuts(t, row.Stream, object, random, largestChunk)
		}
		if !turn.IsAnswered() {
			continue
		}
		got, want := []string{spacing.Replace(turn.Text)}, []string{spacing.Replace(row.Text)}
		for i, call := range row.Calls {
			isSame := i < len(turn.Calls) && (call.Arguments[0] != '{' || equalJSON([]byte(turn.Calls[i].Arguments), call.Arguments))
			if want = append(want, call.Name); isSame {
				got = append(got, turn.Calls[i].Name)
			}
		}
		if !reflect.DeepEqual(got, want) || len(turn.Calls) != len(row.Calls) {
			t.Errorf("%s: got %.200q, want %.200q", row.ID, got, want)
		}
	}
}

func FuzzEvents(f *testing.F) {
	for _, s := range streams {
		f.Add(framings(s.events)[0], uint8(7))
	}
	f.Fuzz(func(t *testing.T, saved string, size uint8) {
		live, atOnce := extract.NewStream(streamed, extract.FromEvents()), extract.NewStream(streamed, extract.FromEvents())
		atOnce.WriteString(saved)
		for chunk := range slices.Chunk([]byte(saved), 1+int(size)) {
			live.Write(chunk)
			_, _ = live.Turn() // it reads what has come
		}
		if got, want := outcome(live.Cast()), outcome(atOnce.Cast()); got != want {
			t.Errorf("in chunks it gives %s, and at once %s", got, want)
		}
	})
}

func TestATurnOutlivesTheBytesOfItsResponse(t *testing.T) {
	var responses []string
	for _, c := range responseCases {
		responses = append(responses, c.response)
	}
	for _, s := range streams {
		responses = append(responses, framings(s.events)...)
	}
	for _, response := range responses {
		bytes := []byte(response)
		turn, err := extract.ReadResponse(bytes)
		before := fmt.Sprintf("%#v %v", turn, err)
		clear(bytes)
		if after := fmt.Sprintf("%#v %v", turn, err); after != before {
			t.Errorf("%s:\n read as %s\nand then %s", response, before, after)
		}
	}
}
