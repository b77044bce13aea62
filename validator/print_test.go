package validator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/validator"
)

// reparsed returns the validator of a printed shape, and whether that has all of v's rules.
func reparsed(t *testing.T, v *validator.Validator) (printed *validator.Validator, isExact bool) {
	t.Helper()
	text, notes, err := v.ShapeText()
	if err != nil {
		t.Fatalf("%.2000s: %v", v, err)
	}
	return validator.MustCompile(text), len(notes) == 0
}

// keepsVerdicts wants the printed shape to take what v takes and, if it has no notes, nothing else.
func keepsVerdicts(t *testing.T, v *validator.Validator, values []string) (isExact bool) {
	t.Helper()
	printed, isExact := reparsed(t, v)
	for _, value := range values {
		before, after := v.Validate([]byte(value)) == nil, printed.Validate([]byte(value)) == nil
		if before != after && (before || isExact) {
			t.Fatalf("%.4000s\nprinted as %.2000s\n%.500s was valid: %v", v, printed, value, before)
		}
	}
	return isExact
}

func schemaOf(t *testing.T, text string) *validator.Validator {
	t.Helper()
	v, err := validator.CompileSchema([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestAPrintedShapeKeepsTheVerdictsOfAShape(t *testing.T) {
	for seed := range uint64(fixture.Rounds(500)) {
		g := fixture.NewGenerator(seed)
		spec, root := g.Shape()
		var values []string
		for range 10 {
			value, _ := g.Value(root, fixture.Form{})
			values = append(values, value.String(), g.Mutate(value).String(), g.MutateOne(value).String())
		}
		if !keepsVerdicts(t, validator.MustCompile(spec), values) {
			t.Fatalf("%s lost a rule", spec)
		}
	}
}

func TestAPrintedShapeTakesWhatASchemaTakes(t *testing.T) {
	for seed := range uint64(fixture.Rounds(1500)) {
		g := fixture.NewGenerator(seed)
		v, err := validator.CompileSchema([]byte(g.Schema()))
		if err != nil { // a cycle that consumes no input
			continue
		}
		values := make([]string, 40)
		for i := range values {
			values[i] = g.AnyValue(3).String()
		}
		keepsVerdicts(t, v, values)
		if v.Prompt() == "" {
			t.Fatalf("%s has no prompt", v)
		}
	}
}

func TestPrintingRealSchemas(t *testing.T) {
	fixture.OnlyIfLong(t)
	for name, samples := range map[string]func(testing.TB) []fixture.Sample{"generated": fixture.Generated, "schemastore": fixture.SchemaStore} {
		t.Run(name, func(t *testing.T) {
			for _, sample := range samples(t) {
				keepsVerdicts(t, schemaOf(t, string(sample.Schema)), sample.Values)
			}
		})
	}
}

func TestThePromptOfALargerSchemaIsHalfItsLength(t *testing.T) {
	for _, sample := range fixture.Generated(t) {
		v := schemaOf(t, string(sample.Schema))
		if length := len(v.String()); length > 550 && 2*len(v.Prompt()) > length {
			t.Errorf("%s has %d bytes, and its prompt %d", sample.Name, length, len(v.Prompt()))
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	for _, text := range []string{"a */ b: 1, /* c", "line\nx: number\u2028y", `'"\`, ": any} #", "$root", "$closed", "is it?", "a/b[^]"} {
		quoted := jsontree.Quote(text)
		field := fmt.Sprintf(`{"enum":[%s,1],"description":%[1]s,"default":%[1]s}`, quoted)
		v := schemaOf(t, fmt.Sprintf(`{"type":"object","required":[%s],"description":%[1]s,"properties":{%[1]s:
			{"type":"object","properties":{%[1]s:%s},"additionalProperties":{"type":"array","items":%[2]s}}}}`, quoted, field))
		values := []string{"{}", fmt.Sprintf(`{%s:{%[1]s:%[1]s,"z":[%[1]s]}}`, quoted), fmt.Sprintf(`{%s:{%[1]s:2}}`, quoted), fmt.Sprintf(`{%s:{"z":1}}`, quoted)}
		if !keepsVerdicts(t, v, values) {
			t.Errorf("%q lost a rule", text)
		}
		// The request, two opening braces, two members and two closing braces.
		if prompt := v.Prompt(); strings.Count(prompt, "\n") != 6 {
			t.Errorf("%q broke a line of %s", text, prompt)
		}
	}
}

func TestThePromptSaysWhatTheSchemaDoes(t *testing.T) {
	for _, row := range [][2]string{
		// Texts that would end a block comment, and runs of spaces, stay as they are.
		{`{"type":"string","pattern":"^a/.*","description":"such as a/**/*.ts"}`, `string // such as a/**/*.ts; matches /^a\/.*/`},
		{`{"type":["string","number"],"pattern":"a*"}`, `string (matches /a*/) | number`},
		{`{"properties":{"a":{"type":"string","default":"*/*"}}}`, "{\n a?: string // default \"*/*\"\n}"},
		{`{"type":"string","pattern":"a  b\n","not":{"const":"a  b"}}`, `string // matches /a  b\n/; must not be "a  b"`},
		// A type beside other nodes is left out only if they show it.
		{`{"type":"integer","anyOf":[{"type":"number"},{"const":1}]}`, `integer & (number | 1)`},
		{`{"type":"string","allOf":[{"type":["string","null"]}]}`, `(string | null) & string`},
		{`{"type":"object","anyOf":[{"required":["a"]},{"required":["b"]}]}`, `{a: any} | {b: any}`},
		{`{"prefixItems":[{"type":"string"},{"type":"null"}],"maxItems":1}`, `[string?]`},
		{`{"prefixItems":[{"type":"string"}],"items":{"minimum":0}}`, `[string?, ...number[]] // each further item: >= 0`},
		{`{"type":"number","if":{"const":0},"else":{"minimum":5}}`, `number // unless it is 0 it must also be number (>= 5)`},
	} {
		_, got, _ := strings.Cut(schemaOf(t, row[0]).Prompt(), "\n")
		if got != row[1] {
			t.Errorf("%s:\n got %s\nwant %s", row[0], got, row[1])
		}
	}
}

func TestPrintedShapes(t *testing.T) {
	for _, row := range [][2]string{
		{`{"type":"array","items":{"type":"string","format":"email","pattern":"m$"}}`, `{"$root":"(email & /m$/)[]"}`},
		{`{"type":"object","propertyNames":{"format":"email","pattern":"m$"}}`, `{"$root":"object"}`},
		{`{"type":"string","description":"such as a/**/*.ts"}`, `{"$root":"string # such as a/**/*.ts"}`},
	} {
		if got, _ := reparsed(t, schemaOf(t, row[0])); got.String() != row[1] {
			t.Errorf("%s:\n got %s\nwant %s", row[0], got, row[1])
		}
	}
}

func TestPrintingIsLinearWhenReferencesDouble(t *testing.T) {
	const levels = 60
	defs := []string{fmt.Sprintf(`"d%d":{"type":"string"}`, levels)}
	for i := range levels {
		defs = append(defs, fmt.Sprintf(`"d%d":{"type":"object","properties":{"a":{"$ref":"#/$defs/d%d"},"b":{"$ref":"#/$defs/d%[2]d","minProperties":1}}}`, i, i+1))
	}
	v := schemaOf(t, `{"$ref":"#/$defs/d0","$defs":{`+strings.Join(defs, ",")+`}}`)
	text, _, err := v.ShapeText()
	if longest := 2 * len(v.String()); err != nil || len(text) > longest || len(v.Prompt()) > longest {
		t.Errorf("got %d and %d bytes, %v", len(text), len(v.Prompt()), err)
	}
}

func TestEachLostRuleHasANote(t *testing.T) {
	v := schemaOf(t, `{"type":"object","required":["b"],"properties":{"a":{"type":"number","multipleOf":2},
		"b":{"type":"string","format":"ipv4","default":"192.0.2.1"},"c":{"type":"string","default":null}}}`)
	_, notes, _ := v.ShapeText()
	var got []string
	for _, note := range notes {
		got = append(got, note.String())
	}
	want := []string{
		"field 'a': a shape cannot say multipleOf: 2",
		`field 'b': the default "192.0.2.1" is left out, since it would make the field optional`,
		"field 'b': a shape cannot say the format ipv4",
		"field 'c': the default null is left out, since it does not fit the type",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func ExampleValidator_Prompt() {
	fmt.Println(validator.MustCompile(`{"name": "string # as written", "age": "integer(0..150)?"}`).Prompt())
	// Output:
	// Respond with ONLY valid JSON of this type:
	// {
	//  name: string // as written
	//  age?: integer // >= 0, <= 150
	// }
}

func ExampleValidator_ShapeText() {
	v, _ := validator.CompileSchema([]byte(`{"type": "object", "properties": {"tip": {"type": "number", "minimum": 0, "multipleOf": 0.5}}}`))
	text, notes, _ := v.ShapeText()
	fmt.Println(text, notes)
	// Output:
	// {
	//   "tip": "number(0..)?"
	// } [field 'tip': a shape cannot say multipleOf: 0.5]
}
