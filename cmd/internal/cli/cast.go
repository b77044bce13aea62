package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/cmd/internal/batch"
	"github.com/agentcast/agentcast/cmd/internal/textfile"
	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/export"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/retry"
	"github.com/agentcast/agentcast/validator"
)

// castFlags are the flags that cast and ask share.
type castFlags struct {
	shapeFlags
	dropExtra bool
	dialect   string
}

func (f *castFlags) add(command *cobra.Command) {
	f.shapeFlags.add(command)
	command.Flags().BoolVar(&f.dropExtra, "drop-extra", false, "remove the fields that the shape does not declare")
	addDialectFlag(command, &f.dialect, "the dialect of the export that the model answered under")
}

func (a *app) prepareCast(f castFlags) (*validator.Validator, []extract.Option, error) {
	if _, err := export.Find(f.dialect); err != nil {
		return nil, nil, fmt.Errorf("--dialect: %w", err)
	}
	opts := []extract.Option{extract.FromDialect(compiler.Dialect(f.dialect))}
	if f.dropExtra {
		opts = append(opts, extract.DropExtra())
	}
	v, err := a.compile(f.shapeFlags)
	return v, opts, err
}

func (a *app) castCommand() *cobra.Command {
	var flags castFlags
	var lines lineFlags
	var field string
	command := &cobra.Command{
		Use:   "cast [INPUT] --shape SHAPE",
		Short: "Turn a reply into a valid value, or say what to ask for again",
		Example: `  agentcast cast "Here you go: {'age': '42',}" --shape '{"age": "integer"}'
  agentcast cast log.jsonl --shape shape.json --lines --field /response/text`,
		RunE: func(command *cobra.Command, args []string) error {
			v, opts, err := a.prepareCast(flags)
			switch {
			case err != nil:
				return err
			case lines.on != command.Flags().Changed("field"):
				return errors.New("--lines and --field go together; --field is the JSON Pointer of the reply in each line, as in --field /text")
			case field != "" && field[0] != '/':
				return fmt.Errorf("--field is a JSON Pointer, which starts with a slash: %q", "/"+strings.ReplaceAll(strings.TrimLeft(field, "$."), ".", "/"))
			case lines.on:
				return a.runLines(args, lines, castLine(v, opts, field))
			}
			return a.cast(args, v, opts)
		},
	}
	flags.add(command)
	lines.add(command, "cast the reply in each line, and print one result for each")
	command.Flags().StringVar(&field, "field", "", "with --lines, the JSON `POINTER` of the reply in each line")
	return command
}

func (a *app) cast(args []string, v *validator.Validator, opts []extract.Option) error {
	text, name, err := a.readInput(args)
	if err != nil {
		return err
	}
	outcome, err := retry.Check(text, v, opts...)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return a.printVerdict(outcome, outcome.Valid)
}

func castLine(v *validator.Validator, opts []extract.Option, field string) batch.Handler {
	tokens := jsontree.SplitPointer(field)
	return batch.Handler{Judge: func(out []byte, record batch.Record, tally *batch.Tally) []byte {
		reply, err := replyIn(record, tokens)
		switch {
		case errors.Is(err, errNoReply):
			err = fmt.Errorf("%w at %s", err, field)
			tally.Reject("no_reply", err.Error(), nil)
		case errors.Is(err, validator.ErrLimit):
			tally.Add(err)
		case err != nil:
			tally.Reject("bad_line", "", nil)
		default:
			var result []byte
			if result, err = castReply(reply, v, opts, tally); err == nil {
				return append(append(startLineResult(out, record), result[len("{"):]...), '\n')
			}
		}
		if errors.Is(err, limit.ErrWork) { // neither valid nor invalid
			return appendLineError(out, record, "", err)
		}
		return appendLineError(out, record, `"valid":false,`, err)
	}}
}

// castReply counts a reply, and returns its outcome as JSON.
func castReply(reply string, v *validator.Validator, opts []extract.Option, tally *batch.Tally) ([]byte, error) {
	outcome, err := retry.Check(reply, v, opts...)
	if err == nil && !outcome.Valid {
		tally.Reject(string(outcome.Reason), outcome.Error, outcome.Errors)
	} else if tally.Add(err); err != nil {
		return nil, err
	}
	return jsontree.Marshal(outcome)
}

var errNoReply = errors.New("the line has no string")

func replyIn(record batch.Record, tokens []string) (string, error) {
	if record.Text == nil {
		return "", textfile.ErrTooLarge
	}
	line := strings.TrimSpace(jsontree.View(record.Text))
	if err := jsontree.Check(line); err != nil {
		return "", err
	}
	reply := jsontree.Lookup(line, tokens...)
	if jsontree.At(reply, 0) != '"' {
		return "", errNoReply
	}
	return jsontree.Unquote(reply), nil
}
