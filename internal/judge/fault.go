package judge

import (
	"cmp"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// The codes that have a message of their own form.
const (
	codeRequired   = "required"
	codeUnexpected = "unexpected"
	codeUnion      = "union"
)

// A Fault is one way in which a value fails. Its words leave the value's path open.
type Fault struct {
	Code string
	// Hint says more of how to fix it, or is empty.
	Hint string

	predicate string
	atRoot    string // replaces the whole message at the root, if set
}

// Message words the fault, given the path of the failing or missing value.
func (f *Fault) Message(path jsontree.Path) string {
	before, after := "field '", "' "
	switch {
	case len(path) == 0 && f.atRoot != "":
		return f.atRoot
	case f.Code == codeRequired:
		before, after = "missing required field '", "'"
	case f.Code == codeUnexpected:
		before, after = "unexpected field '", "'"
	case len(path) == 0:
		before, after = "value", " "
	}
	message := append(make([]byte, 0, 256), before...)
	message = append(path.Append(message), after...)
	return string(append(message, f.predicate...))
}

// Compare orders the faults of one value. It returns 0 for two that say the same.
func (f *Fault) Compare(other *Fault) int {
	return cmp.Or(cmp.Compare(f.Code, other.Code), cmp.Compare(f.predicate, other.predicate))
}

// OfName turns the fault of a key, taken as a string, into that of its member.
func (f Fault) OfName() Fault {
	switch f.Code {
	case codeUnexpected:
		return f
	case codeUnion:
		f.Hint = "" // it would speak of the member's value
	}
	return Fault{Code: "name", Hint: f.Hint, predicate: "has a name that " + f.predicate}
}
