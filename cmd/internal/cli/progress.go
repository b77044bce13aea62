package cli

import (
	"cmp"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// showProgress draws a bar while the returned reader is read, if standard error is a terminal.
func (a *app) showProgress(in input) (reader io.Reader, writer io.Writer, done func()) {
	isTyped := in.isStdin && isTerminal(a.stdin)
	if !isTerminal(a.stderr) || isTyped {
		return in, a.output(), func() {}
	}
	bar := progressbar.NewOptions64(cmp.Or(in.size, -1), progressbar.OptionSetWriter(a.stderr), progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetSpinnerChangeInterval(0))
	// A bar that cannot be drawn is no reason to stop, so its errors are dropped.
	count := writerFunc(func(data []byte) (int, error) {
		_ = bar.Add(len(data))
		return len(data), nil
	})
	writer = a.output()
	if isTerminal(a.stdout.file) {
		writer = writerFunc(func(data []byte) (int, error) {
			_ = bar.Clear()
			return a.output().Write(data)
		})
	}
	return io.TeeReader(in, count), writer, func() { _ = bar.Finish() }
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(data []byte) (int, error) { return write(data) }
