package pattern

import (
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/limit"
)

const (
	// skimCost is the steps for an ASCII byte that leads straight to another row.
	skimCost = 2
	// decodeCost is the steps for any other character, edgeCost for the edge, and forkCost for each question on the way.
	decodeCost, edgeCost, forkCost = 15, 10, 6
	// skimBytes is how much is read between two looks at the budget.
	skimBytes = 1 << 18
)

// A table is a deterministic automaton, with a row of cells for each state. It never
// changes once it is built, so goroutines share it freely. The first row is the start.
type table struct {
	cells []cell
	forks []fork
	// hasPairs is set if each row also has a cell for each two columns.
	hasPairs bool
	alphabet
}

// A cell says where a character leads: if it is not negative, to the row at that offset in cells.
type cell int32

const (
	rejected cell = -1 - iota
	accepted
	// uncharted is a state that the table had no room for.
	uncharted
	// firstFork is forks[0], the cell below it forks[1], and so on.
	firstFork
)

// A fork is a cell that depends on a question about the place before the character.
type fork struct {
	question *question
	yes, no  cell
}

// matches reports whether the automaton accepts some text that begins at from.
func (a *automaton) matches(text string, from int, budget *limit.Budget) bool {
	if a.cells == nil {
		return a.simulate(text, from, budget)
	}
	row, at := cell(0), from
	for {
		column, after, cost := uint32(edgeColumn), at, edgeCost
		if a.backward {
			if at > 0 {
				r, width := utf8.DecodeLastRuneInString(text[:at])
				column, after, cost = a.column(r), at-width, decodeCost
			}
		} else {
			skimmed := 0
			if at < len(text) && text[at] < utf8.RuneSelf {
				row, skimmed = a.skim(row, text[at:min(at+skimBytes, len(text))])
				at += skimmed
			}
			if at < len(text) {
				r, width := utf8.DecodeRuneInString(text[at:])
				column, after, cost = a.column(r), at+width, decodeCost
			}
			cost += skimCost * skimmed
		}
		budget.Spend(cost)

		next := a.cells[uint32(row)+column]
		if next <= firstFork {
			next = a.decide(next, text, at, budget)
		}
		switch next {
		case accepted:
			return true
		case rejected:
			return false
		case uncharted:
			return a.simulate(text, from, budget)
		}
		row, at = next, after
	}
}

// skim follows ASCII bytes for as long as they lead from row to row. Each lookup
// waits for the one before it, so it takes two bytes at a time where it can.
func (t *table) skim(row cell, text string) (last cell, length int) {
	cells, columns := t.cells, &t.ofByte
	i := 0
	if t.hasPairs {
		for width := uint(t.width); i < len(text)-1; i += 2 {
			next := cells[uint(uint32(row))+pairColumn(width, uint(columns[text[i]]), uint(columns[text[i+1]]))]
			if next < 0 {
				break
			}
			row = next
		}
	}
	for ; i < len(text); i++ {
		next := cells[uint32(row)+uint32(columns[text[i]])]
		if next < 0 {
			break
		}
		row = next
	}
	return row, i
}

// pairColumn is the place in a row of the cell for two characters. Those cells come after the ones for one.
func pairColumn(width, first, second uint) uint { return width*(first+1) + second }

// decide follows forks to a cell that is none.
func (t *table) decide(c cell, text string, at int, budget *limit.Budget) cell {
	for c <= firstFork {
		budget.Spend(forkCost)
		f := &t.forks[firstFork-c]
		if f.question.answer(text, at, budget) {
			c = f.yes
		} else {
			c = f.no
		}
	}
	return c
}
