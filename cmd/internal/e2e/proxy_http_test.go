package e2e

import (
	"bufio"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// readUntil reads a stream up to the line that has a text.
func readUntil(t *testing.T, stream *bufio.Reader, text string) (read string) {
	t.Helper()
	for !strings.Contains(read, text) {
		line, err := stream.ReadString('\n')
		if read += line; err != nil {
			t.Fatalf("%v before %q, in %s", err, text, read)
		}
	}
	return read
}

// stalling sends the start of a response, and tells when its request is cancelled.
func stalling(start string, cancelled chan<- struct{}) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if start != "" {
			answering(http.StatusOK, start)(w, r)
		}
		<-r.Context().Done()
		cancelled <- struct{}{}
	}
}

// unfinished returns a turn up to the last piece of its call.
func (w wire) unfinished() string {
	whole := w.write(said{text: "Just wait. ", calls: calling(oslo).calls})
	return whole[:strings.LastIndex(whole, `slo`)]
}

func TestProxyLetsProseFlowAndHoldsCalls(t *testing.T) {
	t.Parallel()
	for _, w := range []wire{wires[1], wires[3]} {
		t.Run(w.String(), func(t *testing.T) {
			t.Parallel()
			r, cancelled := newRig(t), make(chan struct{}, 1)
			r.play(stalling(w.unfinished(), cancelled))
			body := r.open(w.path(), w.request(""))
			got := readUntil(t, bufio.NewReader(body), ": keep-alive")
			if !strings.Contains(got, "ndering") || !strings.Contains(got, "wait.") || strings.Contains(got, "weather") {
				t.Errorf("before the keep-alive came %s", got)
			}
			body.Close()
			<-cancelled
		})
	}
}

func TestProxyOutlivesBadUpstreams(t *testing.T) {
	r, hasty := newRig(t), newRig(t, "--timeout", "50ms")
	for _, w := range wires {
		dropping := func(rw http.ResponseWriter, request *http.Request) {
			answering(http.StatusOK, w.unfinished())(rw, request)
			panic(http.ErrAbortHandler)
		}
		limited := answering(http.StatusTooManyRequests, w.pick("{", `{"type":"error",`)+`"error":{"message":"slow down"}}`)
		cancelled := make(chan struct{}, 2)
		for name, c := range map[string]struct {
			rig     *rig
			script  []http.HandlerFunc
			status  int
			message string
		}{
			"a page":             {r, []http.HandlerFunc{answering(http.StatusOK, "<html>\n\n</html>")}, 502, "not in the form"},
			"other JSON":         {r, []http.HandlerFunc{answering(http.StatusOK, `{"a":1}`)}, 502, "not in the form"},
			"a bad event":        {r, []http.HandlerFunc{answering(http.StatusOK, w.unfinished()+"\n\n"+w.write(said{}))}, 502, "not in the form"},
			"nothing":            {r, []http.HandlerFunc{answering(http.StatusOK, "")}, 502, "broke off"},
			"a drop":             {r, []http.HandlerFunc{dropping}, 502, "broke off"},
			"too much":           {r, []http.HandlerFunc{answering(http.StatusOK, w.unfinished()+strings.Repeat("a", 32<<20))}, 502, "32 MiB"},
			"a limit":            {r, []http.HandlerFunc{limited}, 429, "slow down"},
			"a limit on a retry": {r, []http.HandlerFunc{answering(http.StatusOK, w.write(calling(tooLong))), limited}, 429, "slow down"},
			"silence":            {hasty, []http.HandlerFunc{stalling("", cancelled)}, 504, "silent"},
			"a stall":            {hasty, []http.HandlerFunc{stalling(w.unfinished(), cancelled)}, 504, "silent"},
		} {
			t.Run(name+"/"+w.String(), func(t *testing.T) {
				c.rig.play(c.script...)
				status, got := c.rig.do(w.path(), w.request(""))
				w.checkFailure(t, status, got, c.status, c.message)
			})
		}
	}
}

func TestProxyGivesUpOnAnUpstreamThatTakesNoRequest(t *testing.T) {
	model := httptest.NewUnstartedServer(nil) // which listens, and never reads
	defer model.Close()
	proxy, w := startWeb(t, proxyFor(t, "http://"+model.Listener.Addr().String(), "--timeout", "50ms")), wires[0]
	const moreThanSocketsHold = 24 << 20
	status, got := proxy.do(w.path(), w.request(strings.Repeat(" ", moreThanSocketsHold)))
	w.checkFailure(t, status, got, http.StatusGatewayTimeout, "silent")
}

