package judge

import (
	"context"
	"errors"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/pattern"
	"github.com/agentcast/agentcast/internal/schema"
)

// A reader builds the model from the library's compiled schemas. Those have
// drafts and references resolved; only order and digits come from the text.
type reader struct {
	compiler *jsonschema.Compiler
	patterns pattern.Set
	index    jsontree.Index

	files *Files
	// documents holds each document in use but the metaschemas, by its URL. The first of addresses is the root's.
	documents            map[string]loaded
	addresses            []string
	nodeCount, textBytes int
	cost                 compileCost

	nodes    map[scopedSchema]*schema.Node
	origins  map[*schema.Node]*jsonschema.Schema
	names    schema.Names
	warnings []warning

	// resources holds, for each document that has any dynamic anchors, those of each resource by its fragment.
	resources map[string]map[string]anchors
	scopes    map[string]*scope // by what they hold
}

// A scopedSchema is a schema in one dynamic scope. Without dynamic anchors there is only one scope.
type scopedSchema struct {
	schema *jsonschema.Schema
	scope  *scope
}

func newReader(files *Files) *reader {
	r := &reader{
		compiler: jsonschema.NewCompiler(), files: files, documents: map[string]loaded{},
		nodes: map[scopedSchema]*schema.Node{}, origins: map[*schema.Node]*jsonschema.Schema{}, names: schema.Names{},
		resources: map[string]map[string]anchors{}, scopes: map[string]*scope{},
	}
	r.compiler.UseLoader(r)
	r.compiler.DefaultDraft(jsonschema.Draft2020)
	r.compiler.UseRegexpEngine(r.compilePattern)
	r.compiler.AssertFormat()
	return r
}

func (r *reader) compilePattern(source string) (jsonschema.Regexp, error) {
	compiled, err := r.patterns.Compile(source)
	if errors.Is(err, limit.Err) { // the library would report it as a fault in the schema
		limit.Abort(err)
	}
	return libraryPattern{compiled}, err
}

// A libraryPattern is a pattern in the library's hands, which runs one only to check a schema against a user's own metaschema.
type libraryPattern struct{ *pattern.Pattern }

func (p libraryPattern) MatchString(text string) bool {
	return p.Matches(text, new(limit.NewBudget(context.Background(), len(text))))
}

// bytesPerNode is about what a node takes as the library's schema, in the model and in the check.
const bytesPerNode = 2500

func (r *reader) judge(root *jsonschema.Schema) (*Judge, error) {
	rootNode := r.node(root, nil)
	if err := r.checkChains(rootNode); err != nil {
		return nil, err
	}
	model, err := schema.NewModel(rootNode)
	if err != nil {
		return nil, err
	}
	j := &Judge{Model: model, schemas: make([]*jsonschema.Schema, len(model.Nodes))}
	j.asked = make([]asked, len(model.Nodes))
	for id, n := range model.Nodes {
		j.schemas[id] = r.origins[n]
		j.Bytes += bytesPerNode + 3*len(r.origins[n].Location)
	}
	j.Bytes += r.patterns.Bytes() + 16*model.Links
	j.UsesFiles = len(r.addresses) > 1
	for _, document := range r.documents {
		j.Bytes += treeBytes(document.tree)
	}
	for _, w := range r.warnings {
		j.Warnings = append(j.Warnings, w.String())
	}
	return j, nil
}

// maxChain bounds a run of schemas that apply to one value, and so the stack.
const maxChain = 256

// checkChains refuses references that come back to a schema, or go on too far, without consuming input.
func (r *reader) checkChains(root *schema.Node) error {
	nodes := schema.Reach([]*schema.Node{root}, (*schema.Node).Children)
	where := func(n *schema.Node) string { return chars.Cut(r.shorten(r.origins[n].Location), 200) }
	if cycle := schema.FindCycle(nodes, (*schema.Node).InPlace); cycle != nil {
		return fmt.Errorf("the references at %q form a cycle that consumes no input; put one inside properties or items", where(cycle[0]))
	}
	if start := schema.FindLongChain(nodes, maxChain, func(*schema.Node) bool { return true }); start != nil {
		return fmt.Errorf("%w: more than %d references and combinations lead through %q without consuming input", limit.Err, maxChain, where(start))
	}
	return nil
}

// maxReadings bounds the model, in which a schema stands once for each of its dynamic scopes.
const maxReadings = 5 * limit.MaxSpecNodes

// node returns the node of s, which is reached from within the given scope; nil for nil.
func (r *reader) node(s *jsonschema.Schema, outer *scope) *schema.Node {
	if s == nil {
		return nil
	}
	at := r.locate(s.Location)
	key := scopedSchema{s, r.enter(outer, at)}
	if known := r.nodes[key]; known != nil {
		return known
	}
	if len(r.nodes) == maxReadings {
		limit.Abort(fmt.Errorf("%w: with its dynamic references written out, the schema passes 50,000 nodes", limit.Err))
	}
	n := &schema.Node{Place: at, Source: r.sourceAt(at)}
	r.nodes[key] = n
	r.origins[n] = s
	if err := checkLengths(n.Source); err != nil {
		limit.Abort(err)
	}
	if n.Source != nil {
		r.warnOfIgnored(n, draft(s.DraftVersion), r.isDeclared(at.document))
	}
	keywordReader{r, n, s, key.scope}.read()
	if n.Source != nil && r.documents[at.document].orNull[n.Source] {
		r.allowNull(n)
	}
	return n
}

// isDeclared reports whether a document names its draft.
func (r *reader) isDeclared(address string) bool {
	uri, _ := r.index.Find(r.treeOf(address), "$schema")
	return uri != nil
}

// allowNull makes n a union of its own rules and null.
func (r *reader) allowNull(n *schema.Node) {
	rules, null := *n, &schema.Node{Place: n.Place, Types: []string{"null"}}
	rules.Name, rules.Title, rules.Description, rules.Default = "", "", "", nil
	*n = schema.Node{
		Place: n.Place, Name: n.Name, Title: n.Title, Description: n.Description, Default: n.Default,
		AnyOf: &schema.Union{Written: []*schema.Node{&rules, null}},
	}
	var onlyNull jsonschema.Types
	onlyNull.Add("null")
	s := r.origins[n]
	r.origins[&rules] = s
	r.origins[n] = &jsonschema.Schema{Location: s.Location}
	r.origins[null] = &jsonschema.Schema{Location: s.Location, Types: &onlyNull}
}

// target returns the node that a reference leads to, with a name.
func (r *reader) target(s *jsonschema.Schema, outer *scope) *schema.Node {
	n := r.node(s, outer)
	if n != nil && n.Name == "" {
		n.Name = r.names.Claim(r.locate(s.Location).name(s.Title))
	}
	return n
}

// treeOf returns the text of a document, or nil for a metaschema.
func (r *reader) treeOf(address string) *jsontree.Value {
	if document, ok := r.documents[address]; ok {
		return document.tree
	}
	return nil
}

func (r *reader) sourceAt(at location) *jsontree.Value {
	v := r.treeOf(at.document)
	for _, token := range at.tokens() {
		v, _ = r.index.Find(v, token)
	}
	return v
}
