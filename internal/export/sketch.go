package export

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// A sketch is a schema under construction.
type sketch struct {
	*jsontree.Value
	// remark and the rules in unheld go into the description, after the author's.
	remark string
	unheld []string
}

func newSketch() *sketch { return &sketch{Value: jsontree.NewObject()} }

func typed(form schema.Form) *sketch { return newSketch().text("type", string(form)) }

func (s *sketch) set(keyword string, value *jsontree.Value) *sketch {
	s.Add(keyword, value)
	return s
}

func (s *sketch) text(keyword, text string) *sketch { return s.set(keyword, jsontree.NewString(text)) }

func (s *sketch) literal(keyword, text string) *sketch {
	return s.set(keyword, jsontree.NewLiteral(text))
}

func texts(items []string) *jsontree.Value {
	list := jsontree.NewArray()
	for _, item := range items {
		list.Kids = append(list.Kids, jsontree.NewString(item))
	}
	return list
}

// maxRuleText keeps one large rule, such as an "if", from filling a description.
const maxRuleText = 2000

// describe puts a keyword into the description, and returns its text there.
func (s *sketch) describe(keyword string, value *jsontree.Value) string {
	rule := keyword + ": " + value.String()
	if value.Kind == jsontree.Object {
		rule = chars.Cut(rule, maxRuleText)
	}
	s.unheld = append(s.unheld, rule)
	return rule
}

// keep writes a keyword if the dialect holds it, and otherwise moves it into the description, with a note.
func (e *emitter) keep(held bool, s *sketch, n *schema.Node, keyword string, value *jsontree.Value) {
	if held {
		s.set(keyword, value)
		return
	}
	e.notes.Addf(n, "%s cannot enforce %s; it is in the description", e.rules.Name, chars.Cut(s.describe(keyword, value), 100))
}

// keepRange does so for the two ends of a range. A least of 0 says nothing.
func (e *emitter) keepRange(held bool, s *sketch, n *schema.Node, r schema.Range, least, most string) {
	if r.Min > 0 {
		e.keep(held, s, n, least, jsontree.NewLiteral(strconv.Itoa(r.Min)))
	}
	if r.HasMax {
		e.keep(held, s, n, most, jsontree.NewLiteral(strconv.Itoa(r.Max)))
	}
}

func (e *emitter) refTo(target *schema.Node) *sketch {
	token := string(jsontree.AppendToken(nil, target.Name))
	return newSketch().text("$ref", "#/"+e.rules.Defs+"/"+url.PathEscape(token))
}

// wrapRef wraps a $ref in the dialects that ignore or refuse its siblings.
func (e *emitter) wrapRef(s *sketch) *sketch {
	if e.rules.RefWrapper == "" || s.Get("$ref") == nil {
		return s
	}
	wrapper := newSketch().set(e.rules.RefWrapper, jsontree.NewArray(s.Value))
	wrapper.remark, wrapper.unheld = s.remark, s.unheld
	return wrapper
}

// wordless stands for a node whose words are written elsewhere.
var wordless = &schema.Node{}

// finish gives a sketch the words of n. Key is the name that the node stands under, which a title need not repeat.
func (e *emitter) finish(s *sketch, n *schema.Node, key string) *jsontree.Value {
	var words []*jsontree.Value
	if n.Title != "" && !isSameName(n.Title, key) {
		words = append(words, jsontree.NewString(n.Title).Named("title"))
	}
	var defaultValue *jsontree.Value
	switch {
	case n.Default == nil:
	case e.rules.Standard:
		defaultValue = n.Default
	case n.Default.Kind == jsontree.Null: // it says no more than that the field is optional
	case e.rules.holds("default"):
		defaultValue = n.Default
	default: // it is no rule, so it needs no note
		s.describe("default", n.Default)
	}
	if description := s.description(n.Description, s.unheld); description != "" {
		words = append(words, jsontree.NewString(description).Named("description"))
		e.size += len(description)
	}
	if defaultValue != nil {
		words = append(words, defaultValue.Named("default"))
		e.size += len(defaultValue.String())
	}
	if words == nil {
		return s.Value
	}
	e.size += len(n.Title)
	s = e.wrapRef(s)
	// The words come before the fields, which may be long.
	at := slices.IndexFunc(s.Kids, func(keyword *jsontree.Value) bool { return keyword.Key == "properties" })
	if at < 0 {
		at = len(s.Kids)
	}
	s.Kids = slices.Insert(s.Kids, at, words...)
	return s.Value
}

func (s *sketch) description(authors string, unheld []string) string {
	paragraphs := []string{authors, s.remark}
	if len(unheld) > 0 {
		paragraphs = append(paragraphs, "{"+strings.Join(unheld, ", ")+"}")
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" }), "\n\n")
}

// isSameName reports whether a title only spells out a key, as "Full Name" does full_name.
func isSameName(title, key string) bool {
	letters := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	return strings.Map(letters, title) == strings.Map(letters, key)
}

// document puts a root and its definitions together.
func (e *emitter) document(uri string, root *schema.Node, defs []*schema.Node, write func(*schema.Node) *sketch) *jsontree.Value {
	document := jsontree.NewObject()
	if uri != "" {
		document.Add("$schema", jsontree.NewString(uri))
	}
	s := write(root)
	if root.Ref != nil { // the definitions stand beside it
		s = e.wrapRef(s)
	}
	document.Kids = append(document.Kids, e.finish(s, root, root.Name).Kids...)
	if len(defs) == 0 || e.rules.Defs == "" {
		return document
	}
	named := jsontree.NewObject()
	for _, def := range defs {
		named.Add(def.Name, e.finish(write(def), def, def.Name))
		e.countName(def, def.Name)
	}
	return document.Add(e.rules.Defs, named)
}

// definitions returns the targets of the references that children leads to from root, in the order of their first use.
func definitions(root *schema.Node, children func(*schema.Node) []*schema.Node) []*schema.Node {
	seen := map[*schema.Node]bool{}
	var targetsIn func(n *schema.Node) []*schema.Node
	targetsIn = func(n *schema.Node) (targets []*schema.Node) {
		if seen[n] {
			return nil
		}
		seen[n] = true
		for _, child := range children(n) {
			if child == n.Ref {
				targets = append(targets, child)
			} else {
				targets = append(targets, targetsIn(child)...)
			}
		}
		return targets
	}
	return schema.Reach(targetsIn(root), targetsIn)
}
