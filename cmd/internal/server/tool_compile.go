package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/agentcast/agentcast/compiler"
)

var compileShape = tool{
	name:  "compile_shape",
	title: "Export a shape",
	description: "Export a shape, or a JSON Schema such as Pydantic's or Zod's, for a validator, an OpenAPI document, or a provider's structured output. " +
		"Pass one of shape, schema or shape_name. " +
		"Each rule that the dialect cannot enforce comes back as a warning. Give cast_response the same dialect for the provider's answer. " + shapeGuide,
	input: `{"type": "object", "properties": {` + shapeProperties + `,
		"dialect": {` + dialectEnum + `, "description": "The default is 2020-12."}}}`,
	output: `{"type": "object", "required": ["schema"], "properties": {"schema": {"description": "The JSON Schema."},` + warningsProperty + `}}`,
	call:   (*Server).compileShape,
}

type compileResult struct {
	Schema   json.RawMessage `json:"schema"`
	Warnings []string        `json:"warnings,omitempty"`
}

func (s *Server) compileShape(_ context.Context, args arguments) (any, outcome, error) {
	v, shapeErr := s.compiled(args)
	d, dialectErr := args.dialect()
	if err := cmp.Or(shapeErr, dialectErr); err != nil {
		return nil, failed, err
	}
	// Without a dialect, only a named schema comes back in the draft that it was written in.
	if d == "" && args.filled("shape_name") == "" {
		d = compiler.Draft2020
	}
	schema, notes, err := v.Schema(d)
	if err != nil {
		return nil, failed, fmt.Errorf("cannot export to %s: %w", d, err)
	}
	result := compileResult{schema, v.Warnings()}
	for _, note := range notes {
		result.Warnings = append(result.Warnings, note.String())
	}
	return result, accepted, nil
}
