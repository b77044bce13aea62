package judge

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file rewrites what authors write into what the library reads in the same sense.

// A site is one schema of a document.
type site struct {
	*jsontree.Value
	draft draft
	// base is the URL that its references start from.
	base *url.URL
	// isUnsure is set under an unknown keyword.
	isUnsure bool
}

// dataKeywords hold values, which may look like schemas.
var dataKeywords = []string{"const", "enum", "default", "examples", "example"}

// sites lists a document's schemas, outer ones first. That includes each object under
// an unknown keyword, such as OpenAPI's components, since a reference can make it one.
func (d *Document) sites() []site {
	var found []site
	var visit func(s site)
	visit = func(s site) {
		s.draft = draftOf(s.Value, s.draft)
		if id := s.id(); id != nil {
			s.base = id
		}
		found = append(found, s)
		for _, sub := range subschemas(s.Value) {
			visit(site{sub, s.draft, s.base, s.isUnsure})
		}
		for _, member := range s.Kids {
			isKnown := slices.Contains(dataKeywords, member.Key) || slices.Contains(singleSchemas, member.Key) || holdsSchemas(member)
			if !isKnown {
				for _, object := range objectsIn(member) {
					visit(site{object, s.draft, s.base, true})
				}
			}
		}
	}
	for _, root := range objectsIn(d.tree) {
		visit(site{root, undeclared, fileURL(unnamed), false})
	}
	return found
}

// objectsIn returns v if it is an object, and otherwise the objects among its items.
func objectsIn(v *jsontree.Value) []*jsontree.Value {
	if v.Kind == jsontree.Object {
		return []*jsontree.Value{v}
	}
	return slices.DeleteFunc(slices.Clone(v.Kids), func(item *jsontree.Value) bool { return item.Kind != jsontree.Object })
}

// resolve returns the URL that a keyword of the schema names, or nil.
func (s site) resolve(keyword string) *url.URL {
	text := s.Get(keyword)
	if text == nil || text.Kind != jsontree.String {
		return nil
	}
	resolved, _ := s.base.Parse(text.Text) // nil for a malformed one, which the library reports
	return resolved
}

func (s site) id() *url.URL { return s.resolve(s.draft.idKeyword()) }

// mend clears IsPlain wherever a validator of 2020-12 would not read the text as it reads the result.
func (d *Document) mend() {
	sites := d.sites()
	d.IsPlain = true
	rootType := d.tree.Get("type")
	isFromGoogle := rootType != nil && rootType.Text == "OBJECT"
	for _, s := range sites {
		if isFromGoogle {
			readSDKDump(s.Value)
		}
		d.lowerTypes(s.Value)
		if s.draft == undeclared {
			d.unquoteNumbers(s.Value)
		}
		d.removeRepeats(s.Value)
		switch {
		case s.draft == undeclared:
			d.readOlderForms(s.Value)
		case s.draft != draft2020:
			d.IsPlain = false
		}
	}
	d.renameRepeatedIDs(sites)
}

func remove(v *jsontree.Value, keyword string) {
	v.Kids = slices.DeleteFunc(v.Kids, func(member *jsontree.Value) bool { return member.Key == keyword })
}

// lowerTypes writes Gemini's types, such as "OBJECT", as JSON Schema does.
func (d *Document) lowerTypes(v *jsontree.Value) {
	types := v.Get("type")
	if types == nil {
		return
	}
	names := []*jsontree.Value{types}
	if types.Kind == jsontree.Array {
		names = types.Kids
	}
	for _, name := range names {
		lower := strings.ToLower(name.Text)
		if slices.Contains(jsonTypes, lower) && name.Text == strings.ToUpper(lower) {
			name.Text = lower
			d.IsPlain = false
		}
	}
}

// googleKeywords are the fields of a schema in Google's SDKs that JSON Schema spells in another way.
var googleKeywords = map[string]string{
	"any_of": "anyOf", "additional_properties": "additionalProperties", "min_items": "minItems", "max_items": "maxItems",
	"min_length": "minLength", "max_length": "maxLength", "min_properties": "minProperties", "max_properties": "maxProperties",
}

// readSDKDump renames those fields, and drops the ones that are null for not being set.
func readSDKDump(v *jsontree.Value) {
	v.Kids = slices.DeleteFunc(v.Kids, func(member *jsontree.Value) bool {
		return member.Kind == jsontree.Null && member.Key != "const"
	})
	for _, member := range v.Kids {
		if keyword := googleKeywords[member.Key]; keyword != "" && v.Get(keyword) == nil {
			member.Key = keyword
		}
	}
}

var countKeywords = []string{"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"}

// unquoteNumbers reads the counts, and the enum of a number, that Gemini's older form writes as strings.
func (d *Document) unquoteNumbers(v *jsontree.Value) {
	kind := v.Get("type")
	isNumeric := kind != nil && (kind.Text == "integer" || kind.Text == "number")
	var numbers []*jsontree.Value
	for _, member := range v.Kids {
		switch {
		case slices.Contains(countKeywords, member.Key):
			numbers = append(numbers, member)
		case member.Key == "enum" && isNumeric:
			numbers = append(numbers, member.Kids...)
		}
	}
	for _, number := range numbers {
		if number.Kind == jsontree.String && jsontree.IsNumber(number.Text) && jsontree.Check(number.Text) == nil {
			number.Kind = jsontree.Number
			d.IsPlain = false
		}
	}
}

