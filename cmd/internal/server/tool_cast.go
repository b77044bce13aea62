package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/retry"
)

var castResponse = tool{
	name:  "cast_response",
	title: "Cast a reply",
	description: "Turn a model's raw reply into a valid value in one call: find the JSON, repair its syntax, align it to the shape, and validate it. " +
		"It never guesses: if valid is false, send feedback to the model as the next message, and cast its new reply. " +
		"Pass text, and one of shape, schema or shape_name. " + shapeGuide,
	input: `{"type": "object", "required": ["text"], "properties": {
		"text": {"type": "string", "description": "The reply, exactly as the model wrote it."},` + shapeProperties + `,` + formatsProperty + `,
		"finish_reason": {"type": "string", "description": "The provider's reason for stopping; length or max_tokens means that the reply was cut off, and stop or end_turn that it is complete."},
		"drop_extra": {"type": "boolean", "description": "Remove the fields that the shape does not declare."},
		"allow_placeholders": {"type": "boolean", "description": "Take strings such as ... or <name>, and an echo of the shape, for real data."},
		"dialect": {` + dialectEnum + `, "description": "The dialect given to compile_shape, if the model answered under that export."}}}`,
	output: `{"type": "object", "required": ["valid"], "properties": {
		"valid": {"type": "boolean"},
		"value": {"description": "The valid value."},
		"source": {"type": "string", "enum": ["whole", "fenced_json", "fenced_plain", "balanced_substring"]},` + repairsProperty + `,
		"reason": {"type": "string", "enum": ["no_json", "truncated", "syntax", "ambiguous", "not_an_answer", "invalid"]},
		"error": {"type": "string"},
		"feedback": {"type": "string", "description": "The message to send to the model."},` + errorsProperty + `,
		"candidate": {"description": "The invalid value that was read."},` + warningsProperty + `}}`,
	call: (*Server).castResponse,
}

func (s *Server) castResponse(ctx context.Context, args arguments) (any, outcome, error) {
	text, textErr := args.text("text")
	if args.given("text") == "" {
		textErr = errors.New("argument 'text' is missing; pass the model's reply")
	}
	v, shapeErr := s.validator(args)
	finishReason, finishErr := args.text("finish_reason")
	dropExtra, dropErr := args.flag("drop_extra")
	allowPlaceholders, allowErr := args.flag("allow_placeholders")
	d, dialectErr := args.dialect()
	if err := cmp.Or(textErr, shapeErr, finishErr, dropErr, allowErr, dialectErr); err != nil {
		return nil, failed, err
	}
	opts := []extract.Option{extract.FinishReason(finishReason), extract.FromDialect(d), extract.WithContext(ctx)}
	if dropExtra {
		opts = append(opts, extract.DropExtra())
	}
	if allowPlaceholders {
		opts = append(opts, extract.AllowPlaceholders())
	}
	result, err := retry.Check(text, v, opts...)
	if err != nil {
		return nil, failed, fmt.Errorf("argument 'text': %w", err)
	}
	result.Repairs, result.Warnings = fitRepairs(result.Repairs, len(result.Value), result.Warnings)
	if len(result.Candidate) > roomyResult {
		result.Candidate, result.Warnings = nil, append(result.Warnings, "the candidate is left out, to keep within the 10 MiB of an MCP message")
	}
	return result, acceptedIf(result.Valid), nil
}

// roomyResult is the size up to which a result, sent twice and with escapes, all but surely fits a message.
const roomyResult = maxMessage * 2 / 5

// fitRepairs cuts a list of repairs short rather than let it cost the caller the value.
func fitRepairs(repairs []extract.Repair, size int, warnings []string) ([]extract.Repair, []string) {
	for i, repair := range repairs {
		if size += len(`{"code":"","path":""},`) + len(repair.Code) + len(repair.Path); size > roomyResult {
			return repairs[:i], append(warnings, fmt.Sprintf("%d more repairs are not listed, to keep within the 10 MiB of an MCP message", len(repairs)-i))
		}
	}
	return repairs, warnings
}
