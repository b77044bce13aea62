package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/retry"
	"github.com/agentcast/agentcast/validator"
)

type askFlags struct {
	castFlags
	retries       int
	system, input string
	verbose       bool
}

func (a *app) askCommand() *cobra.Command {
	var flags askFlags
	command := &cobra.Command{
		Use:   "ask PROMPT --shape SHAPE -- COMMAND...",
		Short: "Ask a model until its reply is valid",
		Long: `Ask a model until its reply is valid, and print the value.

COMMAND runs without a shell, once for each attempt. It gets the conversation
as text on its standard input, and writes the reply to its standard output.
PROMPT is text, a file, or - for standard input.`,
		Example: `  agentcast ask 'Name a city.' --shape '{"city": "string"}' -- ollama run llama3.2
  agentcast ask 'Who sent this?' --input letter.txt --shape '{"name": "string"}' -- ollama run llama3.2`,
		RunE: func(command *cobra.Command, args []string) error {
			if command.ArgsLenAtDash() != 1 || len(args) < 2 {
				return errors.New("ask takes one PROMPT, then -- and the model's command")
			}
			return a.ask(command.Context(), args[0], args[1:], flags)
		},
	}
	flags.add(command)
	command.Flags().IntVar(&flags.retries, "retries", 2, "how often to ask again")
	command.Flags().StringVar(&flags.system, "system", "", "a system prompt")
	command.Flags().StringVar(&flags.input, "input", "", "a `FILE` to append to the prompt, or - for standard input")
	command.Flags().BoolVar(&flags.verbose, "verbose", false, "show each reply on standard error")
	return command
}

func (a *app) ask(ctx context.Context, promptArg string, model []string, flags askFlags) error {
	if flags.retries < 0 {
		return errors.New("--retries must be 0 or more")
	}
	opts, err := flags.options()
	if err != nil {
		return err
	}
	v, err := a.compile(flags.shapeFlags)
	if err != nil {
		return err
	}
	prompt, err := a.readPrompt(promptArg, flags.input)
	if err != nil {
		return err
	}

	ctx, release := endOnSignal(ctx)
	defer release()
	value, err := retry.Cast[json.RawMessage](ctx, a.commandModel(model), v, prompt,
		retry.WithRetries(flags.retries), retry.WithSystem(flags.system), retry.WithCastOptions(opts...), retry.OnAttempt(a.reporter(v, flags)))
	// By now a slow program before this one in a pipeline has written something.
	usesStdin := promptArg == "-" || flags.input == "-"
	if !usesStdin && ctx.Err() == nil && hasUnreadInput(a.stdin) {
		a.warn("standard input was not used; to append it to the prompt, pass --input -")
	}
	if failure, ok := errors.AsType[*retry.Error](err); ok {
		return cmp.Or[error](context.Cause(ctx), failure.Err, rejection{err})
	}
	return a.printJSON(value)
}

// readPrompt returns the prompt, with any document after it.
func (a *app) readPrompt(arg, document string) (string, error) {
	if arg == "-" && document == "-" {
		return "", errors.New("standard input can be the PROMPT or the --input, not both")
	}
	prompt := arg
	_, statErr := os.Stat(arg)
	// A sentence may end in a file's name, so only a word can be a file that is missing.
	if statErr == nil || !strings.Contains(arg, " ") {
		var err error
		prompt, _, err = a.readInput([]string{arg})
		if err != nil {
			return "", err
		}
	}
	if document == "" {
		return prompt, nil
	}
	if _, err := os.Stat(document); err != nil && document != "-" {
		return "", fmt.Errorf("--input: %w", err)
	}
	text, name, err := a.readInput([]string{document})
	if err != nil {
		return "", fmt.Errorf("--input: %w", err)
	}
	if strings.TrimSpace(text) == "" { // the model would make up an answer
		return "", fmt.Errorf("--input: %s is empty", name)
	}
	return strings.TrimRight(prompt, "\n") + "\n\n" + strings.TrimRight(text, "\n"), nil
}

// reporter returns what tells of each attempt on standard error.
func (a *app) reporter(v *validator.Validator, flags askFlags) func(retry.Attempt) {
	count := 0
	return func(attempt retry.Attempt) {
		count++
		if flags.verbose {
			a.say("reply %d:", count)
			a.quote(attempt.Reply.Text)
		}
		switch {
		case attempt.Outcome.Valid:
			isSaid := func(warning string) bool { return slices.Contains(v.Warnings(), warning) }
			a.warn(slices.DeleteFunc(attempt.Outcome.Warnings, isSaid)...)
		case count <= flags.retries: // the last failure is the command's error
			a.say("attempt %d failed: %s", count, attempt.Outcome.Error)
		}
	}
}
