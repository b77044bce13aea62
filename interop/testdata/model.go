package main

import (
	"context"
	"encoding/json"
	"os"

	"github.com/agentcast/agentcast/retry"
)

// chat is the scripted model: it records each conversation, and gives the next of replies.json as OpenAI would.
func chat(_ context.Context, messages []retry.Message) ([]byte, error) {
	record, err := os.OpenFile("conversations.jsonl", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer record.Close()
	if err := json.NewEncoder(record).Encode(messages); err != nil {
		return nil, err
	}

	script, err := os.ReadFile("replies.json")
	if err != nil {
		return nil, err
	}
	var replies []string
	if err := json.Unmarshal(script, &replies); err != nil {
		return nil, err
	}
	reply := retry.Message{Role: "assistant", Content: replies[len(messages)/2]}
	choice := map[string]any{"index": 0, "message": reply, "finish_reason": "stop"}
	return json.Marshal(map[string]any{"object": "chat.completion", "choices": []any{choice}})
}
