// Package plan compiles a JSON Schema into two forms: the standard validator's,
// and a small tree of types, fields, literals and bounds that is read from it.
// The one-pass check, the order of issues and alignment all follow that tree.
package plan

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentcast/agentcast/internal/formats"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/pattern"
)

// The schema needs an absolute name, and one that leads nowhere.
const (
	baseURL   = "https://schema.invalid/"
	schemaURL = baseURL + "schema.json"
)

// A Plan is a compiled schema. It never changes, and is safe to share.
type Plan struct {
	Root *Node
	// Bytes estimates the memory that the plan holds.
	Bytes int

	byLocation map[string]*Node
	sessions   sync.Map // token to *session
	lastToken  atomic.Uint64
}

// Compile compiles a schema of any draft. No reference reads a file or the network.
func Compile(schema *jsontree.Value) (p *Plan, err error) {
	defer limit.Catch(&err)
	if err := checkCost(schema); err != nil {
		return nil, err
	}
	r := reader{plan: &Plan{byLocation: map[string]*Node{}}, source: schema, compiler: jsonschema.NewCompiler()}
	r.compiler.UseLoader(jsonschema.SchemeURLLoader{})
	r.compiler.DefaultDraft(jsonschema.Draft2020)
	r.compiler.UseRegexpEngine(r.compilePattern)
	r.compiler.AssertFormat()
	for name, check := range formats.Checks {
		r.compiler.RegisterFormat(asFormat(name, check))
	}
	if err := r.compiler.AddResource(schemaURL, schema.Decoded()); err != nil {
		return nil, explain(err)
	}
	compiled, err := r.compiler.Compile(schemaURL)
	if err != nil {
		return nil, explain(err)
	}
	if err := r.read(compiled); err != nil {
		return nil, err
	}
	return r.plan, nil
}

func (r *reader) compilePattern(source string) (jsonschema.Regexp, error) {
	compiled, err := r.patterns.Compile(source)
	if errors.Is(err, limit.Err) { // the library would report it as a fault in the schema
		limit.Abort(err)
	}
	return compiled, err
}

// isRegex is the "regex" format. It only parses, as compiling can cost far more.
func isRegex(text string) bool {
	err := new(pattern.Set).Admit(text)
	if errors.Is(err, limit.Err) {
		limit.Abort(err)
	}
	return err == nil
}

var errFormat = errors.New("wrong format")

func asFormat(name string, check func(string) bool) *jsonschema.Format {
	return &jsonschema.Format{Name: name, Validate: func(v any) error {
		if text, isText := v.(string); isText && !check(text) {
			return errFormat
		}
		return nil
	}}
}

// At returns the node of the schema that one of the library's errors names.
func (n *Node) At(location string) *Node { return n.plan.byLocation[location] }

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
