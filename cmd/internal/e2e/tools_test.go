package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/validator"
)

var update = flag.Bool("update", false, "rewrite the snapshot of tools/list")

// A callCase wants the whole result (warnings aside), some of its keys, or words of an error.
type callCase struct {
	ID, Tool          string
	Args, Equals, Has json.RawMessage
	// Like are other arguments, which must give the same result.
	Like  json.RawMessage
	Fails []string
	Warns bool
}

func (want callCase) holds(got string) bool {
	if strings.HasPrefix(got, "error: ") || want.Fails != nil {
		return want.Fails != nil && strings.HasPrefix(got, "error: ") &&
			!slices.ContainsFunc(want.Fails, func(word string) bool { return !strings.Contains(got, word) })
	}
	result := must(jsontree.Parse(got))
	if want.Warns && result.Get("warnings") == nil {
		return false
	}
	expected := must(jsontree.Parse(string(want.Equals) + string(want.Has)))
	result.Kids = slices.DeleteFunc(result.Kids, func(member *jsontree.Value) bool {
		return member.Key == "warnings" || want.Has != nil && expected.Get(member.Key) == nil
	})
	return jsontree.Equal(result, expected)
}

// TestCases replays the original server's answers, our differences from it, and
// the cases of the shape language and the tools. Each result must also fit its output schema.
func TestCases(t *testing.T) {
	c := connect(t)
	outputs := map[string]*validator.Validator{}
	for tool := range jsontree.Elements(jsontree.Lookup(c.request("tools/list", "{}"), "result", "tools")) {
		outputs[jsontree.Unquote(jsontree.Lookup(tool.Text, "name"))] = must(validator.CompileSchema([]byte(jsontree.Lookup(tool.Text, "outputSchema"))))
	}
	for _, file := range []string{"compat.jsonl", "differences.jsonl", "shapes.jsonl", "shapes-typed.jsonl", "schemas.jsonl", "keywords.jsonl", "tools.jsonl", "responses.jsonl", "clients.jsonl", "replies-reported.jsonl", "replies-harm.jsonl", "replies-arguments.jsonl"} {
		for _, want := range fixture.Cases[callCase](t, file) {
			if want.Tool == "" { // a reply, which the tests of package extract cast
				continue
			}
			if want.Like != nil {
				want.Equals = json.RawMessage(c.call(want.Tool, string(want.Like)))
			}
			got := c.call(want.Tool, string(want.Args))
			if !want.holds(got) {
				t.Errorf("%s: got %s", want.ID, got)
			} else if want.Fails == nil {
				if err := outputs[want.Tool].Validate([]byte(got)); err != nil {
					t.Errorf("%s breaks the output schema: %v", want.ID, err)
				}
			}
		}
	}
}

