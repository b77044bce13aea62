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
	dropExtra         bool
	allowPlaceholders bool
	dialect           string
}

func (f *castFlags) add(command *cobra.Command) {
	f.shapeFlags.add(command)
	command.Flags().BoolVar(&f.dropExtra, "drop-extra", false, "remove the fields that the shape does not declare")
	command.Flags().BoolVar(&f.allowPlaceholders, "allow-placeholders", false, `take strings such as "..." or "<name>" for real data`)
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
	if f.allowPlaceholders {
		opts = append(opts, extract.AllowPlaceholders())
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
				return a.castLines(args, lines, castLine(v, opts, field))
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
		buffer := replyBuffers.Get().(*[]byte)
		defer replyBuffers.Put(buffer)
		reply, err := replyIn(record, tokens, buffer)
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
			if result, err = castReply(startLineResult(out, record), reply, v, opts, tally); err == nil {
				return append(result, '\n')
			}
		}
		if errors.Is(err, limit.ErrWork) { // neither valid nor invalid
			return appendLineError(out, record, "", err)
		}
		return appendLineError(out, record, `"valid":false,`, err)
	}}
}

// castReply counts a reply, and appends its outcome as JSON, without the opening brace.
func castReply(out []byte, reply string, v *validator.Validator, opts []extract.Option, tally *batch.Tally) ([]byte, error) {
	outcome, err := retry.Check(reply, v, opts...)
	if err == nil && !outcome.Valid {
		tally.Reject(string(outcome.Reason), outcome.Error, outcome.Errors)
	} else if tally.Add(err); err != nil {
		return nil, err
	}
	if outcome.Valid && len(outcome.Warnings) == 0 {
		return appendValid(out, outcome), nil
	}
	result, err := jsontree.Marshal(outcome)
	if err != nil {
		return nil, err
	}
	return append(out, result[len("{"):]...), nil
}

var errNoReply = errors.New("the line has no string")

// replyIn returns the string that the tokens lead to, which lasts until the buffer is used again.
func replyIn(record batch.Record, tokens []string, buffer *[]byte) (string, error) {
	if record.Text == nil {
		return "", textfile.ErrTooLarge
	}
	line := strings.TrimSpace(jsontree.View(record.Text))
	reply, err := checkedLookup(line, tokens)
	if err != nil {
		return "", err
	}
	if jsontree.At(reply, 0) != '"' {
		return "", errNoReply
	}
	*buffer = jsontree.AppendUnquoted((*buffer)[:0], reply)
	return jsontree.View(*buffer), nil
}
