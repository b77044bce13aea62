package validator_test

import (
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/validator"
)

func TestZeroValuesGiveErrors(t *testing.T) {
	for _, v := range []*validator.Validator{nil, {}} {
		_, _, schemaErr := v.Schema("")
		_, formatsErr := v.WithFormats(validator.LooseFormats)
		if v.Validate([]byte("1")) == nil || schemaErr == nil || formatsErr == nil || v.String() != "" || v.Warnings() != nil {
			t.Errorf("%#v works", v)
		}
	}
	for _, cache := range []*validator.Cache{nil, {}} {
		if _, err := cache.Compile([]byte("{}")); err == nil || cache.Stats().Misses != 0 {
			t.Errorf("a cache that was not made works")
		}
	}
	for _, refs := range []*validator.Refs{nil, {}} {
		_, fileErr := refs.CompileFile("a.json")
		_, err := validator.NewCache(1).CompileSchemaWith(refs, []byte("{}"))
		if fileErr == nil || err != nil {
			t.Errorf("no files: got %v and %v", fileErr, err)
		}
	}
	//nolint:staticcheck // the nil context is what is tested
	if err := validator.MustCompile("any").ValidateContext(nil, []byte("1")); err == nil {
		t.Error("a nil context works")
	}
}

func TestOverwritingAPlanChangesNoValidator(t *testing.T) {
	v, other := validator.MustCompile("integer"), validator.MustCompile("string")
	*v.Plan() = *other.Plan()
	if result, err := extract.Cast(`"5"`, v); err != nil || string(result.Value) != "5" {
		t.Errorf("got %s, %v", result.Value, err)
	}
}
