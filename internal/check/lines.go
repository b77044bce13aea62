package check

import (
	"context"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// SkipValid returns the length and the number of the lines at the start of text that each
// hold one valid value. For short lines that is much quicker than a [Program.Check] of each.
// It stops at any line that it is not sure of, and at a last one without a line feed.
func (p *Program) SkipValid(text string) (length, lines int) {
	var stopped error // a costly line is left to Check, which has the whole budget
	defer limit.Catch(&stopped)
	c := checkers.Get().(*checker)
	c.Program, c.budget = p, &c.ownBudget
	c.ownBudget = limit.NewBudget(context.Background(), 0)
	for root := p.ruleOf(p.Model.Root); ; lines++ {
		size := strings.IndexByte(text[length:], '\n')
		if size < 0 {
			break
		}
		line := text[length : length+size]
		c.ownBudget.Renew(size)
		// A few bytes more let the last key be compared in one step. A value that runs into them is not taken.
		c.begin(text[length:min(length+size+jsontree.TokenBytes, len(text))])
		end := c.value(root, jsontree.SkipSpace(line, 0), 0)
		if end < 0 || c.repeated || jsontree.SkipSpace(line, end) != size {
			break
		}
		length += size + len("\n")
	}
	c.release()
	return length, lines
}
