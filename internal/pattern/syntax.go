package pattern

import (
	"math"
	"slices"
)

// A syntax is a parsed pattern.
type syntax struct {
	root    *node
	classes []*class
	groups  int
	// isAnchored saves a search the tries that begin after the start.
	isAnchored bool
	// traits lacks its Text, which needlessEscapes gives: the offsets of backslashes that JavaScript refuses.
	traits          Traits
	needlessEscapes []int
	// extraWeight is for what costs more than a node: Unicode classes, case folding and lookarounds.
	nodes, extraWeight int
}

// weight is the size of the pattern before its repeats are written out.
func (s *syntax) weight() int { return s.nodes + s.extraWeight }

func (s *syntax) needsBacktracking() bool {
	return s.traits.Backreference || s.root.copies() > maxCopies
}

type nodeKind uint8

const (
	characterNode nodeKind = iota // one character of class
	sequenceNode                  // all of subs in turn
	choiceNode                    // one of subs
	repeatNode                    // subs[0], from min to max times
	groupNode                     // subs[0], captured as group
	referenceNode                 // what group captured
	anchorNode                    // a place where anchor holds
	lookNode                      // a place where subs[0] matches, ahead or behind
)

// unbounded is the max of * and +. No text is as long.
const unbounded = math.MaxInt32

type node struct {
	kind                               nodeKind
	anchor                             anchor
	lazy, behind, negated, ignoresCase bool
	class                              *class
	subs                               []*node
	min, max                           int
	// A repeat or a lookaround holds the groups from group up to, but without, groupsEnd.
	group, groupsEnd int
}

// times is how often an automaton holds the body of a repeat.
func (n *node) times() int {
	if n.max == unbounded {
		return max(n.min, 1)
	}
	return max(n.max, 1)
}

// copies is how often an automaton holds the most repeated part of n, or just over maxCopies.
func (n *node) copies() int {
	most := 1
	for _, sub := range n.subs {
		most = max(most, sub.copies())
	}
	if n.kind == repeatNode {
		most *= min(n.times(), maxCopies+1)
	}
	return min(most, maxCopies+1)
}

// size is about how many instructions n compiles to, or just over maxSize.
func (n *node) size() int {
	size := int64(1)
	for _, sub := range n.subs {
		size += int64(sub.size())
	}
	if n.kind == repeatNode {
		size *= int64(n.times())
	}
	return int(min(size, maxSize+1))
}

// isAnchored reports whether every match of n plainly begins at the start of the text.
func (n *node) isAnchored() bool {
	switch n.kind {
	case anchorNode:
		return n.anchor == textStart
	case sequenceNode, groupNode:
		return slices.ContainsFunc(n.subs, (*node).isAnchored)
	case choiceNode:
		return !slices.ContainsFunc(n.subs, func(sub *node) bool { return !sub.isAnchored() })
	default:
		return false
	}
}

// An anchor is a test of a place that looks no further than the bytes beside it.
type anchor uint8

const (
	textStart anchor = iota
	textEnd
	lineStart
	lineEnd
	wordBoundary
	noWordBoundary
	anchorCount
)

func (a anchor) holds(text string, at int) bool {
	switch a {
	case textStart:
		return at == 0
	case textEnd:
		return at == len(text)
	case lineStart:
		return at == 0 || text[at-1] == '\n'
	case lineEnd:
		return at == len(text) || text[at] == '\n'
	default:
		wordBefore := at > 0 && isWordByte(text[at-1])
		wordAfter := at < len(text) && isWordByte(text[at])
		return (wordBefore != wordAfter) == (a == wordBoundary)
	}
}

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
