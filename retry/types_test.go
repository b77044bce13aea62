package retry_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/retry"
	"github.com/agentcast/agentcast/validator"
)

func assertDecodes[T any](t *testing.T, shape, reply string, want T) {
	t.Helper()
	got, err := retry.Cast[T](t.Context(), scripted(reply).model, validator.MustCompile(shape), "")
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, %v", reply, got, err)
	}
}

type line struct {
	Qty int `json:"qty"`
}

// defaulted decodes itself through encoding/json, as is usual.
type defaulted line

func (d *defaulted) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, (*line)(d)) }

// An optional hides its content behind a method, and so do lines.
type optional[T any] struct{ Value T }

func (o *optional[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &o.Value) }

type lines []line

func (l *lines) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, (*[]line)(l)) }

func TestOnlyCheckedKeysFillAField(t *testing.T) {
	const shape, reply = `{"qty": "integer(1..10)"}`, `{"qty": 5, "Qty": 500}`
	assertDecodes(t, shape, reply, line{5})
	assertDecodes(t, shape, reply, &line{5})
	assertDecodes(t, shape, reply, defaulted{5})
	assertDecodes(t, shape, reply, optional[line]{line{5}})
	assertDecodes(t, `[`+shape+`]`, `[`+reply+`]`, lines{{5}})
	assertDecodes(t, `{"value": `+shape+`}`, `{"value": `+reply+`}`, optional[struct{ Value line }]{struct{ Value line }{line{5}}})
	assertDecodes(t, shape, reply, json.RawMessage(`{"qty":5,"Qty":500}`))
	assertDecodes(t, `{"1": "integer(1..10)"}`, `{"1": 5, "01": 500, "02": 7}`, map[int]int{1: 5, 2: 7})
	assertDecodes(t, shape, reply, struct{ line }{line{5}})
	assertDecodes(t, shape, reply, struct{ Qty int }{5})
	assertDecodes(t, shape, reply, map[string]int{"qty": 5, "Qty": 500})
	assertDecodes(t, `{"a": [`+shape+`]}`, `{"a": [`+reply+`]}`, map[string][]*line{"a": {{5}}})
	assertDecodes(t, `"map<{qty: integer(1..10)}|null>"`, `{"a": `+reply+`}`, map[string]line{"a": {5}})
	assertDecodes(t, `{"qty": "integer(1..10)?", "QTY": "integer"}`, `{"QTY": 500}`, line{})
	// encoding/json takes the long s for an s.
	assertDecodes(t, `{"size": "integer(1..10)?", "n": "integer"}`, `{"n": 1, "ſize": 500}`, struct{ N, Size int }{N: 1})
	// A field that the shape does not declare is filled as ever.
	assertDecodes(t, shape, `{"qty": 5, "note": "x"}`, struct {
		Qty  int
		Note string
	}{5, "x"})

	_, err := retry.Cast[[2]int](t.Context(), scripted(`[1, 2, 3]`).model, validator.MustCompile(`"integer[]"`), "")
	if err == nil || !strings.Contains(err.Error(), "cannot hold a list of 3") {
		t.Errorf("a list that is too long: %v", err)
	}
}

func castToSchema[T any](t *testing.T, schema, reply string) (T, error) {
	t.Helper()
	v, err := validator.CompileSchema([]byte(schema))
	if err != nil {
		t.Fatal(err)
	}
	return retry.Cast[T](t.Context(), scripted(reply).model, v, "")
}

func assertDecodesBySchema[T any](t *testing.T, schema, reply string, want T) {
	t.Helper()
	got, err := castToSchema[T](t, schema, reply)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s into %T by %s: got %+v, %v", reply, want, schema, got, err)
	}
}

// A counted decodes into a type that it does not hold.
type counted struct{ Qty int }

func (c *counted) UnmarshalJSON(data []byte) error {
	var read line
	err := json.Unmarshal(data, &read)
	c.Qty = read.Qty
	return err
}

