package validator_test

import (
	"bytes"
	"encoding/json"
	"math/big"
	"math/rand"
	"net"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"testing/quick"
	"time"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/validator"
)

type Line struct {
	SKU string `json:"sku" jsonschema:"pattern=^[A-Z]+$,description=The article"`
	Qty uint8  `json:"qty" jsonschema:"minimum=1"`
}

type Lines []Line

type Order struct {
	Lines Lines   `json:"lines" jsonschema:"minItems=1"`
	Note  *string `json:"note,omitempty" jsonschema:"description=For the driver"`
	Level string  `json:"level" jsonschema:"enum=low,enum=high"`
}

func mustFor[T any](t *testing.T) *validator.Validator {
	t.Helper()
	v, err := validator.For[T]()
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestForReadsTags(t *testing.T) {
	const want = `{"$defs":{"Line":{"properties":{"sku":{"type":"string","pattern":"^[A-Z]+$","description":"The article"},` +
		`"qty":{"type":"integer","maximum":255,"minimum":1}},"additionalProperties":false,"type":"object","required":["sku","qty"]}},` +
		`"properties":{"lines":{"items":{"$ref":"#/$defs/Line"},"type":"array","minItems":1},` +
		`"note":{"anyOf":[{"type":"string"},{"type":"null"}],"description":"For the driver"},` +
		`"level":{"type":"string","enum":["low","high"]}},"additionalProperties":false,"type":"object","required":["lines","level"]}`
	v := mustFor[*Order](t)
	if v.String() != want {
		t.Errorf("got %s", v)
	}
	for _, d := range []compiler.Dialect{compiler.OpenAI, compiler.Anthropic, compiler.Gemini} {
		if schema, _, err := v.Schema(d); err != nil || !strings.Contains(string(schema), "For the driver") {
			t.Errorf("%s: %s, %v", d, schema, err)
		}
	}
}

type Base struct {
	ID     int `json:"id"`
	Hidden string
	Tied   int
}

type Other struct {
	Tied  int
	Maybe bool `json:"maybe"`
}

type Page[T any] struct{ Items []T }

// Awkward has what the schema library and encoding/json see differently, and that random values can fill.
type Awkward struct {
	Hidden float32
	Base
	*Other
	Small    int8
	Unsigned uint64
	Pointers []*int
	Matrix   [][]uint16
	Pair     [2]bool
	Bytes    []byte
	Signed   map[int]string
	Counted  map[uint8][]int
	Quoted   int     `json:",string"`
	Text     string  `json:",string"`
	Ratio    float64 `json:",string,omitzero"`
	Skipped  int     `json:"-"`
	Numbers  Page[int]
	Lines    Page[Base]
}

func TestForTakesWhatEncodingJSONWrites(t *testing.T) {
	v := mustFor[Awkward](t)
	random := rand.New(rand.NewSource(1))
	value := reflect.ValueOf(Awkward{})
	for range 50 {
		data, _ := json.Marshal(value.Interface())
		if err := v.Validate(data); err != nil {
			t.Fatalf("%v in %s", err, data)
		}
		value, _ = quick.Value(value.Type(), random)
	}
}

type Tree struct {
	Kids []*Tree `json:"kids,omitempty"`
}

type Special struct {
	When   time.Time       `json:"when,omitzero"`
	IP     net.IP          `json:"ip,omitempty"`
	Number json.Number     `json:"number,omitempty"`
	Big    *big.Int        `json:"big,omitempty"`
	Raw    json.RawMessage `json:"raw,omitempty"`
	Any    any             `json:"any,omitempty"`
	Bytes  []byte          `json:"bytes,omitempty"`
	Small  int8            `json:"small,omitempty"`
	Count  uint            `json:"count,omitempty"`
	Quoted int             `json:"quoted,string,omitempty"`
	Keyed  map[uint]bool   `json:"keyed,omitempty"`
	Tree   *Tree           `json:"tree,omitempty"`
}

func TestForAgreesWithWhatEncodingJSONReads(t *testing.T) {
	v := mustFor[Special](t)
	values := []string{`"2026-01-02T03:04:05Z"`, `"YWI="`, `"12"`, `1`, `-1`, `128`, `1.5`, `true`, `{"1":true}`, `{"kids":[null,{"kids":[]}]}`}
	for field := range reflect.TypeFor[Special]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		for _, value := range append(values, `"::1"`) {
			data := []byte(`{"` + key + `":` + value + `}`)
			decoder := json.NewDecoder(bytes.NewReader(data))
			decoder.DisallowUnknownFields()
			isRead, isValid := decoder.Decode(new(Special)) == nil, v.Validate(data) == nil
			// Only its own method knows which texts are addresses, and a number in a string is for the cast to align.
			isExcused := value[0] == '"' && (key == "ip" && !isRead || key == "number")
			if isRead != isValid && !isExcused {
				t.Errorf("%s: read %v, valid %v", data, isRead, isValid)
			}
		}
	}
	if err := mustFor[Tree](t).Validate([]byte(`{"kids":[{"kids":[1]}]}`)); err == nil {
		t.Error("a recursive root takes a wrong leaf")
	}
	if err := mustFor[[]Line](t).Validate([]byte(`null`)); err == nil {
		t.Error("a root takes null")
	}
}

