// Package validator checks JSON against a shape or a JSON Schema, and says what
// is wrong in words that a language model can act on.
package validator

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/export"
	"github.com/agentcast/agentcast/internal/judge"
	"github.com/agentcast/agentcast/internal/plan"
)

// A Validator is a compiled shape or schema. It never changes, and is safe to share.
type Validator struct {
	plan     *plan.Plan
	shape    *compiler.Shape // nil for a schema
	spec     string
	warnings []string
	// isPlain is set for a schema whose spec needs no rewriting to be one of 2020-12.
	isPlain bool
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
	compiled, err := judge.CompileGenerated(schema)
	if err != nil {
		return nil, err
	}
	return &Validator{plan: plan.New(compiled, parsed.String()), shape: parsed, spec: parsed.String(), warnings: parsed.Warnings()}, nil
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
// default). Formats are asserted. No reference reads a file or the network; for
// a schema in several files, see [Refs].
func CompileSchema(schema []byte) (*Validator, error) { return new(Refs).CompileSchema(schema) }

func compileDocument(document *judge.Document, name string, files *judge.Files) (*Validator, error) {
	compiled, err := judge.Compile(document, name, files)
	if err != nil {
		return nil, err
	}
	v := &Validator{plan: plan.New(compiled, ""), spec: document.Text, warnings: compiled.Warnings, isPlain: document.IsPlain}
	if compiled.UsesFiles {
		// Whoever is shown the schema, a model above all, cannot follow a reference to a file.
		bundled, _, err := export.Write(compiled.Model, export.Default)
		if err != nil {
			return nil, err
		}
		v.spec, v.isPlain = string(bundled), true
	}
	return v, nil
}

// Validate returns nil if data is JSON that matches, and an [*Error] if it is
// JSON that does not. Any other error is no verdict on the value: data is
// malformed ([SyntaxError]), or a limit was reached ([ErrLimit]). Of two equal keys the last counts.
//
// A valid value costs no allocation.
func (v *Validator) Validate(data []byte) error { return v.ValidateContext(context.Background(), data) }

// ValidateContext is [Validator.Validate], and stops with the context's error if ctx ends during a long check.
func (v *Validator) ValidateContext(ctx context.Context, data []byte) error {
	if v.isEmpty() {
		return plan.ErrEmpty
	}
	if ctx == nil {
		return errors.New("the context is nil")
	}
	report, err := v.plan.Check(ctx, chars.View(data))
	if err != nil || report.Total == 0 {
		return err
	}
	return newError(report)
}

// String returns the shape or schema as compact JSON in its author's key order, or a type string.
// A schema that refers to other files comes with what it needs of them under $defs.
func (v *Validator) String() string {
	if v == nil {
		return ""
	}
	return v.spec
}

// Warnings tells of what is legal in the shape or schema but probably not meant.
func (v *Validator) Warnings() []string {
	if v == nil {
		return nil
	}
	return slices.Clone(v.warnings)
}

// Schema exports a shape or a schema as [compiler.Shape.Schema] does. A schema is
// returned as it was written for no dialect, and for [compiler.Draft2020] if it is of that draft.
func (v *Validator) Schema(d compiler.Dialect) (json.RawMessage, []compiler.Note, error) {
	if v.isEmpty() {
		return nil, nil, plan.ErrEmpty
	}
	if v.shape != nil {
		return v.shape.Schema(d)
	}
	isAsWritten := d == "" || d == compiler.Draft2020 && v.isPlain
	if isAsWritten {
		return json.RawMessage(v.spec), export.PatternNotes(v.plan.Model), nil
	}
	document, notes, err := export.Write(v.plan.Model, string(d))
	if failure, ok := errors.AsType[*export.Error](err); ok {
		err = &compiler.Error{Field: failure.Field, Problem: failure.Problem}
	}
	return document, notes, err
}

// Plan is for this module's own packages. Other code can do nothing with its result.
func (v *Validator) Plan() *plan.Handle {
	if v == nil {
		return plan.HandleOf(nil)
	}
	return plan.HandleOf(v.plan)
}

// isEmpty reports whether v is nil or the zero value.
func (v *Validator) isEmpty() bool { return v == nil || v.plan == nil }
