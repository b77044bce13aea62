package check

// Unions, allOf and conditions read their value more than once, and nested ones
// multiply that. Remembering verdicts keeps the work linear, but would slow
// ordinary values down. So it starts only once a text has cost several passes.

const (
	// freeStepsPerByte and freeSteps are what a text may cost before verdicts are remembered.
	freeStepsPerByte = 40
	freeSteps        = 20_000
	// worthRemembering is the least that a verdict must have cost, and memoCost what looking for one does.
	worthRemembering = 400
	memoCost         = 40
	// maxVerdicts bounds memory. Then all are forgotten: outer values come last, and save the most.
	maxVerdicts = 1 << 19
	// keptVerdicts is the largest table that the next text reuses.
	keptVerdicts = 1 << 10
)

type memo struct {
	remembers  bool
	rememberAt int64 // steps
	verdicts   ends
	hashes     map[int]hashed // of containers, by their offsets
}

type hashed struct {
	sum uint64
	end int
}

// ends holds what trials have returned.
type ends map[trial]int

// A trial is a rule applied to the value at an offset. The rule of a skip is nil.
type trial struct {
	rule   *rule
	offset int
}

func (m *memo) forget(spent int64, textSize int) {
	m.rememberAt = spent + freeSteps + freeStepsPerByte*int64(textSize)
	if !m.remembers {
		return
	}
	m.remembers = false
	if len(m.verdicts) > keptVerdicts {
		m.verdicts = nil
	}
	clear(m.verdicts)
	m.hashes = nil
}

// reread is called wherever a value is about to be read again.
func (c *checker) reread() {
	c.budget.Spend(trialCost)
	if c.budget.Spent() > c.rememberAt {
		c.remembers = true
	}
}

func (c *checker) remembered(way *way, i, depth int) int {
	return c.once(&c.verdicts, trial{way.rule, i}, func() int { return c.followLong(way, i, depth) })
}

// once returns the end of a trial, and works it out only if it is not among those known.
func (c *checker) once(known *ends, t trial, verdict func() int) int {
	c.budget.Spend(memoCost)
	if end, isKnown := (*known)[t]; isKnown {
		return end
	}
	before := c.budget.Spent()
	end := verdict()
	if c.budget.Spent()-before < worthRemembering {
		return end
	}
	if *known == nil || len(*known) == maxVerdicts {
		*known = ends{}
	}
	c.budget.Spend(3 * memoCost)
	(*known)[t] = end
	return end
}

// skipRemembering skips each container inside on its own, so that its end is remembered too.
func (c *checker) skipRemembering(start, depth int) int {
	if c.text[start] == '[' {
		return c.array(anyContainer, start, depth+1)
	}
	return c.object(anyContainer, start, depth+1)
}

var anyContainer = &rule{items: anything, extra: anything, maxItems: unbounded, fieldTable: fieldTable{names: newTextTable(nil), byKeyAlone: true}}
