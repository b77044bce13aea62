package align

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file rebuilds what a model, or the parser of its calls, has flattened: keys that are paths, and lists that are objects.

// firstStep finds a path's first key or index, which is bare or in brackets.
var firstStep = regexp.MustCompile(`^(?:([^.\[\]]+)|\[([^\[\]'"]+)\])(?:$|\.([^.\[].*)$|(\[.*)$)`)

func isPath(key string) bool { return strings.ContainsAny(key, ".[") }

// cutPath returns the first step of "a.b" or "[0][b]", and the rest. The step is "" for what is no path.
func (a *aligner) cutPath(path string) (step, rest string) {
	const longest, matchCost = 256, 50
	if len(path) > longest {
		return "", ""
	}
	a.budget.Spend(lookupCost + matchCost*len(path))
	parts := firstStep.FindStringSubmatch(path)
	if parts == nil {
		return "", ""
	}
	return parts[1] + parts[2], parts[3] + parts[4]
}

// fieldOn returns the one field of n that a path starts with, or "".
func (a *aligner) fieldOn(n schema.Set, path string) string {
	for f := range n.Fields() {
		a.budget.Spend(valueCost)
		if isPath(f.Name) && strings.HasPrefix(path, f.Name) { // its marks may be no steps
			return ""
		}
	}
	step, _ := a.cutPath(path)
	if n.HasField(step) {
		return step
	}
	return a.respelled(n, step)
}

// pathField returns the field that a key is a path into, or "". A key that may be data is no path.
func (a *aligner) pathField(n schema.Set, key string) string {
	if !isPath(key) || key[0] == '[' {
		return ""
	}
	possible := schema.Set(n.Possible())
	if possible.HasExtra() || declares(possible, key, a.budget) {
		return ""
	}
	return a.fieldOn(possible, key)
}

// nestPaths gives each absent field the members whose keys are paths into it. It takes all of those or none.
func (a *aligner) nestPaths(n schema.Set, v *jsontree.Value) *jsontree.Value {
	if !slices.ContainsFunc(v.Kids, func(member *jsontree.Value) bool { return isPath(member.Key) }) {
		return v
	}
	fields := make([]string, len(v.Kids))
	leaves := map[string][]*jsontree.Value{}
	for i, member := range v.Kids {
		if fields[i] = a.pathField(n, member.Key); fields[i] != "" {
			_, rest := a.cutPath(member.Key)
			leaves[fields[i]] = append(leaves[fields[i]], member.Named(rest))
		}
	}
	var present jsontree.Index
	var kids []*jsontree.Value
	isNested := map[string]bool{}
	for i, field := range fields {
		twin, _ := present.Find(v, field)
		if leaves[field] != nil && twin == nil {
			if nested := a.nest(schema.Set(n.Possible()).Member(field, a.budget), leaves[field], len(a.path)+1); nested != nil {
				a.repairMember(codeKeySpelling, field)
				kids = append(kids, nested.Named(field))
				isNested[field] = true
			}
			delete(leaves, field)
		}
		if !isNested[field] {
			kids = append(kids, v.Kids[i])
		}
	}
	if len(isNested) == 0 {
		return v
	}
	return withKids(v, kids)
}

// nest returns the value of n that has each leaf at the path that is its key, or nil unless there is just one such value.
// Depth counts the containers around it.
func (a *aligner) nest(n schema.Set, leaves []*jsontree.Value, depth int) *jsontree.Value {
	if len(leaves) == 1 && leaves[0].Key == "" {
		if depth+depthOf(leaves[0]) > jsontree.MaxDepth {
			return nil
		}
		return leaves[0]
	}
	possible := schema.Set(n.Possible())
	isList := n.Kinds()&jsontree.Container == jsontree.Array
	var steps []string
	below := map[string][]*jsontree.Value{}
	for _, leaf := range leaves {
		step, rest := a.cutPath(leaf.Key)
		if !isList {
			step = a.memberOn(n, leaf.Key)
		}
		if step == "" {
			return nil
		}
		if below[step] == nil {
			steps = append(steps, step)
		}
		below[step] = append(below[step], leaf.Named(rest))
	}
	nested := jsontree.NewObject()
	if isList {
		nested = jsontree.NewArray()
	}
	for i, step := range steps {
		key, inner := step, possible.Member(step, a.budget)
		if isList { // a gap in the numbering shows as a missing step
			step, key, inner = strconv.Itoa(i), "", possible.Item(i)
		}
		if below[step] == nil {
			return nil
		}
		kid := a.nest(inner, below[step], depth+1)
		if kid == nil {
			return nil
		}
		nested.Kids = append(nested.Kids, kid.Named(key))
	}
	return nested
}

// memberOn returns the key of the member of n that a path starts with, or "".
func (a *aligner) memberOn(n schema.Set, path string) string {
	if n.Kinds()&jsontree.Object == 0 {
		return ""
	}
	if listsItsKeys(n) {
		return a.fieldOn(n.Possible(), path)
	}
	// In a map, a further step may be a part of the key, and a number may mean a list.
	step, rest := a.cutPath(path)
	mayBeText := n.Kinds()&jsontree.String != 0 // as under "notes.txt"
	if rest != "" || jsontree.IsNumber(step) || mayBeText {
		return ""
	}
	return step
}

// isLoneItem reports whether an object is what XML makes of a list's <item> tags.
func isLoneItem(v *jsontree.Value) bool {
	return len(v.Kids) == 1 && strings.EqualFold(v.Kids[0].Key, "item")
}

// fromObject reads a list out of an object whose keys count from 0, or that has one item under "item".
func (a *aligner) fromObject(n schema.Set, v *jsontree.Value) *jsontree.Value {
	if v.Kind != jsontree.Object || len(v.Kids) == 0 || n.Kinds()&jsontree.Array == 0 {
		return nil
	}
	item := n.Item(0)
	takesAnyKey := item.Kinds()&jsontree.Object != 0 && !listsItsKeys(item)
	mayBeOneItem := a.sharesKey(item, v) || takesAnyKey && a.fits(item, v)
	first := v.Kids[0]
	var list *jsontree.Value
	switch {
	case mayBeOneItem, first.Key == "":
	case !isLoneItem(v):
		list = a.nest(n, v.Kids, len(a.path))
	case isOneItem(first):
		a.repair(ListOfOne)
		list = jsontree.NewArray(first.Named(""))
	}
	if list == nil {
		return nil
	}
	a.repair(codeListAsObject)
	return a.within(n, list)
}

// isOneItem reports whether what stands under "item" is neither all the items, nor the lack of any.
func isOneItem(v *jsontree.Value) bool {
	if v.Kind == jsontree.String {
		text := strings.TrimSpace(v.Text)
		return text != "" && text[0] != '['
	}
	isEmptyObject := v.Kind == jsontree.Object && len(v.Kids) == 0
	return v.Kind&(jsontree.Array|jsontree.Null) == 0 && !isEmptyObject
}
