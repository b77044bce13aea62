package calltext

import (
	"html"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file reads the second family, which has a tag for each argument. It is not XML: a value is raw, and the schema gives its type.

// A tagReader writes the arguments of one call as JSON.
type tagReader struct {
	transcriber
	isSeed bool
	path   jsontree.Path
}

func (r *reader) readTags(call *Call, isSeed bool) {
	t := tagReader{transcriber: transcriber{reader: r, call: call}, isSeed: isSeed}
	arguments, _ := r.tools(call.Name)
	t.members(arguments, false)
	next := r.skipSpace(r.pos)
	switch own := closerOfCall().FindStringSubmatch(r.window(next)); {
	case call.isBroken():
	case own != nil && (own[1] == call.Name || own[1] == "arguments" || own[1] == "parameters"):
		r.pos = next + len(own[0])
	case !r.wrapperAt(next).closes: // without a closer, more arguments may have been coming
		t.failUnclosed()
	}
	t.finish()
}

var closerOfCall = lazily(`^</([^<>\s]+)>`)

func (t *tagReader) failUnclosed() {
	if t.pos = len(t.text); t.endsWithCloser() {
		t.call.Flaw = unclearEnd
		return
	}
	t.call.Failure.Problem = lenient.CutOff
}

func (t *tagReader) openerAt(i int) (m match, closer string, isOpener bool) {
	if c := chars.At(t.text, i); c != '<' && c != ']' || chars.At(t.text, i+1) == '/' {
		return m, "", false
	}
	for _, f := range argumentForms {
		if m, isOpener = t.match(f.opener, i); isOpener {
			return m, string(m.ExpandString(nil, f.closer, m.text, m.offsets)), true
		}
	}
	return m, "", false
}

// members reads tags up to whatever closes them, as an object or as the items of a list.
func (t *tagReader) members(n schema.Set, isList bool) {
	opener := byte('{')
	if isList {
		opener = '['
	}
	n = n.NarrowBy(func(u *schema.Union) []*schema.Node { return u.For(jsontree.KindAt(string(opener), 0)) })
	t.out = append(t.out, opener)
	mayHaveEndedEarly := false
	for count := 0; !t.call.isBroken(); count++ {
		start := lenient.SkipSpace(t.text, t.pos)
		m, closer, isOpener := t.openerAt(start)
		if !isOpener {
			break
		}
		if count > 0 {
			t.out = append(t.out, ',')
		}
		key := html.UnescapeString(strings.TrimSpace(m.group("key")))
		step, value := jsontree.KeyStep(key), memberOf(n, key, t.budget)
		if isList {
			step, value = jsontree.Step{Index: count}, n.Item(count)
		} else {
			t.out = append(jsontree.AppendQuoted(t.out, key), ':')
		}
		// A tag that names no field may be a part of the markup before it.
		if mayHaveEndedEarly && IsStray(n, key) {
			t.call.Flaw = jsontree.Quote(key) + " is not an argument of this tool, and may be a part of the value before it"
		}
		t.pos, t.path = start+m.size(), append(t.path, step)
		raw := t.value(value, m, closer)
		mayHaveEndedEarly = strings.ContainsAny(raw, "<\n")
		t.path = t.path[:len(t.path)-1]
	}
	t.out = append(t.out, jsontree.CloserOf(opener))
}

// memberOf returns the schemas of a member in any spelling. Where only the branches of a union have it, they are the branches of a new one.
func memberOf(n schema.Set, key string, budget *limit.Budget) schema.Set {
	if n.HasField(key) {
		return n.Member(key, budget)
	}
	var found schema.Set
	folded := chars.FoldKey(key)
	for f := range schema.Set(n.Possible()).Fields() {
		budget.Spend(placeCost)
		// Text is the reading that loses nothing.
		if chars.FoldKey(f.Name) == folded && (found == nil || f.Node.Set().Kinds() == jsontree.String) {
			found = f.Node.Set()
		}
	}
	if found == nil {
		return n.Member(key, budget)
	}
	return found
}

// IsStray reports whether n lists its fields, and the key is no spelling of one.
func IsStray(n schema.Set, key string) bool {
	n = n.Possible()
	folded := chars.FoldKey(key)
	for f := range n.Fields() {
		if chars.FoldKey(f.Name) == folded {
			return false
		}
	}
	return n.HasFields() && !n.HasExtra()
}

// value reads what follows an opener, with its closer. It returns the raw text, if it was not made of tags.
func (t *tagReader) value(n schema.Set, opener match, closer string) (raw string) {
	next := lenient.SkipSpace(t.text, t.pos)
	inner, _, hasInner := t.openerAt(next)
	takesText := n.Kinds()&jsontree.String != 0
	saysList, saysObject := strings.Contains(opener.group("attributes"), `type="list"`), strings.Contains(opener.group("attributes"), `type="dict"`)
	isNested := hasInner && (saysList || saysObject || inner.start("token") >= 0 || opener.start("element") >= 0 && !takesText)
	// MiniCPM wraps a value that has markup or a line break. In other forms, CDATA is data like any other.
	if opener.group("mark") == "<param name=" && t.take("<![CDATA[") {
		raw = t.raw("><![CDATA[", "]]>"+closer)
		if strings.Contains(raw, "]]>") { // it may be one section or several
			t.call.Flaw = unclearEnd
		}
		t.typed(n, raw, "")
		return raw
	}
	if !isNested {
		raw = t.raw(opener.group("mark"), closer)
		if opener.start("padded") >= 0 && !t.isSeed {
			raw = withoutPadding(raw)
		}
		t.typed(n, raw, opener.group("attributes"))
		return raw
	}
	if len(t.path) >= jsontree.MaxDepth {
		limit.Abort(jsontree.ErrTooDeep)
	}
	t.members(n, saysList || inner.group("key") == "item" && n.Kinds()&jsontree.Array != 0)
	if next = lenient.SkipSpace(t.text, t.pos); strings.HasPrefix(t.text[next:], closer) {
		t.pos = next + len(closer)
	} else if !t.call.isBroken() {
		t.failUnclosed()
	}
	return ""
}

// raw returns the text up to the closer. Whole elements may stand in it, and so may a closer that a quote follows.
func (t *tagReader) raw(opener, closer string) string {
	start, depth := t.pos, 0
	t.call.closer = closer
	isTokenized := strings.HasPrefix(closer, miniMaxToken) // so that a plain tag is always data
	for from := start; ; {
		size := strings.Index(t.text[from:], closer)
		if size < 0 {
			t.failUnclosed()
			return ""
		}
		end := from + size
		if !isTokenized {
			depth += strings.Count(t.text[from:end], opener)
		}
		from = end + len(closer)
		switch {
		case depth > 0:
			depth--
		case strings.IndexByte("\"'`", chars.At(t.text, from)) >= 0:
		case isTokenized && strings.Contains(t.text[start:end], miniMaxToken):
			t.call.Flaw, t.pos = unclearEnd, len(t.text)
			return ""
		default:
			t.pos = from
			return t.text[start:end]
		}
	}
}

// withoutPadding takes off the one line break that a template puts at each end.
func withoutPadding(raw string) string {
	for _, lineBreak := range []string{"\r\n", "\r"} {
		if rest, isPadded := strings.CutPrefix(raw, lineBreak); isPadded {
			return strings.TrimSuffix(rest, lineBreak)
		}
	}
	return strings.TrimSuffix(strings.TrimPrefix(raw, "\n"), "\n")
}

var saysText = lazily(`string="true"|type="(?:string|str|raw)"`)

// typed writes a raw value as the type that its attributes or its schema give it.
func (t *tagReader) typed(n schema.Set, raw, attributes string) {
	kinds := n.Kinds()
	takesText := kinds&jsontree.String != 0
	isText := kinds == jsontree.String || attributes != "" && saysText().MatchString(attributes)
	if isText {
		t.appendRaw(raw)
		return
	}
	json := t.asJSON(strings.TrimSpace(raw), kinds)
	kind := jsontree.KindAt(json, 0)
	saysJSON := strings.Contains(attributes, `string="false"`) || strings.Contains(attributes, "type=")
	switch {
	case json == "":
		t.appendRaw(raw) // aligning may yet repair it, and else the check says what is wrong
	case !takesText, saysJSON:
		t.out = append(t.out, json...)
	case kinds&kind == 0, kind == jsontree.String, kind == jsontree.Number && !plainNumber().MatchString(json):
		t.appendRaw(raw)
	default: // it could be text too, so the choice is listed
		t.out = append(t.out, json...)
		t.call.Repairs = append(t.call.Repairs, lenient.Repair{Code: codeRawValue, Path: t.path.Pointer()})
		t.budget.Spend(placeCost * len(t.path))
	}
}

// plainNumber is one that every reader of JSON writes back as it was.
var plainNumber = lazily(`^-?\d{1,15}(?:\.\d{0,14}[1-9])?$`)

// asJSON returns the JSON that a text spells, as JSON or as Python; or "".
func (t *tagReader) asJSON(text string, kinds jsontree.Kind) string {
	switch container := kinds &^ jsontree.Null; {
	case text == "" && container == jsontree.Array:
		return "[]"
	case text == "" && container == jsontree.Object:
		return "{}"
	case jsontree.Check(text) == nil:
		return text
	case text == "", chars.IsDigit(text[0]), text[0] == '+': // 007 and 1_000 are no numbers of a template's
		return ""
	}
	python := transcriber{reader: newReader(text, t.tools, t.budget), call: new(Call)}
	if python.literal(0); python.call.isBroken() || python.pos < len(text) || jsontree.Check(chars.View(python.out)) != nil {
		return ""
	}
	return string(python.out)
}
