package judge

import (
	"encoding/json"
	"errors"
	"math/big"
	"reflect"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// These tests pin what this package assumes of the library beyond its documentation, so that an upgrade that changes it fails here.

func compiledByLibrary(t *testing.T, text string) *jsonschema.Schema {
	var document any
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("https://test.invalid/s.json", document); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("https://test.invalid/s.json")
}

func faultsByLibrary(s *jsonschema.Schema, value any) (kinds []reflect.Type) {
	failure, failed := errors.AsType[*jsonschema.ValidationError](s.Validate(value))
	if !failed {
		return nil
	}
	for _, cause := range failure.Causes {
		kinds = append(kinds, reflect.TypeOf(cause.ErrorKind))
	}
	return kinds
}

func TestTheLibraryValidatesASchemaMadeOfExportedFields(t *testing.T) {
	s := &jsonschema.Schema{Location: "test", DraftVersion: 2020, Minimum: big.NewRat(5, 1), MultipleOf: big.NewRat(2, 1)}
	want := []reflect.Type{reflect.TypeFor[*kind.Minimum](), reflect.TypeFor[*kind.MultipleOf]()}
	if got := faultsByLibrary(s, json.Number("3")); !reflect.DeepEqual(got, want) {
		t.Errorf("ownKeywords and Judge.ask need such a schema to work, with one cause for each keyword; got %v", got)
	}
}

func TestTheLibraryStopsAtAWrongType(t *testing.T) {
	got := faultsByLibrary(compiledByLibrary(t, `{"type": "string", "enum": ["a"], "minimum": 5}`), json.Number("3"))
	if !reflect.DeepEqual(got, []reflect.Type{reflect.TypeFor[*kind.Type]()}) {
		t.Errorf("Judge.AskKind needs a wrong type to be the only fault; got %v", got)
	}
}

func TestTheLibraryHasNoKeywordThatWeDoNotRead(t *testing.T) {
	exported := 0
	for field := range reflect.TypeFor[jsonschema.Schema]().Fields() {
		if field.IsExported() {
			exported++
		}
	}
	if exported != 63 {
		t.Errorf("jsonschema.Schema has %d exported fields; see whether read_keywords.go must read a new one", exported)
	}
}

func TestTheLibraryResolvesAReferenceToOneSchema(t *testing.T) {
	s := compiledByLibrary(t, `{"properties": {"a": {"$ref": "#/$defs/T"}, "b": {"$ref": "#/$defs/T"}}, "$defs": {"T": {"type": "string"}}}`)
	target := s.Properties["a"].Ref
	if target != s.Properties["b"].Ref || target.Location != "https://test.invalid/s.json#/$defs/T" {
		t.Errorf("the reader tells schemas apart by pointer, and finds their text by location; got %s", target.Location)
	}
}
