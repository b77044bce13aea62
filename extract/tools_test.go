package extract_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/validator"
)

// toolsOf compiles pairs of a name and a shape.
func toolsOf(pairs ...string) *validator.Tools {
	var definitions []string
	for pair := range slices.Chunk(pairs, 2) {
		schema, _, _ := validator.MustCompile(pair[1]).Schema("")
		definitions = append(definitions, fmt.Sprintf(`{"name":%q,"parameters":%s}`, pair[0], schema))
	}
	tools, err := validator.CompileTools([]byte("[" + strings.Join(definitions, ",") + "]"))
	if err != nil {
		panic(err)
	}
	return tools
}

var kit = toolsOf(
	"write", `{path: string, content: string, mode?: integer}`, "now", `{}`, "grep", `{pattern: string}`, "list", `{dir?: string, depth?: integer}`,
	"set", `{v: string|number|null|string[]}`, "mcp__git__log", `{n: integer}`, "a.copy", `{}`, "b.copy", `{}`, "tag", `{name: string, id?: integer, rows?: integer[][]}`)

type turnCalls struct {
	extract.Aside
	Calls []extract.CallResult
}

func castCalls(turn extract.Turn, tools *validator.Tools) (all turnCalls, err error) {
	all.Aside, err = extract.CastCalls(turn, tools, func(call *extract.CallResult) { all.Calls = append(all.Calls, *call) })
	return all, err
}

// summary writes each call as name{arguments} or name!reason, and then any reason of the turn's own.
func summary(calls turnCalls, err error) string {
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, call := range calls.Calls {
		if call.Refusal != nil {
			parts = append(parts, call.Name+"!"+string(call.Refusal.Reason))
		} else {
			parts = append(parts, call.Name+call.Arguments)
		}
	}
	if calls.Refusal != nil {
		parts = append(parts, "!"+string(calls.Refusal.Reason))
	}
	return strings.Join(parts, " ")
}

func isValid(calls turnCalls) bool {
	return calls.Refusal == nil && !slices.ContainsFunc(calls.Calls, func(call extract.CallResult) bool { return call.Refusal != nil })
}

func hermes(name, arguments string) string {
	return `<tool_call>{"name": "` + name + `", "arguments": ` + arguments + `}</tool_call>`
}

func invoke(name string, pairs ...string) string {
	text := `<invoke name="` + name + `">`
	for pair := range slices.Chunk(pairs, 2) {
		text += `<parameter name="` + pair[0] + `">` + pair[1] + "</parameter>"
	}
	return text + "</invoke>"
}

