package server

import (
	"cmp"
	"encoding/json"
	"fmt"
)

var compileShape = tool{
	name:  "compile_shape",
	title: "Export a shape",
	description: "Turn a shape into JSON Schema for a validator, an OpenAPI document, or a provider's structured output. " +
		"Each rule that the dialect cannot enforce comes back as a warning. Give cast_response the same dialect for the provider's answer. " + shapeGuide,
	input: `{"type": "object", "properties": {` + shapeProperty + `,` + shapeNameProperty + `,
		"dialect": {` + dialectEnum + `, "description": "The default is 2020-12."}}}`,
	output: `{"type": "object", "required": ["schema"], "properties": {"schema": {"description": "The JSON Schema."},` + warningsProperty + `}}`,
	call:   (*Server).compileShape,
}

type compileResult struct {
	Schema   json.RawMessage `json:"schema"`
	Warnings []string        `json:"warnings,omitempty"`
}

func (s *Server) compileShape(args arguments) (any, outcome, error) {
	v, shapeErr := s.validatorOf(args, "shape", "shape_name")
	d, dialectErr := args.dialect()
	if err := cmp.Or(shapeErr, dialectErr); err != nil {
		return nil, failed, err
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
