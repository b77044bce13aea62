package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	// bodyMemory bounds the bodies in hand, apart from the first smallMessage of each.
	bodyMemory = 4 * maxMessage
	// queueTimeout is how long a request waits for room before it gets 503.
	queueTimeout = 10 * time.Second
	// maxSkippedBody is how much of a refused body is read, so that its sender gets to read the refusal.
	maxSkippedBody = 10 * maxMessage
)

var errBusy = errors.New("the server is busy; try again")

// A bodyQuota is charged for bytes as they arrive, in blocks of smallMessage, so an upload that stalls holds only what it sent.
type bodyQuota struct {
	blocks chan struct{}
	// reserve is room for one whole body. Without it, bodies that have each come halfway could all wait for each other.
	reserve chan struct{}
}

func newBodyQuota() *bodyQuota {
	return &bodyQuota{make(chan struct{}, (bodyMemory-maxMessage)/smallMessage), make(chan struct{}, 1)}
}

// A chargedBody is a request's body that is read only as far as the quota allows.
type chargedBody struct {
	io.Reader
	quota        *bodyQuota
	ctx          context.Context
	size, blocks int
	hasReserve   bool
	waited       time.Duration
}

func (b *chargedBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into[:min(len(into), smallMessage)])
	b.size += n
	// The first block is free, so a small call never waits.
	isPaid := b.hasReserve || b.size <= (1+b.blocks)*smallMessage
	if isPaid {
		return n, err
	}
	if !b.charge() {
		return n, errBusy
	}
	return n, err
}

// charge takes one more block, or else the reserve, and reports false if neither comes free in time.
func (b *chargedBody) charge() bool {
	select {
	case b.quota.blocks <- struct{}{}:
		b.blocks++
		return true
	default:
	}
	start := time.Now()
	select {
	case b.quota.blocks <- struct{}{}:
		b.blocks++
	case b.quota.reserve <- struct{}{}:
		b.hasReserve = true
	case <-time.After(queueTimeout - b.waited):
		return false
	case <-b.ctx.Done():
		return false
	}
	b.waited += time.Since(start)
	return true
}

// release gives back all that was charged. It may be called again.
func (b *chargedBody) release() {
	for ; b.blocks > 0; b.blocks-- {
		<-b.quota.blocks
	}
	if b.hasReserve {
		b.hasReserve = false
		<-b.quota.reserve
	}
}

// lifting reads a bounded body, and hands mcp-go the message without its arguments.
func lifting(next http.Handler) http.Handler {
	quota := newBodyQuota()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			next.ServeHTTP(w, r)
			return
		}
		body := &chargedBody{Reader: r.Body, quota: quota, ctx: r.Context()}
		defer body.release()
		m, status, refusal := readMessage(body)
		if refusal != nil {
			body.release()
			if status == http.StatusServiceUnavailable {
				w.Header().Set("Retry-After", "1")
			}
			turnAway(w, r, status, "application/json", refusal)
			return
		}
		r = r.WithContext(m.into(r.Context()))
		r.Body = io.NopCloser(bytes.NewReader(m.envelope))
		r.ContentLength = int64(len(m.envelope))
		next.ServeHTTP(nullIDDropper{w}, r)
	})
}

func readMessage(body *chargedBody) (m *message, status int, refusal []byte) {
	data, err := io.ReadAll(io.LimitReader(body, maxMessage+1))
	netErr, isNetErr := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errBusy):
		return nil, http.StatusServiceUnavailable, errorResponse(findID(data), mcp.INTERNAL_ERROR, errBusy.Error())
	case isNetErr && netErr.Timeout():
		return nil, http.StatusRequestTimeout, errorResponse(findID(data), mcp.INVALID_REQUEST, "the body did not arrive in time")
	case len(data) > maxMessage:
		// The id may come last, so the rest is searched too, without being kept. It is refused whatever goes wrong in that.
		var finder idFinder
		_, _ = finder.Write(data)
		body.release()
		_, _ = io.Copy(&finder, io.LimitReader(body.Reader, maxSkippedBody))
		return nil, http.StatusRequestEntityTooLarge, tooLarge(finder.id())
	}
	m, refusal = lift(data) // after any other read error the JSON is incomplete, and is refused as such
	return m, http.StatusBadRequest, refusal
}

// turnAway sends a refusal at once, and then reads what is left of the request. Many clients
// read nothing until they have sent it all, and would see only a broken pipe if it were cut short.
func turnAway(w http.ResponseWriter, r *http.Request, status int, contentType string, refusal []byte) {
	// An error in any of these means that the client has gone.
	controller := http.NewResponseController(w)
	_ = controller.EnableFullDuplex()
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(refusal)))
	w.Header().Set("Connection", "close")
	w.WriteHeader(status)
	_, _ = w.Write(refusal)
	_ = controller.Flush()
	_, _ = io.CopyN(io.Discard, r.Body, maxSkippedBody)
}

// A nullIDDropper applies [withoutNullID] to what mcp-go writes, which is one message at a time.
type nullIDDropper struct{ http.ResponseWriter }

func (w nullIDDropper) Write(response []byte) (int, error) {
	_, err := w.ResponseWriter.Write(withoutNullID(response))
	return len(response), err
}

// Flush is needed for subscriptions/listen, which mcp-go answers with an event stream.
func (w nullIDDropper) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() }