// writtenCalls hold a reply and its summary.
var writtenCalls = [][2]string{
	// Names
	{hermes("functions.Grep", `{"pattern": "a"}`), `grep{"pattern":"a"}`},
	{hermes("now<|channel|>commentary", `{}`), `now{}`},
	{hermes("log", `{"n": 1}`), `mcp__git__log{"n":1}`},
	{hermes("hg.log", `{"n": 1}`), `hg.log!invalid`},
	{hermes("copy", `{}`), `copy!invalid`},
	{hermes("a_copy", `{}`), `a.copy{}`},
	{hermes("greb", `{"pattern": "a"}`) + hermes("now", `{}`), `greb!invalid now{}`},
	// As written, or else repaired
	{hermes("write", `{"path": "string", "content": "...", "mode": 3.0}`), `write{"path":"string","content":"...","mode":3.0}`},
	{hermes("write", `{"path": "a", "content": "...", "mode": "3"}`), `write!not_an_answer`},
	{hermes("list", `{"Dir": "a"}`), `list{"dir":"a"}`},
	{hermes("list", `{"dirs": "a", "depth": 1}`), `list!ambiguous`},
	{hermes("grep", `{"pattern": "C:\temp"}`), `grep!syntax`},
	{hermes("grep", `"{\"pattern\": \"...\"}"`), `grep{"pattern":"..."}`},
	{hermes("grep", `{"pattern": "a", "pattern": "b"}`), `grep!ambiguous`},
	{hermes("now", `null`), `now{}`},
	{hermes("list", `{"except": {"dir": "a"}}`), `list!not_an_answer`},
	{hermes("list", `{"list": {"dir": "a"}}`) + hermes("list", `{"grep": {"dir": "a"}}`), `list{"dir":"a"} list!ambiguous`},
	// JSON bodies
	{`<tool_call>{"name": "list", "arguments": {"dir": "a"}, "depth": 2}</tool_call>`, `list!syntax`},
	{`<tool_call>{"name": "list", "arguments": {"dir": "a"}}, "depth": 2}}</tool_call>`, `list!syntax`},
	{`<tool_call>{"name": "list", "arguments": {"dir": "a"}</tool_call>`, `list{"dir":"a"}`},
	{`<tool_call>{"name": "list", "arguments": {"dir": "a"</tool_call>`, `list!truncated`},
	{`<tool_call>{"name": "list", "arguments": {"dir": "a"}}}</tool_call>`, `list{"dir":"a"}`},
	{"<tool_call>\n```json\n{'name': 'now', 'arguments': {}}\n```\n</tool_call>", `now{}`},
	{`{"tool": "tag", "name": "x", "id": 4}`, `tag{"name":"x","id":4}`},
	{`{"thought": "look", "action": "grep", "action_input": {"pattern": "a"}}`, `grep{"pattern":"a"}`},
	{`{"tool_calls": [{"id": "c", "type": "function", "function": {"name": "now", "arguments": "{}"}}]}`, `now{}`},
	{`<|tools_prefix|>[{"grep": {"pattern": "a"}}]<|tools_suffix|>`, `grep{"pattern":"a"}`},
	{`functools[{"name": "now", "arguments": {}}]`, `now{}`},
	{">>>all\nOne moment.\n>>>now\n{}", `now{}`},
	{`analysisNeed the time.assistantcommentary to=functions.now json{}`, `now{}`},
	{`<|channel|>analysis to=functions.now<|message|>{}<|call|>`, `now{}`},
	{`<|tool_call_begin|>functions_now_1<|tool_call_argument_begin|>{}<|tool_call_end|>`, `now{}`},
	{`<tool_use><name>grep</name><arguments>{"pattern": "a"}</arguments></tool_use>`, `grep{"pattern":"a"}`},
	{`{"name": "grope", "arguments": {"pattern": string}}`, `grope!invalid`},
	{`{"name": "resnet", "params": {"depth": 50}}`, ``},
	{`{"note": "<tool_call>now</tool_call>"}`, ``},
	{`<tool_call>please look it up</tool_call>`, `!syntax`},
	{`[{"name": "now", "arguments": {}}, {"name": "now", "arguments": {}}`, `now{} now{} !truncated`},
	{hermes("now", `{}`) + "\n<tool_c", `now{} !truncated`},
	{"Action: now\nAction Input: {}\nObservation: noon\nFinal Answer: noon", `now{} !ambiguous`},
	// Tags
	{invoke("write", "path", "1_0", "content", " a\times\n", "mode", " 7 "), `write{"path":"1_0","content":" a\times\n","mode":7}`},
	{invoke("grep", "pattern", `<parameter name="a">b</parameter>`), `grep{"pattern":"<parameter name=\"a\">b</parameter>"}`},
	{invoke("grep", "pattern", `a</parameter>`), `grep!syntax`},
	{invoke("grep", "pattern", `a</parameter></invoke>`+invoke("now")+"b"), `grep!syntax now!syntax`},
	{invoke("grep", "pattern", `<b/></parameter><parameter name="c">d`), `grep!syntax`},
	{`<invoke name="list"><parameter name="dir">a<parameter name="depth">1</parameter></invoke>`, `list!syntax`},
	{`<invoke name="list"><parameter name="dir">a</parameter>`, `list!truncated`},
	{invoke("set", "v", "42") + invoke("set", "v", "1.10") + invoke("set", "v", "None") + invoke("set", "v", "['a']") + invoke("set", "v", "true"),
		`set{"v":42} set{"v":"1.10"} set{"v":null} set{"v":["a"]} set{"v":"true"}`},
	{invoke("list", "depth", "007"), `list!invalid`},
	{"<function=grep>\r\n<parameter=pattern>\r\na\r\n</parameter>\r\n</function>", `grep{"pattern":"a"}`},
	{"<function=grep>\r<parameter=pattern>\ra\r</parameter>\r</function>", `grep{"pattern":"a"}`},
	{"<seed:tool_call><function=grep><parameter=pattern>\na\n</parameter></function></seed:tool_call>", `grep{"pattern":"\na\n"}`},
	{`<|DSML|tool_calls><|DSML|invoke name="set"><|DSML|parameter name="v" string="true">42</|DSML|parameter></|DSML|invoke></|DSML|tool_calls>`, `set{"v":"42"}`},
	{`<｜DSML｜ calls><｜DSML｜ invoke name="now"></｜DSML｜ invoke></｜DSML｜ calls>`, `now{}`},
	{`<cofl:tool_calls><cofl:tool_call id="0" name="set"><cofl:value name="v" type="raw">1</cofl:value></cofl:tool_call></cofl:tool_calls>`, `set{"v":"1"}`},
	{`<invoke name="tag"><name><b>x</b></name><rows><item><item>1</item></item></rows></invoke>`, `tag{"name":"<b>x</b>","rows":[[1]]}`},
	{"I will search.\n<grep>\n<pattern>a</pattern>\n</grep>", `grep{"pattern":"a"}`},
	{`<function name="grep"><param name="pattern"><![CDATA[a</param>]]></param></function>`, `grep{"pattern":"a</param>"}`},
	{`<function name="write"><param name="path"><![CDATA[a]]>b</param><param name="content"><![CDATA[c]]></param></function>`, `write!syntax`},
	{invoke("grep", "pattern", `<![CDATA[a]]>`), `grep{"pattern":"<![CDATA[a]]>"}`},
	{`<tool name="grep">{"pattern": "a"}</tool>[Tool call: now] {}`, `grep{"pattern":"a"} !syntax`},
	{`<grep><pattern>a</pattern></grep><list>a</list>`, `grep{"pattern":"a"} !syntax`},
	{`<grep pattern="a" />`, `!syntax`},
	{`I have one tool, <tool name="now"/>, and <grep pattern="a"> is no call.`, ``},
	{`<function name="grep"><param name="pattern"><![CDATA[a]]> and <![CDATA[b]]></param></function>`, `grep!syntax`},
	{`Use <list class="a">, or <list>b</list>.`, ``},
	// Literals
	{`<|tool_call>call:now{a:{text/plain:1}}<tool_call|>`, `now{"a":{"text/plain":1}}`},
	{`grep(pattern='it\'s \x41\101\u00e9 \/')`, `grep{"pattern":"it's AAé \\/"}`},
	{`grep(pattern=r'\d+\n')`, `grep{"pattern":"\\d+\\n"}`},
	{"grep(pattern='''a\n')]''')", `grep{"pattern":"a\n')]"}`},
	{`grep(pattern='\alpha')`, `grep{"pattern":"\\alpha"}`},
	{`[set(v=.5), set(v=-2.), set(v=1_000), set(v=('a',)), set(v=5.e3)]`, `set{"v":0.5} set{"v":-2.0} set{"v":1000} set{"v":["a"]} set{"v":5.0e3}`},
	{`[set(v=1+1), set(v=2024-01-05), set(v=f"{a}"), set(v="a" + "b"), set(v=("a")), now()]`, `set!syntax set!syntax set!syntax set!syntax set!syntax now{}`},
	{`[write("a", "b")]`, `write!syntax`},
	{`[list({"dir": "a"})]`, `list{"dir":"a"}`},
	{`<|python_tag|>grep.call(pattern="a")<|eom_id|>`, `grep{"pattern":"a"}`},
	{"```tool_code\nprint(default_api.grep(pattern=\"a\"))\n```", `grep{"pattern":"a"}`},
	{`<|tool_call>call:grep(pattern:<|"|>a"\n}<|"|>)<tool_call|>`, `grep{"pattern":"a\"\\n}"}`},
	{`<|tool_call>call:grep{pattern:a<|"|>}<tool_call|>`, `grep!syntax`},
	{`[now(), gr`, `now{} !truncated`},
	// Made, or only shown
	{"Let me create the example file:\n" + hermes("now", `{}`), `now{}`},
	{"I will check.\n```json\n{\"name\": \"now\", \"arguments\": {}}\n```", `now{}`},
	{"I will check.\n```json\n{\"name\": \"now\", \"arguments\": {}}\n```\nThat is the way.", `!ambiguous`},
	{"You could send:\n```json\n{\"name\": \"now\", \"arguments\": {}}\n```", ``},
	{"For example: " + hermes("now", `{}`) + " is a call.", ``},
	{"The tool call format is:\n" + hermes("now", `{}`) + "\n\nI have not run it.", ``},
	{"Let me fix the tool call format:\n" + hermes("now", `{}`), `now{}`},
	{"Retrying with the right tool call format:\n{\"name\": \"now\", \"arguments\": {}}", `now{}`},
	{"Here is an example tool call:\n" + hermes("now", `{}`), `!ambiguous`},
	{"Write `" + hermes("now", `{}`) + "` to see the time.", ``},
	{"Try this program:\n```python\nimport x\ngrep(pattern='a')\n```", ``},
	{"```python\nprint(end='a')\n```", ``},
	{"now() gives the time.", ``},
	{"The file:\n```xml\n<parameter name=\"a\">b</parameter>\n```\n" + hermes("now", `{}`), `now{}`},
	{"Maybe " + hermes("grep", `{"pattern": "a"}`) + "</think>" + hermes("now", `{}`), `now{}`},
	{"<think>" + hermes("now", `{}`), `!truncated`},
}

