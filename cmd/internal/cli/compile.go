package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/internal/export"
)

func addDialectFlag(command *cobra.Command, name *string, usage string) {
	command.Flags().StringVar(name, "dialect", "", usage+": "+strings.Join(export.Names(), ", "))
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc("dialect", cobra.FixedCompletions(export.Names(), cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) compileCommand() *cobra.Command {
	var shape shapeFlags
	var dialectName string
	command := &cobra.Command{
		Use:   "compile --shape SHAPE",
		Short: "Print a shape or a schema in the dialect of a standard or a provider",
		Example: `  agentcast compile --shape '{"age": "integer(0..150)"}' --dialect openai
  agentcast compile --schema model.schema.json --dialect anthropic`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("compile takes no INPUT; write --shape %q", args[0])
			}
			v, err := a.compile(shape)
			if err != nil {
				return err
			}
			schema, notes, err := v.Schema(cmp.Or(compiler.Dialect(dialectName), compiler.Draft2020))
			if err != nil {
				return err
			}
			for _, note := range notes {
				a.warn(note.String())
			}
			return a.printJSON(schema)
		},
	}
	shape.addSpec(command)
	addDialectFlag(command, &dialectName, "the dialect (2020-12 if left out)")
	return command
}
