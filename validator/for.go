package validator

import (
	"reflect"

	"github.com/agentcast/agentcast/internal/gotype"
)

// For returns the validator of a Go type, as encoding/json reads and writes it. A field is required unless it has
// omitempty or omitzero, and a struct takes no other keys. Rules and descriptions come from the tags of
// [github.com/invopop/jsonschema], such as `jsonschema:"minimum=1,description=How many"`.
//
// A type that JSON cannot fill is an error, and so is any part of a tag that would have no effect.
func For[T any]() (*Validator, error) {
	schema, err := gotype.Schema(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	return CompileSchema(schema)
}
