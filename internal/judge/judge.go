// Package judge is all use of the standard validator, santhosh-tekuri/jsonschema.
// It compiles a schema of any draft, reads the result into the model, asks the
// library about the parts of a value that fail, and puts its errors in our words.
//
// The library is only ever asked about one value under one schema's own keywords.
// On more it can take exponential time, which nothing can stop or count.
package judge

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// The schema needs an absolute name, and one that leads nowhere.
const (
	baseURL   = "https://schema.invalid/"
	schemaURL = baseURL + "schema.json"
)

// A Judge is a compiled schema. It never changes, and is safe to share.
type Judge struct {
	Model *schema.Model
	// Bytes estimates the memory that it holds.
	Bytes int

	// By the ID of each node: the library's schema, and what it has said of each kind that the type keyword excludes.
	schemas    []*jsonschema.Schema
	wrongKinds [][6]atomic.Pointer[Fault]
}

// Compile compiles a schema of any draft. No reference reads a file or the network.
func Compile(tree *jsontree.Value) (j *Judge, err error) {
	defer limit.Catch(&err)
	if err := checkCost(tree); err != nil {
		return nil, err
	}
	r := newReader(tree)
	if err := r.compiler.AddResource(schemaURL, tree.Decoded()); err != nil {
		return nil, explain(err)
	}
	compiled, err := r.compiler.Compile(schemaURL)
	if err != nil {
		return nil, explain(err)
	}
	return r.judge(compiled)
}

var internalNames = strings.NewReplacer(schemaURL, "", baseURL, "")

// explain rewords the library's compile errors, and keeps them short.
func explain(err error) error {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return fmt.Errorf("%.200q is outside the schema, and no file or network is read; "+
			"copy it into $defs, or for $schema name draft 4, 6, 7, 2019-09 or 2020-12", internalNames.Replace(load.URL))
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			err = fmt.Errorf("not a valid JSON Schema: %w", deepestCause(cause))
		}
	}
	return errors.New(jsontree.Cut(internalNames.Replace(err.Error()), 500))
}

// deepestCause picks one leaf error: the deepest, and of those the first by place.
func deepestCause(err *jsonschema.ValidationError) *jsonschema.ValidationError {
	deepest := err
	for i, cause := range err.Causes {
		leaf := deepestCause(cause)
		further := len(leaf.InstanceLocation) - len(deepest.InstanceLocation)
		if i == 0 || further > 0 || further == 0 && strings.Join(leaf.InstanceLocation, "/") < strings.Join(deepest.InstanceLocation, "/") {
			deepest = leaf
		}
	}
	return deepest
}
