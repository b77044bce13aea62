package compiler

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file warns of a quoted key that holds a part of its field's type.

// A keySlip is one such part. Its pattern captures the name that was meant, and then the part.
type keySlip struct {
	written *regexp.Regexp
	// what names the part, and example is a type that has it.
	what, example string
	// move returns the field's type with the part in it.
	move func(inline, part string) string
}

var keySlips = []keySlip{
	{regexp.MustCompile(`^(\S+?)\s*(\[\])$`), `the "[]"`, "string[]", func(inline, _ string) string {
		if strings.HasSuffix(inline, "[]") {
			return inline
		}
		return grouped(inline) + "[]"
	}},
	{regexp.MustCompile(`^(\S+?)(?:\[\])?\s*(\([\d.<>=, -]*(?:\.\.|[<>])[\d.<>=, -]*\))$`), "the range", "string[](1..)", func(inline, bounds string) string {
		return inline + bounds
	}},
	{regexp.MustCompile(`(?i)^(\S+?)\s*(\(optional\))$`), `"(optional)"`, "string?", asOptional},
	{regexp.MustCompile(`(?i)^(\S+?)\??\s*(\|\s*undefined)$`), `"|undefined"`, "string?", asOptional},
	{regexp.MustCompile(`(?i)^(\S+?)\??\s*(\|\s*(?:null|none)|\((?:nullable|or null)\))$`), "the null", "string|null", func(inline, _ string) string {
		return strings.TrimSuffix(inline, "|null") + "|null"
	}},
	{regexp.MustCompile(`(?i)^([\pL_][\pL\d_-]*)\s*([!*]|\(required\))$`), "the mark of a required field", "string", asItIs},
	{regexp.MustCompile(`^[!*]([\pL_][\pL\d_-]*)()$`), "the mark of a required field", "string", asItIs},
	{regexp.MustCompile(`^readonly (\S+)()$`), `"readonly"`, "string", asItIs},
	{regexp.MustCompile(`(?i)^(\S+?)\??\s*(?:: |[(<])\s*(str|string|number|int|integer|float|bool|boolean|array|list|object)[)>]?$`), "the type", "string", asItIs},
	{regexp.MustCompile(`^([\pL_][\pL\d_]*) ?= ?(-?\d[\d.]*|true|false|'[^']*')$`), "the default", "integer = 1", func(inline, value string) string {
		return inline + " = " + value
	}},
}

func asItIs(inline, _ string) string     { return inline }
func asOptional(inline, _ string) string { return inline + "?" }

var (
	describedKey = regexp.MustCompile(`^(\S+)\s+(?:#|//)\s+(\pL.*)$`)
	markedKey    = regexp.MustCompile(`^(\S+)\?$`)
	wildcardKey  = regexp.MustCompile(`^(?:\[\w+\s*:\s*\w+\]|\[(?:key|name|id|string)\]|<\w+>|\{(?:key|name|id)\}|\.\.\.)$`)
)

// checkKey warns of such a key, and gives the member as it was meant.
func (r *reader) checkKey(member *jsontree.Value, at *fieldPath) {
	// Nearly every key is a plain word.
	isPlain := !strings.ContainsAny(member.Key, "?[(<{#/.|!*= ")
	if isPlain || len(member.Key) > maxSuggestion || len(r.warnings) == maxWarnings {
		return
	}
	name, isMarked := strings.CutSuffix(member.Key, "?")
	for _, slip := range keySlips {
		match := slip.written.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		inline, description := inlineType(member)
		inline, isOptional := strings.CutSuffix(inline, "?")
		meant := slip.move(inline, match[2])
		hasInnerMark := strings.HasPrefix(name[len(match[1]):], "?") // as in "address?|null"
		if isMarked || isOptional || hasInnerMark {
			meant = strings.TrimSuffix(meant, "?") + "?"
		}
		r.suggestMember(at, slip.what, match[1], r.checked(meant+description, slip.example))
		return
	}
	r.checkOtherKeys(member, at)
}

// checkInlineKey warns of such a key in an inline object.
func (r *reader) checkInlineKey(key string, at *fieldPath) {
	for _, slip := range keySlips {
		if match := slip.written.FindStringSubmatch(key); match != nil {
			r.warn(at, "%s is part of the name; write it as in %s: %s, or in single quotes if the name is meant", slip.what, short(match[1]), slip.example)
			return
		}
	}
}

func (r *reader) checkOtherKeys(member *jsontree.Value, at *fieldPath) {
	described := describedKey.FindStringSubmatch(member.Key)
	// On a nested object or list, the "?" does belong in the key.
	isMarked := member.Kind == jsontree.String && markedKey.MatchString(member.Key)
	if described == nil && !isMarked && !wildcardKey.MatchString(member.Key) {
		return
	}
	inline, _ := inlineType(member)
	switch {
	case described != nil:
		r.suggestMember(at, "the comment", described[1], r.checked(inline+" # "+described[2], "string # the description"))
	case isMarked:
		meant := r.checked(strings.TrimRight(inline, "? ")+"?", "string?")
		r.warn(at, `the "?" is part of the name; for an optional field write %s: %s`, jsontree.Quote(strings.TrimSuffix(member.Key, "?")), jsontree.Quote(meant))
	default:
		meant := r.checked("map<"+inline+">", "map<string>")
		r.warn(at, "this is one field of that very name; for any keys, write %s in place of its object", jsontree.Quote(meant))
	}
}

func (r *reader) suggestMember(at *fieldPath, slip, key, typeString string) {
	r.warn(at, "%s is part of the name; write %s: %s", slip, jsontree.Quote(key), jsontree.Quote(typeString))
}

// inlineType writes a JSON shape as a type string. The description of a field's own comes apart, from its " #" on.
func inlineType(v *jsontree.Value) (text, description string) {
	switch v.Kind {
	case jsontree.Array:
		item, _ := inlineType(v.Kids[0])
		return grouped(item) + "[]", ""
	case jsontree.Object:
		var members []string
		for _, member := range slices.DeleteFunc(slices.Clone(v.Kids), isDirective) {
			inner, _ := inlineType(member)
			members = append(members, member.Key+": "+inner)
		}
		return "{" + strings.Join(members, ", ") + "}", ""
	}
	text, description, isDescribed := strings.Cut(v.Text, " #")
	if isDescribed {
		description = " #" + description
	}
	return strings.TrimSpace(text), description
}

// grouped puts a union in parentheses, so that a suffix applies to all of it.
func grouped(text string) string {
	if strings.Contains(text, "|") && !strings.HasPrefix(text, "{") {
		return "(" + text + ")"
	}
	return text
}
