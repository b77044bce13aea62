package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/export"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/retry"
	"github.com/agentcast/agentcast/validator"
)

// castFlags are the flags that cast and ask share.
type castFlags struct {
	shapeFlags
	dropExtra         bool
	fillDefaults      bool
	allowPlaceholders bool
	dialect           string
}

func (f *castFlags) add(command *cobra.Command) {
	f.shapeFlags.add(command)
	command.Flags().BoolVar(&f.dropExtra, "drop-extra", false, "remove the fields that the shape does not declare")
	command.Flags().BoolVar(&f.fillDefaults, "fill-defaults", false, "give each absent field its default")
	command.Flags().BoolVar(&f.allowPlaceholders, "allow-placeholders", false, `take strings such as "..." or "<name>" for real data`)
	addDialectFlag(command, &f.dialect, "the dialect of the export that the model answered under")
}

func (f *castFlags) options() ([]extract.Option, error) {
	if _, err := export.Find(f.dialect); err != nil {
		return nil, fmt.Errorf("--dialect: %w", err)
	}
	opts := []extract.Option{extract.FromDialect(compiler.Dialect(f.dialect))}
	if f.dropExtra {
		opts = append(opts, extract.DropExtra())
	}
	if f.fillDefaults {
		opts = append(opts, extract.FillDefaults())
	}
	if f.allowPlaceholders {
		opts = append(opts, extract.AllowPlaceholders())
	}
	return opts, nil
}

// replyFlags say what kind of reply the input holds.
type replyFlags struct {
	isResponse, wantsPartial, isBrief bool
	tool, tools, finishReason         string
}

func (f *replyFlags) add(command *cobra.Command) {
	command.Flags().BoolVar(&f.isResponse, "response", false, "read a provider's whole response, saved stream or batch result, in place of a bare reply")
	command.Flags().StringVar(&f.tool, "tool", "", "take only the calls of the tool with this `NAME`")
	command.Flags().StringVar(&f.tools, "tools", "", "in place of --shape, check each call against its own tool in this `file` or inline JSON")
	command.Flags().StringVar(&f.finishReason, "finish-reason", "", "the provider's `REASON` for stopping, such as stop or length")
	command.Flags().BoolVar(&f.wantsPartial, "partial", false, "also print what has arrived of a reply that was cut off")
	command.Flags().BoolVar(&f.isBrief, "brief", false, "for a refusal, print only the reason and the feedback")
}

// A caster casts replies as the flags ask: to one shape, or else to tools.
type caster struct {
	validator  *validator.Validator
	tools      *validator.Tools
	options    []extract.Option
	isResponse bool
	isBrief    bool
}

func (a *app) newCaster(flags castFlags, reply replyFlags) (*caster, error) {
	opts, err := flags.options()
	opts = append(opts, extract.Tool(reply.tool), extract.FinishReason(reply.finishReason))
	if reply.wantsPartial {
		opts = append(opts, extract.WithPartial())
	}
	c := &caster{options: opts, isResponse: reply.isResponse, isBrief: reply.isBrief}
	asksForOneAnswer := flags.shape+flags.schema+flags.refs+reply.tool != "" || reply.wantsPartial
	switch {
	case err != nil:
	case reply.tools == "":
		c.validator, err = a.compile(flags.shapeFlags)
	case asksForOneAnswer:
		err = errors.New("--tools checks each call against its own tool, so it does not go with --shape, --schema, --refs, --tool or --partial")
	default:
		c.tools, err = a.compileTools(reply.tools, flags.formats)
	}
	return c, err
}

// A castResult is what a cast prints: its turn if it has one, which the Outcome then only sums up.
type castResult struct {
	retry.Outcome
	turn *retry.TurnOutcome
}

// shown returns as much of a result as is to be printed.
func (c *caster) shown(v castResult) castResult {
	if !c.isBrief {
		return v
	}
	if v.turn != nil {
		v.turn = new(v.turn.Brief())
	}
	return castResult{v.Brief(), v.turn}
}

