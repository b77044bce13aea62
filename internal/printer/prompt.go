package printer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file writes any node as a TypeScript type. What that cannot say goes into comments, in plain words.

// Request is the line before a [Type] that makes it the format instructions for a model.
const Request = "Respond with ONLY valid JSON of this type:"

// A promptWriter writes one prompt.
type promptWriter struct {
	glossary
	uses map[*schema.Node]int
	// written holds the nodes that got their name only after they had been written.
	written map[*schema.Node]phrase
	// hasClosed is set once an object has allowed no other keys.
	hasClosed bool
}

// A phrase is a type, with the remarks that go into the comment on its line. No remark has a line break.
type phrase struct {
	text    string
	remarks []string
	// isCompound is set for a union or an intersection, which needs parentheses inside another type.
	isCompound bool
}

// inline returns a phrase with its remarks, for a place that has no line of its own.
func (p phrase) inline() string {
	if len(p.remarks) == 0 {
		return p.text
	}
	remarks := strings.Join(p.remarks, "; ")
	if strings.Contains(remarks, "*/") { // as in the pattern /a*/, which would end the comment
		return p.text + " (" + remarks + ")"
	}
	return p.text + " /* " + remarks + " */"
}

func (p phrase) grouped() string {
	if p.isCompound {
		return "(" + p.text + ")"
	}
	return p.text
}

// line returns a phrase after a lead such as "name: ". The comment ends its first line.
func (p phrase) line(lead string) string {
	if len(p.remarks) == 0 {
		return lead + p.text
	}
	comment := "// " + strings.Join(p.remarks, "; ")
	first, rest, isMultiline := strings.Cut(lead+p.text, "\n")
	switch {
	case !isMultiline:
		return first + " " + comment
	case strings.HasSuffix(first, "{"):
		return first + " " + comment + "\n" + rest
	}
	return comment + "\n" + lead + p.text
}

// Type returns a node as TypeScript-like text with comments. The types that it names follow it.
func Type(root *schema.Node) string {
	w := &promptWriter{uses: countUses(root), written: map[*schema.Node]phrase{}}
	lines := []string{w.phrase(root, spot{key: cmp.Or(root.Title, "Answer")}).line("")}
	// The list grows as it is written.
	for done := 0; done != len(w.nodes); done++ {
		def := w.nodes[done]
		name := w.names[def]
		p, isWritten := w.written[def]
		if !isWritten {
			p = w.own(def, spot{key: name})
		}
		lines = append(lines, p.line("type "+name+" = "))
	}
	if w.hasClosed {
		lines = append(lines, "Add no other keys.")
	}
	return strings.Join(lines, "\n")
}

func (w *promptWriter) phrase(n *schema.Node, at spot) phrase {
	isShared := w.uses[n] > 1 && !isShort(n)
	isTooDeep := at.depth > maxNesting && !isShort(n)
	if isShared || isTooDeep {
		return phrase{text: w.name(n, at.key)}
	}
	return w.own(n, at)
}

// own writes a node itself, even if it has a name.
func (w *promptWriter) own(n *schema.Node, at spot) phrase {
	if n.OwnKinds() == 0 {
		return phrase{text: "never"}
	}
	var parts []phrase
	for _, part := range n.Parts() {
		parts = append(parts, w.phrase(part, at.under(at.key)))
	}
	if !repeatsType(n) {
		parts = append(parts, w.ofTypes(n, at))
	}
	for _, union := range n.Unions() {
		parts = append(parts, w.union(union, at))
	}
	p := intersect(parts)
	p.remarks = slices.Concat(words(n), p.remarks, w.conditions(n, at))
	p.remarks = slices.Compact(p.remarks)
	return p
}

