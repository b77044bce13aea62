// Package compiler turns a shape, such as {"name": "string", "age": "integer(0..150)?"},
// into JSON Schema, in the dialect of a standard or of a model provider.
// docs/shapes.md describes the language.
package compiler

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/agentcast/agentcast/internal/export"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// A Dialect names a form of JSON Schema. The zero value is [Draft2020].
type Dialect string

// The dialects. docs/export.md says what each keeps.
const (
	Draft2020 Dialect = "2020-12"
	Draft07   Dialect = "draft-07"
	OpenAPI30 Dialect = "openapi-3.0"
	OpenAI    Dialect = "openai"
	Anthropic Dialect = "anthropic"
	Gemini    Dialect = "gemini"
)

// A Shape is a parsed shape. It never changes, and is safe to share.
type Shape struct {
	// model links the nodes when they are first needed.
	model    func() (*schema.Model, error)
	spec     string
	warnings []string
}

// An Error is a fault in a shape, or the reason that a dialect cannot hold it.
type Error struct {
	// Field is the place in the shape, such as "items[].qty"; empty for the root.
	Field string
	// Position counts characters of the field's type string from 1; 0 if there is none.
	Position int
	// Problem says what is wrong and how to fix it.
	Problem string
}

func (e *Error) Error() string {
	switch {
	case e.Position > 0:
		return fmt.Sprintf("%s, at position %d: %s", subject(e.Field), e.Position, e.Problem)
	case e.Field != "":
		return subject(e.Field) + ": " + e.Problem
	}
	return e.Problem
}

// A Note tells of a rule that an exported schema does not enforce, or of a stand-in that it uses.
type Note struct {
	// Field is the place in the shape, as in [Error].
	Field   string
	Message string
}

func (n Note) String() string { return subject(n.Field) + ": " + n.Message }

func subject(field string) string {
	if field == "" {
		return "the root"
	}
	return "field '" + field + "'"
}

// Compile parses a shape: a JSON object or array, or a type string, bare or as
// a JSON string. A fault in the shape is an [*Error].
func Compile(spec []byte) (*Shape, error) {
	if err := limit.CheckSpecSize(len(spec)); err != nil {
		return nil, &Error{Problem: err.Error()}
	}
	text := trim(string(spec))
	if strings.HasPrefix(text, `"`) && jsontree.Check(text) == nil {
		text = trim(jsontree.Unquote(text))
	}
	r := reader{}
	if err := r.readSpec(text); err != nil {
		return nil, err
	}
	if err := r.checkReferences(); err != nil {
		return nil, err
	}
	shape, root := r.shape, r.root
	shape.model = sync.OnceValues(func() (*schema.Model, error) { return schema.NewModel(root) })
	return &shape, nil
}

func trim(spec string) string {
	return strings.TrimFunc(spec, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

// String returns the shape as compact JSON in its author's key order, or as its type string.
func (s *Shape) String() string { return s.spec }

// Warnings tells of what is legal in the shape but probably not meant.
func (s *Shape) Warnings() []string { return slices.Clone(s.warnings) }

// Schema returns the shape as a compact schema in the author's key order, with a
// note for each rule that the dialect cannot hold. What cannot work there is an [*Error].
func (s *Shape) Schema(d Dialect) (json.RawMessage, []Note, error) {
	model, err := s.model()
	if err != nil {
		return nil, nil, err
	}
	document, notes, err := export.Write[Note](model, string(d))
	if failure, ok := errors.AsType[*export.Error](err); ok {
		err = &Error{Field: failure.Field, Problem: failure.Problem}
	}
	return document, notes, err
}
