package validator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/validator"
)

var toolDialects = []compiler.Dialect{"2020-12", "openai", "anthropic", "gemini"}

func mustExport(t *testing.T, tools *validator.Tools, d compiler.Dialect) (list, warnings string) {
	t.Helper()
	exported, all, err := tools.Export(d)
	if err != nil {
		t.Fatal(err)
	}
	return string(exported), strings.Join(all, "\n")
}

// manyTools returns count definitions with the schema, each followed by a comma.
func manyTools(count int, schema string) string {
	var list strings.Builder
	for i := range count {
		fmt.Fprintf(&list, `{"name":"t%d","parameters":%s},`, i, schema)
	}
	return list.String()
}

func TestAToolWithoutArgumentsStaysOneForEachProvider(t *testing.T) {
	for d, want := range map[compiler.Dialect]string{
		"openai":    `[{"type":"function","function":{"name":"f","description":"Go.","strict":true,"parameters":{"type":"object","properties":{},"required":[],"additionalProperties":false}}}]`,
		"anthropic": `[{"name":"f","description":"Go.","strict":true,"input_schema":{"type":"object","properties":{},"additionalProperties":false}}]`,
		"gemini":    `[{"functionDeclarations":[{"name":"f","description":"Go.","parametersJsonSchema":{"type":"object","additionalProperties":false}}]}]`,
	} {
		for _, schema := range []string{`null`, `{}`, `{"type":"object","properties":{}}`, `{"type":"object","additionalProperties":false}`} {
			if list, warnings := mustExport(t, mustTools(t, `{"name":"f","description":"Go.","parameters":`+schema+`}`), d); list != want || warnings != "" {
				t.Errorf("%s, %s: got %s %s", d, schema, list, warnings)
			}
		}
	}
}

func TestRespeltNamesLeadBack(t *testing.T) {
	long := strings.Repeat("x", 64)
	names := []string{"a.b", "a_b", "a/b", "1st", long + "1", long + "2"}
	tools := mustTools(t, `[{"name":"`+strings.Join(names, `"},{"name":"`)+`"}]`)
	for d, want := range map[compiler.Dialect][]string{
		"openai":   {"a_b_2", "a_b", "a_b_3", "1st", long, long[2:] + "_4"},
		"gemini":   {"a.b", "a_b", "a_b_2", "_1st", long, long[2:] + "_3"},
		"draft-07": names,
	} {
		list, _ := mustExport(t, tools, d)
		sent := mustTools(t, list).All()
		for i, name := range want {
			if own := tools.Exported(name, d); sent[i].Name != name || own.Name != names[i] {
				t.Errorf("%s: %s is sent as %s, and %s leads to %s", d, names[i], sent[i].Name, name, own.Name)
			}
		}
	}
}

func TestACastUndoesRespeltKeys(t *testing.T) {
	tools := mustTools(t, `{"name":"f","parameters":{"type":"object","properties":{"$top":{"type":"integer"},"_top":{"type":"integer"},
		"tags":{"type":"object"},"@":{"oneOf":[
		{"type":"object","properties":{"@type":{"const":"a"},"x[y]":{}},"required":["@type"]},
		{"type":"object","properties":{"@type":{"const":"b"},"x[y]":{"type":"string"}},"required":["@type"]}]}}}}`)
	tool, _ := tools.Named("f")
	list, _ := mustExport(t, tools, "anthropic")
	sent, _ := mustTools(t, list).Named("f")
	for reply, want := range map[string]string{
		`{"_top_2":1,"_top":2}`:             `{"$top":1,"_top":2}`,
		`{"_":{"_type":"a","x_y_":"12"}}`:   `{"@":{"@type":"a","x[y]":12}}`,
		`{"_":{"_type":"b","x_y_":"12"}}`:   `{"@":{"@type":"b","x[y]":"12"}}`,
		`{"tags":"{\"_top_2\":1,\"_\":2}"}`: `{"tags":{"_top_2":1,"_":2}}`,
	} {
		result, err := extract.Cast(reply, tool.Validator, extract.FromDialect("anthropic"))
		if fault := sent.Validator.Validate([]byte(reply)); fault != nil || string(result.Value) != want {
			t.Errorf("%s: got %s, %v; the export says %v", reply, result.Value, err, fault)
		}
	}
	if result, err := extract.Cast(`{"name":"f","arguments":{"_top_2":1}}`, tool.Validator, extract.FromDialect("anthropic")); string(result.Value) != `{"$top":1}` {
		t.Errorf("a call gives %s, %v", result.Value, err)
	}
	if result, err := extract.Cast(`{"_top_2":1,"$top":2}`, tool.Validator, extract.FromDialect("anthropic")); err == nil {
		t.Errorf("two values for one field give %s", result.Value)
	}
}

