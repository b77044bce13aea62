package provider

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// A Tool is the definition of one tool, whichever its format.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments, or "" if the definition has none.
	Schema string
	// OwnType is the type of a tool that the provider itself defines, or "".
	OwnType string
}

// TakesText reports whether the tool's input is free text, and not JSON.
func (t Tool) TakesText() bool { return t.OwnType == "custom" }

var (
	// listKeys are those under which a request, a result or a group holds its tools.
	listKeys = []string{"tools", "functions", "functionDeclarations", "function_declarations"}
	// outerKeys lead to an object that has one of those.
	outerKeys = []string{"toolConfig", "result", "config", "body", "params", "request"}
	// schemaKeys are those under which a definition holds its schema.
	schemaKeys = []string{"parametersJsonSchema", "parameters_json_schema", "parameters", "input_schema", "inputSchema", "arguments", "args_schema", "schema", "parameter_definitions", "inputs"}
)

// ToolList returns the list of definitions in a request or in a result of tools/list, or else the text as it is. It makes one pass.
func ToolList(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if jsontree.KindAt(text, 0) != jsontree.Object {
		return text
	}
	if list, end := findList(text, 0, 1); list != "" && end == len(text) {
		return list
	}
	return text
}

// findList returns the list of tools in the object at start, or "", and the object's end, which is negative for malformed text.
func findList(text string, start, depth int) (list string, end int) {
	const deepest = 4
	i, more := jsontree.Enter(text, start, depth)
	for more {
		key, at := jsontree.Key(text, i)
		if at < 0 {
			return "", -1
		}
		found, kind := "", jsontree.KindAt(text, at)
		if kind == jsontree.Object && depth < deepest && slices.Contains(outerKeys, key) {
			found, end = findList(text, at, depth+1)
		} else {
			end = jsontree.Extent(text, at)
		}
		if end <= at {
			return "", -1
		}
		if kind&jsontree.Container != 0 && slices.Contains(listKeys, key) {
			found = text[at:end]
		}
		// SDKs write an empty list for the one of "tools" and "functions" that is not used.
		hasNone := list == "" || jsontree.SkipSpace(list, 1) == len(list)-1
		if found != "" && hasNone {
			list = found
		}
		i, more = jsontree.Next(text, end, '}')
	}
	return list, i
}

var errNoTools = errors.New(`expected a list of tools such as [{"name": "f", "parameters": {…}}], a request with one, or a result of tools/list`)

// ReadTools reads a list of definitions, or one definition.
func ReadTools(list string) ([]Tool, error) {
	top, err := parse(list)
	switch {
	case err != nil:
		return nil, err
	case top[0].raw[0] == '[':
		return appendTools(nil, top)
	case isBareRequest(top), isBareRequest(top.get(outerKeys...)):
		return nil, nil
	}
	tools, err := appendTool(nil, top)
	if err != nil || tools == nil && !top.has(listKeys...) {
		return nil, errNoTools
	}
	return tools, nil
}

// isBareRequest reports whether an object is a request without tools.
func isBareRequest(o object) bool {
	return o.has("messages", "contents", "input", "model") && !o.has("name") && !o.has(listKeys...)
}

func appendTools(tools []Tool, list object) (_ []Tool, err error) {
	position := 0
	for entry := range list.elements() {
		position++
		if tools, err = appendTool(tools, entry); err != nil {
			return nil, fmt.Errorf("tool %d: %w", position, err)
		}
	}
	return tools, nil
}

// appendTool adds the tools of one entry: one, those of a group, or none for a mere setting such as {"googleSearch": {}}.
func appendTool(tools []Tool, entry object) ([]Tool, error) {
	if entry[0].raw[0] != '{' {
		return nil, fmt.Errorf("a definition must be an object, got %s", jsontree.KindAt(entry[0].raw, 0))
	}
	if group := entry.get(listKeys...); group != nil {
		if group[0].raw[0] != '[' {
			return appendTool(tools, group)
		}
		return appendTools(tools, group)
	}
	kind, definition := entry.text("type"), entry
	if inner := entry.object("function", "custom", "toolSpec"); inner != nil {
		definition = inner
	}
	tool := Tool{Name: definition.text("name"), Description: definition.text("description"), Schema: schemaOf(definition)}
	isFunction := kind == "" || kind == "function" || tool.Name != "" && tool.Schema != ""
	switch {
	case kind == "object" && tool.Schema == "":
		return nil, errors.New(`it is a schema; put it under "parameters", beside a "name"`)
	case !isFunction: // its "parameters" are settings
		tool = Tool{Name: cmp.Or(tool.Name, strings.TrimSuffix(kind, "_use_preview")), Description: tool.Description, OwnType: kind}
	case tool.Name == "" && kind == "" && isSetting(definition):
		return tools, nil
	case tool.Name == "":
		return nil, errors.New("it has no name")
	}
	return append(tools, tool), nil
}

// schemaOf returns a definition's schema, which may stand inside a string; or "".
func schemaOf(definition object) string {
	schema := cmp.Or(definition.object("inputSchema").raw("json"), definition.raw(schemaKeys...))
	if strings.HasPrefix(schema, `"`) {
		schema = jsontree.Unquote(schema)
	}
	if areBareFields(schema) {
		return `{"type":"object","properties":` + schema + "}"
	}
	return schema
}

// areBareFields reports whether a schema is only its properties, as smolagents writes it. As a schema, that would check nothing.
func areBareFields(schema string) (hasField bool) {
	if asObject(schema) != schema || !jsontree.Splits(schema) {
		return false
	}
	for member := range jsontree.Elements(schema) {
		isKeyword := slices.Contains([]string{"additionalProperties", "unevaluatedProperties", "propertyNames", "not"}, member.Key)
		if isKeyword || textAt(member.Text, "type") == "" {
			return false
		}
		hasField = true
	}
	return hasField
}

// isSetting reports whether an entry only has objects, none of which is a schema or a definition.
func isSetting(entry object) bool {
	for member := range entry.elements() {
		isPlainObject := member[0].raw[0] == '{' && !member.has(schemaKeys...) && !member.has("description")
		if !isPlainObject && member[0].raw != "null" {
			return false
		}
	}
	return !entry.has(schemaKeys...)
}
