// Package check judges JSON text against a schema: every keyword of every
// draft, straight from the bytes, and without allocating while the value is valid.
//
// A first pass gives only the verdict, and stops at the first fault. For a value
// that fails, a second narrows each fault to its smallest part, and has package
// judge put that to the standard validator. Tests hold both passes equal to the
// standard validator on the whole value.
package check

import (
	"context"
	"sync"

	"github.com/agentcast/agentcast/internal/formats"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/judge"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// A Program is a compiled schema with the lookup tables of its check. It never changes, and is safe to share.
type Program struct {
	*judge.Judge

	rules []rule // by the ID of each node
	// resolved holds the rule that stands for each node: for a bare reference, its target's.
	resolved []*rule
	formats  formats.Mode
	// guessCount is how many guesses the tables have taken.
	guessCount int
}

// Compile makes the tables for a compiled schema.
func Compile(j *judge.Judge) *Program {
	p := &Program{Judge: j, rules: make([]rule, len(j.Model.Nodes))}
	for _, n := range j.Model.Nodes {
		p.resolved = append(p.resolved, &p.rules[n.Resolved().ID])
	}
	for id, n := range j.Model.Nodes {
		p.fill(&p.rules[id], n)
	}
	p.matchFieldNames()
	r := router{Program: p, room: mergeRoom}
	for id := range p.rules {
		r.route(&p.rules[id])
	}
	// Routing a rule may merge others, whose members are routed in their turn.
	for done := 0; done != len(r.made); done++ {
		r.route(r.made[done])
	}
	p.Bytes += bytesPerMerged * (mergeRoom - r.room)
	return p
}

// WithFormats returns the program with another mode for formats. It shares the tables.
func (p *Program) WithFormats(mode formats.Mode) *Program {
	other := *p
	other.formats = mode
	return &other
}

// A checker is one check of one text.
//
// Its methods take the offset and depth of a value. They return the value's end
// if it passes, and otherwise ^offset of about where they stopped. A "no" does
// not tell a fault from malformed text; a "yes" has read all of the value.
type checker struct {
	*Program
	text      string
	budget    *limit.Budget
	ownBudget limit.Budget

	// exact is positive while a "no" could lead to a "yes", as under not. See [checker.failed].
	exact int
	// repeated is set once a repeated key has put the verdict in doubt.
	repeated bool
	// metLooseFormat is set once a string has failed a strict format that the loose one takes.
	metLooseFormat bool
	plainness

	// These are stacks, of which each value under way has a part.
	members   []member
	evaluated []span
	unquoted  []byte

	memo
	seenKeys, seenItems hashSet
	explanation
	guesses guesses
}

// plainness is what [Program.FitsPlainly] needs besides the verdict.
type plainness struct {
	// isOdd is set once the text is not plain, and hasMap once it has keys that were not compared.
	isOdd, hasMap, lacksField bool
}

var checkers = sync.Pool{New: func() any { return new(checker) }}

// Check reports the issues of a JSON text. The error is for malformed text, a limit or the end of ctx.
func (p *Program) Check(ctx context.Context, text string) (report Report, err error) {
	defer limit.Catch(&err)
	c := checkers.Get().(*checker)
	c.Program, c.budget = p, limit.Shared(ctx, len(text))
	if c.budget == nil {
		c.ownBudget = limit.NewBudget(ctx, len(text))
		c.budget = &c.ownBudget
	}
	report, err = c.run(text)
	if report.Total > 0 && c.metLooseFormat {
		c.Program = p.WithFormats(formats.Loose)
		loose, _ := c.run(text) // the text is well formed
		report.LooseIsBetter = loose.Total < report.Total
	}
	c.release()
	return report, err
}

func (c *checker) run(text string) (Report, error) {
	c.begin(text)
	root, start := &c.rules[c.Model.Root.ID], jsontree.SkipSpace(text, 0)
	end := c.value(root, start, 0)
	var report Report
	if end < 0 && !c.repeated {
		report, end = c.explainAll(root, start)
	}
	if c.repeated {
		// Only the last of two equal keys counts, so the others are removed.
		merged, err := jsontree.Parse(text)
		if err != nil {
			return Report{}, err
		}
		return c.run(merged.String())
	}
	if end < 0 || jsontree.SkipSpace(text, end) < len(text) {
		return Report{}, jsontree.Check(text)
	}
	return report, nil
}

// Fits reports whether valid JSON text, in which no key is repeated, matches all of a set.
// It calls [limit.Abort] at a limit.
func (p *Program) Fits(set schema.Set, text string, budget *limit.Budget) bool {
	c := p.newTrial(text, budget)
	fits := true
	for i := 0; fits && i < len(set); i++ {
		fits = c.value(&p.rules[set[i].ID], 0, 0) >= 0
	}
	c.release()
	return fits
}

// FitsPlainly reports whether any text is one value that matches the root, with no key twice or undeclared, and no
// integer with a point. It also says no for a container that no schema looks into, or a value that several do.
// After a yes, lacksField tells whether an optional field is absent.
func (p *Program) FitsPlainly(text string, budget *limit.Budget) (isPlain, lacksField bool) {
	c := p.newTrial(text, budget)
	isPlain = c.value(&p.rules[p.Model.Root.ID], 0, 0) == len(text) && !c.isOdd && !c.remembers
	hasMap, lacksField := c.hasMap, c.lacksField
	c.release()
	return isPlain && (!hasMap || !jsontree.HasRepeatedKey(text)), lacksField
}

func (p *Program) newTrial(text string, budget *limit.Budget) *checker {
	c := checkers.Get().(*checker)
	c.Program, c.budget = p, budget
	c.begin(text)
	budget.Spend(trialCost)
	return c
}

func (c *checker) begin(text string) {
	c.text, c.repeated, c.metLooseFormat = text, false, false
	c.plainness = plainness{}
	c.forget(c.budget.Spent(), len(text))
}

// keptBytes is the most that a checker's buffers hold on to between texts.
const keptBytes = 2 << 20

// release returns the checker to the pool. One that was aborted is left to the collector.
func (c *checker) release() {
	const entryBytes = 32 // about
	entries := cap(c.members) + cap(c.evaluated) + cap(c.seenKeys.slots) + cap(c.seenItems.slots)
	if entries*entryBytes+cap(c.unquoted) > keptBytes {
		return
	}
	c.Program, c.text, c.budget = nil, "", nil
	c.forget(0, 0)
	checkers.Put(c)
}

// The steps that the check charges. They make the work of one plain pass a small part of the budget.
const (
	// elementCost is for each member or item, and trialCost for each schema that is applied to a value after the first.
	elementCost = 20
	trialCost   = 20
	// A container is skipped at skipCost for each byte, and a string is scanned at bytesPerStep.
	skipCost     = 2
	bytesPerStep = 4
	// hashCost is for each value that is hashed or compared, and faultCost for each that is explained.
	hashCost  = 60
	faultCost = 150
)

// value gives the verdict on the value at i.
func (c *checker) value(r *rule, i, depth int) int { return c.follow(r.wayAt(c.text, i), i, depth) }

func (c *checker) follow(way *way, i, depth int) int {
	switch way.method {
	case refuse:
		return ^i
	case skipString: // the commonest way saves the call of skipString
		end, _ := jsontree.ScanString(c.text, i)
		c.spendOnText(i, reached(end))
		return end
	case skipNumber:
		end, _ := jsontree.ScanNumber(c.text, i)
		return end
	case skipLiteral:
		return jsontree.ScanLiteral(c.text, i)
	case findString:
		return c.listedString(way.rule, i)
	case measureString:
		return c.sizedString(way.rule, i)
	case checkString:
		return c.string(way.rule, i)
	case checkNumber:
		return c.number(way.rule, i)
	case checkLiteral:
		return c.literal(way.rule, i)
	}
	if c.remembers {
		return c.remembered(way, i, depth)
	}
	// The commonest of the long ways save a call.
	switch way.method {
	case checkObject:
		return c.object(way.rule, i, depth+1)
	case checkArray:
		return c.array(way.rule, i, depth+1)
	case skipContainer:
		c.isOdd = true
		end := jsontree.Skip(c.text, i, depth)
		c.budget.Spend(skipCost * (reached(end) - i))
		return end
	}
	return c.followLong(way, i, depth)
}

// followLong takes one of the ways that are worth remembering.
func (c *checker) followLong(way *way, i, depth int) int {
	switch way.method {
	case checkObject:
		return c.object(way.rule, i, depth+1)
	case checkArray:
		return c.array(way.rule, i, depth+1)
	case skipContainer:
		return c.skipRemembering(i, depth)
	case checkAndCombine:
		c.isOdd = true
		return c.checkedAndCombined(way.rule, i, depth)
	case pickByTag:
		return c.tagged(way.rule, i, depth)
	}
	return c.combined(way.rule, i, depth)
}

// anything is the rule of a value that no schema describes.
var anything = func() *rule {
	r := &rule{}
	for i := range r.ways {
		r.ways[i] = skipping(jsontree.Kind(1 << i))
	}
	return r
}()

// skip returns the end of any value.
func (c *checker) skip(i, depth int) int { return c.value(anything, i, depth) }

func (c *checker) skipString(i int) int {
	end, _ := jsontree.ScanString(c.text, i)
	c.spendOnText(i, reached(end))
	return end
}

// spendOnText charges for scanning a string.
func (c *checker) spendOnText(start, end int) {
	c.budget.Note((end - start) / bytesPerStep)
}

// reached returns the offset that a "yes" or a "no" got to.
func reached(end int) int { return max(end, ^end) }
