package compiler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/printer"
)

var (
	typeNames      = []string{"string", "number", "integer", "boolean", "null", "any", "array", "object"}
	canonicalNames = slices.Concat(typeNames, printer.ShapeFormats)

	// commonSpellings are TypeScript's and Python's everyday names. Even in quotes, one of them is taken for a sign of a type.
	commonSpellings = map[string]string{
		"str": "string", "int": "integer", "float": "number", "bool": "boolean", "none": "null",
		"list": "array", "dict": "object", "record": "object", "map": "object", "datetime": "date-time", "url": "uri",
	}

	// rareSpellings are their other names, and Pydantic's. In quotes, 'unknown' or 'set' is an ordinary word.
	rareSpellings = map[string]string{
		"unknown": "any", "readonlyarray": "array", "sequence": "array", "tuple": "array", "mapping": "object",
		"set": "array", "frozenset": "array", "readonlyset": "array",
		"emailstr": "email", "anyurl": "uri", "httpurl": "uri", "anyhttpurl": "uri", "uuid4": "uuid",
	}

	// modules are those from which Python code takes its types, as in typing.Optional.
	modules = []string{"typing.", "datetime.", "uuid.", "pydantic."}
)

// spelling returns a built-in name in lower case, without its module.
func spelling(name string) string {
	name = strings.ToLower(name)
	for _, module := range modules {
		if bare, ok := strings.CutPrefix(name, module); ok {
			return bare
		}
	}
	return name
}

// builtin returns the canonical name for any spelling of a built-in type, or "".
func builtin(name string) string {
	name = spelling(name)
	if slices.Contains(canonicalNames, name) {
		return name
	}
	return cmp.Or(commonSpellings[name], rareSpellings[name])
}

// isCommonName reports whether a name is a built-in type's own, or an everyday spelling of it.
func isCommonName(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains(canonicalNames, name) || commonSpellings[name] != ""
}
