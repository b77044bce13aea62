package compiler

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/formats"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/printer"
	"github.com/agentcast/agentcast/internal/schema"
)

// A typeParser reads one type string. Its methods follow the grammar in
// docs/shapes.md, and stop by [limit.Abort] with an *Error.
type typeParser struct {
	*reader
	scanner
	// field is the one whose type is being read, and typeStart is the offset of that type.
	field     *fieldPath
	typeStart int
	// deepest is the greatest depth within the type being read.
	deepest int
	groups  int // open parentheses
	// declarations is nil in a text that has none.
	declarations *declarations
}

// A fieldType is a type, with whether its field may be absent.
type fieldType struct {
	*schema.Node
	isOptional bool
}

func (r *reader) readTypeString(text string, s scope) (fieldType, error) {
	// A text that makes sense with its slashes as data, such as {//a: string}, has no comments.
	if strings.Contains(text, "//") || strings.Contains(text, "/*") {
		before := r.progress
		if typed, err := r.parseType(text, s, plainSyntax); err == nil {
			return typed, nil
		}
		r.progress = before
	}
	return r.parseType(text, s, fullSyntax)
}

func (r *reader) parseType(text string, s scope, syntax syntax) (typed fieldType, err error) {
	defer limit.Catch(&err)
	p := typeParser{reader: r, scanner: newScanner(text, syntax)}
	p.brackets = 0 // from here on, a "#" may start the description
	typed = p.fieldType(s)
	p.take(";")
	switch {
	case p.take("#"):
		typed.Description = strings.TrimSpace(text[p.pos:])
		p.checkDescription(typed.Description, s.at)
	case p.atEnd():
		typed.Description = describe(p.comments)
	case strings.HasSuffix(strings.TrimSpace(text[:p.pos]), "?"):
		p.failf(`"?" ends the type; write it last, as in "string|null?"`)
	default:
		p.failWith("unexpected "+p.ahead(), `join types with "|", and start a description with "#"`)
	}
	return typed, nil
}

// fieldType reads a type with what only a field's may have: undefined, a "?" and a default.
func (p *typeParser) fieldType(s scope) fieldType {
	p.rest()
	p.field = s.at
	p.typeStart = p.pos
	typed := p.markedType(s)
	if p.take("?") {
		typed.isOptional = true
	}
	if p.take("=") {
		typed.Default = p.defaultValue(s)
		typed.isOptional = true
	}
	return typed
}

// markedType reads a field's type, perhaps inside Python's Required[] or NotRequired[].
func (p *typeParser) markedType(s scope) fieldType {
	before := p.scanner
	isOptional := p.takeBuiltin("NotRequired")
	isMarked := isOptional || p.takeBuiltin("Required")
	// TypeScript's Required<T> is another thing.
	if !isMarked || !p.take("[") {
		p.scanner = before
		return p.alternatives(s)
	}
	p.enter()
	typed := fieldType{p.argument(s), isOptional}
	p.closeArguments("]")
	return typed
}

// takeBuiltin passes a word of the grammar, unless the shape has a type of that name.
func (p *typeParser) takeBuiltin(word string) bool {
	return p.named[word] == nil && p.takeKeyword(word)
}

func (p *typeParser) newNode(form schema.Form, s scope) *schema.Node {
	p.admit(1, s)
	return typedNode(form, s.at)
}

// admit counts nodes towards the limits of a shape.
func (p *typeParser) admit(nodes int, s scope) {
	if err := p.count(nodes, s); err != nil {
		limit.Abort(err)
	}
	p.deepest = max(p.deepest, s.depth)
}

// alternatives reads a union in which undefined and never stand for no value at all.
func (p *typeParser) alternatives(s scope) (typed fieldType) {
	above, _ := p.takeBar() // as TypeScript allows before the first branch
	start := p.pos
	var branches []*schema.Node
	for more := true; more; above, more = p.takeBar() {
		switch {
		case p.takeBuiltin("undefined"):
			typed.isOptional = true
		case p.takeBuiltin("never"): // adds nothing to a union
		default:
			branch := p.intersection(s, start)
			p.describeBranch(branch, above)
			branches = append(branches, branch)
		}
	}
	if branches == nil { // a field that must be absent
		typed.Node = p.newNode(schema.Any, s)
		typed.Never = true
		typed.isOptional = true
		return typed
	}
	typed.Node = unite(s.at, branches)
	return typed
}

// takeBar passes a "|", and returns the words of the comments on the lines above it.
func (p *typeParser) takeBar() (above string, found bool) {
	if p.peek() != '|' {
		return "", false
	}
	first := p.firstIntroduction()
	above = describe(p.comments[first:])
	p.comments = p.comments[:first]
	p.pos++
	return above, true
}

