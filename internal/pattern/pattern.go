// Package pattern compiles and matches the regular expressions of JSON Schema:
// ECMA-262 with the u flag, and also RE2's syntax where that has no other meaning.
//
// A pattern runs on a table of states that is built at its first use (dfa.go). A lookaround
// has a table of its own, unless it can be merged into that one (dfa_merge.go). Text that
// leads beyond a table is matched by following all threads at once (simulate.go). Only
// backreferences and very long repeats need backtracking (backtrack.go). All of them count
// their work in steps of about a nanosecond, and the count never depends on earlier matches.
package pattern

import (
	"errors"
	"fmt"
	"sync"

	"github.com/agentcast/agentcast/internal/limit"
)

const (
	// maxSize bounds all the patterns of one shape or schema together. The unit is about one instruction.
	maxSize = 500_000
	// maxCopies is how often repeats may copy a part of a pattern. Beyond it they are counted, by backtracking.
	maxCopies = 10_000

	// A pattern's tables may have baseCells, and cellsPerSize more for each unit of its size.
	baseCells, cellsPerSize = 8192, 48
	// maxSetCells bounds the tables of a set, and with them the time to build them, which no budget pays for.
	maxSetCells = 2 << 20

	bytesPerSize, bytesPerCell = 200, 4

	// parseCost is the steps that parsing takes for each byte of a pattern.
	parseCost = 150
)

// ErrTooLarge is the error for patterns past those bounds.
var ErrTooLarge = fmt.Errorf("%w: the patterns are too large; use fewer, with smaller repeat counts and fewer Unicode classes", limit.Err)

// A Set holds the patterns of one shape or schema. The zero value is ready.
// Its patterns are safe to share once the last of them is compiled.
type Set struct {
	patterns    map[string]*Pattern
	size, cells int
}

// Compile parses a pattern, once, and leaves the tables to its first match.
func (s *Set) Compile(source string) (*Pattern, error) {
	if p := s.patterns[source]; p != nil {
		return p, nil
	}
	parsed, err := parse(source)
	if err != nil {
		return nil, err
	}
	p := &Pattern{source: source, syntax: parsed, set: s}
	size := parsed.weight()
	if !parsed.needsBacktracking() {
		instructions := parsed.root.size()
		size = max(size, instructions+parsed.extraWeight)
		p.cells = baseCells + cellsPerSize*instructions
	}
	if s.size+size > maxSize {
		return nil, ErrTooLarge
	}
	s.size += size
	s.cells += p.cells
	if s.patterns == nil {
		s.patterns = map[string]*Pattern{}
	}
	s.patterns[source] = p
	return p, nil
}

// Bytes estimates the memory of the set when its tables are as large as they may grow.
func (s *Set) Bytes() int { return bytesPerSize*s.size + bytesPerCell*min(s.cells, maxSetCells) }

// IsValid reports whether source has the syntax of a pattern. One that is too large to tell aborts.
func IsValid(source string, budget *limit.Budget) bool {
	budget.Spend(parseCost * (len(source) + 1))
	_, err := parse(source)
	if errors.Is(err, ErrTooLarge) {
		limit.Abort(limit.ErrWork)
	}
	return err == nil
}

// A Pattern is a regular expression. It matches anywhere in a text unless it is anchored.
type Pattern struct {
	prepared  sync.Once
	automaton *automaton // nil if the pattern needs backtracking

	source string
	syntax *syntax
	set    *Set
	cells  int // what its tables may take, if the set has room
}

// String returns the source.
func (p *Pattern) String() string { return p.source }

// Matches reports whether text holds a match. It aborts with [limit.ErrWork] if it cannot tell within the budget.
func (p *Pattern) Matches(text string, budget *limit.Budget) bool {
	p.prepared.Do(p.prepare)
	if p.automaton == nil {
		return backtrack(p.syntax, text, budget)
	}
	return p.automaton.matches(text, 0, budget)
}

func (p *Pattern) prepare() {
	for _, class := range p.syntax.classes {
		class.resolve()
	}
	if p.syntax.needsBacktracking() {
		return
	}
	// In a crowded set all shrink alike, so that none depends on which came first.
	share := min(1, maxSetCells/float64(p.set.cells))
	p.automaton = newSearch(p.syntax.root, newAllowance(int(share*float64(p.cells))))
}
