package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// A rig is the proxy, and the scripted model behind it.
type rig struct {
	*webServer
	upstream string
	mu       sync.Mutex
	script   []http.HandlerFunc
	asked    []string
}

func newRig(tb testing.TB, args ...string) *rig {
	r := &rig{}
	model := httptest.NewServer(r)
	tb.Cleanup(model.Close)
	r.upstream = model.URL
	r.webServer = startWeb(tb, proxyFor(tb, model.URL, args...))
	return r
}

func proxyFor(tb testing.TB, upstream string, args ...string) *exec.Cmd {
	return program(tb, "agentcast", append([]string{"proxy", "--listen", ":0", "--upstream", upstream + "/base"}, args...)...)
}

// ServeHTTP is the model.
func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	r.mu.Lock()
	answer := r.script[min(len(r.asked), len(r.script)-1)]
	r.asked = append(r.asked, string(body))
	r.mu.Unlock()
	answer(w, request)
}

// play sets the answers to the next requests. The last one repeats.
func (r *rig) play(script ...http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.script, r.asked = script, nil
}

func (r *rig) requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.asked)
}

// open sends a request, and leaves its response to be read.
func (r *rig) open(path, body string) io.ReadCloser {
	response := must(webClient.Do(must(http.NewRequestWithContext(r.Context(), http.MethodPost, r.url+path, strings.NewReader(body))))) //nolint:bodyclose // by the cleanup
	r.Cleanup(func() { response.Body.Close() })
	return response.Body
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		if strings.HasPrefix(body, "{") {
			w.Header().Set("Content-Type", "application/json")
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		_ = http.NewResponseController(w).Flush()
	}
}

// A said is a model's turn. Its finish is in Chat's words, and follows from the calls if it is empty.
type said struct {
	text   string
	calls  []extract.Call
	finish string
}

// A wire is one API, whole or streamed.
type wire struct{ isAnthropic, isStream bool }

var wires = []wire{{false, false}, {false, true}, {true, false}, {true, true}}

func (w wire) String() string { return fmt.Sprintf("%s,stream=%v", w.path()[len("/v1/"):], w.isStream) }

func (w wire) pick(chat, anthropic string) string {
	if w.isAnthropic {
		return anthropic
	}
	return chat
}

func (w wire) path() string { return w.pick("/v1/chat/completions", "/v1/messages") }

var proxyTools = [][2]string{
	{"weather", `{"type":"object","properties":{"city":{"type":"string"},"days":{"type":["integer","null"],"maximum":14}},"required":["city"]}`},
	{"clock", `{"type":"object"}`},
	{"broken", `{"type":"object","properties":{"a":{"$ref":"#/nowhere"}}}`},
}

// request has the tools, and any more members.
func (w wire) request(more string) string {
	var tools []string
	for _, tool := range proxyTools {
		tools = append(tools, fmt.Sprintf(w.pick(`{"type":"function","function":{"name":%q,"parameters":%s}}`, `{"name":%q,"input_schema":%s}`), tool[0], tool[1]))
	}
	return fmt.Sprintf(`{"model": "m", "stream":%v,"messages":[{"role":"user","content":"Hi"}],"tools":[%s]%s}`, w.isStream, strings.Join(tools, ","), more)
}

