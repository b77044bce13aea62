package extract_test

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/validator"
)

// A realReply is what a model once answered. Refuse marks one that was audited to hold no answer.
type realReply struct {
	ID, Text string
	Refuse   bool
}

func readRealReplies(t *testing.T, path string) (replies []realReply) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	lines, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var reply realReply
		if err := decoder.Decode(&reply); err != nil {
			t.Fatal(err)
		}
		replies = append(replies, reply)
	}
	return replies
}

func TestRealReplies(t *testing.T) {
	folder := fixture.Path("..", "shared", "suites", "real-replies")
	data, err := os.ReadFile(filepath.Join(folder, "shapes.json"))
	if err != nil {
		t.Skip("the real replies are absent; they are other people's work, and no part of the repository")
	}
	var shapes map[string]json.RawMessage
	if err := json.Unmarshal(data, &shapes); err != nil {
		t.Fatal(err)
	}
	total, accepted := 0, 0
	for name, shape := range shapes {
		v := validator.MustCompile(string(shape))
		for _, reply := range readRealReplies(t, filepath.Join(folder, name+".jsonl.gz")) {
			total++
			if _, err := extract.Cast(reply.Text, v); err != nil {
				continue
			}
			accepted++
			if reply.Refuse {
				t.Errorf("%s has no answer, yet is accepted", reply.ID)
			}
		}
	}
	if float64(accepted) < 0.955*float64(total) {
		t.Errorf("only %d of %d are accepted", accepted, total)
	}
}
