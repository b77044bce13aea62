package pattern

import (
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/limit"
)

const (
	// skimCost is the steps for an ASCII byte that leads straight to another row.
	skimCost = 2
	// turnCost is the steps for any other character and for the edge, and forkCost for each question on the way.
	turnCost, forkCost = 12, 6
	// skimBytes is how much is read between two looks at the budget.
	skimBytes = 1 << 18
)

// A table is a deterministic automaton, with a row of cells for each state. It never
// changes once it is built, so goroutines share it freely. The first row is the start.
type table struct {
	cells []cell
	forks []fork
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
		skimmed := 0
		if !a.backward {
			row, skimmed = a.skim(row, text[at:min(at+skimBytes, len(text))])
			at += skimmed
		}
		budget.Spend(turnCost + skimCost*skimmed)

		column := int32(edgeColumn)
		r, after := step(text, at, a.backward)
		if after != at {
			column = a.column(r)
		}
		next := a.cells[int32(row)+column]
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

// skim follows ASCII bytes for as long as they lead from row to row.
func (t *table) skim(row cell, text string) (last cell, length int) {
	cells := t.cells
	for i := range len(text) {
		c := text[i]
		if c >= utf8.RuneSelf {
			return row, i
		}
		next := cells[int32(row)+t.ascii[c]]
		if next < 0 {
			return row, i
		}
		row = next
	}
	return row, len(text)
}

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
