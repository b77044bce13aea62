// Package e2e tests the built programs through their real boundaries: pipes, sockets and files.
package e2e

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/jsontree"

	// The test cache does not see what go build reads, so name it here.
	_ "github.com/agentcast/agentcast/cmd/internal/cli"
	_ "github.com/agentcast/agentcast/cmd/internal/servercli"
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "agentcast-bin"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	args := append([]string{"build", "-o", binDir + string(filepath.Separator)}, buildFlags...)
	if mode := testing.CoverMode(); mode != "" {
		// The programs count their statements too, into the same folder as the tests.
		args = append(args, "-covermode="+mode, "-coverpkg=./...")
		flag.Parse()
		must(0, os.Setenv("GOCOVERDIR", flag.Lookup("test.gocoverdir").Value.String()))
	}
	build := exec.Command("go", append(args, "./cmd/...")...)
	build.Dir, build.Stderr = fixture.Path(), os.Stderr
	if err := build.Run(); err != nil {
		panic(err)
	}
	m.Run()
}

// hangTimeout only ends a test that would otherwise hang. It is no measure of speed.
const hangTimeout = 5 * time.Minute

func program(tb testing.TB, name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), hangTimeout+*soak)
	tb.Cleanup(cancel)
	return exec.CommandContext(ctx, filepath.Join(binDir, name), args...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A client speaks MCP to the server over stdio, as JSON text.
type client struct {
	testing.TB
	server *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	lastID int
}

func connect(tb testing.TB, args ...string) *client {
	c := &client{TB: tb, server: program(tb, "mcp-agentcast", args...)}
	c.server.Stderr = os.Stderr
	c.in, c.out = must(c.server.StdinPipe()), bufio.NewReader(must(c.server.StdoutPipe()))
	if err := c.server.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		c.in.Close()
		if err := c.server.Wait(); err != nil {
			tb.Errorf("the server ended with %v", err)
		}
	})
	hello := c.request("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	if name := jsontree.Lookup(hello, "result", "serverInfo", "name"); name != `"agentcast"` {
		tb.Fatal(hello)
	}
	c.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c
}

func (c *client) send(line string) { must(io.WriteString(c.in, line+"\n")) }

func (c *client) receive() string {
	c.Helper()
	line, err := c.out.ReadString('\n')
	if err != nil || len(line) > 10<<20 {
		c.Fatalf("a reply of %d bytes: %v", len(line), err)
	}
	return line
}

func message(id int, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":%s,"id":%d}`, method, params, id)
}

func toolCall(tool, args string) string { return `{"name":"` + tool + `","arguments":` + args + `}` }

func (c *client) request(method, params string) string {
	c.Helper()
	c.lastID++
	c.send(message(c.lastID, method, params))
	reply := c.receive()
	if jsontree.Lookup(reply, "id") != strconv.Itoa(c.lastID) {
		c.Fatalf("want id %d in %.300s", c.lastID, reply)
	}
	return reply
}

// call returns a tool's result, or "error: " and its error.
func (c *client) call(tool, args string) string {
	c.Helper()
	return resultOf(c, c.request("tools/call", toolCall(tool, args)))
}

func resultOf(tb testing.TB, reply string) string {
	tb.Helper()
	if failure := jsontree.Lookup(reply, "error"); failure != "" {
		return "error: " + jsontree.Lookup(failure, "code") + " " + jsontree.Unquote(jsontree.Lookup(failure, "message"))
	}
	result := jsontree.Lookup(reply, "result")
	text, structured := jsontree.Unquote(jsontree.Lookup(result, "content", "0", "text")), jsontree.Lookup(result, "structuredContent")
	if jsontree.Lookup(result, "isError") == "true" && structured == "" {
		return "error: " + text
	}
	if structured != text && string(must(jsontree.Compact(structured))) != string(must(jsontree.Compact(text))) {
		tb.Errorf("the text and structuredContent differ in %.300s", reply)
	}
	return text
}

// Patterns for results.
const (
	valid   = `^\{"valid":true`
	invalid = `^\{"valid":false`
	gaveUp  = `^error: .*work limit`
)

func (c *client) assertServed() {
	c.Helper()
	if got := c.call("validate_response", `{"value":{},"shape":{}}`); got != `{"valid":true}` {
		c.Errorf("the next call got %s", got)
	}
}

// megabytes reads a line of a process's status, such as VmHWM, its peak memory. It is 0 off Linux.
func megabytes(process *os.Process, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	if match := regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status); match != nil {
		return must(strconv.ParseFloat(string(match[1]), 64)) / 1024
	}
	return 0
}

func repeated(count int, format, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.NewReplacer("@", strconv.Itoa(i), "^", strconv.Itoa(i+1)).Replace(format)
	}
	return strings.Join(parts, separator)
}

func list(count int, item string) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }

func nest(depth int, opener, core, closer string) string {
	return strings.Repeat(opener, depth) + core + strings.Repeat(closer, depth)
}
