package check

import (
	"math/bits"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// A fieldTable finds the fields of an object by their keys.
type fieldTable struct {
	fields []field
	// slots is an open-addressed table of positions from 1, whose length is a power of two.
	slots []int32
	// required counts the required fields, and requiredBits has the bit of each.
	required     int
	requiredBits uint64
	// requiredKeys and allKeys are the fields' keys as a [keyFilter].
	requiredKeys, allKeys keyFilter
	// byKeyAlone is set if a member's rule is its field's, or else extra: no pattern or propertyNames has a say.
	byKeyAlone bool
	closed     bool
}

type field struct {
	// token matches "name": in one step, if that is short and needs no escapes.
	token jsontree.Token
	rule  *rule
	// bit marks the field among the first [maxRequiredBits] required ones.
	bit        uint64
	hash       uint64
	name       string
	isRequired bool
}

const maxRequiredBits = 64

// A keyFilter has one bit for each key of a set, chosen by its hash. It can show that a key is absent.
type keyFilter uint64

func filterOf(hash uint64) keyFilter { return 1 << (hash >> 58) }

// refused is the rule of a member that a closed object does not declare.
var refused = &rule{ways: [6]way{{method: refuse}, {method: refuse}, {method: refuse}, {method: refuse}, {method: refuse}, {method: refuse}}}

func (p *Program) newFieldTable(n *schema.Node) fieldTable {
	t := fieldTable{byKeyAlone: n.KeyPatterns == nil && n.Names == nil, closed: n.Closed}
	if len(n.Fields) == 0 {
		return t
	}
	// At most a quarter of the slots are taken, so that a search rarely needs a second.
	t.slots = make([]int32, 4<<bits.Len(uint(len(n.Fields)-1)))
	for _, declared := range n.Fields {
		f := field{name: declared.Name, hash: jsontree.HashKey(declared.Name), isRequired: declared.Required, rule: p.ruleOf(declared.Node)}
		if declared.Node == nil { // only required names it, so it is undeclared all the same
			f.rule = p.undeclared(n)
		}
		if quoted := jsontree.Quote(f.name); len(quoted) == len(f.name)+len(`""`) {
			f.token = jsontree.NewToken(quoted + ":")
		}
		if f.isRequired {
			f.bit = 1 << t.required
			t.required++
			t.requiredBits |= f.bit
			t.requiredKeys |= filterOf(f.hash)
		}
		t.allKeys |= filterOf(f.hash)
		t.add(f)
	}
	return t
}

// undeclared returns the rule of the members that n does not declare.
func (p *Program) undeclared(n *schema.Node) *rule {
	if n.Closed {
		return refused
	}
	return p.ruleOf(n.Extra)
}

func (t *fieldTable) add(f field) {
	t.fields = append(t.fields, f)
	last := uint64(len(t.slots) - 1)
	slot := f.hash & last
	for t.slots[slot] != 0 {
		slot = (slot + 1) & last
	}
	t.slots[slot] = int32(len(t.fields))
}

// find returns the position of the field with that key, or -1.
func (t *fieldTable) find(key string, hash uint64) int {
	if t.allKeys&filterOf(hash) == 0 {
		return -1
	}
	last := uint64(len(t.slots) - 1)
	for slot := hash & last; ; slot = (slot + 1) & last {
		at := int(t.slots[slot]) - 1
		if at < 0 || t.fields[at].hash == hash && t.fields[at].name == key {
			return at
		}
	}
}
