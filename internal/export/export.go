// Package export writes a schema in the dialect of a standard or of a model
// provider. All that differs between dialects is in one table, whose sources
// docs/export.md gives.
//
// A standard dialect gets every keyword as it is. Any other gets the schema's
// simple form, and a rule that it cannot hold moves into a description.
package export

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// A Note tells of a rule that an export does not enforce, or of a stand-in that it uses.
type Note struct{ Field, Message string }

// An Error is the reason that a dialect cannot hold a schema, with a way out.
type Error struct{ Field, Problem string }

func (e *Error) Error() string { return e.Field + ": " + e.Problem }

// Write returns a model as a compact schema in its author's order, with notes of
// the caller's own type. What cannot work in the dialect is an [*Error].
func Write[N ~struct{ Field, Message string }](model *schema.Model, dialect string) (json.RawMessage, []N, error) {
	rules, err := Find(dialect)
	if err != nil {
		return nil, nil, err
	}
	document, notes, err := write(model, rules)
	if err != nil {
		return nil, nil, err
	}
	var converted []N
	for _, note := range notes {
		converted = append(converted, N(note))
	}
	return document.Append(nil), converted, nil
}

func write(model *schema.Model, rules *Rules) (document *jsontree.Value, notes []Note, err error) {
	defer limit.Catch(&err)
	e := &emitter{rules: rules, noted: map[Note]bool{}}
	if rules.Standard {
		document = e.standardDocument(model.Root, rules.URI)
		return document, e.notes, nil
	}
	simple, err := model.Simple(rules.Strict)
	if tooLarge, ok := errors.AsType[*schema.TooLarge](err); ok {
		return nil, nil, &Error{tooLarge.Place.String(), tooLarge.Error()}
	}
	if err != nil {
		return nil, nil, err
	}
	document = e.simpleDocument(simple.Root)
	return document, e.notes, nil
}

// An emitter writes one export. It stops by [limit.Abort].
type emitter struct {
	rules *Rules
	notes []Note
	noted map[Note]bool

	size, depth int
	used        usage
	standard
}

func (e *emitter) failf(n *schema.Node, format string, args ...any) {
	limit.Abort(&Error{n.Place.String(), fmt.Sprintf(format, args...)})
}

func (e *emitter) note(n *schema.Node, format string, args ...any) {
	note := Note{n.Place.String(), fmt.Sprintf(format, args...)}
	if !e.noted[note] {
		e.noted[note] = true
		e.notes = append(e.notes, note)
	}
}
