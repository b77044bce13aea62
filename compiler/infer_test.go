package compiler_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/validator"
)

// inferred returns the validator of the samples' shape, which each of them must pass.
func inferred(t *testing.T, samples []string) *validator.Validator {
	t.Helper()
	var in compiler.Inferrer
	for _, sample := range samples {
		if err := in.Add([]byte(sample)); err != nil {
			t.Fatal(err)
		}
	}
	text, err := in.Shape()
	if err != nil {
		t.Fatal(err)
	}
	v, err := validator.Compile([]byte(text))
	if err != nil {
		t.Fatalf("%.2000s: %v", text, err)
	}
	for _, sample := range samples {
		if err := v.Validate([]byte(sample)); err != nil {
			t.Fatalf("%.2000s refuses %.500s: %v", text, sample, err)
		}
	}
	return v
}

// cycled returns samples that take the templates in turn, with their own number for each N.
func cycled(count int, templates ...string) []string {
	samples := make([]string, count)
	for i := range samples {
		samples[i] = strings.ReplaceAll(templates[i%len(templates)], "N", fmt.Sprint(i))
	}
	return samples
}

func TestWhatIsInferred(t *testing.T) {
	for want, samples := range map[string][]string{
		`{"a":"integer","b":"number|null","c":"boolean?"}`:                                   {`{"a":1,"b":1}`, `{"a":2,"b":null,"c":true}`, `{"a":3,"b":1.5}`},
		`{"a":"date","b":"email","c":"uri","d":"string","e":"array"}`:                        {`{"a":"2024-02-29","b":"a@b.co","c":"https://a.b","d":"note:hi","e":[]}`},
		`{"a":"'x'|'y'","b":"string"}`:                                                       cycled(12, `{"a":"x","b":"bN"}`, `{"a":"y","b":"bN"}`),
		`{"a":"string"}`:                                                                     cycled(4, `{"a":"x"}`, `{"a":"y"}`),
		`{"by":"map<integer>"}`:                                                              cycled(3000, `{"by":{"userN":N}}`),
		`{"day":"map<number>"}`:                                                              {`{"day":{"2024-01-01":1.5,"2024-01-02":2}}`},
		`{"$root":"{type: 'a', x: integer}|{type: 'b', y: boolean}"}`:                        cycled(4, `{"type":"a","x":N}`, `{"type":"b","y":true}`),
		`{"$root":"{id: string, s: 'a'|'c', x: integer}|{id: string, s: 'b'}"}`:              cycled(300, `{"id":"iN","s":"a","x":N}`, `{"id":"iN","s":"b"}`, `{"id":"iN","s":"c","x":N}`),
		`{"$root":"{ok: true, v: integer}|{ok: false, why: string}"}`:                        cycled(40, `{"ok":true,"v":N}`, `{"ok":false,"why":"wN"}`),
		`{"$root":"OkTrue|{ok: false}","$defs":{"OkTrue":{"ok":"true","v":"integer|null"}}}`: cycled(60, `{"ok":true,"v":N}`, `{"ok":false}`, `{"ok":true,"v":null}`),
		`{"s":"'a'|'b'","x":"integer?"}`:                                                     cycled(60, `{"s":"a","x":N}`, `{"s":"b"}`, `{"s":"a"}`, `{"s":"b","x":N}`),
		`[{"a":"(string|integer)[]"}]`:                                                       {`[{"a":[1,"x"]},{"a":[]}]`},
	} {
		if got := inferred(t, samples); got.String() != want || got.Warnings() != nil {
			t.Errorf(" got %s %q\nwant %s", got, got.Warnings(), want)
		}
	}
}

func TestAKeyThatDecidesNothingIsNoTag(t *testing.T) {
	for seed := range uint64(fixture.Rounds(100)) {
		g := fixture.NewGenerator(seed)
		samples := make([]string, 100)
		for i := range samples {
			value := []string{"1", `"a b c d"`, "null"}[g.IntN(3)]
			samples[i] = fmt.Sprintf(`{"user":"u%d","n":%s}`, g.IntN(20), value)
		}
		if got, want := inferred(t, samples).String(), `{"user":"string","n":"string|integer|null"}`; got != want {
			t.Fatalf("seed %d: got %s", seed, got)
		}
	}
}