func TestAStringStaysOneBesideAnOpenContainer(t *testing.T) {
	const schema = `{"type":"object","properties":{"a":{"type":["string","object"],"additionalProperties":{"type":"string"}}},"required":["a"]}`
	for _, d := range []compiler.Dialect{compiler.OpenAI, compiler.Anthropic} {
		list, _ := mustExport(t, mustTools(t, `{"name":"f","parameters":`+schema+`}`), d)
		sent, _ := mustTools(t, list).Named("f")
		for _, reply := range []string{`{"a":"{}"}`, `{"a":{"b":"1"}}`} {
			result, err := extract.Cast(reply, mustSchema(t, schema), extract.FromDialect(d))
			if fault := sent.Validator.Validate([]byte(reply)); fault != nil || string(result.Value) != reply {
				t.Errorf("%s: %s gives %s, %v; the export says %v", d, reply, result.Value, err, fault)
			}
		}
	}
}

func TestToolsAreStrictWhileTheRequestHasRoom(t *testing.T) {
	for schema, strict := range map[string]int{
		`{}`: 20,
		`{"type":"object","properties":{"a":{},"b":{},"c":{},"d":{},"e":{}}}`:              4 + 1,
		`{"type":"object","properties":{"a":{"type":["string","null"]}},"required":["a"]}`: 16 + 1,
	} {
		list, warnings := mustExport(t, mustTools(t, `[`+manyTools(25, schema)+`{"name":"last"}]`), "anthropic")
		if got := strings.Count(list, `"strict":true`); got != strict || len(mustTools(t, list).All()) != 26 || !strings.Contains(warnings, "t23, t24") {
			t.Errorf("%s: %d are strict, want %d: %s", schema, got, strict, warnings)
		}
	}
}

func TestTooManyToolsAreAnError(t *testing.T) {
	for d, most := range map[compiler.Dialect]int{"openai": 128, "gemini": 512} {
		mustExport(t, mustTools(t, `[`+manyTools(most-1, "{}")+`{"name":"last"}]`), d)
		if _, _, err := mustTools(t, `[`+manyTools(most, "{}")+`{"name":"last"}]`).Export(d); err == nil || !strings.Contains(err.Error(), fmt.Sprint("at most ", most)) {
			t.Errorf("%s: got %v", d, err)
		}
	}
}

func TestOneToolNeverSpoilsAnExport(t *testing.T) {
	tools := mustTools(t, `[{"type":"web_search"},{"name":"bad","parameters":{"type":"strng"}},{"name":"never","parameters":false},
		{"name":"clash","parameters":{"properties":{"a":{"anyOf":[{"type":["string","array"]},{"type":"array","items":{"minLength":1}}]}}}},
		{"name":"tree","parameters":{"type":"object","properties":{"kid":{"$ref":"#"}}}},
		{"name":"either","parameters":{"type":"object","properties":{"a":{"type":["string","object"]}}}}]`)
	list, warnings := mustExport(t, tools, "anthropic")
	if len(mustTools(t, list).All()) != 2 || strings.Contains(list, "strict") {
		t.Errorf("got %s", list)
	}
	for _, want := range []string{`"web_search": it is left out`, `"bad": it is left out`, `"never": it is left out`, `"clash": it is left out`, `"tree": it is not strict`, `"either": it is not strict`} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no %s in %s", want, warnings)
		}
	}
}

// castsBackIfNotStrict is castsBack for a tool that the request has no room for, which a cast is not told.
func castsBackIfNotStrict(t *testing.T, v *validator.Validator, values []string) (answered int) {
	t.Helper()
	list, warnings := mustExport(t, mustTools(t, `[`+manyTools(20, "{}")+`{"name":"f","parameters":`+v.String()+`}]`), compiler.Anthropic)
	sent, isSent := mustTools(t, list).Named("f")
	if !isSent {
		return 0
	}
	return answersCastBack(t, v, compiler.Anthropic, sent.Schema, strings.Contains(warnings, `comes as {"value"`), values)
}
