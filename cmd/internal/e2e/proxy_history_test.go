package e2e

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file checks that a client can build its next request from a response that was mended or asked for again.

// through plays bodies, and returns what the client gets of them, as the matches of a pattern.
func (r *rig) through(w wire, pattern string, bodies ...string) (matches []string, response string) {
	var script []http.HandlerFunc
	for _, body := range bodies {
		script = append(script, answering(http.StatusOK, body))
	}
	r.play(script...)
	_, response = r.do(w.path(), w.request(""))
	return regexp.MustCompile(pattern).FindAllString(response, -1), response
}

func TestProxySendsEachMendedCallBeforeTheFinishReason(t *testing.T) {
	r, w := newRig(t), wires[1]
	// OpenRouter's usage comes with an empty choice, after the reason.
	body := strings.Replace(w.write(calling(oslo, weather(`{"city":"Rome","days":"3"}`))), `"choices":[],`, `"choices":[{"index":0,"delta":{}}],`, 1)
	_, response := r.through(w, "", body)
	w.checkTurn(t, response, said{"", []extract.Call{oslo, rome}, "tool_calls"}, 1)
	var chunks []string
	for _, data := range dataOf(response) {
		if marks := regexp.MustCompile(`Oslo|Rome|"finish_reason":"|usage`).FindAllString(data, -1); marks != nil {
			chunks = append(chunks, strings.Join(marks, " "))
		}
	}
	if want := []string{"Oslo", "Rome", `"finish_reason":"`, "usage"}; !slices.Equal(chunks, want) {
		t.Errorf("got %q in %s", chunks, response)
	}
}

func TestProxyJoinsNoSignedReasoningOfTwoAttempts(t *testing.T) {
	r, w := newRig(t), wires[1]
	signed := func(mark string, call extract.Call) string {
		return strings.NewReplacer(
			`"reasoning_content":"Po"`, `"reasoning":"PLAIN`+mark+`","reasoning_details":[{"type":"reasoning.text","signature":"TEXT`+mark+`"}]`,
			`"tool_calls":[{"index":0,"id"`, `"reasoning_details":[{"type":"reasoning.encrypted","data":"CALL`+mark+`"}],"tool_calls":[{"index":0,"id"`,
		).Replace(w.write(calling(call)))
	}
	got, response := r.through(w, `(PLAIN|TEXT|CALL)\d`, signed("1", tooLong), signed("2", rome))
	if want := []string{"PLAIN1", "TEXT1", "CALL2"}; !slices.Equal(got, want) {
		t.Errorf("got %q in %s", got, response)
	}
}

// message writes blocks of Anthropic's, whole or streamed. In a stream, only text and citations come as deltas.
func (w wire) message(blocks ...string) string {
	if !w.isStream {
		return `{"type":"message","role":"assistant","content":[` + strings.Join(blocks, ",") + `],"stop_reason":"tool_use"}`
	}
	events := []string{`{"type":"message_start","message":{"role":"assistant","content":[]}}`}
	for i, block := range blocks {
		start := `{"index":` + string(rune('0'+i)) + `,"type":"content_block_`
		text := jsontree.Lookup(block, "text")
		if text == "" {
			events = append(events, start+`start","content_block":`+block+"}")
		} else {
			events = append(events, start+`start","content_block":{"type":"text","text":""}}`, start+`delta","delta":{"type":"text_delta","text":`+text+"}}")
		}
		if citation := jsontree.Lookup(block, "citations", "0"); citation != "" {
			events = append(events, start+`delta","delta":{"type":"citations_delta","citation":`+citation+"}}")
		}
		events = append(events, start+`stop"}`)
	}
	events = append(events, `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`, `{"type":"message_stop"}`)
	return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"
}

const (
	searchBlock = `{"type":"server_tool_use","id":"SEARCH","name":"web_search","input":{"query":"QUERY"}}`
	resultBlock = `{"type":"web_search_tool_result","tool_use_id":"SEARCH","content":"RESULT"}`
	citedBlock  = `{"type":"text","text":"CLAIM","citations":[{"url":"SOURCE"}]}`
)

func textBlock(text string) string { return `{"type":"text","text":` + jsontree.Quote(text) + "}" }

func callBlock(call extract.Call) string {
	return `{"type":"tool_use","id":"a","name":"weather","input":` + call.Arguments + "}"
}

func TestProxyKeepsAnthropicsOwnBlocksAndCitations(t *testing.T) {
	r := newRig(t)
	for name, c := range map[string]struct {
		attempts [][]string
		want     string
	}{
		"a search before the call": {[][]string{{searchBlock, callBlock(tooLong)}, {resultBlock, callBlock(rome)}}, "QUERY RESULT Rome"},
		"a search after the call":  {[][]string{{callBlock(tooLong), searchBlock}, {resultBlock, callBlock(rome)}}, "QUERY RESULT Rome"},
		"a search in a retry that fails": {
			[][]string{{callBlock(tooLong)}, {searchBlock, callBlock(tooLong)}, {resultBlock, callBlock(rome)}}, "QUERY RESULT Rome",
		},
		"citations in a retry": {
			[][]string{{textBlock("Wait."), callBlock(tooLong)}, {textBlock("FIRST"), searchBlock, resultBlock, citedBlock, textBlock("LAST"), callBlock(rome)}},
			"FIRST QUERY RESULT CITED LAST Rome",
		},
		"citations before a call in text": {[][]string{{textBlock("FIRST "), citedBlock, textBlock(". LAST." + writtenCall)}}, "FIRST CITED LAST Oslo"},
	} {
		for _, w := range wires[2:] {
			var bodies []string
			for _, blocks := range c.attempts {
				bodies = append(bodies, w.message(blocks...))
			}
			marks, response := r.through(w, `QUERY|RESULT|FIRST|CLAIM|SOURCE|LAST|Rome|Oslo`, bodies...)
			if got := strings.NewReplacer("CLAIM SOURCE", "CITED", "SOURCE CLAIM", "CITED").Replace(strings.Join(marks, " ")); got != c.want {
				t.Errorf("%s, %v: got %s in %s", name, w, got, response)
			}
			checkFraming(t, response)
		}
	}
}

func TestProxyLeavesTheRestOfAPrefilledAnswerAlone(t *testing.T) {
	r := newRig(t)
	for _, w := range wires {
		body := w.write(said{text: `"Oslo"}`})
		r.play(answering(http.StatusOK, body))
		request := strings.Replace(w.request(w.pick(bound[0], bound[1])), `"Hi"}`, `"Hi"},{"role":"assistant","content":"{\"city\":"}`, 1)
		if _, got := r.do(w.path(), request); got != body {
			t.Errorf("%v: the bytes became %s", w, got)
		}
		r.play(w.script([]said{{text: tooLong.Arguments}, {text: rome.Arguments}})...)
		_, afterWholeMessage := r.do(w.path(), strings.Replace(request, `{\"city\":"}`, `{}"}`, 1))
		w.checkTurn(t, afterWholeMessage, said{rome.Arguments, nil, "stop"}, 2)
	}
}
