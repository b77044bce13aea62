package gotype

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// Decode decodes a value that matches a schema, so that the T matches it too. Left to itself, encoding/json lets an
// unchecked "Qty" overwrite a checked "qty", and cuts or pads a list to fit an array.
// A number in an interface is a [json.Number].
func Decode[T any](ctx context.Context, data []byte, root *schema.Node) (value T, err error) {
	if t := reflect.TypeFor[T](); hasParts(t) {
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

// hasParts reports whether t may be filled part by part. A struct with a method for that mostly hands its keys on to encoding/json.
func hasParts(t reflect.Type) bool {
	t = pointee(t)
	isCollection := t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map
	return t.Kind() == reflect.Struct || isCollection && !readsJSON(t)
}

func pruned(ctx context.Context, t reflect.Type, data []byte, root *schema.Node) (_ []byte, err error) {
	defer limit.Catch(&err)
	tree, err := jsontree.Parse(chars.View(data))
	if err != nil {
		return nil, err
	}
	p := pruner{budget: limit.NewBudget(ctx, len(data)), fields: map[reflect.Type][]field{}}
	p.prune(t, root.Set(), tree)
	return tree.Append(nil), nil
}

// A pruner drops the members that would be decoded into a field whose schema they were not checked against.
type pruner struct {
	budget limit.Budget
	fields map[reflect.Type][]field
}

// prune takes all the nodes that may apply to v.
func (p *pruner) prune(t reflect.Type, n schema.Set, v *jsontree.Value) {
	t = pointee(t)
	if v.Kind&jsontree.Container == 0 || !hasParts(t) {
		return
	}
	possible := schema.Set(n.Narrow(v).Possible())
	switch {
	case t.Kind() == reflect.Struct:
		p.pruneStruct(t, possible, v)
	case t.Kind() == reflect.Array && t.Len() != len(v.Kids):
		limit.Abort(fmt.Errorf("%v cannot hold a list of %d", t, len(v.Kids)))
	default:
		for i, kid := range v.Kids {
			p.prune(t.Elem(), possible.Kid(v, i, &p.budget), kid)
		}
	}
}

func (p *pruner) pruneStruct(t reflect.Type, possible schema.Set, v *jsontree.Value) {
	if v.Kind != jsontree.Object {
		return
	}
	if p.fields[t] == nil {
		p.fields[t] = fieldsOf(t)
	}
	fields := p.fields[t]
	var declared []string
	kept := v.Kids[:0]
	for _, member := range v.Kids {
		f := fieldFor(fields, member.Key)
		isPlain := f == nil || f.key == member.Key && possible.HasField(f.key)
		if !isPlain {
			if declared == nil {
				declared = declaredKeys(possible)
			}
			if key := keyOf(f, fields, declared); key != "" && key != member.Key {
				continue
			}
		}
		if f != nil {
			p.prune(f.Type, possible.Member(member.Key, &p.budget), member)
		}
		kept = append(kept, member)
	}
	v.Kids = kept
}
