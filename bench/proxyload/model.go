package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

// workloadHeader tells the model what to answer, so that it need not parse the request.
const workloadHeader = "X-Workload"

// A workload is a request and the model's reply to it.
type workload struct {
	name, reply string
	// history is the size of the conversation, in bytes.
	history          int
	isStream, stalls bool
}

const (
	goodArguments   = `{"path":"docs/a.md","limit":3}`
	sloppyArguments = `{'path': 'docs/a.md', limit: '3',}`
	longHistory     = 100_000
)

var workloads = []workload{
	{name: "whole", reply: whole(goodArguments)},
	{name: "repaired", reply: whole(sloppyArguments)},
	{name: "streamed", reply: streamed(goodArguments) + streamEnd, isStream: true},
	{name: "long history", reply: whole(goodArguments), history: longHistory},
}

// held stops inside a call, and is sent with each of the heldHistories.
var (
	held          = workload{name: "held", reply: streamed(`{"path":"` + strings.Repeat("a", 1000)), isStream: true, stalls: true}
	heldHistories = []int{0, longHistory, 4 * longHistory}
)

const tool = `{"type":"function","function":{"name":"tool_%d","description":"%s","parameters":{"type":"object","properties":{` +
	`"path":{"type":"string","description":"The file to work on."},"limit":{"type":"integer","minimum":1},` +
	`"mode":{"enum":["read","write"]},"tags":{"type":"array","items":{"type":"string"}}},"required":["path"],"additionalProperties":false}}}`

func (w workload) request() []byte {
	var tools []string
	for i := range toolCount {
		tools = append(tools, fmt.Sprintf(tool, i, strings.Repeat("Says what the tool does. ", 8)))
	}
	const earlier = `{"role":"user","content":"Show me main.go, and say what it does."},{"role":"assistant","content":"It prints \"hello\",\nand exits."},`
	return fmt.Appendf(nil, `{"model":"m","stream":%t,"messages":[%s{"role":"user","content":"Read a.md."}],"tools":[%s]}`,
		w.isStream, strings.Repeat(earlier, w.history/len(earlier)), strings.Join(tools, ","))
}

func whole(arguments string) string {
	return fmt.Sprintf(`{"id":"1","object":"chat.completion","choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant","content":null,`+
		`"tool_calls":[{"id":"c","type":"function","function":{"name":"tool_7","arguments":%q}}]}}],"usage":{"prompt_tokens":9,"completion_tokens":9}}`, arguments)
}

const (
	chunkStart = `data: {"id":"1","object":"chat.completion.chunk","choices":[{"index":0,`
	streamEnd  = chunkStart + `"delta":{},"finish_reason":"tool_calls"}]}` + "\n\ndata: [DONE]\n\n"
)

// streamed returns 20 events of prose, and a call.
func streamed(arguments string) string {
	call := fmt.Sprintf(`"delta":{"tool_calls":[{"index":0,"id":"c","type":"function","function":{"name":"tool_7","arguments":%q}}]}}]}`, arguments)
	return strings.Repeat(chunkStart+`"delta":{"content":"word "}}]}`+"\n\n", 20) + chunkStart + call + "\n\n"
}

func answer(out http.ResponseWriter, r *http.Request) {
	// An error in reading or writing means that the client has gone.
	_, _ = io.Copy(io.Discard, r.Body)
	for _, w := range append([]workload{held}, workloads...) {
		if w.name == r.Header.Get(workloadHeader) {
			w.send(out, r)
		}
	}
}

func (w workload) send(out http.ResponseWriter, r *http.Request) {
	out.Header().Set("Content-Type", "application/json")
	if w.isStream {
		out.Header().Set("Content-Type", "text/event-stream")
	}
	_, _ = io.WriteString(out, w.reply)
	if w.stalls {
		_ = http.NewResponseController(out).Flush()
		<-r.Context().Done()
	}
}
