package compiler_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/validator"
)

var dialects = []compiler.Dialect{compiler.Draft2020, compiler.Draft07, compiler.OpenAPI30, compiler.OpenAI, compiler.Anthropic, compiler.Gemini}

func export(spec string, d compiler.Dialect) (string, []compiler.Note, error) {
	shape, err := compiler.Compile([]byte(spec))
	if err != nil {
		return "", nil, err
	}
	schema, notes, err := shape.Schema(d)
	return string(schema), notes, err
}

var spellings = map[string]string{
	" STR ": "string", "Int|FLOAT": "integer|number", "bool | None": "boolean|null", "list": "array", "dict": "object", "DateTime": "date-time", "URL": "uri",
	"Array<int>": "integer[]", "List[str]": "string[]", "list[]": "array[]", "Record< string , bool >": "map<boolean>", "dict[str,int]": "map<integer>",
	"map<any>": "object", "string|any": "any", "('a'|null)|'a'|\"b\"": "'a'|'b'|null", "True": "true", "string( > 0 , < 4 )": "string(1..3)",
	"number(>=1)": "number(1..)", "{a?: int; 'b': str?,}": `{"a":"integer?","b":"string?"}`, `"string[]"`: `["string"]`, `'it\'s'`: `"\"it's\""`,
	"\uFEFF{\"a\":\r\n\"string\"}\n": `{"a":"string"}`, `"{\"a\":\"string\"}"`: `{"a":"string"}`, "1|1.0": "1",
}

func TestSpellingsOfOneShape(t *testing.T) {
	for spelling, plain := range spellings {
		got, _, err := export(spelling, "")
		if want, _, _ := export(plain, ""); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", spelling, got, err, want)
		}
	}
}

var badShapes = map[string]string{
	`{"name":"strng"}`:                         `field 'name', at position 1: unknown type "strng"; did you mean "string"?`,
	`{"a":[{"level":"low|high|null"}]}`:        `field 'a[].level', at position 1: unknown type "low"; for a choice of texts, quote them: 'low'|'high'|null`,
	`{"a":"nul|string"}`:                       `field 'a', at position 1: unknown type "nul"; did you mean "null"?`,
	`{"a":"The title of it"}`:                  `field 'a', at position 1: unknown type "The"; put a type first and a description after "#", as in "string # the title"`,
	`{"$defs":{"Node":{}},"a":"node[]"}`:       `field 'a', at position 1: unknown type "node"; did you mean "Node"?`,
	`{"pick":["a","b"]}`:                       `field 'pick': a list holds exactly one shape, such as ["string"]; for a choice write "'a'|'b'"`,
	`{"a":[]}`:                                 `field 'a': a list holds exactly one shape, such as ["string"]; for a list of anything write "array"`,
	`{"a":"string(5)"}`:                        `field 'a', at position 9: bounds are a range; write (5..5) for exactly 5, (5..) for at least, or (..5) for at most`,
	`{"a":"integer(>1,<2)"}`:                   `field 'a', at position 8: the range (>1,<2) is empty; put the lower bound first, and leave room for a value`,
	`{"a":"string(0.5..)"}`:                    `field 'a', at position 7: a length is a whole number from 0 to 2147483647`,
	`{"a":"boolean(1..)"}`:                     `field 'a', at position 8: bounds apply to a number, a string or a list; put them right after it, as in string(1..5)|null`,
	`{"a":"string?|null"}`:                     `field 'a', at position 8: "?" ends the type; write it last, as in "string|null?"`,
	`["string?"]`:                              `field '[]': only a field can be optional; remove the "?", or write "|null" to allow null`,
	`{"a":"string","a":"number"}`:              `field 'a': duplicate key; keep one of the two`,
	`{"a":"string","a?":{}}`:                   `field 'a': duplicate key, once with "?" and once without; keep one of the two`,
	`{"a":"/a/i"}`:                             `field 'a', at position 4: a pattern takes no flags after it; to ignore case start it with (?i), and write a slash inside it as \/`,
	`{"a":"map"}`:                              `field 'a', at position 4: a map needs the type of its values; write it as in map<string>`,
	`{"a":5}`:                                  `field 'a': 5 is not a shape; write a type in quotes: "number", or "5" for exactly that value`,
	`{"$defs":{"A":"B|null","B":"A"}}`:         `field '$defs.A': the cycle A -> B -> A consumes no input; put the reference inside a field or a list`,
	`{"a":{"$root":"string"}}`:                 `field 'a.$root': is allowed only at the root of the shape`,
	`{"$root":"string","a":"string"}`:          `field 'a': a shape with "$root" has no fields of its own; move this one into "$root"`,
	`{"enum":[1,2]}`:                           `field 'enum': a list holds exactly one shape, such as ["string"]; for a choice write "1|2"; this looks like JSON Schema, not a shape; pass it as ` + "`schema`",
	`{"$closed":"true"}`:                       `field '$closed': must be true or false, without quotes`,
	`{"name": "string",}`:                      `not valid JSON: unexpected character '}' at line 1, column 19`,
	"// people\n{\n\"a\": \"int\"\n\"b\": {}}": `not valid JSON: unexpected character '"' at line 4, column 1`,
	`{'name': 'string'}`:                       `not valid JSON: unexpected character '\'' at line 1, column 2; write {"name": "string"} as JSON, or {name: string} with no quotes around the types`,
	`{"type":"object","required":["a","b"]}`:   `field 'required': a list holds exactly one shape, such as ["string"]; for a choice write "'a'|'b'"; this looks like JSON Schema, not a shape; pass it as ` + "`schema`",
}

