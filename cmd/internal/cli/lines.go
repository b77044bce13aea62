package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/cmd/internal/batch"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// maxJobs bounds memory, as each job holds a chunk of the input.
const maxJobs = 256

// lineFlags are --lines and --jobs.
type lineFlags struct {
	on   bool
	jobs int
}

func (f *lineFlags) add(command *cobra.Command, usage string) {
	command.Flags().BoolVar(&f.on, "lines", false, usage)
	command.Flags().IntVar(&f.jobs, "jobs", runtime.GOMAXPROCS(0), "with --lines, how many cores to use")
}

// runLines handles each line of the input, and sums the run up on standard error.
func (a *app) runLines(args []string, flags lineFlags, handle batch.Handler) error {
	if flags.jobs < 1 {
		return errors.New("--jobs must be at least 1")
	}
	in, err := a.openInput(args)
	if err != nil {
		return err
	}
	defer in.Close()
	if flags.jobs < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(flags.jobs) // so that the collector keeps to those cores too
	}
	reader, writer, done := a.showProgress(in)
	tally, err := batch.Run(reader, writer, min(flags.jobs, maxJobs), handle)
	if done(); err != nil {
		return err
	}
	a.summarize(tally)
	a.warn(tally.Warnings...)
	switch {
	case tally.Unchecked > 0:
		return fmt.Errorf("%d of the lines reached the work limit, and have no verdict", tally.Unchecked)
	case tally.Invalid > 0:
		return rejection{}
	}
	return nil
}

// showProgress draws a bar while the returned reader is read, if standard error is a terminal.
func (a *app) showProgress(in input) (reader io.Reader, writer io.Writer, done func()) {
	if !isTerminal(a.stderr) || in.size < 0 && isTerminal(a.stdin) {
		return in, a.output(), func() {}
	}
	bar := progressbar.NewOptions64(cmp.Or(in.size, -1), progressbar.OptionSetWriter(a.stderr), progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetSpinnerChangeInterval(0))
	// A bar that cannot be drawn is no reason to stop, so its errors are dropped.
	count := writerFunc(func(data []byte) (int, error) {
		_ = bar.Add(len(data))
		return len(data), nil
	})
	writer = a.output()
	if isTerminal(a.stdout) {
		writer = writerFunc(func(data []byte) (int, error) {
			_ = bar.Clear()
			return a.output().Write(data)
		})
	}
	return io.TeeReader(in, count), writer, func() { _ = bar.Finish() }
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(data []byte) (int, error) { return write(data) }

func (a *app) summarize(tally *batch.Tally) {
	lines := []string{fmt.Sprintf("%d checked: %d valid, %d invalid", tally.Total(), tally.Valid, tally.Invalid)}
	commonest := tally.TopByRecords()
	for _, top := range commonest {
		line := fmt.Sprintf("%8d  %s", top.Records, top.Code)
		if top.Path != "" {
			line += fmt.Sprintf(" at %q", top.Path)
		}
		if line += fmt.Sprintf(", first on line %d", top.Line); top.Message != "" {
			line += ": " + strings.ReplaceAll(jsontree.Cut(top.Message, 120), "\n", " ")
		}
		lines = append(lines, line)
	}
	a.say("%s", strings.Join(lines, "\n"))
	if len(commonest) > 0 && commonest[0].Message == "" && commonest[0].Code != "limit" && 2*commonest[0].Records > tally.Total() {
		a.say("most lines are not JSON on their own; --lines needs one whole value on each line, ended by LF or CRLF")
	}
}

// appendLineError appends {"line":N,"error":...}, with the given members between the two.
func appendLineError(out []byte, record batch.Record, members string, err error) []byte {
	out = append(startLineResult(out, record), members...)
	return append(jsontree.AppendQuoted(append(out, `"error":`...), lineProblem(err)), "}\n"...)
}

func startLineResult(out []byte, record batch.Record) []byte {
	return append(strconv.AppendInt(append(out, `{"line":`...), int64(record.Line), 10), ',')
}

// lineProblem words an error without the "line 1" of a place inside the record.
func lineProblem(err error) string {
	if syntax, ok := err.(*jsontree.Error); ok { //nolint:errorlint // the validator does not wrap it, and this is the hot path
		return syntax.WithoutLine()
	}
	return err.Error()
}
