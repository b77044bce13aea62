package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	mcpserver "github.com/mark3labs/mcp-go/server"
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
	headerTimeout  = 10 * time.Second
	readTimeout    = 30 * time.Second
	writeTimeout   = 60 * time.Second
	idleTimeout    = 120 * time.Second
	maxHeaderBytes = 64 << 10
)

// ListenAndServe serves stateless Streamable HTTP until ctx is done, and then lets the running calls finish.
func (s *Server) ListenAndServe(ctx context.Context, config HTTPConfig) error {
	listener, err := listen(ctx, config)
	if err != nil {
		return err
	}
	web := &http.Server{
		Handler: s.routes(config), ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: maxHeaderBytes,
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
	if err := web.Shutdown(grace); err != nil {
		return fmt.Errorf("some connections were still open %v after the signal to stop: %w", writeTimeout, err)
	}
	return nil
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
	// The check of Host stops DNS rebinding. So does a token, and then a proxy may pass any Host.
	checksHost := config.Token == "" && !config.NoAuth
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse := func(status int, text string) {
			config.Log.Warn("refused", "status", status, "remote", r.RemoteAddr)
			turnAway(w, r, status, "text/plain; charset=utf-8", []byte(text+"\n"))
		}
		host := (&url.URL{Host: r.Host}).Hostname()
		switch {
		case isForeign(r), checksHost && !isLoopback(host):
			refuse(http.StatusForbidden, "the Origin or the Host is not this server's")
		case config.Token != "" && !bearsToken(r, config.Token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(http.StatusUnauthorized, "send the server's token as Authorization: Bearer TOKEN")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// bearsToken compares hashes, so that the time taken tells nothing of the token, not even its length.
func bearsToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got := sha256.Sum256([]byte(strings.TrimSpace(given)))
	want := sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// isForeign checks every method, which net/http's CrossOriginProtection does not.
func isForeign(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	parsed, err := url.Parse(origin)
	return origin != "" && (err != nil || !strings.EqualFold(parsed.Host, r.Host))
}
