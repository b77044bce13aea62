package cli

import (
	"runtime"
	"sync"

	"github.com/agentcast/agentcast/cmd/internal/batch"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/retry"
)

// This file keeps the cost of a line around its cast small.

// castLines is runLines with room for the trees that casting makes and drops. The live heap is so
// small that the collector would otherwise run every thousand replies, and take a sixth of the time.
func (a *app) castLines(args []string, flags lineFlags, handle batch.Handler) error {
	const headroom = 16 << 20
	defer runtime.KeepAlive(make([]byte, headroom))
	return a.runLines(args, flags, handle)
}

// replyBuffers hold the reply of a line until its result is written.
var replyBuffers = sync.Pool{New: func() any { return new([]byte) }}

// appendValid writes the usual outcome as encoding/json would, which spends a quarter of a cast on scanning the value again.
func appendValid(out []byte, outcome retry.Outcome) []byte {
	out = append(append(out, `"valid":true,"value":`...), outcome.Value...)
	out = jsontree.AppendQuoted(append(out, `,"source":`...), string(outcome.Source))
	out = append(out, `,"repairs":[`...)
	for i, repair := range outcome.Repairs {
		if i > 0 {
			out = append(out, ',')
		}
		out = jsontree.AppendQuoted(append(out, `{"code":`...), repair.Code)
		out = jsontree.AppendQuoted(append(out, `,"path":`...), repair.Path)
		out = append(out, '}')
	}
	return append(out, "]}"...)
}

// checkedLookup is [jsontree.Check] and [jsontree.Lookup] in one pass over a line that is an object.
func checkedLookup(line string, tokens []string) (string, error) {
	if len(tokens) == 0 || jsontree.At(line, 0) != '{' {
		return jsontree.Lookup(line, tokens...), jsontree.Check(line)
	}
	var member string
	i, more := jsontree.Enter(line, 0, 1)
	for more {
		key, start := jsontree.Key(line, i)
		i = start
		if start > 0 {
			i = jsontree.Skip(line, start, 1)
		}
		if i > 0 && key == tokens[0] {
			member = line[start:i]
		}
		i, more = jsontree.Next(line, i, '}')
	}
	return jsontree.Lookup(member, tokens[1:]...), jsontree.Finish(line, i)
}
