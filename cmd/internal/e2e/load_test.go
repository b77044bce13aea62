package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/jsontree"
)

var soak = flag.Duration("soak", 0, "how long TestSoak runs; without it the test is skipped")

// TestSoak sends good and bad calls with changing shapes over loopback, and compares the server's start with its end.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("pass -soak 10m to run it")
	}
	w := serveHTTP(t, "")
	gauge := func(name string) float64 {
		_, metrics := w.do("/metrics", "")
		return must(strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindStringSubmatch(metrics)[1], 64))
	}
	const rounds = 10
	var sent atomic.Int64
	var memory, goroutines []float64
	for range rounds {
		var callers sync.WaitGroup
		end := time.Now().Add(*soak / rounds)
		for range 4 {
			callers.Go(func() {
				for time.Now().Before(end) && !t.Failed() {
					mixedCall(t, w, sent.Add(1))
				}
			})
		}
		callers.Wait()
		memory, goroutines = append(memory, megabytes(w.process.Process, "VmRSS")), append(goroutines, gauge("go_goroutines"))
	}
	t.Logf("%d calls, %.0f evictions; MB %.0f; goroutines %.0f", sent.Load(), gauge("agentcast_cache_evictions_total"), memory, goroutines)
	if slices.Max(memory[rounds/2:]) > 1.5*slices.Max(memory[:2]) || goroutines[rounds-1] > goroutines[0]+8 {
		t.Error("the server grew")
	}
}

func mixedCall(t *testing.T, w *webServer, n int64) {
	g := fixture.NewGenerator(uint64(n / 20))
	spec, root := g.Shape()
	value, _ := g.Value(root, fixture.Form{})
	calls := [][2]string{
		{toolCall("validate_response", `{"shape":`+spec+`,"value":`+value.String()+`}`), valid},
		{toolCall("validate_batch", `{"shape":`+spec+`,"values":`+list(20, g.Mutate(value).String())+`}`), `^\{"total":20`},
		{toolCall("cast_response", `{"shape":`+spec+`,"text":`+jsontree.Quote("```json\n"+value.String()+"\n```")+`}`), valid},
		{toolCall("compile_shape", `{"shape":`+spec+`,"dialect":"gemini"}`), `^\{"schema"`},
		{toolCall("validate_response", `{"schema":{"uniqueItems":true},"value":[1,1]}`), invalid},
		{toolCall("extract_json", `{"text":"{\"a\": [1, 2"}`), `"found":false`},
		{toolCall("validate_response", `{"shape":{"a":"strng"},"value":{}}`), "^error: .*strng"},
		{toolCall("nope", "{}"), "^error: -32602"},
		{"{", "^error: -32700"},
	}
	call := calls[n%int64(len(calls))]
	if n%20_000 == 0 {
		call = [2]string{slowCall, gaveUp}
	}
	if _, reply := w.do("/mcp", message(1, "tools/call", call[0])); !regexp.MustCompile(call[1]).MatchString(resultOf(t, reply)) {
		t.Errorf("%s got %s", call[0], reply)
	}
}

// BenchmarkTools times one call at a time over stdio, at a usual size and at ten and a hundred times that.
func BenchmarkTools(b *testing.B) {
	shape, records := fixture.Workload(b, "nested")
	order := string(bytes.TrimSpace(shape))
	for _, size := range []int{1, 10, 100} {
		orders := list(size, string(records[0]))
		reply := jsontree.Quote("Here:\n```json\n" + strings.ReplaceAll(orders, "}", ",}") + "\n```")
		for _, call := range [][2]string{
			{"extract_json", `{"text":` + jsontree.Quote("Here: "+orders) + `}`},
			{"validate_response", `{"shape":[` + order + `],"value":` + orders + `}`},
			{"cast_response", `{"shape":[` + order + `],"text":` + reply + `}`},
			{"validate_batch", `{"shape":` + order + `,"values":` + list(100*size, string(records[0])) + `}`},
			{"compile_shape", `{"dialect":"openai","shape":{` + repeated(size, `"o@":`+order, ",") + `}}`},
			{"build_retry_prompt", `{"expected_shape":` + order + `,"attempts":` + list(size, `{"error":"e","text":"`+strings.Repeat("x", 1000)+`"}`) + `}`},
		} {
			b.Run(fmt.Sprintf("%s/x%d", call[0], size), func(b *testing.B) {
				c := connect(b)
				if got := c.call(call[0], call[1]); strings.HasPrefix(got, "error: ") {
					b.Fatal(got)
				}
				for line := []byte(message(1, "tools/call", toolCall(call[0], call[1])) + "\n"); b.Loop(); c.receive() {
					must(c.in.Write(line))
				}
			})
		}
	}
}

// BenchmarkStdioUnderLoad keeps the server's queue full, and reports its peak memory.
func BenchmarkStdioUnderLoad(b *testing.B) {
	shape, records := fixture.Workload(b, "nested")
	c := connect(b)
	go func() {
		for i := range b.N {
			c.send(message(i, "tools/call", toolCall("validate_response", fmt.Sprintf(`{"shape":%s,"value":%s}`, bytes.TrimSpace(shape), records[i%len(records)]))))
		}
	}()
	for range b.N {
		c.receive()
	}
	b.ReportMetric(megabytes(c.server.Process, "VmHWM"), "peak-MB")
}
