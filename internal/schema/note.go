package schema

import "fmt"

// A Note tells of a rule that an exported schema or a printed shape does not enforce, or of a stand-in that it uses.
type Note struct{ Field, Message string }

func (n Note) String() string { return Subject(n.Field) + ": " + n.Message }

// Subject names a field of a schema in a message. The empty one is the root.
func Subject(field string) string {
	if field == "" {
		return "the root"
	}
	return "field '" + field + "'"
}

// Notes lists each note once, in the order in which they came. The zero value is ready.
type Notes struct {
	List []Note
	seen map[Note]bool
}

// Addf notes a message about n.
func (notes *Notes) Addf(n *Node, format string, args ...any) {
	note := Note{Message: fmt.Sprintf(format, args...)}
	if n.Place != nil { // an inferred node has none
		note.Field = n.Place.String()
	}
	if notes.seen[note] {
		return
	}
	if notes.seen == nil {
		notes.seen = map[Note]bool{}
	}
	notes.seen[note] = true
	notes.List = append(notes.List, note)
}
