package export

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// nullable writes a node for which null stands in when it is absent.
func (e *emitter) nullable(n *schema.Node) *sketch {
	s := e.choice(n, true)
	if form := n.Form(); form == schema.Choice || form == schema.Literals { // any other is written as a branch, with its rules
		e.noteUnmerged(s, n)
	}
	return s
}

// choice writes a union, literals or null; with orNull, any node, and null beside it.
func (e *emitter) choice(n *schema.Node, orNull bool) *sketch {
	if n.Form() == schema.Choice {
		e.checkUnion(n)
	}
	var options []option
	nullAt := -1
	for _, written := range n.Branches() {
		// The words of a node that is its own only branch are its caller's to write.
		words := written
		if written == n {
			words = wordless
		}
		branches := []*schema.Node{written}
		if e.rules.TypedEnums {
			branches = written.SplitNull()
		}
		for _, branch := range branches {
			switch branch.Form() {
			case schema.Null:
				nullAt = len(options)
			case schema.Literals:
				for _, s := range e.enums(branch) {
					if written != n {
						e.noteUnmerged(s, written)
					}
					options = append(options, option{s, words})
				}
			default:
				options = append(options, option{e.sketch(branch), words})
			}
		}
	}
	if orNull && nullAt < 0 {
		nullAt = len(options)
	}
	return e.join(options, nullAt)
}

// An option is a branch of a choice, and the node that gives it its words.
type option struct {
	*sketch
	words *schema.Node
}

// join makes one schema of the options, with null among them at nullAt unless that is negative.
func (e *emitter) join(options []option, nullAt int) *sketch {
	joined := newSketch()
	if len(options) == 1 {
		only := options[0]
		if nullAt < 0 || e.rules.Nullable && makeNullable(only.sketch) {
			only.remark = only.description(only.words.Description, nil)
			return only.sketch
		}
		// With null as its only companion, what a branch cannot hold is said of the field.
		joined.unheld, joined.remark = only.unheld, only.remark
		only.unheld, only.remark = nil, ""
	}
	if nullAt >= 0 {
		null := typed(schema.Null)
		if e.rules.Nullable {
			null = typed(schema.Object).literal("nullable", "true").set("enum", jsontree.NewArray(jsontree.NewLiteral("null")))
		}
		if len(options) == 0 {
			return null
		}
		options = slices.Insert(options, nullAt, option{null, wordless})
	}
	branches := jsontree.NewArray()
	for _, o := range options {
		branches.Kids = append(branches.Kids, e.finish(o.sketch, o.words, ""))
	}
	return joined.set("anyOf", branches)
}

// makeNullable lets an OpenAPI schema allow null, which works only beside a type.
func makeNullable(s *sketch) bool {
	if s.Get("nullable") != nil {
		return true
	}
	if s.Get("type") == nil {
		return false
	}
	if enum := s.Get("enum"); enum != nil {
		enum.Kids = append(slices.Clone(enum.Kids), jsontree.NewLiteral("null"))
	}
	s.literal("nullable", "true")
	return true
}

// enums writes literals as one schema, or as one for each type where the dialect needs that.
func (e *emitter) enums(n *schema.Node) []*sketch {
	literals := n.Enum.Values
	for _, literal := range literals {
		e.size += len(literal.Text) + len(`"",`)
	}
	if !e.rules.TypedEnums {
		return []*sketch{newSketch().set("enum", jsontree.NewArray(literals...))}
	}
	var sketches []*sketch
	for rest := literals; len(rest) > 0; {
		var same, others []*jsontree.Value
		for _, literal := range rest {
			if literal.Kind == rest[0].Kind {
				same = append(same, literal)
			} else {
				others = append(others, literal)
			}
		}
		sketches = append(sketches, e.typedEnum(n, same))
		rest = others
	}
	return sketches
}

func (e *emitter) typedEnum(n *schema.Node, literals []*jsontree.Value) *sketch {
	form, held := schema.Form(literals[0].Kind.String()), true
	hasBadCharacter := func(v *jsontree.Value) bool { return strings.ContainsAny(v.Text, e.rules.BadInEnums) }
	switch {
	case form == schema.Number && !slices.ContainsFunc(literals, (*jsontree.Value).IsFraction):
		form = schema.Integer
	case form == schema.Boolean && len(literals) == 2:
		return typed(form)
	case form == schema.Boolean:
		held = !e.rules.NoBooleanEnums
	case form == schema.String:
		held = !slices.ContainsFunc(literals, hasBadCharacter)
		if e.rules.NoEmptyLiteral && n.Enum.Find(jsontree.String, "") >= 0 {
			e.notes.Addf(n, `%s has refused "" in an enum; use a word such as "none", or make the field optional`, e.rules.Name)
		}
	}
	s := typed(form)
	e.keep(held, s, n, "enum", jsontree.NewArray(literals...))
	if held {
		e.countEnum(n, literals)
	}
	return s
}
