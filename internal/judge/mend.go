package judge

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file rewrites what authors write into what the library reads in the same sense.

// A site is one schema of a document.
type site struct {
	*jsontree.Value
	fragment string
	draft    draft
	// base is the URL that its references start from.
	base *url.URL
}

// sites lists a document's schemas, outer ones first. That includes those under no
// keyword: OpenAPI's components, and whatever a reference points to.
func (d *Document) sites() []site {
	var found []site
	seen := map[*jsontree.Value]bool{}
	var visit func(s site)
	visit = func(s site) {
		if s.Value == nil || s.Kind != jsontree.Object || seen[s.Value] {
			return
		}
		seen[s.Value] = true
		s.draft = draftOf(s.Value, s.draft)
		if id := s.id(); id != nil {
			s.base = id
		}
		found = append(found, s)
		for path, sub := range subschemas(s.Value) {
			visit(site{sub, s.fragment + fragmentOf(path), s.draft, s.base})
		}
	}
	visit(site{d.tree, "", undeclared, fileURL(unnamed)})

	var index jsontree.Index
	visitAt := func(fragment string) {
		v := d.tree
		for _, token := range (location{fragment: fragment}).tokens() {
			v, _ = index.Find(v, token)
		}
		visit(site{v, fragment, found[0].draft, found[0].base})
	}
	if components := d.tree.Get("components").Get("schemas"); components != nil {
		for _, component := range components.Kids {
			visitAt("/components/schemas" + fragmentOf(jsontree.Path{jsontree.KeyStep(component.Key)}))
		}
	}
	// The list grows as it is read.
	for next := 0; next != len(found); next++ {
		if ref := found[next].Get("$ref"); ref != nil && strings.HasPrefix(ref.Text, "#/") {
			visitAt(ref.Text[1:])
		}
	}
	return found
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

func (d *Document) mend() {
	sites := d.sites()
	d.IsPlain = true
	for _, s := range sites {
		for _, keyword := range s.Kids {
			if why := s.draft.whyIgnored(keyword, s.Value); why != "" && s.draft > undeclared {
				d.warn(s.fragment, why)
			}
		}
		isMended := removeRepeats(s.Value)
		if s.draft == undeclared && d.readOlderForms(s.Value) {
			isMended = true
		}
		if isMended || s.draft != undeclared && s.draft != draft2020 {
			d.IsPlain = false
		}
	}
	if renameRepeatedIDs(sites) {
		d.IsPlain = false
	}
}

func remove(v *jsontree.Value, keyword string) {
	v.Kids = slices.DeleteFunc(v.Kids, func(member *jsontree.Value) bool { return member.Key == keyword })
}

// removeRepeats takes the repeats out of lists that a metaschema wants unique. They change no verdict.
func removeRepeats(v *jsontree.Value) (changed bool) {
	for _, keyword := range []string{"enum", "required", "type"} {
		list := v.Get(keyword)
		if list == nil || list.Kind != jsontree.Array {
			continue
		}
		seen, before := map[string]bool{}, len(list.Kids)
		list.Kids = slices.DeleteFunc(list.Kids, func(item *jsontree.Value) bool {
			text := item.String()
			if item.Kind == jsontree.Number {
				text = jsontree.ParseDecimal(text).String()
			}
			isRepeat := seen[text]
			seen[text] = true
			return isRepeat
		})
		// 2020-12 takes an enum with repeats as it is.
		changed = changed || keyword != "enum" && len(list.Kids) < before
		if keyword == "required" && len(list.Kids) == 0 { // which draft 4 refuses
			remove(v, keyword)
		}
	}
	return changed
}

// readOlderForms rewrites the forms of OpenAPI 3.0 and of older drafts, in a schema that declares none.
func (d *Document) readOlderForms(v *jsontree.Value) (changed bool) {
	for exclusive, inclusive := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		flag, bound := v.Get(exclusive), v.Get(inclusive)
		if flag == nil || flag.Kind != jsontree.Boolean {
			continue
		}
		remove(v, exclusive)
		if flag.Text == "true" && bound != nil {
			bound.Key = exclusive
		}
		changed = true
	}
	if items := v.Get("items"); items != nil && items.Kind == jsontree.Array {
		// That draft has the list form, and all else of 2020-12 but prefixItems and dynamic references.
		if d.tree.Get("$schema") == nil {
			d.tree.Add("$schema", jsontree.NewString("https://json-schema.org/draft/2019-09/schema"))
		}
		changed = true
	}
	if nullable := v.Get("nullable"); nullable != nil && nullable.Text == "true" {
		allowNull(v)
		changed = true
	}
	return changed
}

// allowNull adds null to each keyword that could refuse it.
func allowNull(v *jsontree.Value) {
	add := func(list, null *jsontree.Value) {
		if list == nil {
			return
		}
		if list.Kind != jsontree.Array || list.Key == "const" {
			only := *list
			*list = jsontree.Value{Kind: jsontree.Array, Key: list.Key, Kids: []*jsontree.Value{&only}}
		}
		if !slices.ContainsFunc(list.Kids, func(item *jsontree.Value) bool { return jsontree.Equal(item, null) }) {
			list.Kids = append(list.Kids, null)
		}
	}
	add(v.Get("type"), jsontree.NewString("null"))
	add(v.Get("enum"), jsontree.NewLiteral("null"))
	if constant := v.Get("const"); constant != nil {
		add(constant, jsontree.NewLiteral("null"))
		remove(v, "enum")
		constant.Key = "enum"
	}
	others := jsontree.NewObject()
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
		if member := v.Get(keyword); member != nil {
			others.Add(keyword, member)
			remove(v, keyword)
		}
	}
	if len(others.Kids) > 0 {
		v.Add("anyOf", jsontree.NewArray(others, jsontree.NewObject().Add("type", jsontree.NewString("null"))))
	}
}

// renameRepeatedIDs gives a schema an id of its own if an earlier one has the same,
// unless a reference would then have to choose between two different schemas.
func renameRepeatedIDs(sites []site) (changed bool) {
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
		if id == nil || id.Kind != jsontree.String {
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
		changed = true
	}
	return changed
}

func isLocalPointer(ref string) bool { return ref == "#" || strings.HasPrefix(ref, "#/") }