func TestProxyPassesAnIdleWebSocketThrough(t *testing.T) {
	r := newRig(t, "--timeout", "300ms")
	r.play(func(w http.ResponseWriter, request *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		must(0, err)
		defer conn.Close()
		must(io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "+request.Header.Get("Upgrade")+"\r\n\r\n"))
		time.Sleep(600 * time.Millisecond)
		must(io.WriteString(conn, "late"))
	})
	if status, got := r.do("/v1/realtime", "", "Connection", "Upgrade", "Upgrade", "websocket"); status != http.StatusSwitchingProtocols || got != "late" {
		t.Errorf("got %d, %s", status, got)
	}
}

func TestProxyRelaysAnErrorInAStreamWithoutItsCalls(t *testing.T) {
	r := newRig(t)
	for _, w := range []wire{wires[1], wires[3]} {
		start := w.unfinished()
		start = start[:strings.LastIndex(start, w.pick("data:", "event:"))]
		r.play(answering(http.StatusOK, start+w.pick("data: {", "event: error\ndata: {\"type\":\"error\",")+`"error":{"message":"overloaded"}}`+"\n\n"))
		status, got := r.do(w.path(), w.request(""))
		w.checkFailure(t, status, got, http.StatusOK, "overloaded")
	}
}

func TestProxyReadsGzipAndAWholeAnswerToAStream(t *testing.T) {
	r := newRig(t)
	for _, w := range wires {
		r.play(func(rw http.ResponseWriter, _ *http.Request) {
			rw.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(rw)
			defer packer.Close()
			must(io.WriteString(packer, w.write(said{text: writtenCall})))
		})
		_, got := r.do(w.path(), wire{w.isAnthropic, true}.request(""), "Accept-Encoding", "br")
		w.checkTurn(t, got, said{"", calling(oslo).calls, "tool_calls"}, 1)
	}
}

func TestProxyPassesTheRestThrough(t *testing.T) {
	r := newRig(t)
	r.play(func(w http.ResponseWriter, request *http.Request) {
		w.WriteHeader(http.StatusTeapot)
		must(io.WriteString(w, request.RequestURI+" "+request.Header.Get("Authorization")+request.Header.Get("X-Forwarded-For")))
	})
	for path, body := range map[string]string{
		"/v1/models?a=1;b": "", "/v1/a%2Fb//c": "not JSON", "/v1/responses": wires[0].request(""),
		"/v1/chat/completions": `{ "messages": [] }`, "/v1/messages?beta=true": wires[2].request(""),
	} {
		status, got := r.do(path, body, "Authorization", "Bearer sesame")
		asked := r.requests()
		if status != http.StatusTeapot || got != "/base"+path+" Bearer sesame" || asked[len(asked)-1] != body {
			t.Errorf("%s: got %d, %s", path, status, got)
		}
	}
}

func TestProxySendsKeysNowhereElse(t *testing.T) {
	other := newRig(t)
	other.play(answering(http.StatusOK, "{}"))
	r := newRig(t)
	r.play(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", other.upstream)
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	for _, path := range []string{"/v1/files?key=sesame", wires[0].path()} {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, r.url+path, strings.NewReader(wires[0].request(""))))
		response, err := webClient.Transport.RoundTrip(request)
		must(0, err)
		response.Body.Close()
		if response.StatusCode != http.StatusTemporaryRedirect || len(other.requests()) > 0 {
			t.Errorf("%s: got %d, and the other host %q", path, response.StatusCode, other.requests())
		}
	}
	r.play(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	status, _ := r.do("/v1/sesame?key=sesame", "", "Authorization", "Bearer sesame")
	_, metrics := r.do("/metrics", "")
	if log := r.stop(); status != http.StatusBadGateway || strings.Contains(log+metrics, "sesame") {
		t.Errorf("got %d, and the log %s", status, log)
	}
}

func TestProxyRefusals(t *testing.T) {
	r, w := newRig(t), wires[0]
	r.play(answering(http.StatusOK, w.write(said{})))
	for name, c := range map[string]struct {
		body    string
		headers []string
		status  int
	}{
		"a foreign Origin": {w.request(""), []string{"Origin", "http://example.test"}, 403},
		"a foreign Host":   {w.request(""), []string{"Host", "example.test"}, 403},
		"no JSON":          {`{"tools":[`, nil, 400},
		"a bad schema":     {w.request(`,"response_format":{"type":"json_schema","json_schema":{"schema":` + proxyTools[2][1] + `}}`), nil, 400},
		"a large body":     {w.request(strings.Repeat(" ", 32<<20)), nil, 413},
	} {
		if status, got := r.do(w.path(), c.body, c.headers...); status != c.status || len(r.requests()) > 0 {
			t.Errorf("%s: got %d, %s", name, status, got)
		}
	}
	for want, args := range map[string][]string{
		"--allow-remote": {"--upstream", r.upstream, "--listen", "0.0.0.0:0"},
		"--upstream":     {"--upstream", strings.TrimPrefix(r.upstream, "http://")},
		"--retries":      {"--upstream", r.upstream, "--retries", "-1"},
	} {
		if out, err := program(t, "agentcast", append([]string{"proxy"}, args...)...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%v: got %v, %s", args, err, out)
		}
	}
}
