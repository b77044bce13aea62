package e2e

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func pathWithPrograms() string { return binDir + string(os.PathListSeparator) + os.Getenv("PATH") }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", pathWithPrograms())
			env.Setenv("GOCOVERDIR", os.Getenv("GOCOVERDIR"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "resave": resave, "gzip": compress},
	})
}

// exits STATUS COMMAND... runs a command that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// compress FILE... writes FILE.gz.
func compress(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		var zipped bytes.Buffer
		writer := gzip.NewWriter(&zipped)
		must(writer.Write([]byte(ts.ReadFile(name))))
		ts.Check(writer.Close())
		ts.Check(os.WriteFile(ts.MkAbs(name+".gz"), zipped.Bytes(), 0o600))
	}
}

// resave ENCODING FILE... saves files as Windows does, with CRLF and a BOM if the encoding has one.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	encoding := map[string]encoding.Encoding{
		"utf8": unicode.UTF8BOM, "windows1252": charmap.Windows1252,
		"utf16le": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "utf16be": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}[args[0]]
	for _, name := range args[1:] {
		saved := must(encoding.NewEncoder().String(strings.ReplaceAll(ts.ReadFile(name), "\n", "\r\n")))
		ts.Check(os.WriteFile(ts.MkAbs(args[0]+"-"+name), []byte(saved), 0o600))
	}
}

func TestAClosedPipeStopsTheRunQuietly(t *testing.T) {
	run := program(t, "agentcast", "validate", "--lines", "--shape", "string")
	var stderr bytes.Buffer
	run.Stdin, run.Stderr = strings.NewReader(strings.Repeat("1\n", 1e6)), &stderr
	stdout := must(run.StdoutPipe())
	must(0, run.Start())
	first := must(bufio.NewReader(stdout).ReadString('\n'))
	stdout.Close()
	if err := run.Wait(); err == nil || stderr.Len() > 0 || first != `{"line":1,"error":"value should be string, got number"}`+"\n" {
		t.Errorf("%v after %s: %s", err, first, &stderr)
	}
}

func TestADocumentMayHave64MiB(t *testing.T) {
	for size, want := range map[int]string{64 << 20: "should be number", 64<<20 + 1: "64 MiB"} {
		run := program(t, "agentcast", "validate", "--shape", "number")
		run.Stdin = strings.NewReader(`"` + strings.Repeat("x", size-2) + `"`)
		if out, _ := run.CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("%d bytes: %.200s", size, out)
		}
	}
}