func (c *caster) check(text string, opts []extract.Option) (v castResult, err error) {
	switch {
	case c.tools != nil:
		return c.checkCalls(text, opts)
	case c.isResponse:
		v.Outcome, err = retry.CheckResponse(chars.Bytes(text), c.validator, opts...)
	default:
		v.Outcome, err = retry.Check(text, c.validator, opts...)
	}
	return v, err
}

func (c *caster) checkCalls(text string, opts []extract.Option) (_ castResult, err error) {
	turn := extract.Turn{Text: text}
	if c.isResponse {
		if turn, err = extract.ReadResponse(chars.Bytes(text)); err != nil {
			return castResult{Outcome: retry.Outcome{ID: turn.ID}}, err
		}
	}
	outcome, err := retry.CheckCalls(turn, c.tools, opts...)
	summary := retry.Outcome{ID: outcome.ID, Valid: outcome.Valid, Reason: outcome.Reason, Error: outcome.Error}
	for _, call := range outcome.Calls {
		summary.Errors = append(summary.Errors, call.Errors...)
	}
	outcome.ID = "" // which is printed first
	return castResult{summary, &outcome}, err
}

func (a *app) castCommand() *cobra.Command {
	var flags castFlags
	var reply replyFlags
	var lines lineFlags
	var pointers pointerFlags
	command := &cobra.Command{
		Use:   "cast [INPUT...] --shape SHAPE",
		Short: "Turn a reply into a valid value, or say what to ask for again",
		Example: `  agentcast cast "Here you go: {'age': '42',}" --shape '{"age": "integer"}'
  agentcast cast batch_results.jsonl.gz --shape shape.json --lines --response
  agentcast cast response.json --tools tools.json --response
  agentcast cast log.jsonl --shape shape.json --lines --field /response/text --id /request_id`,
		RunE: func(command *cobra.Command, args []string) error {
			c, err := a.newCaster(flags, reply)
			if err != nil {
				return err
			}
			if err := pointers.check(command, lines, reply); err != nil {
				return err
			}
			if lines.hasRecords() {
				return a.castRecords(args, lines, c, pointers)
			}
			return a.eachInput(args, func(in input, file string) error { return a.cast(in, file, c) })
		},
	}
	flags.add(command)
	reply.add(command)
	lines.add(command, "cast the reply in each line, and print one result for each")
	pointers.add(command)
	return command
}

// printOutcome prints a result, and ends the command as rejected unless it is valid.
func (a *app) printOutcome(file string, outcome castResult) error {
	out := []byte("{")
	if file != "" {
		out = append(appendMember(out, `"file":`, file), ',')
	}
	if outcome.ID != "" {
		out = append(appendMember(out, `"id":`, outcome.ID), ',')
	}
	// A result can list millions of repairs, so it is written as it grows.
	to := a.output()
	flush := func(piece []byte) []byte {
		_, _ = to.Write(piece) // the last write fails too
		return piece[:0]
	}
	if _, err := to.Write(appendOutcome(out, outcome, flush)); err != nil || outcome.Valid {
		return err
	}
	return rejection{}
}

func (a *app) cast(in input, file string, c *caster) error {
	text, err := in.text()
	if err != nil {
		return err
	}
	outcome, err := c.check(text, c.options)
	_, isMalformed := errors.AsType[*jsontree.Error](err)
	switch {
	case err == nil:
		return a.printOutcome(file, c.shown(outcome))
	case errors.Is(err, validator.ErrLimit):
		return fmt.Errorf("%s: %w", in.name, err)
	case isMalformed && strings.HasPrefix(text, "{"):
		return fmt.Errorf("--response: %s is %w; for a batch's results, one on each line, pass --lines", in.name, err)
	}
	return fmt.Errorf("--response: %s is %w", in.name, err)
}
