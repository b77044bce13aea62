package validator_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/validator"
)

func mustTools(t *testing.T, definitions string) *validator.Tools {
	t.Helper()
	tools, err := validator.CompileTools([]byte(definitions))
	if err != nil {
		t.Fatalf("%s: %v", definitions, err)
	}
	return tools
}

// toolForms each define one tool f, whose schema stands at %s.
var toolForms = []string{
	`{"name":"f","parameters":%s}`,
	`{"name":"f","parameters":%s,"config":{"retries":1}}`,
	`[{"name":"f","parameters":%q}]`,
	`[{"name":"f","args_schema":%s}]`,
	`[{"type":"custom","name":"f","input_schema":%s}]`,
	`{"model":"m","messages":[{"tools":[]}],"tools":[{"type":"function","function":{"name":"f","parameters":%s}}]}`,
	`{"model":"m","tools":[ ],"functions":[{"name":"f","parameters":%s}]}`,
	`{"input":"hi","tools":[{"type":"namespace","name":"n","tools":[{"type":"function","name":"f","parameters":%s}]}],"functions":[]}`,
	`{"custom_id":"1","params":{"messages":[],"tools":[{"name":"f","input_schema":%s}]}}`,
	`{"contents":[],"toolConfig":{"functionCallingConfig":{}},"tools":[{"googleSearch":{}},{"functionDeclarations":[{"name":"f","parametersJsonSchema":%s}]}]}`,
	`{"request":{"config":{"tools":{"function_declarations":[{"name":"f","parameters":null,"parameters_json_schema":%s}]}}}}`,
	`{"messages":[],"toolConfig":{"tools":[{"toolSpec":{"name":"f","inputSchema":{"json":%s}}},{"cachePoint":{"type":"default"}}]}}`,
	"\uFEFF\r\n" + `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"f","outputSchema":{},"inputSchema":%s}]}}` + "\n",
}

func TestEachFormOfADefinitionIsRead(t *testing.T) {
	const schema = `{"type":"object","required":["a"]}`
	for _, form := range toolForms {
		all := mustTools(t, fmt.Sprintf(form, schema)).All()
		if len(all) != 1 || all[0].Name != "f" || all[0].Validator.String() != schema {
			t.Errorf("%s: got %+v", form, all)
		}
	}
}

func TestBareFieldsAreChecked(t *testing.T) {
	for _, key := range []string{"parameters", "inputs", "parameter_definitions"} {
		tool, _ := mustTools(t, `[{"name":"f","`+key+`":{"n":{"type":"integer"}}}]`).Named("f")
		if tool.Validator.Validate([]byte(`{"n":1}`)) != nil || tool.Validator.Validate([]byte(`{"n":"x"}`)) == nil {
			t.Errorf("%s: got %+v", key, tool)
		}
	}
}

func TestARequestMayHaveNoTools(t *testing.T) {
	for _, request := range []string{`[]`, `{"tools":[]}`, `{"model":"m","tools":null}`, `{"contents":[],"config":{"seed":1}}`, `{"body":{"messages":[]}}`, `{"tools":[{"googleSearch":{}}]}`} {
		if all := mustTools(t, request).All(); len(all) > 0 {
			t.Errorf("%s: got %+v", request, all)
		}
	}
}

func TestWhatIsNoListOfToolsIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		`5`:                                       "expected a list of tools",
		`{"type":"object","properties":{}}`:       "expected a list of tools",
		`{"id":1,"error":{"code":-32601}}`:        "expected a list of tools",
		`{"model":"m","tools":"f"}`:               "expected a list of tools",
		`{"tools":{"f":{"parameters":{}}}}`:       "expected a list of tools",
		`[{"type":"object"}]`:                     "tool 1: it is a schema",
		`[{"name":"f"},"g"]`:                      "tool 2: a definition must be an object",
		`[{"parameters":{}}]`:                     "no name",
		`[{"tool_name":"f"}]`:                     "no name",
		`[{"type":"function","function":{}}]`:     "no name",
		`{"tools":[{"name":"f"}],"functions":[{"`: "JSON",
		``: "JSON",
	} {
		if _, err := validator.CompileTools([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if _, err := validator.CompileTools([]byte(`[` + strings.Repeat(" ", 4<<20) + `]`)); !errors.Is(err, validator.ErrLimit) {
		t.Errorf("a list of over 4 MiB gives %v", err)
	}
}

func TestABadSchemaSpoilsOnlyItsTool(t *testing.T) {
	tools := mustTools(t, `[{"name":"bad","parameters":{"type":"strng"}},{"name":"twice"},{"name":"twice","parameters":{"required":["a"]}},
		{"name":"loose","parameters":{"city":"string"}},{"name":"empty","parameters":{}},{"type":"web_search_20250305","name":"web_search"}]`)
	for name, compiles := range map[string]bool{"bad": false, "twice": false, "loose": true, "web_search": true} {
		if tool, _ := tools.Named(name); (tool.Validator != nil) != compiles {
			t.Errorf("%s: got %+v", name, tool)
		}
	}
	if warnings := tools.Warnings(); len(warnings) != 3 || !strings.Contains(warnings[2], `"loose"`) {
		t.Errorf("got %q", warnings)
	}
}

func TestGeminisOlderFormIsChecked(t *testing.T) {
	tools := mustTools(t, `[{"functionDeclarations":[{"name":"f","parameters":{"type":"OBJECT","required":null,"properties":{
		"tags":{"type":"ARRAY","items":{"type":"STRING","maxLength":"2"},"minItems":"1"},
		"floor":{"type":"INTEGER","format":"enum","enum":["1","2"],"nullable":true},
		"code":{"type":"STRING","format":"enum","enum":["1"]},
		"id":{"type":null,"enum":null,"any_of":[{"type":"STRING","min_length":2},{"type":"NULL"}]}}}}]}]`)
	tool, _ := tools.Named("f")
	if warnings := tools.Warnings(); warnings != nil {
		t.Fatal(warnings)
	}
	for value, isValid := range map[string]bool{
		`{"tags":["ab"],"floor":2,"code":"1","id":"ab"}`: true, `{"floor":null,"id":null}`: true,
		`{"tags":[]}`: false, `{"tags":["abc"]}`: false, `{"floor":3}`: false, `{"floor":"1"}`: false, `{"code":1}`: false, `{"id":"a"}`: false,
	} {
		if err := tool.Validator.Validate([]byte(value)); (err == nil) != isValid {
			t.Errorf("%s: got %v", value, err)
		}
	}
}

func TestAListIsOneEntryOfACacheInAnyRequest(t *testing.T) {
	cache := validator.NewCache(4)
	first, _ := cache.CompileTools([]byte(`[{"name":"f"}]`))
	second, err := cache.CompileTools([]byte(`{"messages":["hi"],"tools":[ {"name": "f"} ]}`))
	if err != nil || first != second {
		t.Errorf("got %p and %p, %v", first, second, err)
	}
}

// FuzzTools holds each export to be a list that reads back, with names that lead to the tools.
func FuzzTools(f *testing.F) {
	for _, form := range toolForms {
		f.Add(fmt.Sprintf(form, `{"type":"OBJECT","properties":{"$a":{"type":"ARRAY","minItems":"1"},"_a":{"$ref":"#"}}}`))
	}
	f.Add(`[{"name":"a.b"},{"name":"a_b"},{"name":"1 é"},{"type":"web_search"}]`)
	f.Fuzz(func(t *testing.T, definitions string) {
		tools, err := validator.CompileTools([]byte(definitions))
		if err != nil {
			return
		}
		for _, d := range toolDialects {
			list, _, err := tools.Export(d)
			if err != nil { // it has too many tools
				continue
			}
			if jsontree.HasRepeatedKey(string(list)) && d != "2020-12" {
				t.Fatalf("%s: a key is repeated in %s", d, list)
			}
			seen := map[string]bool{}
			for _, sent := range mustTools(t, string(list)).All() {
				own := tools.Exported(sent.Name, d)
				if sent.Err != nil || own == nil || seen[own.Name] {
					t.Fatalf("%s: %q of %s leads to %q: %v", d, sent.Name, list, own.Name, sent.Err)
				}
				seen[own.Name] = true
			}
		}
	})
}
