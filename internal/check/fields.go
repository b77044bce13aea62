package check

import (
	"context"
	"math/bits"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// A textTable finds the position of a text among some that are known beforehand.
type textTable struct {
	// slots is open-addressed, and its length is a power of two.
	slots []textSlot
	texts []string
}

type textSlot struct {
	print jsontree.Print
	// position counts from 1.
	position int
}

func newTextTable(texts []string) textTable {
	// At most half of the slots are taken, so that a search rarely needs a second.
	t := textTable{slots: make([]textSlot, 2<<bits.Len(uint(len(texts)))), texts: texts}
	last := uint64(len(t.slots) - 1)
	for at, text := range texts {
		p := jsontree.PrintOf(text)
		slot := p.Hash() & last
		for t.slots[slot].position != 0 {
			slot = (slot + 1) & last
		}
		t.slots[slot] = textSlot{p, at + 1}
	}
	return t
}

// find returns the position of a text with the given print, or -1.
func (t *textTable) find(text string, p jsontree.Print) int {
	last := uint64(len(t.slots) - 1)
	for at := p.Hash(); ; at++ {
		slot := &t.slots[at&last]
		if slot.position == 0 { // an empty slot ends the search
			return -1
		}
		if slot.print == p && (p.IsExact() || t.texts[slot.position-1] == text) {
			return slot.position - 1
		}
	}
}

// A fieldTable finds the fields of an object by their keys.
type fieldTable struct {
	fields []field
	names  textTable
	// firstGuess is where the guesses of its fields start.
	firstGuess int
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
	// key is "name": as it stands in a text, and token matches that in one step if it is short.
	// A key that cannot be guessed has neither.
	token jsontree.Token
	key   string
	rule  *rule
	print jsontree.Print
	// bit marks the field among the first [maxRequiredBits], of which the required come first.
	bit        uint64
	isRequired bool
	// isAlone is set if rule is all that the member must match.
	isAlone bool
}

const maxRequiredBits = 64

// A keyFilter has one bit for each key of a set, chosen by its hash. It can show that a key is absent.
type keyFilter uint64

func filterOf(p jsontree.Print) keyFilter { return 1 << (p.Hash() >> 58) }

// refused is the rule of a member that a closed object does not declare.
var refused = &rule{ways: [6]way{{method: refuse}, {method: refuse}, {method: refuse}, {method: refuse}, {method: refuse}, {method: refuse}}}

func (p *Program) newFieldTable(n *schema.Node) fieldTable {
	t := fieldTable{byKeyAlone: n.KeyPatterns == nil && n.Names.Set().Free()&jsontree.String != 0, closed: n.Closed}
	var names []string
	for _, declared := range n.Fields {
		inner := p.ruleOf(declared.Node)
		if declared.Node == nil { // only required names it, so it is undeclared all the same
			inner = p.undeclared(n)
		}
		t.add(declared.Name, inner, declared.Required)
		names = append(names, declared.Name)
	}
	p.finish(&t, names)
	return t
}

// finish completes a table to which the fields of these names have been added.
func (p *Program) finish(t *fieldTable, names []string) {
	t.names = newTextTable(names)
	taken := t.required
	for i := range t.fields {
		if f := &t.fields[i]; !f.isRequired {
			f.bit = 1 << taken
			taken++
		}
	}
	t.firstGuess = p.guessCount + 1
	if len(names) > 0 {
		p.guessCount += 1 + len(names)
	}
}

func (t *fieldTable) add(name string, inner *rule, isRequired bool) {
	f := field{token: jsontree.NoToken, rule: inner, print: jsontree.PrintOf(name), isRequired: isRequired}
	if t.byKeyAlone {
		f.standAlone(name)
	}
	key := filterOf(f.print)
	if isRequired {
		f.bit = 1 << t.required
		t.required++
		t.requiredBits |= f.bit
		t.requiredKeys |= key
	}
	t.allKeys |= key
	t.fields = append(t.fields, f)
}

// longestGuess is the most bytes of a key, with its quotes and colon, that is guessed.
const longestGuess = 64

func (f *field) standAlone(name string) {
	f.isAlone = true
	key := `"` + name + `":`
	if isPlain := jsontree.ScanPlain(key, 0) == len(key)-len(":"); isPlain && len(key) <= longestGuess {
		f.token, f.key = jsontree.NewToken(key), key
	}
}

// isAt reports whether the field's key can be guessed and is at i.
func (f *field) isAt(text string, i int) bool {
	return f.key != "" && strings.HasPrefix(text[i:], f.key)
}

// matchFieldNames finds the fields that no pattern beside them matches, so that their keys need not be matched again.
func (p *Program) matchFieldNames() {
	var stopped error // then the remaining fields are matched as they come
	defer limit.Catch(&stopped)
	const matchCost, inputBytes = 100, 100_000 // which is a few milliseconds
	budget := limit.NewBudget(context.Background(), 0)
	budget.Renew(inputBytes)
	for id, n := range p.Model.Nodes {
		if n.KeyPatterns == nil || n.Names != nil {
			continue
		}
		for at, f := range n.Fields {
			budget.Spend(matchCost * len(n.KeyPatterns))
			if nodes, isDeclared := n.Member(f.Name, &budget); len(nodes) == 1 && isDeclared && f.Node != nil {
				p.rules[id].fields[at].standAlone(f.Name)
			}
		}
	}
}

// undeclared returns the rule of the members that n does not declare.
func (p *Program) undeclared(n *schema.Node) *rule {
	if n.Closed {
		return refused
	}
	return p.ruleOf(n.Extra)
}
