package align

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file takes an answer out of what models put around one: a tool call, or the schema itself.

// IsArgumentsKey reports whether a tool call can hold its arguments under the key.
func IsArgumentsKey(key string) bool {
	return slices.Contains([]string{"arguments", "Arguments", "parameters", "args", "params", "input", "tool_input", "action_input"}, key)
}

func isToolKey(key string) bool {
	return slices.Contains([]string{"name", "tool", "tool_name", "function", "function_name", "recipient_name"}, key)
}

func isCallDetail(key string) bool {
	return slices.Contains([]string{"type", "id", "call_id", "index", "status"}, key)
}

// IsSchemaKeyword reports whether the schema of an object usually has the key.
func IsSchemaKeyword(key string) bool {
	return slices.Contains([]string{"$schema", "$id", "$defs", "definitions", "title", "description", "type", "properties", "required", "additionalProperties"}, key)
}

// isAnswer reports whether the value being aligned is the whole answer, or an item of it.
func (a *aligner) isAnswer() bool {
	return len(a.path) == 0 || len(a.path) == 1 && a.path[0].Index >= 0
}

// openEnvelope returns the answer inside an object and lists the repair, or returns nil.
// An envelope is itself the answer if n declares the key that holds the contents.
func (a *aligner) openEnvelope(n schema.Set, v *jsontree.Value) *jsontree.Value {
	code, contents := codeCallArguments, a.argumentsOf(n, v)
	if contents == nil {
		code, contents = codeSchemaProperties, filledProperties(v)
	}
	if contents == nil || a.reshapes == maxReshapes {
		return nil
	}
	isNested := v.Get(contents.Key) != contents
	if !listsItsKeys(n) || a.knows(n, contents.Key) || isNested && a.knows(n, "function") {
		return nil
	}
	if code == codeSchemaProperties && !a.sharesKey(n, contents) {
		return nil
	}
	a.repair(code)
	a.reshapes++
	defer func() { a.reshapes-- }()
	return a.align(n, contents)
}

// knows reports whether n declares a key, in any spelling.
func (a *aligner) knows(n schema.Set, key string) bool {
	possible := n.Possible()
	return a.declares(possible, key) || a.respelled(possible, key) != ""
}

// argumentsOf returns the arguments of a tool call, or nil if v is anything else.
func (a *aligner) argumentsOf(n schema.Set, v *jsontree.Value) (arguments *jsontree.Value) {
	isNamed, hasOthers := false, false
	for _, member := range v.Kids {
		switch {
		case member.Key == "function" && member.Kind == jsontree.Object && arguments == nil: // as OpenAI nests it
			arguments, isNamed = a.argumentsOf(n, member), true
		case isToolKey(member.Key) && member.Kind == jsontree.String:
			isNamed = true
		case IsArgumentsKey(member.Key) && arguments == nil:
			arguments = member
		case isCallDetail(member.Key):
		case n.HasField(member.Key): // it holds data of its own
			return nil
		default:
			hasOthers = true
		}
	}
	if !isNamed || arguments == nil {
		return nil
	}
	// Keys such as "input" and "parameters" are common in data too, so they need the exact form of a call.
	if !strings.EqualFold(arguments.Key, "arguments") && (hasOthers || !mayHoldObject(arguments)) {
		return nil
	}
	return arguments
}

func mayHoldObject(v *jsontree.Value) bool {
	return v.Kind == jsontree.Object || v.Kind == jsontree.String && jsontree.At(v.Text, jsontree.SkipSpace(v.Text, 0)) == '{'
}

// filledProperties returns the properties of what is otherwise the schema of an object, or nil.
func filledProperties(v *jsontree.Value) *jsontree.Value {
	properties := v.Get("properties")
	if properties == nil || properties.Kind != jsontree.Object {
		return nil
	}
	kind := v.Get("type")
	saysSchema := kind != nil && kind.Text == "object" || v.Get("$schema") != nil || v.Get("required") != nil
	if !saysSchema || slices.ContainsFunc(v.Kids, func(member *jsontree.Value) bool { return !IsSchemaKeyword(member.Key) }) {
		return nil
	}
	return properties
}
