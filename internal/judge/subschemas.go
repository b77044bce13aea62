package judge

import (
	"iter"
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// The keywords of any draft that hold schemas.
var (
	// namedSchemas are those whose keys are names, not keywords.
	namedSchemas = []string{"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"}
	// listedSchemas are those whose lists hold schemas.
	listedSchemas = []string{"allOf", "anyOf", "oneOf", "prefixItems", "items"}
	singleSchemas = []string{
		"not", "if", "then", "else", "items", "additionalItems", "contains", "unevaluatedItems",
		"additionalProperties", "propertyNames", "unevaluatedProperties", "contentSchema",
	}
)

// subschemas yields the schemas with keywords that stand directly inside a schema's text, each with its path.
func subschemas(v *jsontree.Value) iter.Seq2[jsontree.Path, *jsontree.Value] {
	return func(yield func(jsontree.Path, *jsontree.Value) bool) {
		for _, keyword := range v.Kids {
			step := jsontree.KeyStep(keyword.Key)
			if keyword.Kind == jsontree.Object && slices.Contains(singleSchemas, keyword.Key) {
				if !yield(jsontree.Path{step}, keyword) {
					return
				}
			}
			if !holdsSchemas(keyword) {
				continue
			}
			for i, sub := range keyword.Kids {
				if sub.Kind == jsontree.Object && !yield(jsontree.Path{step, keyword.Step(i)}, sub) {
					return
				}
			}
		}
	}
}

// holdsSchemas reports whether a keyword's value is a list or an object of schemas.
func holdsSchemas(keyword *jsontree.Value) bool {
	if keyword.Kind == jsontree.Array {
		return slices.Contains(listedSchemas, keyword.Key)
	}
	return keyword.Kind == jsontree.Object && slices.Contains(namedSchemas, keyword.Key)
}