func TestMapsAmongFewObjects(t *testing.T) {
	object := func(keys, value string) string {
		var members []string
		for _, key := range keys {
			members = append(members, fmt.Sprintf(`"%c":%s`, key, value))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	wide := object("abcdefghijklmnopqrstuvwxyzABCD", "1")
	for _, row := range []struct {
		samples []string
		isMap   bool
	}{
		{[]string{wide}, true},
		{[]string{wide, wide}, false},
		{[]string{object("abcdef", `{"x":1,"y":2}`)}, true},
		{[]string{object("abcde", `{"x":1,"y":2}`)}, false},
		{[]string{object("abcdef", `{"on":true}`)}, false},
	} {
		if got := inferred(t, row.samples).String(); strings.Contains(got, "map<") != row.isMap {
			t.Errorf("%s gave %s", row.samples, got)
		}
	}
}

func TestAnInferredShapePassesItsSamples(t *testing.T) {
	for seed := range uint64(fixture.Rounds(150)) {
		g := fixture.NewGenerator(seed)
		_, root := g.Shape()
		var typed, mixed []string
		for range 1 + g.IntN(100) {
			value, _ := g.Value(root, fixture.Form{})
			typed = append(typed, value.String())
			mixed = append(mixed, g.Mutate(value).String(), g.AnyValue(3).String())
		}
		inferred(t, typed)
		inferred(t, mixed)
	}
}

func TestInferringFromRealValues(t *testing.T) {
	for name, samples := range map[string]func(testing.TB) []fixture.Sample{"generated": fixture.Generated, "schemastore": fixture.SchemaStore} {
		t.Run(name, func(t *testing.T) {
			for _, sample := range samples(t) {
				inferred(t, sample.Values)
			}
		})
	}
}

func TestInferringFromAwkwardSamples(t *testing.T) {
	inferred(t, []string{strings.Repeat(`{"a":[`, 250) + strings.Repeat("]}", 250)})
	inferred(t, []string{`{"$root":1,"$closed":true,"a?":{"b":1},"":[{"type":"x"}],"a":1,"a":"twice"}`, `{"` + strings.Repeat("k", 1<<20) + `":1}`})
	inferred(t, []string{`{"$root":{"a":1},"$defs":{"a?":[{"'\\":1}]},"readonly":1,"//":1}`})
}

func TestInferringKeepsItsMemoryBounded(t *testing.T) {
	// Each sample has a path of its own, and no object has keys enough to be taken for a map.
	samples := make([]string, 120_000)
	for i := range samples {
		samples[i] = fmt.Sprintf(`{"a%c":{"b%c":{"c%c":{"d":{"e":[%d]}}}}}`, 'Ā'+i%50, 'Ā'+i/50%50, 'Ā'+i/2500, i)
	}
	var in compiler.Inferrer
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	for _, sample := range samples {
		if err := in.Add([]byte(sample)); err != nil {
			t.Fatal(err)
		}
	}
	runtime.GC()
	runtime.ReadMemStats(&after)
	text, err := in.Shape()
	if err != nil || after.HeapAlloc > before.HeapAlloc+64<<20 || validator.MustCompile(text).Validate([]byte(samples[0])) != nil {
		t.Errorf("%d bytes are held for %.500s, %v", after.HeapAlloc-before.HeapAlloc, text, err)
	}
}

func BenchmarkInfer(b *testing.B) {
	_, records := fixture.Workload(b, "nested")
	var in compiler.Inferrer
	for i := 0; b.Loop(); i++ {
		if err := in.Add(records[i%len(records)]); err != nil {
			b.Fatal(err)
		}
	}
}

func ExampleInfer() {
	shape, _ := compiler.Infer([]byte(`{"id": 1, "born": "1815-12-10"}`), []byte(`{"id": 2, "born": null, "tags": ["a"]}`))
	fmt.Println(shape)
	// Output:
	// {
	//   "id": "integer",
	//   "born": "date|null",
	//   "tags": "string[]?"
	// }
}

func ExampleInferrer() {
	var in compiler.Inferrer
	for line := range strings.Lines("[1, 2]\n[1,\n[2.5]") {
		if err := in.Add([]byte(line)); err != nil {
			fmt.Println("skipped:", strings.TrimSpace(line))
		}
	}
	shape, _ := in.Shape()
	fmt.Println(shape)
	// Output:
	// skipped: [1,
	// {
	//   "$root": "number[]"
	// }
}
