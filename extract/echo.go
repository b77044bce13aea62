package extract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file recognises values that would validate but answer nothing.

// findElision returns the path of a string that stands for data, such as "...".
func (k *caster) findElision(n schema.Set, v *jsontree.Value) (jsontree.Path, bool) {
	if n = n.Narrow(v); v.Kind == jsontree.String {
		return nil, lenient.IsElision(v.Text, false) && !n.Lists(v)
	}
	for i, kid := range v.Kids {
		if kid.Kind&jsontree.Container != 0 {
			if path, found := k.findElision(n.Kid(v, i, k.budget), kid); found {
				return slices.Insert(path, 0, v.Step(i)), true
			}
		} else if kid.Kind == jsontree.String && lenient.IsElision(kid.Text, v.Kind == jsontree.Array) && !n.Kid(v, i, k.budget).Narrow(kid).Lists(kid) {
			return jsontree.Path{v.Step(i)}, true
		}
	}
	return nil, false
}

// isAllElision reports whether no string of v is real.
func isAllElision(v *jsontree.Value) bool {
	if v.Kind == jsontree.String {
		return lenient.IsElision(v.Text, true)
	}
	return !slices.ContainsFunc(v.Kids, func(kid *jsontree.Value) bool { return !isAllElision(kid) })
}

// isEcho reports whether v repeats the shape, its schema or a template of it.
func (k *caster) isEcho(v *jsontree.Value) bool {
	var count echoCount
	return k.isSchemaEcho(v) ||
		k.countEchoes(k.root, v, &count) && (count.slots > 0 || count.types > 1 || count.types == 1 && count.fillers == count.zeros)
}

// echoCount counts leaves: type names, <slots>, and what else fills a template, of which some are zeros.
type echoCount struct{ types, slots, fillers, zeros int }

// countEchoes returns false at the first leaf that is real data.
func (k *caster) countEchoes(n schema.Set, v *jsontree.Value, count *echoCount) bool {
	switch n = n.Narrow(v); {
	case v.Kind&jsontree.Container != 0:
		for i, kid := range v.Kids {
			if !strings.HasPrefix(kid.Key, "$") && !k.countEchoes(n.Kid(v, i, k.budget), kid, count) {
				return false
			}
		}
	case v.Kind != jsontree.String:
		if count.fillers++; v.Kind == jsontree.Number {
			count.zeros++
		}
		return v.Kind != jsontree.Number || strings.Trim(v.Text, "0.") == ""
	case n.Lists(v):
		count.fillers++
	case isSlot(v):
		count.slots++
	case k.isTypeOf(n, v.Text):
		count.types++
	default:
		return false
	}
	return true
}

// isSlot tells "<name>", "[name]" and "{{name}}" from markup such as "<br>".
func isSlot(v *jsontree.Value) bool {
	inside := strings.Trim(v.Text, "<>[]{}")
	if len(inside) > len(v.Text)-2 || len(inside) > 100 || strings.IndexByte("<[{", v.Text[0]) < 0 || strings.ContainsAny(inside, `<>[]{}="/@!`) {
		return false
	}
	return v.Text[0] == '<' && strings.Contains(inside, " ") || lenient.IsTypeName(inside) || inside != "" && align.FoldKey(inside) == align.FoldKey(v.Key)
}

// isTypeOf reports whether text names n's own type, or is one of the shape's type strings.
func (k *caster) isTypeOf(n schema.Set, text string) bool {
	if n == nil {
		return false
	}
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '-' })
	name := text[:len(text)-len(rest)]
	if !lenient.IsTypeName(name) && !strings.Contains(text, "'|'") {
		return false
	}
	if rest == "" && slices.ContainsFunc(n.Types(), func(own string) bool { return strings.HasPrefix(own, name) }) {
		return true
	}
	spec, quoted := k.validator.String(), jsontree.Quote(text)
	k.budget.Spend(2 * len(spec))
	isSimple := rest == "" || rest == "?"
	if isSimple && n.Free()&jsontree.String != 0 { // a plain string's own type was matched above
		return strings.HasPrefix("string", strings.ToLower(name))
	}
	return strings.Contains(spec, ":"+quoted) || strings.Contains(spec, "["+quoted+"]")
}

// isSchemaEcho reports whether v is a JSON Schema of the shape, where the shape does not ask for one.
func (k *caster) isSchemaEcho(v *jsontree.Value) bool {
	n := k.root
	if kind := v.Get("type"); kind != nil && kind.Text == "array" && n.Rest() != nil {
		n, v = n.Rest(), v.Get("items")
	}
	properties := v.Get("properties")
	if properties == nil || n.HasField("properties") || properties.Kind != jsontree.Object {
		return false
	}
	describes := func(member *jsontree.Value) bool {
		kind := member.Get("type")
		return kind != nil && (kind.Kind == jsontree.Array || lenient.IsTypeName(kind.Text)) ||
			member.Get("enum") != nil || member.Get("const") != nil || member.Get("anyOf") != nil || member.Get("$ref") != nil
	}
	return len(properties.Kids) > 0 && !slices.ContainsFunc(properties.Kids, func(member *jsontree.Value) bool {
		return !n.HasField(member.Key) || !describes(member)
	})
}
