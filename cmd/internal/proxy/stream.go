package proxy

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/provider"
)

// keepAliveInterval is well below the minute after which clients and gateways give up.
const keepAliveInterval = 5 * time.Second

// receiveStream reads a stream to its end. The first attempt's prose and reasoning flow meanwhile; a retry is held whole.
func (s *session) receiveStream(head *http.Response, body *bufio.Reader) (*provider.Reply, error) {
	if s.outlet == nil {
		s.outlet = newOutlet(head)
		s.response <- head
	}
	reply := s.exchange.BeginStream()
	sieve := s.rules.sieve()
	for {
		event, readErr := provider.NextEvent(body, maxBody)
		if errors.Is(readErr, limit.Err) || reply.Size() > maxBody {
			return nil, errTooLarge
		}
		text, err := reply.Add(event)
		isWhole := reply.IsEnded() || reply.HasError
		endsCleanly := errors.Is(readErr, io.EOF) && err == nil
		switch {
		case readErr != nil && isWhole, endsCleanly:
			return reply, nil
		case readErr != nil:
			return nil, brokeOff(readErr)
		case err != nil:
			return nil, err
		}
		if s.attempts == 1 {
			if err := s.flow(reply, sieve, text); err != nil {
				return nil, err
			}
		}
	}
}

// flow sends what the latest event has shown to be no part of a call or of a bound answer.
func (s *session) flow(reply *provider.Reply, sieve *extract.Sieve, text string) (err error) {
	switch {
	case s.rules.answer != nil:
		text = ""
	case sieve != nil && text != "":
		if text, err = sieve.Pass(text); err != nil {
			return err
		}
	}
	s.prose.cleared += len(text)
	events, textEnd := reply.Release(s.prose.cleared)
	s.prose.sent = max(s.prose.sent, textEnd)
	s.outlet.send(events, reply.IsHolding())
	return nil
}

func brokeOff(err error) error {
	if errors.Is(err, errStalled) || errors.Is(err, errTooLarge) {
		return err
	}
	return errBrokeOff
}

// prose is the text of the first attempt. So many bytes of it are cleared to flow, and the client has been sent fewer, since events go whole.
type prose struct {
	text          string
	cleared, sent int
}

// continueIn makes a mend go on from what the client has. A retry's text is a new paragraph, unless it starts with the same words.
func (p *prose) continueIn(m *provider.Mend, text string, isRetry bool) {
	isUnchanged := !isRetry && !m.SetsText
	if p.sent == 0 || isUnchanged {
		return
	}
	if m.SetsText {
		text = m.Text
	}
	cleared := p.text[:p.cleared]
	sent, unsent := cleared[:p.sent], cleared[p.sent:]
	words := strings.TrimSpace(text)
	switch {
	case strings.HasPrefix(text, sent):
		m.Text = text[p.sent:]
	case !isRetry: // only white space before a call is left
		m.Text = ""
	case words == "", words == strings.TrimSpace(cleared):
		m.Text = unsent
	default:
		m.Text = unsent + "\n\n" + words
	}
	m.SetsText = true
}

// An outlet is the body of a client's stream. While events are held, it sends keep-alives.
type outlet struct {
	// pipe takes one write at a time, so a keep-alive falls between events. A write fails only if the client has left, which ends the request.
	pipe      *io.PipeWriter
	timer     *time.Timer
	isHolding atomic.Bool
}

// newOutlet makes itself the body of a response.
func newOutlet(head *http.Response) *outlet {
	o := &outlet{}
	head.Body, o.pipe = io.Pipe()
	head.ContentLength = -1
	head.Header.Del("Content-Length")
	o.timer = time.AfterFunc(keepAliveInterval, o.keepAlive)
	o.isHolding.Store(true)
	return o
}

func (o *outlet) keepAlive() {
	if o.isHolding.Load() {
		_, _ = io.WriteString(o.pipe, provider.KeepAlive)
		o.timer.Reset(keepAliveInterval)
	}
}

func (o *outlet) send(events string, isHolding bool) {
	wasHolding := o.isHolding.Swap(isHolding)
	if events != "" {
		_, _ = io.WriteString(o.pipe, events)
	}
	if startsWait := isHolding && (events != "" || !wasHolding); startsWait {
		o.timer.Reset(keepAliveInterval)
	}
}

func (o *outlet) end(events string) {
	o.send(events, false)
	o.timer.Stop()
	o.pipe.Close()
}
