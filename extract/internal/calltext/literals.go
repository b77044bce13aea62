package calltext

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file reads the third family, whose arguments are literals as Python or Gemma writes them.

// A transcriber writes a call's arguments as JSON, which is then read as any other JSON is.
type transcriber struct {
	*reader
	call *Call
	out  []byte
}

func (t *transcriber) finish() {
	if !t.call.isBroken() {
		t.call.readText(chars.View(t.out))
	}
}

// appendRaw writes a text in which nothing is an escape. No reader takes \u0009 for anything but a tab.
func (t *transcriber) appendRaw(text string) {
	t.out = append(t.out, '"')
	for i := range len(text) {
		t.appendByte(text[i])
	}
	t.out = append(t.out, '"')
}

func (t *transcriber) appendByte(c byte) {
	const hex = "0123456789abcdef"
	switch {
	case c < ' ':
		t.out = append(t.out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
	case c == '"', c == '\\':
		t.out = append(t.out, '\\', c)
	default:
		t.out = append(t.out, c)
	}
}

// readLiterals reads the arguments in the brackets at pos.
func (r *reader) readLiterals(call *Call) {
	t := transcriber{reader: r, call: call}
	start := r.pos
	if first := lenient.SkipSpace(r.text, start+1); r.text[start] == '(' && t.isPositional(first) {
		t.positional(first)
	} else {
		t.elements('{', 0)
	}
	if call.Flaw != "" {
		t.skipBroken(start)
	}
	t.finish()
}

var keyword = lazily(`^([\pL\pN_$@][\pL\pN_.$@/\[\] -]*?)\s*(?:=[^=]|=$|:)`)

func (t *transcriber) isPositional(i int) bool {
	return chars.At(t.text, i) != ')' && !keyword().MatchString(t.window(i))
}

// positional reads the one argument of a tool that has only one, or a dictionary of them all. The order of several fields is no contract.
func (t *transcriber) positional(i int) {
	arguments, _ := t.tools(t.call.Name)
	fields := slices.Collect(arguments.Fields())
	isDictionary := chars.At(t.text, i) == '{'
	takesObject := len(fields) == 1 && fields[0].Node.Set().Kinds()&jsontree.Object != 0
	t.pos = i
	switch {
	case isDictionary && !takesObject:
		t.literal(0)
	case len(fields) == 1 && !isDictionary:
		t.onlyField(fields[0])
	default:
		t.fail(namesNeeded)
	}
	if t.pos = lenient.SkipSpace(t.text, t.pos); !t.take(")") {
		t.fail(namesNeeded)
	}
	t.call.Repairs = []lenient.Repair{{Code: codePositional}}
}

func (t *transcriber) onlyField(field schema.Field) {
	t.out = append(jsontree.AppendQuoted(append(t.out, '{'), field.Name), ':')
	t.literal(1)
	t.out = append(t.out, '}')
}

const (
	namesNeeded    = "each argument needs its name, as in f(name=value)"
	literalsNeeded = "a value must be a literal, with text in quotes; no expression is evaluated"
)

// fail keeps the first flaw. Where the text ends in the token at pos, the call is cut off instead.
func (t *transcriber) fail(flaw string) {
	switch {
	case t.call.isBroken():
	case len(t.text)-t.pos < longestOpener && !strings.ContainsAny(t.text[t.pos:], ")]}\n"):
		t.call.Failure.Problem, t.pos = lenient.CutOff, len(t.text)
	default:
		t.call.Flaw = flaw + ", near " + strconv.Quote(chars.Cut(t.text[t.pos:], 30))
	}
}

// skipBroken moves past the bracket that closes the one at start, or else to the end.
func (t *transcriber) skipBroken(start int) {
	quoted := transcriber{reader: t.reader, call: new(Call)}
	depth := 0
	for t.pos = start; t.pos < len(t.text); {
		if quoted.string() {
			continue
		}
		switch t.text[t.pos] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if t.pos++; depth == 0 {
			return
		}
	}
}

func (t *transcriber) take(mark string) bool {
	found := strings.HasPrefix(t.text[t.pos:], mark)
	if found {
		t.pos += len(mark)
	}
	return found
}

var closers = map[byte]string{'(': ")", '[': "]", '{': "}"}

// elements reads the brackets at pos as an object or a list, and returns how many commas they had.
func (t *transcriber) elements(opener byte, depth int) (commas int) {
	if depth >= jsontree.MaxDepth {
		limit.Abort(jsontree.ErrTooDeep)
	}
	closer := closers[t.text[t.pos]]
	t.out = append(t.out, opener)
	for t.pos++; !t.call.isBroken(); commas++ {
		if t.pos = lenient.SkipSpace(t.text, t.pos); t.take(closer) {
			break
		}
		if commas > 0 {
			t.out = append(t.out, ',')
		}
		if opener == '{' {
			t.key()
		}
		t.literal(depth + 1)
		if t.pos = lenient.SkipSpace(t.text, t.pos); t.take(closer) {
			break
		}
		if !t.take(",") {
			t.fail(literalsNeeded)
		}
	}
	t.out = append(t.out, jsontree.CloserOf(opener))
	return commas
}

func (t *transcriber) key() {
	if !t.string() {
		t.budget.Spend(patternCost)
		if found := keyword().FindStringSubmatch(t.window(t.pos)); found != nil {
			t.out, t.pos = jsontree.AppendQuoted(t.out, found[1]), t.pos+len(found[1])
		}
	}
	hasKey := t.out[len(t.out)-1] == '"'
	if t.pos = lenient.SkipSpace(t.text, t.pos); !hasKey || !t.take("=") && !t.take(":") {
		t.fail(namesNeeded)
	}
	t.out = append(t.out, ':')
}

func (t *transcriber) literal(depth int) {
	t.pos = lenient.SkipSpace(t.text, t.pos)
	switch c := chars.At(t.text, t.pos); {
	case t.call.isBroken(), t.string():
	case c == '{', c == '[':
		t.elements(c, depth)
	case c == '(':
		start := len(t.out)
		if commas := t.elements('[', depth); commas == 0 && len(t.out) > start+len("[]") { // (1) is no list
			t.fail(literalsNeeded)
		}
	default:
		t.scalar()
	}
}

var spelledLiterals = map[string]string{"True": "true", "False": "false", "None": "null", "true": "true", "false": "false", "null": "null"}

func (t *transcriber) scalar() {
	rest := t.window(t.pos)
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsLetter(r) || strings.ContainsRune("0123456789_.+-", r) }))]
	json := spelledLiterals[word]
	if jsontree.IsNumber(word) {
		json = word
	}
	if digits := strings.TrimPrefix(word, "+"); json == "" && pythonNumber().MatchString(digits) {
		json = bareDot().ReplaceAllString(strings.ReplaceAll(digits, "_", ""), "${1}${3}0${2}${4}")
	}
	if isTooLong := len(word) == longestOpener; json == "" || isTooLong {
		t.fail(literalsNeeded)
		return
	}
	t.out, t.pos = append(t.out, json...), t.pos+len(word)
}

var (
	// pythonNumber has underscores only between thousands, since 2024_01_05 is a date.
	pythonNumber = lazily(`^-?(?:(?:0|[1-9]\d*|[1-9]\d{0,2}(?:_\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$`)
	// bareDot is that of .5 or of 5.
	bareDot = lazily(`^(-?)(\.)|(\.)([eE]|$)`)
)
