package gotype

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/agentcast/agentcast/internal/schema"
)

// Schema returns the JSON Schema of a type. The library reads the type and its tags;
// this package corrects it where encoding/json reads or writes something else.
func Schema(t reflect.Type) (document []byte, err error) {
	// The library panics at a type that it cannot describe, and its hooks have no other way out either.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v has no JSON Schema: %v", t, cause)
		}
	}()
	c := corrector{names: map[reflect.Type]string{}, taken: schema.Names{}, uses: map[string]int{}, isReadAgain: map[string]bool{}}
	reflector := jsonschema.Reflector{Anonymous: true, Namer: c.name, Mapper: specialSchema, AdditionalFields: c.fieldsToReadAgain}
	root := reflector.ReflectFromType(pointee(t))
	c.definitions = root.Definitions
	c.correct(pointee(t), root)

	// A root that nothing else refers to reads better in place.
	if name := definitionOf(root); c.uses[name] == 1 {
		root = c.definitions[name]
		delete(c.definitions, name)
	}
	// A named list that has tags was read again without its name.
	maps.DeleteFunc(c.definitions, func(name string, _ *jsonschema.Schema) bool { return c.uses[name] == 0 && c.isReadAgain[name] })
	whole := *root
	whole.Version, whole.Definitions = "", c.definitions
	if len(c.definitions) == 0 {
		whole.Definitions = nil
	}
	return json.Marshal(&whole)
}

var (
	packagePath = regexp.MustCompile(`[\w./-]*\.`)
	notInName   = regexp.MustCompile(`\W+`)
)

// name returns a type's key in $defs. Unlike the library's, it is unique and safe in a reference: Page[shop.Item] is Page_Item.
func (c *corrector) name(t reflect.Type) string {
	if name, isKnown := c.names[t]; isKnown || t.Name() == "" {
		return name
	}
	base := strings.Trim(notInName.ReplaceAllString(packagePath.ReplaceAllString(t.Name(), ""), "_"), "_")
	c.names[t] = c.taken.Claim(cmp.Or(base, "Type"))
	return c.names[t]
}

// describesItself reports whether a type has one of the library's methods for giving its own schema.
func describesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[interface{ JSONSchema() *jsonschema.Schema }]()) ||
		t.Implements(reflect.TypeFor[interface{ JSONSchemaAlias() any }]())
}

// hasOwnForm reports whether a type's JSON does not follow from its kind.
func hasOwnForm(t reflect.Type) bool {
	return describesItself(t) || readsOwnJSON(t) || readsText(t) || t == reflect.TypeFor[json.Number]()
}

// readsOwnJSON reports whether only a type's UnmarshalJSON knows its form. Tags on a struct, or on the items of a list,
// show that the fields are the form, and that the method only adds something such as defaults.
func readsOwnJSON(t reflect.Type) bool {
	if !readsJSON(t) {
		return false
	}
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = pointee(t.Elem())
	}
	hasTag := func(f field) bool { return f.isTagged || f.Tag.Get("jsonschema") != "" }
	return t.Kind() != reflect.Struct || !slices.ContainsFunc(fieldsOf(t), hasTag)
}

// specialSchema returns the schema of a type that the library gets wrong, or nil.
func specialSchema(t reflect.Type) *jsonschema.Schema {
	switch {
	case describesItself(t), t == reflect.TypeFor[time.Time]():
		return nil
	case t == reflect.TypeFor[json.Number]():
		return &jsonschema.Schema{Type: "number"}
	case t == reflect.TypeFor[big.Int]():
		return &jsonschema.Schema{Type: "integer"}
	case readsText(t):
		return &jsonschema.Schema{Type: "string"}
	case readsOwnJSON(t):
		return &jsonschema.Schema{}
	case t == reflect.TypeFor[url.URL]():
		panic(`encoding/json does not read a url.URL from a string; use a string with the tag jsonschema:"format=uri"`)
	case kindsOf(t, false) == 0, t.Kind() == reflect.Map && !isKey(t.Key()):
		panic(fmt.Sprintf("encoding/json cannot read a %v", t))
	case t.Kind() == reflect.Struct && embedsAgain([]reflect.Type{t}): // the library would never return
		panic(fmt.Sprintf("%v embeds a struct within itself", t))
	case t.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(t), cannotBeMade):
		panic(fmt.Sprintf("encoding/json cannot fill %v, which embeds a pointer to an unexported struct", t))
	case isBytes(t):
		return &jsonschema.Schema{Type: "string", ContentEncoding: "base64", Pattern: base64Pattern}
	}
	return nil
}

const base64Pattern = `^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`

func isKey(t reflect.Type) bool {
	return t.Kind() == reflect.String || isSigned(t) || isUnsigned(t) || readsText(t)
}

// cannotBeMade reports whether a field is an embedded pointer that has fields to fill, but that encoding/json may not set.
func cannotBeMade(f reflect.StructField) bool {
	isUnexportedPointer := f.Anonymous && !f.IsExported() && f.Type.Kind() == reflect.Pointer
	if !isUnexportedPointer || f.Tag.Get("json") == "-" {
		return false
	}
	return f.Type.Elem().Kind() == reflect.Struct && len(fieldsOf(f.Type.Elem())) > 0
}

// embedsAgain reports whether the last of a chain of embedded structs leads back into the chain.
func embedsAgain(chain []reflect.Type) bool {
	for f := range chain[len(chain)-1].Fields() {
		inner := pointee(f.Type)
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		isInlined := f.Anonymous && inner.Kind() == reflect.Struct && name == ""
		if isInlined && (slices.Contains(chain, inner) || embedsAgain(append(slices.Clip(chain), inner))) {
			return true
		}
	}
	return false
}

// fieldsToReadAgain returns the fields that the library misreads, in a form that it reads well. What it reads last counts.
func (c *corrector) fieldsToReadAgain(t reflect.Type) []reflect.StructField {
	var again []reflect.StructField
	for _, f := range fieldsOf(t) {
		// It drops the tags of a list whose type has a name.
		list := pointee(f.Type)
		losesTags := list.Kind() == reflect.Slice && list.Name() != "" && !hasOwnForm(list) && f.Tag.Get("jsonschema") != ""
		if losesTags {
			c.isReadAgain[c.name(list)] = true
			f.Type = reflect.SliceOf(list.Elem())
		}
		if losesTags || f.hasRivals {
			again = append(again, f.StructField)
		}
	}
	return again
}
