package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// A Stream folds events into a turn as they arrive. They may be server-sent events, JSON lines or a JSON list:
// in each an event is one object, and the rest is framing. The zero value is ready.
type Stream struct {
	draft draft
	// api is nil before its first event, and fold is also nil after a whole response.
	api  *api
	fold func(object)
	// given is the size of the text, and pos the start of what has not been taken, which is pending.
	given, pos int
	pending    string
	event      jsontree.Balance
	// name is that of the server-sent event at pos.
	name string
	// stray is the line that the text starts with, if that is no part of a stream.
	stray string
	// hasBegun is set once the text is known to be a stream, and hasUnknown once it has had an event of no API.
	hasBegun, hasUnknown bool
	// isDone is set by the doneMark.
	isDone bool
}

const doneMark, httpStart = "[DONE]", "HTTP/"

// fields start a comment, or a field of a server-sent event other than its data.
var fields = []string{":", "event:", "id:", "retry:"}

// Extend takes the bytes so far, which start with those of the call before.
func (s *Stream) Extend(text string) {
	for s.pos < len(text) && s.stray == "" {
		size := s.take(text[s.pos:], max(s.given-s.pos, 0))
		if size == 0 {
			break
		}
		s.pos += size
		if endsInBlankLine(text[:s.pos]) {
			s.endEvent()
		}
	}
	s.given, s.pending = len(text), text[s.pos:]
}

func endsInBlankLine(text string) bool {
	end := text[max(len(text)-2, 0):]
	return end == "\n\n" || end == "\n\r" || end == "\r\r"
}

func (s *Stream) endEvent() {
	if s.name == "error" {
		s.draft.fail("the stream has an error event")
	}
	s.name = ""
}

// take returns the size of what it has read at the start of a text, or 0 if that is not whole. So many bytes were seen before.
func (s *Stream) take(text string, seen int) int {
	switch {
	case text[0] == '{':
		end := s.event.End(text)
		if end > 0 {
			s.event = jsontree.Balance{}
			s.addEvent(text[:end])
		}
		return end
	case strings.HasPrefix(text, doneMark):
		s.isDone = true
		// Only in Chat does the mark stand for a finish reason. Proxies add it to any stream, even one that broke off.
		s.draft.isEnded = s.draft.isEnded || s.api == &chat || s.draft.finish.Reason != ""
		return len(doneMark)
	case strings.HasPrefix(doneMark, text):
		return 0
	case strings.IndexByte(" \t\r\n[,]", text[0]) >= 0:
		return 1
	case strings.HasPrefix(text, "\uFEFF"):
		return len("\uFEFF")
	case strings.HasPrefix(text, "data:"):
		s.hasBegun = true
		return len("data:")
	}
	s.hasBegun = s.hasBegun || isField(text)
	length := strings.IndexAny(text[seen:], "\r\n")
	if length < 0 {
		return 0
	}
	s.addLine(text[:seen+length])
	return seen + length
}

func isField(line string) bool {
	return slices.ContainsFunc(fields, func(start string) bool { return strings.HasPrefix(line, start) })
}

// mayBeFraming reports whether the start of a line may yet become an event or a part of its framing.
func mayBeFraming(line string) bool {
	growsInto := func(start string) bool { return strings.HasPrefix(start, line) }
	isCut := slices.ContainsFunc(fields, growsInto) || growsInto("data:") || growsInto(doneMark) || growsInto("\uFEFF")
	return isCut || line[0] == '{' || isField(line)
}

func (s *Stream) addLine(line string) {
	name, isName := strings.CutPrefix(line, "event:")
	switch {
	case isName:
		s.name = strings.TrimSpace(name)
	case isField(line + ":"), line == "data", s.name == "ping": // a field without a value may lack its colon
	case !s.hasBegun:
		s.stray = line
	case s.name == "error":
		s.draft.fail(chars.Cut(line, 200))
	default: // to pass over it could lose a part of the answer
		s.draft.fail("the stream has a line that is no event: " + chars.Cut(line, 200))
	}
}

