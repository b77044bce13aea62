package gotype

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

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
	p := pruner{budget: limit.NewBudget(ctx, len(data)), fields: map[reflect.Type][]field{}}
	p.prune(t, root.Set(), tree)
	return tree.Append(nil), nil
}

// A pruner drops the members that would be decoded into a place whose schema they were not checked against.
type pruner struct {
	budget limit.Budget
	fields map[reflect.Type][]field
}

// hidden stands for whatever an UnmarshalJSON method decodes into. Most hand their text on to encoding/json.
type hidden []hidden

var hiddenType = reflect.TypeFor[hidden]()

// prune takes all the nodes that may apply to v.
func (p *pruner) prune(t reflect.Type, n schema.Set, v *jsontree.Value) {
	t = pointee(t)
	if v.Kind&jsontree.Container == 0 || takesAsWritten(t) {
		return
	}
	if readsJSON(t) {
		p.prune(hiddenType, n, v)
		// A struct's method is likely to fill the struct's own fields, which tell more.
		if t.Kind() != reflect.Struct {
			return
		}
	}
	n = n.Narrow(v)
	possible := schema.Set(schema.Reach(n, (*schema.Node).InPlace))
	isList := t.Kind() == reflect.Slice || t.Kind() == reflect.Array
	switch {
	case v.Kind == jsontree.Object:
		p.pruneMembers(t, n, possible, v)
	case t.Kind() == reflect.Array && t.Len() != len(v.Kids):
		limit.Abort(fmt.Errorf("%v cannot hold a list of %d", t, len(v.Kids)))
	case isList:
		for i, item := range v.Kids {
			p.prune(t.Elem(), possible.Item(i), item)
		}
	}
}

// pruneMembers takes the nodes that surely apply to an object, and all that may.
func (p *pruner) pruneMembers(t reflect.Type, sure, possible schema.Set, object *jsontree.Value) {
	var kept []*jsontree.Value
	for _, member := range object.Kids {
		into, ownKey := p.placeOf(t, member.Key, possible)
		checks := possible.Member(member.Key, &p.budget)
		if ownKey != member.Key && !p.isFreeToFill(ownKey, checks, possible) {
			// Where only a branch names this spelling, it may be the answer, and dropping it would leave a zero.
			mayBeMeant := possible.HasField(member.Key) && !sure.HasField(member.Key)
			if mayBeMeant && object.Get(ownKey) == nil {
				limit.Abort(fmt.Errorf("%v has one place for the keys %q and %q, which the shape tells apart", t, ownKey, member.Key))
			}
			continue
		}
		if into != nil {
			p.prune(into, checks, member)
		}
		kept = append(kept, member)
	}
	object.Kids = kept
}

// placeOf returns the type that a member is decoded into, or nil; and the key by which the schema knows that place.
func (p *pruner) placeOf(t reflect.Type, key string, possible schema.Set) (into reflect.Type, ownKey string) {
	switch {
	case t == hiddenType:
		return t, declaredSpelling(key, possible)
	case t.Kind() == reflect.Map:
		plain, _ := mapKey(t, key) // decoding reports a key that does not fit
		return t.Elem(), plain
	case t.Kind() != reflect.Struct: // and an object that does not
		return nil, key
	}
	if p.fields[t] == nil {
		p.fields[t] = fieldsOf(t)
	}
	f := fieldFor(p.fields[t], key)
	if f == nil {
		return nil, key
	}
	return f.Type, cmp.Or(keyOf(f, p.fields[t], possible), f.key)
}

// isFreeToFill reports whether a member that passed some checks may fill the place of another key.
// The schema must not name that key, nor hold it to more, as by a pattern of keys.
func (p *pruner) isFreeToFill(key string, passed, possible schema.Set) bool {
	isMissed := func(n *schema.Node) bool { return !slices.Contains(passed, n) }
	return !possible.HasField(key) && !slices.ContainsFunc(possible.Member(key, &p.budget), isMissed)
}

// declaredSpelling returns a key in the letter case that the nodes give it, if they name it at all.
func declaredSpelling(key string, nodes schema.Set) string {
	if nodes.HasField(key) {
		return key
	}
	for f := range nodes.Fields() {
		if strings.EqualFold(f.Name, key) {
			return f.Name
		}
	}
	return key
}

// mapKey returns a key as a map would write it again, such as "1" for "01", and whether the map can have it.
func mapKey(t reflect.Type, key string) (plain string, fits bool) {
	if !isNumber(t.Key()) || readsText(t.Key()) {
		return key, true
	}
	number, err := strconv.ParseInt(key, 10, 64)
	if err == nil {
		return strconv.FormatInt(number, 10), true
	}
	large, err := strconv.ParseUint(key, 10, 64)
	if err == nil {
		return strconv.FormatUint(large, 10), true
	}
	return key, false
}
