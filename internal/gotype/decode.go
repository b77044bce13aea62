package gotype

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// Decode decodes a value that matches a schema, so that the T matches it too. Left to itself, encoding/json lets an
// unchecked "Qty" overwrite a checked "qty", or "01" overwrite "1" in a map[int], and cuts or pads a list to fit an array.
// A number in an interface is a [json.Number].
func Decode[T any](ctx context.Context, data []byte, root *schema.Node) (value T, err error) {
	if t := reflect.TypeFor[T](); !takesAsWritten(t) {
		data, err = pruned(ctx, t, data, root)
		if err != nil {
			return value, err
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// takesAsWritten reports whether t keeps every key and item of any value.
func takesAsWritten(t reflect.Type) bool {
	t = pointee(t)
	return t.Kind() == reflect.Interface || t == reflect.TypeFor[json.RawMessage]()
}

func pruned(ctx context.Context, t reflect.Type, data []byte, root *schema.Node) (_ []byte, err error) {
	defer limit.Catch(&err)
	tree, err := jsontree.Parse(chars.View(data))
	if err != nil {
		return nil, err
	}
	p := pruner{budget: limit.NewBudget(ctx, len(data)), fields: map[reflect.Type][]field{}, held: map[reflect.Type][]field{}}
	p.prune(t, root.Set(), tree)
	return tree.Append(nil), nil
}
