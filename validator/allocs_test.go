//go:build !race

package validator

import (
	"strings"
	"testing"

	"github.com/agentcast/agentcast/internal/fixture"
)

// The race detector makes sync.Pool drop items, so this test is left out under it.
func TestValidValuesAllocateNothing(t *testing.T) {
	for seed := range uint64(300) {
		g := fixture.NewGenerator(seed)
		spec, root := g.Shape()
		value, _ := g.Value(root, fixture.Form{})
		v, data := MustCompile(spec), value.Append(nil)
		if allocs := testing.AllocsPerRun(10, func() { _ = v.Validate(data) }); allocs > 0 {
			t.Fatalf("spec %s, value %s: %v allocations", spec, data, allocs)
		}
	}
}

func allocatesNothing(t *testing.T, v *Validator, value string) {
	t.Helper()
	data := []byte(value)
	if v.Validate(data) != nil {
		return
	}
	if allocs := testing.AllocsPerRun(3, func() { _ = v.Validate(data) }); allocs > 0 {
		t.Fatalf("schema %.1000s, value %.1000s: %v allocations", v, data, allocs)
	}
}

func TestValidValuesAllocateNothingUnderAnyKeyword(t *testing.T) {
	for seed := range uint64(500) {
		g := fixture.NewGenerator(seed)
		v, _ := CompileSchema([]byte(g.Schema()))
		for range 10 {
			allocatesNothing(t, v, g.AnyValue(3).String())
		}
	}
	samplesAllocateNothing(t, fixture.Generated(t))
}

func TestValidValuesAllocateNothingUnderRealSchemas(t *testing.T) {
	samplesAllocateNothing(t, fixture.SchemaStore(t))
}

func samplesAllocateNothing(t *testing.T, samples []fixture.Sample) {
	for _, sample := range samples {
		v, _ := CompileSchema(sample.Schema)
		if strings.Contains(v.String(), `"format":"regex"`) { // the one check that allocates
			v, _ = v.WithFormats(NoFormats)
		}
		for _, value := range sample.Values {
			allocatesNothing(t, v, value)
		}
	}
}
