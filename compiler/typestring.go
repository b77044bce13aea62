package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/formats"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/pattern"
	"github.com/agentcast/agentcast/internal/schema"
)

// A typeParser reads one type string. Its methods follow the grammar in
// docs/shapes.md, and stop by panicking with an *Error.
type typeParser struct {
	*reader
	text    string
	pos     int
	field   *place
	deepest int // the greatest depth within the type being read
	groups  int // open parentheses
}

func (r *reader) readTypeString(text string, s scope) (n *schema.Node, optional bool, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *Error:
			n, optional, err = nil, false, failure
		default:
			panic(failure)
		}
	}()
	p := typeParser{reader: r, text: text, field: s.at}
	n = p.union(s)
	optional = p.take("?")
	switch {
	case p.take("#"):
		n.Description = strings.TrimSpace(text[p.pos:])
	case p.pos == len(text):
	case optional:
		p.failf(`"?" ends the type; write it last, as in "string|null?"`)
	default:
		p.failf(`unexpected %s; join types with "|", and start a description with "#"`, p.ahead())
	}
	return n, optional, nil
}

func (p *typeParser) failf(format string, args ...any) {
	panic(&Error{p.field.String(), utf8.RuneCountInString(p.text[:p.pos]) + 1, fmt.Sprintf(format, args...)})
}

// rest skips spaces, and returns the unread text.
func (p *typeParser) rest() string {
	rest := strings.TrimLeftFunc(p.text[p.pos:], unicode.IsSpace)
	p.pos = len(p.text) - len(rest)
	return rest
}

func (p *typeParser) peek() byte { return jsontree.At(p.rest(), 0) }

func (p *typeParser) ahead() string {
	if p.rest() == "" {
		return "end of the type"
	}
	return jsontree.Quote(jsontree.Cut(p.rest(), 20))
}

func (p *typeParser) take(token string) bool {
	if !strings.HasPrefix(p.rest(), token) {
		return false
	}
	p.pos += len(token)
	return true
}

func (p *typeParser) expect(token, purpose string) {
	if !p.take(token) {
		p.failf("expected %q %s, found %s", token, purpose, p.ahead())
	}
}

func (p *typeParser) newNode(form schema.Form, s scope) *schema.Node {
	if err := p.count(s); err != nil {
		panic(err)
	}
	p.deepest = max(p.deepest, s.depth)
	return typedNode(form, s.at)
}

