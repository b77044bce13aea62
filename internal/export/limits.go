package export

import (
	"slices"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// usage is what an export has spent of its provider's limits, and of our own.
type usage struct {
	properties, enumValues, characters, optionals, unions int
	comparisons                                           int
}

// passes reports whether a count is over a limit, of which 0 is none.
func passes(count, most int) bool { return most > 0 && count > most }

// within fails if a count has passed a provider's limit.
func (e *emitter) within(n *schema.Node, count, most int, what, wayOut string) {
	if passes(count, most) {
		e.failf(n, "%s allows at most %d %s, and the shape passes that here; %s", e.rules.Name, most, what, wayOut)
	}
}

func (e *emitter) countName(n *schema.Node, name string) {
	e.used.characters += utf8.RuneCountInString(name)
	e.within(n, e.used.characters, e.rules.Limits.Characters, "characters of names and enum values", "shorten them, or split the shape")
}

func (e *emitter) countField(f schema.Field) {
	limits := e.rules.Limits
	e.countName(f.Node, f.Name)
	e.used.properties++
	e.within(f.Node, e.used.properties, limits.Properties, "properties", "split the shape")
	if !f.Required {
		e.used.optionals++
		e.within(f.Node, e.used.optionals, limits.Optionals, "optional fields", "make some required, or split the shape")
	}
	if f.Node.Resolved().Form() == schema.Choice {
		e.used.unions++
		e.within(f.Node, e.used.unions, limits.Unions, "fields with a union type", `write "?" in place of "|null", or split the shape`)
	}
}

func (e *emitter) countEnum(n *schema.Node, literals []*jsontree.Value) {
	const wayOut = "use string and check the value afterwards"
	limits, before := e.rules.Limits, e.used.characters
	e.used.enumValues += len(literals)
	e.within(n, e.used.enumValues, limits.EnumValues, "enum values", wayOut)
	for _, literal := range literals {
		e.countName(n, literal.Text)
	}
	if len(literals) > limits.LongEnum {
		e.within(n, e.used.characters-before, limits.LongEnumCharacters, "characters in an enum of this many values", wayOut)
	}
}

// checkDepth counts nested objects, through references but not around a cycle. Root stands for the given node.
func (e *emitter) checkDepth(root, given *schema.Node) {
	if e.rules.Limits.Depth == 0 {
		return
	}
	open, checkedAt := map[*schema.Node]bool{}, map[*schema.Node]int{}
	var visit func(*schema.Node, int)
	visit = func(n *schema.Node, depth int) {
		n = n.Resolved()
		if n.Form() == schema.Object && !e.rules.InString(n) {
			depth++
		}
		if open[n] || checkedAt[n] > depth {
			return
		}
		e.within(n, depth, e.rules.Limits.Depth, "levels of nested objects", "flatten the shape, or use `object` below this level")
		open[n], checkedAt[n] = true, depth+1
		for _, child := range e.children(n) {
			visit(child, depth)
		}
		open[n] = false
	}
	// A root that is not wrapped is a copy of the given node's target.
	open[given.Resolved()] = !e.rules.WrapsRoot(given)
	visit(root, 0)
}

func (e *emitter) checkRecursion(defs []*schema.Node) {
	if e.rules.Recursion == Full {
		return
	}
	cycle := schema.FindCycle(defs, e.children)
	if cycle == nil {
		return
	}
	if e.rules.Recursion == None {
		e.failf(cycle[0], "%s cannot hold the recursion %s; write out as many levels as you need, or use a flat list with parent ids", e.rules.Name, cycle)
	}
	if endless := findEndless(defs); endless != nil {
		e.failf(endless, "%s cannot hold this recursion, which never ends; make a field on the way optional", e.rules.Name)
	}
	e.notes.Addf(cycle[0], "%s follows the recursion %s only to a limited depth", e.rules.Name, cycle)
}

// findEndless returns a definition that no finite value matches, or nil.
func findEndless(defs []*schema.Node) *schema.Node {
	ends := map[*schema.Node]bool{}
	var tried map[*schema.Node]bool // in this round
	var canEnd func(*schema.Node) bool
	cannotEnd := func(n *schema.Node) bool { return !canEnd(n) }
	canEnd = func(n *schema.Node) bool {
		if ends[n] || tried[n] {
			return ends[n]
		}
		tried[n] = true
		switch {
		case n.Ref != nil:
			ends[n] = ends[n.Ref]
		case n.AnyOf != nil:
			ends[n] = slices.ContainsFunc(n.Branches(), canEnd)
		default:
			ends[n] = !slices.ContainsFunc(requiredChildren(n), cannotEnd)
		}
		return ends[n]
	}
	// Each round goes the other way, since a definition may need those before it or those after.
	open := slices.Clone(defs)
	for before := -1; len(open) != before; slices.Reverse(open) {
		before = len(open)
		tried = map[*schema.Node]bool{}
		open = slices.DeleteFunc(open, canEnd)
	}
	if len(open) == 0 {
		return nil
	}
	return open[0]
}

// requiredChildren returns the nodes of the members and items that every value of n has.
func requiredChildren(n *schema.Node) (children []*schema.Node) {
	if n.Untyped {
		return nil
	}
	for _, f := range n.Fields {
		if f.Required {
			children = append(children, f.Node)
		}
	}
	for i := range min(n.ItemCount.Min, len(n.Prefix)+1) {
		if item := n.Item(i); item != nil {
			children = append(children, item)
		}
	}
	return children
}
