package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/agentcast/agentcast/compiler"
)

var compileShape = tool{
	name:  "compile_shape",
	title: "Export a shape",
	description: "Export a shape, or a JSON Schema such as Pydantic's or Zod's, for a validator, an OpenAPI document, or a provider's structured output. " +
		"Pass one of shape, schema or shape_name. " +
		"With to, print it as a shape or as format instructions for a prompt. " +
		"Each rule that the dialect cannot enforce comes back as a warning. Give cast_response the same dialect for the provider's answer. " + shapeGuide,
	input: `{"type": "object", "properties": {` + shapeProperties + `,
		"dialect": {` + dialectEnum + `, "description": "The default is 2020-12."},
		"to": {"type": "string", "enum": ["schema", "shape", "prompt"], "description": "The default is schema. The other two come back as text, and take no dialect."}}}`,
	output: `{"type": "object", "properties": {"schema": {"description": "The JSON Schema."},
		"text": {"type": "string", "description": "In place of schema: the shape or the prompt."},` + warningsProperty + `}}`,
	call: (*Server).compileShape,
}

type compileResult struct {
	Schema   json.RawMessage `json:"schema,omitempty"`
	Text     string          `json:"text,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
}

func (s *Server) compileShape(_ context.Context, args arguments) (any, outcome, error) {
	v, shapeErr := s.compiled(args)
	d, dialectErr := args.dialect()
	target, targetErr := args.text("to")
	if err := cmp.Or(shapeErr, dialectErr, targetErr); err != nil {
		return nil, failed, err
	}
	target = strings.ToLower(cmp.Or(target, "schema"))
	result := compileResult{Warnings: v.Warnings()}
	var notes []compiler.Note
	var err error
	switch target {
	case "schema":
		// Without a dialect, only a named schema comes back in the draft that it was written in.
		if d == "" && !args.isMeant("shape_name") {
			d = compiler.Draft2020
		}
		target = string(d)
		result.Schema, notes, err = v.Schema(d)
	case "shape":
		result.Text, notes, err = v.ShapeText()
	case "prompt":
		result.Text = v.Prompt()
	default:
		return nil, failed, fmt.Errorf("argument 'to': unknown form %.60q; use one of schema, shape, prompt", target)
	}
	if err != nil {
		return nil, failed, fmt.Errorf("cannot export to %s: %w", target, err)
	}
	// Some clients fill in every argument, so this is no error.
	if result.Text != "" && d != "" {
		result.Warnings = append(result.Warnings, "argument 'dialect' is ignored, since it is only for a schema")
	}
	for _, note := range notes {
		result.Warnings = append(result.Warnings, note.String())
	}
	return result, accepted, nil
}
