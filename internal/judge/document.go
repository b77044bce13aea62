package judge

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// A Document is a JSON Schema that a user wrote, read as its author meant it. It never changes.
type Document struct {
	// Text is the schema as it was written, compact.
	Text string
	// IsPlain is set if any validator of 2020-12 reads Text as we do.
	IsPlain bool

	tree  *jsontree.Value
	nodes int
	// orNull holds the schemas that allow null whatever their keywords say.
	orNull map[*jsontree.Value]bool
}

// Parse reads a schema's text, and holds it to the limits on its size.
func Parse(text []byte) (*Document, error) {
	if err := limit.CheckSpecSize(len(text)); err != nil {
		return nil, err
	}
	if !utf8.Valid(text) {
		return nil, chars.ErrNotUTF8
	}
	tree, err := jsontree.Parse(strings.TrimPrefix(string(text), "\uFEFF"))
	switch {
	case errors.Is(err, jsontree.ErrTooDeep):
		return nil, limit.ErrSpecDepth
	case err != nil:
		return nil, err
	case tree.Kind&(jsontree.Object|jsontree.Boolean) == 0:
		return nil, cmp.Or(refuseWrapper(tree), fmt.Errorf("a JSON Schema is an object, got %s; if this is a shape, pass it as one", tree.Kind))
	}
	d := &Document{Text: tree.String(), tree: tree, orNull: map[*jsontree.Value]bool{}}
	d.nodes, err = countNodes(tree)
	if err != nil {
		return nil, err
	}
	d.mend()
	return d, nil
}
