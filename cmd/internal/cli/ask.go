package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/cmd/internal/textfile"
	"github.com/agentcast/agentcast/retry"
)

type askFlags struct {
	castFlags
	retries int
	system  string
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
		Example: `  agentcast ask 'Name a city.' --shape '{"city": "string"}' -- ollama run llama3.2`,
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
	return command
}

func (a *app) ask(ctx context.Context, promptArg string, model []string, flags askFlags) error {
	if flags.retries < 0 {
		return errors.New("--retries must be 0 or more")
	}
	v, opts, err := a.prepareCast(flags.castFlags)
	if err != nil {
		return err
	}
	prompt := promptArg
	if _, err := os.Stat(promptArg); err == nil || !strings.Contains(promptArg, " ") { // a sentence may end in a file's name
		if prompt, _, err = a.readInput([]string{promptArg}); err != nil {
			return err
		}
	}
	attempt := 0
	value, err := retry.Cast[json.RawMessage](ctx, a.commandModel(model), v, prompt,
		retry.WithRetries(flags.retries), retry.WithSystem(flags.system), retry.WithCastOptions(opts...),
		retry.OnAttempt(func(latest retry.Attempt) {
			if attempt++; latest.Outcome.Valid {
				a.warn(slices.DeleteFunc(latest.Outcome.Warnings, func(w string) bool { return slices.Contains(v.Warnings(), w) })...)
			} else if attempt <= flags.retries {
				a.say("attempt %d failed: %s", attempt, latest.Outcome.Error)
			}
		}))
	if failure, ok := errors.AsType[*retry.Error](err); ok {
		return cmp.Or[error](failure.Err, rejection{err})
	}
	return a.printJSON(value)
}

func (a *app) commandModel(argv []string) retry.Model {
	return func(ctx context.Context, conversation []retry.Message) (retry.Reply, error) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		command := exec.CommandContext(ctx, argv[0], argv[1:]...)
		command.Stdin, command.Stderr = strings.NewReader(transcript(conversation)), a.stderr
		stdout, err := command.StdoutPipe()
		if err == nil {
			err = command.Start()
		}
		if err != nil {
			return retry.Reply{}, fmt.Errorf("the model's command: %w", err)
		}
		reply, readErr := textfile.ReadAll(stdout)
		if readErr != nil {
			stop()
		}
		if err := cmp.Or(readErr, command.Wait()); err != nil {
			return retry.Reply{}, fmt.Errorf("the model's command %q: %w", argv[0], err)
		}
		return retry.Reply{Text: string(reply)}, nil
	}
}

// transcript writes a conversation for a command that takes one prompt. A lone message needs no role.
func transcript(conversation []retry.Message) string {
	if len(conversation) == 1 {
		return conversation[0].Content + "\n"
	}
	turns := make([]string, len(conversation))
	for i, message := range conversation {
		turns[i] = "[" + message.Role + "]\n" + strings.TrimRight(message.Content, "\r\n") + "\n"
	}
	return strings.Join(turns, "\n")
}
