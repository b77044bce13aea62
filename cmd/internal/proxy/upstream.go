package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

// An upstream sends requests, and gives up on a response that stalls. It follows no redirect, and takes no proxy from the environment.
type upstream struct {
	transport *http.Transport
	timeout   time.Duration
}

func newUpstream(timeout time.Duration) upstream {
	const connectTimeout, idleTimeout, idleConnections = 30 * time.Second, 90 * time.Second, 128
	return upstream{timeout: timeout, transport: &http.Transport{
		DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: connectTimeout, ResponseHeaderTimeout: timeout,
		IdleConnTimeout: idleTimeout, MaxIdleConnsPerHost: idleConnections, ForceAttemptHTTP2: true, DisableCompression: true,
	}}
}

func (u upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Header.Get("Upgrade") != "" { // such a connection may be idle
		return u.transport.RoundTrip(r)
	}
	ctx, cancel := context.WithCancelCause(r.Context())
	alarm := time.AfterFunc(u.timeout, func() { cancel(errStalled) })
	// The transport's timeout starts once the body is sent, so the alarm covers the sending, unless the client sets its pace.
	if isInHand := r.GetBody != nil; !isInHand {
		alarm.Stop()
	}
	response, err := u.transport.RoundTrip(r.WithContext(ctx))
	alarm.Stop()
	if err != nil {
		cancel(err)
		return nil, explained(ctx, err)
	}
	response.Body = &watchedBody{ReadCloser: response.Body, ctx: ctx, alarm: alarm, timeout: u.timeout, cancel: cancel}
	return response, nil
}

// explained returns errStalled if that is why a request has failed. HTTP/2 would report only a cancellation.
func explained(ctx context.Context, err error) error {
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return errStalled
	}
	return err
}

// A watchedBody ends its request if one read takes too long.
type watchedBody struct {
	io.ReadCloser
	alarm   *time.Timer
	timeout time.Duration
	ctx     context.Context
	cancel  context.CancelCauseFunc
}

func (b *watchedBody) Read(into []byte) (int, error) {
	b.alarm.Reset(b.timeout)
	defer b.alarm.Stop()
	n, err := b.ReadCloser.Read(into)
	return n, explained(b.ctx, err)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}
