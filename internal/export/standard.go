package export

import (
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// standard is the state of writing every keyword as it is.
type standard struct {
	// root is the node that "#" leads to.
	root *schema.Node
	// negated are the nodes for which allowing more could make the whole refuse more.
	negated map[*schema.Node]bool
	// loosened are the nodes that lose a keyword in the dialect, or lead to one that does.
	loosened map[*schema.Node]bool
	// inWords is set for a rule that will stand in a description. Its references are written out in place, until it has no room for more nodes.
	inWords bool
	room    int
}

func (e *emitter) standardDocument(root *schema.Node, uri string) *jsontree.Value {
	nodes := schema.Reach([]*schema.Node{root}, (*schema.Node).Children)
	e.root, e.negated = root, findNegated(nodes)
	if e.rules.Before2019 {
		e.loosened = findLoosened(nodes)
	}
	defs := slices.DeleteFunc(definitions(root, (*schema.Node).Children), func(def *schema.Node) bool { return def == root })
	return e.document(uri, root, defs, e.keywords)
}

// negations returns the nodes of n whose "no" can make n say "yes".
func negations(n *schema.Node) []*schema.Node {
	nodes := []*schema.Node{n.Not, n.If}
	if n.OneOf != nil {
		nodes = append(nodes, n.OneOf.Written...)
	}
	if n.ContainsCount.HasMax {
		nodes = append(nodes, n.Contains)
	}
	return slices.DeleteFunc(nodes, func(n *schema.Node) bool { return n == nil })
}

func setOf(nodes []*schema.Node) map[*schema.Node]bool {
	set := make(map[*schema.Node]bool, len(nodes))
	for _, n := range nodes {
		set[n] = true
	}
	return set
}

func findNegated(nodes []*schema.Node) map[*schema.Node]bool {
	var tops []*schema.Node
	for _, n := range nodes {
		isChoice := n.OneOf != nil && !n.OneOf.Counts && n.Not == nil && n.If == nil && n.Contains == nil
		if !isChoice {
			tops = append(tops, negations(n)...)
		}
	}
	return setOf(schema.Reach(tops, (*schema.Node).Children))
}

func findLoosened(nodes []*schema.Node) map[*schema.Node]bool {
	var losers []*schema.Node
	parents := map[*schema.Node][]*schema.Node{}
	for _, n := range nodes {
		if n.UnevaluatedItems != nil || n.UnevaluatedMembers != nil || countsMatches(n) {
			losers = append(losers, n)
		}
		for _, child := range n.Children() {
			parents[child] = append(parents[child], n)
		}
	}
	return setOf(schema.Reach(losers, func(n *schema.Node) []*schema.Node { return parents[n] }))
}

// countsMatches reports whether contains asks for other than one match or more.
func countsMatches(n *schema.Node) bool {
	return n.Contains != nil && (n.ContainsCount.Min != 1 || n.ContainsCount.HasMax)
}

// rulesOf returns the keywords of n as 2020-12 has them, to stand in a description.
func (e *emitter) rulesOf(n *schema.Node) []*jsontree.Value {
	if e.inWords {
		return e.keywords(n).Kids
	}
	const room = 100 // more than the text of a rule is cut to
	inner := emitter{rules: &table[0], standard: standard{inWords: true, room: room}}
	keywords := inner.keywords(n).Value
	// It counts in full, cut or not, so that the cap on an export also bounds this work.
	e.size += len(keywords.String())
	return keywords.Kids
}

// noteRules moves all the keywords of rules, a part of n, into the description.
func (e *emitter) noteRules(s *sketch, n, rules *schema.Node) {
	defer e.descend(n)()
	for _, keyword := range e.rulesOf(rules) {
		e.keep(false, s, n, keyword.Key, keyword)
	}
}

func (e *emitter) subschema(n *schema.Node, key string) *jsontree.Value {
	if n.OwnKinds() == 0 {
		return jsontree.NewLiteral("false")
	}
	return e.finish(e.keywords(n), n, key)
}

func (e *emitter) subschemas(nodes []*schema.Node) *jsontree.Value {
	list := jsontree.NewArray()
	for _, n := range nodes {
		list.Kids = append(list.Kids, e.subschema(n, ""))
	}
	return list
}

func (e *emitter) setSubschema(s *sketch, keyword string, n *schema.Node) {
	if n != nil {
		s.set(keyword, e.subschema(n, ""))
	}
}

// annotations are carried over from a schema's text as they are.
var annotations = []string{"examples", "deprecated", "readOnly", "writeOnly", "contentEncoding", "contentMediaType"}

// keywords writes all of n but its words.
func (e *emitter) keywords(n *schema.Node) *sketch {
	s := newSketch()
	switch {
	case e.inWords && e.room == 0:
		return s.text("$comment", "…")
	case e.inWords:
		e.room--
	case n.From != nil: // simple nodes are shared, so they can double at each level
		defer e.descend(n)()
	}
	if n.OwnKinds() == 0 { // such as an empty enum, which draft-07 refuses
		return s.set("not", jsontree.NewObject())
	}
	e.valueKeywords(s, n)
	e.itemKeywords(s, n)
	e.memberKeywords(s, n)
	e.inPlaceKeywords(s, n)
	for _, keyword := range annotations {
		if value := n.Written(keyword); value != nil {
			s.set(keyword, value)
		}
	}
	parts := e.subschemas(n.AllOf)
	for _, rules := range n.Unmerged {
		parts.Kids = append(parts.Kids, &jsontree.Value{Kind: jsontree.Object, Kids: e.rulesOf(rules)})
	}
	if n.Ref != nil {
		reference := e.reference(n.Ref)
		isAlone := len(s.Kids) == 0 && len(parts.Kids) == 0 && s.unheld == nil
		switch {
		case isAlone:
			return reference
		case e.rules.Before2019 || reference.Get("$ref") == nil:
			parts.Kids = slices.Insert(parts.Kids, 0, reference.Value)
		default:
			s.Kids = slices.Insert(s.Kids, 0, reference.Kids...)
		}
	}
	s.setIfAny("allOf", parts)
	return s
}

func (e *emitter) reference(target *schema.Node) *sketch {
	switch {
	case e.inWords:
		return e.keywords(target)
	case target == e.root:
		return newSketch().text("$ref", "#")
	}
	return e.refTo(target)
}