// repeatsType reports whether n's own keywords are a bare "type" that one of its parts or unions shows already.
func repeatsType(n *schema.Node) bool {
	if n.Enum != nil || n.Constrained() != 0 {
		return false
	}
	showsType := func(other *schema.Node) bool { return isWithinType(other, n) }
	showsMore := func(other *schema.Node) bool { return !showsType(other) }
	allShowType := func(u *schema.Union) bool { return !slices.ContainsFunc(u.Written, showsMore) }
	return slices.ContainsFunc(n.Parts(), showsType) || slices.ContainsFunc(n.Unions(), allShowType)
}

// isWithinType reports whether a node, as it is written, allows nothing that the "type" of another refuses.
func isWithinType(n, typed *schema.Node) bool {
	set := n.Set()
	kinds := n.Kinds
	if kinds == jsontree.AnyKind && set.HasFields() { // see typesOf
		kinds = jsontree.Object
	}
	allowsFractions := kinds&jsontree.Number != 0 && !set.Integer()
	if allowsFractions && typed.Integer() {
		return false
	}
	return kinds&^typed.TypeKinds() == 0
}

func intersect(parts []phrase) phrase {
	var joined phrase
	var typed []phrase
	for _, part := range parts {
		joined.remarks = append(joined.remarks, part.remarks...)
		isRepeat := len(typed) > 0 && typed[len(typed)-1].text == part.text
		if part.text != "any" && !isRepeat {
			typed = append(typed, part)
		}
	}
	switch len(typed) {
	case 0:
		joined.text = "any"
		return joined
	case 1:
		return phrase{typed[0].text, joined.remarks, typed[0].isCompound}
	}
	return phrase{join(typed, phrase.grouped, " & "), joined.remarks, true}
}

func (w *promptWriter) union(u *schema.Union, at spot) phrase {
	branches := make([]phrase, len(u.Written))
	for i, branch := range u.Written {
		branches[i] = w.phrase(branch, at.under(at.key))
	}
	p := either(branches)
	// Branches with tags of their own show that they exclude each other.
	hasOwnTags := u.Tags != nil && !u.SharesTags
	if u.Counts && !hasOwnTags {
		p.remarks = append(p.remarks, "exactly one alternative must match")
	}
	return p
}

// either joins alternatives. Beside null alone, a type keeps its remarks for the end of the line.
func either(branches []phrase) phrase {
	if len(branches) == 1 {
		return branches[0]
	}
	isNullable := len(branches) == 2 && branches[1].inline() == "null"
	if isNullable {
		return phrase{branches[0].text + " | null", branches[0].remarks, true}
	}
	return phrase{text: join(branches, phrase.inline, " | "), isCompound: true}
}

// ofTypes writes what n's own keywords allow.
func (w *promptWriter) ofTypes(n *schema.Node, at spot) phrase {
	var branches []phrase
	if n.Enum != nil {
		for _, value := range n.Enum.Values {
			if n.TypeKinds()&value.Kind != 0 {
				branches = append(branches, phrase{text: value.String()})
			}
		}
		return either(branches)
	}
	for _, name := range typesOf(n) {
		p := phrase{text: name}
		switch schema.Form(name) {
		case schema.Object:
			p = w.object(n, at)
		case schema.Array:
			p = w.list(n, at)
		case schema.String:
			p.remarks = stringRules(n)
		case schema.Number, schema.Integer:
			p.remarks = numberRules(n)
		}
		branches = append(branches, p)
	}
	return either(branches)
}

// typesOf returns n's types. Without the keyword they are those that it has rules for, which is what its author had in mind.
func typesOf(n *schema.Node) []string {
	if n.Types != nil {
		return n.Types
	}
	var types []string
	for _, kind := range []jsontree.Kind{jsontree.Object, jsontree.Array, jsontree.String, jsontree.Number} {
		if n.Constrained()&kind != 0 {
			types = append(types, kind.String())
		}
	}
	if types == nil {
		return []string{"any"}
	}
	return types
}

