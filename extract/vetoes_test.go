package extract

import (
	"slices"
	"testing"

	"github.com/agentcast/agentcast/validator"
)

func TestEachVetoHasItsExamples(t *testing.T) {
	list := validator.MustCompile(`"any[]"`)
	all := vetoes
	defer func() { vetoes = all }()
	for i, v := range all {
		vetoes = all
		if result, err := Cast(v.example, list); err == nil {
			t.Errorf("%q gives %s", v.example, result.Value)
		}
		if _, err := Cast(v.counterexample, list); err != nil {
			t.Errorf("%q is refused: %v", v.counterexample, err)
		}
		vetoes = slices.Delete(slices.Clone(all), i, i+1)
		if _, err := Cast(v.example, list); err != nil {
			t.Errorf("%q is refused even without its veto: %v", v.example, err)
		}
	}
}
