package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentcast/agentcast/extract"
)

type notExtracted struct {
	Extracted bool   `json:"extracted"`
	Error     string `json:"error"`
}

func (a *app) extractCommand() *cobra.Command {
	var repair bool
	command := &cobra.Command{
		Use:     "extract [INPUT]",
		Short:   "Print the JSON in a reply",
		Example: `  agentcast extract 'Sure! {"answer": 42} Anything else?'`,
		RunE:    func(_ *cobra.Command, args []string) error { return a.extract(args, repair) },
	}
	command.Flags().BoolVar(&repair, "repair", false, "also accept syntax that can be repaired in only one way")
	return command
}

func (a *app) extract(args []string, repair bool) error {
	text, name, err := a.readInput(args)
	if err != nil {
		return err
	}
	find := extract.JSON
	if repair {
		find = extract.Repaired
	}
	result, err := find(text)
	if refusal, refused := errors.AsType[*extract.Refusal](err); refused {
		if refusal.Reason != extract.NoJSON {
			a.warn(refusal.Message)
		}
		return a.printVerdict(notExtracted{Error: "no JSON value could be extracted"}, false)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	a.warn(result.Warnings...)
	return a.printJSON(result.Value)
}
