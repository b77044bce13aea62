package extract

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/extract/internal/words"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/printer"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file recognises a reply that repeats the request: the shape, its schema, a template, or the type in the format instructions.

func echo() *Refusal {
	return &Refusal{Reason: NotAnAnswer, Message: "the reply repeats the shape or a template instead of answering; fill in the real values"}
}

// leaves counts what fills a value that holds no real data.
type leaves struct {
	// slots are such as "<name>" and "___". Of the types, the exact ones are spelled as the shape has them.
	slots, types, exactTypes int
	// defaults are listed values, booleans and null, which a template and an answer may both hold.
	defaults int
}

// isEcho reports whether v repeats the shape, its schema or a template of it.
func isEcho(t *target, v *jsontree.Value) bool {
	if t.allowPlaceholders {
		return false
	}
	if isSchemaEcho(t, v) {
		return true
	}
	var count leaves
	isEmpty := countLeaves(t, t.root, v, &count)
	if !isEmpty {
		return false
	}
	// One type name may be the answer, as in {"return_type": "str"}.
	isOnlyOwnType := count.exactTypes == 1 && count.defaults == 0
	return count.slots > 0 || count.types > 1 || isOnlyOwnType
}

// holdsData reports whether any leaf of v, which may be nil, is real data.
func holdsData(t *target, v *jsontree.Value) bool {
	return v != nil && !countLeaves(t, t.root, v, &leaves{})
}

// countLeaves returns false at the first leaf that is real data.
func countLeaves(t *target, n schema.Set, v *jsontree.Value, count *leaves) bool {
	n = n.Narrow(v)
	switch {
	case v.Kind&jsontree.Container != 0:
		for i, kid := range v.Kids {
			if strings.HasPrefix(kid.Key, "$") { // such as $schema
				continue
			}
			isEmpty := countLeaves(t, n.Kid(v, i, t.budget), kid, count)
			if !isEmpty {
				return false
			}
		}
	case v.Kind == jsontree.Number: // templates have zeros
		return strings.Trim(v.Text, "0.") == ""
	case len(v.Text) > maxPlaceholder:
		return false
	case v.Kind != jsontree.String, n.Lists(v):
		count.defaults++
	case isSlot(v), isPlaceholder(v.Text, false):
		count.slots++
	default:
		isType, isExact := namesType(t, n, v.Text)
		if isExact {
			count.exactTypes++
		}
		count.types++
		return isType
	}
	return true
}

// isSlot tells "<the name>", "[string]" and "{{name}}" under that key from markup such as "<br>".
func isSlot(v *jsontree.Value) bool {
	if !isBracketed(v.Text) {
		return false
	}
	inside := strings.Trim(v.Text, "<>[]{}")
	isDescription := v.Text[0] == '<' && strings.Contains(inside, " ")
	return isDescription || words.TypeName.Has(inside) || chars.FoldKey(inside) == chars.FoldKey(v.Key)
}

func cutName(text string) (name, rest string) {
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '-' })
	return text[:len(text)-len(rest)], rest
}

func mayNameType(text string) bool {
	name, _ := cutName(text)
	return words.TypeName.Has(name) || strings.Contains(text, "'|'")
}

// namesType reports whether text names n's own type or is one of the shape's type strings, and whether letter for letter.
func namesType(t *target, n schema.Set, text string) (isType, isExact bool) {
	if n == nil || !mayNameType(text) {
		return false, false
	}
	name, rest := cutName(text)
	if rest == "" && slices.ContainsFunc(n.Types(), func(own string) bool { return strings.HasPrefix(own, name) }) {
		return true, slices.Contains(n.Types(), name)
	}
	// Under a plain string, the name of another type is data.
	if (rest == "" || rest == "?") && n.Free()&jsontree.String != 0 {
		return strings.HasPrefix("string", strings.ToLower(name)), name == "string"
	}
	spec, quoted := t.validator.String(), jsontree.Quote(text)
	t.budget.Spend(len(spec))
	isType = strings.Contains(spec, ":"+quoted) || strings.Contains(spec, "["+quoted+"]") || rest != "" && isInPrompt(t, text)
	return isType, isType
}

// isSchemaEcho reports whether v is a JSON Schema of the shape, which the shape does not ask for, without an answer beside it.
func isSchemaEcho(t *target, v *jsontree.Value) bool {
	n := t.root
	if kind := v.Get("type"); kind != nil && kind.Text == "array" && n.Rest() != nil {
		n, v = n.Rest(), v.Get("items")
	}
	properties := v.Get("properties")
	if properties == nil || properties.Kind != jsontree.Object || n.HasField("properties") {
		return false
	}
	describesField := func(member *jsontree.Value) bool { return n.HasField(member.Key) && isSchema(member) }
	if !slices.ContainsFunc(properties.Kids, describesField) {
		return false
	}
	hasAnswer := false
	for _, member := range v.Kids {
		if !n.HasField(member.Key) {
			continue
		}
		if align.IsSchemaKeyword(member.Key) { // a title may be the schema's own
			return true
		}
		hasAnswer = true
	}
	return !hasAnswer
}

func isSchema(v *jsontree.Value) bool {
	if kind := v.Get("type"); kind != nil {
		return kind.Kind == jsontree.Array || slices.Contains([]string{"string", "number", "integer", "boolean", "null", "array", "object"}, kind.Text)
	}
	return slices.ContainsFunc([]string{"enum", "const", "anyOf", "oneOf", "$ref"}, func(keyword string) bool { return v.Get(keyword) != nil })
}

var (
	// beforeType is what may stand before the type in an echo: the words that introduced it, and a fence.
	beforeType = regexp.MustCompile(`(?:^|` + regexp.QuoteMeta(printer.Request) + "|Expected shape:)\\s*(?:```\\w*\\s*)?$")
	// openPart is in any type that is not just its one value, as {ok: true} is.
	openPart = regexp.MustCompile(`\b(?:string|number|integer|boolean|any|object)\b|\|`)
)

// repeatsPrompt reports whether a reply ends with the whole type, as it was shown.
func repeatsPrompt(t *target, text string) bool {
	shown := t.program.AsType()
	before, endsWithType := strings.CutSuffix(strings.TrimRight(text, "` \t\r\n"), shown)
	return endsWithType && !t.allowPlaceholders && beforeType.MatchString(before) && openPart.MatchString(shown)
}

// isPartOfType reports whether an answer is only a piece of an echo, such as a default, or the [] of {a: string}[].
func (ch *chooser) isPartOfType() bool {
	a := ch.answer
	text, shown := a.text, a.program.AsType()
	if a.allowPlaceholders || a.size() >= len(shown) {
		return false
	}
	if a.span() == "[]" && strings.HasSuffix(text[:a.start], "}") {
		return true
	}
	// Within these ends, any copy of the type covers the answer.
	around := text[max(a.end-len(shown), 0):min(a.start+len(shown), len(text))]
	return strings.Contains(around, shown) && openPart.MatchString(shown)
}

// isInPrompt reports whether a text is what follows a key in the type, such as "string | null" or "string // the name".
func isInPrompt(t *target, text string) bool {
	shown := t.program.AsType()
	ends := []string{"\n", ",", "}", " //"}
	t.budget.Spend(len(ends) * len(shown))
	for _, end := range ends {
		if strings.Contains(shown, ": "+text+end) {
			return true
		}
	}
	return false
}
