package lenient

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// A Bookmark is a place inside a value from which it can be read on: the start of a member or
// item, or a point in a string. The parser gets there by a lead, which only opens the values around
// the place: for the third item in {"town": "Oslo", "xs": [1, 2, 3 that is {"xs":[. A Bookmark never changes.
type Bookmark struct {
	// Offset is the place in the reply.
	Offset int
	lead   string
	open   []opening
}

// An opening is where a value around a bookmark starts, in the reply and in the lead.
type opening struct{ inReply, inLead int }

// Depth counts the values that are open at the bookmark. The outermost is at level 0.
func (b Bookmark) Depth() int { return len(b.open) }

// Distance is the number of bytes that are read to get from the bookmark to an offset of the reply.
func (b Bookmark) Distance(offset int) int { return len(b.lead) + offset - b.Offset }

// Back returns the bookmark at the start of the value that is open at a level.
func (b Bookmark) Back(level int) Bookmark {
	return Bookmark{b.open[level].inReply, b.lead[:b.open[level].inLead], b.open[:level]}
}

// Read reads on from the bookmark, in a reply that may yet go on.
func (b Bookmark) Read(reply string, keys Keys) Arrival {
	arrival := readArrived(b.lead+reply[b.Offset:], keys)
	arrival.shift = b.Offset - len(b.lead)
	arrival.Reach += arrival.shift
	return arrival
}

// Additions returns for each level what an arrival adds to the value that is open there:
// the members or items after the one that is open too, or the text of a string. It may be nil.
func (b Bookmark) Additions(a Arrival) []*jsontree.Value {
	additions := make([]*jsontree.Value, len(b.open))
	v := a.Value
	for level := 0; level < len(b.open) && v != nil; level++ {
		added := *v
		additions[level], v = &added, nil
		// The open kid is missing if it is broken, or if its key has come again.
		if len(added.Kids) > 0 && b.wasOpen(added.Kids[0]) {
			v, added.Kids = added.Kids[0], added.Kids[1:]
		}
	}
	return additions
}

func (b Bookmark) wasOpen(v *jsontree.Value) bool { return int(v.Offset) < len(b.lead) }

// A Move is the way from one bookmark to a later one.
type Move struct {
	To Bookmark
	// Open are the values of the arrival that are open at its end. The first To.Depth() are so at To as well.
	Open []*jsontree.Value
	// Kept counts the levels whose value is open at both bookmarks.
	Kept int
	// Passed is what the move passes of the innermost value, if that is a string.
	Passed string
	// next is the offset in the arrival of what comes after the move.
	next int
}

// Passes reports whether a kid of the value at a level lies wholly before the new bookmark.
func (m Move) Passes(level int, kid *jsontree.Value) bool {
	if level+1 < m.To.Depth() {
		return kid.Offset < m.Open[level+1].Offset
	}
	return int(kid.Offset) < m.next
}

// Advance finds the last place before the horizon to which the bookmark can move, and reports whether there is one.
func (b Bookmark) Advance(a Arrival, horizon int, keys Keys) (Move, bool) {
	horizon -= a.shift
	m := Move{Open: a.openValues()}
	for depth := len(m.Open); depth > 0; depth-- {
		around, innermost := m.Open[:depth], m.Open[depth-1]
		kid := lastStartBefore(innermost, horizon)
		switch {
		case kid != nil:
			m.To, m.Kept = b.into(a, around, kid)
			m.next = int(kid.Offset)
		case innermost.Kind == jsontree.String && int(innermost.Offset) < horizon:
			m.To, m.Kept = b.into(a, around, nil)
			m.next = len(withoutHalfCharacter(a.text[:horizon]))
			passed, readsAlike := m.To.textBefore(a, a.text[m.next:], keys)
			if !readsAlike {
				continue
			}
			m.Passed = passed
		default:
			continue
		}
		m.To.Offset = m.next + a.shift
		return m, m.To.Offset > b.Offset
	}
	return Move{}, false
}

// openValues returns the containers that are not closed, and then the string that is not.
func (a Arrival) openValues() (open []*jsontree.Value) {
	for v := a.Value; v != nil; v = v.LastKid() {
		isOpen := v == a.Unfinished || v.Kind&jsontree.Container != 0 && len(open) < len(a.failure.closers)
		// The rest of a tuple may be one item, which is no tuple.
		if !isOpen || a.text[v.Offset] == '(' {
			break
		}
		open = append(open, v)
	}
	return open
}

// lastStartBefore returns the last kid that starts before an offset, or nil.
func lastStartBefore(v *jsontree.Value, offset int) *jsontree.Value {
	for _, kid := range slices.Backward(v.Kids) {
		if int(kid.Offset) < offset {
			return kid
		}
	}
	return nil
}

// into returns a bookmark that leads through some open values to a kid of the last, or into its text.
// It also counts those of them that are open at b.
func (b Bookmark) into(a Arrival, around []*jsontree.Value, kid *jsontree.Value) (to Bookmark, kept int) {
	var lead strings.Builder
	for level, v := range around {
		start := int(v.Offset) + a.shift
		if b.wasOpen(v) {
			start = b.open[level].inReply
			kept++
		}
		to.open = append(to.open, opening{start, lead.Len()})
		lead.WriteString(openerAt(a.text, int(v.Offset)))
		if v.Kind != jsontree.Object {
			continue
		}
		member := kid
		if level+1 < len(around) {
			member = around[level+1]
		}
		lead.WriteString(jsontree.Quote(member.Key) + ":")
	}
	to.lead = lead.String()
	return to, kept
}

// openerAt returns the mark that opens the container or string at i.
func openerAt(text string, i int) string {
	switch delimiter := delimiterAt(text, i); {
	case delimiter != "":
		return delimiter
	case text[i] == '{' && chars.At(text, i+1) == '{':
		return "{{"
	}
	return text[i : i+max(quoteAt(text, i), 1)]
}

// textBefore returns what comes before b of an arrival's unfinished string, given the rest of the reply.
// It reports false if the rest reads otherwise on its own, as it may inside a quotation or a formula.
func (b Bookmark) textBefore(whole Arrival, rest string, keys Keys) (before string, readsAlike bool) {
	piece := readArrived(b.lead+rest, keys)
	isSameString := piece.Unfinished != nil && b.wasOpen(piece.Unfinished)
	if !isSameString || piece.isInQuotation != whole.isInQuotation {
		return "", false
	}
	return strings.CutSuffix(whole.Unfinished.Text, piece.Unfinished.Text)
}