func TestRulesThatDeclareNoFieldHoldToo(t *testing.T) {
	const byPattern = `{"patternProperties": {"^qty$": {"maximum": 10}}}`
	for _, c := range []struct{ schema, reply string }{
		{byPattern, `{"qty": 5, "Qty": 500}`},
		{byPattern, `{"Qty": 500, "qty": 5, "QTY": 600}`},
		{`{"not": {"properties": {"qty": {"minimum": 11}}}}`, `{"qty": 5, "Qty": 500}`},
		{`{"patternProperties": {"^[A-Za-z]+$": {"maximum": 10}}}`, `{"QTY": 5}`},
	} {
		assertDecodesBySchema(t, c.schema, c.reply, line{5})
		assertDecodesBySchema(t, c.schema, c.reply, struct{ Qty int }{5})
		assertDecodesBySchema(t, c.schema, c.reply, defaulted{5})
		assertDecodesBySchema(t, c.schema, c.reply, counted{5})
		assertDecodesBySchema(t, c.schema, c.reply, optional[line]{line{5}})
		assertDecodesBySchema(t, `{"type": "array", "items": `+c.schema+`}`, `[`+c.reply+`]`, lines{{5}})
	}
	assertDecodesBySchema(t, byPattern, `{"Qty": 500}`, optional[line]{})
	assertDecodesBySchema(t, byPattern, `{"qty": 5, "Qty": 500}`, optional[map[string]int]{map[string]int{"qty": 5, "Qty": 500}})
	assertDecodes(t, `"map<integer>"`, `{"value": 1, "Value": 2}`, optional[map[string]int]{map[string]int{"value": 1, "Value": 2}})
	assertDecodesBySchema(t, byPattern, `{"kids": [{"kids": null}]}`, optional[tree]{tree{[]tree{{}}}})
	// Two objects that each fit need not fit when they are merged.
	const oneKey = `{"additionalProperties": {"maxProperties": 1}}`
	assertDecodesBySchema(t, oneKey, `{"m": {"a": 1}, "M": {"b": 2}}`, struct{ M map[string]int }{map[string]int{"b": 2}})

	const either = `{"anyOf": [{"required": ["qty"]}, {"required": ["Qty"]}]}`
	if got, err := castToSchema[line](t, either, `{"Qty": 5}`); err == nil || !strings.Contains(err.Error(), "one place for the keys") {
		t.Errorf("two spellings in branches: got %+v, %v", got, err)
	}
}

// errorBeforeAsking returns why a cast did not call its model, or "".
func errorBeforeAsking[T any](t *testing.T, shape string, opts ...retry.Option) string {
	s := scripted()
	_, err := retry.Cast[T](t.Context(), s.model, validator.MustCompile(shape), "", opts...)
	if len(s.seen) > 0 {
		return ""
	}
	return err.Error()
}

type tree struct{ Kids []tree }

func TestWhatIsFoundBeforeTheFirstCall(t *testing.T) {
	for i, c := range []struct{ got, want string }{
		{errorBeforeAsking[line](t, `{"count": "integer"}`), `retry_test.line has none of the fields of the shape, such as ["count"]`},
		{errorBeforeAsking[struct{ qty int }](t, `{"qty": "integer"}`), "none of the fields"},
		{errorBeforeAsking[line](t, `{"qty": "string|null"}`), "int can never hold field 'qty', which is string"},
		{errorBeforeAsking[line](t, `[{"qty": "integer"}]`), "can never hold the shape, which is array"},
		{errorBeforeAsking[map[string][]line](t, `{"a": [{"qty": "boolean"}]}`), "field 'a[].qty'"},
		{errorBeforeAsking[struct{ At time.Time }](t, `{"at": "integer"}`), "time.Time can never hold"},
		{errorBeforeAsking[struct{ At *time.Time }](t, `{"at": "date|null"}`), "field 'at', which is a date"},
		{errorBeforeAsking[map[int]int](t, `{"a": "integer"}`), "field 'a', whose key is no integer"},
		{errorBeforeAsking[struct{ ID, FirstName string }](t, `{"id": "string", "first_name": "string"}`), `json:"first_name"`},
		{errorBeforeAsking[chan int](t, `"any"`), "can never hold"},
		{errorBeforeAsking[line](t, `{"qty": "integer"}`, retry.WithCastOptions(extract.FromDialect("klingon"))), "klingon"},
		{errorBeforeAsking[line](t, `{"qty": "integer"}`, nil), "nil"},
		{errorBeforeAsking[line](t, `{"qty": "integer"}`, retry.WithCastOptions(nil)), "nil"},
		{errorBeforeAsking[line](t, `{"qty": "integer"}`, retry.WithCheck[line](nil)), "nil"},

		{errorBeforeAsking[line](t, `{"qty": "integer|string", "other": "string"}`, retry.OnAttempt(nil)), ""},
		{errorBeforeAsking[line](t, `"{kind: 'a', qty: string} | {kind: 'b', qty: number}"`), ""},
		{errorBeforeAsking[struct{ At time.Time }](t, `{"at": "date|date-time"}`), ""},
		{errorBeforeAsking[struct{ UserID string }](t, `{"userId": "string", "user_id": "string"}`), ""},
		{errorBeforeAsking[tree](t, `{"$defs": {"T": {"kids": "T[]"}}, "$root": "T"}`), ""},
		{errorBeforeAsking[struct{ A struct{} }](t, `{"a": {"b": "string"}}`), ""},
		{errorBeforeAsking[json.RawMessage](t, `{"qty": "string"}`), ""},
	} {
		if !strings.Contains(c.got, c.want) || c.want == "" && c.got != "" {
			t.Errorf("case %d: got %q, want %q", i, c.got, c.want)
		}
	}
	for _, v := range []*validator.Validator{nil, {}} {
		if _, err := retry.Cast[line](t.Context(), scripted().model, v, ""); err == nil || errors.Is(err, errOutOfReplies) {
			t.Errorf("an empty validator: %v", err)
		}
	}
}
