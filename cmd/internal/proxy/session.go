package proxy

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/loop"
	"github.com/agentcast/agentcast/internal/provider"
)

// A session is the transport of one request that is checked. It asks as often as it must, and makes one response of that.
type session struct {
	*proxy
	exchange *provider.Exchange
	rules    *rules
	attempts int

	// response takes the client's one response. For a stream that is only its start, and the rest goes through the outlet.
	response chan *http.Response
	outlet   *outlet
	prose    prose
}

func (s *session) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Accept-Encoding", "identity")
	r.Header.Del("Expect")
	s.response = make(chan *http.Response, 1)
	go s.run(r)
	return <-s.response, nil
}

func (s *session) run(r *http.Request) {
	defer func() {
		if recover() != nil { // net/http guards only its own goroutines
			s.fail(errInternal)
		}
	}()
	err := loop.Run(r.Context(), s.exchange, s.maxRetries, func() (loop.Verdict, error) { return s.attempt(r) })
	switch {
	case err == nil:
	case r.Context().Err() != nil:
		s.responded("cancelled")
		s.finish(&http.Response{StatusCode: http.StatusBadGateway, Header: http.Header{}}, "")
	default:
		s.fail(failureOf(err))
	}
}

// attempt asks once. It finishes the response, unless it returns an error or a turn to correct.
func (s *session) attempt(r *http.Request) (loop.Verdict, error) {
	s.attempts++
	if s.attempts > 1 { // under the same key, the upstream would repeat its answer or refuse the new body
		r.Header.Del("Idempotency-Key")
	}
	response, err := s.reverse.Transport.RoundTrip(withBody(r, s.exchange.Body))
	if err != nil {
		return loop.Verdict{}, err
	}
	defer response.Body.Close()
	head := &http.Response{StatusCode: response.StatusCode, Header: response.Header}
	body, err := decoded(response)
	if err != nil {
		return loop.Verdict{}, err
	}
	if response.StatusCode/100 != 2 {
		return loop.Verdict{}, s.relayError(head, body)
	}
	reply, err := s.receive(head, body)
	if err != nil {
		return loop.Verdict{}, err
	}
	return s.decide(head, reply)
}

// decoded undoes gzip, which some servers send unasked.
func decoded(response *http.Response) (*bufio.Reader, error) {
	if !strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") {
		return bufio.NewReader(response.Body), nil
	}
	response.Header.Del("Content-Encoding")
	plain, err := gzip.NewReader(response.Body)
	if err != nil {
		return nil, err
	}
	return bufio.NewReader(plain), nil
}

func (s *session) relayError(head *http.Response, body io.Reader) error {
	text, err := readAll(body)
	if err != nil {
		return err
	}
	if s.outlet != nil {
		text = s.exchange.ErrorEvent(head.StatusCode, text)
	}
	s.responded("upstream_error")
	s.finish(head, text)
	return nil
}

// receive reads a reply in the form that it has, whichever was asked for.
func (s *session) receive(head *http.Response, body *bufio.Reader) (*provider.Reply, error) {
	first, err := body.Peek(1)
	if err != nil {
		return nil, brokeOff(err)
	}
	isLabelled := strings.HasPrefix(head.Header.Get("Content-Type"), "text/event-stream")
	startsEvent := strings.IndexByte("de:", first[0]) >= 0
	isAgreed := isLabelled && s.exchange.IsStream && first[0] != '{'
	isLikely := startsEvent && (isLabelled || s.exchange.IsStream)
	if isAgreed || isLikely {
		return s.receiveStream(head, body)
	}
	text, err := readAll(body)
	if err != nil {
		return nil, brokeOff(err)
	}
	reply, err := s.exchange.ReadBody(text)
	switch {
	case err != nil, s.outlet == nil:
		return reply, err
	case reply.HasError:
		return nil, &failure{http.StatusBadGateway, "upstream_error", "the upstream answered a retry with " + text}
	}
	return nil, &failure{http.StatusBadGateway, "upstream_garbage", "the upstream answered a retry without a stream"}
}

// decide sends the first choice that is at fault back to the model, or else gives the client all of them.
func (s *session) decide(head *http.Response, reply *provider.Reply) (loop.Verdict, error) {
	turns, err := reply.Turns()
	if err != nil {
		return loop.Verdict{}, err
	}
	if s.attempts == 1 {
		s.prose.text = turns[0].Text
	}
	mends := make([]provider.Mend, len(turns))
	var repairs []string
	for i, turn := range turns {
		j, err := s.rules.judge(turn, reply.Calls(i), reply.HasError)
		if err != nil {
			return loop.Verdict{}, err
		}
		// As a first answer that is the model's choice, but after feedback it would pass for success.
		if isBlank := len(turn.Calls) == 0 && strings.TrimSpace(turn.Text) == ""; isBlank && s.attempts > 1 && turn.IsAnswered() {
			j.fault = cmp.Or(j.fault, blankRetry)
		}
		if j.fault != nil {
			return s.sendBack(turn, i, j)
		}
		mends[i] = j.mended()
		repairs = append(repairs, j.repairs...)
	}
	s.prose.continueIn(&mends[0], turns[0].Text, s.attempts > 1)
	if len(repairs) > 0 {
		s.repaired(repairs)
	}
	s.responded(s.outcome(turns[0], len(repairs) > 0))
	s.finish(head, s.exchange.Respond(mends))
	return loop.Verdict{}, nil
}

func (s *session) sendBack(turn provider.Turn, choice int, j *judgement) (loop.Verdict, error) {
	if s.attempts > s.maxRetries {
		message := fmt.Sprintf("the model's reply was still not valid at attempt %d: %s", s.attempts, j.fault.message)
		return loop.Verdict{}, &failure{http.StatusUnprocessableEntity, j.fault.reason, message}
	}
	s.retried(j.fault.reason, s.attempts)
	feedback := j.feedback(!s.rules.ForbidsCalls)
	feedback.Choice = choice
	return loop.Verdict{Next: loop.Correct, Turn: turn, Feedback: feedback}, nil
}

func (s *session) outcome(turn provider.Turn, isRepaired bool) string {
	switch {
	case turn.Ending == provider.Failed:
		return "upstream_error"
	case !turn.IsAnswered():
		return "stopped"
	case s.attempts > 1:
		return "retried"
	case isRepaired:
		return "repaired"
	}
	return "untouched"
}

func (s *session) fail(f *failure) {
	s.failed(f)
	s.responded("error")
	body := f.body(s.exchange)
	if s.outlet != nil {
		body = s.exchange.ErrorEvent(f.status, body)
	}
	s.finish(&http.Response{StatusCode: f.status, Header: http.Header{"Content-Type": {"application/json"}}}, body)
}

// finish gives the client its whole response, or the end of its stream.
func (s *session) finish(head *http.Response, body string) {
	if s.outlet != nil {
		s.outlet.end(body)
		return
	}
	head.Body = io.NopCloser(strings.NewReader(body))
	head.ContentLength = int64(len(body))
	head.Header.Set("Content-Length", strconv.Itoa(len(body)))
	s.response <- head
}
