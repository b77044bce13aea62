package server

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentcast/agentcast/cmd/internal/web"
	"github.com/agentcast/agentcast/validator"
)

// A stuckCache compiles a long spec only once it is released.
type stuckCache struct {
	*validator.Cache
	release chan struct{}
}

func (c stuckCache) wait(spec []byte) []byte {
	if len(spec) > quickSpec {
		<-c.release
	}
	return spec
}

func (c stuckCache) Compile(shape []byte) (*validator.Validator, error) {
	return c.Cache.Compile(c.wait(shape))
}

func (c stuckCache) CompileSchemaWith(refs *validator.Refs, schema []byte) (*validator.Validator, error) {
	return c.Cache.CompileSchemaWith(refs, c.wait(schema))
}

func (c stuckCache) CompileTools(list []byte) (*validator.Tools, error) {
	return c.Cache.CompileTools(c.wait(list))
}

// A transport returns a way to send a message, and puts each reply in the channel.
type transport func(t *testing.T, s *Server, replies chan<- string) (send func(string))

func overStdio(t *testing.T, s *Server, replies chan<- string) func(string) {
	in, client := io.Pipe()
	answers, out := io.Pipe()
	t.Cleanup(func() { client.Close() })
	go func() { out.CloseWithError(s.ServeStdio(t.Context(), in, out)) }()
	go func() {
		for lines := bufio.NewScanner(answers); lines.Scan(); {
			replies <- lines.Text()
		}
	}()
	return func(message string) { fmt.Fprintln(client, message) }
}

func overHTTP(t *testing.T, s *Server, replies chan<- string) func(string) {
	routes := s.routes(web.Config{Log: slog.New(slog.DiscardHandler)})
	return func(message string) {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost/mcp", strings.NewReader(message))
		request.Header.Set("Content-Type", "application/json")
		go func() {
			response := httptest.NewRecorder()
			routes.ServeHTTP(response, request)
			replies <- response.Body.String()
		}()
	}
}

func TestCompilingHoldsUpNoOtherCall(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%s}}`
	costly := map[string]string{
		"shape":  `"validate_response","arguments":{"value":"a","shape":"string # @"}`,
		"schema": `"validate_response","arguments":{"value":"a","schema":{"title":"@"}}`,
		"tools":  `"cast_tool_calls","arguments":{"text":"a","tools":[{"name":"f","description":"@"}]}`,
	}
	for way, connect := range map[string]transport{"stdio": overStdio, "http": overHTTP} {
		for kind, params := range costly {
			for _, size := range []int{2 * quickSpec, smallMessage} {
				t.Run(fmt.Sprintf("%s/%s/%d", way, kind, size), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						s, err := New(Config{})
						if err != nil {
							t.Fatal(err)
						}
						cache := stuckCache{validator.NewCache(10), make(chan struct{})}
						s.cache = cache
						stuck := min(concurrency()+12, queueLength/2)
						replies := make(chan string, stuck+1)
						send := connect(t, s, replies)
						for id := range stuck {
							send(fmt.Sprintf(call, id, strings.Replace(params, "@", strings.Repeat("x", size), 1)))
						}
						synctest.Wait()

						send(fmt.Sprintf(call, stuck, `"validate_response","arguments":{"value":1,"shape":"integer"}`))
						time.Sleep(time.Second) // on the fake clock
						if len(replies) != 1 {
							t.Errorf("%d replies came meanwhile, want only the small call's", len(replies))
						}

						close(cache.release)
						for range stuck + 1 {
							if reply := <-replies; !strings.Contains(reply, `"valid":true`) {
								t.Errorf("got %.200s", reply)
							}
						}
						synctest.Wait()
						if held := len(s.runningSmall) + len(s.runningLarge); held != 0 {
							t.Errorf("%d tokens are still held", held)
						}
					})
				})
			}
		}
	}
}