func (s *Stream) addEvent(text string) {
	name := s.name
	s.name = ""
	// No string of JSON holds a line break, so this can only be data that goes on in the next line.
	event, err := parse(strings.ReplaceAll(text, "\ndata:", "\n"))
	if err != nil {
		s.draft.fail("an event of the stream is " + err.Error())
		return
	}
	s.addParsed(event, name)
}

func (s *Stream) addParsed(event object, name string) {
	d := &s.draft
	a, isWhole := apiOf(event)
	failure := s.failureIn(event, name, a != nil)
	isOthers := a != nil && s.api != nil && a != s.api
	isBesideWhole := s.isWhole() && name != "ping" || isWhole && s.api == nil && s.hasUnknown
	switch {
	case failure != nil:
		s.hasBegun = true
		d.readFailure(failure)
	case isOthers || isBesideWhole:
		d.isMixed = true
	case s.fold != nil:
		wasEnded, size := d.isEnded || s.isDone, d.size()
		s.fold(event)
		d.isMixed = d.isMixed || wasEnded && d.size() != size
	case a == nil:
		// A sign of life has a type and nothing nested. A live reader must wait for what follows it.
		isIdle := name == "ping" || event.has("type") && event.isFlat()
		s.hasUnknown = s.hasUnknown || !isIdle
	case isWhole:
		s.api, s.hasBegun = a, true
		a.read(d, event)
		d.isEnded = true
	default:
		s.api, s.hasBegun = a, true
		s.fold = a.newFold(d)
		s.fold(event)
	}
}

// failureIn returns what holds the error of an event with a name, or nil.
func (s *Stream) failureIn(event object, name string, isKnown bool) object {
	isKnown = isKnown || name == "ping"
	switch {
	case name == "error", !isKnown && isBareError(event):
		return event
	case isKnown || s.hasBegun: // before that, it may be data with a field such as "error"
		return errorIn(event, isKnown)
	}
	return nil
}

// isWhole reports whether a whole response has come in the place of events.
func (s *Stream) isWhole() bool { return s.api != nil && s.fold == nil }

// Turn returns what has arrived. Until the stream has said that it is finished, that is [Unfinished].
func (s *Stream) Turn() (Turn, error) {
	isPastEnd := s.draft.isEnded && !s.isWhole()
	if s.stray != "" || isPastEnd || mayBeFraming(s.pending) {
		return s.turn()
	}
	// An error page need not end its last line. That is read in a copy, since more of it may come.
	ended := *s
	ended.addLine(s.pending)
	return ended.turn()
}

var (
	errHeaders = fmt.Errorf("%w: it starts with HTTP headers, as from curl -i; pass the body alone", ErrUnknown)
	errEvents  = fmt.Errorf("%w: expected the events of Chat Completions, Responses, Anthropic, Gemini or Ollama, from their start", ErrUnknown)
	errSeveral = fmt.Errorf("%w: it holds several responses; pass one at a time", ErrUnknown)
)

func (s *Stream) turn() (Turn, error) {
	d := &s.draft
	t := d.turn()
	isUnknown := s.api == nil && s.hasUnknown && t.Ending != Failed
	switch {
	case strings.HasPrefix(s.stray, httpStart):
		return Turn{}, errHeaders
	case s.stray != "" || isUnknown:
		return Turn{}, errEvents
	case d.isMixed:
		return Turn{}, errSeveral
	case !t.IsAnswered():
	case strings.HasPrefix(s.pending, "{"): // it may be an error, or another response
		t.Ending = Unfinished
	case t.Reason == "" && d.endsAtName(): // a gateway may end a stream that has broken off
		t.Ending = Unfinished
	case d.isEnded:
	case s.pending != "" || t.Reason == "":
		t.Ending = Unfinished
	case t.Ending == Complete: // some servers send text after the reason, so without the end mark no closers may be added
		t.Ending = Unsaid
	}
	if !t.IsAnswered() {
		return t, nil
	}
	// What follows can be judged only once no more is to come.
	if hasGoneOn := t.Reason != "" && d.size() != d.sizeAtStop; d.ids.areSeveral(hasGoneOn) {
		return Turn{}, errSeveral
	}
	if slices.ContainsFunc(d.calls, (*draftCall).isUnclear) {
		t.Finish = Finish{Ending: Failed, Message: unclearCalls}
	}
	return t, nil
}