func (p *typeParser) union(s scope) *schema.Node {
	start := p.pos
	branches := []*schema.Node{p.postfix(s, start)}
	for p.take("|") {
		branches = append(branches, p.postfix(s, start))
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return unite(s.at, branches)
}

func (p *typeParser) postfix(s scope, unionStart int) *schema.Node {
	outer := p.deepest
	p.deepest = 0
	n := p.primary(s, unionStart)
	for {
		switch {
		case p.take("["):
			p.expect("]", "to make a list, as in string[]")
			// The suffix pushes all that was read before it one level down.
			list := p.newNode(schema.Array, scope{at: s.at, depth: p.deepest + 1})
			list.Items = n
			n = list
		case p.peek() == '(':
			p.bounds(n)
		default:
			p.deepest = max(p.deepest, outer)
			return n
		}
	}
}

func (p *typeParser) primary(s scope, unionStart int) *schema.Node {
	switch c := p.peek(); {
	case c == '\'' || c == '"':
		return p.literal(jsontree.NewString(p.quoted()), s)
	case c == '-' || jsontree.IsDigit(c):
		return p.literal(jsontree.NewLiteral(p.number()), s)
	case c == '/':
		n := p.newNode(schema.String, s)
		n.Pattern = p.pattern()
		return n
	case p.take("("):
		if p.groups++; p.groups > limit.MaxSpecDepth {
			p.failf("%v", limit.ErrSpecDepth)
		}
		n := p.union(s)
		p.expect(")", "to close the group")
		p.groups--
		return n
	case p.take("{"):
		return p.object(s)
	case c == '[':
		p.failf(`a list is written with "[]" after its item type, as in string[]`)
	case nameAt(p.text, p.pos) == "":
		p.failf("expected a type such as string, number or 'text', found %s", p.ahead())
	}
	return p.name(s, unionStart)
}

func (p *typeParser) literal(value *jsontree.Value, s scope) *schema.Node {
	n := p.newNode(schema.Any, s)
	n.Enum = schema.NewEnum(value)
	return n
}

func (p *typeParser) name(s scope, unionStart int) *schema.Node {
	name := nameAt(p.text, p.pos)
	canonical, lower := builtin(name), strings.ToLower(name)
	if canonical == "" && p.named[name] == nil && lower != "true" && lower != "false" {
		p.failf("unknown type %q; %s", jsontree.Cut(name, 60), p.unknownTypeAdvice(name, p.rest(), bareChoices(p.text[unionStart:])))
	}
	p.pos += len(name)
	switch {
	case p.named[name] != nil:
		n := p.newNode(schema.Any, s)
		n.Ref = p.named[name]
		return n
	case canonical == "":
		return p.literal(jsontree.NewLiteral(lower), s)
	case slices.Contains(formatNames, canonical):
		n := p.newNode(schema.String, s)
		n.Format, n.FormatCheck = canonical, formats.Named(canonical)
		return n
	}
	n := p.newNode(schema.Form(canonical), s)
	if n.Form() == schema.Array || n.Form() == schema.Object {
		p.typeArguments(n, s)
	}
	if (lower == "map" || lower == "record") && n.Extra == nil {
		p.failf("a map needs the type of its values, as in map<string>")
	}
	if n.Extra != nil && n.Extra.Form() == schema.Any {
		n.Extra = nil
	}
	return n
}

// bareChoices splits a union that was written without quotes, such as low|high.
func bareChoices(union string) []string {
	if end := strings.IndexAny(union, "?#,;()<>[]{}"); end >= 0 {
		union = union[:end]
	}
	choices := strings.Split(union, "|")
	for i, choice := range choices {
		choices[i] = strings.Trim(choice, " \t\r\n'\"")
	}
	return choices
}

// typeArguments reads the <T> or [T] of a list, or the <T>, <string,T> or [str,T] of a map.
func (p *typeParser) typeArguments(n *schema.Node, s scope) {
	start, closer := p.pos, ">"
	if !p.take("<") {
		if closer = "]"; !p.take("[") || p.peek() == ']' {
			p.pos = start
			return
		}
	}
	if n.Form() == schema.Array {
		n.Items = p.union(s.into(s.at.item()))
	} else if n.Extra = p.union(s.into(s.at.field("*"))); p.peek() == ',' {
		if n.Extra.Form() != schema.String || !n.Extra.IsBare() {
			p.failf("the keys of a map are plain strings; write map<T>, or list the fields")
		}
		p.pos++
		n.Extra = p.union(s.into(s.at.field("*")))
	}
	p.expect(closer, "to close the type's arguments")
}

func (p *typeParser) object(s scope) *schema.Node {
	n := p.newNode(schema.Object, s)
	n.Closed = s.closed
	names, looksLikeJSON := map[string]bool{}, p.peek() == '"'
	for !p.take("}") {
		f := schema.Field{Name: p.key()}
		if names[f.Name] {
			p.failf("duplicate key %q; keep one of the two", jsontree.Cut(f.Name, 60))
		}
		markedKey := p.take("?")
		p.expect(":", "after the key")
		f.Node = p.union(s.into(s.at.field(f.Name)))
		markedType := p.take("?")
		f.Required = !markedKey && !markedType
		names[f.Name] = true
		n.Fields = append(n.Fields, f)
		if p.peek() == '#' {
			p.failf("a description ends the type string; to describe these fields, write the object as JSON")
		}
		if !p.take(",") && !p.take(";") && p.peek() != '}' {
			p.failf(`expected "," or "}", found %s`, p.ahead())
		}
	}
	if looksLikeJSON && quotesItsTypes(n) {
		p.warn(`%s: in a type string, text in quotes is a literal; write the types without quotes, as in {name: string}`, subject(s.at.String()))
	}
	return n
}

func (p *typeParser) key() string {
	if c := p.peek(); c == '\'' || c == '"' {
		return p.quoted()
	}
	rest := p.rest()
	length := strings.IndexFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`?:,;{}[]()<>|#'"`, r) })
	if length < 0 {
		length = len(rest)
	}
	if length == 0 {
		p.failf(`expected a key or "}", found %s`, p.ahead())
	}
	p.pos += length
	return rest[:length]
}

// quoted reads text in either quote. JSON's escapes and \' work; another backslash is itself.
func (p *typeParser) quoted() string {
	quote := p.text[p.pos]
	var text []byte
	for i := p.pos + 1; i < len(p.text); {
		switch c := p.text[i]; {
		case c == quote:
			p.pos = i + 1
			return string(jsontree.AppendUTF8(nil, string(text)))
		case c == '\\' && jsontree.At(p.text, i+1) == '\'':
			text, i = append(text, '\''), i+2
		case c == '\\' && jsontree.ScanEscape(p.text, i) > 0:
			r, size := jsontree.DecodeEscape(p.text[i:])
			text, i = utf8.AppendRune(text, r), i+size
		default:
			text, i = append(text, c), i+1
		}
	}
	p.failf(`the quote %c is never closed; inside a text write it as \%[1]c`, quote)
	return ""
}

func (p *typeParser) number() string {
	rest := p.rest()
	length := 0
	for length < len(rest) && strings.IndexByte("0123456789+-.eE", rest[length]) >= 0 && !strings.HasPrefix(rest[length:], "..") {
		length++
	}
	if err := jsontree.Check(rest[:length]); err != nil {
		if errors.Is(err, limit.Err) {
			p.failf("%v", jsontree.ErrNumber)
		}
		p.failf("expected a number such as 5, -1 or 0.5, found %s", p.ahead())
	}
	p.pos += length
	return rest[:length]
}

func (p *typeParser) pattern() *pattern.Pattern {
	end := pattern.End(p.text, p.pos+1)
	if end < 0 {
		p.failf(`the pattern is never closed; end it with "/", and write a slash inside it as \/`)
	}
	source := string(jsontree.AppendUTF8(nil, p.text[p.pos+1:end]))
	compiled, err := p.patterns.Compile(cmp.Or(source, "(?:)"))
	if err != nil {
		p.failf("%v", err)
	}
	p.pos = end + 1
	if nameAt(p.text, p.pos) != "" {
		p.failf(`a pattern takes no flags after it; to ignore case start it with (?i), and write a slash inside it as \/`)
	}
	return compiled
}
