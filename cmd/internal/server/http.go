package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"
)

// HTTPConfig is what the HTTP transport needs.
type HTTPConfig struct {
	// Address is HOST:PORT. Without a host it is on loopback.
	Address string
	// Token, if set, is the bearer token that /mcp and /metrics need.
	Token string
	// NoAuth allows another address than loopback without a token.
	NoAuth bool
	Log    *slog.Logger
}

const (
	headerTimeout = 10 * time.Second
	readTimeout   = 30 * time.Second
	writeTimeout  = 60 * time.Second
	idleTimeout   = 120 * time.Second
	// queueTimeout is how long a request waits for room before it gets 503.
	queueTimeout = 10 * time.Second
	// bodyMemory bounds the bodies in hand. Each counts as at least minBodyShare, which bounds their number.
	bodyMemory   = 4 * maxMessage
	minBodyShare = 64 << 10
	// maxSkippedBody is how far an oversized body is searched for its id.
	maxSkippedBody = 10 * maxMessage
)

// ListenAndServe serves stateless Streamable HTTP until ctx is done, and then lets the running calls finish.
func (s *Server) ListenAndServe(ctx context.Context, config HTTPConfig) error {
	listener, err := listen(ctx, config)
	if err != nil {
		return err
	}
	web := &http.Server{
		Handler: s.routes(config), ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: minBodyShare,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}
	served := make(chan error, 1)
	go func() { served <- web.Serve(listener) }()
	config.Log.Info("listening", "url", "http://"+listener.Addr().String()+"/mcp", "token", config.Token != "", "shapes", len(s.named))
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	config.Log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	return web.Shutdown(grace)
}

func listen(ctx context.Context, config HTTPConfig) (net.Listener, error) {
	host, port, err := net.SplitHostPort(config.Address)
	if err != nil {
		return nil, fmt.Errorf("--http takes HOST:PORT or :PORT: %w", err)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	if !isLoopback(host) && config.Token == "" && !config.NoAuth {
		return nil, fmt.Errorf("%s is not a loopback address; set AGENTCAST_TOKEN, or pass --no-auth to serve anyone who can reach it", config.Address)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func (s *Server) routes(config HTTPConfig) http.Handler {
	transport := mcpserver.NewStreamableHTTPServer(s.protocol,
		mcpserver.WithStateLess(true), mcpserver.WithDisableStreaming(true),
		mcpserver.WithDisableLocalhostProtection(true), // guard does that, for /metrics too
		// mcp-go's log lines can quote a request.
		mcpserver.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)))
	metrics := s.instrument(config.Log)
	mux := http.NewServeMux()
	mux.Handle("/mcp", guard(config, lifting(transport)))
	mux.Handle("GET /metrics", guard(config, metrics))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	return mux
}

// guard refuses a foreign Origin or Host, and a request without the token.
func guard(config HTTPConfig, next http.Handler) http.Handler {
	want := sha256.Sum256([]byte(config.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(token)))
		switch {
		// The check of Host stops DNS rebinding. So does a token, and then a proxy may pass any Host.
		case isForeign(r), config.Token == "" && !config.NoAuth && !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			config.Log.Warn("refused", "status", http.StatusForbidden, "remote", r.RemoteAddr)
			http.Error(w, "the Origin or the Host is not this server's", http.StatusForbidden)
		case config.Token != "" && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1):
			config.Log.Warn("refused", "status", http.StatusUnauthorized, "remote", r.RemoteAddr)
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send the server's token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isForeign checks every method, which net/http's CrossOriginProtection does not.
func isForeign(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	parsed, err := url.Parse(origin)
	return origin != "" && (err != nil || !strings.EqualFold(parsed.Host, r.Host))
}

// lifting reads a bounded body, and hands mcp-go the message without its arguments.
func lifting(next http.Handler) http.Handler {
	memory := semaphore.NewWeighted(bodyMemory)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			next.ServeHTTP(w, r)
			return
		}
		share := int64(maxMessage)
		if r.ContentLength >= 0 {
			share = min(max(r.ContentLength, minBodyShare), share)
		}
		wait, cancel := context.WithTimeout(r.Context(), queueTimeout)
		defer cancel()
		if memory.Acquire(wait, share) != nil {
			w.Header().Set("Retry-After", "1")
			respond(w, http.StatusServiceUnavailable, errorResponse("", mcp.INTERNAL_ERROR, "the server is busy; try again"))
			return
		}
		defer memory.Release(share)
		m, status, refusal := readMessage(r.Body)
		if refusal != nil {
			respond(w, status, refusal)
			return
		}
		r = r.WithContext(m.into(r.Context()))
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(m.envelope)), int64(len(m.envelope))
		next.ServeHTTP(w, r)
	})
}

func readMessage(body io.Reader) (m *message, status int, refusal []byte) {
	data, err := io.ReadAll(io.LimitReader(body, maxMessage+1))
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return nil, http.StatusRequestTimeout, errorResponse("", mcp.INVALID_REQUEST, "the body did not arrive in time")
	}
	if len(data) > maxMessage {
		var finder idFinder
		_, _ = io.Copy(&finder, io.MultiReader(bytes.NewReader(data), io.LimitReader(body, maxSkippedBody))) // it is refused either way
		return nil, http.StatusRequestEntityTooLarge, tooLarge(finder.id())
	}
	m, refusal = lift(data) // after any other read error the JSON is incomplete, and is refused as such
	return m, http.StatusBadRequest, refusal
}

func respond(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone
}
