package gotype

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// CanHold returns an error if no value of the schema could be decoded into t, or if one of its fields never could,
// or if t has none of its fields. Where the schema has branches, it is enough that t can hold one.
func CanHold(t reflect.Type, root *schema.Node) error {
	return comparison{}.compare(t, false, []*schema.Node{root}, "")
}

// A comparison holds the pairs that it has met, since both types and schemas may be recursive.
type comparison map[pair]bool

type pair struct {
	goType reflect.Type
	node   *schema.Node
}

// compare takes the nodes that may describe one value. Its place is empty for the root.
func (met comparison) compare(t reflect.Type, isQuoted bool, nodes []*schema.Node, place string) error {
	t = pointee(t)
	var kinds jsontree.Kind
	var possible []*schema.Node
	isNew := false
	for _, n := range nodes {
		kinds |= n.Set().Kinds()
		possible = append(possible, n.Set().Possible()...)
		isNew = isNew || !met[pair{t, n}]
		met[pair{t, n}] = true
	}
	// Any type takes null, by staying as it is.
	kinds &^= jsontree.Null
	held := kindsOf(t, isQuoted)
	switch {
	case kinds != 0 && kinds&held == 0:
		return fmt.Errorf("the Go type %v can never hold %s, which is %s", t, subject(place), describe(kinds))
	case t == reflect.TypeFor[time.Time]():
		return compareTime(nodes, place)
	case !isNew, readsJSON(t): // it is being compared already, or only its method knows what it holds
		return nil
	case kinds&held&jsontree.Container == 0:
		return nil
	case t.Kind() == reflect.Struct:
		return met.compareStruct(t, possible, place)
	case t.Kind() == reflect.Map:
		return met.compareMap(t, possible, place)
	case t.Kind() == reflect.Interface:
		return nil
	}
	return met.compareItems(t, possible, place)
}

func (met comparison) compareStruct(t reflect.Type, possible []*schema.Node, place string) error {
	fields, keys := fieldsOf(t), declaredKeys(possible)
	sharesField := false
	for _, key := range keys {
		f := fieldFor(fields, key)
		if f == nil {
			if meant := untaggedFor(key, fields, possible); meant != nil {
				return fmt.Errorf("%v.%s would stay empty, since %s is spelt otherwise; give it the tag json:%q", t, meant.Name, subject(inside(place, key)), key)
			}
			continue
		}
		// The key is dropped before decoding, since another fills the field.
		if keyOf(f, fields, possible) != key {
			continue
		}
		sharesField = true
		if err := met.compare(f.Type, f.isQuoted(), nodesOf(possible, key), inside(place, key)); err != nil {
			return err
		}
	}
	// Inside a value, struct{} is a way to pass over a field.
	isDeliberate := t.NumField() == 0 && place != ""
	if len(keys) > 0 && !sharesField && !isDeliberate {
		const shown = 5
		return fmt.Errorf("the Go type %v has none of the fields of %s, such as %q; export its fields, and name them with json tags",
			t, subject(place), keys[:min(len(keys), shown)])
	}
	return nil
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// untaggedFor returns the field that was surely meant for a key, as FirstName for "first_name", if no other key fills it; or nil.
func untaggedFor(key string, fields []field, nodes schema.Set) *field {
	f := fieldFor(fields, separators.Replace(key))
	if f == nil || f.isTagged || keyOf(f, fields, nodes) != "" {
		return nil
	}
	return f
}

// compareTime finds a time.Time that is given only dates or times of day.
func compareTime(nodes []*schema.Node, place string) error {
	var format string
	for _, n := range nodes {
		// Branches, as in date|null, are alternatives; so one that may be a date-time is enough.
		for _, possible := range n.Set().Possible() {
			switch {
			case possible.Format == "date", possible.Format == "time":
				format = possible.Format
			case slices.Contains(possible.Types, "string"), possible.Format != "":
				return nil
			}
		}
	}
	if format == "" {
		return nil
	}
	return fmt.Errorf("the Go type time.Time can never hold %s, which is a %s; it reads only a date-time, so use a string", subject(place), format)
}

func (met comparison) compareMap(t reflect.Type, possible []*schema.Node, place string) error {
	for _, key := range declaredKeys(possible) {
		if _, fits := mapKey(t, key); !fits {
			return fmt.Errorf("the Go type %v can never hold %s, whose key is no integer", t, subject(inside(place, key)))
		}
		if err := met.compare(t.Elem(), false, nodesOf(possible, key), inside(place, key)); err != nil {
			return err
		}
	}
	var extras []*schema.Node
	for _, n := range possible {
		if n.Extra != nil {
			extras = append(extras, n.Extra)
		}
	}
	return met.compare(t.Elem(), false, extras, inside(place, "*"))
}

func (met comparison) compareItems(t reflect.Type, possible []*schema.Node, place string) error {
	var items []*schema.Node
	for _, n := range possible {
		items = append(items, n.Prefix...)
		if n.Items != nil {
			items = append(items, n.Items)
		}
	}
	return met.compare(t.Elem(), false, items, place+"[]")
}

// kindsOf returns the kinds of JSON, null aside, that encoding/json can decode into t.
func kindsOf(t reflect.Type, isQuoted bool) jsontree.Kind {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return jsontree.String
	case readsJSON(t), t.Kind() == reflect.Interface && t.NumMethod() == 0:
		return jsontree.AnyKind
	case t == reflect.TypeFor[json.Number]():
		return jsontree.Number | jsontree.String
	case isQuoted, readsText(t), t.Kind() == reflect.String:
		return jsontree.String
	case isNumber(t):
		return jsontree.Number
	case isBytes(t):
		return jsontree.String | jsontree.Array
	}
	return map[reflect.Kind]jsontree.Kind{
		reflect.Bool: jsontree.Boolean, reflect.Slice: jsontree.Array, reflect.Array: jsontree.Array,
		reflect.Struct: jsontree.Object, reflect.Map: jsontree.Object,
	}[t.Kind()]
}

// declaredKeys returns the keys that any of the nodes names, each once.
func declaredKeys(nodes []*schema.Node) []string {
	var keys []string
	seen := map[string]bool{}
	for f := range schema.Set(nodes).Fields() {
		if !seen[f.Name] {
			seen[f.Name] = true
			keys = append(keys, f.Name)
		}
	}
	return keys
}

// keyOf returns the one declared key that may fill a field: its own name, or else the first that differs only in case; or "".
func keyOf(f *field, fields []field, nodes schema.Set) string {
	if nodes.HasField(f.key) {
		return f.key
	}
	for declared := range nodes.Fields() {
		if strings.EqualFold(declared.Name, f.key) && fieldFor(fields, declared.Name) == f {
			return declared.Name
		}
	}
	return ""
}

func nodesOf(objects []*schema.Node, key string) []*schema.Node {
	var nodes []*schema.Node
	for _, n := range objects {
		if at := n.FieldIndex(key); at >= 0 && n.Fields[at].Node != nil {
			nodes = append(nodes, n.Fields[at].Node)
		}
	}
	return nodes
}

func inside(place, key string) string { return strings.TrimPrefix(place+"."+key, ".") }

func subject(place string) string {
	if place == "" {
		return "the shape"
	}
	return "field '" + place + "'"
}

func describe(kinds jsontree.Kind) string {
	return strings.Join(schema.KindNames(kinds&^jsontree.Null), " or ")
}
