package extract

import (
	"strconv"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/extract/internal/words"
	"github.com/agentcast/agentcast/internal/jsontree"
)

const codeCallSequence = "call_sequence"

// A callSequence is objects that follow each other, each in its own tool-call tag. Where a list is asked for, they are its items.
type callSequence struct{ calls []*candidate }

// isCall reports whether a candidate can be an item of such a list.
func (k *caster) isCall(c *candidate) bool {
	wantsList := k.root.Kinds()&jsontree.Container == jsontree.Array
	if !wantsList || c.Role != reply.Call || !c.FirstInTag {
		return false
	}
	k.budget.Spend(attemptCost)
	k.finder.read(c)
	isSound := !c.isBroken() && c.Conflict == nil && !c.Has(lenient.MissingCloser)
	return isSound && c.Value.Kind == jsontree.Object && !k.isOneField(c)
}

// mayReplaceCall reports whether the prose before a call leaves in doubt that it adds to the one before.
func (k *caster) mayReplaceCall(c *candidate) bool {
	var between remarks
	between.read(c.Before, k.budget)
	return between.said.Any(words.Retraction | words.Doubt | words.Corrected | words.Apology | words.Turn | words.Condition)
}

// take empties the sequence, and returns its one call, or the list of them all, or nil.
func (s *callSequence) take() *candidate {
	calls := s.calls
	s.calls = nil
	switch len(calls) {
	case 0:
		return nil
	case 1:
		return calls[0]
	}
	last := calls[len(calls)-1]
	list := &candidate{start: calls[0].start, end: last.end, Place: calls[0].Place}
	list.After, list.FillsFence = last.After, false
	list.Value, list.Fixes = jsontree.NewArray(), []lenient.Fix{{Code: codeCallSequence}}
	for i, call := range calls {
		list.Value.Kids = append(list.Value.Kids, call.Value)
		for _, fix := range call.Fixes {
			list.Fixes = append(list.Fixes, lenient.Fix{Code: fix.Code, Path: "/" + strconv.Itoa(i) + fix.Path})
		}
	}
	return list
}
