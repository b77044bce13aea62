package align

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// spellings holds names by their folded form. A form that two names share leads to "".
type spellings map[string]string

func (s spellings) add(name string) {
	folded := chars.FoldKey(name)
	if _, isShared := s[folded]; isShared {
		name = ""
	}
	s[folded] = name
}

func (a *aligner) spellingsOfFields(n *schema.Node) spellings {
	if known := a.fieldNames[n]; known != nil || len(n.Fields) == 0 {
		return known
	}
	a.budget.Spend(2 * lookupCost * len(n.Fields))
	names := make(spellings, len(n.Fields))
	for _, f := range n.Fields {
		names.add(f.Name)
	}
	if a.fieldNames == nil {
		a.fieldNames = map[*schema.Node]spellings{}
	}
	a.fieldNames[n] = names
	return names
}

func (a *aligner) spellingsOfEnum(enum *schema.Enum) spellings {
	if known := a.listedNames[enum]; known != nil {
		return known
	}
	a.budget.Spend(2 * lookupCost * len(enum.Values))
	names := make(spellings, len(enum.Values))
	for _, value := range enum.Values {
		if value.Kind == jsontree.String {
			names.add(value.Text)
		}
	}
	if a.listedNames == nil {
		a.listedNames = map[*schema.Enum]spellings{}
	}
	a.listedNames[enum] = names
	return names
}

// respelled returns the one field of the nodes that a key is a spelling of, or "".
func (a *aligner) respelled(nodes []*schema.Node, key string) (name string) {
	a.budget.Spend(lookupCost * len(nodes))
	folded := chars.FoldKey(key)
	for _, n := range nodes {
		own, found := a.spellingsOfFields(n)[folded]
		if !found {
			continue
		}
		isAnother := name != "" && own != name
		if own == "" || isAnother {
			return ""
		}
		name = own
	}
	return name
}

// declares reports whether one of the nodes names the key, or has a pattern for it.
func declares(nodes []*schema.Node, key string, budget *limit.Budget) bool {
	budget.Spend(lookupCost * len(nodes))
	matches := func(entry schema.KeyPattern) bool { return entry.Pattern.Matches(key, budget) }
	return slices.ContainsFunc(nodes, func(n *schema.Node) bool {
		return n.FieldIndex(key) >= 0 || slices.ContainsFunc(n.KeyPatterns, matches)
	})
}

// listsItsKeys reports whether n describes an object by its fields, so that another key is extra.
func listsItsKeys(n schema.Set) bool {
	nodes := schema.Set(n.Possible())
	isClosed := slices.ContainsFunc(nodes, func(n *schema.Node) bool { return n.Closed })
	return (nodes.HasFields() || isClosed) && !nodes.HasExtra()
}

func (a *aligner) isAbsentNull(n schema.Set, member *jsontree.Value) bool {
	if member.Text != "null" || !n.HasField(member.Key) || n.Requires(member.Key) {
		return false
	}
	// The text "null" is null too, where no text is allowed.
	return n.Member(member.Key, a.budget).Kinds()&(jsontree.Null|member.Kind) == 0
}

// keys renames, nests and drops the members of an object.
func (a *aligner) keys(n schema.Set, v *jsontree.Value) *jsontree.Value {
	mayRename := n.HasFields() || n.Names().Enum() != nil
	needsWork := func(member *jsontree.Value) bool { return !n.HasField(member.Key) || a.isAbsentNull(n, member) }
	mayChange := mayRename || a.dropExtra
	if !mayChange || !slices.ContainsFunc(v.Kids, needsWork) {
		return v
	}
	possible := n.Possible()
	var index jsontree.Index
	renamed := a.renameMembers(v, codeKeySpelling, func(key string) string {
		name := a.properName(n, possible, key)
		if name == "" {
			return ""
		}
		if present, _ := index.Find(v, name); present != nil && !a.isAbsentNull(n, present) {
			return ""
		}
		return name
	})
	return a.dropMembers(n, possible, a.nestPaths(n, renamed))
}

