package extract_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/validator"
)

func TestFillingASchemasDefaults(t *testing.T) {
	const pets = `{"oneOf":[{"properties":{"kind":{"const":"cat","default":"cat"}},"required":["lives"]},
		{"properties":{"kind":{"const":"dog","default":"dog"}},"required":["breed"]}]}`
	for _, row := range [][3]string{
		{`{"properties":{"a":{"default":1},"b":{"default":2}},"required":["a"]}`, `{"b":null}`, `{"b":null,"a":1}`},
		{`{"properties":{"a":{"type":"integer","default":1}}}`, `{"a":null}`, `{"a":1}`},
		{`{"properties":{"a":{"type":"string","default":null},"b":{"default":"..."}}}`, `{}`, `{"b":"..."}`},
		{`{"properties":{"a":{"$ref":"#/$defs/n","default":2},"b":{"$ref":"#/$defs/n"}},"$defs":{"n":{"default":1}}}`, `{}`, `{"a":2,"b":1}`},
		{`{"items":{"properties":{"next":{"$ref":"#/items","default":{}}}}}`, `[{},{"next":{}}]`, `[{"next":{}},{"next":{"next":{}}}]`},
		{`{"properties":{"a":{},"b":{"default":1}},"maxProperties":1}`, `{"a":1}`, `{"a":1}`},
		{pets, `{"lives":9}`, `{"lives":9,"kind":"cat"}`},
		{`{"anyOf":[{"properties":{"a":{"default":1}}},{"properties":{"a":{"default":2}}}]}`, `{}`, `{}`},
	} {
		v, err := validator.CompileSchema([]byte(row[0]))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := extract.Cast(row[1], v, extract.FillDefaults()); err != nil || string(got.Value) != row[2] {
			t.Errorf("%s: got %s, %v", row[0], got.Value, err)
		}
	}
}

func TestADefaultNeverStandsInForAMisspeltKey(t *testing.T) {
	v := validator.MustCompile(`{sku: string, code?: string, quantity: integer = 1, mode: string = 'a'}[]`)
	_, err := extract.Cast(`[{"sku": "a", "quantty": 5}]`, v, extract.FillDefaults())
	refusal, _ := errors.AsType[*extract.Refusal](err)
	if refusal == nil || refusal.Reason != extract.Ambiguous || !strings.HasPrefix(refusal.Message, `field '[0].quantity' is absent, but "quantty"`) {
		t.Errorf("got %v", err)
	}
	// A declared key is no slip, nor is one that is far off, or stands beside the field itself.
	for _, reply := range []string{`[{"sku": "a", "code": "b"}]`, `[{"sku": "a", "quality_note": 5}]`, `[{"sku": "a", "quantty": 5, "quantity": 2}]`} {
		if _, err := extract.Cast(reply, v, extract.FillDefaults()); err != nil {
			t.Errorf("%s: %v", reply, err)
		}
	}
}

func TestNoFieldIsLostWhereABranchTakesAnyObject(t *testing.T) {
	const reply = `{"o":{"quantty":5}}`
	if got := outcome(extract.Cast(reply, validator.MustCompile(`{o: {sku: string, quantity?: integer}|object}`))); got != reply {
		t.Error(got)
	}
}

func ExampleFillDefaults() {
	shape := validator.MustCompile(`{"sku": "string", "qty": "integer(1..) = 1"}`)
	result, _ := extract.Cast(`{"sku": "A-1"}`, shape, extract.FillDefaults())
	fmt.Printf("%s %v\n", result.Value, result.Repairs)
	// Output: {"sku":"A-1","qty":1} [{default /qty}]
}
