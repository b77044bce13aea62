package server

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// queueLength is how many messages may wait. When it is reached, reading stops until there is room.
const queueLength = 256

// A stdioSession is one client's stream of messages.
type stdioSession struct {
	server  *Server
	calls   chan call
	replies chan []byte
	// unanswered and unwritten bound the bytes of the calls and of the replies in hand.
	unanswered, unwritten byteLimit

	mu        sync.Mutex
	cancelled map[string]bool // by id, for each request under way
}

type call struct {
	*message
	size int
}

// A byteLimit lets the largest message and some small ones be held at once.
type byteLimit struct{ room *semaphore.Weighted }

func newByteLimit() byteLimit { return byteLimit{semaphore.NewWeighted(maxMessage + maxMessage/2)} }

func (l byteLimit) hold(size int) {
	_ = l.room.Acquire(context.Background(), int64(min(size, maxMessage))) // fails only for a context that ends
}

func (l byteLimit) release(size int) { l.room.Release(int64(min(size, maxMessage))) }

// ServeStdio answers newline-delimited messages, in any order. It returns once
// in has ended, or ctx is done, and every message read before then is answered.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	session := &stdioSession{
		server: s, calls: make(chan call, queueLength), replies: make(chan []byte, queueLength),
		unanswered: newByteLimit(), unwritten: newByteLimit(), cancelled: map[string]bool{},
	}
	written := make(chan error)
	go func() { written <- session.write(out) }()
	var workers sync.WaitGroup
	for range concurrency() {
		workers.Go(func() { session.work(context.WithoutCancel(ctx)) })
	}
	readErr := session.read(ctx, in)
	close(session.calls)
	workers.Wait()
	close(session.replies)
	return cmp.Or(readErr, <-written)
}

func (session *stdioSession) read(ctx context.Context, in io.Reader) error {
	// A read of standard input cannot be interrupted, but one from a pipe can.
	source, sink := io.Pipe()
	go func() {
		_, err := io.CopyBuffer(sink, struct{ io.Reader }{in}, make([]byte, bufferBytes))
		sink.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, func() { source.Close() })()
	lines := bufio.NewReaderSize(source, bufferBytes)
	for {
		line, oversized, err := readLine(lines)
		switch {
		case errors.Is(err, io.ErrClosedPipe):
			return nil
		case oversized != nil:
			session.reply(tooLarge(oversized.id()))
		case len(bytes.Trim(line, " \t\r\n\uFEFF")) > 0:
			session.accept(line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

const bufferBytes = 64 << 10

// readLine returns the next line; or, if it is too long to keep, the finder that its id was left in.
func readLine(lines *bufio.Reader) (line []byte, oversized *idFinder, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = lines.ReadSlice('\n')
		if oversized == nil && len(line)+len(bytes.TrimRight(part, "\r\n")) > maxMessage {
			oversized = &idFinder{}
			_, _ = oversized.Write(line)
			line = nil
		}
		if oversized != nil {
			_, _ = oversized.Write(part)
		} else {
			line = append(line, part...)
		}
	}
	return line, oversized, err
}

func (session *stdioSession) accept(line []byte) {
	m, refusal := lift(line)
	switch {
	case refusal != nil:
		session.reply(refusal)
		return
	case m.method == `"notifications/cancelled"`:
		session.cancel(jsontree.Lookup(m.params, "requestId"))
		return
	case m.id != "":
		session.mu.Lock()
		session.cancelled[m.id] = false
		session.mu.Unlock()
	}
	session.unanswered.hold(len(line))
	session.calls <- call{m, len(line)}
}

func (session *stdioSession) cancel(id string) {
	session.mu.Lock()
	defer session.mu.Unlock()
	if _, underWay := session.cancelled[id]; underWay {
		session.cancelled[id] = true
	}
}

// finish reports whether a request still wants its reply. The protocol forbids one after a cancellation.
func (session *stdioSession) finish(id string) bool {
	session.mu.Lock()
	defer session.mu.Unlock()
	cancelled := session.cancelled[id]
	delete(session.cancelled, id)
	return !cancelled
}

func (session *stdioSession) work(ctx context.Context) {
	for c := range session.calls {
		response := session.server.protocol.HandleMessage(c.into(ctx), c.envelope)
		if session.finish(c.id) && response != nil {
			session.reply(encodeResponse(c.message, response))
		}
		session.unanswered.release(c.size)
	}
}

func (session *stdioSession) reply(text []byte) {
	session.unwritten.hold(len(text))
	session.replies <- text
}

// write flushes whenever no reply is waiting. After an error it only drains the replies.
func (session *stdioSession) write(out io.Writer) error {
	buffered := bufio.NewWriterSize(out, bufferBytes)
	for reply := range session.replies {
		// The writer keeps its first error for the last Flush.
		_, _ = buffered.Write(reply)
		session.unwritten.release(len(reply))
		if _ = buffered.WriteByte('\n'); len(session.replies) == 0 {
			_ = buffered.Flush()
		}
	}
	return buffered.Flush()
}
