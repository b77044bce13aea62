package compiler

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

var (
	typeNames      = []string{"string", "number", "integer", "boolean", "null", "any", "array", "object"}
	formatNames    = []string{"email", "date", "time", "date-time", "uri", "uuid"}
	canonicalNames = slices.Concat(typeNames, formatNames)

	// otherSpellings are TypeScript's and Python's.
	otherSpellings = map[string]string{
		"str": "string", "int": "integer", "float": "number", "bool": "boolean", "none": "null",
		"list": "array", "dict": "object", "record": "object", "map": "object", "datetime": "date-time", "url": "uri",
	}

	// borrowedNames are other languages' types that are suggested, not accepted.
	borrowedNames = map[string]string{
		"text": "string", "char": "string", "double": "number", "decimal": "number", "long": "integer", "bigint": "integer",
		"timestamp": "date-time", "unknown": "any", "json": "any", "nil": "null", "undefined": "string?",
		"optional": "string|null", "union": "string|number", "literal": "'a'|'b'", "enum": "'a'|'b'", "set": "string[]", "tuple": "number[](2..2)",
	}
)

// builtin returns the canonical name for any spelling of a built-in type, or "".
func builtin(name string) string {
	if name = strings.ToLower(name); slices.Contains(canonicalNames, name) {
		return name
	}
	return otherSpellings[name]
}

// nameAt returns the type name that starts at i, or "".
func nameAt(text string, i int) string {
	for length, r := range text[i:] {
		starts := unicode.IsLetter(r) || r == '_'
		if continues := length > 0 && (unicode.IsDigit(r) || unicode.IsMark(r) || r == '-' || r == '.'); !starts && !continues {
			return text[i : i+length]
		}
	}
	return text[i:]
}

// nearestName returns the known name that an unknown one is a typo of, or "".
func (r *reader) nearestName(name string) string {
	const longestTypo = 40
	name = strings.ToLower(name)
	if borrowed := borrowedNames[name]; borrowed != "" || len(name) > longestTypo {
		return borrowed
	}
	known := slices.Clone(canonicalNames)
	for _, def := range r.defs {
		known = append(known, def.Name)
	}
	nearest, least := "", min(len(name)/2, 2)+1
	for _, candidate := range known {
		if len(candidate) > longestTypo {
			continue
		}
		if distance := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// unknownTypeAdvice suggests a fix for an unknown name. Rest is the text from that name on.
func (r *reader) unknownTypeAdvice(name, rest string, choices []string) string {
	nearest := r.nearestName(name)
	isKnown := func(choice string) bool { return builtin(choice) != "" || r.named[choice] != nil }
	unknown := slices.DeleteFunc(slices.Clone(choices), isKnown)
	switch {
	case len(unknown) > 1 || len(choices) > 1 && nearest == "":
		for i, choice := range choices {
			if builtin(choice) != "null" {
				choices[i] = "'" + choice + "'"
			}
		}
		return "for a choice of texts, quote them: " + jsontree.Cut(strings.Join(choices, "|"), 300)
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case strings.HasPrefix(rest[len(name):], " ") && nameAt(rest, len(name)+1) != "":
		return `put a type first and a description after "#", as in "string # the title"`
	}
	return fmt.Sprintf("use one of %s, a name from $defs, or '%s' in quotes for exactly that text",
		strings.Join(canonicalNames, ", "), jsontree.Cut(name, 60))
}

func listAdvice(items []*jsontree.Value) string {
	if len(items) == 0 {
		return `for a list of anything write "array"`
	}
	choices := make([]string, len(items))
	for i, item := range items {
		switch choices[i] = item.Text; {
		case item.Kind&jsontree.Container != 0:
			return `for items of several forms write a union, such as "({a: string} | {b: number})[]"`
		case item.Kind == jsontree.String && builtin(item.Text) == "":
			choices[i] = "'" + item.Text + "'"
		}
	}
	return `for a choice write "` + jsontree.Cut(strings.Join(choices, "|"), 300) + `"`
}

// quotesItsTypes reports whether an inline object holds only quoted texts, some of them types.
func quotesItsTypes(root *schema.Node) bool {
	namesType := false
	var onlyTexts func(*schema.Node) bool
	onlyTexts = func(n *schema.Node) bool {
		if n.Enum != nil && len(n.Enum.Values) == 1 {
			text := n.Enum.Values[0].Text
			namesType = namesType || builtin(nameAt(text, 0)) != "" || strings.Contains(text, "'|'")
			return true
		}
		return n.Form() == schema.Object && len(n.Fields) > 0 && !slices.ContainsFunc(n.Fields, func(f schema.Field) bool { return !onlyTexts(f.Node) })
	}
	return onlyTexts(root) && namesType
}

// looksLikeSchema reports whether a spec was probably written as JSON Schema. One that is a bad shape needs less to show for it.
func looksLikeSchema(spec *jsontree.Value, isBadShape bool) bool {
	keyword := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return spec.Get(key) != nil && !isOriginalType(spec.Get(key)) })
	}
	if keyword("$schema", "$ref", "anyOf", "oneOf", "allOf") {
		return true
	}
	kind := spec.Get("type")
	isTypeName := kind != nil && (kind.Kind == jsontree.Array || slices.Contains(typeNames, kind.Text))
	if isBadShape && (keyword("enum", "const") || isTypeName && (len(spec.Kids) == 1 || keyword("description", "title", "default"))) {
		return true
	}
	if kind == nil {
		properties := spec.Get("properties")
		return keyword("properties") && (keyword("required") ||
			len(properties.Kids) > 0 && !slices.ContainsFunc(properties.Kids, func(v *jsontree.Value) bool { return v.Get("type") == nil }))
	}
	switch kind.Text {
	case "object":
		return keyword("properties", "required", "additionalProperties")
	case "array":
		return keyword("items", "prefixItems", "minItems", "maxItems")
	case "string", "number", "integer":
		return keyword("enum", "const", "format", "pattern", "minLength", "maxLength", "minimum", "maximum")
	}
	return false
}
