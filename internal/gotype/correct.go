package gotype

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/agentcast/agentcast/internal/schema"
)

// A corrector walks a type beside the library's schema of it, and makes the schema agree with encoding/json.
type corrector struct {
	definitions jsonschema.Definitions
	names       map[reflect.Type]string
	taken       schema.Names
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
	isCollection := t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	// One that has methods for its JSON, as net.IP has, may write nil in any way.
	writesNilAsNull := isCollection && (!hasOwnForm(t) || describesItself(t))
	mayBeNull := t.Kind() == reflect.Pointer || writesNilAsNull
	if s == nil || !mayBeNull {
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
		tags := tagsOf(f)
		if tags[0] == "-" {
			continue
		}
		property, isWritten := written.Get(f.key)
		if !isWritten {
			panic(fmt.Sprintf("the tag json:%q of %v.%s is not supported", f.Tag.Get("json"), t, f.Name))
		}
		s.Properties.Set(f.key, c.correctField(t, f, tags, property))
		isAlwaysWritten := !f.isOmittable() && !f.isBehindPointer
		if isAlwaysWritten || slices.Contains(tags, "required") {
			s.Required = append(s.Required, f.key)
		}
	}
}

func (c *corrector) correctField(t reflect.Type, f field, tags []string, property *jsonschema.Schema) *jsonschema.Schema {
	own := property
	isNullable := slices.Contains(tags, "nullable")
	if isNullable { // the library has made it a choice between the field's own schema and null
		own = property.OneOf[0]
	}
	mustKeepTags(t, f, tags, own)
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
