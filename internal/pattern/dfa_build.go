package pattern

import (
	"encoding/binary"
	"slices"
)

const (
	// workPerCell bounds the time to build tables by their room. A unit of work is a visit to an instruction.
	workPerCell = 32
	// lookupWork is the work to find something in a map, and stateWork to add or expand a state.
	lookupWork, stateWork = 4, 32
	cellsPerFork          = 4
	// maxPairCells keeps a table with pairs small enough for the processor's cache.
	maxPairCells = 1 << 15
)

// An allowance is what the tables of one pattern may still take.
type allowance struct{ cells, work int }

func newAllowance(cells int) *allowance { return &allowance{cells, workPerCell * cells} }

func (a *allowance) isSpent() bool { return a.cells <= 0 || a.work <= 0 }

// A builder makes a table by the subset construction: a state is the threads that have just read a character.
type builder struct {
	table
	*walker
	room      *allowance
	columnsOf map[*class][]int32

	states    [][]int32
	rowOf     map[string]cell
	forkOf    map[fork]cell
	answers   map[*question]bool
	arrivals  [][]int32 // by column
	keyBuffer []byte
}

// buildTable charts the states nearest to the start, as far as the allowance goes.
// It is told if the automaton is only ever run from the start of the text.
func buildTable(a *automaton, runsFromStart bool, room *allowance) table {
	b := builder{walker: newWalker(a), room: room, rowOf: map[string]cell{}, forkOf: map[fork]cell{}}
	b.alphabet, b.columnsOf = newAlphabet(a.instructions, room)
	if b.columnsOf == nil {
		return table{}
	}
	room.cells -= b.overhead() + b.width
	b.arrivals = make([][]int32, b.width)
	b.states = [][]int32{{a.start}}

	behind, ahead := &anchorQuestions[textStart], &anchorQuestions[textEnd]
	if a.backward {
		behind, ahead = ahead, behind
	}
	b.answers = map[*question]bool{}
	if runsFromStart {
		b.answers[behind] = true
	}
	for i := 0; i < len(b.states); i++ { //nolint:intrange // each row can add states
		b.answers[ahead] = false
		row := b.row(b.states[i], false)
		b.answers[ahead] = true
		row[edgeColumn] = b.row(b.states[i], true)[edgeColumn]
		b.cells = append(b.cells, row...)
		// Only the first state can be at the edge behind: the others have read a character.
		b.answers[behind] = false
	}
	b.cells = slices.Clone(b.cells)
	return b.table
}

// addPairs widens the rows with a cell for each two columns, if there is room.
func (t *table) addPairs(room *allowance) {
	extra := len(t.cells) * t.width
	if extra == 0 || extra > min(room.cells, maxPairCells) {
		return
	}
	room.cells -= extra
	moved := func(c cell) cell {
		if c < 0 {
			return c
		}
		return c * cell(1+t.width)
	}
	wide := make([]cell, 0, len(t.cells)+extra)
	for row := range slices.Chunk(t.cells, t.width) {
		for _, next := range row {
			wide = append(wide, moved(next))
		}
		for _, between := range row {
			for column := range cell(t.width) {
				if between < 0 {
					wide = append(wide, uncharted)
				} else {
					wide = append(wide, moved(t.cells[between+column]))
				}
			}
		}
	}
	for i, f := range t.forks {
		t.forks[i] = fork{f.question, moved(f.yes), moved(f.no)}
	}
	t.cells, t.hasPairs = wide, true
}

// row returns the cells of a state, or only that of the edge. Where it meets a question
// without an answer it tries both, and forks in the columns where they differ.
func (b *builder) row(threads []int32, atEdge bool) []cell {
	width := b.width
	if atEdge {
		width = edgeColumn + 1
	}
	if b.room.work <= 0 {
		return slices.Repeat([]cell{uncharted}, width)
	}
	var open *question
	b.pending = append(b.pending, threads...)
	isAccepted, visits := b.walk(func(q *question) bool {
		b.room.work -= lookupWork
		yes, known := b.answers[q]
		if !known && open == nil {
			open = q
		}
		return yes
	})
	b.room.work -= stateWork + visits + width
	switch {
	case isAccepted:
		return slices.Repeat([]cell{accepted}, width)
	case open != nil:
		b.answers[open] = true
		row := b.row(threads, atEdge)
		b.answers[open] = false
		for column, no := range b.row(threads, atEdge) {
			row[column] = b.fork(fork{open, row[column], no})
		}
		delete(b.answers, open)
		return row
	case atEdge:
		return []cell{rejected}
	}
	return b.advance()
}

// advance returns the state that each column leads the waiting threads to.
func (b *builder) advance() []cell {
	for column := range b.arrivals {
		b.arrivals[column] = b.arrivals[column][:0]
	}
	for _, thread := range b.waiting {
		in := &b.instructions[thread]
		columns := b.columnsOf[in.class]
		b.room.work -= lookupWork + len(columns)
		if b.room.work <= 0 {
			return slices.Repeat([]cell{uncharted}, b.width)
		}
		for _, column := range columns {
			b.arrivals[column] = append(b.arrivals[column], in.next)
		}
	}
	row := make([]cell, b.width)
	for column, threads := range b.arrivals {
		row[column] = b.state(threads)
	}
	return row
}

// state finds or adds the row for some threads, which it reorders.
func (b *builder) state(threads []int32) cell {
	if len(threads) == 0 {
		return rejected
	}
	b.room.work -= lookupWork + len(threads)
	slices.Sort(threads)
	threads = slices.Compact(threads)
	b.keyBuffer = b.keyBuffer[:0]
	for _, thread := range threads {
		b.keyBuffer = binary.LittleEndian.AppendUint32(b.keyBuffer, uint32(thread))
	}
	if row, found := b.rowOf[string(b.keyBuffer)]; found {
		return row
	}
	if b.room.isSpent() {
		return uncharted
	}
	b.room.cells -= b.width
	b.room.work -= stateWork
	row := cell(len(b.states) * b.width)
	b.rowOf[string(b.keyBuffer)] = row
	b.states = append(b.states, slices.Clone(threads))
	return row
}

func (b *builder) fork(f fork) cell {
	if f.yes == f.no {
		return f.yes
	}
	b.room.work -= lookupWork
	if c, found := b.forkOf[f]; found {
		return c
	}
	if b.room.isSpent() {
		return uncharted
	}
	b.room.cells -= cellsPerFork
	c := firstFork - cell(len(b.forks))
	b.forkOf[f] = c
	b.forks = append(b.forks, f)
	return c
}
