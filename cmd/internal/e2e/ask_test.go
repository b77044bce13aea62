//go:build unix

package e2e

import (
	"bufio"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestASignalEndsTheModelsCommand(t *testing.T) {
	for _, script := range []string{`echo started >&2; sleep 600; echo 1`, `trap '' TERM; echo started >&2; exec sleep 600`} {
		ask := program(t, "agentcast", "ask", "Wait.", "--shape", "any", "--", "sh", "-c", script)
		ask.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // without a terminal, as under a supervisor
		reader, writer, _ := os.Pipe()
		ask.Stderr = writer
		must(0, ask.Start())
		writer.Close()
		stderr := bufio.NewReader(reader)
		must(stderr.ReadString('\n'))
		must(0, ask.Process.Signal(syscall.SIGTERM))
		// The pipe ends only once every process that holds it has.
		rest := must(io.ReadAll(stderr))
		if err := ask.Wait(); ask.ProcessState.ExitCode() != 143 || strings.Contains(string(rest), "agentcast") {
			t.Errorf("%s: %v: %s", script, err, rest)
		}
	}
}

func TestHelpThatCannotBeWrittenIsTrouble(t *testing.T) {
	for _, name := range []string{"agentcast", "mcp-agentcast"} {
		for _, flag := range []string{"--help", "--version"} {
			help := program(t, name, flag)
			help.Stdout = must(os.Open(os.DevNull)) // for reading only
			if err := help.Run(); help.ProcessState.ExitCode() != 2 {
				t.Errorf("%s %s: %v", name, flag, err)
			}
		}
	}
}
