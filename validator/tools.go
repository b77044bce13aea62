package validator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/provider"
)

// Tools is a compiled list of a model's tools. It never changes, and is safe to share.
type Tools struct {
	list   []Tool
	byName map[string]int
	bytes  int
}

// A Tool is one of [Tools]: its Name, its Description and the Schema of its arguments, as they were defined.
type Tool struct {
	provider.Tool
	// Validator checks the arguments. It is nil if the schema does not compile, and Err then says why.
	Validator *Validator
	Err       error
}

// Warnings returns the [Validator.Warnings] of the tool's schema, each with the tool's name.
func (t Tool) Warnings() (warnings []string) {
	for _, warning := range t.Validator.Warnings() {
		warnings = append(warnings, fmt.Sprintf("tool %.64q: %s", t.Name, warning))
	}
	return warnings
}

// maxToolsBytes bounds the text of a list of tools.
const maxToolsBytes = 4 * limit.MaxSpecBytes

var (
	errLongTools  = fmt.Errorf("%w: a list of tools may have at most 4 MiB", limit.Err)
	errLargeTools = fmt.Errorf("%w: the schemas of a list of tools may compile to at most 64 MiB", limit.Err)
)

// CompileTools compiles a list of definitions as a provider or MCP writes them, or those in a whole request or
// in a result of tools/list. A schema that does not compile is no error here: it spoils only the calls of its tool.
func CompileTools(definitions []byte) (*Tools, error) {
	return compileTools(chars.Bytes(provider.ToolList(chars.View(definitions))))
}

func compileTools(list []byte) (*Tools, error) {
	if len(list) > maxToolsBytes {
		return nil, errLongTools
	}
	definitions, err := provider.ReadTools(string(list))
	if err != nil {
		return nil, err
	}
	t := &Tools{byName: make(map[string]int, len(definitions)), bytes: len(list)}
	for _, definition := range definitions {
		if t.add(definition); t.bytes > maxCacheBytes {
			return nil, errLargeTools
		}
	}
	return t, nil
}

func (t *Tools) add(definition provider.Tool) {
	if at, isKnown := t.byName[definition.Name]; isKnown {
		if earlier := &t.list[at]; earlier.Schema != definition.Schema {
			earlier.Validator, earlier.Err = nil, errors.New("it is defined twice, with different schemas")
		}
		return
	}
	tool := Tool{Tool: definition}
	tool.Validator, tool.Err = CompileSchema([]byte(cmp.Or(definition.Schema, `{"type":"object"}`)))
	if tool.Err == nil {
		t.bytes += tool.Validator.plan.Bytes
	}
	t.byName[tool.Name] = len(t.list)
	t.list = append(t.list, tool)
}

// All returns the tools in the order of their definitions.
func (t *Tools) All() []Tool {
	if t == nil {
		return nil
	}
	return slices.Clone(t.list)
}

// Named returns the tool with exactly that name.
func (t *Tools) Named(name string) (_ Tool, exists bool) {
	if tool := t.named(name); tool != nil {
		return *tool, true
	}
	return Tool{}, false
}

func (t *Tools) named(name string) *Tool {
	if t == nil {
		return nil
	}
	if at, exists := t.byName[name]; exists {
		return &t.list[at]
	}
	return nil
}

// Warnings names the tools whose schemas do not compile, and has the [Validator.Warnings] of the others.
func (t *Tools) Warnings() (warnings []string) {
	if t == nil {
		return nil
	}
	for _, tool := range t.list {
		warnings = append(warnings, tool.Warnings()...)
		if tool.Err != nil {
			warnings = append(warnings, fmt.Sprintf("the tool %.64q cannot be checked: %v", tool.Name, tool.Err))
		}
	}
	return warnings
}

// WithFormats is [Validator.WithFormats] for every tool.
func (t *Tools) WithFormats(f Formats) (_ *Tools, err error) {
	if _, err := f.mode(); err != nil || t == nil {
		return nil, err
	}
	other := &Tools{list: t.All(), byName: t.byName}
	for i, tool := range other.list {
		if tool.Err == nil {
			other.list[i].Validator, other.list[i].Err = tool.Validator.WithFormats(f)
		}
	}
	return other, nil
}
