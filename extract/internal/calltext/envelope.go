package calltext

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file knows the keys of a call as JSON, and tells such a call from data where a shape is known and the tools are not.

// isOneOf reports whether a key spells one of the names, which are folded.
// Unlike [chars.FoldKey] it does not allocate, since it sees each key of each answer.
func isOneOf(key string, names ...string) bool {
	var buffer [len("recipientname")]byte
	folded := buffer[:0]
	for i := range len(key) {
		switch {
		case key[i] == '_', key[i] == '-', key[i] == ' ', key[i] == '\\':
		case len(folded) == len(buffer):
			return false
		default:
			folded = append(folded, key[i]|0x20) // the lower case of a letter
		}
	}
	return slices.Contains(names, string(folded))
}

// IsArgumentsKey reports whether a tool call can hold its arguments under the key.
func IsArgumentsKey(key string) bool {
	return isOneOf(key, "arguments", "argument", "parameters", "args", "kwargs", "params", "input", "inputs", "toolinput", "toolargs", "actioninput")
}

// isToolKey reports whether a tool call can hold its name under the key.
func isToolKey(key string) bool {
	return isOneOf(key, "name", "tool", "toolname", "function", "functionname", "recipientname")
}

// isCallDetail reports whether a tool call can have the key beside its name and arguments.
func isCallDetail(key string) bool {
	return isOneOf(key, "type", "id", "callid", "toolcallid", "tooluseid", "caller", "index", "status")
}

func isCallKey(key string) bool {
	return isToolKey(key) || IsArgumentsKey(key) || isCallDetail(key) || isNestKey(key) || key == "action"
}

// isNestKey reports whether a key holds a whole call, or a list of them.
func isNestKey(key string) bool {
	return slices.Contains([]string{"function", "function_call", "functionCall", "tool_call", "tool_calls", "tool_uses", "calls"}, key)
}

// Nests are the keys under which [ArgumentsIn] looks for a call inside another object.
var Nests = []string{"function", "tool_calls"}

// HasRoomForCall reports whether objects of n may hold a call's name and arguments.
func HasRoomForCall(n schema.Set) bool {
	n = n.Possible()
	for f := range n.Fields() {
		mayHoldCall := IsArgumentsKey(f.Name) || slices.Contains(Nests, f.Name)
		if f.Name == "arguments" || mayHoldCall && f.Node.Set().Kinds()&jsontree.Container != 0 {
			return true
		}
	}
	return !n.HasFields()
}

// ArgumentsIn returns the arguments of a call of any tool, or nil if v is anything else, such as data with a field of n.
// A member that isAbsent counts for nothing.
func ArgumentsIn(v *jsontree.Value, n schema.Set, isAbsent func(*jsontree.Value) bool) (arguments *jsontree.Value) {
	isNamed, hasOthers := false, false
	for _, member := range v.Kids {
		switch {
		case member.Key == "function" && member.Kind == jsontree.Object && arguments == nil: // as OpenAI nests it
			arguments, isNamed = ArgumentsIn(member, n, isAbsent), true
		case member.Key == "tool_calls" && member.HoldsOneObject() && arguments == nil:
			arguments, isNamed = ArgumentsIn(member.Kids[0], n, isAbsent), true
		case member.Kind == jsontree.String && isToolKey(member.Key):
			isNamed = true
		case isOneOf(member.Key, "action") && v.Get("action_input") != nil: // alone it is a common field
			isNamed = true
		case IsArgumentsKey(member.Key) && arguments == nil:
			arguments = member
		case isCallDetail(member.Key), isAbsent(member):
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
	isExactCall := !hasOthers && mayHoldObject(arguments)
	if !isExactCall && !strings.EqualFold(arguments.Key, "arguments") {
		return nil
	}
	return arguments
}

// NamesAround returns what may name a tool in an envelope or a wrapper, outside its arguments.
func NamesAround(v *jsontree.Value) (names []string) {
	for _, member := range v.Kids {
		switch {
		case isName(member):
			names = append(names, member.Text)
		case isNestKey(member.Key), v.Kind == jsontree.Array:
			names = append(names, NamesAround(member)...)
		case len(v.Kids) == 1:
			names = append(names, member.Key)
		}
	}
	return names
}

// IsSurelyCall reports whether an object with a tool's name and arguments has a key or a type that data would not have.
func IsSurelyCall(v *jsontree.Value) bool {
	return slices.ContainsFunc(v.Kids, func(member *jsontree.Value) bool {
		isCommon := isOneOf(member.Key, "name", "id", "type", "index", "status", "input", "inputs", "params")
		return !isCommon || isOneOf(member.Text, "function", "tooluse", "toolcall", "functioncall")
	})
}

// MayBeCall reports whether an object that fits n may be a call in a form that is not known:
// a field that may name a tool comes again, under a key that n does not declare.
func MayBeCall(n schema.Set, v *jsontree.Value) bool {
	isField := func(member *jsontree.Value) bool { return n.HasField(member.Key) }
	namesTool := func(member *jsontree.Value) bool { return isField(member) && isToolKey(member.Key) }
	holdsFields := func(member *jsontree.Value) bool {
		return member.Kind == jsontree.Object && !isField(member) && slices.ContainsFunc(member.Kids, namesTool)
	}
	return slices.ContainsFunc(v.Kids, namesTool) && slices.ContainsFunc(v.Kids, holdsFields)
}

func mayHoldObject(v *jsontree.Value) bool {
	if v.Kind == jsontree.String {
		return chars.At(v.Text, jsontree.SkipSpace(v.Text, 0)) == '{'
	}
	return v.Kind == jsontree.Object
}
