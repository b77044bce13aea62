package reply

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Role says what the text between a pair of markers is.
type Role uint8

// The roles.
const (
	// Prose is any text outside the markers that the table knows.
	Prose Role = iota
	// Answer is text that a model marks as its answer.
	Answer
	// Call is one call of a tool.
	Call
	// Argument is one argument of a call that is not written as JSON.
	Argument
	reasoning
)

// A family is the markers of one role that can close each other. Letter case is free.
type family struct {
	role Role
	// names are those of tags in any of the syntaxes that [tagAt] reads.
	names []string
	// endings make a name of any that ends so, as "deep_think" does.
	endings []string
	// openers and closers are markers that are no tags.
	openers, closers []string
	// ends close the family's text, and mean nothing outside it.
	ends []string
}

// gpt-oss writes messages in channels. Its servers may strip the special tokens and leave their words joined.
const (
	channelToken  = "<|channel|>"
	messageEnd    = "<|end|>"
	joinedOpener  = "analysis"
	joinedCloser  = "assistantfinal"
	joinedCall    = "assistantcommentary to="
	channelFamily = 0
)

// families is the table of markers.
var families = []family{
	channelFamily: {role: reasoning, openers: []string{channelToken + "analysis", "to=self<|message|>"}, closers: []string{joinedCloser},
		ends: []string{messageEnd, "<|start|>", "<|eom|>", channelToken}},
	{role: reasoning, endings: []string{"think", "thinking", "thinking_process", "思考"}},
	{role: reasoning, endings: []string{"thought", "thoughts", "thought_process"}},
	{role: reasoning, endings: []string{"reasoning"}},
	{role: reasoning, endings: []string{"scratchpad", "scratch_pad"}},
	{role: reasoning, endings: []string{"monologue"}, names: []string{"inner", "reflection"}},
	{role: reasoning, closers: []string{"...done thinking."}},
	{role: reasoning, openers: []string{"<|channel>thought"}, closers: []string{"<channel|>"}},
	{role: reasoning, openers: []string{"<unused94>thought"}, closers: []string{"<unused95>"}},
	{role: reasoning, openers: []string{"Here is my thought process:"}, closers: []string{"Here is my response:"}},
	{role: reasoning, openers: []string{"Here are my reasoning steps:"}, closers: []string{"[BEGIN FINAL RESPONSE]"}},
	{role: Answer, names: []string{"answer", "final_answer", "output", "result", "response", "solution", "json", "message", "box"}},
	{role: Call, names: []string{"function", "invoke", "python_tag", "action"}, endings: CallEndings},
	{role: Argument, names: []string{"parameter", "param", "arg", "argument", "arg_value"}},
}

// CallEndings end the names of tags that only calls stand in.
var CallEndings = []string{"tool_call", "tool_calls", "toolcall", "tool_use", "tool_request", "function_call", "function_calls", "functioncall", "tool_calls_section"}

// callParts are the tags in a call that hold its name, or all its arguments.
var callParts = []string{"name", "tool", "tool_name", "function_name", "server_name", "id", "arguments", "parameters", "args", "params", "input", "tool_input", "json", "code", "pre"}

// isArgumentTag reports whether a tag inside a call is one of XML that stands around a single argument.
func isArgumentTag(text string) bool {
	isXML := text[0] == '<' && isLetter(strings.TrimPrefix(text[1:], "/")[0])
	name := tagAt(text).name
	return isXML && name != "" && !slices.Contains(callParts, name)
}

var toolThenArgument = regexp.MustCompile(`^<[a-z]+(?:_[a-z]+)+>\s*<([a-z_]+)>`)

// opensTool reports whether a text starts as <write_file><path> does, with a tag for a tool and one for its argument.
func opensTool(text string) bool {
	match := toolThenArgument.FindStringSubmatch(text[:min(len(text), maxTag)])
	return match != nil && familyOf(match[1]) == nil
}

