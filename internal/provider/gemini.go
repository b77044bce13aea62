package provider

import (
	"cmp"
	"regexp"
	"strconv"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// gemini is generateContent. Its keys come in camel case from the API, and in snake case from the Python SDK.
// Each event of its stream looks like a whole response.
var gemini = api{
	isResponse: isGemini,
	read:       func(d *draft, body object) { (&geminiFold{draft: d}).add(body) },
	isEvent: func(event object) bool {
		isHead := event.has("responseId", "response_id") && event.has("modelVersion", "model_version")
		return isHead || isGemini(event)
	},
	newFold: func(d *draft) func(object) { return (&geminiFold{draft: d}).add },
}

// isGemini looks inside the candidates, since data may well have a list of that name.
func isGemini(body object) bool {
	candidate := body.first("candidates")
	isEmpty := body.raw("candidates") == "[]" && len(body) == 2
	// LangChain's messages have a usage_metadata too, with other keys.
	hasUsage := body.has("usageMetadata") || body.object("usage_metadata").has("prompt_token_count", "total_token_count")
	isCandidate := candidate.object("content") != nil || candidate.has("finishReason", "finish_reason")
	return isEmpty || isCandidate || hasUsage || body.has("promptFeedback", "prompt_feedback")
}

type geminiFold struct {
	*draft
	responseID string
	hasRunCode bool
	// pieces is the call whose arguments are still coming, or nil.
	pieces *piecedCall
}

func (f *geminiFold) add(body object) {
	id := body.text("responseId", "response_id")
	f.responseID = cmp.Or(f.responseID, id)
	f.isMixed = f.isMixed || id != "" && id != f.responseID
	position := 0
	for candidate := range body.objects("candidates") {
		if f.isFirst(candidate, position) {
			f.addCandidate(candidate)
		}
		position++
	}
	// Without a reason after its last part, the model has not stopped.
	f.isOpen = f.finish.Reason == "" || f.size() != f.sizeAtStop || f.pieces != nil
	feedback := body.object("promptFeedback", "prompt_feedback")
	if reason := feedback.text("blockReason", "block_reason"); reason != "" {
		f.rule(Finish{Refused, reason, feedback.text("blockReasonMessage", "block_reason_message")})
	}
}

const unspecified = "FINISH_REASON_UNSPECIFIED"

// numberedReasons are as the older Python SDK saves them. From 5 on, the numbers differ between Vertex and the Gemini API, and none is an answer.
var numberedReasons = map[string]string{"0": unspecified, "1": "STOP", "2": "MAX_TOKENS", "3": "SAFETY", "4": "RECITATION"}

func (f *geminiFold) addCandidate(candidate object) {
	for part := range candidate.object("content").objects("parts") {
		switch call := part.object("functionCall", "function_call"); {
		case call != nil:
			f.addCallPart(call)
		case part.raw("thought") == "true": // its text is reasoning
		case part.has("codeExecutionResult", "code_execution_result"):
			f.hasRunCode = true
			f.startParagraph()
		default:
			f.text.add(part.raw("text"))
		}
	}
	reason := candidate.text("finishReason", "finish_reason")
	if number := candidate.raw("finishReason", "finish_reason"); jsontree.IsNumber(number) {
		reason = cmp.Or(numberedReasons[number], "OTHER")
	}
	if reason == unspecified && !f.isEnded { // SDKs write that in each chunk before the last
		return
	}
	if f.hasRunCode && reason != "" { // the model may then go on although it has said STOP
		f.sizeAtStop = f.size()
	}
	f.stop(reason, candidate.text("finishMessage", "finish_message"))
}

// addCallPart takes a whole call, or a piece of one. Only the first piece has the name.
func (f *geminiFold) addCallPart(part object) {
	name := part.text("name")
	lacksEnd, lacksStart := name != "" && f.pieces != nil, name == "" && f.pieces == nil
	if lacksEnd || lacksStart {
		f.rule(Finish{Ending: Unfinished})
		return
	}
	if name != "" {
		f.pieces = &piecedCall{draftCall: f.addCall(part.text("id"), name, part.raw("args"))}
	}
	call := f.pieces
	for piece := range part.objects("partialArgs", "partial_args") {
		if !call.set(piece) {
			f.fail("a piece of a call has a path that leads nowhere: " + chars.Cut(piece.raw("jsonPath", "json_path"), 200))
		}
	}
	if !part.isFilled("willContinue", "will_continue") {
		f.pieces = nil
	}
	// To write the tree after each piece would take quadratic time, so a long one waits for 3% more.
	call.unwritten += len(part[0].raw)
	isDue := f.pieces == nil || call.unwritten > len(call.text())/32
	if call.tree != nil && isDue {
		call.arguments = growing{bytes: chars.Bytes(call.tree.String())}
		call.unwritten = 0
	}
}

// A piecedCall has arguments that come one value at a time, each with its JSONPath.
type piecedCall struct {
	*draftCall
	tree   *jsontree.Value
	byPath map[string]*jsontree.Value
	// texts holds the strings by their path, since each may go on.
	texts map[string]growing
	// unwritten counts the bytes of the pieces that the arguments do not show yet.
	unwritten int
}

var pathStep = regexp.MustCompile(`^(?:\.([^.\[]+)|\['([^']*)'\]|\["([^"]*)"\]|\[(\d+)\])`)

// set reports whether the piece's path leads to a place.
func (c *piecedCall) set(piece object) bool {
	path := piece.text("jsonPath", "json_path")
	leaf := c.place(path)
	switch literal := piece.raw("numberValue", "number_value", "boolValue", "bool_value"); {
	case leaf == nil || leaf.Kids != nil:
		return false
	case piece.has("stringValue", "string_value"):
		text := c.texts[path]
		text.add(piece.raw("stringValue", "string_value"))
		c.texts[path] = text
		leaf.Kind, leaf.Text = jsontree.String, text.view(!piece.isFilled("willContinue", "will_continue"))
	case literal != "":
		leaf.Kind, leaf.Text = jsontree.KindAt(literal, 0), literal
	}
	return leaf.Kind&jsontree.Container == 0
}

// place returns the value at a path, which is null if it is new; or nil.
func (c *piecedCall) place(path string) *jsontree.Value {
	const longestPath = 1000
	if c.tree == nil {
		c.tree, c.byPath = jsontree.NewObject(), map[string]*jsontree.Value{}
		c.texts = map[string]growing{}
	}
	v := c.tree
	for at := len("$"); at < len(path); {
		step := pathStep.FindStringSubmatch(path[at:])
		if step == nil || len(path) > longestPath {
			return nil
		}
		at += len(step[0])
		if c.byPath[path[:at]] == nil {
			c.byPath[path[:at]] = addKid(v, step[1]+step[2]+step[3], step[4])
		}
		if v = c.byPath[path[:at]]; v == nil {
			return nil
		}
	}
	return v
}

// addKid adds null to a value, under a key or else at an index, and returns it; or nil if the value has no such place.
func addKid(v *jsontree.Value, key, index string) *jsontree.Value {
	kind := jsontree.Object
	if index != "" {
		kind = jsontree.Array
	}
	if v.Kind&(kind|jsontree.Null) == 0 || index != "" && index != strconv.Itoa(len(v.Kids)) {
		return nil
	}
	v.Kind = kind
	return v.Add(key, jsontree.NewLiteral("null")).LastKid()
}
