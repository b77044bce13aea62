package pattern

import (
	"slices"
	"unicode/utf8"
)

const (
	// maxMergeCells ends the try early for lookaheads whose states multiply, such as one that bounds the length.
	maxMergeCells = 8192
	// termWork is the work to find or follow a term.
	termWork, cellsPerTerm = 4, 4
)

// A term is a verdict that hangs on the rest of the text: yes if automaton goes on from row to accept, and else no.
type term struct {
	automaton *automaton
	row       cell
	yes, no   *term
}

// These terms hang on nothing.
var always, never = new(term), new(term)

// A merger runs an automaton and its lookaheads side by side. Where the automaton
// would stop to ask, it follows both answers until the lookahead has its own.
type merger struct {
	room   *allowance
	terms  map[term]*term
	failed bool

	// The place that is being read: its character, unless it is the end of the text.
	character      rune
	atStart, atEnd bool
}

// mergeLookaheads gives the automaton a table without forks, which reads a text once. It leaves the
// table as it is if there is no room, or if a question looks behind, as \b does.
func (a *automaton) mergeLookaheads(room *allowance) {
	if len(a.forks) == 0 {
		return
	}
	granted := allowance{min(room.cells, maxMergeCells), min(room.work, maxMergeCells*workPerCell)}
	left := granted
	m := merger{room: &left, terms: map[term]*term{}}
	merged := m.build(a)
	room.work -= granted.work - left.work
	if !m.hasFailed() {
		room.cells -= len(merged.cells) + merged.overhead()
		a.table = merged
	}
}

func (m *merger) hasFailed() bool { return m.failed || m.room.isSpent() }

func (m *merger) build(a *automaton) (t table) {
	t.alphabet, _ = newAlphabet(a.appendInstructions(nil, map[*automaton]bool{}), m.room)
	if m.hasFailed() {
		return t
	}
	samples := t.samples()
	states := []*term{{a, 0, always, never}}
	rowOf := map[*term]cell{always: accepted, never: rejected}
	for i := 0; i < len(states) && !m.hasFailed(); i++ {
		m.room.cells -= t.width
		for column, r := range samples {
			m.character, m.atStart, m.atEnd = r, i == 0, column == edgeColumn
			next := m.advance(states[i])
			if _, found := rowOf[next]; !found {
				rowOf[next] = cell(len(states) * t.width)
				states = append(states, next)
			}
			t.cells = append(t.cells, rowOf[next])
		}
	}
	t.cells = slices.Clone(t.cells)
	return t
}

// appendInstructions lists those of the automaton and of its lookarounds.
func (a *automaton) appendInstructions(all []instruction, seen map[*automaton]bool) []instruction {
	seen[a] = true
	all = append(all, a.instructions...)
	for _, in := range a.instructions {
		if in.operation == ask && in.question.look != nil && !seen[in.question.look] {
			all = in.question.look.appendInstructions(all, seen)
		}
	}
	return all
}

// samples returns a character of each column.
func (a *alphabet) samples() []rune {
	samples := make([]rune, a.width)
	for i, r := range a.starts {
		samples[a.columns[i]] = r
	}
	for r := range rune(utf8.RuneSelf) {
		samples[a.ofByte[r]] = r
	}
	return samples
}

// advance returns what t comes to after the place.
func (m *merger) advance(t *term) *term {
	m.room.work -= termWork
	if t.automaton == nil || m.hasFailed() {
		return t
	}
	return m.read(t.automaton, t.row, m.advance(t.yes), m.advance(t.no))
}

// read lets an automaton read the place from a row.
func (m *merger) read(a *automaton, row cell, yes, no *term) *term {
	if a.backward || a.cells == nil {
		m.failed = true
		return never
	}
	column := uint32(edgeColumn)
	if !m.atEnd {
		column = a.column(m.character)
	}
	return m.follow(a, a.cells[uint32(row)+column], yes, no)
}

func (m *merger) follow(a *automaton, c cell, yes, no *term) *term {
	m.room.work -= termWork
	switch {
	case c == uncharted || m.hasFailed():
		m.failed = true
		return never
	case c == accepted:
		return yes
	case c == rejected:
		return no
	case c >= 0:
		return m.term(term{a, c, m.assume(yes, a, c, true), m.assume(no, a, c, false)})
	}
	f := a.forks[firstFork-c]
	yes, no = m.follow(a, f.yes, yes, no), m.follow(a, f.no, yes, no)
	switch q := f.question; {
	case q.look != nil && q.negated:
		return m.read(q.look, 0, no, yes)
	case q.look != nil:
		return m.read(q.look, 0, yes, no)
	case q.anchor != textStart:
		m.failed = true
		return never
	case m.atStart:
		return yes
	}
	return no
}

// assume returns what is left of t if it is known whether a accepts from row. That keeps the states few.
func (m *merger) assume(t *term, a *automaton, row cell, accepts bool) *term {
	m.room.work -= termWork
	switch {
	case t.automaton == nil || m.hasFailed():
		return t
	case t.automaton != a || t.row != row:
		return m.term(term{t.automaton, t.row, m.assume(t.yes, a, row, accepts), m.assume(t.no, a, row, accepts)})
	case accepts:
		return t.yes
	}
	return t.no
}

// term returns the one copy of t, so that equal terms are equal pointers.
func (m *merger) term(t term) *term {
	if t.yes == t.no {
		return t.yes
	}
	if m.terms[t] == nil {
		m.room.cells -= cellsPerTerm
		m.terms[t] = &term{t.automaton, t.row, t.yes, t.no}
	}
	return m.terms[t]
}
