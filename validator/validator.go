// Package validator checks JSON against a shape or a JSON Schema, and says what
// is wrong in words that a language model can act on.
package validator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/internal/check"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/judge"
	"github.com/agentcast/agentcast/internal/limit"
)

// A Validator is a compiled shape or schema. It never changes, and is safe to share.
type Validator struct {
	program  *check.Program
	shape    *compiler.Shape // nil for a schema
	spec     string
	warnings []string
}

// Compile compiles a shape, as [compiler.Compile] reads it.
func Compile(shape []byte) (*Validator, error) {
	parsed, err := compiler.Compile(shape)
	if err != nil {
		return nil, err
	}
	schema, _, err := parsed.Schema(compiler.Draft2020)
	if err != nil {
		return nil, err
	}
	tree, err := jsontree.Parse(jsontree.View(schema))
	if err != nil {
		return nil, err
	}
	v := &Validator{shape: parsed, spec: parsed.String(), warnings: parsed.Warnings()}
	if err := v.compile(tree); err != nil {
		return nil, err
	}
	return v, nil
}

func (v *Validator) compile(schema *jsontree.Value) error {
	compiled, err := judge.Compile(schema)
	if err != nil {
		return err
	}
	v.program = check.Compile(compiled)
	return nil
}

// MustCompile is [Compile] for a shape written in the program. It panics if the shape is bad.
func MustCompile(shape string) *Validator {
	v, err := Compile([]byte(shape))
	if err != nil {
		panic("validator: bad shape: " + err.Error())
	}
	return v
}

// CompileSchema compiles a JSON Schema of draft 4, 6, 7, 2019-09 or 2020-12 (the
// default). Formats are asserted. No reference reads a file or the network.
func CompileSchema(schema []byte) (*Validator, error) {
	if err := limit.CheckSpecSize(len(schema)); err != nil {
		return nil, err
	}
	tree, err := jsontree.Parse(strings.TrimPrefix(string(schema), "\uFEFF"))
	switch {
	case errors.Is(err, jsontree.ErrTooDeep):
		return nil, limit.ErrSpecDepth
	case err != nil:
		return nil, err
	case tree.Kind&(jsontree.Object|jsontree.Boolean) == 0:
		return nil, fmt.Errorf("a JSON Schema is an object, got %s; pass a shape as `shape` (--shape on the command line)", tree.Kind)
	}
	if err := judge.CheckSize(tree); err != nil {
		return nil, err
	}
	v := &Validator{spec: tree.String()}
	if err := v.compile(tree); err != nil {
		return nil, err
	}
	if v.program.Model.Root.Free == jsontree.AnyKind && slices.ContainsFunc(tree.Kids, isUnknownKeyword) {
		v.warnings = []string{"this schema accepts any value; if it is a shape, pass it as `shape` (--shape on the command line)"}
	}
	return v, nil
}

func isUnknownKeyword(member *jsontree.Value) bool {
	return !strings.HasPrefix(member.Key, "$") &&
		!slices.Contains([]string{"title", "description", "default", "examples", "definitions", "format", "type", "allOf", "anyOf"}, member.Key)
}

// Validate returns nil if data is JSON that matches, and an [*Error] if it is
// JSON that does not. Any other error is no verdict on the value: data is
// malformed, or a limit was reached ([ErrLimit]). Of two equal keys the last counts.
//
// A valid value costs no allocation.
func (v *Validator) Validate(data []byte) error { return v.ValidateContext(context.Background(), data) }

// ValidateContext is [Validator.Validate], and stops with the context's error if ctx ends during a long check.
func (v *Validator) ValidateContext(ctx context.Context, data []byte) error {
	report, err := v.program.Check(ctx, jsontree.View(data))
	if err != nil || report.Total == 0 {
		return err
	}
	return newError(report)
}

// String returns the shape or schema as compact JSON in its author's key order, or a type string.
func (v *Validator) String() string { return v.spec }

// Warnings tells of what is legal in the shape or schema but probably not meant.
func (v *Validator) Warnings() []string { return slices.Clone(v.warnings) }

// Schema exports a shape as [compiler.Shape.Schema] does. A validator made from
// a schema returns that schema, and only for no dialect, or for [compiler.Draft2020] if it is of that draft.
func (v *Validator) Schema(d compiler.Dialect) (json.RawMessage, []compiler.Note, error) {
	if v.shape != nil {
		return v.shape.Schema(d)
	}
	if draft := jsontree.Lookup(v.spec, "$schema"); d != "" && (d != compiler.Draft2020 || draft != "" && !strings.Contains(draft, "2020-12")) {
		return nil, nil, errors.New("only a shape can be exported to a dialect, and this is a JSON Schema; leave the dialect out to get it as it is")
	}
	return json.RawMessage(v.spec), nil, nil
}

// Plan is for this module's own packages. Other code can do nothing with its result.
func (v *Validator) Plan() check.Handle { return check.HandleOf(v.program) }
