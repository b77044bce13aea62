package extract_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/retry"
	"github.com/agentcast/agentcast/validator"
)

// BenchmarkCast casts lists of 1 KB orders. The messy form is a fenced reply in
// prose, with single quotes throughout, Python literals and trailing commas.
func BenchmarkCast(b *testing.B) {
	shape, records := fixture.Workload(b, "nested")
	one, v := validator.MustCompile(string(shape)), validator.MustCompile("["+string(shape)+"]")
	records = slices.DeleteFunc(records, func(record []byte) bool { return one.Validate(record) != nil })
	for _, size := range []struct {
		name  string
		bytes int
	}{{"1KB", 1000}, {"1MB", 1e6}, {"10MB", 1e7}} {
		var items []string
		for i, total := 0, 0; total < size.bytes*9/10; i++ {
			items = append(items, string(records[i%len(records)]))
			total += len(items[i])
		}
		clean := "[" + strings.Join(items, ",") + "]"
		messy := "Here are the orders:\n```json\n" + strings.NewReplacer(`"`, "'", "true", "True", "null", "None", "}", ",}").Replace(clean) +
			"\n```\nLet me know if you need more."
		b.Run(size.name+"/encoding-json", func(b *testing.B) {
			for data := []byte(clean); b.Loop(); {
				if err := json.Unmarshal(data, new(any)); err != nil {
					b.Fatal(err)
				}
			}
		})
		for _, reply := range [][2]string{{"clean", clean}, {"repaired", messy}} {
			b.Run(size.name+"/"+reply[0], func(b *testing.B) {
				for b.Loop() {
					if result, err := extract.Cast(reply[1], v); string(result.Value) != clean {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkCalls checks turns with two calls against 30 tools. bench/calls.py chooses them, and runs this beside Ajv.
func BenchmarkCalls(b *testing.B) {
	var workload struct {
		Tools     json.RawMessage
		Responses []json.RawMessage
		Texts     []string
	}
	data, err := os.ReadFile(os.Getenv("AGENTCAST_TURNS"))
	if err != nil {
		b.Skip("run it with bench/calls.py")
	}
	err = json.Unmarshal(data, &workload)
	tools, toolsErr := validator.CompileTools(workload.Tools)
	if err != nil || toolsErr != nil {
		b.Fatal(err, toolsErr)
	}
	read := func(i int) extract.Turn {
		turn, _ := extract.ReadResponse(workload.Responses[i])
		return turn
	}
	var native []extract.Turn
	for i := range workload.Responses {
		native = append(native, read(i))
	}
	for way, turn := range map[string]func(int) extract.Turn{
		"arguments": func(i int) extract.Turn { return native[i] },
		"response":  read,
		"text":      func(i int) extract.Turn { return extract.Turn{Text: workload.Texts[i]} },
	} {
		b.Run(way+"/cast", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				valid := 0
				aside, err := extract.CastCalls(turn(i%len(native)), tools, func(call *extract.CallResult) {
					if call.Refusal == nil {
						valid++
					}
				})
				if err != nil || valid != 2 || aside.Refusal != nil {
					b.Fatal(valid, aside, err)
				}
			}
		})
		b.Run(way+"/check", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if outcome, err := retry.CheckCalls(turn(i%len(native)), tools); err != nil || len(outcome.Calls) != 2 || !outcome.Valid {
					b.Fatal(outcome, err)
				}
			}
		})
	}
}
