package e2e

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/agentcast/agentcast/internal/jsontree"
)

const validCall = `{"name":"validate_response","arguments":{"value":{},"shape":{}}}`

func TestEveryCallBeforeEOFIsAnswered(t *testing.T) {
	const calls = 3000
	server := program(t, "mcp-agentcast")
	server.Stdin = strings.NewReader("\uFEFF" + repeated(calls, `{"jsonrpc":"2.0","id":@,"method":"tools/call","params":`+validCall+`}`, "\r\n\n"))
	answered := map[string]bool{}
	for line := range strings.Lines(string(must(server.Output()))) {
		if resultOf(t, line) != `{"valid":true}` {
			t.Fatal(line)
		}
		answered[jsontree.Lookup(line, "id")] = true
	}
	if len(answered) != calls {
		t.Errorf("%d of %d calls were answered", len(answered), calls)
	}
}

func TestABadMessageIsRefusedAndTheNextServed(t *testing.T) {
	c := connect(t)
	padded := func(size int) string {
		line := message(7, "tools/call", toolCall("validate_response", `{"shape":"string","value":"\"id\":1,"}`))
		return strings.Replace(line, `1,"`, "1,"+strings.Repeat("x", size-len(line))+`"`, 1)
	}
	for _, bad := range []struct{ line, id, want string }{
		{`not json`, "", "-32700 the message is not valid JSON"},
		{`{"jsonrpc":"2.0","id":"a","method":"ping",}`, `"a"`, "-32700"},
		{"[" + message(1, "ping", "{}") + "]", "", "batches are not supported"},
		{`{"jsonrpc":"2.0","id":true,"method":"ping"}`, "", "-32600"},
		{message(6, "tools/list", `{`+metaOf("1900-01-01")+`}`), "6", "-32022"},
		{message(6, "ping", `{`+metaOf("next")+`}`), "6", "-32022"},
		{message(2, "no/such", "{}"), "2", "-32601"},
		{message(3, "tools/call", `"x"`), "3", "error: -3260"},
		{message(4, "ping", `{"a":`+nest(600, "[", "", "]")+`}`), "4", "512"},
		{message(5, "ping", `{"a":`+list(200_000, "{}")+`}`), "5", "256 KiB"},
		{padded(10 << 20), "7", `{"valid":true}`},
		{padded(10<<20 + 1), "7", "10 MiB"},
		{padded(100 << 20), "7", "10 MiB"},
	} {
		c.send(bad.line)
		if reply := c.receive(); jsontree.Lookup(reply, "id") != bad.id || !strings.Contains(resultOf(t, reply), bad.want) {
			t.Errorf("%.60s: got %.300s", bad.line, reply)
		}
		c.assertServed()
	}
}

// slowCall holds a core until the work limit.
var slowCall = toolCall("validate_response", `{"value":{"a":1},"schema":`+trackedChain(60)+`}`)

// trackedChain takes exponential time on an object: what each link evaluates must be known, so no verdict is remembered.
func trackedChain(length int) string {
	return `{"unevaluatedProperties":true,` + strings.Replace(doublingChain("allOf", length)[1:], `"type":"string"`, `"properties":{"a":{}}`, 1)
}

func doublingChain(keyword string, length int) string {
	link := `"d@":{"` + keyword + `":[{"$ref":"#/$defs/d^"},{"$ref":"#/$defs/d^"}],"minimum":0}`
	return `{"$ref":"#/$defs/d0","$defs":{` + repeated(length, link, ",") + `,"d` + strconv.Itoa(length) + `":{"type":"string"}}}`
}

func TestACancelledCallGetsNoReply(t *testing.T) {
	server := program(t, "mcp-agentcast")
	server.Stdin = strings.NewReader(strings.Join([]string{
		message(1, "tools/call", slowCall), `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`, message(2, "ping", "{}"),
	}, "\n"))
	if out := string(must(server.Output())); strings.Count(out, "\n") != 1 || jsontree.Lookup(out, "id") != "2" {
		t.Errorf("got %s", out)
	}
}

func TestStdioFinishesItsCallsOnSIGTERM(t *testing.T) {
	c := connect(t)
	c.send(message(100, "tools/call", slowCall))
	c.request("ping", "{}") // it overtakes the slow call, and shows that this was read
	must(0, c.server.Process.Signal(syscall.SIGTERM))
	if got := resultOf(t, c.receive()); !strings.Contains(got, "work limit") {
		t.Error(got)
	}
}

func metaOf(version string) string {
	return `"_meta":{"io.modelcontextprotocol/protocolVersion":"` + version + `","io.modelcontextprotocol/clientCapabilities":{}}`
}

var listenCall = message(9, "subscriptions/listen", `{"notifications":{"toolsListChanged":true},`+metaOf("2026-07-28")+`}`)

func TestASubscriptionIsAcknowledgedAndEnded(t *testing.T) {
	const subscription = "io.modelcontextprotocol/subscriptionId"
	c := connect(t)
	c.send(strings.ReplaceAll(listenCall, "/", `\/`)) // as PHP writes it
	first, second := c.receive(), c.receive()
	if jsontree.Lookup(first, "method") != `"notifications/subscriptions/acknowledged"` || jsontree.Lookup(first, "params", "_meta", subscription) != "9" {
		t.Errorf("first came %s", first)
	}
	if jsontree.Lookup(second, "id") != "9" || jsontree.Lookup(second, "result", "_meta", subscription) != "9" {
		t.Errorf("then came %s", second)
	}
}