// describeBranch gives a branch its words. Literals are merged, so theirs go to the field, under their value.
func (p *typeParser) describeBranch(branch *schema.Node, words string) {
	if words == "" {
		return
	}
	literal := loneLiteral(branch)
	if literal == nil {
		branch.Description = words
		return
	}
	// The comments that were passed while looking for a suffix come after it.
	p.comments = slices.Insert(p.comments, p.firstIntroduction(), comment{text: literal.String() + ": " + words})
}

// union reads a type in a place where nothing can be absent.
func (p *typeParser) union(s scope) *schema.Node {
	p.rest()
	start := p.pos
	typed := p.alternatives(s)
	if typed.isOptional {
		p.pos = start
		p.failf(`only a field can be undefined or never; to allow null here write "|null"`)
	}
	return typed.Node
}

func (p *typeParser) intersection(s scope, unionStart int) *schema.Node {
	p.rest()
	start := p.pos
	parts := []*schema.Node{p.postfix(s, unionStart)}
	kinds := parts[0].OwnKinds()
	for p.take("&") {
		part := p.postfix(s, unionStart)
		kinds &= part.OwnKinds()
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	if kinds == 0 {
		p.pos = start
		p.failf(`no value has all the types that "&" joins; of a branded type keep only the base, and for any one of them write "|"`)
	}
	p.refuseIfClosed(s)
	n := p.newNode(schema.Any, s)
	n.AllOf = parts
	return n
}

func (p *typeParser) refuseIfClosed(s scope) {
	if s.closed {
		p.failf(`closed objects cannot be combined, since each refuses the other's fields; write the fields out, or remove "$closed"`)
	}
}

func (p *typeParser) postfix(s scope, unionStart int) *schema.Node {
	outer := p.deepest
	p.deepest = 0
	p.takeBuiltin("readonly") // which says nothing of JSON
	n := p.primary(s, unionStart)
	for {
		switch {
		case p.peek() == '[' && !p.startsIndexSignature():
			p.pos++
			if p.startsQuoted() { // User["id"]
				p.failf("%s", computedTypeAdvice)
			}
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
	case c == '-' || chars.IsDigit(c):
		return p.literal(jsontree.NewLiteral(p.number()), s)
	case c == '/':
		n := p.newNode(schema.String, s)
		n.Pattern = p.pattern()
		return n
	case c == '(':
		return p.group(s)
	case c == '{':
		return p.object(s)
	case c == '[':
		return p.bracketedTuple(s)
	case c == '`':
		p.failf("a template type is not read; write string, or a pattern such as /^user_/")
	case p.nextName() == "":
		p.failWith("unexpected "+p.ahead(), cmp.Or(p.codeAdvice(""), "expected a type such as string, number or 'text'"))
	}
	return p.name(s, unionStart)
}

// functionType matches the start of () => void or (a: string) => void. No group starts so.
var functionType = regexp.MustCompile(`^\((?:\)\s*=>|\w+\??:[^()]{0,200}\)\s*=>)`)

func (p *typeParser) group(s scope) *schema.Node {
	if functionType.MatchString(p.rest()) {
		p.failf("JSON holds no functions; remove this field")
	}
	p.pos++
	p.enter()
	p.groups++
	if p.groups > limit.MaxSpecDepth {
		p.failf("%v", limit.ErrSpecDepth)
	}
	n := p.union(s)
	p.leave(")", "to close the group")
	p.groups--
	return n
}

func (p *typeParser) literal(value *jsontree.Value, s scope) *schema.Node {
	n := p.newNode(schema.Any, s)
	n.Enum = schema.NewEnum(value)
	return n
}

// name reads a type that starts with a name. The shape's own names win over the built-in ones.
func (p *typeParser) name(s scope, unionStart int) *schema.Node {
	name := p.nextName()
	if def := p.named[name]; def != nil {
		p.declarations.noteUse(def, p.pos)
		p.pos += len(name)
		n := p.newNode(schema.Any, s)
		n.Ref = def
		return n
	}
	value := p.useEnumMember(name, s)
	if value != nil {
		p.pos += len(name)
		return p.literal(value, s)
	}
	generic := p.generic(s)
	if generic != nil {
		return generic
	}
	lower, canonical := strings.ToLower(name), builtin(name)
	isBoolean := lower == "true" || lower == "false"
	if canonical == "" && !isBoolean {
		p.failUnknown(name, unionStart)
	}
	p.pos += len(name)
	switch {
	case isBoolean:
		return p.literal(jsontree.NewLiteral(lower), s)
	case slices.Contains(printer.ShapeFormats, canonical):
		n := p.newNode(schema.String, s)
		n.Format = canonical
		n.FormatCheck = formats.Named(canonical)
		return n
	case canonical == "array":
		return p.list(name, s)
	case canonical == "object":
		return p.dictionary(name, s)
	}
	return p.newNode(schema.Form(canonical), s)
}
