package cli

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/cmd/internal/batch"
	"github.com/agentcast/agentcast/cmd/internal/textfile"
	"github.com/agentcast/agentcast/internal/check"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/validator"
)

type verdict struct {
	Valid bool            `json:"valid"`
	Value json.RawMessage `json:"value,omitempty"`
	Error string          `json:"error,omitempty"`
}

func (a *app) validateCommand() *cobra.Command {
	var shape shapeFlags
	var lines lineFlags
	command := &cobra.Command{
		Use:   "validate [INPUT] --shape SHAPE",
		Short: "Check a JSON value, or each line of a file, against a shape",
		Example: `  agentcast validate '{"name": "Ada"}' --shape '{"name": "string", "age": "number?"}'
  agentcast validate records.jsonl --shape shape.json --lines`,
		RunE: func(_ *cobra.Command, args []string) error {
			v, err := a.compile(shape)
			switch {
			case err != nil:
				return err
			case lines.on:
				return a.runLines(args, lines, validateLine(v))
			}
			return a.validate(args, v)
		},
	}
	shape.add(command)
	lines.add(command, "check each line as one value, and print only the bad ones")
	return command
}

func (a *app) validate(args []string, v *validator.Validator) error {
	text, name, err := a.readInput(args)
	if err != nil {
		return err
	}
	err = v.Validate(jsontree.Bytes(text))
	if failure, invalid := errors.AsType[*validator.Error](err); invalid {
		a.warn(failure.Warnings...)
		return a.printVerdict(verdict{Error: failure.Error()}, false)
	}
	var value []byte
	if err == nil {
		value, err = jsontree.Compact(text)
	}
	switch {
	case err == nil:
		return a.print(verdict{Valid: true, Value: value})
	case errors.Is(err, validator.ErrLimit):
		return fmt.Errorf("%s: %w", name, err)
	}
	return rejection{fmt.Errorf("%s is %w; for one value on each line pass --lines, and for a model's raw reply use cast", name, err)}
}

func validateLine(v *validator.Validator) batch.Handler {
	judge := func(out []byte, record batch.Record, tally *batch.Tally) []byte {
		err := textfile.ErrTooLarge
		if record.Text != nil {
			err = v.Validate(record.Text)
		}
		tally.Add(err)
		if err == nil {
			return out
		}
		return appendLineError(out, record, "", err)
	}
	return batch.Handler{Judge: judge, SkipValid: check.Open(v.Plan()).SkipValid}
}