// A Color is written as its name, a Defaulted only adds to encoding/json, and a Printed is read as any struct.
type (
	Color     int
	Defaulted Line
	Printed   Line
)

func (*Color) UnmarshalJSON([]byte) error     { return nil }
func (*Defaulted) UnmarshalJSON([]byte) error { return nil }
func (Printed) MarshalJSON() ([]byte, error)  { return nil, nil }

func TestForKeepsTheTagsOfATypeWithMethods(t *testing.T) {
	want := mustFor[Line](t).String()
	for _, v := range []*validator.Validator{mustFor[Defaulted](t), mustFor[Printed](t)} {
		if v.String() != want {
			t.Errorf("got %s", v)
		}
	}
	if err := mustFor[[]Color](t).Validate([]byte(`["red"]`)); err != nil {
		t.Error(err)
	}
}

func TestForTakesEveryWayToWriteATag(t *testing.T) {
	v := mustFor[struct {
		Code  string `jsonschema:"pattern=^a{2\\,3}$,description=Two\\, or three,required,"`
		Sizes []int  `jsonschema:"enum=1,enum=2,uniqueItems=true,nullable"`
		Open  bool   `jsonschema:"default=false"`
	}](t)
	const want = `field 'Code' should match`
	if err := v.Validate([]byte(`{"Code":"a","Sizes":null,"Open":true}`)); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v from %s", err, v)
	}
}

type Endless struct{ *Endless }

type unexported struct{ N int }

func TestForRefusesWhatItCannotKeep(t *testing.T) {
	for want, compile := range map[string]func() (*validator.Validator, error){
		"cannot read a chan int":     validator.For[struct{ C chan int }],
		"cannot read a error":        validator.For[struct{ E error }],
		"cannot read a map[bool]int": validator.For[map[bool]int],
		"url.URL":                    validator.For[struct{ U url.URL }],
		"embeds a struct within":     validator.For[Endless],
		`"min=1" in the jsonschema`: validator.For[struct {
			N int `jsonschema:"min=1"`
		}],
		`"minLength=1" in the jsonschema`: validator.For[struct {
			N int `jsonschema:"minLength=1"`
		}],
		"pointer to an unexported": validator.For[struct{ *unexported }],
		`json:"€" of`: validator.For[struct {
			N int `json:"€"`
		}],
		`" maximum=9" in the jsonschema`: validator.For[struct {
			N int `jsonschema:"minimum=1, maximum=9"`
		}],
		"repeat enum=": validator.For[struct {
			S string `jsonschema:"enum=a,b"`
		}],
		"a value that is no int": validator.For[struct {
			N int `jsonschema:"enum=1,enum=x"`
		}],
		"must be uniqueItems=true": validator.For[struct {
			L []int `jsonschema:"uniqueItems=false"`
		}],
		`"required=true" in the jsonschema`: validator.For[struct {
			S string `json:",omitempty" jsonschema:"required=true"`
		}],
		"write each comma": validator.For[struct {
			S string `jsonschema:"pattern=^a{2,3}$"`
		}],
	} {
		if _, err := compile(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