func TestCallsInText(t *testing.T) {
	for _, c := range writtenCalls {
		if got := summary(castCalls(extract.Turn{Text: c[0]}, kit)); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestNativeCalls(t *testing.T) {
	for response, want := range map[string]string{
		chatCalls("tool_calls", "grep", `{"pattern": "..."}`, "Now", ``, "list", `{'depth': '2'}`): `grep{"pattern": "..."} now{} list{"depth":2}`,
		chatCalls("tool_calls", "grep", `{"pattern": "a"`, "grep", `{"dir": "a"}`):                 `grep!truncated grep!invalid`,
		chatCalls("length", "grep", `{"pattern": "a"}`, "list", `{"dir": "a"}`):                    `grep{"pattern": "a"} list!truncated !truncated`,
		chatCalls("", "now", `{}`, "list", ``):                                                     `now!truncated list!truncated !truncated`,
		chatCalls("content_filter", "now", `{}`):                                                   `now!refused !refused`,
	} {
		turn, err := extract.ReadResponse([]byte(response))
		if got := summary(castCalls(turn, kit)); err != nil || got != want {
			t.Errorf("%s\n got %s %v\nwant %s", response, got, err, want)
		}
	}
}

func TestNothingInNativeArgumentsIsDropped(t *testing.T) {
	shape := validator.MustCompile(`{dir?: string, depth?: integer}`)
	for arguments, want := range map[string]string{
		`{"dir": "a"}{"pattern": "b"}`:               "syntax",
		`{"pattern": "b"}{"dir": "a"}`:               "syntax",
		`{"dir": "a"}, depth=2`:                      "syntax",
		`depth: 2 {"dir": "a"}`:                      "syntax",
		`{"dir": "a"}<parameter=depth>2</parameter>`: "syntax",
		`{"dir": "a"} {"dir":"a"}`:                   `{"dir":"a"}`,
		`{"dir": "a"}</tool_call><|im_end|>`:         `{"dir":"a"}`,
		"Here:\n```json\n{\"dir\": \"a\"}\n```":      `{"dir":"a"}`,
	} {
		turn := extract.Turn{Calls: []extract.Call{{Name: "list", Arguments: arguments}}}
		asCall := strings.TrimLeft(strings.TrimPrefix(summary(castCalls(turn, kit)), "list"), "!")
		if asAnswer := outcome(extract.CastTurn(turn, shape)); asCall != want || asAnswer != want {
			t.Errorf("%s gives %s as a call and %s as an answer, want %s", arguments, asCall, asAnswer, want)
		}
	}
}

func TestArgumentsUnderAnotherToolsNameAreRefused(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"name": "list", "arguments": {"dir": "a"}}`:               `list{"dir":"a"}`,
		`{"name": "grep", "arguments": {"dir": "a"}}`:               `list!ambiguous`,
		`{"function": {"name": "grep", "arguments": {"dir": "a"}}}`: `list!ambiguous`,
		`"{\"grep\": {\"dir\": \"a\"}}"`:                            `list!ambiguous`,
		`{"args": {"grep": {"dir": "a"}}}`:                          `list!ambiguous`,
		`{"grep": {"dir": "a"}}`:                                    `list!ambiguous`,
	} {
		if got := summary(castCalls(extract.Turn{Calls: []extract.Call{{Name: "list", Arguments: arguments}}}, kit)); got != want {
			t.Errorf("%s gives %s, want %s", arguments, got, want)
		}
	}
}

func TestACallInTextBesideNativeOnesIsNotLost(t *testing.T) {
	native := []extract.Call{{Name: "now", Arguments: `{}`}, {Name: "list", Arguments: `{"depth":1,"dir":"a"}`}}
	for text, want := range map[string]string{
		"I will use `grep(pattern='a')` later.":                        "",
		"Let me look.\n<tool_call>":                                    "",
		invoke("list", "dir", "a", "depth", "1") + hermes("now", `{}`): "",
		hermes("list", `{"dir": "a", "depth": 1}`):                     "",
		hermes("list", `{"dir": "b", "depth": 1}`):                     " !ambiguous",
		hermes("grep", `{"pattern": "a"}`):                             " !ambiguous",
		`<tool_call>{"name": "list", "arguments": {"dir": `:            " !ambiguous",
	} {
		if got := summary(castCalls(extract.Turn{Text: text, Calls: native}, kit)); got != `now{} list{"depth":1,"dir":"a"}`+want {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestOneBadSchemaSpoilsOnlyItsCalls(t *testing.T) {
	tools, err := validator.CompileTools([]byte(`[{"name": "a", "parameters": {"type": "dict"}}, {"name": "b"}, {"type": "custom", "name": "c"}]`))
	turn := extract.Turn{Calls: []extract.Call{{Name: "a", Arguments: "{}"}, {Name: "b", Arguments: `{"x": 1}`}, {Name: "c", Arguments: "ls -l"}}}
	if got := summary(castCalls(turn, tools)); err != nil || got != `a!failed b{"x":1} c"ls -l"` {
		t.Error(got, err)
	}
}

func TestTheTextOfATurnIsItsProse(t *testing.T) {
	for reply, want := range map[string]string{
		"<think>Hm.</think> One.\n" + hermes("now", `{}`) + "\nTwo.<|im_end|>":                              "One.\n\nTwo.",
		"<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hi<|return|>": "Hi",
		"Checking:\n```json\n{\"name\": \"now\", \"arguments\": {}}\n```":                                   "Checking:",
		"Use <b>x</b>:\n\n```\n  a\n```":                                                                    "Use <b>x</b>:\n\n```\n  a\n```",
	} {
		if got, err := castCalls(extract.Turn{Text: reply}, kit); err != nil || got.Text != want {
			t.Errorf("%q gives %q, %v", reply, got.Text, err)
		}
	}
}

func TestOneShapeSeesCallsInText(t *testing.T) {
	two := hermes("read", `{"path": "a"}`) + hermes("delete", `{"path": "b"}`)
	for _, c := range [][4]string{
		{`{path: string}`, "", invoke("read", "path", "007"), `{"path":"007"}`},
		{`{path: string}[]`, "", `[read(path="a"), read(path="b")]`, `[{"path":"a"},{"path":"b"}]`},
		{`{path: string}[]`, "", two, "ambiguous"},
		{`{path: string}[]`, "", `[{"name": "read", "arguments": {"path": "a"}}, {"name": "delete", "arguments": {"path": "b"}}]`, "ambiguous"},
		{`{path: string}`, "", hermes("read", `{"path": "a"}`) + hermes("now", `{}`), "ambiguous"},
		{`{path: string}`, "", hermes("read", `{"path": "a"}`) + hermes("delete", `{"path": "a"}`), "ambiguous"},
		{`{path: string}`, "delete", two, `{"path":"b"}`},
		{`{path: string}`, "move", two, "no_json"},
		{`{path: string}`, "move", `{"name": "read", "arguments": {"path": "a"}}`, "no_json"},
		{`{path: string}`, "move", `{"path": "a"}`, `{"path":"a"}`},
	} {
		if got := outcome(extract.Cast(c[2], validator.MustCompile(c[0]), extract.Tool(c[1]))); got != c[3] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

// A callCase is a reply with its calls, or with none if it must be refused.
type callCase struct {
	ID, Text  string
	Tools     json.RawMessage
	Calls     *[]wantedCall
	MayRefuse bool `json:"may_refuse"`
}

type wantedCall struct {
	Name      string
	Arguments json.RawMessage
}

func (c callCase) cast(tb testing.TB, text string) turnCalls {
	tools, err := validator.CompileTools(c.Tools)
	if err != nil {
		tb.Fatal(c.ID, err)
	}
	calls, err := castCalls(extract.Turn{Text: text}, tools)
	if err != nil {
		tb.Fatal(c.ID, err)
	}
	return calls
}

func isWanted(got extract.CallResult, want wantedCall) bool {
	return got.Name == want.Name && equalJSON([]byte(got.Arguments), want.Arguments)
}

func TestCallCases(t *testing.T) {
	for _, c := range fixture.Cases[callCase](t, "calls*.jsonl") {
		got := c.cast(t, c.Text)
		isRight := isValid(got) && c.Calls != nil && slices.EqualFunc(got.Calls, *c.Calls, isWanted) || !isValid(got) && (c.Calls == nil || c.MayRefuse)
		if !isRight {
			t.Errorf("%s: got %s", c.ID, summary(got, nil))
		}
	}
}

func TestRealCalls(t *testing.T) {
	right, rows := 0, fixture.Rows[callCase](t, "real-calls")
	for _, c := range rows {
		got := c.cast(t, c.Text)
		if c.Calls == nil || !isValid(got) {
			continue
		}
		right++
		isRight := func(got extract.CallResult, want wantedCall) bool { return len(got.Repairs) > 0 || isWanted(got, want) }
		if !slices.EqualFunc(got.Calls, *c.Calls, isRight) {
			t.Errorf("%s: got %s", c.ID, summary(got, nil))
		}
	}
	if right*100 < len(rows)*94 {
		t.Errorf("only %d of %d are accepted", right, len(rows))
	}
}

var pythonEscapes = strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`, "\t", `\t`, "\r", `\r`)

// families each write a call of write with a text as its content.
var families = map[string]func(string) string{
	"hermes": func(s string) string { return hermes("write", `{"path": "a", "content": `+jsontree.Quote(s)+`}`) },
	"mistral": func(s string) string {
		return `[TOOL_CALLS]write[ARGS]{"content": ` + jsontree.Quote(s) + `, "path": "a"}`
	},
	"invoke": func(s string) string {
		return "<function_calls>" + invoke("write", "path", "a", "content", s) + "</function_calls>"
	},
	"qwen": func(s string) string {
		return "<tool_call>\n<function=write>\n<parameter=content>\n" + s + "\n</parameter>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>"
	},
	"glm": func(s string) string {
		return "<tool_call>write<arg_key>path</arg_key><arg_value>a</arg_value><arg_key>content</arg_key><arg_value>" + s + "</arg_value></tool_call>"
	},
	"python": func(s string) string { return "[write(path='a', content='" + pythonEscapes.Replace(s) + "')]" },
	"gemma": func(s string) string {
		return `<|tool_call>call:write{path:<|"|>a<|"|>,content:<|"|>` + s + `<|"|>}<tool_call|>`
	},
}

// isIntact reports whether each call that may be run is the one that was written.
func isIntact(calls turnCalls, content string) bool {
	return !slices.ContainsFunc(calls.Calls, func(call extract.CallResult) bool {
		var got struct{ Path, Content string }
		return call.Refusal == nil && (json.Unmarshal([]byte(call.Arguments), &got) != nil || got.Path != "a" || got.Content != content)
	})
}

func TestRealFilesComeBackInEachFamily(t *testing.T) {
	texts, refused := goSource(t), 0
	// These speak of the markers themselves, and may be refused.
	own := []string{"internal/calltext/forms.go", "internal/calltext/tags.go", "tools_test.go", "../docs/calls.md", "../testdata/cases/calls.jsonl"}
	plain := len(texts)
	for _, name := range own {
		text := string(fixture.Read(t, "extract", name))
		texts = slices.AppendSeq(append(texts, text), strings.Lines(text))
	}
	for family, write := range families {
		for i, text := range texts {
			calls, err := castCalls(extract.Turn{Text: write(text)}, kit)
			if err != nil || len(calls.Calls) == 0 || !isIntact(calls, text) {
				t.Errorf("%s: %.300q gives %.300s", family, text, summary(calls, err))
			}
			if i < plain && !isValid(calls) {
				refused++
			}
		}
	}
	if refused*5000 > plain*len(families) {
		t.Errorf("%d of %d are refused", refused, plain*len(families))
	}
}

func TestNoPrefixOfACallGivesAnother(t *testing.T) {
	for _, c := range fixture.Cases[callCase](t, "calls.jsonl") {
		whole := c.cast(t, c.Text)
		if c.Calls == nil || strings.Contains(c.Text, "</think>") && !strings.Contains(c.Text, "<think>") || strings.Contains(c.Text, "```xml") {
			continue
		}
		for size := range len(c.Text) {
			for i, call := range c.cast(t, c.Text[:size]).Calls {
				if call.Refusal == nil && (i >= len(whole.Calls) || !isWanted(call, wantedCall{whole.Calls[i].Name, []byte(whole.Calls[i].Arguments)})) {
					t.Errorf("%s: %q gives %s%s", c.ID, c.Text[:size], call.Name, call.Arguments)
				}
			}
		}
	}
	content := "if a < b {\n\tf(\"}}\", ')]') // </b>\n}\n"
	for family, write := range families {
		text := write(content)
		for size := len("[write(p"); size < len(text); size++ {
			calls, err := castCalls(extract.Turn{Text: text[:size]}, kit)
			isPassedOver := isValid(calls) && len(calls.Calls) == 0
			if err != nil || isPassedOver || !isIntact(calls, content) {
				t.Errorf("%s: %q gives %q", family, text[:size], summary(calls, err))
			}
		}
	}
}

// sift returns what a sieve lets through before the end, and all of it.
func sift(tools *validator.Tools, text string, chunkSize int) (early, all string, err error) {
	sieve := extract.NewSieve(tools)
	for chunk := range slices.Chunk([]byte(text), chunkSize) {
		passed, err := sieve.Pass(string(chunk))
		if early += passed; err != nil {
			return "", "", err
		}
	}
	rest, err := sieve.Rest()
	return early, early + rest, err
}

func TestASieveHoldsCallsAndNothingElse(t *testing.T) {
	check := func(tools *validator.Tools, text string) {
		calls, _ := castCalls(extract.Turn{Text: text}, tools)
		for _, size := range []int{1, 7, len(text)} {
			_, all, err := sift(tools, text, size)
			left, _ := castCalls(extract.Turn{Text: all}, tools)
			if err != nil || len(calls.Calls) == 0 && all != text || isValid(calls) && (len(left.Calls) > 0 || left.Text != calls.Text) {
				t.Errorf("%q in chunks of %d gives %q, %v", text, size, all, err)
			}
		}
	}
	for _, c := range writtenCalls {
		check(kit, c[0])
	}
	for _, c := range fixture.Cases[callCase](t, "calls*.jsonl") {
		tools, _ := validator.CompileTools(c.Tools)
		check(tools, c.Text)
	}
	prose := "<think>Is a < b?</think>\nSee [1] and <b>this</b>:\n```go\nf(x, {\"a\": 1})\nprint(end=1)\n```\nThat is all, I think. "
	if early, _, err := sift(kit, prose+hermes("now", `{}`), 1); err != nil || early != prose {
		t.Errorf("only %q came at once; %v", early, err)
	}
}

// endsAndReopens matches a raw value that spells the end of its argument and the start of another. Nothing tells that from two arguments.
var endsAndReopens = regexp.MustCompile(`(?s)(</parameter>|</arg_value>|<\|"\|>).*<`)

// FuzzCalls holds the readers of all three families to their promises.
func FuzzCalls(f *testing.F) {
	for _, c := range writtenCalls {
		f.Add(c[0])
	}
	for _, write := range families {
		f.Add(write("a\n"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		calls, err := castCalls(extract.Turn{Text: text}, kit)
		_, all, sieveErr := sift(kit, text, 3)
		if errors.Is(err, validator.ErrLimit) || errors.Is(sieveErr, validator.ErrLimit) {
			return
		}
		if err != nil || sieveErr != nil || len(calls.Calls) == 0 && isValid(calls) && len(all) > len(text) {
			t.Fatal(err, sieveErr, all)
		}
		for _, call := range calls.Calls {
			if tool, _ := kit.Named(call.Name); call.Refusal == nil && tool.Validator.Validate([]byte(call.Arguments)) != nil {
				t.Errorf("%s%s is not valid", call.Name, call.Arguments)
			}
		}
		// The same text as a value either comes back or is refused.
		text = strings.ToValidUTF8(text, "")
		if endsAndReopens.MatchString(text) {
			return
		}
		for family, write := range families {
			calls, err := castCalls(extract.Turn{Text: write(text)}, kit)
			isEscaped := family == "hermes" || family == "mistral"
			wasRepaired := isEscaped || family == "python" && len(calls.Calls) == 1 && len(calls.Calls[0].Repairs) > 0
			if err == nil && isValid(calls) && !wasRepaired && !isIntact(calls, text) {
				t.Errorf("%s: %q gives %s", family, text, summary(calls, err))
			}
		}
	})
}
