package server

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
)

// A listener is the session that mcp-go needs to acknowledge subscriptions/listen over stdio.
// The server's lists never change, so that is the only notification, and the subscription ends at once.
type listener struct{ notifications chan mcp.JSONRPCNotification }

func (listener) Initialize()       {}
func (listener) Initialized() bool { return true }

// SessionID is empty, which keeps mcp-go from tracking the request.
func (listener) SessionID() string { return "" }

func (l listener) NotificationChannel() chan<- mcp.JSONRPCNotification { return l.notifications }

// listen sends the acknowledgement of a subscription, if it is granted, and returns the response.
func (session *stdioSession) listen(ctx context.Context, m *message) mcp.JSONRPCMessage {
	l := listener{make(chan mcp.JSONRPCNotification, 1)}
	protocol := session.server.protocol
	response := protocol.HandleMessage(protocol.WithContext(ctx, l), m.envelope)
	if len(l.notifications) > 0 {
		session.reply(encodeResponse(m, <-l.notifications))
	}
	return response
}
