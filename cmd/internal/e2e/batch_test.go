package e2e

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// batchLine is a result of OpenAI's Batch API, with the keys that it really has.
const batchLine = `{"id":"batch_req_%[1]d","custom_id":"doc-%[1]d","response":{"status_code":200,"request_id":"req_%[1]d","body":{` +
	`"id":"chatcmpl-%[1]d","object":"chat.completion","created":1790000000,"model":"model","choices":[{"index":0,` +
	`"message":{"role":"assistant","content":%[2]s,"refusal":null,"annotations":[]},"logprobs":null,"finish_reason":"stop"}],` +
	`"usage":{"prompt_tokens":310,"completion_tokens":52,"total_tokens":362}}},"error":null}` + "\n"

func writeBatch(path string, lines int, replies [][]byte) {
	file := must(os.Create(path))
	zipper := must(gzip.NewWriterLevel(file, gzip.BestSpeed))
	for i := range lines {
		must(fmt.Fprintf(zipper, batchLine, i, jsontree.Quote(string(replies[i%len(replies)]))))
	}
	must(0, zipper.Close())
	must(0, file.Close())
}

// BenchmarkBatchFile casts gzipped results whose replies are the flat workload, a tenth of them invalid. Beside it is the time to only unzip them.
func BenchmarkBatchFile(b *testing.B) {
	shape, replies := fixture.Workload(b, "flat")
	for _, lines := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "batch.jsonl.gz")
			writeBatch(path, lines, replies)
			start := time.Now()
			must(io.Copy(io.Discard, must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(path)))))))
			unzipping := time.Since(start)

			peak := 0.0
			for b.Loop() {
				run := program(b, "agentcast", "cast", path, "--shape", string(shape), "--lines", "--response")
				results := bufio.NewScanner(must(run.StdoutPipe()))
				must(0, run.Start())
				count := 0
				for ; results.Scan(); count++ {
					if count%10_000 == 0 {
						peak = max(peak, megabytes(run.Process, "VmHWM"))
					}
				}
				if err := run.Wait(); run.ProcessState.ExitCode() != 1 || count != lines {
					b.Fatalf("%d results: %v", count, err)
				}
			}
			b.ReportMetric(float64(lines*b.N)/b.Elapsed().Seconds(), "lines/s")
			b.ReportMetric(float64(lines)/unzipping.Seconds(), "unzipped-lines/s")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}