func TestBadShapesNameTheFieldAndTheFix(t *testing.T) {
	for spec, want := range badShapes {
		_, err := compiler.Compile([]byte(spec))
		if failure, _ := errors.AsType[*compiler.Error](err); failure == nil || failure.Error() != want {
			t.Errorf("%s:\n got %v\nwant %s", spec, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for spec, want := range map[string]string{
		`{"age?":"number"}`: `for an optional field write "age": "number?"`, `{"type":"object","properties":{"a":{"type":"string"}}}`: "looks like JSON Schema",
		`{"name":"string"}[]`: "text in quotes is a literal", `{"properties":{"a":{"type":"string"}}}`: "looks like JSON Schema",
		`{"Is it safe?":"boolean"}`: "", `{"type":"object","properties":"object","$schema":"string"}`: "", `{"type":"string","items":["string"]}`: "",
	} {
		shape, err := compiler.Compile([]byte(spec))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(shape.Warnings(), "\n"); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestADefinitionWinsOverAnotherSpellingOfABuiltIn(t *testing.T) {
	got, _, _ := export(`{"$defs":{"Date":"integer"},"a":"Date","b":"date"}`, "")
	if !strings.Contains(got, `"a":{"$ref":"#/$defs/Date"},"b":{"type":"string","format":"date"}`) {
		t.Error(got)
	}
}

func FuzzShape(f *testing.F) {
	for _, specs := range []map[string]string{spellings, badShapes, pasted, badlyPasted, suggestions} {
		for spec := range specs {
			f.Add(spec)
		}
	}
	for seed := range uint64(30) {
		spec, _ := fixture.NewGenerator(seed).Shape()
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		shape, err := compiler.Compile([]byte(spec))
		if err != nil {
			if _, ok := errors.AsType[*compiler.Error](err); !ok {
				t.Fatalf("%q: untyped error %v", spec, err)
			}
			return
		}
		for _, d := range dialects {
			if schema, _, err := shape.Schema(d); err == nil && !json.Valid(schema) {
				t.Fatalf("%q in %s: %s", spec, d, schema)
			}
		}
		// The validator holds the schema against the metaschema.
		v, err := validator.Compile([]byte(spec))
		if err == nil {
			v.Prompt()
			_, _, err = v.ShapeText() // which parses what it has printed
		}
		if err != nil && !errors.Is(err, validator.ErrLimit) {
			t.Fatalf("%q: %v", spec, err)
		}
		want, _, _ := shape.Schema("")
		if again, _, err := export(shape.String(), ""); again != string(want) {
			t.Fatalf("%q printed as %q, which gives %s, %v", spec, shape, again, err)
		}
	})
}
