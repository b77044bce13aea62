// Package extract finds the JSON in a language model's reply. [JSON] takes it
// as it is; [Cast] also repairs it, aligns it to a shape and validates it, and
// refuses rather than guess. docs/casting.md gives the rules.
package extract

import (
	"context"
	"encoding/json"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// A Source says where in the reply a value stood.
type Source string

// The sources.
const (
	Whole             Source = "whole"
	FencedJSON        Source = "fenced_json"
	FencedPlain       Source = "fenced_plain"
	BalancedSubstring Source = "balanced_substring"
)

// A Repair is one change to what the model wrote. docs/casting.md lists the codes.
type Repair struct {
	Code string `json:"code"`
	// Path is the JSON Pointer of the changed value.
	Path string `json:"path"`
}

// A Result is a value that was found.
type Result struct {
	// Value is compact, with the key order and the digits of the reply.
	Value    json.RawMessage
	Source   Source
	Repairs  []Repair
	Warnings []string
}

// JSON returns the JSON in text: the whole text, or else the first fence labelled
// json or not at all, or else the longest object or array. It skips reasoning,
// and never returns a part of cut-off or broken JSON.
//
// The error is a [*Refusal] if there is none, or tells of a limit.
func JSON(text string) (Result, error) { return pick(text, false) }

// Repaired is [JSON], and also takes JSON whose syntax can be repaired in only one way.
func Repaired(text string) (Result, error) { return pick(text, true) }

func pick(text string, repair bool) (result Result, err error) {
	defer limit.Catch(&err)
	var best, broken *candidate
	f := newFinder(context.Background(), text, repair)
	for c := range f.candidates {
		switch {
		case c == nil: // all so far was reasoning
			best, broken = nil, nil
		case c.Failure.Problem == lenient.Limit:
			return Result{}, c.Failure.Limit
		case !c.strict && (!repair || c.Failure.Problem != 0):
			if broken == nil || c.size() > broken.size() || c.Failure.Problem == lenient.CutOff {
				broken = c
			}
		case c.source == BalancedSubstring && jsontree.KindAt(text, c.start)&jsontree.Container == 0: // only casting takes such a scalar
		case best == nil || best.source == BalancedSubstring && (c.source != BalancedSubstring || c.size() > best.size()):
			best = c
		}
	}
	switch {
	case best == nil && broken == nil:
		return Result{}, noJSON(f.unfinishedReasoning)
	case best == nil:
		return Result{}, broken.refusal(text)
	}
	if result, err = best.result(text, repair); broken != nil && (broken.size() > best.size() || broken.Failure.Problem == lenient.CutOff) {
		result.Warnings = append(result.Warnings, "the text also holds JSON that was passed over: "+broken.refusal(text).Message)
	}
	return result, err
}

func (c *candidate) result(text string, repair bool) (result Result, err error) {
	result.Source = c.source
	if !repair || c.strict && !jsontree.HasRepeatedKey(text[c.start:c.end]) {
		result.Value, err = jsontree.Compact(text[c.start:c.end])
		return result, err
	}
	if c.read(text); c.Failure.Problem == lenient.Limit {
		return Result{}, c.Failure.Limit
	}
	if c.Conflict != nil {
		result.Warnings = []string{c.Conflict.Subject() + " is given twice with different values; the last is kept"}
	}
	result.Value, result.Repairs = c.Value.Append(nil), repairsOf(c.Fixes)
	return result, nil
}

func repairsOf(fixes []lenient.Fix) []Repair {
	repairs := make([]Repair, len(fixes))
	for i, fix := range fixes {
		repairs[i] = Repair(fix)
	}
	return repairs
}
