package proxy

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"weak"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/provider"
	"github.com/agentcast/agentcast/validator"
)

func TestReadAll(t *testing.T) {
	const piece = len(buffer{})
	for _, size := range []int{0, 1, piece - 1, piece, piece + 1, 3 * piece, maxBody} {
		want := strings.Repeat("0123456", size/7+1)[:size]
		if got, err := readAll(iotest.HalfReader(strings.NewReader(want))); err != nil || got != want {
			t.Errorf("of %d bytes came %d, %v", size, len(got), err)
		}
	}
	if _, err := readAll(strings.NewReader(strings.Repeat("a", maxBody+1))); !errors.Is(err, errTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	if _, err := readAll(iotest.ErrReader(io.ErrUnexpectedEOF)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a body that broke off: %v", err)
	}
}

func TestARetryFreesTheFirstRequest(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	body := []byte(`{"messages":[{"role":"user","content":"Hi"}],"tools":[{"name":"f","input_schema":{"type":"object"}}],` +
		`"tool_choice":{"type":"tool","name":"f"},"output_format":{"schema":{"type":"object"}}}`)
	first := weak.Make(&body[0])
	exchange := provider.NewExchange("/v1/messages")
	demands, err := exchange.ReadRequest(chars.View(body))
	check(err)
	rules, err := compileRules(t.Context(), validator.NewCache(2), demands)
	check(err)
	_, err = exchange.ReadBody(`{"type":"message","content":[]}`)
	check(err)
	exchange.Correct(provider.Turn{}, provider.Feedback{Text: "Call f."})
	runtime.GC()
	if first.Value() != nil {
		t.Error("the first request is kept beside the second")
	}
	runtime.KeepAlive(rules)
	runtime.KeepAlive(exchange)
}
