package printer

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/pattern"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file writes the type strings of a shape.

// typeText writes a node inside a type string, where an object of any size goes by a name.
func (w *shapeWriter) typeText(n *schema.Node, at spot) string {
	if w.isNamed(n, at) || isJSONObject(n) && !isSmallObject(n, at) {
		return w.name(n, at.key)
	}
	return w.ownType(n, at)
}

// isSmallObject reports whether an object reads well in one line.
func isSmallObject(n *schema.Node, at spot) bool {
	const mostFields = 4
	isLong := func(f schema.Field) bool { return !isShort(f.Node) || f.Node.Description != "" }
	return n.Closed == at.closed && n.Description == "" && len(n.Fields) <= mostFields && !slices.ContainsFunc(n.Fields, isLong)
}

func (w *shapeWriter) ownType(n *schema.Node, at spot) string {
	if n.Never {
		w.notes.Addf(n, "no value is allowed here, which a shape cannot say")
		return "any"
	}
	w.noteLostRules(n)
	text := w.ofForm(n, at)
	if !n.Untyped {
		return text
	}
	w.notes.Addf(n, `it has rules for the type %s but no "type", so every other type passes; add "type": "%[1]s"`, n.Form())
	others := []string{"object", "array", "string", "number", "boolean", "null"}
	others = slices.DeleteFunc(others, func(name string) bool { return name == string(n.Form()) })
	return text + "|" + strings.Join(others, "|")
}

func (w *shapeWriter) ofForm(n *schema.Node, at spot) string {
	w.charge("") // so that nodes without any text add up too
	switch n.Form() {
	case schema.Reference:
		return w.name(n.Ref, at.key)
	case schema.Choice:
		branchText := func(branch *schema.Node) string { return w.typeText(branch, at.under(branchKey(branch, at.key))) }
		return join(n.Branches(), branchText, "|")
	case schema.Literals:
		return w.literals(n.Enum)
	case schema.Object:
		return w.inlineObject(n, at)
	case schema.Array:
		return w.list(n, at)
	case schema.String:
		return w.text(n)
	case schema.Number, schema.Integer:
		return string(n.Form()) + w.numberBounds(n)
	}
	return string(n.Form())
}

// branchKey returns the word after which to name a branch: its tag, or else the key of its union.
func branchKey(branch *schema.Node, key string) string {
	for _, f := range branch.Fields {
		if f.Node.Enum == nil || len(f.Node.Enum.Values) != 1 {
			continue
		}
		tag := f.Node.Enum.Values[0]
		if tag.Kind == jsontree.String {
			return tag.Text
		}
		return f.Name + " " + tag.Text // as in OkTrue
	}
	return key
}

func (w *shapeWriter) literals(enum *schema.Enum) string {
	return join(enum.Values, func(value *jsontree.Value) string { return w.charge(literalText(value)) }, "|")
}

// literalText writes a value as a type string has it, in single quotes.
func literalText(v *jsontree.Value) string {
	switch v.Kind {
	case jsontree.String:
		return Quote(v.Text)
	case jsontree.Array:
		return "[" + join(v.Kids, literalText, ", ") + "]"
	case jsontree.Object:
		memberText := func(member *jsontree.Value) string { return keyText(member.Key, Quote) + ": " + literalText(member) }
		return "{" + join(v.Kids, memberText, ", ") + "}"
	}
	return v.Text
}

