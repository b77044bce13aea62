package calltext

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentcast/agentcast/extract/internal/reply"
)

// This file is the table of forms: the wrappers around calls, what opens one call, and what opens one argument.

var (
	// tokenNames are those of wrappers that count only in a special token, such as <|START_ACTION|>. See also [reply.CallEndings].
	tokenNames = []string{"action", "python", "python_tag", "tools", "calls", "plugin"}
	// callNames are those of the tags that close one call.
	callNames = []string{"function", "invoke", "call", "tool"}
)

const (
	// miniMaxToken comes before each tag of MiniMax M3.
	miniMaxToken = "]<]minimax[>["
	// phiWrapper comes before Phi's list of calls, and stepWrapper before a call of Step 3.
	phiWrapper  = "functools"
	stepWrapper = "function<｜tool_sep｜>"
	// harmonyHint comes before the recipient of a message, which may also be the model itself or the user.
	harmonyHint = "to="

	name      = `(?P<name>[\pL_][\pL\pN_./-]*)`
	namespace = `(?:\w+:|[|｜]+DSML[|｜]+ ?)?`
	key       = `(?P<key>[^<>"\n]{1,120})`
)

// A body is the family of what follows an opener.
type body uint8

const (
	jsonBody body = iota
	// tagBody is a tag for each argument, or else JSON.
	tagBody
	literalBody
)

// A need is what an opener needs to count.
type need uint8

const (
	nothing need = iota
	// aWrapper must come before it.
	aWrapper
	// aTool must have its name.
	aTool
)

// A form is one way to open a call. Its groups are the name, any id, and the start of the body if the pattern looks into that.
type form struct {
	opener pattern
	body   body
	needs  need
}

var forms = []form{
	// Llama, Functionary 3.1, Qwen3-Coder, Seed, MiniCPM
	{newPattern("<function", `<function(?:=| name=)["']?`+name+`["']?>`), tagBody, nothing},
	// Anthropic's style, MiniMax, DeepSeek's DSML, newer Cohere
	{newPattern(` name="`, `<`+namespace+`(?:invoke|tool_call|tool_use)(?: id="(?P<id>[^"]*)")? name="`+name+`"(?: (?:id|index|type)="[^"]*")* ?(?P<empty>/)?>`), tagBody, nothing},
	// Kimi K3
	{newPattern("<|open|>call", `<\|open\|>call tool="`+name+`"[^<>]*<\|sep\|>`), tagBody, nothing},
	// Harmony, and the same without its special tokens
	{newPattern(harmonyHint, `(?:<\|start\|>assistant)? ?(?:<\|channel\|>\w+)?(?:assistant)?(?:commentary)? ?to=`+name+`(?: ?(?:<\|\w+\|>|commentary|analysis|json|code))*\s*(?P<body>\{)`), jsonBody, nothing},
	// Functionary 3.2
	{newPattern(">>>", `>>>`+name+`\r?\n(?P<body>\{)`), jsonBody, nothing},
	// ReAct
	{newPattern("Action", `\**Action:\** *`+name+`\s*\**Action Input:\**`), jsonBody, nothing},
	{newPattern("Action", `\**Action:\** *`+name+`(?P<body>\()`), literalBody, aTool},
	// Qwen-Agent, and slips from the forms above
	{newPattern("", `(?:✿FUNCTION✿: *|<function>|Action: *)`+name+`\s*(?:✿ARGS✿:|</function>|Input:)\s*(?P<body>\{)`), jsonBody, aTool},
	// With any other body, this tag is common in configuration files.
	{newPattern("<tool ", `<tool name="`+name+`">\s*(?P<body>\{)`), jsonBody, aTool},
	// DeepSeek V3 and R1
	{newPattern("sep", `function<[|｜]tool[▁_]sep[|｜]>`+name), jsonBody, aWrapper},
	// Gemma
	{newPattern("call:", `call:(?P<name>[\pL_][\pL\pN_./:-]*)(?P<body>[{(])`), literalBody, aWrapper},
	// Kimi K2, which may imitate an id such as functions_f_1
	{newPattern("functions", `(?P<id>functions[._]`+name+`[:_]\d+)\s*<\|tool_call_argument_begin\|>`), jsonBody, aWrapper},
	// Mistral, DeepSeek V3.1, Kimi K2
	{newPattern("", name+`(?::\d+)?(?:\[CALL_ID\](?P<id>[\w-]+))?\s*(?:\[ARGS\]|<[|｜]tool[▁_]sep[|｜]>|<\|tool_call_argument_begin\|>|(?P<body>\{))`), jsonBody, aWrapper},
	// A tag for the name, and one for all the arguments
	{newPattern("name>", `<(?:tool_)?name>`+name+`</\w+>\s*<(?:arguments|parameters)>`), tagBody, aWrapper},
	// GLM
	{newPattern("", name+`\s*(?P<body><\w*arg_key>|</\w*tool_call>)`), tagBody, aWrapper},
	// Cline
	{newPattern(">", `<`+name+`>\s*(?P<body>\{|<|$)`), tagBody, aTool},
	// What is left of the others, where a server has dropped their special tokens or the prompt holds the opener
	{newPattern("call:", `call:`+name+`(?P<body>\{)`), literalBody, aTool},
	{newPattern("{", name+`(?::\d+|\[ARGS\]|\r?\n)?(?P<body>\{\s*["}])`), jsonBody, aTool},
}

