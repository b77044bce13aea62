// Package servercli is the command line of mcp-agentcast.
package servercli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/cmd/internal/server"
	"github.com/agentcast/agentcast/cmd/internal/version"
	"github.com/agentcast/agentcast/cmd/internal/web"
)

// Main runs the program on the process's own streams, and returns its exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command := newCommand()
	command.SetArgs(args)
	// cobra drops the error of writing its help, and a buffer keeps it.
	out := bufio.NewWriter(os.Stdout)
	command.SetOut(out)
	err := command.ExecuteContext(ctx)
	err = cmp.Or(err, out.Flush())
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcp-agentcast:", err)
		return 2
	}
	return 0
}

type options struct {
	server   server.Config
	http     web.Config
	logLevel slog.Level
}

func newCommand() *cobra.Command {
	// Clients on Windows start the server from Explorer's process tree, which cobra would refuse.
	cobra.MousetrapHelpText = ""
	var o options
	command := &cobra.Command{
		Use:   "mcp-agentcast",
		Short: "The agentcast MCP server",
		Long: "Serves the agentcast tools over MCP: on standard input and output, or with --http on stateless Streamable HTTP.\n" +
			"With AGENTCAST_TOKEN set, /mcp and /metrics need it as a bearer token.",
		Version: version.Number, Args: cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
		RunE: func(command *cobra.Command, _ []string) error { return o.serve(command.Context()) },
	}
	command.SetVersionTemplate("{{.Version}}\n")
	flags := command.Flags()
	flags.StringVar(&o.http.Address, "http", "", "serve HTTP at `ADDR`; a bare :PORT is on loopback")
	flags.BoolVar(&o.http.NoAuth, "no-auth", false, "allow an address other than loopback without a token")
	flags.StringVar(&o.server.ShapesDir, "shapes", "", "compile each NAME.json and NAME.schema.json in `DIR`, for shape_name")
	flags.StringSliceVar(&o.server.Tools, "tools", nil, "serve only the tools in `LIST`, parted by commas: "+strings.Join(server.ToolNames(), ", "))
	flags.IntVar(&o.server.CacheSize, "cache-size", 256, "how many compiled shapes to keep")
	flags.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "with --http, the least `LEVEL` to log: debug (every call), info, warn or error")
	command.AddCommand(newConfigCommand())
	return command
}

// collectorHeadroom counts as live heap, but is never touched. With the server's own 1 MB the collector would run every few
// hundred calls, and take a sixth of the time. A higher GOGC would also raise the peak memory of a large call.
const collectorHeadroom = 6 << 20

func (o *options) serve(ctx context.Context) error {
	defer runtime.KeepAlive(make([]byte, collectorHeadroom))
	if o.server.CacheSize < 1 {
		return errors.New("--cache-size must be at least 1")
	}
	if o.server.Tools != nil && len(o.server.Tools) == 0 {
		return errors.New("--tools needs at least one name")
	}
	s, err := server.New(o.server)
	if err != nil {
		return err
	}
	if o.http.Address == "" {
		return s.ServeStdio(ctx, os.Stdin, os.Stdout)
	}
	o.http.Token = strings.TrimSpace(os.Getenv("AGENTCAST_TOKEN"))
	o.http.Log = slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: o.logLevel}))
	return s.ListenAndServe(ctx, o.http)
}
