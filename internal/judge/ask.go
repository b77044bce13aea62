package judge

import (
	"errors"
	"math/bits"
	"sync/atomic"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// questionCost is the steps of one question to the library, beyond those for its numbers and its enum.
const questionCost = 2500

// asked is what the questions about one node leave for the next.
type asked struct {
	question atomic.Pointer[jsonschema.Schema]
	// wrongKinds holds the answer for each kind that the type keyword excludes.
	wrongKinds [6]atomic.Pointer[Fault]
}

// Matches says how a string has fared under the two keywords that the library leaves to our engines.
type Matches struct{ Format, Pattern bool }

// AskKind returns what the library says of a kind that n's type keyword excludes.
// The answer holds nothing of the value, so it is asked for once, and is not charged for.
func (j *Judge) AskKind(n *schema.Node, kind jsontree.Kind) Fault {
	remembered := &j.asked[n.ID].wrongKinds[bits.TrailingZeros8(uint8(kind))]
	if known := remembered.Load(); known != nil {
		return *known
	}
	fault := j.ask(nil, n, &jsontree.Value{Kind: kind, Text: "0"}, Matches{true, true})[0]
	remembered.Store(&fault)
	return fault
}

// Ask appends what the library finds wrong with v under n's own keywords.
// A list or an object must be one that fails by its enum, and need only be the beginning of itself.
func (j *Judge) Ask(faults []Fault, n *schema.Node, v *jsontree.Value, matches Matches, budget *limit.Budget) []Fault {
	budget.Spend(questionCost + j.valueCost(n, v))
	return j.ask(faults, n, v, matches)
}

func (j *Judge) ask(faults []Fault, n *schema.Node, v *jsontree.Value, matches Matches) []Fault {
	question := j.question(n, matches)
	failure, _ := errors.AsType[*jsonschema.ValidationError](question.Validate(v.Decoded()))
	if failure == nil {
		return faults
	}
	for _, cause := range failure.Causes {
		faults = append(faults, word(cause.ErrorKind, n, v))
	}
	return faults
}

// question returns the schema to ask with. The usual one of each node is made only once.
func (j *Judge) question(n *schema.Node, matches Matches) *jsonschema.Schema {
	if !matches.Format || !matches.Pattern {
		return ownKeywords(j.schemas[n.ID], n, matches)
	}
	usual := &j.asked[n.ID].question
	if usual.Load() == nil {
		usual.Store(ownKeywords(j.schemas[n.ID], n, matches))
	}
	return usual.Load()
}

// valueCost estimates the steps that the library's exact arithmetic and its search of an enum take.
func (j *Judge) valueCost(n *schema.Node, v *jsontree.Value) int {
	const compareCost = 20
	one := compareCost + len(v.Text)
	if v.Kind == jsontree.Number {
		one = numberCost(v.Text)
	}
	cost := one * (2 + len(n.Bounds))
	if n.Enum == nil {
		return cost
	}
	for _, value := range n.Enum.Values {
		cost += compareCost
		if value.Kind == jsontree.Number && v.Kind == jsontree.Number {
			cost += one + numberCost(value.Text)
		}
	}
	return cost
}

// ownKeywords returns s with only the keywords that need no other schema.
func ownKeywords(s *jsonschema.Schema, n *schema.Node, matches Matches) *jsonschema.Schema {
	own := &jsonschema.Schema{
		Location: s.Location, DraftVersion: s.DraftVersion, Bool: s.Bool, Types: s.Types, Const: s.Const, Enum: s.Enum,
		MinLength: s.MinLength, MaxLength: s.MaxLength, MultipleOf: s.MultipleOf,
		Minimum: s.Minimum, Maximum: s.Maximum, ExclusiveMinimum: s.ExclusiveMinimum, ExclusiveMaximum: s.ExclusiveMaximum,
	}
	if !matches.Format {
		own.Format = &jsonschema.Format{Name: n.Format, Validate: refuseStrings}
	}
	if !matches.Pattern {
		own.Pattern = unmatched(s.Pattern.String())
	}
	return own
}

var errFormat = errors.New("wrong format")

func refuseStrings(v any) error {
	if _, isString := v.(string); isString {
		return errFormat
	}
	return nil
}

// unmatched stands for a pattern that the string in question is known not to match.
type unmatched string

func (u unmatched) String() string          { return string(u) }
func (u unmatched) MatchString(string) bool { return false }
