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

// A draft is a schema under construction.
type draft struct {
	*jsontree.Value
	// remark and the rules in unheld go into the description, after the author's.
	remark string
	unheld []string
}

func newDraft() *draft { return &draft{Value: jsontree.NewObject()} }

func typed(form schema.Form) *draft { return newDraft().text("type", string(form)) }

func (d *draft) set(keyword string, value *jsontree.Value) *draft {
	d.Add(keyword, value)
	return d
}

func (d *draft) text(keyword, text string) *draft { return d.set(keyword, jsontree.NewString(text)) }

func (d *draft) literal(keyword, text string) *draft {
	return d.set(keyword, jsontree.NewLiteral(text))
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
func (d *draft) describe(keyword string, value *jsontree.Value) string {
	rule := keyword + ": " + value.String()
	if value.Kind == jsontree.Object {
		rule = chars.Cut(rule, maxRuleText)
	}
	d.unheld = append(d.unheld, rule)
	return rule
}

// keep writes a keyword if the dialect holds it, and otherwise moves it into the description, with a note.
func (e *emitter) keep(held bool, d *draft, n *schema.Node, keyword string, value *jsontree.Value) {
	if held {
		d.set(keyword, value)
		return
	}
	e.note(n, "%s cannot enforce %s; it is in the description", e.rules.Name, chars.Cut(d.describe(keyword, value), 100))
}

// keepRange does so for the two ends of a range. A least of 0 says nothing.
func (e *emitter) keepRange(held bool, d *draft, n *schema.Node, r schema.Range, least, most string) {
	if r.Min > 0 {
		e.keep(held, d, n, least, jsontree.NewLiteral(strconv.Itoa(r.Min)))
	}
	if r.HasMax {
		e.keep(held, d, n, most, jsontree.NewLiteral(strconv.Itoa(r.Max)))
	}
}

func (e *emitter) refTo(target *schema.Node) *draft {
	token := string(jsontree.AppendToken(nil, target.Name))
	return newDraft().text("$ref", "#/"+e.rules.Defs+"/"+url.PathEscape(token))
}

// wrapRef wraps a $ref in the dialects that ignore or refuse its siblings.
func (e *emitter) wrapRef(d *draft) *draft {
	if e.rules.RefWrapper == "" || d.Get("$ref") == nil {
		return d
	}
	wrapper := newDraft().set(e.rules.RefWrapper, jsontree.NewArray(d.Value))
	wrapper.remark, wrapper.unheld = d.remark, d.unheld
	return wrapper
}

// wordless stands for a node whose words are written elsewhere.
var wordless = &schema.Node{}

// finish gives a draft the words of n. Key is the name that the node stands under, which a title need not repeat.
func (e *emitter) finish(d *draft, n *schema.Node, key string) *jsontree.Value {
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
		d.describe("default", n.Default)
	}
	if description := d.description(n.Description, d.unheld); description != "" {
		words = append(words, jsontree.NewString(description).Named("description"))
		e.size += len(description)
	}
	if defaultValue != nil {
		words = append(words, defaultValue.Named("default"))
		e.size += len(defaultValue.String())
	}
	if words == nil {
		return d.Value
	}
	e.size += len(n.Title)
	d = e.wrapRef(d)
	// The words come before the fields, which may be long.
	at := slices.IndexFunc(d.Kids, func(keyword *jsontree.Value) bool { return keyword.Key == "properties" })
	if at < 0 {
		at = len(d.Kids)
	}
	d.Kids = slices.Insert(d.Kids, at, words...)
	return d.Value
}

func (d *draft) description(authors string, unheld []string) string {
	paragraphs := []string{authors, d.remark}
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
func (e *emitter) document(uri string, root *schema.Node, defs []*schema.Node, write func(*schema.Node) *draft) *jsontree.Value {
	document := jsontree.NewObject()
	if uri != "" {
		document.Add("$schema", jsontree.NewString(uri))
	}
	d := write(root)
	if root.Ref != nil { // the definitions stand beside it
		d = e.wrapRef(d)
	}
	document.Kids = append(document.Kids, e.finish(d, root, root.Name).Kids...)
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
