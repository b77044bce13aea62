// Package pattern compiles and matches RE2 patterns at a bounded cost. RE2 is
// linear in the text, but also in the pattern, and a short pattern can be large.
package pattern

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// Costs are in nanoseconds.
const (
	// maxSteps and maxParseCost bound all the patterns of one shape or schema together.
	maxSteps     = 500_000
	maxParseCost = int(400 * time.Millisecond)
	// stepCost is what one step of a pattern can take for each byte of text.
	stepCost = 10
	// unwatchedCost is the most that a match may take without a look at the budget.
	unwatchedCost = int(5 * time.Millisecond)
)

// ErrTooLarge is the error for patterns past those bounds.
var ErrTooLarge = fmt.Errorf("%w: the patterns are too large; use fewer, with smaller repeat counts and fewer Unicode classes", limit.Err)

// A Pattern is a regular expression that knows its cost.
type Pattern struct {
	*regexp.Regexp
	steps int
}

// Matches reports whether text holds a match, and stops when the budget does.
func (p *Pattern) Matches(text string, budget *limit.Budget) bool {
	if cost := p.cost(text); cost <= unwatchedCost {
		budget.Spend(cost)
		return p.MatchString(text)
	}
	return p.MatchReader(&meteredReader{strings.NewReader(text), budget, p.steps * stepCost})
}

// Rehearse spends what another's match of text will take. A long one is run here first, where it can be stopped.
func (p *Pattern) Rehearse(text string, budget *limit.Budget) {
	if cost := p.cost(text); cost <= unwatchedCost {
		budget.Spend(cost)
	} else {
		p.Matches(text, budget)
	}
}

func (p *Pattern) cost(text string) int { return 100 + len(text)*p.steps*stepCost }

type meteredReader struct {
	text     *strings.Reader
	budget   *limit.Budget
	runeCost int
}

func (r *meteredReader) ReadRune() (rune, int, error) {
	r.budget.Spend(r.runeCost)
	return r.text.ReadRune()
}

// A Set holds the patterns of one shape or schema. The zero value is ready.
type Set struct {
	patterns         map[string]*Pattern
	steps, parseCost int
}

// Admit checks a pattern and adds it to the set, without compiling it.
func (s *Set) Admit(source string) error {
	if s.patterns[source] != nil {
		return nil
	}
	if s.parseCost += ParseCost(source); s.parseCost > maxParseCost {
		return ErrTooLarge
	}
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return fmt.Errorf("%s; patterns are RE2, which has no lookaround and no backreferences", jsontree.Cut(err.Error(), 200))
	}
	steps, ranges := measure(parsed)
	if s.steps += steps + ranges/8; s.steps > maxSteps {
		return ErrTooLarge
	}
	if s.patterns == nil {
		s.patterns = map[string]*Pattern{}
	}
	s.patterns[source] = &Pattern{steps: steps}
	return nil
}

// Compile admits and compiles a pattern, once.
func (s *Set) Compile(source string) (p *Pattern, err error) {
	if err := s.Admit(source); err != nil {
		return nil, err
	}
	if p = s.patterns[source]; p.Regexp == nil {
		p.Regexp, err = regexp.Compile(source)
	}
	return p, err
}

// Bytes estimates the memory of the compiled set.
func (s *Set) Bytes() int { return 200 * s.steps }

// ParseCost estimates the time to parse a pattern. A Unicode class is copied
// each time that it is named, and a range is case-folded one character at a time.
func ParseCost(source string) int {
	const byteCost, classCost, foldCost, lastFolded = 300, 80_000, 40, 0x1E943
	cost := len(source)*byteCost + (strings.Count(source, `\p`)+strings.Count(source, `\P`))*classCost
	if !mayIgnoreCase(source) {
		return cost
	}
	for rest := source; rest != ""; {
		_, rest, _ = strings.Cut(rest, "-")
		upper, _ := utf8.DecodeRuneInString(rest)
		if strings.HasPrefix(rest, `\x{`) {
			upper = lastFolded
		}
		if rest != "" {
			cost += int(min(upper, lastFolded)) * foldCost
		}
	}
	return 2 * cost
}

func mayIgnoreCase(source string) bool {
	for _, group := range strings.Split(source, "(?")[1:] {
		if strings.HasPrefix(strings.TrimLeft(group, "msU"), "i") {
			return true
		}
	}
	return false
}

// measure returns about how many instructions re compiles to, and how many class ranges they hold.
func measure(re *syntax.Regexp) (steps, ranges int) {
	steps = 1
	switch re.Op {
	case syntax.OpLiteral:
		steps = len(re.Rune)
	case syntax.OpCharClass:
		ranges = len(re.Rune) / 2
	}
	for _, sub := range re.Sub {
		subSteps, subRanges := measure(sub)
		steps, ranges = steps+subSteps, ranges+subRanges
	}
	times := max(re.Min, re.Max, 1)
	return steps * times, ranges * times
}
