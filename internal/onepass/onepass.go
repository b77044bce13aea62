// Package onepass checks JSON text against a plan in one pass over its bytes,
// without allocating while the value is valid.
//
// The pass accepts on its own. Where it meets a fault, or a node that the plan
// does not model, it hands the smallest part that it can to the standard
// validator, whose errors become the issues. Past [issue.MaxListed] issues, and
// while trying the branches of a union, it only counts.
package onepass

import (
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentcast/agentcast/internal/issue"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/plan"
)

// questionCost is the nanoseconds of one small question to the standard validator.
const questionCost = 2000

// A checker is one pass. Its methods take the offset and depth of a value, and
// return its end as the scanner does.
type checker struct {
	text   string
	budget *limit.Budget
	faults int
	issues []issue.Issue
	// quiet is positive while faults are only counted.
	quiet int
	// unsure is set once a repeated key could have caused a fault.
	unsure bool

	unions
	seen      []uint64 // the fields met so far, of objects with over 64
	scratch   []byte   // the text of a string with escapes
	ownBudget limit.Budget
}

var checkers = sync.Pool{New: func() any { return new(checker) }}

// Check reports the issues of a JSON text. The error is for malformed text or a limit.
// The issues may share the text's memory.
func Check(n *plan.Node, text string) (report issue.Report, err error) {
	defer limit.Catch(&err)
	c := checkers.Get().(*checker)
	c.ownBudget = limit.For(text)
	err = c.run(n, text, &c.ownBudget)
	report = issue.Report{Issues: c.issues, Total: c.faults}
	c.release()
	return report, err
}

// Fits reports whether valid JSON text has no issues. It calls [limit.Abort] at a limit.
func Fits(n *plan.Node, text string, budget *limit.Budget) bool {
	c := checkers.Get().(*checker)
	budget.Spend(100 + 4*len(text))
	c.quiet++
	if err := c.run(n, text, budget); err != nil {
		limit.Abort(err)
	}
	c.quiet--
	fits := c.faults == 0
	c.release()
	return fits
}

func (c *checker) run(n *plan.Node, text string, budget *limit.Budget) error {
	c.text, c.budget, c.faults, c.issues, c.unsure = text, budget, 0, nil, false
	if end := c.value(n, jsontree.SkipSpace(text, 0), 0); end != len(text) {
		if err := jsontree.Finish(text, end); err != nil {
			return err
		}
	}
	if c.faults == 0 || !c.unsure || !jsontree.HasRepeatedKey(text) {
		return nil
	}
	// Only the last of two equal keys counts, and a fault may lie under the first.
	merged, err := jsontree.Parse(text)
	if err != nil {
		return err
	}
	c.forget()
	return c.run(n, merged.String(), budget)
}

// release returns the checker to the pool. One that was aborted is left to the collector.
func (c *checker) release() {
	const keptScratch = 64 << 10
	c.text, c.issues, c.ownBudget, c.budget = "", nil, limit.Budget{}, nil
	if c.forget(); cap(c.scratch) > keptScratch {
		c.scratch = nil
	}
	checkers.Put(c)
}

func (c *checker) value(n *plan.Node, i, depth int) int {
	kind := jsontree.KindAt(c.text, i)
	switch {
	case n.Free&kind != 0 && c.rereads == 0:
		return jsontree.Skip(c.text, i, depth)
	case n.Free&kind != 0:
		return c.skip(i, depth)
	case n.Opaque:
		return c.opaque(n, i, depth)
	case n.Union != nil:
		return c.union(n, kind, i, depth)
	case kind&jsontree.Container == 0:
		return c.scalar(n, kind, i)
	case n.Kinds&kind == 0:
		return c.wrongKind(n, kind, i, depth)
	case kind == jsontree.Object:
		return c.object(n, i, depth+1)
	}
	return c.array(n, i, depth+1)
}

func (c *checker) tree(text string) *jsontree.Value {
	c.budget.Spend(questionCost + 20*len(text))
	tree, err := jsontree.Parse(text)
	if err != nil {
		limit.Abort(err)
	}
	return tree
}

// shownDepth is more levels than a message can show.
const shownDepth = 64

// beginning returns the tree of a value that fails by its kind alone: of a large one, only as much as a message shows.
func (c *checker) beginning(text string, room int) *jsontree.Value {
	const small = 4 << 10
	v := &jsontree.Value{Kind: jsontree.KindAt(text, 0)}
	if len(text) <= small || v.Kind&jsontree.Container == 0 {
		return c.tree(text)
	}
	c.budget.Spend(rereadCost * len(text))
	for element := range jsontree.Elements(text) {
		if room--; room < 0 {
			break
		}
		if v.Add(element.Key, c.beginning(element.Text, room)); len(element.Text) > small {
			break
		}
	}
	return v
}

func (c *checker) opaque(n *plan.Node, i, depth int) int {
	end := c.skip(i, depth)
	if end >= 0 {
		c.judge(n, c.tree(c.text[i:end]))
	}
	return end
}

// judge records what the standard validator says of all of v.
func (c *checker) judge(n *plan.Node, v *jsontree.Value) {
	report := issue.Judge(n, v, c.budget)
	if c.faults += report.Total; c.quiet == 0 {
		c.issues = append(c.issues, report.Issues...)
	}
}

// counted adds faults if they are only being counted, and reports whether they were.
func (c *checker) counted(faults int) bool {
	if c.quiet > 0 {
		c.faults += faults
	}
	return c.quiet > 0
}

// record adds the standard validator's answer to a small question about v.
func (c *checker) record(errs []*jsonschema.ValidationError, n *plan.Node, v *jsontree.Value) {
	c.budget.Spend(questionCost)
	before := len(c.issues)
	c.issues = issue.AppendLeaves(c.issues, errs, n, v)
	c.faults += len(c.issues) - before
}

// wrongKind handles a container where none can be. Only an enum's message shows what it holds.
func (c *checker) wrongKind(n *plan.Node, kind jsontree.Kind, i, depth int) int {
	end := c.skip(i, depth)
	if end < 0 || c.counted(1) {
		return end
	}
	empty := &jsontree.Value{Kind: kind}
	shown := empty
	if n.Enum != nil {
		shown = c.beginning(c.text[i:end], shownDepth)
	}
	c.record(n.AskAlone(empty), n, shown)
	return end
}
