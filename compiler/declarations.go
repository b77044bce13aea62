package compiler

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file reads TypeScript's interface, type and enum declarations.

// declarations is what the parser keeps while it reads them.
type declarations struct {
	// read are the declarations so far, and current is the one in hand.
	read    []*schema.Node
	current *schema.Node
	// firstUse holds the offset at which each name is first used, and usedByOther those that another declaration uses.
	firstUse    map[*schema.Node]int
	usedByOther map[*schema.Node]bool
	// members holds the values of each enum, by their keys.
	members map[*schema.Node]map[string]*jsontree.Value
}

var (
	modifiers = []string{"export", "default", "declare", "const"}
	keywords  = []string{"interface", "type", "enum"}

	// declaredName finds the names ahead of reading, since a type may be used before it is declared.
	declaredName = regexp.MustCompile(`(?m)(?:^|[;}]|\*/)\s*(?:(?:export|default|declare|const)\s+)*(?:interface|type|enum)\s+([\pL_][\pL\pN_]*)\s*(?:[={<]|extends\b)`)
	importLine   = regexp.MustCompile(`^import\s[^'"]*['"][^'"\n]*['"]`)
)

// takeHead passes the start of a declaration up to its name, and returns its keyword; "" if none comes next.
func (s *scanner) takeHead() (keyword string) {
	ahead := *s
	for keyword = ahead.takeName(); slices.Contains(modifiers, keyword); {
		keyword = ahead.takeName()
	}
	if !slices.Contains(keywords, keyword) || ahead.nextName() == "" {
		return ""
	}
	*s = ahead
	return keyword
}

// skipImports passes what stands between declarations and means nothing here.
func (s *scanner) skipImports() {
	for {
		statement := importLine.FindString(s.rest())
		s.pos += len(statement)
		if !s.take(";") && statement == "" {
			return
		}
		s.takeComments()
	}
}

func startsWithDeclaration(text string) bool {
	s := newScanner(text, fullSyntax)
	s.skipImports()
	return s.takeHead() != ""
}

func (r *reader) readDeclarations(text string, s scope) (root *schema.Node, err error) {
	defer limit.Catch(&err)
	for _, match := range declaredName.FindAllStringSubmatch(text, limit.MaxSpecNodes+1) {
		_ = r.declare(match[1], nil) // a bad name gets its error where it is read
	}
	p := typeParser{reader: r, scanner: newScanner(text, fullSyntax)}
	p.declarations = &declarations{
		firstUse:    map[*schema.Node]int{},
		usedByOther: map[*schema.Node]bool{},
		members:     map[*schema.Node]map[string]*jsontree.Value{},
	}
	p.skipImports()
	for keyword := p.takeHead(); keyword != ""; keyword = p.takeHead() {
		p.declaration(keyword, s)
		p.skipImports()
	}
	p.field = nil
	p.typeStart = p.pos
	if p.atEnd() {
		root = p.unusedDeclaration(s)
	} else {
		root = p.namedRoot(s)
	}
	p.checkAllDefined()
	return root, nil
}

func (p *typeParser) declaration(keyword string, s scope) {
	name := p.nextName()
	s.at = s.at.field(name)
	p.field = s.at
	if err := p.declare(name, s.at); err != nil {
		limit.Abort(err)
	}
	def := p.named[name]
	if isDefined(def) {
		p.failf("%q is declared twice; keep one of the two", short(name))
	}
	p.pos += len(name)
	if p.peek() == '<' {
		p.failf("a declaration takes no type parameters; write it out for the type that you need")
	}
	p.declarations.current = def
	var body *schema.Node
	switch keyword {
	case "interface":
		body = p.interfaceBody(s)
	case "enum":
		body = p.enumBody(def, s)
	default:
		p.expect("=", "after the name of a type")
		p.rest()
		p.typeStart = p.pos
		body = p.union(s)
	}
	p.take(";")
	body.Description = describe(p.takeComments())
	define(def, body)
	p.declarations.read = append(p.declarations.read, def)
}

func (p *typeParser) interfaceBody(s scope) *schema.Node {
	var bases []*schema.Node
	for more := p.takeKeyword("extends"); more; more = p.take(",") {
		p.refuseIfClosed(s)
		bases = append(bases, p.postfix(s, p.pos))
	}
	n := p.object(s)
	n.AllOf = bases
	return n
}

