package extract_test

import (
	"testing"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/validator"
)

func TestCastAlignsUnderEveryKeyword(t *testing.T) {
	const (
		parts = `{"allOf":[{"properties":{"p":{"properties":{"x":{"type":"integer"}}}}},{"properties":{"p":{"properties":{"y_pos":{"type":"boolean"}}}}}]}`
		cases = `{"properties":{"kind":{"enum":["box","bag"]}},"if":{"properties":{"kind":{"const":"box"}}},` +
			`"then":{"properties":{"size":{"type":"integer"}}},"else":{"properties":{"size":{"type":"string"}}}}`
		deep = `{"properties":{"p":{"properties":{"n":{"type":"integer"}}}},"if":{"properties":{"p":{"properties":{"n":{"const":1}}}}},` +
			`"then":{"properties":{"code":{"type":"string"}}},"else":{"properties":{"code":{"type":"integer"}}}}`
		keyed  = `{"propertyNames":{"enum":["dark_red","green"]},"additionalProperties":{"type":"integer"}}`
		either = `{"type":"object","properties":{"a":{"type":["string","null"]},"b":{"type":["string","null"]}},"oneOf":[{"required":["a"]},{"required":["b"]}]}`
	)
	const free = `{"type":"object","properties":{"a":{},"b":{}},"required":["a","b"]}`
	openAI := extract.FromDialect(compiler.OpenAI)
	for _, c := range []struct {
		schema, reply string
		option        extract.Option
		want          string // empty for a refusal
	}{
		{parts, `{"p":{"x":"1","yPos":"true","z":0}}`, extract.DropExtra(), `{"p":{"x":1,"y_pos":true}}`},
		{cases, `{"kind":"BOX","Size":"3"}`, nil, `{"kind":"box","size":3}`},
		{cases, `{"kind":"bag","size":3,"z":0}`, extract.DropExtra(), `{"kind":"bag","size":"3"}`},
		{deep, `{"p":{"n":"1"},"code":"007"}`, nil, `{"p":{"n":1},"code":"007"}`},
		{deep, `{"p":{"n":"1"},"code":"7"}`, nil, `{"p":{"n":1},"code":"7"}`},
		{`{"dependentSchemas":{"a":{"properties":{"b":{"type":"number"}}}}}`, `{"a":1,"b":"2"}`, nil, `{"a":1,"b":2}`},
		{`{"patternProperties":{"^n_":{"type":"number"}},"additionalProperties":{"type":"string"}}`, `{"n_a":"1","b":2}`, nil, `{"n_a":1,"b":"2"}`},
		{keyed, `{"Dark Red":"1","green":2}`, nil, `{"dark_red":1,"green":2}`},
		{keyed, `{"Green":1,"green":2}`, nil, ``},
		{keyed, `{"Green":1,"GREEN":2}`, nil, ``},
		{either, `{"a":"x","b":null}`, openAI, `{"a":"x"}`},
		// A stand-in is undone wherever the answer was put, and only once.
		{free, `{"name":"f","arguments":{"a":"[1]","b":"2"}}`, openAI, `{"a":[1],"b":2}`},
		{free, `{"result":{"a":"[1]","b":"\"2\""}}`, openAI, `{"a":[1],"b":"2"}`},
		{free, `[{"a":"{}","b":"null"}]`, openAI, `{"a":{},"b":null}`},
		{free, `{"a":"\"1\"","B":"1"}`, openAI, `{"a":"1","b":1}`},
	} {
		v, err := validator.CompileSchema([]byte(c.schema))
		if err != nil {
			t.Fatal(err)
		}
		var opts []extract.Option
		if c.option != nil {
			opts = append(opts, c.option)
		}
		if got, err := extract.Cast(c.reply, v, opts...); string(got.Value) != c.want {
			t.Errorf("%s under %s: got %s, %v; want %s", c.reply, c.schema, got.Value, err, c.want)
		}
	}
}
