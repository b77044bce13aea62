package align

import (
	"slices"

	"github.com/agentcast/agentcast/extract/internal/calltext"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file takes an answer out of what models put around one: a tool call, or the schema itself.

// IsSchemaKeyword reports whether the schema of an object usually has the key.
func IsSchemaKeyword(key string) bool {
	return slices.Contains([]string{"$schema", "$id", "$defs", "definitions", "title", "description", "type", "properties", "required", "additionalProperties"}, key)
}

// isAnswer reports whether the value being aligned is the whole answer, or an item of it.
func (a *aligner) isAnswer() bool {
	isItem := len(a.path) == 1 && a.path[0].Index >= 0
	return len(a.path) == 0 || isItem
}

// openEnvelope returns the answer inside an object and lists the repair, or returns nil.
// An envelope is itself the answer if n declares the key that holds the contents.
func (a *aligner) openEnvelope(n schema.Set, v *jsontree.Value) *jsontree.Value {
	isAbsent := func(member *jsontree.Value) bool { return a.isAbsentNull(n, member) }
	code, contents := CallArguments, calltext.ArgumentsIn(v, n, isAbsent)
	if contents == nil {
		code, contents = codeSchemaProperties, filledProperties(v)
	}
	if contents == nil || a.reshapes == maxReshapes {
		return nil
	}
	isNested := v.Get(contents.Key) != contents
	asksForNest := isNested && slices.ContainsFunc(calltext.Nests, func(key string) bool { return a.knows(n, key) })
	if !listsItsKeys(n) || a.knows(n, contents.Key) || asksForNest {
		return nil
	}
	if code == codeSchemaProperties && !a.sharesKey(n, contents) {
		return nil
	}
	a.takeOff(code, v)
	a.reshapes++
	defer func() { a.reshapes-- }()
	return a.align(n, contents)
}

// takeOff lists the repair for an envelope or a wrapper, and objects if that shows a call's arguments to be another tool's.
func (a *aligner) takeOff(code string, around *jsontree.Value) {
	a.repair(code)
	if a.isOtherTool == nil || len(a.path) > 0 {
		return
	}
	names := calltext.NamesAround(around)
	if at := slices.IndexFunc(names, a.isOtherTool); at >= 0 {
		a.object(&Objection{OtherTool: names[at]})
	}
}

// knows reports whether n declares a key, in any spelling.
func (a *aligner) knows(n schema.Set, key string) bool {
	possible := n.Possible()
	return declares(possible, key, a.budget) || a.respelled(possible, key) != ""
}

// filledProperties returns the properties of what is otherwise the schema of an object, or nil.
func filledProperties(v *jsontree.Value) *jsontree.Value {
	properties := v.Get("properties")
	if properties == nil || properties.Kind != jsontree.Object {
		return nil
	}
	kind := v.Get("type")
	saysObject := kind != nil && kind.Text == "object"
	saysSchema := saysObject || v.Get("$schema") != nil || v.Get("required") != nil
	isOwnData := func(member *jsontree.Value) bool { return !IsSchemaKeyword(member.Key) }
	if !saysSchema || slices.ContainsFunc(v.Kids, isOwnData) {
		return nil
	}
	return properties
}
