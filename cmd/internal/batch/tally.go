package batch

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/cmd/internal/textfile"
	"github.com/agentcast/agentcast/internal/chars"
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
	// Warnings holds each warning once. There are only a few texts.
	Warnings []string

	counts []Count // in the order of their first coming
	at     map[kind]int
	// reasons counts the refused replies. There are only a few reasons.
	reasons map[string]int
	line    int // of the record in hand
}

type kind struct{ code, path string }

// A Count is how often one kind of error came. Path has * for each list index.
type Count struct {
	Code  string `json:"code"`
	Path  string `json:"path"`
	Count int    `json:"count"`
	// Records is how many records had it. The first was at Line, of File if there are several, with Message.
	Records int    `json:"-"`
	Line    int    `json:"-"`
	File    string `json:"-"`
	Message string `json:"-"`

	latest int // the record that was counted last
}

// The codes of the records that have no issues, since they could not be read.
const (
	Syntax   = "syntax"
	Limit    = "limit"
	Encoding = "encoding"
)

// Add counts a record by its [Record.Err], or by what [validator.Validator.Validate] returned for it.
func (t *Tally) Add(err error) {
	if err == nil {
		t.Valid++
		return
	}
	failure, isInvalid := errors.AsType[*validator.Error](err)
	switch {
	case isInvalid:
		t.reject("", "", failure.Issues)
		t.Warn(failure.Warnings...)
	case errors.Is(err, limit.ErrWork):
		t.Unchecked++
	case errors.Is(err, validator.ErrLimit):
		t.reject(Limit, "", nil)
	case errors.Is(err, textfile.ErrEncoding):
		t.reject(Encoding, err.Error(), nil)
	default:
		t.reject(Syntax, "", nil)
	}
}

// Warn notes the warnings that are new.
func (t *Tally) Warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(t.Warnings, warning) {
			t.Warnings = append(t.Warnings, warning)
		}
	}
}

// Refuse counts a reply that gave no value, under its reason and under any issues.
func (t *Tally) Refuse(reason, message string, issues []validator.Issue) {
	t.countReason(reason, 1)
	t.reject(reason, message, issues)
}

func (t *Tally) countReason(reason string, count int) {
	if t.reasons == nil {
		t.reasons = map[string]int{}
	}
	t.reasons[reason] += count
}

// reject counts an invalid record under its issues, or under the code and message if it has none.
func (t *Tally) reject(code, message string, issues []validator.Issue) {
	t.Invalid++
	one := Count{Code: code, Count: 1, Records: 1, Line: t.line, Message: message, latest: t.Invalid}
	if len(issues) == 0 {
		t.count(&one)
	}
	for i := range issues {
		one.Code, one.Path, one.Message = issues[i].Code, issues[i].Group, issues[i].Message
		t.count(&one)
	}
}

func (t *Tally) count(c *Count) {
	key := kind{c.Code, c.Path}
	if at, known := t.at[key]; known {
		total := &t.counts[at]
		total.Count += c.Count
		// A record that has one kind of error twice counts once.
		if c.latest != total.latest {
			total.Records += c.Records
			total.latest = c.latest
		}
		return
	}
	if len(t.counts) == maxKinds || len(c.Path) > maxPatternSize {
		return
	}
	if t.at == nil {
		t.at = map[kind]int{}
	}
	first := *c
	first.Message = strings.Clone(chars.Cut(c.Message, maxPatternSize)) // which may be a part of the record
	t.at[key] = len(t.counts)
	t.counts = append(t.counts, first)
}

// AddFile adds the counts of the records that came next. The file's name may be empty.
func (t *Tally) AddFile(other *Tally, file string) {
	t.Valid += other.Valid
	t.Invalid += other.Invalid
	t.Unchecked += other.Unchecked
	t.Warn(other.Warnings...)
	for reason, count := range other.reasons {
		t.countReason(reason, count)
	}
	for _, c := range other.counts {
		c.File, c.latest = file, t.Invalid
		t.count(&c)
	}
}

// Reasons returns the records that [Tally.Refuse] counted under each reason, the commonest first.
func (t *Tally) Reasons() []Count {
	var counts []Count
	for _, reason := range slices.Sorted(maps.Keys(t.reasons)) {
		counts = append(counts, Count{Code: reason, Records: t.reasons[reason]})
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return cmp.Compare(b.Records, a.Records) })
	return counts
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
