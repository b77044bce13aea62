package provider

import (
	"iter"
	"slices"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// An object is a JSON value followed by all that it holds, each still as text, so that a tool's arguments keep their digits
// and repeated keys. It is nil if absent. Null counts as absent, since SDKs write it for every field that is not set.
type object []node

type node struct {
	key, raw string
	// size counts the node and those that it holds.
	size int
}

// maxNodes bounds the memory of one response.
const maxNodes = 2_000_000

// parse reads a JSON text in one pass.
func parse(text string) (object, error) {
	const usualNodes, bytesPerNode = 8, 24
	o := make(object, 0, min(usualNodes+len(text)/bytesPerNode, 64))
	err := o.parse(text)
	return o, err
}

// parse reuses the memory of o.
func (o *object) parse(text string) error {
	*o = (*o)[:0]
	end := o.add(text, "", jsontree.SkipSpace(text, 0), 0)
	if len(*o) > maxNodes {
		return jsontree.ErrValues
	}
	return jsontree.Finish(text, end)
}

// add appends the value at i, and returns its end as [jsontree.Skip] does.
func (o *object) add(text, key string, i, depth int) (end int) {
	at := len(*o)
	*o = append(*o, node{})
	kind := jsontree.KindAt(text, i)
	switch {
	case kind == jsontree.String: // the commonest saves a call
		end, _ = jsontree.ScanString(text, i)
	case kind&jsontree.Container == 0 || isOpaque(key) || at >= maxNodes:
		end = jsontree.Skip(text, i, depth)
	default:
		end = o.addElements(text, i, depth+1)
	}
	if n := &(*o)[at]; end > 0 {
		n.key, n.raw, n.size = key, text[i:end], len(*o)-at
	}
	return end
}

func (o *object) addElements(text string, start, depth int) (end int) {
	i, more := jsontree.Enter(text, start, depth)
	for more && len(*o) <= maxNodes {
		key := ""
		if text[start] == '{' {
			key, i = jsontree.Key(text, i)
		}
		if i > 0 {
			i = o.add(text, key, i, depth)
		}
		i, more = jsontree.Next(text, i, jsontree.CloserOf(text[start]))
	}
	return i
}

// isOpaque reports whether a key holds data or a schema, which no reader looks into.
func isOpaque(key string) bool {
	switch key {
	case "input", "args", "arguments", "parameters", "input_schema", "logprobs", "usage", "usageMetadata":
		return true
	}
	return false
}

// elements yields the members or the items.
func (o object) elements() iter.Seq[object] {
	return func(yield func(object) bool) {
		for i := 1; i < len(o); i += o[i].size {
			if !yield(o[i : i+o[i].size]) {
				return
			}
		}
	}
}

// get returns the value under the first of a key's spellings that is there.
func (o object) get(spellings ...string) (found object) {
	for _, key := range spellings {
		for i := 1; i < len(o); i += o[i].size {
			if member := &o[i]; member.key == key && member.raw != "null" {
				found = o[i : i+member.size]
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

func (o object) has(spellings ...string) bool { return o.get(spellings...) != nil }

// raw returns the JSON under a key, or "".
func (o object) raw(spellings ...string) string {
	if value := o.get(spellings...); value != nil {
		return value[0].raw
	}
	return ""
}

// isFilled is has, but not for a value with nothing in it, which is how a Go struct's unset field is written.
func (o object) isFilled(spellings ...string) bool {
	return slices.ContainsFunc(o.get(spellings...), func(leaf node) bool {
		return leaf.size == 1 && !slices.Contains([]string{`""`, "null", "0", "false", "{}", "[]"}, leaf.raw)
	})
}

// isFlat reports whether no member has members or items of its own.
func (o object) isFlat() bool {
	return !slices.ContainsFunc(o[1:], func(n node) bool { return n.size > 1 })
}

// isNull reports whether the key is there, with null.
func (o object) isNull(key string) bool {
	for member := range o.elements() {
		if member[0].key == key {
			return member[0].raw == "null"
		}
	}
	return false
}

// text returns a string's text, or "" for anything else.
func (o object) text(spellings ...string) string {
	raw := o.raw(spellings...)
	if chars.At(raw, 0) != '"' {
		return ""
	}
	return jsontree.Unquote(raw)
}

// label returns a string's text or a number's digits.
func (o object) label(spellings ...string) string {
	if raw := o.raw(spellings...); raw != "" && jsontree.KindAt(raw, 0) == jsontree.Number {
		return raw
	}
	return o.text(spellings...)
}

// object returns the object under a key, or nil for anything else.
func (o object) object(spellings ...string) object {
	if value := o.get(spellings...); value != nil && value[0].raw[0] == '{' {
		return value
	}
	return nil
}

// objects yields the objects in a list.
func (o object) objects(spellings ...string) iter.Seq[object] {
	return func(yield func(object) bool) {
		list := o.get(spellings...)
		for item := range list.elements() {
			if list[0].raw[0] == '[' && item[0].raw[0] == '{' && !yield(item) {
				return
			}
		}
	}
}

// first returns the first object in a list, or nil.
func (o object) first(key string) object {
	for item := range o.objects(key) {
		return item
	}
	return nil
}