func TestResultsKeepDigitsOrderAndMarkup(t *testing.T) {
	got := connect(t).call("extract_json", `{"text":"{\"b\": 1.50, \"2\": \"<&>\", \"n\": 1e400}"}`)
	if want := `{"value":{"b":1.50,"2":"<&>","n":1e400},"found":true,"source":"whole"}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestToolList(t *testing.T) {
	tools := jsontree.Lookup(connect(t).request("tools/list", "{}"), "result", "tools")
	var snapshot bytes.Buffer
	if err := json.Indent(&snapshot, append(must(jsontree.Compact(tools)), '\n'), "", " "); err != nil {
		t.Fatal(err)
	}
	const path = "testdata/tools.json"
	if *update {
		must(0, os.WriteFile(path, snapshot.Bytes(), 0o600))
	}
	if !bytes.Equal(snapshot.Bytes(), must(os.ReadFile(path))) {
		t.Error("tools/list has changed; if that is meant, run this test with -update")
	}
	portable := validator.MustCompile(`{
		"$defs": {"Argument": "{type: 'array', items: object} | {type: 'object', additionalProperties: true} | {type: 'string'|'boolean'|'integer'}"},
		"$root": [{
			"annotations": {"readOnlyHint": "true", "destructiveHint": "false", "openWorldHint": "false"},
			"inputSchema": {"$closed": true, "type": "'object'", "required": "string[]?", "properties": "map<Argument>"}}]}`)
	if err := portable.Validate([]byte(tools)); err != nil {
		t.Error(err)
	}
}

// An agent reads this much of the list in each of its turns.
func TestToolListIsShort(t *testing.T) {
	size := 0
	for tool := range jsontree.Elements(jsontree.Lookup(connect(t).request("tools/list", "{}"), "result", "tools")) {
		definition := must(jsontree.Parse(tool.Text))
		definition.Kids = slices.DeleteFunc(definition.Kids, func(member *jsontree.Value) bool {
			return !slices.Contains([]string{"name", "description", "inputSchema"}, member.Key)
		})
		size += len(definition.String() + ",")
	}
	t.Log(size)
	if size == 0 || size > 8000 {
		t.Errorf("the names, descriptions and input schemas take %d characters, want at most 8,000", size)
	}
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func TestNamedShapes(t *testing.T) {
	c := connect(t, "--shapes", writeFiles(t, map[string]string{
		"my person.JSON": "\uFEFF{\"name\": \"string\"}\r\n", "even.schema.json": `{"multipleOf": 2}`, "._person.json": "\x00", "notes.txt": "x", "when.json": "time",
		"order.schema.json": `{"properties": {"who": {"$ref": "my%20person.JSON"}, "n": {"$ref": "even.schema.json"}, "zip": {"$ref": "parts/zip.json"}}}`,
		"parts/zip.json":    `{"$id": "urn:zip", "type": "string"}`, "parts/broken.json": "{",
	}))
	for _, call := range [][3]string{
		{"validate_response", `{"value":{},"shape_name":"my person"}`, `missing required field 'name'`},
		{"validate_batch", `{"values":[2,3],"shape_name":"even"}`, `"invalid_count":1`},
		{"compile_shape", `{"shape_name":"even"}`, `{"schema":{"multipleOf":2}}`},
		{"compile_shape", `{"shape_name":"even","dialect":"openai"}`, `"required":["value"]`},
		{"validate_response", `{"value":{"who":{},"n":3,"zip":1},"shape_name":"order"}`, `'who.name'; field 'n' should be a multiple of 2, got 3; field 'zip' should be string`},
		{"validate_response", `{"value":1,"schema":{"$ref":"urn:zip"}}`, `should be string`},
		{"validate_response", `{"value":"14:30","shape_name":"when"}`, `would pass with formats set to`},
		{"validate_batch", `{"values":["14:30","now"],"shape_name":"when"}`, `would pass with formats set to`},
		{"cast_response", `{"text":"\"14:30\"","shape_name":"when"}`, `would pass with formats set to`},
		{"cast_response", `{"text":"\"14:30\"","shape_name":"when","formats":"loose"}`, `"valid":true`},
		{"validate_response", `{"value":1,"shape_name":"when","formats":"lax"}`, `argument 'formats'`},
		{"cast_response", `{"text":"{}","shape_name":"odd"}`, `use one of even, my person, order, when`},
	} {
		if got := c.call(call[0], call[1]); !strings.Contains(got, call[2]) {
			t.Errorf("%v: got %s", call, got)
		}
	}
	uri := jsontree.Lookup(c.request("resources/list", "{}"), "result", "resources", "1", "uri")
	text := jsontree.Lookup(c.request("resources/read", `{"uri":`+uri+`}`), "result", "contents", "0", "text")
	if uri != `"agentcast://shapes/my%20person"` || text != `"{\"name\":\"string\"}"` {
		t.Errorf("%s holds %s", uri, text)
	}
}

func TestABadNamedShapeStopsTheStart(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"bad.json: field 'a'": {"bad.json": `{"a":"strng"}`}, "already gives the name": {"a.json": "{}", "a.schema.json": "{}"},
	} {
		server := program(t, "mcp-agentcast", "--shapes", writeFiles(t, files))
		if out, _ := server.CombinedOutput(); server.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("got %s", out)
		}
	}
}

func TestArgumentsAsClientsSendThem(t *testing.T) {
	c := connect(t)
	for _, call := range [][3]string{
		{"extract_json", `{"text":"[1,]","repair":"True"}`, `"found":true`},
		{"extract_json", `{"text":"[1]","repair":"yes"}`, `argument 'repair' must be true or false`},
		{"validate_response", `{"value":{},"value_json":"[1]","shape":{},"schema":{"type":"array"}}`, `{"valid":true}`},
		{"validate_response", `{"value":[1],"value_json":{},"shape":"integer[]","schema":[ ]}`, `{"valid":true}`},
		{"validate_response", `{"value":1,"shape":{},"schema":{}}`, `only one of`},
		{"validate_batch", `{"values":[],"jsonl":"{}","shape":{"a":"string"},"max_failures":"0"}`, `"invalid_count":1,"failures":[]`},
		{"validate_batch", `{"values":[1],"jsonl":"","shape":"string","max_failures":"-1"}`, `argument 'max_failures'`},
		{"validate_response", `{"value":{},"value_json":{},"shape":{"a":"string?"}}`, `{"valid":true}`},
		{"compile_shape", `{"schema":{"$schema":"http://json-schema.org/draft-07/schema#"},"shape_name":{}}`, `2020-12`},
		{"cast_response", `{"text":{},"response":{"error":"down"},"shape":"any"}`, `"reason":"failed"`},
		{"cast_response", `{"text":"{}","response":{"error":"down"},"shape":"any"}`, `only one of 'text' and 'response'`},
		{"cast_response", `{"text":"[1]","response":{},"shape":"integer[]"}`, `"valid":true`},
		{"cast_response", `{"text":"","response":"{\"error\":\"down\"}","shape":"any"}`, `"reason":"failed"`},
		{"cast_response", `{"text":"[1]","response":{"error":"down"},"shape":"any"}`, `only one of 'text' and 'response'`},
		{"cast_response", `{"text":"[1]","shape":"any","dropExtra":true}`, `"warnings":["unknown argument \"dropExtra\" is ignored; did you mean 'drop_extra'?"]}`},
		{"cast_response", `{"text":"[1]","shape":"any","finish_reason":"odd","zzz":1}`, `text alone","unknown argument \"zzz\" is ignored; this tool takes text, `},
		{"cast_response", `{"txt":"[1]","shape":"any"}`, `did you mean 'text'?`},
	} {
		if got := c.call(call[0], call[1]); !strings.Contains(got, call[2]) {
			t.Errorf("%v: got %s", call, got)
		}
	}
}

