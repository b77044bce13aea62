package judge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// The faults of this file come from counting members, items or matching
// branches. The check has the count, so the library is not asked.

// Unexplained is the fault of a value that fails for no reason that could be named.
func Unexplained() Fault { return Fault{Code: "schema", rule: "does not match its schema"} }

// Missing is the fault of an absent member that is required.
func Missing() Fault { return Fault{Code: codeRequired} }

// MissingBeside is the fault of an absent member that the key needs.
func MissingBeside(key string) Fault {
	return Fault{Code: codeRequired, rule: ", which is needed when '" + chars.Cut(key, maxShown) + "' is present"}
}

// Undeclared is the fault of a member that a closed object does not declare.
func Undeclared() Fault { return Fault{Code: codeUnexpected} }

func wrongCount(allowed schema.Range, unit string, count int) (faults []Fault) {
	if count < allowed.Min {
		faults = append(faults, have(least, allowed.Min, unit, count))
	}
	if allowed.HasMax && count > allowed.Max {
		faults = append(faults, have(most, allowed.Max, unit, count))
	}
	return faults
}

// WrongMemberCount returns the faults of an object with that many members.
func WrongMemberCount(n *schema.Node, count int) []Fault {
	return wrongCount(n.MemberCount, "field", count)
}

// WrongItemCount returns the faults of a list with that many items.
func WrongItemCount(n *schema.Node, count int) []Fault {
	faults := wrongCount(n.ItemCount, "item", count)
	if n.CountsItems && count > len(n.Prefix) {
		faults = append(faults, have(most, len(n.Prefix), "item", count))
	}
	return faults
}

// WrongMatchCount returns the faults of a list in which that many items match contains.
func WrongMatchCount(n *schema.Node, count int) []Fault {
	faults := wrongCount(n.ContainsCount, "matching item", count)
	for i := range faults {
		faults[i].Code = "contains"
		faults[i].Hint = "an item matches if it fits " + shownRule(n, "contains")
	}
	return faults
}

// EqualItems is the fault of a list under uniqueItems whose items at two positions are equal.
func EqualItems(first, second int) Fault {
	return Fault{Code: "unique", rule: fmt.Sprintf("should have no repeated items, but items %d and %d are equal", first, second)}
}

// Forbidden is the fault of a value that matches n's not.
func Forbidden(n *schema.Node, v *jsontree.Value) Fault {
	return Fault{Code: "not", rule: "should not match " + shownRule(n, "not"), got: Shown(v)}
}

// TwoMatches is the fault of a value that matches the branches of a oneOf at two positions.
func TwoMatches(first, second int) Fault {
	return Fault{Code: codeUnion, rule: fmt.Sprintf("should match exactly one of its alternatives, but matches both %d and %d", first+1, second+1)}
}

// NoAlternative is the fault of a value that several of a union's branches could have matched.
// Nearest is the first message of the branch with the fewest, or empty.
func NoAlternative(u *schema.Union, nearest string) Fault {
	fault := Fault{Code: codeUnion, rule: "matches none of its " + strconv.Itoa(len(u.Branches)) + " alternatives"}
	if nearest != "" {
		fault.Hint = "nearest alternative: " + nearest
	}
	return fault
}

// WrongTag is the fault of a tag that picks no branch. The tag is nil if it is absent.
func WrongTag(u *schema.Union, tag *jsontree.Value) Fault {
	if tag == nil {
		return Fault{Code: codeRequired, Hint: "it should be " + choices(u.Tags.Values)}
	}
	return Fault{Code: "enum", rule: "should be " + choices(u.Tags.Values), got: Shown(tag)}
}

// NoBranchOfKind is the fault of a value whose kind no branch of a union takes.
func NoBranchOfKind(u *schema.Union, v *jsontree.Value) Fault {
	var names []string
	var literals []*jsontree.Value
	onlyLiterals := true
	for _, branch := range u.Branches {
		for _, name := range typeNames(branch) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if branch.Enum == nil {
			onlyLiterals = false
		} else if len(literals) < maxChoices {
			literals = append(literals, branch.Enum.Values...)
		}
	}
	switch {
	case len(names) == 0:
		return notAllowed()
	case onlyLiterals:
		return Fault{Code: "enum", rule: "should be " + choices(literals), got: Shown(v)}
	}
	fault := Fault{Code: "type", rule: "should be " + strings.Join(names, " or "), got: v.Kind.String(), atRoot: expectedAtRoot(names)}
	if len(literals) > 0 {
		fault.Hint = "it may be " + choices(literals)
	}
	return fault
}

// typeNames returns n's type keyword, or else the kinds that can pass it.
func typeNames(n *schema.Node) []string {
	if n.Types != nil {
		return n.Types
	}
	return schema.KindNames(n.Kinds)
}