// enumBody reads {A = 'a', B}. A member without a value is the number after the one before it, as in TypeScript.
func (p *typeParser) enumBody(def *schema.Node, s scope) *schema.Node {
	p.expect("{", "to start the members")
	comments := p.takeComments()
	var literals []*schema.Node
	members := map[string]*jsontree.Value{}
	value := jsontree.NewLiteral("-1")
	for !p.take("}") {
		key := p.key()
		// A bare key runs on to the next space, so in A=1 it has taken the value.
		stem, _, hasValue := strings.Cut(key, "=")
		isBare := strings.HasSuffix(p.text[:p.pos], key)
		if isBare && hasValue {
			p.pos -= len(key) - len(stem)
			key = stem
		}
		value = p.enumValue(value)
		members[key] = value
		literals = append(literals, p.literal(value, s))
		remark := p.endMember()
		if remark != "" {
			comments = append(comments, comment{text: value.String() + ": " + remark})
		}
	}
	if literals == nil {
		p.failf("an enum needs at least one member")
	}
	p.comments = comments
	p.declarations.members[def] = members
	return unite(s.at, literals)
}

func (p *typeParser) enumValue(previous *jsontree.Value) *jsontree.Value {
	if p.take("=") {
		if p.startsQuoted() {
			return jsontree.NewString(p.quoted())
		}
		return jsontree.NewLiteral(p.number())
	}
	const safeBits = 54 // JavaScript's integers, with their sign
	number, err := strconv.ParseInt(previous.Text, 10, safeBits)
	if previous.Kind != jsontree.Number || err != nil {
		p.failf("this member needs a value, as in Red = 'red'")
	}
	return jsontree.NewLiteral(strconv.FormatInt(number+1, 10))
}

// useEnumMember returns the value of a name such as Color.Red. It returns nil if the name does not start with a declared one.
func (p *typeParser) useEnumMember(name string, s scope) *jsontree.Value {
	enum, key, isMember := strings.Cut(name, ".")
	def := p.named[enum]
	if p.declarations == nil || def == nil || !isMember {
		return nil
	}
	p.mustBeDefined(def)
	value := p.declarations.members[def][key]
	if value == nil {
		p.failf("%q has no member %q; check the spelling", short(enum), short(key))
	}
	p.declarations.usedByOther[def] = true
	p.countCopy(0, len(value.Text), s)
	return value
}

// noteUse records that a name is used at an offset. The receiver may be nil.
func (d *declarations) noteUse(def *schema.Node, offset int) {
	if d == nil {
		return
	}
	d.firstUse[def] = cmp.Or(d.firstUse[def], offset)
	if def != d.current {
		d.usedByOther[def] = true
	}
}

// unusedDeclaration returns the root: the one declaration that no other names.
func (p *typeParser) unusedDeclaration(s scope) *schema.Node {
	d := p.declarations
	roots := slices.DeleteFunc(slices.Clone(d.read), func(def *schema.Node) bool { return d.usedByOther[def] })
	const advice = "end the text with the root's name on a line of its own, such as %s"
	switch len(roots) {
	case 0:
		limit.Abort(s.at.errorf("each type is used by another, so none is the root; "+advice, short(d.read[0].Name)))
	case 1:
	default:
		last := short(roots[len(roots)-1].Name)
		limit.Abort(s.at.errorf("no other type uses %s or %s, so either could be the root; "+advice,
			short(roots[0].Name), last, last))
	}
	return p.asRoot(roots[0], s)
}

// namedRoot reads the type that follows the declarations.
func (p *typeParser) namedRoot(s scope) *schema.Node {
	ahead := p.scanner
	isDefaultExport := ahead.takeKeyword("export") && ahead.takeKeyword("default")
	if isDefaultExport {
		p.scanner = ahead
	}
	word := p.nextName()
	if p.named[word] == nil && slices.Contains(codeWords, word) {
		p.failf("%s; remove %s", onlyDeclarations, p.ahead())
	}
	root := p.union(s)
	p.take(";")
	if !p.atEnd() {
		p.failf("unexpected %s; the root's name comes last", p.ahead())
	}
	return root
}

// codeWords start the statements that declare no type.
var codeWords = []string{"export", "declare", "const", "let", "var", "function", "async", "class", "namespace", "module"}

// asRoot returns a declaration's own type, or a reference to it if it refers to itself.
func (p *typeParser) asRoot(def *schema.Node, s scope) *schema.Node {
	if _, isRecursive := p.declarations.firstUse[def]; isRecursive {
		return &schema.Node{Place: s.at, Ref: def}
	}
	root := *def
	root.Name = ""
	return &root
}

// checkAllDefined refuses the use of a name that was declared only inside a comment or a text.
func (p *typeParser) checkAllDefined() {
	for _, def := range p.defs {
		if offset, isUsed := p.declarations.firstUse[def]; isUsed && !isDefined(def) {
			p.pos = offset
			p.failf("unknown type %q; its declaration is inside a comment", short(def.Name))
		}
	}
}
