package validator

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/issue"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// withoutOnePass is Validate with the whole document handed to the standard validator.
func withoutOnePass(v *Validator, text string) (err error) {
	defer limit.Catch(&err)
	tree, err := jsontree.Parse(text)
	if err != nil {
		return err
	}
	if report := issue.Judge(v.Plan(), tree, new(limit.For(text))); report.Total > 0 {
		return newError(report)
	}
	return nil
}

// bothWays fails unless the two routes give the same verdict, messages, paths and hints.
func bothWays(t *testing.T, v *Validator, text string) (valid bool) {
	t.Helper()
	on, off := v.Validate([]byte(text)), withoutOnePass(v, text)
	if !reflect.DeepEqual(on, off) && !errors.Is(off, limit.ErrWork) {
		t.Fatalf("spec %s\nvalue %.2000s\n on: %#v\noff: %#v", v, text, on, off)
	}
	return on == nil
}

func TestOnePassAgreesOnGeneratedShapes(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range uint64(1500) {
		g := fixture.NewGenerator(seed)
		spec, root := g.Shape()
		v := MustCompile(spec)
		for range 12 {
			value, _ := g.Value(root, fixture.Form{})
			if !bothWays(t, v, value.String()) {
				t.Fatalf("spec %s refuses its own value %s", spec, value)
			}
			verdicts[bothWays(t, v, g.Restyle(g.Mutate(value).String()))]++
		}
	}
	if verdicts[true] < 1000 || verdicts[false] < 1000 {
		t.Errorf("the mutants are one-sided: %v", verdicts)
	}
}

func TestOnePassAgreesPastAHundredIssues(t *testing.T) {
	var fields, members []string
	for i := range 150 {
		fields = append(fields, fmt.Sprintf(`"f%d":"integer(1..)[]"`, i))
		members = append([]string{fmt.Sprintf(`"f%d":[0,"x",1],"u%d":1`, i, i)}, members...)
	}
	wide, all := "{"+strings.Join(fields, ",")+"}", "{"+strings.Join(members, ",")+"}"
	for _, spec := range []string{wide, `{"$closed":true,` + wide[1:], `"map<string>"`, "[" + wide + "]"} {
		for _, text := range []string{all, "{}", "[" + all + ",{}," + all + "]", "{" + strings.Join(members[:70], ",") + "}"} {
			bothWays(t, MustCompile(spec), text)
		}
	}
}

func TestSuite(t *testing.T) {
	for draft, uri := range map[string]string{"draft7": "http://json-schema.org/draft-07/schema#", "draft2020-12": ""} {
		groups := fixture.Suite(t, draft)
		var everyValue []string
		for _, group := range groups {
			everyValue = append(everyValue, string(group.Tests[len(group.Tests)/2].Data))
		}
		for _, group := range groups {
			schema, _ := jsontree.Parse(string(group.Schema))
			if uri != "" && schema.Kind == jsontree.Object && schema.Get("$schema") == nil {
				schema.Add("$schema", jsontree.NewString(uri))
			}
			v, err := CompileSchema(schema.Append(nil))
			if err != nil {
				t.Fatalf("%s: %v", group.Description, err)
			}
			for _, test := range group.Tests {
				assertsFormat := schema.Get("format") != nil && strings.Contains(test.Description, "only an annotation")
				if bothWays(t, v, string(test.Data)) != test.Valid && !assertsFormat {
					t.Errorf("%s: %s: %s: want valid = %v", draft, group.Description, test.Description, test.Valid)
				}
			}
			for _, text := range everyValue {
				bothWays(t, v, text)
			}
		}
	}
}

func FuzzOnePass(f *testing.F) {
	for seed := range uint64(30) {
		g := fixture.NewGenerator(seed)
		spec, root := g.Shape()
		value, _ := g.Value(root, fixture.Form{})
		f.Add(spec, g.Mutate(value).String())
	}
	for _, c := range keywordCases {
		f.Add(c.schema, c.value)
	}
	f.Fuzz(func(t *testing.T, spec, text string) {
		for _, compile := range []func([]byte) (*Validator, error){Compile, CompileSchema} {
			if v, err := compile([]byte(spec)); err == nil {
				bothWays(t, v, text)
			}
		}
	})
}

func TestWhichSchemasTakeTheOnePass(t *testing.T) {
	const pet = `{"type":"object","properties":{"k":{"const":"%s"}},"required":["k"]}`
	for schema, want := range map[string]bool{
		`{"type":"string","format":"date","pattern":"a","minLength":1}`:               true,
		`{"allOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"prefixItems":[true,false]}}}`: true,
		fmt.Sprintf(`{"oneOf":[`+pet+`,`+pet+`,{"type":"null"}]}`, "cat", "dog"):      true,
		fmt.Sprintf(`{"oneOf":[`+pet+`,`+pet+`]}`, "cat", "cat"):                      false,
		`{"oneOf":[{"type":"number"},{"type":"integer"}]}`:                            false,
		`{"uniqueItems":true}`: false, `{"multipleOf":2}`: false, `{"format":"ipv4"}`: false, `{"enum":[[1]]}`: false,
	} {
		if v, err := CompileSchema([]byte(schema)); err != nil || v.Plan().Opaque == want {
			t.Errorf("%s: want one pass = %v (error %v)", schema, want, err)
		}
	}
}
