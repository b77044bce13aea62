package batch

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/validator"
)

// maxKinds bounds a tally's memory, since the keys of maps make paths without end.
// Kinds that first come after this many others are not counted.
const (
	maxKinds       = 10_000
	maxPatternSize = 500
	topKinds       = 10
)

// A Tally counts records and their kinds of error. The zero value is ready.
type Tally struct {
	Valid, Invalid int
	// Unchecked records reached the work limit, and are neither valid nor invalid.
	Unchecked int
	// Warnings holds those of the invalid records, each once. There are only a few texts.
	Warnings []string

	counts []Count // in the order of their first coming
	at     map[kind]int
	line   int // of the record in hand
}

type kind struct{ code, path string }

// A Count is how often one kind of error came. Path has * for each list index.
type Count struct {
	Code  string `json:"code"`
	Path  string `json:"path"`
	Count int    `json:"count"`
	// Records is how many records had it. The first was at Line, with Message.
	Records int    `json:"-"`
	Line    int    `json:"-"`
	Message string `json:"-"`

	latest int // the record that was counted last
}

// Add counts a record by what [validator.Validator.Validate] returned for it.
func (t *Tally) Add(err error) {
	if err == nil {
		t.Valid++
		return
	}
	switch failure, ok := errors.AsType[*validator.Error](err); {
	case ok:
		t.Reject("", "", failure.Issues)
		t.warn(failure.Warnings)
	case errors.Is(err, limit.ErrWork):
		t.Unchecked++
	case errors.Is(err, validator.ErrLimit):
		t.Reject("limit", "", nil)
	default:
		t.Reject("syntax", "", nil)
	}
}

func (t *Tally) warn(warnings []string) {
	for _, warning := range warnings {
		if !slices.Contains(t.Warnings, warning) {
			t.Warnings = append(t.Warnings, warning)
		}
	}
}

// Reject counts an invalid record under its issues, or under the code and message if it has none.
func (t *Tally) Reject(code, message string, issues []validator.Issue) {
	if t.Invalid++; len(issues) == 0 {
		t.count(Count{code, "", 1, 1, t.line, message, t.Invalid})
	}
	for i := range issues {
		t.count(Count{issues[i].Code, issues[i].Group, 1, 1, t.line, issues[i].Message, t.Invalid})
	}
}

func (t *Tally) count(c Count) {
	key := kind{c.Code, c.Path}
	if at, known := t.at[key]; known {
		total := &t.counts[at]
		if total.Count += c.Count; c.latest != total.latest {
			total.Records, total.latest = total.Records+c.Records, c.latest
		}
		return
	}
	if len(t.counts) < maxKinds && len(c.Path) <= maxPatternSize {
		if t.at == nil {
			t.at = map[kind]int{}
		}
		c.Message = strings.Clone(jsontree.Cut(c.Message, maxPatternSize))
		t.at[key], t.counts = len(t.counts), append(t.counts, c)
	}
}

// absorb adds the counts of the records that came next.
func (t *Tally) absorb(other *Tally) {
	t.Valid, t.Invalid, t.Unchecked = t.Valid+other.Valid, t.Invalid+other.Invalid, t.Unchecked+other.Unchecked
	t.warn(other.Warnings)
	for _, c := range other.counts {
		c.latest = t.Invalid
		t.count(c)
	}
}

// Total is the number of records.
func (t *Tally) Total() int { return t.Valid + t.Invalid + t.Unchecked }

// TopByIssues returns the ten kinds of error that came most often, the earliest first among equals. It is never nil.
func (t *Tally) TopByIssues() []Count { return t.top(func(c Count) int { return c.Count }) }

// TopByRecords is TopByIssues, counting a kind once for each record.
func (t *Tally) TopByRecords() []Count { return t.top(func(c Count) int { return c.Records }) }

func (t *Tally) top(weight func(Count) int) []Count {
	top := append([]Count{}, t.counts...)
	slices.SortStableFunc(top, func(a, b Count) int { return cmp.Compare(weight(b), weight(a)) })
	return top[:min(len(top), topKinds)]
}
