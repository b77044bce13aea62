package gotype

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// A pruner drops the members that would be decoded into a place whose schema they were not checked against.
type pruner struct {
	budget limit.Budget
	fields map[reflect.Type][]field
	// held caches [heldFields], and behindMethod is the entry for the type whose value is being pruned as [hidden].
	held         map[reflect.Type][]field
	behindMethod []field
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
		p.pruneBehindMethod(t, n, v)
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

func (p *pruner) pruneBehindMethod(t reflect.Type, n schema.Set, v *jsontree.Value) {
	if p.held[t] == nil {
		p.held[t] = heldFields(t, map[reflect.Type]bool{})
	}
	p.behindMethod = p.held[t]
	p.prune(hiddenType, n, v)
}

// A filler is a member that may be decoded into a place.
type filler struct {
	*jsontree.Value
	place  string
	passed schema.Set
}

// pruneMembers takes the nodes that surely apply to an object, and all that may.
func (p *pruner) pruneMembers(t reflect.Type, sure, possible schema.Set, object *jsontree.Value) {
	var fillers []filler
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
		fillers = append(fillers, filler{member, ownKey, checks})
	}
	object.Kids = bestChecked(fillers)
}

// bestChecked gives each place to the member that passed the most checks, or to the last of equals.
func bestChecked(fillers []filler) []*jsontree.Value {
	best := make(map[string]filler, len(fillers))
	for _, f := range fillers {
		if includes(f.passed, best[f.place].passed) {
			best[f.place] = f
		}
	}
	var kept []*jsontree.Value
	for _, f := range fillers {
		winner := best[f.place]
		// Lists and objects that share a place are merged, into a value that nothing has checked.
		mayMerge := f.Kind&jsontree.Container != 0 && len(winner.passed) > 0
		// It stays because, behind a method, the two keys may well have a place each.
		isHarmless := includes(f.passed, winner.passed) && !mayMerge
		if f.Value == winner.Value || isHarmless {
			kept = append(kept, f.Value)
		}
	}
	return kept
}

func includes(passed, wanted schema.Set) bool {
	return !slices.ContainsFunc(wanted, func(n *schema.Node) bool { return !slices.Contains(passed, n) })
}

// placeOf returns the type that a member is decoded into, or nil; and the key by which the schema knows that place.
func (p *pruner) placeOf(t reflect.Type, key string, possible schema.Set) (into reflect.Type, ownKey string) {
	switch {
	case t == hiddenType:
		return t, p.likelySpelling(key, possible)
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
	return !possible.HasField(key) && includes(passed, possible.Member(key, &p.budget))
}

// likelySpelling returns a key in the letter case that the nodes give it, or else a field behind the method, if any names it.
func (p *pruner) likelySpelling(key string, nodes schema.Set) string {
	if nodes.HasField(key) {
		return key
	}
	for f := range nodes.Fields() {
		if strings.EqualFold(f.Name, key) {
			return f.Name
		}
	}
	if f := fieldFor(p.behindMethod, key); f != nil {
		return f.key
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
