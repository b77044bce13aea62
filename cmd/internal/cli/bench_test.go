package cli

import (
	"bytes"
	"io"
	"testing"

	"github.com/agentcast/agentcast/cmd/internal/batch"
	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/validator"
)

// BenchmarkLines is validate --lines --jobs 1 without the system calls, for profiling.
func BenchmarkLines(b *testing.B) {
	for _, name := range fixture.Workloads {
		shape, records := fixture.Workload(b, name)
		block := append(bytes.Join(records, []byte("\n")), '\n')
		data := bytes.Repeat(block, 20<<20/len(block))
		handle := validateLine(validator.MustCompile(string(shape)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := batch.Run(bytes.NewReader(data), io.Discard, 1, handle); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
