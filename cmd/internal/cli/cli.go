// Package cli is the agentcast command, with one file for each subcommand.
package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/cmd/internal/version"
)

// The exit statuses.
const (
	exitRejected = 1 // no JSON, or an invalid value
	exitTrouble  = 2 // a usage error, a bad shape, a limit or an I/O error
)

// A rejection ends a command with [exitRejected]. Its reason is nil if the result already says it.
type rejection struct{ reason error }

func (r rejection) Error() string { return fmt.Sprint(r.reason) }

// An app holds what every command shares.
type app struct {
	stdin  *os.File
	stdout *os.File
	stderr *os.File
	pretty bool
}

// Main runs the program on the process's own streams, and returns its exit status.
func Main(args []string) int {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	root := a.rootCommand()
	root.SetArgs(protectLiterals(args))
	err := root.Execute()
	rejected, isRejection := errors.AsType[rejection](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, syscall.EPIPE), isRejection && rejected.reason == nil:
	default:
		a.say("%v", err)
	}
	if isRejection {
		return exitRejected
	}
	return exitTrouble
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "agentcast",
		Short: "Find, repair and validate the JSON in a language model's reply",
		Long: `Find, repair and validate the JSON in a language model's reply.

INPUT is a file, - or nothing for standard input, or literal text.
A shape, such as {"name": "string", "age": "integer(0..150)?"}, is a file or inline JSON.

Exit status: 0 for success, 1 for no JSON or an invalid value, 2 for any other trouble.`,
		Version: version.Number, SilenceUsage: true, SilenceErrors: true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.PersistentFlags().BoolVar(&a.pretty, "pretty", false, "indent the JSON output")
	root.AddCommand(a.extractCommand(), a.validateCommand(), a.castCommand(), a.compileCommand(), a.askCommand())
	// Left alone, cobra answers an unknown shell with its help and success.
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		if command.Name() == "completion" {
			command.RunE = func(*cobra.Command, []string) error {
				return errors.New("completion takes one of bash, fish, powershell, zsh")
			}
			command.Args = cobra.ArbitraryArgs
		}
	}
	return root
}

// protectLiterals keeps text that starts with one dash, such as -5 or "- item",
// from being read as flags. The original took only two dashes for a flag.
func protectLiterals(args []string) []string {
	command := slices.IndexFunc(args, func(arg string) bool { return arg != "--pretty" })
	if command < 0 || !slices.Contains([]string{"extract", "validate", "cast"}, args[command]) || slices.Contains(args, "--") {
		return args
	}
	for i := command + 1; i < len(args); i++ {
		arg, previous := args[i], args[i-1]
		isFlagValue := slices.Contains([]string{"--shape", "--schema", "--refs", "--formats", "--jobs", "--field", "--dialect"}, previous)
		if len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && arg != "-h" && !isFlagValue {
			return slices.Concat(args[:i], args[i+1:], []string{"--", arg})
		}
	}
	return args
}

// say writes a line to standard error, with control characters made harmless to a terminal.
func (a *app) say(format string, args ...any) {
	text := strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...))
	fmt.Fprintln(a.stderr, "agentcast:", strings.TrimRight(text, "\n"))
}

func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		a.say("warning: %s", warning)
	}
}