func TestOnlyTheChosenToolsAreServed(t *testing.T) {
	c := connect(t, "--tools", "validate_batch, Extract_JSON", "--shapes", writeFiles(t, map[string]string{"a.json": "{}", "b c.json": "{}"}))
	tools := jsontree.Lookup(c.request("tools/list", "{}"), "result", "tools")
	description := jsontree.Unquote(jsontree.Lookup(tools, "1", "description"))
	if jsontree.Lookup(tools, "2") != "" || !strings.Contains(description, "A shape maps") || !strings.HasSuffix(description, `shape_name are "a", "b c".`) {
		t.Errorf("got %s", tools)
	}
	if got := c.call("cast_response", `{"text":"1","shape":"any"}`); !strings.Contains(got, "-32602") {
		t.Errorf("a tool that is left out gives %s", got)
	}
	for _, names := range []string{"cast", ""} {
		server := program(t, "mcp-agentcast", "--tools", names)
		if out, _ := server.CombinedOutput(); server.ProcessState.ExitCode() != 2 {
			t.Errorf("--tools %q: %s", names, out)
		}
	}
}

func TestARefusedResponseGivesItsReplyIfThereIsRoom(t *testing.T) {
	c := connect(t)
	for text, want := range map[string]string{"Oslo": `"reply":"Oslo"`, strings.Repeat("x", 6<<20): "the reply is left out"} {
		response := `{"type":"message","content":[{"type":"text","text":"` + text + `"}]}`
		if got := c.call("cast_response", `{"response":`+response+`,"shape":{"town":"string"}}`); !strings.Contains(got, want) {
			t.Errorf("got %.500s", got)
		}
	}
}

func TestFollowingAStream(t *testing.T) {
	c := connect(t)
	for _, step := range [][2]string{
		{`{"stream":"a","index":0,"shape":{"n":"string[]"},"text":"So: {\"n\": [\"x"}`, `{"partial":{"n":["x"]}}`},
		{`{"stream":"b","index":0,"tools":[{"name":"f"}],"text":"One. <tool"}`, `{"text":"One. "}`},
		{`{"stream":"a","index":1,"text":"\","}`, `{}`},
		{`{"stream":"a","index":2,"text":"\"y","end":true}`, `{"partial":{"n":["x","y"]}}`},
		{`{"stream":"a","index":3,"text":"z"}`, `{"lost":true}`},
		{`{"stream":"b","index":1,"text":"_call>f()</tool_call> Two."}`, `{"text":""}`},
		{`{"stream":"b","index":2,"end":true}`, `{"text":" Two."}`},
		{`{"stream":"c","index":0,"shape":"any"}`, `{}`},
		{`{"stream":"c","index":2,"text":"["}`, `{"lost":true}`},
	} {
		if got := c.call("follow_stream", step[0]); got != step[1] {
			t.Errorf("%s: got %s", step[0], got)
		}
	}
}

func TestOnlyACalledToolsSchemaIsWarnedOf(t *testing.T) {
	const tools = `[{"name":"f","parameters":{"city":"string"}},{"name":"g","parameters":{"town":"string"}}]`
	got := connect(t).call("cast_tool_calls", `{"tools":`+tools+`,"text":"[f(city=1), f(city=2)]"}`)
	if strings.Count(got, `tool \"f\": `) != 1 || strings.Contains(got, `tool \"g\"`) {
		t.Error(got)
	}
}
