package gotype

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"
)

// A corrector walks a type beside the library's schema of it, and makes the schema agree with encoding/json.
type corrector struct {
	definitions jsonschema.Definitions
	names       map[reflect.Type]string
	// uses counts the references to each definition.
	uses map[string]int
	// isReadAgain marks the definitions that [corrector.fieldsToReadAgain] may have left unused.
	isReadAgain map[string]bool
}

func definitionOf(s *jsonschema.Schema) string { return strings.TrimPrefix(s.Ref, "#/$defs/") }

// correct takes a type that is no pointer. The schema may be nil.
func (c *corrector) correct(t reflect.Type, s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if name := definitionOf(s); c.definitions[name] != nil {
		c.uses[name]++
		if c.uses[name] > 1 {
			return
		}
		s = c.definitions[name]
	}
	switch {
	case hasOwnForm(t):
	case t.Kind() == reflect.Struct && s.Properties != nil:
		c.correctStruct(t, s)
	case t.Kind() == reflect.Map:
		c.correctMap(t, s)
	case s.Type == "array" && (t.Kind() == reflect.Slice || t.Kind() == reflect.Array):
		s.Items = c.corrected(t.Elem(), s.Items)
	case s.Type == "integer":
		boundInteger(t, s)
	}
}

// corrected corrects a schema, and lets it take null if that is what a nil t is written as.
func (c *corrector) corrected(t reflect.Type, s *jsonschema.Schema) *jsonschema.Schema {
	c.correct(pointee(t), s)
	isCollection := (t.Kind() == reflect.Slice || t.Kind() == reflect.Map) && (!hasOwnForm(t) || describesItself(t))
	if s == nil || t.Kind() != reflect.Pointer && !isCollection {
		return s
	}
	takesAnything := s.Type == "" && s.Ref == "" && s.AnyOf == nil && s.OneOf == nil
	// A nil list is an empty one.
	mustHoldItems := t.Kind() == reflect.Slice && s.MinItems != nil && *s.MinItems > 0
	if takesAnything || mustHoldItems {
		return s
	}
	orNull := &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s, {Type: "null"}}, Description: s.Description, Default: s.Default}
	s.Description, s.Default = "", nil
	return orNull
}

func (c *corrector) correctStruct(t reflect.Type, s *jsonschema.Schema) {
	written := s.Properties
	s.Properties, s.Required = jsonschema.NewProperties(), nil
	for _, f := range fieldsOf(t) {
		tags := strings.Split(f.Tag.Get("jsonschema"), ",")
		if tags[0] == "-" {
			continue
		}
		property, isWritten := written.Get(f.key)
		if !isWritten {
			panic(fmt.Sprintf("the tag json:%q of %v.%s is not supported", f.Tag.Get("json"), t, f.Name))
		}
		mustKeepRules(t, f, tags, property)
		s.Properties.Set(f.key, c.correctField(f, tags, property))
		if slices.Contains(tags, "required") || !f.isOmittable() && !f.isBehindPointer {
			s.Required = append(s.Required, f.key)
		}
	}
}

func (c *corrector) correctField(f field, tags []string, property *jsonschema.Schema) *jsonschema.Schema {
	own := property
	isNullable := slices.Contains(tags, "nullable")
	if isNullable { // the library has made it a choice between the field's own schema and null
		own = property.OneOf[0]
	}
	if f.isQuoted() && own.Pattern == "" {
		own.Type, own.Pattern = "string", quotedPattern(pointee(f.Type))
	}
	// A nil list or map is left out if it can be, and so is never null.
	isNeverNull := f.isOmittable() && f.Type.Kind() != reflect.Pointer
	if isNullable || isNeverNull {
		c.correct(pointee(f.Type), own)
		return property
	}
	return c.corrected(f.Type, property)
}

const (
	signedPattern   = `^-?(?:0|[1-9][0-9]*)$`
	unsignedPattern = `^(?:0|[1-9][0-9]*)$`
)

// quotedPattern matches the JSON of a scalar.
func quotedPattern(t reflect.Type) string {
	switch {
	case isSigned(t):
		return signedPattern
	case isUnsigned(t):
		return unsignedPattern
	case t.Kind() == reflect.Bool:
		return `^(?:true|false)$`
	case t.Kind() == reflect.String && t != reflect.TypeFor[json.Number]():
		return `^"[^]*"$`
	}
	return `^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?$`
}

func (c *corrector) correctMap(t reflect.Type, s *jsonschema.Schema) {
	// The library describes the values of a map with signed keys under a pattern that has no sign.
	for _, values := range s.PatternProperties {
		s.AdditionalProperties, s.PatternProperties = values, nil
	}
	if isNumber(t.Key()) && !readsText(t.Key()) {
		s.PropertyNames = &jsonschema.Schema{Pattern: quotedPattern(t.Key())}
	}
	s.AdditionalProperties = c.corrected(t.Elem(), s.AdditionalProperties)
}

// boundInteger gives an integer the bounds of its type where it has none. Those of 64 bits would only be noise to a model.
func boundInteger(t reflect.Type, s *jsonschema.Schema) {
	var least, most string
	switch {
	case s.Enum != nil:
	case isUnsigned(t) && t.Bits() < 64:
		least, most = "0", strconv.FormatUint(1<<t.Bits()-1, 10)
	case isUnsigned(t):
		least = "0"
	case isSigned(t) && t.Bits() < 64:
		least, most = strconv.FormatInt(-1<<(t.Bits()-1), 10), strconv.FormatInt(1<<(t.Bits()-1)-1, 10)
	}
	if s.Minimum == "" && s.ExclusiveMinimum == "" {
		s.Minimum = json.Number(least)
	}
	if s.Maximum == "" && s.ExclusiveMaximum == "" {
		s.Maximum = json.Number(most)
	}
}

// tagsWithoutKeyword are the library's tags that do not become a keyword of their own name, or only describe.
var tagsWithoutKeyword = []string{
	"oneof_required", "anyof_required", "oneof_ref", "anyof_ref", "oneof_type", "anyof_type",
	"anchor", "example", "default", "title", "description", "readOnly", "writeOnly",
}

var tagName = regexp.MustCompile(`^(\w+)=`)

// mustKeepRules panics if the library has passed over a rule in a field's tag, as it does in silence with one that is misspelt or misplaced.
func mustKeepRules(t reflect.Type, f field, tags []string, property *jsonschema.Schema) {
	written, err := json.Marshal(property)
	if err != nil {
		panic(err)
	}
	for i, tag := range tags {
		followsEscapedComma := i > 0 && strings.HasSuffix(tags[i-1], `\`)
		name := tagName.FindStringSubmatch(tag)
		if tag == "uniqueItems" {
			panic(fmt.Sprintf("write uniqueItems=true in the tag of %v.%s", t, f.Name))
		}
		if name == nil || followsEscapedComma || slices.Contains(tagsWithoutKeyword, name[1]) {
			continue
		}
		if !strings.Contains(string(written), `"`+name[1]+`":`) {
			panic(fmt.Sprintf("%q in the jsonschema tag of %v.%s is no rule for a %v", tag, t, f.Name, f.Type))
		}
		// A comma ends a tag, so {2,3} would be cut short.
		isCutAtComma := name[1] == "pattern" && !strings.HasSuffix(tag, `\`) && strings.Count(tag, "{") > strings.Count(tag, "}") && i+1 < len(tags)
		if isCutAtComma {
			panic(fmt.Sprintf(`write each comma as \\, in the pattern of %v.%s`, t, f.Name))
		}
	}
}
