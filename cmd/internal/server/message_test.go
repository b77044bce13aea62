package server

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// FuzzMessage holds that any line gets valid JSON or no answer, with the id that it carried.
func FuzzMessage(f *testing.F) {
	s, err := New(Config{CacheSize: 8})
	if err != nil {
		f.Fatal(err)
	}
	for tool, args := range map[string]string{
		"extract_json": `{"text":"[1,]","repair":true}`, "validate_response": `{"value":1e400,"shape":"string","details":true}`,
		"build_retry_prompt": `{"attempts":[{"error":"e"}],"expected_shape":"{}"}`, "compile_shape": `{"shape":{"a":"any"},"dialect":"openai"}`,
		"validate_batch": `{"values":"[1]","schema":{"not":{}},"max_failures":1}`, "cast_response": `{"text":"{a:1}","shape":{"a":"string"}}`,
	} {
		f.Add(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"` + tool + `","arguments":` + args + `},"id":"a\"}"}`)
	}
	f.Add(`{"id": 1, "params": {"id": 2`)
	f.Fuzz(func(t *testing.T, line string) {
		m, reply := lift([]byte(line))
		if m != nil {
			if kind := jsontree.KindAt(m.id, 0); len(m.id) < 100 && jsontree.Check(m.id) == nil && kind&(jsontree.String|jsontree.Number) != 0 && len(line) < maxIDMember {
				if id, _ := jsontree.Compact(m.id); findID([]byte(line)) != string(id) {
					t.Fatalf("%q: the id is not %s", line, findID([]byte(line)))
				}
			}
			response := s.protocol.HandleMessage(m.into(t.Context()), m.envelope)
			reply = encodeResponse(m, response)
			theirs, _ := json.Marshal(response)
			if plainResult(response) != nil && !jsontree.Equal(resultIn(t, reply), resultIn(t, theirs)) {
				t.Fatalf("we wrote %s, and mcp-go %s", reply, theirs)
			}
		}
		if !json.Valid(reply) || jsontree.Lookup(string(reply), "error", "code") == "-32603" {
			t.Fatalf("%q got %s", line, reply)
		}
	})
}

func resultIn(t *testing.T, response []byte) *jsontree.Value {
	result, err := jsontree.Parse(jsontree.Lookup(string(response), "result"))
	if errors.Is(err, limit.Err) {
		t.Skip("the result wraps a value of the greatest depth")
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}
