// Package proxy stands between a client and a model's API, and lets only valid tool calls and answers through. docs/proxy.md describes it.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/agentcast/agentcast/cmd/internal/web"
	"github.com/agentcast/agentcast/internal/provider"
	"github.com/agentcast/agentcast/validator"
)

// Config is what the proxy needs.
type Config struct {
	web.Config
	Upstream string
	Retries  int
	// Timeout is how long the upstream may be silent.
	Timeout time.Duration
}

const (
	// maxBody bounds a request that may be checked, and what is kept of a response. It is Anthropic's limit for a request.
	maxBody = 32 << 20
	// bodyMemory bounds the requests in hand, which are kept to be sent again.
	bodyMemory = 8 * maxBody
	// clientTimeout is how long a client may take to send such a request, or to take one write.
	clientTimeout = 60 * time.Second
	cacheSize     = 256
)

type proxy struct {
	maxRetries int
	reverse    httputil.ReverseProxy
	quota      *web.Quota
	cache      *validator.Cache
	metrics    http.Handler
	*monitor
}

// ListenAndServe serves until ctx is done, and then lets the running requests finish.
func ListenAndServe(ctx context.Context, config Config) error {
	target, err := url.Parse(config.Upstream)
	isWeb := err == nil && (target.Scheme == "http" || target.Scheme == "https") && target.Hostname() != ""
	if !isWeb || target.User != nil || target.RawQuery != "" {
		return errors.New("--upstream takes a URL such as http://127.0.0.1:11434, without a user or a query")
	}
	listener, err := web.Listen(ctx, "--listen", config.Config)
	if errors.Is(err, web.ErrExposed) {
		return fmt.Errorf("%w; pass --allow-remote to serve anyone who can reach it", err)
	}
	if err != nil {
		return err
	}
	config.Log.Info("listening", "url", "http://"+listener.Addr().String(), "upstream", target.Host)
	return web.Serve(ctx, &http.Server{Handler: routes(target, config)}, listener, config.Log)
}

func routes(target *url.URL, config Config) http.Handler {
	p := &proxy{maxRetries: config.Retries, quota: web.NewQuota(bodyMemory, maxBody), cache: validator.NewCache(cacheSize), monitor: newMonitor(config.Log)}
	p.reverse = httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { rewrite(r, target) },
		Transport: newUpstream(config.Timeout), BufferPool: &buffers,
		ErrorLog: log.New(io.Discard, "", 0), ErrorHandler: p.unreachable, // its errors can quote a URL or a response
	}
	p.metrics = web.Metrics(p.cache.Stats, p.responses, p.repairs, p.retries, p.failures)
	guarded := web.Guard(config.Config, http.HandlerFunc(p.serve))
	// A ServeMux would redirect some paths that are the upstream's to judge.
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/healthz" {
			web.Health(w, r)
			return
		}
		guarded.ServeHTTP(impatient{w}, r)
	})
}

func rewrite(r *httputil.ProxyRequest, target *url.URL) {
	r.SetURL(target)
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	// Java's client offers h2c with every request. HTTP/2 refuses that header, and a tunnel would not be checked.
	isWebSocket := r.In.Method == http.MethodGet && strings.EqualFold(r.In.Header.Get("Upgrade"), "websocket")
	if !isWebSocket {
		r.Out.Header.Del("Upgrade")
		r.Out.Header.Del("Connection")
	}
}

func (p *proxy) serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/metrics" {
		p.metrics.ServeHTTP(w, r)
		return
	}
	exchange := provider.NewExchange(r.URL.Path)
	if exchange == nil || r.Method != http.MethodPost {
		p.reverse.ServeHTTP(w, r)
		return
	}
	body := p.quota.Charge(r)
	defer body.Release()
	rules, refusal := p.read(w, r, body, exchange)
	if refusal != nil {
		body.Release()
		p.failed(refusal)
		web.TurnAway(w, r, refusal.status, "application/json", []byte(refusal.body(exchange)))
		return
	}
	reverse := p.reverse
	if rules == nil {
		r = withBody(r, exchange.Body)
	} else {
		reverse.Transport = &session{proxy: p, exchange: exchange, rules: rules}
	}
	reverse.ServeHTTP(w, r)
}

// read takes a request into its exchange, and compiles its rules. They are nil if there is nothing to check.
func (p *proxy) read(w http.ResponseWriter, r *http.Request, body io.Reader, exchange *provider.Exchange) (*rules, *failure) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(clientTimeout)) // net/http lifts it at the body's end
	var demands provider.Demands
	text, err := readAll(body)
	if err == nil {
		demands, err = exchange.ReadRequest(text)
	}
	switch {
	case errors.Is(err, web.ErrBusy):
		return nil, &failure{http.StatusServiceUnavailable, "busy", err.Error()}
	case errors.Is(err, errTooLarge):
		return nil, &failure{http.StatusRequestEntityTooLarge, "request_too_large", "a request may have at most 32 MiB"}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, &failure{http.StatusRequestTimeout, "request_timeout", "the body did not arrive in time"}
	case err != nil:
		return nil, &failure{http.StatusBadRequest, "bad_request", err.Error()}
	case demands.Tools == "" && demands.Schema == "":
		return nil, nil
	}
	rules, err := compileRules(r.Context(), p.cache, demands)
	if err != nil {
		return nil, &failure{http.StatusBadRequest, "bad_schema", err.Error()}
	}
	return rules, nil
}

func withBody(r *http.Request, body string) *http.Request {
	r = r.WithContext(r.Context())
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(body)), nil }
	r.Body, _ = r.GetBody()
	r.ContentLength = int64(len(body))
	r.TransferEncoding = nil
	return r
}

// unreachable answers a request that is passed through, and got no response.
func (p *proxy) unreachable(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() != nil {
		return
	}
	f := failureOf(err)
	p.failed(f)
	exchange := provider.NewExchange(r.URL.Path)
	if exchange == nil {
		http.Error(w, f.Error(), f.status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.status)
	_, _ = io.WriteString(w, f.body(exchange))
}

// An impatient writer gives up on a client that has stopped reading.
type impatient struct{ http.ResponseWriter }

func (w impatient) Write(data []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(clientTimeout))
	return w.ResponseWriter.Write(data)
}

func (w impatient) Unwrap() http.ResponseWriter { return w.ResponseWriter }
