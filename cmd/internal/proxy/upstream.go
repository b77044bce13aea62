package proxy

import (
	"context"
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
	ctx, cancel := context.WithCancel(r.Context())
	response, err := u.transport.RoundTrip(r.WithContext(ctx))
	if err != nil {
		cancel()
		return nil, err
	}
	alarm := time.AfterFunc(u.timeout, cancel)
	response.Body = &watchedBody{ReadCloser: response.Body, alarm: alarm, timeout: u.timeout, cancel: cancel}
	return response, nil
}

// A watchedBody ends its request if one read takes too long.
type watchedBody struct {
	io.ReadCloser
	alarm   *time.Timer
	timeout time.Duration
	cancel  context.CancelFunc
}

func (b *watchedBody) Read(into []byte) (int, error) {
	b.alarm.Reset(b.timeout)
	n, err := b.ReadCloser.Read(into)
	if hasRung := !b.alarm.Stop(); hasRung && err != nil { // HTTP/2 would report only a cancellation
		return n, errStalled
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel()
	b.alarm.Stop()
	return b.ReadCloser.Close()
}
