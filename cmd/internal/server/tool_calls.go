package server

import (
	"cmp"
	"context"
	"fmt"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/retry"
	"github.com/agentcast/agentcast/validator"
)

var castToolCalls = tool{
	name:  "cast_tool_calls",
	title: "Check tool calls",
	description: "Check each tool call of a model's turn against its own tool, whether native or written as text (JSON, XML or Python). " +
		"Run only the calls that are valid; send each other call's feedback back as its result. Pass tools, and text or response.",
	input: `{"type": "object", "required": ["tools"], "properties": {
		"tools": {"type": "array", "items": {"type": "object", "additionalProperties": true}, "description": "The definitions, as any provider or MCP writes them."},
		"text": {"type": "string", "description": "The reply, exactly as written."},
		"response": {"type": "object", "additionalProperties": true, "description": "A provider's whole response or stream."},
		"finish_reason": {"type": "string", "description": "With text: such as stop or length."},
		"drop_extra": {"type": "boolean"}, "fill_defaults": {"type": "boolean"}, "allow_placeholders": {"type": "boolean"},` + formatsProperty + `,
		"dialect": {` + dialectEnum + `, "description": "That of the exported tools, if any."}}}`,
	output: `{"type": "object", "required": ["valid", "calls", "text"], "properties": {
		"id": {"type": "string", "description": "A batch line's custom_id or key."},
		"valid": {"type": "boolean"},
		"calls": {"type": "array", "items": {"type": "object", "required": ["name", "valid"], "properties": {
			"id": {"type": "string"}, "name": {"type": "string"}, "valid": {"type": "boolean"},
			"arguments": {"description": "The valid arguments."},` + repairsProperty + `,
			"reason": {"type": "string"}, "error": {"type": "string"},
			"feedback": {"type": "string", "description": "The result to send for this call."},` + errorsProperty + `}}},
		"text": {"type": "string", "description": "The prose, without calls and reasoning."},
		"reason": {"type": "string"}, "error": {"type": "string"},
		"feedback": {"type": "string", "description": "The message to send to the model, where calls get no results."},` + warningsProperty + `}}`,
	call: (*Server).castToolCalls,
}

func (s *Server) castToolCalls(ctx context.Context, args arguments) (any, outcome, error) {
	name, reply, replyErr := replyOf(args)
	tools, toolsErr := s.tools(args)
	opts, optionsErr := castOptions(ctx, args)
	if err := cmp.Or(replyErr, toolsErr, optionsErr); err != nil {
		return nil, failed, err
	}
	var result retry.TurnOutcome
	var err error
	turn := extract.Turn{Text: reply}
	if name == "response" {
		turn, err = extract.ReadResponse(chars.Bytes(reply))
	}
	if err == nil {
		result, err = retry.CheckCalls(turn, tools, opts...)
	}
	if err != nil {
		return nil, failed, fmt.Errorf("argument '%s': %w", name, err)
	}
	result.Warnings = append(warningsOfCalled(tools, result.Calls), result.Warnings...)
	return result, acceptedIf(result.Valid), nil
}

// warningsOfCalled returns those of the schemas that were used, such as one that checks nothing.
func warningsOfCalled(tools *validator.Tools, calls []retry.CallOutcome) (warnings []string) {
	isSeen := map[string]bool{}
	for _, call := range calls {
		if isSeen[call.Name] {
			continue
		}
		isSeen[call.Name] = true
		tool, _ := tools.Named(call.Name)
		warnings = append(warnings, tool.Warnings()...)
	}
	return warnings
}
