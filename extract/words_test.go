package extract_test

import (
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/extract/internal/words"
	"github.com/agentcast/agentcast/validator"
)

// TestWordsNeverSelect empties each list of words in turn, and then all. A reply may
// then be refused, or no longer be, but one that still has a value must have the same.
func TestWordsNeverSelect(t *testing.T) {
	type accepted struct {
		text  string
		shape *validator.Validator
		value []byte
	}
	var replies []accepted
	add := func(shape, text string) {
		v := validator.MustCompile(shape)
		if result, err := extract.Cast(text, v); err == nil {
			replies = append(replies, accepted{text, v, result.Value})
		}
	}
	for _, c := range replyCases(t) {
		add(string(c.Shape), c.Text)
	}
	for _, c := range castCases {
		add(c[0], c[1])
	}
	check := func(lists words.List) (refused int) {
		defer words.Without(lists)()
		for _, reply := range replies {
			result, err := extract.Cast(reply.text, reply.shape)
			if err != nil {
				refused++
			} else if !equalJSON(result.Value, reply.value) {
				t.Errorf("without the lists %#x, %q gives %s, not %s", lists, reply.text, result.Value, reply.value)
			}
		}
		return refused
	}
	for list := words.List(1); list < words.All; list <<= 1 {
		check(list)
	}
	if check(words.All) == 0 {
		t.Error("the corrections did not miss their words, so the lists were not emptied")
	}
}
