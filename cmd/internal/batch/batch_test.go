package batch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/agentcast/agentcast/cmd/internal/textfile"
	"github.com/agentcast/agentcast/validator"
)

// measure writes each record's line and size.
func measure(out []byte, record Record, tally *Tally) []byte {
	tally.Valid++
	if record.Text == nil {
		return fmt.Appendf(out, "%d:over ", record.Line)
	}
	return fmt.Appendf(out, "%d:%d ", record.Line, len(bytes.TrimSuffix(record.Text, []byte("\r"))))
}

func measured(t *testing.T, in io.Reader, jobs int) string {
	t.Helper()
	var out strings.Builder
	tally, err := Run(in, &out, jobs, Handler{Judge: measure})
	if err != nil || tally.Total() != strings.Count(out.String(), " ") {
		t.Fatalf("%v, with a tally of %d", err, tally.Total())
	}
	return out.String()
}

func TestOutputKeepsInputOrder(t *testing.T) {
	var in, want strings.Builder
	for line := 1; line <= 400_000; line++ {
		size := line % 7
		if line%90_000 == 0 {
			size = 3 * chunkBytes
		}
		if in.WriteString(strings.Repeat("x", size) + "\n"); size > 0 {
			fmt.Fprintf(&want, "%d:%d ", line, size)
		}
	}
	for _, jobs := range []int{1, 2, 7} {
		if measured(t, strings.NewReader(in.String()), jobs) != want.String() {
			t.Errorf("%d jobs changed the output", jobs)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "é\r\n \t\r\n\r\nabc"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\uFEFF" + text + "\n\n", utf16, strings.Replace(text, "abc", "\uFEFFabc", 1)} {
		if got := measured(t, iotest.OneByteReader(strings.NewReader(saved)), 2); got != "1:2 4:3 " {
			t.Errorf("%q: got %s", saved, got)
		}
	}
}

func TestAnOversizedLineIsReportedAndTheRunGoesOn(t *testing.T) {
	line := strings.Repeat("x", textfile.MaxBytes)
	var parts []io.Reader
	for _, part := range []string{"a\n", line, "\r\n", line, "x\nb\n", line, line} {
		parts = append(parts, strings.NewReader(part))
	}
	if got := measured(t, io.MultiReader(parts...), 2); got != "1:1 2:67108864 3:over 4:1 5:over " {
		t.Error(got)
	}
}

func TestASlowStreamIsAnsweredAsItComes(t *testing.T) {
	in, feed := io.Pipe()
	answers, out := io.Pipe()
	defer feed.Close()
	go func() { _, _ = Run(in, out, 2, Handler{Judge: measure}) }()
	answer := make([]byte, len("1:3 "))
	for _, want := range []string{"1:3 ", "2:3 "} {
		_, _ = io.WriteString(feed, "abc\n")
		if _, err := io.ReadFull(answers, answer); err != nil || string(answer) != want {
			t.Fatalf("got %s, %v", answer, err)
		}
	}
}

type endlessLines struct{}

func (endlessLines) Read(p []byte) (int, error) { return copy(p, "line\n"), nil }

func TestAnErrorStopsTheRun(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	if _, err := Run(endlessLines{}, closed, 3, Handler{Judge: measure}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("writing: %v", err)
	}
	var out strings.Builder
	failing := io.MultiReader(strings.NewReader("whole\npart"), iotest.ErrReader(io.ErrNoProgress))
	if _, err := Run(failing, &out, 3, Handler{Judge: measure}); !errors.Is(err, io.ErrNoProgress) || out.String() != "1:5 " {
		t.Errorf("reading: %v after %q", err, out.String())
	}
}

func TestATallyIsBounded(t *testing.T) {
	var tally Tally
	for i := range 3 * maxKinds {
		tally.Refuse("", "", []validator.Issue{{Code: "type", Group: fmt.Sprint("/", i)}, {Code: "required", Group: "/id"}})
	}
	if top := tally.TopByIssues(); len(tally.counts) != maxKinds || len(top) != topKinds || top[0].Path != "/id" || top[0].Count != 3*maxKinds {
		t.Errorf("%d kinds, led by %v", len(tally.counts), top)
	}
}
