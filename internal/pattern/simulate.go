package pattern

import (
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/limit"
)

const (
	// simulateCost is the steps to set out, and placeCost those for each character, apart from its visits.
	simulateCost, placeCost = 40, 15
	// visitCost is the steps for one instruction at one place.
	visitCost = 11
)

// simulate matches without a table, in time that is linear in the text and in the pattern.
func (a *automaton) simulate(text string, at int, budget *limit.Budget) bool {
	w, _ := a.walkers.Get().(*walker)
	if w == nil {
		w = newWalker(a)
	}
	defer a.walkers.Put(w)
	budget.Spend(simulateCost)
	answer := func(q *question) bool { return q.answer(text, at, budget) }
	w.pending = append(w.pending[:0], a.start)
	for len(w.pending) > 0 {
		accepted, visits := w.walk(answer)
		budget.Spend(placeCost + visitCost*visits)
		if accepted {
			return true
		}
		r, after := step(text, at, a.backward)
		if after == at {
			return false
		}
		at = after
		if r >= utf8.RuneSelf {
			budget.Spend(searchCost * len(w.waiting))
		}
		for _, thread := range w.waiting {
			if in := &a.instructions[thread]; in.class.has(r) {
				w.pending = append(w.pending, in.next)
			}
		}
	}
	return false
}

// step returns the character beside a place and the place beyond it, which at the edge of the text is the same.
func step(text string, at int, backward bool) (r rune, after int) {
	if backward {
		r, width := utf8.DecodeLastRuneInString(text[:at])
		return r, at - width
	}
	r, width := utf8.DecodeRuneInString(text[at:])
	return r, at + width
}

// A walker moves threads as far as they go without reading a character.
type walker struct {
	instructions     []instruction
	pending, waiting []int32
	marks            []mark
	round            uint64
}

type mark struct {
	// visited is the last round that came to the instruction, and led the last that came to the family of its index.
	visited, led uint64
	// leader is the place in waiting of the family's highest copy.
	leader int
}

func newWalker(a *automaton) *walker {
	return &walker{instructions: a.instructions, marks: make([]mark, len(a.instructions))}
}

// walk empties pending, and leaves in waiting the threads that need a character. It stops early if one accepts.
func (w *walker) walk(answer func(*question) bool) (accepted bool, visits int) {
	w.round++
	w.waiting = w.waiting[:0]
	for len(w.pending) > 0 {
		last := len(w.pending) - 1
		thread := w.pending[last]
		w.pending = w.pending[:last]
		visits++
		if w.marks[thread].visited == w.round {
			continue
		}
		w.marks[thread].visited = w.round
		switch in := &w.instructions[thread]; in.operation {
		case accept:
			w.pending = w.pending[:0]
			return true, visits
		case consume:
			w.wait(thread, in.family)
		case branch:
			w.pending = append(w.pending, in.next, in.other)
		case ask:
			if answer(in.question) {
				w.pending = append(w.pending, in.next)
			}
		}
	}
	return false, visits
}

// wait keeps one thread of each family, so that (\w+\s?){1,200} has two threads and not four hundred.
func (w *walker) wait(thread, family int32) {
	if family != 0 {
		m := &w.marks[family]
		if m.led == w.round {
			w.waiting[m.leader] = max(w.waiting[m.leader], thread)
			return
		}
		m.led, m.leader = w.round, len(w.waiting)
	}
	w.waiting = append(w.waiting, thread)
}