// toolElement is named after a tool, and may hold its arguments in no form that is known.
var toolElement = newPattern("", `<(?P<name>\w+)(?: (?P<key>\w+)="|>[^<]*</|>\s*<server_name>)`)

// damagedOpener is a part of a call, where no form has fitted.
var damagedOpener = newPattern("", `<(?:function=|`+namespace+`(?:invoke |parameter=|parameter name=)|\w*arg_key>|[|｜]+DSML|\|open\|>(?:call|argument) |`+
	`\|(?:start|channel)\|>\w+ ?to=functions|\|tool_call_argument_begin\|>|｜tool▁sep｜>)|\[ARGS\]|\[Tool call: \w+\]|Action Input:`)

// An argumentForm is one way to open a raw value. Its closer is a template over the opener's groups.
type argumentForm struct {
	opener pattern
	closer string
}

var argumentForms = []argumentForm{
	{newPattern("", `(?P<mark><(?P<tag>`+namespace+`(?:parameter|param|value))(?P<padded>=))"?`+key+`"?>`), "</${tag}>"},
	{newPattern("", `(?P<mark><(?P<tag>`+namespace+`(?:parameter|param|value)) name=)"?`+key+`"?(?P<attributes>[^<>]*)>`), "</${tag}>"},
	{newPattern("", `(?P<mark><cofl:value )(?P<attributes>type=[^<>]*)>`), "</cofl:value>"},
	{newPattern("", `(?P<mark><\w*arg_key>)`+key+`</\w*arg_key>\s*<(?P<tag>\w*arg_value)>`), "</${tag}>"},
	{newPattern("", `(?P<mark><\|open\|>argument key=)"`+key+`"(?P<attributes>[^<>]*)<\|sep\|>`), "<|close|>argument<|sep|>"},
	{newPattern("", `(?P<token>\]<\]minimax\[>\[)(?P<mark><(?P<key>[^<>/\s]+)>)`), "${token}</${key}>"},
	{newPattern("", `(?P<mark>(?P<padded>)(?P<element><)(?P<key>[\pL_][\pL\pN_.-]*)>)`), "</${key}>"},
}

// A pattern is an expression that is tried at one place. Its hint, which each match has near its start, saves most tries.
type pattern struct {
	hint     string
	compiled func() *regexp.Regexp
}

// lazily compiles an expression at its first use, since most runs of a program read no call.
func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func newPattern(hint, expression string) pattern {
	return pattern{hint, lazily(`^(?:` + expression + `)`)}
}

// A match is where a pattern has matched.
type match struct {
	*regexp.Regexp
	text    string
	offsets []int
}

// longestOpener bounds what a pattern sees, which keeps reading linear.
const longestOpener = 256

func (r *reader) window(i int) string { return r.text[i:min(i+longestOpener, len(r.text))] }

func (r *reader) match(p pattern, i int) (_ match, matches bool) {
	const near = 64
	text := r.window(i)
	if !strings.Contains(text[:min(len(text), near)], p.hint) {
		return match{}, false
	}
	r.budget.Spend(patternCost)
	offsets := p.compiled().FindStringSubmatchIndex(text)
	return match{p.compiled(), text, offsets}, offsets != nil
}

// start returns the offset of a group in the match, or -1.
func (m match) start(group string) int {
	if at := m.SubexpIndex(group); at >= 0 {
		return m.offsets[2*at]
	}
	return -1
}

func (m match) group(group string) string {
	if start := m.start(group); start >= 0 {
		return m.text[start:m.offsets[2*m.SubexpIndex(group)+1]]
	}
	return ""
}

// size is that of the match without any body.
func (m match) size() int {
	if start := m.start("body"); start >= 0 {
		return start
	}
	return m.offsets[1]
}

// A wrapper is a tag around calls. Its size is 0 if there is none.
type wrapper struct {
	closes bool
	size   int
}

func (r *reader) wrapperAt(i int) wrapper {
	rest := r.text[i:]
	switch {
	case strings.HasPrefix(rest, phiWrapper+"["):
		return wrapper{size: len(phiWrapper)}
	case strings.HasPrefix(rest, stepWrapper+"<"):
		return wrapper{size: len(stepWrapper)}
	case !strings.HasPrefix(rest, "<") && !strings.HasPrefix(rest, "["):
		return wrapper{}
	}
	r.budget.Spend(placeCost)
	name, closes, size := reply.TagAt(r.text, i)
	isToken := strings.ContainsAny(rest[:size], "|｜")
	hasEnding := slices.ContainsFunc(reply.CallEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	switch {
	case hasEnding, isToken && slices.Contains(tokenNames, name):
		return wrapper{closes, size}
	case slices.Contains(callNames, name) && (closes || rest[:size] == "<|call|>"):
		return wrapper{true, size}
	}
	return wrapper{}
}
