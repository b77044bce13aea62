package server

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/agentcast/agentcast/internal/fixture"
)

// BenchmarkStdio is the server without its pipes, for profiling.
func BenchmarkStdio(b *testing.B) {
	s, err := New(Config{CacheSize: 1})
	if err != nil {
		b.Fatal(err)
	}
	shape, records := fixture.Workload(b, "nested")
	var calls bytes.Buffer
	for i := range b.N {
		fmt.Fprintf(&calls, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"validate_response","arguments":{"value":%s,"shape":%s}}}`+"\n",
			i, records[i%len(records)], bytes.TrimSpace(shape))
	}
	b.ResetTimer()
	if err := s.ServeStdio(b.Context(), &calls, io.Discard); err != nil {
		b.Fatal(err)
	}
}
