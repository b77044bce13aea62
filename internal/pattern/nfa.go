package pattern

import (
	"slices"
	"sync"

	"github.com/agentcast/agentcast/internal/limit"
)

// An automaton matches a pattern, or the body of a lookaround, from a given place.
// It only says whether there is a match, so it knows nothing of groups or greed.
type automaton struct {
	table
	backward bool // it reads to the left, for a lookbehind

	instructions []instruction
	start        int32
	walkers      sync.Pool
}

type operation uint8

const (
	accept  operation = iota
	consume           // a character of class, then next
	branch            // both next and other
	ask               // next, if the answer to question is yes
)

// An instruction is named by its index, and a thread is the instruction that it has come to.
type instruction struct {
	operation   operation
	next, other int32
	// family is shared by the copies of one instruction in a repeat such as {1,50}, or else 0.
	// A higher copy has more rounds left, so it matches all that a lower one does.
	family   int32
	class    *class
	question *question
}

// A question is a test of a place: a lookaround, or else an anchor.
type question struct {
	look    *automaton
	negated bool
	anchor  anchor
}

var anchorQuestions = func() (questions [anchorCount]question) {
	for a := range anchorCount {
		questions[a].anchor = a
	}
	return questions
}()

// lookCost is the steps to turn to the automaton of a lookaround.
const lookCost = 10

func (q *question) answer(text string, at int, budget *limit.Budget) bool {
	if q.look == nil {
		return q.anchor.holds(text, at)
	}
	budget.Spend(lookCost)
	return q.look.matches(text, at, budget) != q.negated
}

// newSearch returns the automaton that finds root anywhere in a text, when it is run from the start.
func newSearch(root *node, room *allowance) *automaton {
	if !root.isAnchored() {
		skip := &node{kind: repeatNode, max: unbounded, subs: []*node{{kind: characterNode, class: anyCharacter}}}
		root = &node{kind: sequenceNode, subs: []*node{skip, root}}
	}
	a := assemble(root, false, room)
	a.table = buildTable(a, true, room)
	a.mergeLookaheads(room)
	a.addPairs(room) // last, so that it takes no room that a state needs
	return a
}

type assembler struct {
	*automaton
	room *allowance
	// looks lets the copies of a lookaround share a question.
	looks map[*node]*question
}

func assemble(root *node, backward bool, room *allowance) *automaton {
	a := assembler{&automaton{backward: backward}, room, map[*node]*question{}}
	a.start = a.compile(root, a.emit(instruction{operation: accept}))
	return a.automaton
}

func (a assembler) emit(in instruction) int32 {
	a.instructions = append(a.instructions, in)
	return a.end() - 1
}

func (a assembler) end() int32 { return int32(len(a.instructions)) }

// compile returns the first of the instructions that match n and go on to next.
func (a assembler) compile(n *node, next int32) int32 {
	switch n.kind {
	case characterNode:
		return a.emit(instruction{operation: consume, class: n.class, next: next})
	case anchorNode:
		return a.emit(instruction{operation: ask, question: &anchorQuestions[n.anchor], next: next})
	case lookNode:
		return a.emit(instruction{operation: ask, question: a.look(n), next: next})
	case repeatNode:
		return a.repeat(n, next)
	case choiceNode:
		first := a.compile(n.subs[0], next)
		for _, sub := range n.subs[1:] {
			first = a.emit(instruction{operation: branch, next: first, other: a.compile(sub, next)})
		}
		return first
	default:
		// What is read last is compiled first.
		lastToFirst := slices.Backward(n.subs)
		if a.backward {
			lastToFirst = slices.All(n.subs)
		}
		for _, sub := range lastToFirst {
			next = a.compile(sub, next)
		}
		return next
	}
}

func (a assembler) look(n *node) *question {
	if a.looks[n] == nil {
		body := assemble(n.subs[0], n.behind, a.room)
		body.table = buildTable(body, false, a.room)
		a.looks[n] = &question{look: body, negated: n.negated}
	}
	return a.looks[n]
}

func (a assembler) repeat(n *node, exit int32) int32 {
	body, required := n.subs[0], n.min
	var next int32
	if n.max == unbounded {
		next = a.emit(instruction{operation: branch, other: exit})
		round := a.compile(body, next)
		a.instructions[next].next = round
		if required > 0 { // the loop is entered through its body
			next = round
			required--
		}
	} else {
		next = a.optionalRounds(body, n.max-n.min, exit)
	}
	for range required {
		next = a.compile(body, next)
	}
	return next
}

func (a assembler) optionalRounds(body *node, count int, exit int32) int32 {
	first, next := a.end(), exit
	for range count {
		next = a.emit(instruction{operation: branch, next: a.compile(body, next), other: exit})
	}
	if count > 1 {
		length := (a.end() - first) / int32(count)
		for i := first; i < a.end(); i++ {
			a.instructions[i].family = first + (i-first)%length
		}
	}
	return next
}
