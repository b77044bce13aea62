package check

import (
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// A router chooses the ways of a program's rules.
type router struct {
	*Program
	// room is how many fields and literals may still be copied into merged rules.
	room int
	// made holds the rules that merging has made for members.
	made []*rule
}

// route fills in a rule's ways. It takes over those of rules in place, among which there is no cycle.
func (p *router) route(r *rule) {
	if r.ways[0].method != unrouted {
		return
	}
	for i := range r.ways {
		r.ways[i] = p.wayFor(r, jsontree.Kind(1<<i))
	}
}

func (p *router) wayFor(r *rule, kind jsontree.Kind) way {
	n := r.node
	switch {
	case n.Kinds&kind == 0:
		return way{method: refuse}
	case n.Free&kind != 0:
		return skipping(kind)
	}
	// What is left to check of this kind may come down to one thing.
	switch ways := p.waysFor(r, kind); {
	case len(ways) == 0:
		return skipping(kind)
	case len(ways) == 1 && ways[0] != (way{combine, r}):
		return ways[0]
	case kind == jsontree.Object:
		return p.mergeObjects(r)
	}
	return way{combine, r}
}

// waysFor returns a way for each of the things that a rule asks of a kind.
func (p *router) waysFor(r *rule, kind jsontree.Kind) (ways []way) {
	n := r.node
	mayBeForbidden := n.Not != nil && n.Not.Kinds&kind != 0
	if mayBeForbidden || n.If != nil {
		return []way{{combine, r}}
	}
	if r.own&kind != 0 {
		ways = append(ways, r.ownWay(kind))
	}
	takeOver := func(other *rule) {
		if other.node.Free&kind == 0 {
			p.route(other)
			ways = append(ways, other.ways[indexOf(kind)])
		}
	}
	for _, part := range r.parts {
		takeOver(part)
	}
	for _, union := range n.Unions() {
		branches := union.For(kind)
		isFree := func(branch *schema.Node) bool { return branch.Free&kind != 0 }
		// Where matches are counted, a repeated tag could pick a second branch that the first one hides.
		tagDecides := union.Tags != nil && (!union.Counts || !union.SharesTags)
		switch {
		case union.Repeats && union.Counts:
			ways = append(ways, way{combine, r})
		case len(branches) == 1:
			takeOver(p.ruleOf(branches[0]))
		case !union.Counts && slices.ContainsFunc(branches, isFree):
		case kind == jsontree.Object && tagDecides && len(n.Unions()) == 1:
			r.tags = p.newTagTable(union)
			ways = append(ways, way{pickByTag, r})
		default:
			ways = append(ways, p.mergeLiterals(r, union, kind))
		}
	}
	return ways
}

func skipping(kind jsontree.Kind) way {
	switch kind {
	case jsontree.String:
		return way{method: skipString}
	case jsontree.Number:
		return way{method: skipNumber}
	case jsontree.Null, jsontree.Boolean:
		return way{method: skipLiteral}
	}
	return way{method: skipContainer}
}

// ownWay returns the way to check the rule's own keywords.
func (r *rule) ownWay(kind jsontree.Kind) way {
	n := r.node
	method := combine
	switch kind {
	case jsontree.String:
		switch {
		case n.Constrained()&kind == 0:
			method = findString
		case n.Enum == nil && n.Pattern == nil && n.FormatCheck == nil && n.Length.Min <= 1:
			method = measureString
		default:
			method = checkString
		}
	case jsontree.Number:
		method = checkNumber
	case jsontree.Boolean, jsontree.Null:
		method = checkLiteral
	case jsontree.Array:
		if n.Enum == nil && n.Contains == nil && n.UnevaluatedItems == nil {
			method = checkArray
		}
	case jsontree.Object:
		// These need all the keys at hand, and none of them twice.
		needsKeys := n.MemberCount.IsSet() || n.Dependents != nil || n.UnevaluatedMembers != nil || r.required > maxRequiredBits
		if n.Enum == nil && !needsKeys {
			method = checkObject
		}
	}
	return way{method, r}
}
