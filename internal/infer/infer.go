// Package infer finds the tightest sensible schema that some samples all match.
//
// It keeps no sample, only a summary of the values at each place. Objects are summed up
// in groups, by the values of the keys that may turn out to be tags. Every change
// to a summary only widens it, so a sample that has been added always passes.
package infer

import (
	"context"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

const (
	// maxDepth is the nesting below which lists and objects are not looked into.
	maxDepth = 24
	// maxCells bounds memory. A cell is one summary or group, of a few hundred bytes.
	maxCells = 200_000
	// maxNodes and maxText keep the result well within the limits of a shape.
	maxNodes = limit.MaxSpecNodes / 2
	maxText  = limit.MaxSpecBytes / 8
)

// Samples is what is known of the values so far. The zero value has none.
type Samples struct {
	root summary
	// cells is at least the size of root.
	cells int
	// lostDepth and isUntagged are what has been given up to stay within maxCells.
	lostDepth  int
	isUntagged bool
	budget     limit.Budget
	trees      *jsontree.Reuser
}

// Add takes in one JSON value. On an error it has taken in nothing.
func (s *Samples) Add(text string) error {
	if s.trees == nil {
		s.trees = new(jsontree.Reuser)
	}
	v, err := s.trees.Parse(text)
	if err != nil {
		return err
	}
	// Checking formats takes far less than a text's allowance.
	s.budget = limit.NewBudget(context.Background(), len(text))
	s.add(&s.root, v, 0)
	if s.cells > maxCells {
		s.shrink()
	}
	return nil
}

// shrink gives up detail until half of the room is free: first the tags, then the deepest level.
func (s *Samples) shrink() {
	for {
		var copied summary
		s.cells = 0
		s.merge(&copied, &s.root, 0)
		s.root = copied
		switch {
		case s.cells <= maxCells/2:
			return
		case !s.isUntagged:
			s.isUntagged = true
		default:
			s.lostDepth = maxDepth - s.root.depth() + 1
		}
	}
}

func (s *Samples) looksInto(depth int) bool { return depth < maxDepth-s.lostDepth }

// Node returns the schema as simple nodes, or nil if there are no samples. It leaves s as it is.
func (s *Samples) Node() *schema.Node {
	if s.root.count == 0 {
		return nil
	}
	// With no depth the result is one union of a few types, so this ends.
	for depth := s.root.depth(); ; depth-- {
		b := builder{scratch: &Samples{lostDepth: s.lostDepth}, deepest: depth}
		n := b.node(&s.root, 0)
		if !b.isFull() {
			return n
		}
	}
}
