package extract_test

import (
	"errors"
	"fmt"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/validator"
)

func ExampleJSON() {
	result, _ := extract.JSON("Sure:\n```json\n{\"id\": 9007199254740993}\n```")
	fmt.Println(string(result.Value), result.Source)
	// Output: {"id":9007199254740993} fenced_json
}

func ExampleCast() {
	shape := validator.MustCompile(`{"age": "integer"}`)

	result, _ := extract.Cast(`I think {"Age": "42",}`, shape)
	fmt.Println(string(result.Value), result.Repairs)

	_, err := extract.Cast(`{"age": 4`, shape)
	if refusal, ok := errors.AsType[*extract.Refusal](err); ok {
		fmt.Println(refusal.Reason)
	}
	// Output:
	// {"age":42} [{trailing_comma } {key_spelling /age} {string_to_number /age}]
	// truncated
}

func ExampleCastResponse() {
	line := `{"custom_id": "doc-1", "result": {"type": "succeeded", "message": {"type": "message", "stop_reason": "tool_use",
		"content": [{"type": "tool_use", "name": "save", "input": {"town": "Oslo"}}]}}}`
	id, result, err := extract.CastResponse([]byte(line), validator.MustCompile(`{"town": "string"}`))
	fmt.Println(id, string(result.Value), err)
	// Output: doc-1 {"town":"Oslo"} <nil>
}

func ExampleStream() {
	stream := extract.NewStream(validator.MustCompile(`{"town": "string", "people": "integer"}`))
	for _, chunk := range []string{`Sure: {"town": "Os`, `lo", "people": 70`, `0000}`} {
		stream.WriteString(chunk)
		partial, _ := stream.Partial()
		fmt.Println(string(partial))
	}
	result, err := stream.Cast(extract.FinishReason("stop"))
	fmt.Println(result.Source, err)
	// Output:
	// {"town":"Os"}
	// {"town":"Oslo"}
	// {"town":"Oslo","people":700000}
	// balanced_substring <nil>
}
