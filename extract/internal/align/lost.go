package align

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/extract/internal/calltext"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file finds what a reply plainly tried to say, and a valid value would lose in silence.

// IsForeign reports whether v is an object that has keys, and none that n knows. It can fit only because all fields are optional.
func IsForeign(n schema.Set, v *jsontree.Value, budget *limit.Budget) bool {
	if v.Kind != jsontree.Object || len(v.Kids) == 0 || n.HasField(v.Kids[0].Key) || n.Free()&jsontree.Object != 0 {
		return false
	}
	n = n.Narrow(v)
	possible := schema.Set(n.Possible())
	invitesOthers := possible.HasExtra() || slices.ContainsFunc(possible, func(n *schema.Node) bool { return n.Open })
	isKnown := func(member *jsontree.Value) bool { return declares(possible, member.Key, budget) }
	return surelyHasFields(n) && !invitesOthers && !slices.ContainsFunc(v.Kids, isKnown)
}

// surelyHasFields reports whether n names keys itself or in each branch for an object, and not only under a condition.
func surelyHasFields(n schema.Set) bool {
	if union := n.Union(); union != nil {
		return !slices.ContainsFunc(union.For(jsontree.Object), func(branch *schema.Node) bool { return !branch.Set().HasFields() })
	}
	return n.HasFields()
}

// A Loss is an absent field that the reply tried to give.
type Loss struct {
	Path jsontree.Path
	// Key is the undeclared key that is meant for it, or with InText that of the string that has swallowed it.
	Key    string
	InText bool
}

// FindLoss returns the first loss in an aligned value that still has its undeclared keys, or nil.
func FindLoss(n schema.Set, v *jsontree.Value, budget *limit.Budget) *Loss {
	if len(v.Kids) == 0 || n.Free()&v.Kind != 0 { // where a branch takes any object, any key is data
		return nil
	}
	budget.Spend(valueCost)
	possible := schema.Set(n.Narrow(v).Possible())
	if v.Kind == jsontree.Object && possible.HasFields() {
		if loss := lossAmongMembers(possible, v, budget); loss != nil {
			return loss
		}
	}
	for i, kid := range v.Kids {
		if len(kid.Kids) == 0 {
			continue
		}
		if loss := FindLoss(possible.Kid(v, i, budget), kid, budget); loss != nil {
			loss.Path = slices.Insert(loss.Path, 0, v.Step(i))
			return loss
		}
	}
	return nil
}

func lossAmongMembers(n schema.Set, object *jsontree.Value, budget *limit.Budget) *Loss {
	var present jsontree.Index
	for _, member := range object.Kids {
		isStray := !n.HasField(member.Key) && !n.HasExtra() && !declares(n, member.Key, budget) // in a map, any key is data
		swallowed := calltext.SwallowedPart(member)
		if !isStray && swallowed == "" {
			continue
		}
		for f := range n.Fields() {
			budget.Spend(lookupCost + len(member.Key) + len(swallowed))
			given, _ := present.Find(object, f.Name)
			switch {
			case isStray && leadsInto(member.Key, f), isStray && given == nil && isMeantFor(member, f, budget):
				return &Loss{Path: jsontree.Path{jsontree.KeyStep(f.Name)}, Key: member.Key}
			case given == nil && calltext.OpensArgument(swallowed, f.Name):
				return &Loss{Path: jsontree.Path{jsontree.KeyStep(f.Name)}, Key: member.Key, InText: true}
			}
		}
	}
	return nil
}

// leadsInto reports whether a key is a path into a field, as "filter.lang", "filter_lang" and "tags[0]" are.
func leadsInto(key string, f schema.Field) bool {
	rest, found := strings.CutPrefix(key, f.Name)
	inner := f.Node.Set()
	if !found || rest == "" || inner.Kinds()&jsontree.Container == 0 {
		return false
	}
	step := strings.TrimLeft(rest, "_")
	isIndex := step != "" && strings.Trim(step, "0123456789") == "" && inner.Kinds()&jsontree.String == 0
	return strings.IndexByte(".[/", rest[0]) >= 0 || isIndex || step != rest && schema.Set(inner.Possible()).HasField(step)
}

// isMeantFor reports whether a member's key is a near spelling of a field's name, that name with tags, quotes or a path
// around it, or a key that the field must hold.
func isMeantFor(member *jsontree.Value, f schema.Field, budget *limit.Budget) bool {
	name := chars.FoldKey(f.Name)
	isMark := func(r rune) bool { return strings.ContainsRune("<>|\"'`=[]{}(),*▁｜", r) || unicode.IsControl(r) }
	for part := range strings.FieldsFuncSeq(strings.TrimRight(member.Key, ": "), isMark) {
		if chars.FoldKey(part[strings.LastIndexAny(part, "./")+1:]) == name {
			return true
		}
	}
	field := f.Node.Set()
	return field.Requires(member.Key) || couldHold(field, member) && isMisspelt(chars.FoldKey(member.Key), name, budget)
}

// couldHold reports whether a value is of a kind that n takes, or that aligning could make one.
func couldHold(n schema.Set, v *jsontree.Value) bool {
	kinds := v.Kind | jsontree.Array
	switch {
	case v.Kind == jsontree.Number:
		kinds |= jsontree.String
	case v.Kind == jsontree.String && jsontree.Check(strings.ToLower(v.Text)) == nil:
		kinds |= jsontree.KindAt(strings.ToLower(strings.TrimSpace(v.Text)), 0)
	}
	return n.Kinds()&kinds != 0
}

// isMisspelt tells a slip from another word that is near, as "height" is to "weight", "min_x" to "max_x" and "line2" to "line1".
// Both are folded.
func isMisspelt(written, meant string, budget *limit.Budget) bool {
	isPlural := strings.TrimSuffix(written, "ies") == strings.TrimSuffix(meant, "y") || strings.TrimSuffix(written, "y") == strings.TrimSuffix(meant, "ies")
	isSibling := strings.Trim(written, "0123456789_@$") == strings.Trim(meant, "0123456789_@$")
	if isSibling || !schema.IsSlip(written, meant, budget) {
		return isPlural && !isSibling
	}
	const longWord = 8
	// Only what differs is kept.
	first, length := written != "" && written[0] != meant[0], len(meant)
	for written != "" && meant != "" && written[0] == meant[0] {
		written, meant = written[1:], meant[1:]
	}
	for written != "" && meant != "" && written[len(written)-1] == meant[len(meant)-1] {
		written, meant = written[:len(written)-1], meant[:len(meant)-1]
	}
	pair := written + meant
	switch {
	case written == "" || meant == "": // letters are missing or too many
		return len(pair) == 1 || length >= longWord
	case len(pair) == len("ab"):
		soundsAlike := strings.Trim(pair, "aeiouy") == "" || strings.Trim(pair, "cksz") == "" || strings.Trim(pair, "mn") == ""
		return !first && (soundsAlike || length >= longWord)
	case len(pair) == len("abba"):
		return written[0] == meant[1] && written[1] == meant[0]
	}
	return length >= longWord && len(pair) > len("abba")
}
