package server

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// queueLength is how many messages may wait. When it is reached, reading stops until there is room.
const queueLength = 256

// patience is how long a call keeps its worker from the queue.
const patience = 5 * time.Millisecond

// A stdioSession is one client's stream of messages.
type stdioSession struct {
	server  *Server
	calls   chan call
	replies chan []byte
	// unanswered and unwritten bound the bytes of the calls and of the replies in hand.
	unanswered, unwritten byteLimit
	// open counts the calls that are not yet answered.
	open sync.WaitGroup
	// slow holds a token for each call whose worker has been replaced.
	slow lane

	mu       sync.Mutex
	underWay map[string]context.CancelFunc // by the id of each request
}

type call struct {
	*message
	size int
	// ctx ends if the client cancels the call.
	ctx context.Context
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
		server: s, calls: make(chan call, queueLength), replies: make(chan []byte, queueLength), slow: make(lane, queueLength),
		unanswered: newByteLimit(), unwritten: newByteLimit(), underWay: map[string]context.CancelFunc{},
	}
	written := make(chan error)
	go func() { written <- session.write(out) }()
	for range concurrency() {
		go session.work()
	}
	readErr := session.read(ctx, in)
	close(session.calls)
	session.open.Wait()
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
		case errors.Is(err, io.ErrClosedPipe): // ctx has ended, so the line is not whole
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
		size := len(line) + len(bytes.TrimRight(part, "\r\n"))
		if oversized == nil && size > maxMessage {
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
	case m.method == "notifications/cancelled":
		session.cancel(jsontree.Lookup(m.params, "requestId"))
		return
	}
	session.unanswered.hold(len(line))
	session.open.Add(1)
	session.calls <- call{m, len(line), session.begin(m.id)}
}

// begin returns the context of a request. The end of the input does not end it, since piped calls want their answers.
func (session *stdioSession) begin(id string) context.Context {
	if id == "" {
		return context.Background()
	}
	ctx, cancel := context.WithCancel(context.Background())
	session.mu.Lock()
	defer session.mu.Unlock()
	session.underWay[id] = cancel
	return ctx
}

func (session *stdioSession) cancel(id string) {
	session.mu.Lock()
	defer session.mu.Unlock()
	if cancel := session.underWay[id]; cancel != nil {
		cancel()
	}
}

func (session *stdioSession) finish(id string) {
	session.mu.Lock()
	defer session.mu.Unlock()
	delete(session.underWay, id)
}

// work answers calls until one is slow. Another worker then takes its place, so the quick calls behind it go on.
func (session *stdioSession) work() {
	replacement := time.AfterFunc(math.MaxInt64, func() {
		session.slow.enter()
		session.work()
	})
	defer replacement.Stop()
	for c := range session.calls {
		replacement.Reset(patience)
		session.answer(c)
		if isReplaced := !replacement.Stop(); isReplaced {
			session.slow.leave()
			return
		}
	}
}

func (session *stdioSession) answer(c call) {
	defer session.open.Done()
	// The token is kept until the reply is queued, or every slow call could hold a large one.
	running := session.server.laneOf(c.message)
	running.enter()
	defer running.leave()
	c.hasToken = true

	response := session.handle(c)
	session.finish(c.id)
	// The protocol forbids a reply after a cancellation.
	if c.ctx.Err() == nil && response != nil {
		session.reply(encodeResponse(c.message, response))
	}
	session.unanswered.release(c.size)
}

func (session *stdioSession) handle(c call) mcp.JSONRPCMessage {
	if c.method == "subscriptions/listen" {
		return session.listen(c.ctx, c.message)
	}
	return session.server.protocol.HandleMessage(c.into(c.ctx), c.envelope)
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
		_ = buffered.WriteByte('\n')
		if len(session.replies) == 0 {
			_ = buffered.Flush()
		}
	}
	return buffered.Flush()
}
