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

	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// An Error is the reason that a dialect cannot hold a schema, with a way out.
type Error struct{ Field, Problem string }

func (e *Error) Error() string { return schema.Subject(e.Field) + ": " + e.Problem }

// Write returns a model as a compact schema in its author's order. What cannot work in the dialect is an [*Error].
func Write(model *schema.Model, dialect string) (document json.RawMessage, notes []schema.Note, err error) {
	rules, err := Find(dialect)
	if err != nil {
		return nil, nil, err
	}
	e := &emitter{rules: rules}
	document, err = e.write(model)
	if err != nil {
		return nil, nil, err
	}
	return document, e.notes.List, nil
}

func (e *emitter) write(model *schema.Model) (_ json.RawMessage, err error) {
	defer limit.Catch(&err)
	if e.rules.Standard {
		return e.standardDocument(model.Root, e.rules.URI).Append(nil), nil
	}
	simple, err := model.Simple(e.rules.Strict)
	if tooLarge, ok := errors.AsType[*schema.TooLarge](err); ok {
		return nil, &Error{tooLarge.Place.String(), tooLarge.Error()}
	}
	if err != nil {
		return nil, err
	}
	if e.isTool {
		e.respelt = e.rules.RespeltKeys(simple)
	}
	return e.simpleDocument(simple.Root).Append(nil), nil
}

// An emitter writes one export. It stops by [limit.Abort].
type emitter struct {
	rules *Rules
	notes schema.Notes
	// isTool is set for a tool's arguments, and respelt then has the keys that the provider would refuse.
	isTool  bool
	respelt map[string]string

	size, depth int
	used        usage
	standard
}

func (e *emitter) failf(n *schema.Node, format string, args ...any) {
	limit.Abort(&Error{n.Place.String(), fmt.Sprintf(format, args...)})
}
