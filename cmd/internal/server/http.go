package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/agentcast/agentcast/cmd/internal/web"
)

const (
	readTimeout  = 30 * time.Second
	writeTimeout = 60 * time.Second
)

// ListenAndServe serves stateless Streamable HTTP until ctx is done, and then lets the running calls finish.
// The token is for /mcp and /metrics.
func (s *Server) ListenAndServe(ctx context.Context, config web.Config) error {
	listener, err := web.Listen(ctx, "--http", config)
	if errors.Is(err, web.ErrExposed) {
		return fmt.Errorf("%w; set AGENTCAST_TOKEN, or pass --no-auth to serve anyone who can reach it", err)
	}
	if err != nil {
		return err
	}
	server := &http.Server{Handler: s.routes(config), ReadTimeout: readTimeout, WriteTimeout: writeTimeout}
	config.Log.Info("listening", "url", "http://"+listener.Addr().String()+"/mcp", "token", config.Token != "", "shapes", len(s.named))
	return web.Serve(ctx, server, listener, config.Log)
}

func (s *Server) routes(config web.Config) http.Handler {
	transport := mcpserver.NewStreamableHTTPServer(s.protocol,
		mcpserver.WithStateLess(true), mcpserver.WithDisableStreaming(true),
		mcpserver.WithDisableLocalhostProtection(true), // the guard does that, for /metrics too
		// mcp-go's log lines can quote a request.
		mcpserver.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)))
	metrics := s.instrument(config.Log)
	mux := http.NewServeMux()
	mux.Handle("/mcp", web.Guard(config, lifting(transport)))
	mux.Handle("GET /metrics", web.Guard(config, metrics))
	mux.HandleFunc("GET /healthz", web.Health)
	return mux
}
