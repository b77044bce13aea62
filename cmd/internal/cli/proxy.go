package cli

import (
	"context"
	"errors"
	"io"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/cmd/internal/proxy"
)

// proxyGCPercent is far below Go's 100, which would double the memory of the requests that open streams hold.
// Those have no pointers, so collecting often is cheap.
const proxyGCPercent = 20

func (a *app) proxyCommand() *cobra.Command {
	var config proxy.Config
	command := &cobra.Command{
		Use:   "proxy --upstream URL",
		Short: "Give any client valid tool calls and JSON, by changing its base URL",
		Long: `Stand between a client and a model's API, and let only valid tool calls and JSON through.

A request's path is appended to the upstream. Responses of Chat Completions and
Anthropic Messages are checked against the request's own tools and response
format, and repaired or asked for again. Everything else passes through.`,
		Example: "  agentcast proxy --upstream http://127.0.0.1:11434 --listen 127.0.0.1:8082",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.proxy(command.Context(), config) },
	}
	flags := command.Flags()
	flags.StringVar(&config.Upstream, "upstream", "", "the `URL` of the model's API")
	flags.StringVar(&config.Address, "listen", "127.0.0.1:8082", "listen at `ADDR`; a bare :PORT is on loopback")
	flags.BoolVar(&config.NoAuth, "allow-remote", false, "allow an address other than loopback, and any Host")
	flags.IntVar(&config.Retries, "retries", 2, "how often to ask again")
	flags.DurationVar(&config.Timeout, "timeout", 10*time.Minute, "how long the upstream may be silent")
	return command
}

func (a *app) proxy(ctx context.Context, config proxy.Config) error {
	if config.Retries < 0 {
		return errors.New("--retries must be 0 or more")
	}
	if config.Timeout <= 0 {
		return errors.New("--timeout must be more than 0")
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(proxyGCPercent)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	log.SetOutput(io.Discard)    // net/http quotes there what an upstream sends unasked
	config.Log = slog.New(slog.NewJSONHandler(a.stderr, nil))
	return proxy.ListenAndServe(ctx, config)
}