// A marker is one opener or closer in a text.
type marker struct {
	// family is nil for a tag that the table does not know.
	family *family
	closes bool
	size   int
}

func (m marker) role() Role {
	if m.family == nil {
		return Prose
	}
	return m.family.role
}

// triangleLead is the first byte of ◁.
const triangleLead = 0xE2

// mayStartMarker holds the first bytes of tags, and the [anchors].
var mayStartMarker = [256]bool{'<': true, '[': true, '&': true, triangleLead: true, 'H': true, 'f': true, 'k': true}

// anchors are the bytes at which a marker that is no tag is noticed: each has
// one, and they are rarer in prose than the letters that some start with.
const anchors = "<[Hfk"

// markerAt returns the marker at i. Its size is 0 if there is none, or if prose only speaks of one.
func markerAt(text string, i int) marker {
	m := literalAt(text, i)
	if m.size == 0 && !isLetter(text[i]) {
		t := tagAt(text[i:])
		m = marker{familyOf(t.name), t.closes, t.size}
	}
	if m.size > 0 && isSpokenOf(text, i, i+m.size) {
		return marker{}
	}
	return m
}

// A literal is a marker that is no tag, cut before its anchor. Its size counts from there.
type literal struct {
	before, from string
	marker
}

// literals holds them by their anchor.
var literals = func() (byAnchor [256][]literal) {
	for i := range families {
		add := func(texts []string, closes bool) {
			for _, text := range texts {
				at := strings.IndexAny(text, anchors)
				l := literal{text[:at], text[at:], marker{&families[i], closes, len(text) - at}}
				byAnchor[text[at]] = append(byAnchor[text[at]], l)
			}
		}
		add(families[i].openers, false)
		add(families[i].closers, true)
	}
	return byAnchor
}()

// isPlainLetter rules out at little cost most of the anchors that are only letters of a word.
func isPlainLetter(text string, i int) bool {
	if text[i] != 'f' && text[i] != 'k' {
		return false
	}
	if i+1 == len(text) {
		return true
	}
	// They are anchors only in "final", "thinking" and "self<".
	return text[i+1] != 'i' && text[i+1] != '<'
}

func literalAt(text string, i int) marker {
	if i+1 == len(text) {
		return marker{}
	}
	candidates := literals[text[i]]
	for j := range candidates {
		l := &candidates[j]
		if text[i+1] != l.from[1] { // this rules out nearly all
			continue
		}
		if strings.HasPrefix(text[i:], l.from) && strings.HasSuffix(text[:i], l.before) {
			return l.marker
		}
	}
	return marker{}
}

// A spelling is one name or ending of a family.
type spelling struct {
	text     string
	isEnding bool
	family   *family
}

// spellings holds them by their last byte, in the order of the table.
var spellings = func() (byLast [256][]spelling) {
	for i := range families {
		add := func(texts []string, isEnding bool) {
			for _, text := range texts {
				last := text[len(text)-1]
				byLast[last] = append(byLast[last], spelling{text, isEnding, &families[i]})
			}
		}
		add(families[i].names, false)
		add(families[i].endings, true)
	}
	return byLast
}()

func familyOf(name string) *family {
	if name == "" {
		return nil
	}
	for _, s := range spellings[name[len(name)-1]] {
		if name == s.text || s.isEnding && strings.HasSuffix(name, s.text) {
			return s.family
		}
	}
	return nil
}

// isSpokenOf reports whether a marker is in quotes, or is called a tag.
func isSpokenOf(text string, start, end int) bool {
	rest := text[end:]
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	isQuoted := strings.ContainsRune("`\"'", before) && strings.HasPrefix(rest, string(before))
	if isQuoted && !strings.HasPrefix(rest, "``") {
		return true
	}
	return prefixSize(rest, " tag", " block", " token") > 0
}

// prefixSize returns the size of the first of the prefixes that text starts with, or 0.
func prefixSize(text string, prefixes ...string) int {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return len(prefix)
		}
	}
	return 0
}
