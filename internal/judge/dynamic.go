package judge

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// What a $dynamicRef or a $recursiveRef means depends on the resources that were
// entered on the way to it. So a schema is read once for each scope that it can
// be reached in, and the model has only plain references.

// A scope holds the outermost schema of each dynamic anchor. The nil scope has none.
type scope struct {
	anchors anchors
}

// anchors are schemas by their $dynamicAnchor, and under [recursiveAnchor] the one with $recursiveAnchor.
type anchors map[string]*jsonschema.Schema

const recursiveAnchor = ""

func (s *scope) dynamicTarget(from *jsonschema.Schema) *jsonschema.Schema {
	ref := from.DynamicRef
	if ref == nil {
		return nil
	}
	// It is a plain reference unless it names a dynamic anchor.
	isDynamic := ref.Anchor != "" && ref.Ref.DynamicAnchor == ref.Anchor
	if isDynamic && s != nil && s.anchors[ref.Anchor] != nil {
		return s.anchors[ref.Anchor]
	}
	return ref.Ref
}

func (s *scope) recursiveTarget(from *jsonschema.Schema) *jsonschema.Schema {
	isDynamic := from.RecursiveRef != nil && from.RecursiveRef.RecursiveAnchor
	if isDynamic && s != nil && s.anchors[recursiveAnchor] != nil {
		return s.anchors[recursiveAnchor]
	}
	return from.RecursiveRef
}

// enter returns the scope within the resource of a location.
func (r *reader) enter(outer *scope, at location) *scope {
	own := r.anchorsAround(at)
	if len(own) == 0 {
		return outer
	}
	all := maps.Clone(own)
	if outer != nil {
		maps.Copy(all, outer.anchors)
		if len(all) == len(outer.anchors) {
			return outer
		}
	}
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		key.WriteString(name + " " + all[name].Location + "\n")
	}
	if r.scopes[key.String()] == nil {
		r.scopes[key.String()] = &scope{all}
	}
	return r.scopes[key.String()]
}

// anchorsAround returns the anchors of the resource that a location is in.
func (r *reader) anchorsAround(at location) anchors {
	resources, known := r.resources[at.document]
	if !known {
		resources = r.findAnchors(at.document)
		r.resources[at.document] = resources
	}
	if resources == nil {
		return nil
	}
	for fragment := at.fragment; ; fragment = fragment[:strings.LastIndexByte(fragment, '/')] {
		if own, isResource := resources[fragment]; isResource {
			return own
		}
	}
}

// findAnchors returns the anchors of each resource of a document, or nil if there are none.
func (r *reader) findAnchors(document string) map[string]anchors {
	resources := map[string]anchors{"": {}}
	found := false
	add := func(resource, fragment string) {
		// One in a draft that has no such keyword need not compile.
		s, err := r.compiler.Compile(document + "#" + fragment)
		if err != nil {
			return
		}
		if s.DynamicAnchor != "" {
			resources[resource][s.DynamicAnchor] = s
			found = true
		}
		if s.RecursiveAnchor && fragment == resource {
			resources[resource][recursiveAnchor] = s
			found = true
		}
	}
	var visit func(v *jsontree.Value, resource, fragment string)
	visit = func(v *jsontree.Value, resource, fragment string) {
		if id := v.Get("$id"); id != nil && !strings.HasPrefix(id.Text, "#") {
			resource = fragment
			resources[resource] = anchors{}
		}
		if v.Get("$dynamicAnchor") != nil || v.Get("$recursiveAnchor") != nil {
			add(resource, fragment)
		}
		for path, sub := range subschemas(v) {
			visit(sub, resource, fragment+fragmentOf(path))
		}
	}
	if tree := r.treeOf(document); tree != nil {
		visit(tree, "", "")
	} else {
		add("", "") // a metaschema has its one anchor at the top
	}
	if !found {
		return nil
	}
	return resources
}

// fragmentOf writes a path as the library does in a location.
func fragmentOf(path jsontree.Path) (fragment string) {
	for _, step := range path {
		token := strconv.Itoa(step.Index)
		if step.Index < 0 {
			token = url.PathEscape(string(jsontree.AppendToken(nil, step.Key)))
		}
		fragment += "/" + token
	}
	return fragment
}
