package plan

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// maxBranches bounds the branches and tag values of all unions, once nested ones are written out.
const maxBranches = 1_000_000

// A Union is an anyOf or a oneOf.
type Union struct {
	// Written are the branches as the schema lists them.
	Written []*Node
	// Branches are those, with nested unions written out and each node once.
	Branches []*Node
	// Tag is the key under which every object branch requires a literal.
	// Tags holds all of them, and is nil if there is no such key.
	Tag  string
	Tags *Enum

	tagged [][]*Node // the branches of each of Tags
	byKind [6][]*Node
}

// For returns the branches that a value of the kind could match.
func (u *Union) For(kind jsontree.Kind) []*Node { return u.byKind[bits.TrailingZeros8(uint8(kind))] }

// Tagged returns the object branches that a tag's value picks.
func (u *Union) Tagged(kind jsontree.Kind, text string) []*Node {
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
	return nil
}

// IsUnion reports whether n is a union and nothing else.
func (n *Node) IsUnion() bool { return n.Union != nil && !n.Opaque }

func (r *reader) linkUnion(n *Node) {
	s := n.schema
	if len(s.AnyOf)+len(s.OneOf) == 0 {
		return
	}
	written, isOneOf := s.AnyOf, len(s.AnyOf) == 0
	if isOneOf {
		written = s.OneOf
	}
	u := &Union{Written: r.nodesOf(written)}
	repeats := r.flatten(u)
	var kinds jsontree.Kind
	for _, branch := range u.Branches {
		kinds |= branch.Kinds
		for i := range u.byKind {
			if branch.Kinds>>i&1 != 0 {
				u.byKind[i] = append(u.byKind[i], branch)
			}
		}
	}
	r.findTag(u)
	// A oneOf is an anyOf when no value can match two branches.
	overlaps := isOneOf && (repeats || !u.isExclusive())
	n.Union, n.Kinds = u, n.Kinds&kinds
	n.Opaque = n.Opaque || overlaps || hasModelledKeyword(s) || !isOneOf && len(s.OneOf) > 0
}

func (r *reader) flatten(u *Union) (repeats bool) {
	seen := map[*Node]bool{}
	for _, written := range u.Written {
		branches := []*Node{written}
		if written.IsUnion() {
			branches = written.Union.Branches
		}
		r.countBranches(len(branches))
		for _, branch := range branches {
			if repeats = repeats || seen[branch]; !seen[branch] {
				seen[branch], u.Branches = true, append(u.Branches, branch)
			}
		}
	}
	return repeats
}

func (r *reader) countBranches(count int) {
	if r.branches += count; r.branches > maxBranches {
		limit.Abort(fmt.Errorf("%w: with nested unions written out there are over 1,000,000 alternatives", limit.Err))
	}
}

func (u *Union) isExclusive() bool {
	for i, branches := range u.byKind {
		if len(branches) > 1 && (jsontree.Kind(1<<i) != jsontree.Object || u.Tags == nil || widest(u.tagged) > 1) {
			return false
		}
	}
	return true
}

func widest(groups [][]*Node) int {
	return len(slices.MaxFunc(groups, func(a, b []*Node) int { return len(a) - len(b) }))
}

// findTag takes the first of the keys whose literals leave the fewest branches to try.
func (r *reader) findTag(u *Union) {
	objects := u.For(jsontree.Object)
	if len(objects) < 2 {
		return
	}
	r.countBranches(len(objects[0].Fields))
	fewest := len(objects) + 1
	for _, f := range objects[0].Fields {
		if tags, tagged := r.tagsUnder(f.Name, objects); len(tagged) > 0 && widest(tagged) < fewest {
			u.Tag, u.Tags, u.tagged, fewest = f.Name, tags, tagged, widest(tagged)
		}
	}
}

// tagsUnder returns the literals under key, with the objects that allow each, if every object requires one.
func (r *reader) tagsUnder(key string, objects []*Node) (*Enum, [][]*Node) {
	var tags Enum
	var tagged [][]*Node
	for _, object := range objects {
		at := object.FieldIndex(key)
		if at < 0 || !object.Fields[at].Required || object.Fields[at].Node.Enum == nil {
			return nil, nil
		}
		values := object.Fields[at].Node.Enum.Values
		r.countBranches(len(values))
		for _, value := range values {
			switch known := tags.Find(value.Kind, value.Text); {
			case value.Kind&jsontree.Container != 0:
				return nil, nil
			case known < 0:
				tags.add(value)
				tagged = append(tagged, []*Node{object})
			case tagged[known][len(tagged[known])-1] != object:
				tagged[known] = append(tagged[known], object)
			}
		}
	}
	return &tags, tagged
}
