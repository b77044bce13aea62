package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/agentcast/agentcast/cmd/internal/textfile"
	"github.com/agentcast/agentcast/retry"
)

// gracePeriod is how long a model's command has to end by itself, once it is told to.
const gracePeriod = 2 * time.Second

// commandModel returns the model that a command stands for.
func (a *app) commandModel(argv []string) retry.Model {
	return func(ctx context.Context, conversation []retry.Message) (retry.Reply, error) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		command := exec.CommandContext(ctx, argv[0], argv[1:]...)
		command.Stdin = strings.NewReader(transcript(conversation))
		command.Stderr = a.stderr
		command.WaitDelay = gracePeriod
		kill := endGently(command)
		stdout, err := command.StdoutPipe()
		if err == nil {
			err = command.Start()
		}
		if err != nil {
			return retry.Reply{}, fmt.Errorf("the model's command: %w", err)
		}
		// A child of the command may keep the pipe open.
		defer context.AfterFunc(ctx, func() { stdout.Close() })()

		reply, readErr := textfile.ReadAll(stdout)
		if readErr != nil {
			stop()
		}
		waitErr := command.Wait()
		if ctx.Err() != nil {
			kill()
		}
		// That is only a child that outlives the command, and has not read all of the conversation.
		if errors.Is(waitErr, exec.ErrWaitDelay) {
			waitErr = nil
		}
		if err := cmp.Or(readErr, waitErr); err != nil {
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

// An interruption ends a command with the status that a shell gives for the signal.
type interruption struct{ signal syscall.Signal }

func (i interruption) Error() string { return i.signal.String() }

// endOnSignal returns a context whose cause is an [interruption] once the program is told to end.
func endOnSignal(parent context.Context) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		select {
		case received := <-signals:
			cancel(interruption{received.(syscall.Signal)})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}
