package schema

import (
	"math/bits"
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// A Union is an anyOf or a oneOf. Its author gives Written, and [NewModel] works out the rest.
type Union struct {
	// Written are the branches as the schema lists them.
	Written []*Node

	// Branches are those, resolved, with nested unions written out and each node once.
	Branches []*Node
	// Counts is set for a oneOf in which a value may match two of Written, so that matches must be counted.
	Counts bool
	// Repeats is set if one of Branches stands in Written more than once.
	Repeats bool
	// Tag is the key under which every object branch has a literal, which it need not require.
	// Tags holds all of them, and is nil if there is no such key.
	Tag  string
	Tags *Enum
	// SharesTags is set if one of Tags picks several branches.
	SharesTags bool

	tagged      [][]*Node // the branches of each of Tags
	untagged    []*Node   // the object branches that do not require the tag
	byKind      [6][]*Node
	kinds, free jsontree.Kind
}

// For returns the branches that a value of the kind could match.
func (u *Union) For(kind jsontree.Kind) []*Node { return u.byKind[bits.TrailingZeros8(uint8(kind))] }

// Tagged returns the branches that an object could match, given its tag's kind and text.
// Kind is 0 if the object has no tag.
func (u *Union) Tagged(kind jsontree.Kind, text string) []*Node {
	if kind == 0 {
		return u.untagged
	}
	if at := u.Tags.Find(kind, text); at >= 0 {
		return u.tagged[at]
	}
	return nil
}

// Candidates returns the branches that v could match, going by its kind and its tag.
func (u *Union) Candidates(v *jsontree.Value) []*Node {
	if v.Kind != jsontree.Object || u.Tags == nil {
		return u.For(v.Kind)
	}
	if tag := v.Get(u.Tag); tag != nil {
		return u.Tagged(tag.Kind, tag.Text)
	}
	return u.untagged
}

// Nested returns the union whose branches stand in Branches in the place of n, or nil.
func (n *Node) Nested() *Union {
	if union := n.Union(); union != nil && !union.Counts {
		return union
	}
	return nil
}

func (m *Model) linkUnion(u *Union, isOneOf bool) {
	m.flatten(u)
	for _, branch := range u.Branches {
		u.kinds |= branch.Kinds
		u.free |= branch.Free
		for i := range u.byKind {
			if branch.Kinds>>i&1 != 0 {
				u.byKind[i] = append(u.byKind[i], branch)
			}
		}
	}
	m.findTag(u)
	// A oneOf is an anyOf when no value can match two branches.
	u.Counts = isOneOf && (u.Repeats || !u.isExclusive())
	if u.Counts {
		u.free = 0
	}
}

func (m *Model) flatten(u *Union) {
	seen := map[*Node]bool{}
	for _, written := range u.Written {
		branches := []*Node{written.Resolved()}
		if nested := branches[0].Nested(); nested != nil {
			branches = nested.Branches
		}
		m.countLinks(len(branches))
		for _, branch := range branches {
			if seen[branch] {
				u.Repeats = true
				continue
			}
			seen[branch] = true
			u.Branches = append(u.Branches, branch)
		}
	}
}

func (u *Union) isExclusive() bool {
	for i, branches := range u.byKind {
		possible := len(branches)
		if jsontree.Kind(1<<i) == jsontree.Object && u.Tags != nil {
			possible = max(widest(u.tagged), len(u.untagged))
		}
		if possible > 1 {
			return false
		}
	}
	return true
}

func widest(groups [][]*Node) int {
	return len(slices.MaxFunc(groups, func(a, b []*Node) int { return len(a) - len(b) }))
}

// findTag takes the first of the keys whose literals leave the fewest branches to try.
func (m *Model) findTag(u *Union) {
	objects := u.For(jsontree.Object)
	if len(objects) < 2 {
		return
	}
	fewest := len(objects) + 1
	for f := range objects[0].set.Fields() {
		tags, tagged := m.tagsUnder(f.Name, objects)
		if len(tagged) == 0 {
			continue
		}
		untagged := slices.DeleteFunc(slices.Clone(objects), func(object *Node) bool { return object.set.Requires(f.Name) })
		// Of two keys that are as good, one that is always there is the better.
		isSurer := widest(tagged) == fewest && len(untagged) == 0 && len(u.untagged) > 0
		if widest(tagged) < fewest || isSurer {
			fewest = widest(tagged)
			u.SharesTags = fewest > 1
			u.Tag, u.Tags, u.tagged, u.untagged = f.Name, tags, tagged, untagged
		}
	}
}

// tagsUnder returns the literals under key, with the objects that allow each, if every object has some.
func (m *Model) tagsUnder(key string, objects []*Node) (*Enum, [][]*Node) {
	var tags Enum
	var tagged [][]*Node
	for _, object := range objects {
		m.countLinks(len(object.set))
		literals := object.set.literalsUnder(key)
		if literals == nil || literals.HasContainers() {
			return nil, nil
		}
		m.countLinks(len(literals.Values))
		for _, value := range literals.Values {
			if known := tags.Find(value.Kind, value.Text); known >= 0 {
				tagged[known] = append(tagged[known], object)
				continue
			}
			tags.Add(value)
			tagged = append(tagged, []*Node{object})
		}
	}
	return &tags, tagged
}

// literalsUnder returns the shortest enum of a field, or nil. A base type may list all tags, and a part narrow them.
func (s Set) literalsUnder(key string) (shortest *Enum) {
	for _, n := range s {
		at := n.FieldIndex(key)
		if at < 0 {
			continue
		}
		enum := n.Fields[at].Node.Set().Enum()
		if enum != nil && (shortest == nil || len(enum.Values) < len(shortest.Values)) {
			shortest = enum
		}
	}
	return shortest
}