func (w wire) reason(chat string) string {
	return w.pick(chat, map[string]string{"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}[chat])
}

func pieces(text string) (quoted []string) {
	for piece := range slices.Chunk([]byte(text), 5) {
		quoted = append(quoted, jsontree.Quote(string(piece)))
	}
	return quoted
}

// write gives every turn reasoning, a signature, an unknown field, and 10 and 5 tokens.
func (w wire) write(s said) string {
	reason := "stop"
	if len(s.calls) > 0 {
		reason = "tool_calls"
	}
	reason = w.reason(cmp.Or(s.finish, reason))
	if w.isAnthropic {
		return w.writeAnthropic(s, reason)
	}
	const usage = `"usage":{"prompt_tokens":10,"completion_tokens":5}`
	var calls []string
	deltas := []string{`"role":"assistant"`, `"reasoning_content":"Po"`, `"reasoning_content":"ndering"`}
	for _, piece := range pieces(s.text) {
		deltas = append(deltas, `"content":`+piece)
	}
	for i, call := range s.calls {
		start := fmt.Sprintf(`"id":"id%d","type":"function","extra":"SIGNED","function":{"name":%q,"arguments":`, i, call.Name)
		calls = append(calls, "{"+start+jsontree.Quote(call.Arguments)+"}}")
		deltas = append(deltas, fmt.Sprintf(`"tool_calls":[{"index":%d,%s""}}]`, i, start))
		for _, piece := range pieces(call.Arguments) {
			deltas = append(deltas, fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, piece))
		}
	}
	if !w.isStream {
		return fmt.Sprintf(`{"id": "r", "novel":1.10,"choices":[{"index":0,"message":{"role":"assistant","reasoning_content":"Pondering","content":%s,"tool_calls":[%s]},"finish_reason":%q}],%s}`,
			jsontree.Quote(s.text), strings.Join(calls, ","), reason, usage)
	}
	const chunk = `data: {"id": "r", "novel":1.10,"choices":[%s]%s}` + "\r\n\r\n"
	var events strings.Builder
	for _, delta := range deltas {
		fmt.Fprintf(&events, chunk, `{"index":0,"delta":{`+delta+`}}`, "")
	}
	fmt.Fprintf(&events, chunk+chunk, `{"index":0,"delta":{},"finish_reason":"`+reason+`"}`, "", "", ","+usage)
	return events.String() + "data: [DONE]\r\n\r\n"
}

func (w wire) script(turns []said) (script []http.HandlerFunc) {
	for _, turn := range turns {
		script = append(script, answering(http.StatusOK, w.write(turn)))
	}
	return script
}

func (w wire) writeAnthropic(s said, reason string) string {
	var events strings.Builder
	var blocks []string
	event := func(kind, members string) {
		fmt.Fprintf(&events, "event: %s\ndata: {\"type\": %[1]q%s}\n\n", kind, members)
	}
	block := func(whole, start, delta string, pieces ...string) {
		index := `,"index":` + strconv.Itoa(len(blocks))
		blocks = append(blocks, whole)
		event("content_block_start", index+`,"content_block":`+start)
		for _, piece := range pieces {
			event("content_block_delta", index+`,"delta":{`+delta+piece+"}")
		}
		event("ping", "")
		event("content_block_stop", index)
	}
	const message = `{"type": "message", "novel":1.10,"role":"assistant","content":[%s],"stop_reason":%s,"usage":{"input_tokens":10,"output_tokens":%d}}`
	event("message_start", `,"message":`+fmt.Sprintf(message, "", "null", 1))
	block(`{"type":"thinking","thinking":"Pondering","signature":"SIGNED"}`, `{"type":"thinking","thinking":"","signature":""}`, `"type":`,
		`"thinking_delta","thinking":"Po"`, `"thinking_delta","thinking":"ndering"`, `"signature_delta","signature":"SIGNED"`)
	if s.text != "" {
		block(`{"type":"text","text":`+jsontree.Quote(s.text)+"}", `{"type":"text","text":""}`, `"type":"text_delta","text":`, pieces(s.text)...)
	}
	for i, call := range s.calls {
		start, input := fmt.Sprintf(`{"type":"tool_use","id":"id%d","name":%q,"input":`, i, call.Name), call.Arguments
		if jsontree.Check(input) != nil {
			input = jsontree.Quote(input)
		}
		block(start+input+"}", start+"{}}", `"type":"input_json_delta","partial_json":`, pieces(call.Arguments)...)
	}
	event("message_delta", `,"delta":{"stop_reason":"`+reason+`"},"usage":{"output_tokens":5}`)
	event("message_stop", "")
	if w.isStream {
		return events.String()
	}
	return fmt.Sprintf(message, strings.Join(blocks, ","), strconv.Quote(reason), 5)
}

// dataOf returns the data of each event, or a whole body.
func dataOf(response string) (data []string) {
	if strings.HasPrefix(response, "{") {
		return []string{response}
	}
	for line := range strings.Lines(response) {
		if text, isData := strings.CutPrefix(line, "data: {"); isData {
			data = append(data, "{"+strings.TrimSpace(text))
		}
	}
	return data
}

// checkFraming wants one start, and blocks that open in turn, without a gap, and all close.
func checkFraming(t *testing.T, stream string) {
	t.Helper()
	if count := strings.Count(stream, `"assistant"`); count != 1 {
		t.Errorf("the role is given %d times in %s", count, stream)
	}
	next, open := 0, ""
	for _, data := range dataOf(stream) {
		index, isRight := jsontree.Lookup(data, "index"), true
		switch jsontree.Lookup(data, "type") {
		case `"content_block_start"`:
			isRight, open = open == "" && index == strconv.Itoa(next), index
			next++
		case `"content_block_delta"`:
			isRight = index == open
		case `"content_block_stop"`:
			isRight, open = index == open, ""
		case `"message_delta"`:
			isRight = open == ""
		}
		if !isRight {
			t.Fatalf("%s is out of turn in %s", data, stream)
		}
	}
}