func (w *shapeWriter) inlineObject(n *schema.Node, at spot) string {
	others := "any"
	switch {
	case n.Closed:
		others = "never"
	case n.Extra != nil:
		others = w.typeText(n.Extra, at.under(itemKey(at.key)))
	}
	if keys := keyRule(n); keys != nil {
		return "map<" + w.keyType(keys) + ", " + others + ">"
	}
	switch {
	case len(n.Fields) == 0 && others == "any":
		return "object"
	case len(n.Fields) == 0 && !n.Closed:
		return "map<" + others + ">"
	}
	var members []string
	for _, f := range n.Fields {
		members = append(members, w.inlineMember(f, at.under(f.Name)))
	}
	if n.Extra != nil || n.Closed != at.closed {
		members = append(members, "[key: string]: "+others)
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func (w *shapeWriter) inlineMember(f schema.Field, at spot) string {
	key := w.charge(keyText(f.Name, Quote))
	text, description := w.fieldType(f.Node, at)
	suffix := w.fieldSuffix(f)
	if suffix == "?" {
		key, suffix = key+"?", ""
	}
	// Before the key, a comment could also be read as a key.
	description = strings.ReplaceAll(oneLine(description), "*/", "* /")
	if description != "" {
		suffix += " /* " + w.charge(description) + " */"
	}
	return key + ": " + text + suffix
}

// keyRule returns the rule for the keys of a map, if it has one that map<K, T> can say.
func keyRule(object *schema.Node) *schema.Node {
	hasNames := func(rules *schema.Node) bool { return rules.Names != nil }
	at := slices.IndexFunc(object.Unmerged, hasNames)
	isMap := object.Form() == schema.Object && len(object.Fields) == 0 && !object.Closed
	if at < 0 || !isMap {
		return nil
	}
	keys := object.Unmerged[at].Names.Resolved()
	isText := keys.OwnKinds()&jsontree.String != 0 && len(keys.InPlace()) == 0 && !endsOnlyAlone(keys)
	isPlainEnum := keys.Enum == nil || keys.Constrained() == 0 && !slices.ContainsFunc(keys.Enum.Values, isNoText)
	if !isText || !isPlainEnum || isIntersection(keys) {
		return nil
	}
	return keys
}

func isNoText(v *jsontree.Value) bool { return v.Kind != jsontree.String }

func (w *shapeWriter) keyType(keys *schema.Node) string {
	if keys.Enum != nil {
		return w.literals(keys.Enum)
	}
	return w.text(keys)
}

func (w *shapeWriter) list(n *schema.Node, at spot) string {
	if len(n.Prefix) > 0 {
		return w.tuple(n, at)
	}
	bounds := w.lengthBounds(n, n.ItemCount)
	switch {
	case n.Items == nil && n.Unique:
		return "set" + bounds
	case n.Items == nil:
		return "array" + bounds
	case n.Unique:
		return "set<" + w.typeText(n.Items, at.under(itemKey(at.key))) + ">" + bounds
	}
	return w.listOf(n.Items, at) + bounds
}

// listOf returns T[], with parentheses around a union or an intersection.
func (w *shapeWriter) listOf(item *schema.Node, at spot) string {
	text := w.typeText(item, at.under(itemKey(at.key)))
	hasSeveralLiterals := item.Enum != nil && len(item.Enum.Values) > 1
	isCompound := item.Untyped || item.Form() == schema.Choice || hasSeveralLiterals || isIntersection(item)
	isName := identifier.MatchString(text)
	if isCompound && !isName {
		text = "(" + text + ")"
	}
	return text + "[]"
}

func (w *shapeWriter) tuple(n *schema.Node, at spot) string {
	count := n.ItemCount
	var items []string
	for i, item := range n.Prefix {
		text := w.typeText(item, at.under(itemKey(at.key)))
		if i >= count.Min {
			text += "?"
		}
		items = append(items, text)
	}
	hasRest := !count.HasMax || count.Max > len(n.Prefix)
	switch {
	case hasRest && n.Items != nil:
		items = append(items, "..."+w.listOf(n.Items, at))
	case hasRest:
		items = append(items, "...array")
	}
	if count.Min > len(n.Prefix) || hasRest && count.HasMax {
		w.lose(n, "the length "+rangeText(count)+" of a tuple")
	}
	if n.Unique {
		w.lose(n, "uniqueItems in a tuple")
	}
	if len(items) == 1 { // [T] is refused, as it looks like a list
		return "tuple[" + items[0] + "]"
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// ShapeFormats are the formats that a shape has names for.
var ShapeFormats = []string{"email", "date", "time", "date-time", "uri", "uuid"}

func hasShapeFormat(n *schema.Node) bool {
	return n.FormatCheck != nil && slices.Contains(ShapeFormats, n.Format)
}

// isIntersection reports whether a string is written as its format & its pattern.
func isIntersection(n *schema.Node) bool {
	return hasShapeFormat(n) && n.Pattern != nil && !isSpelledOut(n)
}

func (w *shapeWriter) text(n *schema.Node) string {
	bounds := w.lengthBounds(n, n.Length)
	if n.FormatCheck != nil && !hasShapeFormat(n) {
		w.lose(n, "the format "+n.Format)
	}
	switch {
	case n.Pattern == nil && hasShapeFormat(n):
		return n.Format + bounds
	case n.Pattern == nil:
		return "string" + bounds
	case hasShapeFormat(n) && isSpelledOut(n):
		w.notes.Addf(n, "the pattern beside the format %s is left out: %s", n.Format, shortPattern(n.Pattern))
		return n.Format + bounds
	}
	slashed := w.charge(slashed(n.Pattern))
	if pattern.End(slashed, 1) != len(slashed)-1 {
		w.lose(n, "the pattern "+shortPattern(n.Pattern))
		return "string" + bounds
	}
	if isIntersection(n) {
		return n.Format + " & " + slashed + bounds
	}
	return slashed + bounds
}

// isSpelledOut reports whether a pattern is as long as those that tools write for a format.
func isSpelledOut(n *schema.Node) bool {
	const longestHandWritten = 80
	return len(n.Pattern.String()) > longestHandWritten
}

// slashed returns a pattern between slashes, with each of its own escaped.
func slashed(p *pattern.Pattern) string {
	if p.String() == "" {
		return "/(?:)/"
	}
	return "/" + slashEscaper.Replace(p.String()) + "/"
}

var slashEscaper = strings.NewReplacer(`\\`, `\\`, `\/`, `\/`, `/`, `\/`)

// endsOnlyAlone reports whether n has a pattern with an empty class, whose end depends on the text after it.
func endsOnlyAlone(n *schema.Node) bool {
	return n.Pattern != nil && (strings.Contains(n.Pattern.String(), "[]") || strings.Contains(n.Pattern.String(), "[^]"))
}

func (w *shapeWriter) lengthBounds(n *schema.Node, r schema.Range) string {
	isEmpty := r.HasMax && r.Min > r.Max
	if isEmpty || max(r.Min, r.Max) > math.MaxInt32 {
		w.lose(n, "the length "+rangeText(r))
		return ""
	}
	return rangeText(r)
}

func rangeText(r schema.Range) string {
	least, most := "", ""
	if r.Min > 0 {
		least = strconv.Itoa(r.Min)
	}
	if r.HasMax {
		most = strconv.Itoa(r.Max)
	}
	return span(least, most)
}

func span(least, most string) string {
	if least == "" && most == "" {
		return ""
	}
	return "(" + least + ".." + most + ")"
}

func (w *shapeWriter) numberBounds(n *schema.Node) string {
	if schema.LeaveNoNumber(n.Bounds, n.Integer()) {
		w.lose(n, "bounds that leave no number")
		return ""
	}
	digits := map[schema.Side]string{}
	var comparisons []string
	isExclusive := false
	for _, bound := range n.Bounds {
		digits[bound.Side] = w.charge(bound.Digits)
		comparisons = append(comparisons, comparison(bound)+bound.Digits)
		isExclusive = isExclusive || bound.Exclusive
	}
	if isExclusive {
		return "(" + strings.Join(comparisons, ", ") + ")"
	}
	return span(digits[schema.Lower], digits[schema.Upper])
}

// comparison returns the sign of a bound, such as ">=".
func comparison(b schema.Bound) string {
	sign := ">"
	if b.Side == schema.Upper {
		sign = "<"
	}
	if b.Exclusive {
		return sign
	}
	return sign + "="
}
