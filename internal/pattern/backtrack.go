package pattern

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/limit"
)

const (
	// tryCost is the steps to try one node at one place.
	tryCost = 30
	// scanCost is the steps for a character of a simple repeat, a byte of a backreference, or a group to reset.
	scanCost = 10
	// maxDepth bounds the stack, of which each open node takes a few hundred bytes.
	maxDepth = 200_000
)

var errTooDeep = fmt.Errorf("%w (a pattern had to backtrack over too long a string)", limit.ErrWork)

// A backtracker follows the semantics of ECMA-262, section 22.2.2: a node is matched
// together with all that comes after it, and gives up its choices one by one.
type backtracker struct {
	text     string
	captures []capture
	// saved holds the captures that a failure will put back.
	saved    []capture
	backward bool
	depth    int
	// budget is a copy, since a pointer here would move the budget of every caller to the heap.
	budget limit.Budget
}

// A capture is the text of a group. One that is not set matches as the empty text does.
type capture struct{ start, end int }

// A continuation matches all that comes after a node. If it fails, it leaves the captures as they were.
type continuation func(at int) bool

func succeed(int) bool { return true }

func backtrack(s *syntax, text string, budget *limit.Budget) bool {
	budget.Spend(tryCost + scanCost*s.groups)
	b := backtracker{text: text, captures: make([]capture, s.groups+1), budget: *budget}
	defer func() { *budget = b.budget }()
	for at := 0; !b.match(s.root, at, succeed); {
		if s.isAnchored || at == len(text) {
			return false
		}
		_, at = step(text, at, false)
	}
	return true
}

func (b *backtracker) match(n *node, at int, then continuation) bool {
	b.budget.Spend(tryCost)
	b.depth++
	if b.depth > maxDepth {
		limit.Abort(errTooDeep)
	}
	var matched bool
	switch n.kind {
	case characterNode:
		after, found := b.character(n.class, at)
		matched = found && then(after)
	case anchorNode:
		matched = n.anchor.holds(b.text, at) && then(at)
	case sequenceNode:
		matched = b.sequence(n.subs, at, then)
	case choiceNode:
		for i := 0; i < len(n.subs) && !matched; i++ {
			matched = b.match(n.subs[i], at, then)
		}
	case groupNode:
		matched = b.group(n, at, then)
	case referenceNode:
		after, found := b.reference(n, at)
		matched = found && then(after)
	case lookNode:
		matched = b.look(n, at, then)
	case repeatNode:
		if n.subs[0].kind == characterNode {
			matched = b.run(n, at, then)
		} else {
			matched = b.repeat(n, 0, at, then)
		}
	}
	b.depth--
	return matched
}

func (b *backtracker) character(c *class, at int) (after int, found bool) {
	r, after := step(b.text, at, b.backward)
	if r >= utf8.RuneSelf {
		b.budget.Spend(searchCost)
	}
	return after, after != at && c.has(r)
}

func (b *backtracker) sequence(items []*node, at int, then continuation) bool {
	if len(items) == 0 {
		return then(at)
	}
	first, rest := items[0], items[1:]
	if b.backward {
		first, rest = items[len(items)-1], items[:len(items)-1]
	}
	if len(rest) == 0 {
		return b.match(first, at, then)
	}
	return b.match(first, at, func(after int) bool { return b.sequence(rest, after, then) })
}

func (b *backtracker) group(n *node, at int, then continuation) bool {
	return b.match(n.subs[0], at, func(after int) bool {
		b.budget.Spend(scanCost)
		before := b.captures[n.group]
		b.captures[n.group] = capture{min(at, after), max(at, after)}
		if then(after) {
			return true
		}
		b.captures[n.group] = before
		return false
	})
}

func (b *backtracker) reference(n *node, at int) (after int, found bool) {
	c := b.captures[n.group]
	want := b.text[c.start:c.end]
	after = at
	// The length in bytes can differ with the case, so it is measured in characters.
	for range utf8.RuneCountInString(want) {
		_, after = step(b.text, after, b.backward)
	}
	b.budget.Spend(scanCost * len(want))
	got := b.text[min(at, after):max(at, after)]
	if n.ignoresCase {
		return after, strings.EqualFold(got, want)
	}
	return after, got == want
}

// look keeps the captures of its first match, and never comes back for another.
func (b *backtracker) look(n *node, at int, then continuation) bool {
	mark := b.save(n)
	outer := b.backward
	b.backward = n.behind
	found := b.match(n.subs[0], at, succeed)
	b.backward = outer
	if found != n.negated && then(at) {
		return true
	}
	b.restore(n, mark)
	return false
}

// repeat matches the rounds of n that follow the first done.
func (b *backtracker) repeat(n *node, done, at int, then continuation) bool {
	isOptional := done >= n.min
	if isOptional && n.lazy && then(at) {
		return true
	}
	if done < n.max {
		mark := b.save(n)
		clear(b.captures[n.group:n.groupsEnd])
		matched := b.match(n.subs[0], at, func(after int) bool {
			// An optional round must read something, or there would be no end of them.
			isIdle := isOptional && after == at
			return !isIdle && b.repeat(n, done+1, after, then)
		})
		if matched {
			return true
		}
		b.restore(n, mark)
	}
	return isOptional && !n.lazy && then(at)
}

// run matches a repeat of one class, which needs no stack however long it is.
func (b *backtracker) run(n *node, at int, then continuation) bool {
	count := 0
	for {
		b.budget.Spend(scanCost)
		if n.lazy && count >= n.min && then(at) {
			return true
		}
		after, found := b.character(n.subs[0].class, at)
		if !found || count == n.max {
			break
		}
		at = after
		count++
	}
	for ; !n.lazy && count >= n.min; count-- {
		b.budget.Spend(scanCost)
		if then(at) {
			return true
		}
		_, at = step(b.text, at, !b.backward)
	}
	return false
}

// save sets aside the captures of the groups inside n, and returns a mark for restore.
func (b *backtracker) save(n *node) (mark int) {
	b.budget.Spend(scanCost * (n.groupsEnd - n.group))
	mark = len(b.saved)
	if mark > maxDepth {
		limit.Abort(errTooDeep)
	}
	b.saved = append(b.saved, b.captures[n.group:n.groupsEnd]...)
	return mark
}

func (b *backtracker) restore(n *node, mark int) {
	copy(b.captures[n.group:n.groupsEnd], b.saved[mark:])
	b.saved = b.saved[:mark]
}
