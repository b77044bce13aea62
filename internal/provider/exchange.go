package provider

import (
	"cmp"
	"crypto/rand"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// An Exchange is one request of a client, the replies that a model gives to it, and the one response that the client gets.
// It is the [Conversation] of a proxy.
type Exchange struct {
	// Body is the request as it is to be sent next.
	Body     string
	IsStream bool

	format format
	// reply is the latest, and spent the usage of those before it.
	reply   *Reply
	spent   string
	isRetry bool
	// kept are the blocks of Anthropic's earlier replies that the client must have, and has not got.
	kept []string
	// frames are the events that the client has got, and that open or close a part of its response.
	frames []Event
}

// Demands are what a request asks of each turn.
type Demands struct {
	// Tools is the list of definitions, and Schema the JSON Schema that binds the answer. Either may be empty.
	// They are parts of the request's text, and keep all of it in memory.
	Tools, Schema string
	ToolChoice
}

// A ToolChoice is a request's tool_choice.
type ToolChoice struct {
	NeedsCall, ForbidsCalls bool
	// Allowed is nil if any tool is.
	Allowed []string
}

func (c *ToolChoice) allow(name string) { c.Allowed = append(c.Allowed, strings.Clone(name)) }

// Allows reports whether a tool may be called.
func (c *ToolChoice) Allows(name string) bool {
	return !c.ForbidsCalls && (c.Allowed == nil || slices.Contains(c.Allowed, name))
}

// A format is an API whose requests and responses can be written as well as read.
type format interface {
	api() *api
	readRequest(d *Demands, members map[string]string)
	// choices returns the number of answers in a whole response, or as far as an event shows.
	choices(body object, isEvent bool) int
	// sort says whether an event must be held, and keeps what is needed to send the turn back.
	sort(r *Reply, e *Event, data object)
	isMisshapen(*draftCall) bool
	// correction returns the messages that hold a turn and the feedback on it.
	correction(r *Reply, turn Turn, calls []WireCall, feedback Feedback) []string
	mendBody(x *Exchange, mends []Mend) string
	mendEvents(x *Exchange, mends []Mend) []Event
	failure(status int, code, message string) (body, eventName string)
}

// NewExchange returns an exchange for a request's path, or nil if that is neither Chat Completions nor Anthropic Messages.
func NewExchange(urlPath string) *Exchange {
	switch urlPath = path.Clean(urlPath); {
	case strings.HasSuffix(urlPath, "/chat/completions"):
		return &Exchange{format: chatFormat{}}
	case strings.HasSuffix(urlPath, "/messages"):
		return &Exchange{format: anthropicFormat{}}
	}
	return nil
}

// ReadRequest takes the client's body. It looks only at what it needs, and leaves the rest for the provider to judge.
func (x *Exchange) ReadRequest(body string) (d Demands, _ error) {
	if asObject(body) != body || !jsontree.Splits(body) {
		return d, errors.New("the request is not a JSON object")
	}
	members := map[string]string{}
	for member := range jsontree.Elements(body) {
		members[member.Key] = member.Text
	}
	x.Body = body
	x.IsStream = members["stream"] == "true"
	if hasItems(members["tools"]) {
		d.Tools = members["tools"]
	}
	x.format.readRequest(&d, members)
	if d.Schema != "" && isPrefilled(members["messages"]) {
		d.Schema = ""
	}
	return d, nil
}

// isPrefilled reports whether a conversation ends with the start of the model's JSON, so that a reply may be only the rest of it.
func isPrefilled(messages string) bool {
	items := itemsOf(messages)
	if len(items) == 0 || textAt(items[len(items)-1], "role") != "assistant" {
		return false
	}
	content := jsontree.Lookup(items[len(items)-1], "content")
	start := strings.TrimSpace(cmp.Or(textAt(content), textAt(content, "0", "text")))
	return jsontree.KindAt(start, 0)&jsontree.Container != 0 && new(jsontree.Balance).End(start) == 0
}

// noAnswer stands for a blank turn, which providers reject.
const noAnswer = "(no answer)"

// Correct adds the latest reply as the model wrote it, with its reasoning and signatures, and then the feedback.
func (x *Exchange) Correct(turn Turn, feedback Feedback) {
	calls := x.reply.Calls(feedback.Choice)
	setIDs(calls)
	for i, call := range calls {
		calls[i].Name = cmp.Or(call.Name, "unnamed")
		// Providers reject a history with other arguments, and {} would hide the mistake from the model.
		isObject := asObject(call.Arguments) == call.Arguments && jsontree.Check(call.Arguments) == nil
		if !isObject && !call.takesText() {
			calls[i].Arguments = with("", "invalid_json", jsontree.Quote(call.Arguments))
		}
	}
	x.Body = appended(x.Body, "messages", x.format.correction(x.reply, turn, calls, feedback))
	x.spent = summed(x.spent, x.reply.usage)
	x.isRetry = true
}

func textMessage(role, text string) string {
	return `{"role":"` + role + `","content":` + jsontree.Quote(text) + "}"
}

// A WireCall is a call with the fields that its provider wrote beside it, if any.
type WireCall struct {
	Call
	// IsMisshapen is set if the arguments are read, but are not in the form that the API's clients expect.
	IsMisshapen bool
	wire        string
}

func (c WireCall) takesText() bool { return textAt(c.wire, "custom", "name") != "" }

// setIDs gives each call an id of its own. New ones have nine letters or digits, as Mistral's template demands.
func setIDs(calls []WireCall) {
	isTaken := map[string]bool{"": true}
	for i := range calls {
		if isTaken[calls[i].ID] {
			calls[i].ID = rand.Text()[:9]
		}
		isTaken[calls[i].ID] = true
	}
}

// A Mend is what the client gets of one choice. The zero value leaves it as it is.
type Mend struct {
	// Text replaces the text that the client has not got yet, if SetsText is set.
	Text string
	// Calls replace all calls, if SetsCalls is set.
	Calls               []WireCall
	SetsText, SetsCalls bool
	// Ending is that of the turn, and decides the finish reason.
	Ending Ending
	// voided is the number of calls that go without a replacement, before the first that gets one.
	voided int
	// texts is the number of Anthropic's blocks of text that have not had their share of Text.
	texts int
	// isRetry is set if the choice answers another conversation than the client's.
	isRetry bool
}

func (m Mend) isChange() bool { return m.SetsText || m.SetsCalls }

// finishWords are an API's finish reasons.
type finishWords struct{ stop, calls, length, refusal string }

// reason returns the finish reason for a mended choice, given the provider's own.
func (m *Mend) reason(given string, words finishWords) string {
	switch {
	case !m.SetsCalls, !FinishOf(given).IsAnswered(), m.Ending == Failed:
		return given
	case m.Ending == Unfinished:
		return words.length
	case m.Ending == Refused:
		return words.refusal
	case len(m.Calls) > 0:
		return words.calls
	}
	return cmp.Or(given, words.stop)
}

// Respond returns what the client still lacks: the latest reply, or its held events, with a mend for each choice.
// Without a mend or a retry, that is the bytes as they came.
func (x *Exchange) Respond(mends []Mend) string {
	r := x.reply
	first := &mends[0]
	first.isRetry = x.isRetry
	first.voided = r.choices[0].draft.voided
	if first.voided > 0 && !first.SetsCalls { // those have not been checked
		first.Calls = r.Calls(0)
		first.SetsCalls = true
	}
	isChanged := x.isRetry || slices.ContainsFunc(mends, Mend.isChange)
	for _, m := range mends {
		setIDs(m.Calls)
	}
	switch {
	case !isChanged && r.IsStream:
		return joined(r.held)
	case r.IsStream:
		return joined(x.format.mendEvents(x, mends))
	case !isChanged, r.isBareError:
		return r.raw
	case !x.isRetry:
		return x.format.mendBody(x, mends)
	}
	return with(x.format.mendBody(x, mends), "usage", summed(x.spent, r.usage))
}

// Error returns the body of an error of the proxy's own, in the API's form.
func (x *Exchange) Error(status int, code, message string) string {
	body, _ := x.format.failure(status, code, message)
	return body
}

// ErrorEvent ends a stream with the body of an error, which is put in the API's form if it has another.
func (x *Exchange) ErrorEvent(status int, body string) string {
	own, name := x.format.failure(status, "upstream_error", cmp.Or(strings.TrimSpace(body), "the upstream gave an error without a body"))
	if compact, err := jsontree.Compact(body); err == nil && objectAt(body, "error") != "" {
		own = string(compact)
	}
	return newEvent(name, own).raw
}
