package cli

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/cmd/internal/batch"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// maxJobs bounds memory, as each job holds a chunk of the input.
const maxJobs = 256

// lineFlags cut an input into records: its lines, or the items of its array.
type lineFlags struct {
	on, each bool
	jobs     int
}

func (f *lineFlags) add(command *cobra.Command, usage string) {
	command.Flags().BoolVar(&f.on, "lines", false, usage)
	command.Flags().BoolVar(&f.each, "each", false, "as --lines, for the items of a JSON array")
	command.Flags().IntVar(&f.jobs, "jobs", runtime.GOMAXPROCS(0), "with --lines or --each, how many cores to use")
}

func (f lineFlags) hasRecords() bool { return f.on || f.each }

func (f lineFlags) check() error {
	switch {
	case f.on && f.each:
		return errors.New("pass only one of --lines and --each")
	case f.jobs < 1:
		return errors.New("--jobs must be at least 1")
	}
	return nil
}

// A numbering writes the start of each record's result.
type numbering struct {
	// head is all up to the number, such as {"file":"a.json","index":
	head string
	// first is the number of the first record.
	first int
}

// numbering takes "" for the only file.
func (f lineFlags) numbering(file string) numbering {
	head := "{"
	if file != "" {
		head += `"file":` + jsontree.Quote(file) + ","
	}
	if f.each {
		return numbering{head + `"index":`, 0}
	}
	return numbering{head + `"line":`, 1}
}

// start appends a result up to the comma after its number.
func (n numbering) start(out []byte, record batch.Record) []byte {
	out = append(out, n.head...)
	out = strconv.AppendInt(out, int64(record.Line-1+n.first), 10)
	return append(out, ',')
}

// withoutLine words the error of a record, without the "line 1" of a place inside it.
func withoutLine(err error) string {
	if syntax, ok := err.(*jsontree.Error); ok { //nolint:errorlint // it comes unwrapped, and this is the hot path
		return jsontree.WithoutLine(syntax)
	}
	return err.Error()
}

// appendError ends a result with its error.
func appendError(out []byte, err error) []byte {
	out = append(out, `"error":`...)
	out = jsontree.AppendQuoted(out, withoutLine(err))
	return append(out, "}\n"...)
}

// runRecords handles each record of each input, and sums the run up on standard error.
func (a *app) runRecords(args []string, flags lineFlags, handler func(numbering) batch.Handler) error {
	if err := flags.check(); err != nil {
		return err
	}
	if flags.jobs < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(flags.jobs) // so that the collector keeps to those cores too
	}
	var total batch.Tally
	err := a.eachInput(args, func(in input, file string) error {
		tally, err := a.runInput(in, flags, handler(flags.numbering(file)))
		total.AddFile(tally, file)
		return err
	})
	// After a fault in one input, the results that were printed still get their summary.
	hasResults := total.Total() > 0 && !a.stdout.hasFailed()
	if err == nil || hasResults {
		a.summarize(&total, flags)
		a.warn(total.Warnings...)
	}
	switch {
	case err != nil:
		return err
	case total.Unchecked > 0:
		return fmt.Errorf("%d of the lines reached the work limit, and have no verdict", total.Unchecked)
	case total.Invalid > 0:
		return rejection{}
	}
	return nil
}

func (a *app) runInput(in input, flags lineFlags, handle batch.Handler) (*batch.Tally, error) {
	reader, writer, done := a.showProgress(in)
	defer done()
	if flags.each {
		reader = batch.Items(reader)
	}
	tally, err := batch.Run(reader, writer, min(flags.jobs, maxJobs), handle)
	if err != nil && !a.stdout.hasFailed() {
		err = fmt.Errorf("%s: %w", in.name, err)
	}
	return tally, err
}
