//go:build unix

package e2e

import (
	"bufio"
	"io"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/creack/pty"
)

// onTerminal runs agentcast on a terminal of its own, and returns all that the terminal was sent.
func onTerminal(t *testing.T, args ...string) string {
	t.Helper()
	command := program(t, "agentcast", args...)
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 200})
	if err != nil {
		t.Skipf("no terminal can be opened: %v", err)
	}
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // on Linux the end of a terminal is an error
	_ = command.Wait()               // other tests hold the status
	return string(shown)
}

func TestATerminalGetsNoControlCharacterFromAModel(t *testing.T) {
	// JSON allows these as they are: the one-byte start of an escape sequence, and DEL.
	shown := onTerminal(t, "extract", "{\"a\": \"\u009b2J\u007fé\"}")
	if want := `{"a":"\u009b2J\u007fé"}` + "\r\n"; shown != want {
		t.Errorf("got %q, want %q", shown, want)
	}
}

func TestTheProgressBarLeavesTheResultsWhole(t *testing.T) {
	command := program(t, "agentcast", "validate", "--lines", "--shape", "integer")
	in := must(command.StdinPipe())
	terminal, err := pty.StartWithAttrs(command, &pty.Winsize{Rows: 24, Cols: 200}, nil)
	if err != nil {
		t.Skipf("no terminal can be opened: %v", err)
	}
	defer terminal.Close()
	// A short run draws no bar, so good lines go on until one shows.
	var hasBar atomic.Bool
	go func() {
		defer in.Close()
		for !hasBar.Load() {
			if _, err := io.WriteString(in, "12\n"); err != nil {
				return
			}
		}
		_, _ = io.WriteString(in, "true\n") // a failure shows as a missing result
	}()
	screen := bufio.NewReader(terminal)
	bar := must(screen.ReadString(')')) // it closes the rate
	hasBar.Store(true)
	rest, _ := io.ReadAll(screen)
	_ = command.Wait()
	// Blanks between returns wipe the bar from its line.
	isWiped := regexp.MustCompile(` \r+\{"line":\d+,"error":"value should be integer, got boolean"\}\r\n`).Match(rest)
	if !strings.Contains(bar, "B/s") || !isWiped {
		t.Errorf("got %q, then %q", bar, rest)
	}
}

func TestAModelsCommandMayAskOnTheTerminal(t *testing.T) {
	shown := onTerminal(t, "ask", "How many?", "--shape", "integer", "--", "sh", "-c", "stty echo </dev/tty && echo 7")
	if shown != "7\r\n" {
		t.Errorf("got %q", shown)
	}
}