func (w *promptWriter) object(n *schema.Node, at spot) phrase {
	var members []string
	hasRemarks := false
	add := func(lead string, p phrase) {
		members = append(members, p.line(lead+": "))
		hasRemarks = hasRemarks || len(p.remarks) > 0
	}
	for _, f := range n.Fields {
		add(w.field(f, at))
	}
	for _, entry := range n.KeyPatterns {
		p := w.phrase(entry.Node, at.under(itemKey(at.key)))
		p.remarks = slices.Insert(p.remarks, 0, "for keys that match "+patternText(entry.Pattern))
		add("[key: string]", p)
	}
	others := cmp.Or(n.Extra, n.UnevaluatedMembers)
	isClosed := n.Closed || others != nil && others.Never
	switch {
	case isClosed:
		w.hasClosed = true
	case others != nil:
		add("[key: string]", w.phrase(others, at.under(itemKey(at.key))))
	}
	p := phrase{remarks: w.objectRules(n, at)}
	const longestLine = 80
	joined := strings.Join(members, ", ")
	fitsOneLine := !hasRemarks && len(joined) <= longestLine && !strings.Contains(joined, "\n")
	switch {
	case members == nil && !isClosed:
		p.text = "object"
	case fitsOneLine:
		p.text = "{" + joined + "}"
	default:
		p.text = "{\n " + strings.ReplaceAll(strings.Join(members, "\n"), "\n", "\n ") + "\n}"
	}
	return p
}

func (w *promptWriter) field(f schema.Field, at spot) (lead string, p phrase) {
	lead = keyText(f.Name, jsontree.Quote)
	if !f.Required {
		lead += "?"
	}
	if f.Node == nil {
		return lead, phrase{text: "any"}
	}
	p = w.phrase(f.Node, at.under(f.Name))
	// A tag with a default may be left out, but a model does better to write it.
	isTag := f.Node.Default != nil && f.Node.Default.String() == p.text
	if isTag {
		return strings.TrimSuffix(lead, "?"), p
	}
	if given := f.Node.Default; given != nil && given.Kind != jsontree.Null {
		p.remarks = append(p.remarks, "default "+shortValue(given))
	}
	return lead, p
}

func (w *promptWriter) list(n *schema.Node, at spot) phrase {
	inside := at.under(itemKey(at.key))
	if len(n.Prefix) > 0 {
		return w.tuple(n, inside)
	}
	p := w.listOf(cmp.Or(n.Items, n.UnevaluatedItems), "each item: ", inside)
	p.remarks = append(w.listRules(n, n.ItemCount, inside), p.remarks...)
	return p
}

// listOf returns T[], with the remarks on T after a lead. A nil item is any.
func (w *promptWriter) listOf(item *schema.Node, lead string, inside spot) phrase {
	if item == nil {
		return phrase{text: "any[]"}
	}
	each := w.phrase(item, inside)
	p := phrase{text: each.grouped() + "[]"}
	if len(each.remarks) > 0 {
		p.remarks = []string{lead + strings.Join(each.remarks, ", ")}
	}
	return p
}

func (w *promptWriter) tuple(n *schema.Node, inside spot) phrase {
	count, prefix := n.ItemCount, n.Prefix
	isFull := count.HasMax && count.Max <= len(prefix)
	if isFull {
		prefix = prefix[:count.Max]
	}
	var items []string
	for i, written := range prefix {
		item := w.phrase(written, inside)
		if i >= count.Min {
			item.text = item.grouped() + "?"
		}
		items = append(items, item.inline())
	}
	var rest phrase
	further := cmp.Or(n.Items, n.UnevaluatedItems)
	forbidsFurther := further != nil && further.Never
	if isFull || forbidsFurther {
		count = schema.Range{} // the brackets show it
	} else {
		rest = w.listOf(further, "each further item: ", inside)
		items = append(items, "..."+rest.text)
	}
	return phrase{text: "[" + strings.Join(items, ", ") + "]", remarks: append(w.listRules(n, count, inside), rest.remarks...)}
}
