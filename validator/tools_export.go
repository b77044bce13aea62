package validator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/internal/export"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/provider"
)

// maxExportBytes bounds the export of a list, of whose tools each may be far larger than its definition.
const maxExportBytes = 16 << 20

var errLongExport = fmt.Errorf("%w: the export of a list of tools may have at most 16 MiB", limit.Err)

// Export writes the list as the dialect's provider takes it under "tools" in a request; for a standard, as bare definitions.
// One tool never spoils the list: the warnings name each that is respelt, not strict, or left out.
// Cast the calls with t itself, and the same dialect.
func (t *Tools) Export(d compiler.Dialect) (list json.RawMessage, warnings []string, err error) {
	rules, err := export.Find(string(d))
	if err != nil {
		return nil, nil, err
	}
	x := toolExport{request: export.Request{Rules: rules}, respelt: t.respelt(rules)}
	for _, tool := range t.All() {
		if err := x.add(tool); err != nil {
			x.warnf(tool, "it is left out: %v", err)
		}
		if x.bytes > maxExportBytes {
			return nil, nil, errLongExport
		}
	}
	if most := rules.Limits.Tools; most > 0 && len(x.offers) > most {
		return nil, nil, fmt.Errorf("%s allows at most %d tools in a request, and the list has %d; export only those that the task needs", rules.Name, most, len(x.offers))
	}
	if x.crowded != nil {
		x.warnings = append(x.warnings, fmt.Sprintf("%s allows a request %s, so these are not strict: %s; a cast still checks their calls, and to make one strict, list it earlier",
			rules.Name, x.request.Room(), strings.Join(x.crowded, ", ")))
	}
	return provider.WriteTools(rules.Name, x.offers), x.warnings, nil
}

// A toolExport is one call of [Tools.Export].
type toolExport struct {
	request export.Request
	respelt map[string]string
	offers  []provider.Offer
	bytes   int
	// crowded names the tools that the request had no room to make strict.
	crowded, warnings []string
}

func (x *toolExport) warnf(tool Tool, format string, args ...any) {
	x.warnings = append(x.warnings, fmt.Sprintf("tool %.64q: ", tool.Name)+fmt.Sprintf(format, args...))
}

func (x *toolExport) add(tool Tool) error {
	arguments, err := x.arguments(tool)
	if err != nil {
		return err
	}
	rules := x.request.Rules
	name := cmp.Or(x.respelt[tool.Name], tool.Name)
	if name != tool.Name {
		x.warnf(tool, "%s refuses this name, so it is sent as %q; cast the calls with the same dialect", rules.Name, name)
	}
	switch {
	case errors.Is(arguments.WhyLax, export.ErrCrowded):
		x.crowded = append(x.crowded, name)
	case arguments.WhyLax != nil:
		x.warnf(tool, "it is not strict: %v", arguments.WhyLax)
	}
	for _, note := range arguments.Notes {
		x.warnf(tool, "%s", note)
	}
	x.bytes += len(arguments.Schema)
	x.offers = append(x.offers, provider.Offer{Name: name, Description: tool.Description, Schema: arguments.Schema, IsStrict: rules.Strict && arguments.WhyLax == nil})
	return nil
}

func (x *toolExport) arguments(tool Tool) (arguments export.Arguments, err error) {
	switch rules := x.request.Rules; {
	case tool.OwnType != "":
		err = fmt.Errorf("its type %.64q is a provider's own; add it to the request yourself", tool.OwnType)
	case tool.Err != nil:
		err = errors.New("its schema does not compile")
	case rules.Standard:
		arguments.Schema, arguments.Notes, err = tool.Validator.Schema(compiler.Dialect(rules.Name))
	default:
		return x.request.Add(tool.Validator.plan.Model)
	}
	return arguments, err
}

// Exported returns the tool that has the name in the export for a dialect, or nil. That is its own name, unless the provider would refuse it.
// The tool is shared, and must not be changed.
func (t *Tools) Exported(name string, d compiler.Dialect) *Tool {
	rules, err := export.Find(string(d))
	if err != nil {
		return nil
	}
	if tool := t.named(name); tool != nil && (tool.OwnType != "" || rules.ToolName.Takes(name)) {
		return tool
	}
	for own, respelt := range t.respelt(rules) {
		if respelt == name {
			return t.named(own)
		}
	}
	return nil
}

// respelt returns the new name of each tool whose own the dialect refuses.
func (t *Tools) respelt(rules *export.Rules) map[string]string {
	var names []string
	for _, tool := range t.All() {
		names = append(names, tool.Name)
	}
	return rules.ToolName.Respell(names)
}
