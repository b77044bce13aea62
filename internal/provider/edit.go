package provider

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file changes JSON as text, so that all else keeps its order and its digits.

// with sets a member, and removes it for the value "". Anything but an object counts as an empty one.
func with(object, key, value string) string {
	var members []string
	isSet := value == ""
	for member := range jsontree.Elements(asObject(object)) {
		switch {
		case member.Key != key:
			members = append(members, jsontree.Quote(member.Key)+":"+member.Text)
		case !isSet:
			members = append(members, jsontree.Quote(key)+":"+value)
			isSet = true
		}
	}
	if !isSet {
		members = append(members, jsontree.Quote(key)+":"+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// appended adds items to the list under a key. It copies the object only once, since that may be a whole request.
func appended(object, key string, items []string) string {
	var list jsontree.Element
	for member := range jsontree.Elements(object) {
		if member.Key == key {
			list = member
		}
	}
	if !hasItems(list.Text) {
		return with(object, key, listOf(items))
	}
	closer := list.Offset + len(list.Text) - 1
	return object[:closer] + "," + strings.Join(items, ",") + object[closer:]
}

func without(object string, keys ...string) string {
	for _, key := range keys {
		object = with(object, key, "")
	}
	return object
}

func asObject(text string) string {
	if jsontree.KindAt(text, jsontree.SkipSpace(text, 0)) != jsontree.Object {
		return "{}"
	}
	return text
}

func itemsOf(list string) (items []string) {
	if jsontree.KindAt(list, 0) != jsontree.Array {
		return nil
	}
	for item := range jsontree.Elements(list) {
		items = append(items, item.Text)
	}
	return items
}

func hasItems(list string) bool {
	return chars.At(list, 0) == '[' && chars.At(list, jsontree.SkipSpace(list, 1)) != ']'
}

func listOf(items []string) string { return "[" + strings.Join(items, ",") + "]" }

// textAt returns the string that the keys lead to, or "" for anything else.
func textAt(text string, keys ...string) string {
	if found := jsontree.Lookup(text, keys...); jsontree.IsString(found) {
		return jsontree.Unquote(found)
	}
	return ""
}

// objectAt returns the object that the keys lead to, or "" for anything else.
func objectAt(text string, keys ...string) string {
	if found := jsontree.Lookup(text, keys...); strings.HasPrefix(found, "{") {
		return found
	}
	return ""
}

// overlaid returns an object with the members of another, but for its nulls.
func overlaid(object, other string) string {
	for member := range jsontree.Elements(asObject(other)) {
		if member.Text != "null" {
			object = with(object, member.Key, member.Text)
		}
	}
	return object
}

// summed adds the numbers of two reports of usage, at any depth. Of anything else the later holds.
func summed(earlier, later string) string {
	switch {
	case later == "", later == "null":
		return cmp.Or(earlier, later)
	case jsontree.IsNumber(earlier) && jsontree.IsNumber(later):
		a, errA := strconv.ParseFloat(earlier, 64)
		b, errB := strconv.ParseFloat(later, 64)
		// Fifteen digits hold any count, and hide the rounding in a sum of prices.
		if sum := strconv.FormatFloat(a+b, 'g', 15, 64); errA == nil && errB == nil && jsontree.IsNumber(sum) {
			return sum
		}
	case strings.HasPrefix(later, "{"):
		for member := range jsontree.Elements(asObject(earlier)) {
			later = with(later, member.Key, summed(member.Text, jsontree.Lookup(later, member.Key)))
		}
	}
	return later
}

// A pile puts an object together from the deltas of a stream.
type pile struct {
	keys   []string
	values map[string][]byte
}

// pieceKeys hold strings that come in pieces. Any other string replaces the one before.
var pieceKeys = []string{"text", "thinking", "signature", "partial_json", "content", "reasoning", "reasoning_content", "reasoning_text"}

// add takes the members of a delta but for some, and returns by how much the pile has grown.
func (p *pile) add(delta object, skipped ...string) (growth int) {
	if p.values == nil {
		p.values = map[string][]byte{}
	}
	for member := range delta.elements() {
		key, raw := member[0].key, member[0].raw
		if raw == "null" || slices.Contains(skipped, key) {
			continue
		}
		value, isKnown := p.values[key]
		size := len(value)
		isAlike := isKnown && value[0] == raw[0]
		switch {
		case isAlike && raw[0] == '[' && !hasItems(raw):
		case isAlike && hasItems(chars.View(value)):
			value[size-1] = ','
			value = append(value, raw[1:]...)
		case isAlike && raw[0] == '"' && slices.Contains(pieceKeys, key):
			value = append(value[:size-1], raw[1:]...)
		default:
			value = append(value[:0], raw...)
		}
		if !isKnown {
			p.keys = append(p.keys, strings.Clone(key))
			growth += len(key)
		}
		p.values[key] = value
		growth += len(value) - size
	}
	return growth
}

func (p *pile) String() string {
	members := make([]string, len(p.keys))
	for i, key := range p.keys {
		members[i] = jsontree.Quote(key) + ":" + string(p.values[key])
	}
	return "{" + strings.Join(members, ",") + "}"
}
