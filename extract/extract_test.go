package extract_test

import (
	"errors"
	"testing"

	"github.com/agentcast/agentcast/extract"
)

// outcome returns the value, or the reason for refusing it.
func outcome(result extract.Result, err error) string {
	if refusal, ok := errors.AsType[*extract.Refusal](err); ok {
		return string(refusal.Reason)
	}
	if err != nil {
		return err.Error()
	}
	return string(result.Value)
}

var plainCases = []struct {
	text, want string
	source     extract.Source
}{
	{"```\n[1]\n```\n```json\n{\"longer\": 2}\n```", `[1]`, extract.FencedPlain},
	{"```json\n{\"a\": 1\n```\nFixed:\n```json\n{\"a\": 2}\n```", `{"a":2}`, extract.FencedJSON},
	{"```bash\nls\n```\n{\"a\": 1}\n```bash\nls\n```", `{"a":1}`, extract.BalancedSubstring},
	{"\x1b[32m{\"a\": 1}\x1b[0m", `{"a":1}`, extract.BalancedSubstring},
	{"```null```", `null`, extract.FencedPlain},
	{`in [0, 5) we get {"a": 1}`, `{"a":1}`, extract.BalancedSubstring},
	{`the marker "W [" is ours: {"a": 1}`, `{"a":1}`, extract.BalancedSubstring},
	{`{"a": "5" tall} then {"b": 1}`, `{"b":1}`, extract.BalancedSubstring},
	{`{{"a": 1}} [[wiki]]`, `{"a":1}`, extract.BalancedSubstring},
	{`{"a": 1} and {"b": [2, 3, 4`, `{"a":1}`, extract.BalancedSubstring},
	{"draft {\"a\": \"unfinished\n</think>\n{\"a\": 2}", `{"a":2}`, extract.BalancedSubstring},
	{"The `<think>` tag leaks: {\"a\": 1}", `{"a":1}`, extract.BalancedSubstring},
	{`so {"a": "<think>", "b": "</think>"}`, `{"a":"<think>","b":"</think>"}`, extract.BalancedSubstring},
	{`{'a': '}', 'b': {"c": 1}}`, "syntax", ""},
	{`{"a": "5" x", "b": "}", "c": {"d": 1}}`, "syntax", ""},
	{`{"r": [0, 5), "c": {"d": 1}}`, "syntax", ""},
	{`{"a": 1), "c": {"d": 1}}`, "syntax", ""},
	{"{ // note }\n\"c\": {\"d\": 1} x", "syntax", ""},
	{`[{"a": 1}, {"a": 2}`, "truncated", ""},
	{`{"a": "\frac{1}{2} \times 3"}`, `{"a":"\frac{1}{2} \times 3"}`, extract.Whole},
	{`See build [5e10234]. {"a": 2}`, `{"a":2}`, extract.BalancedSubstring},
	{`<x:think>{"draft": 1}</x:think>{"a": 2}`, `{"a":2}`, extract.BalancedSubstring},
	{`<think>{"a": 1}`, "no_json", ""},
	{`<think>a</think> 42`, "no_json", ""},
}

func TestJSON(t *testing.T) {
	for _, c := range plainCases {
		result, err := extract.JSON(c.text)
		if got := outcome(result, err); got != c.want || result.Source != c.source {
			t.Errorf("%q: got %s from %q, want %s from %q", c.text, got, result.Source, c.want, c.source)
		}
	}
}