// removeRepeats takes the repeats out of lists that a metaschema wants unique. They change no verdict.
func (d *Document) removeRepeats(v *jsontree.Value) {
	for _, keyword := range []string{"enum", "required", "type"} {
		list := v.Get(keyword)
		if list == nil || list.Kind != jsontree.Array {
			continue
		}
		seen, before := map[string]bool{}, len(list.Kids)
		list.Kids = slices.DeleteFunc(list.Kids, func(item *jsontree.Value) bool {
			text := canonical(item).String()
			isRepeat := seen[text]
			seen[text] = true
			return isRepeat
		})
		// 2020-12 takes an enum with repeats as it is.
		if keyword != "enum" && len(list.Kids) < before {
			d.IsPlain = false
		}
		if keyword == "required" && len(list.Kids) == 0 { // which draft 4 refuses
			remove(v, keyword)
		}
	}
}

// canonical returns a value whose text is the same for equal values.
func canonical(v *jsontree.Value) *jsontree.Value {
	c := &jsontree.Value{Kind: v.Kind, Key: v.Key, Text: v.Text}
	if v.Kind == jsontree.Number {
		c.Text = decimal.Parse(v.Text).String()
	}
	for _, kid := range v.Kids {
		c.Kids = append(c.Kids, canonical(kid))
	}
	slices.SortStableFunc(c.Kids, func(a, b *jsontree.Value) int { return cmp.Compare(a.Key, b.Key) })
	return c
}

// readOlderForms rewrites the forms of OpenAPI 3.0 and of older drafts, in a schema that declares none.
func (d *Document) readOlderForms(v *jsontree.Value) {
	for exclusive, inclusive := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		flag, bound := v.Get(exclusive), v.Get(inclusive)
		if flag == nil || flag.Kind != jsontree.Boolean {
			continue
		}
		remove(v, exclusive)
		if flag.Text == "true" && bound != nil {
			bound.Key = exclusive
		}
		d.IsPlain = false
	}
	d.renameTuple(v)
	if nullable := v.Get("nullable"); nullable != nil && nullable.Text == "true" {
		d.allowNull(v)
		d.IsPlain = false
	}
}

// tuplePointer finds an item of an older draft's tuple in a JSON Pointer. No other keyword is a number.
var tuplePointer = regexp.MustCompile(`/items/([0-9]+)\b`)

// renameTuple writes a list under items, and a pointer into one, as 2020-12 does.
func (d *Document) renameTuple(v *jsontree.Value) {
	if ref := v.Get("$ref"); ref != nil && isLocalPointer(ref.Text) {
		ref.Text = tuplePointer.ReplaceAllString(ref.Text, "/prefixItems/$1")
	}
	if items := v.Get("items"); items != nil && items.Kind == jsontree.Array && v.Get("prefixItems") == nil {
		items.Key = "prefixItems"
		d.IsPlain = false
	}
	if rest := v.Get("additionalItems"); rest != nil && v.Get("prefixItems") != nil && v.Get("items") == nil {
		rest.Key = "items"
		d.IsPlain = false
	}
}

// allowNull adds null to type and enum. Any other keyword that could refuse it is left to the
// reader, because moving that here would change where the pointers of references lead.
func (d *Document) allowNull(v *jsontree.Value) {
	if types := v.Get("type"); types != nil {
		if types.Kind == jsontree.String {
			*types = *jsontree.NewArray(jsontree.NewString(types.Text)).Named("type")
		}
		addOnce(types, jsontree.NewString("null"))
	}
	if enum := v.Get("enum"); enum != nil {
		addOnce(enum, jsontree.NewLiteral("null"))
	}
	mayRefuseNull := func(member *jsontree.Value) bool {
		return slices.Contains([]string{"const", "$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "not", "if"}, member.Key)
	}
	if slices.ContainsFunc(v.Kids, mayRefuseNull) {
		d.orNull[v] = true
	}
}

func addOnce(list, item *jsontree.Value) {
	isThere := slices.ContainsFunc(list.Kids, func(other *jsontree.Value) bool { return jsontree.Equal(other, item) })
	if list.Kind == jsontree.Array && !isThere {
		list.Kids = append(list.Kids, item)
	}
}

// renameRepeatedIDs gives a schema an id of its own if an earlier one has the same,
// unless a reference would then have to choose between two different schemas.
func (d *Document) renameRepeatedIDs(sites []site) {
	used := map[string]bool{}
	for _, s := range sites {
		// A pointer after a bare "#" stays within its own resource, whatever that is called.
		if ref := s.resolve("$ref"); ref != nil && !isLocalPointer(s.Get("$ref").Text) {
			used[ref.String()] = true
			ref.Fragment = ""
			used[ref.String()] = true
		}
	}
	firsts := map[string]site{}
	for count, s := range sites {
		id := s.Get(s.draft.idKeyword())
		if id == nil || id.Kind != jsontree.String || s.isUnsure {
			continue
		}
		first, isRepeat := firsts[s.base.String()]
		if !isRepeat {
			firsts[s.base.String()] = s
			continue
		}
		if used[s.base.String()] && !jsontree.Equal(first.Value, s.Value) {
			continue
		}
		// A longer last part leaves the meaning of relative references as it was.
		id.Text = strings.TrimSuffix(id.Text, "#") + "-" + strconv.Itoa(count)
		d.IsPlain = false
	}
}

func isLocalPointer(ref string) bool { return ref == "#" || strings.HasPrefix(ref, "#/") }