// properName returns the field, or the listed key of a map, that an unknown key is another spelling of; or "".
func (a *aligner) properName(n schema.Set, possible []*schema.Node, key string) string {
	if n.HasField(key) {
		return ""
	}
	if listed := n.Names().Enum(); listed != nil {
		if listed.Find(jsontree.String, key) >= 0 {
			return ""
		}
		return a.spellingsOfEnum(listed)[chars.FoldKey(key)]
	}
	name := cmp.Or(a.exportedField(n, key), a.respelled(n, key))
	if name == "" || declares(possible, key, a.budget) {
		return ""
	}
	return name
}

// renameMembers renames each member for whose key nameOf has a name, and objects if a name then has two values.
func (a *aligner) renameMembers(v *jsontree.Value, code string, nameOf func(key string) string) *jsontree.Value {
	var kids []*jsontree.Value
	for i, member := range v.Kids {
		name := nameOf(member.Key)
		if name == "" {
			continue
		}
		if kids == nil {
			kids = slices.Clone(v.Kids)
		}
		kids[i] = member.Named(name)
		a.repairMember(code, name)
	}
	if kids == nil {
		return v
	}
	return withKids(v, jsontree.MergeKeys(kids, func(earlier, later *jsontree.Value) {
		if a.objection == nil && !jsontree.Equal(earlier, later) {
			a.object(&Objection{Path: append(slices.Clone(a.path), jsontree.KeyStep(later.Key))})
		}
	}))
}

func (a *aligner) dropMembers(n schema.Set, possible []*schema.Node, v *jsontree.Value) *jsontree.Value {
	dropsExtra := a.dropExtra && listsItsKeys(n)
	// Possible starts with n. A branch among the others may yet rename a key.
	others := possible[len(n):]
	kids := slices.DeleteFunc(slices.Clone(v.Kids), func(member *jsontree.Value) bool {
		switch {
		case a.isAbsentNull(n, member):
			a.repairMember(codeNullToAbsent, member.Key)
		case dropsExtra && !declares(possible, member.Key, a.budget) && a.respelled(others, member.Key) == "":
			a.repairMember(DroppedExtra, member.Key)
		default:
			return false
		}
		return true
	})
	if len(kids) == len(v.Kids) {
		return v
	}
	return withKids(v, kids)
}

func (a *aligner) repairMember(code, key string) {
	a.enter(jsontree.KeyStep(key))
	a.repair(code)
	a.leave()
}

// sharesKey reports whether an object has a key that n declares, in any spelling.
func (a *aligner) sharesKey(n schema.Set, v *jsontree.Value) bool {
	return slices.ContainsFunc(n.Possible(), func(part *schema.Node) bool {
		a.budget.Spend(lookupCost * len(v.Kids))
		return len(part.Fields) > 0 && slices.ContainsFunc(v.Kids, func(member *jsontree.Value) bool {
			return part.FieldIndex(member.Key) >= 0 || a.spellingsOfFields(part)[chars.FoldKey(member.Key)] != ""
		})
	})
}

// heldJSON reads a string that holds one object or array, perhaps in a fence. It returns nil for any other string.
func (a *aligner) heldJSON(text string) *jsontree.Value {
	a.budget.Spend(200 + 20*len(text))
	text = strings.TrimFunc(text, lenient.IsSpace)
	if body, fenced := strings.CutPrefix(text, "```"); fenced && strings.HasSuffix(body, "```") {
		text = strings.TrimSpace(strings.TrimPrefix(strings.TrimSuffix(body, "```"), reply.Language(body)))
	}
	if jsontree.KindAt(text, 0)&jsontree.Container == 0 {
		return nil
	}
	reading := lenient.Read(text, 0, lenient.Options{Valid: jsontree.Check(text) == nil})
	if reading.Value == nil || reading.End != len(text) || len(a.path)+depthOf(reading.Value) > jsontree.MaxDepth {
		return nil
	}
	if reading.Conflict != nil {
		a.object(&Objection{Path: slices.Concat(a.path, reading.Conflict)})
	}
	for _, fix := range reading.Repairs {
		a.repairBelow(fix.Code, fix.Path)
	}
	return reading.Value
}

func depthOf(v *jsontree.Value) (depth int) {
	for _, kid := range v.Kids {
		depth = max(depth, depthOf(kid))
	}
	if v.Kind&jsontree.Container != 0 {
		depth++
	}
	return depth
}
