// Package judge is all use of the standard validator, santhosh-tekuri/jsonschema.
// It compiles a schema of any draft, reads the result into the model, asks the
// library about the parts of a value that fail, and puts its errors in our words.
//
// The library is only ever asked about one value under one schema's own keywords.
// On more it can take exponential time, which nothing can stop or count.
package judge

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// A schema needs an absolute name, and one that leads nowhere. The files of references lie in the
// folder baseURL, which has a name so that "../a.json" leaves it.
const (
	hostURL = "https://schema.invalid/"
	baseURL = hostURL + "-files-/"
)

// A Judge is a compiled schema. It never changes, and is safe to share.
type Judge struct {
	Model *schema.Model
	// Bytes estimates the memory that it holds.
	Bytes int
	// Warnings tell of the keywords that are ignored, and of a schema that checks nothing.
	Warnings []string
	// UsesFiles is set if a reference has led to another file.
	UsesFiles bool

	// schemas holds the library's own, by the ID of each node.
	schemas []*jsonschema.Schema
	asked   []asked
}

// Compile compiles a schema of any draft. Its references may lead to the files, which may be nil, and
// to nothing else outside it. They start from the file of the given name, or without one from the top folder.
func Compile(document *Document, name string, files *Files) (j *Judge, err error) {
	defer limit.Catch(&err)
	if err := refuseWrapper(document.tree); err != nil {
		return nil, err
	}
	address := fileURL(cmp.Or(name, files.freeName())).String()
	r := newReader(files)
	if err := r.admit(address, name, document); err != nil {
		return nil, err
	}
	if err := r.compiler.AddResource(address, document.tree.Decoded()); err != nil {
		return nil, r.explain(err)
	}
	compiled, err := r.compiler.Compile(address)
	if err != nil {
		return nil, r.explain(err)
	}
	j, err = r.judge(compiled)
	if err != nil {
		return nil, err
	}
	// Any other warning is likely to be the cause.
	isUnexplained := j.Model.Root.Free == jsontree.AnyKind && len(j.Warnings) == 0
	if why := document.whyAcceptsAll(); isUnexplained && why != "" {
		j.Warnings = []string{why}
	}
	return j, nil
}

// CompileGenerated compiles the 2020-12 schema that was written for a shape, which has limits of its own.
func CompileGenerated(text []byte) (*Judge, error) {
	tree, err := jsontree.Parse(chars.View(text))
	if err != nil {
		return nil, err
	}
	return Compile(&Document{tree: tree}, "", nil)
}

// shorten takes our own URLs out of a message.
func (r *reader) shorten(text string) string {
	return strings.NewReplacer(r.addresses[0], "", baseURL, "", hostURL, "../").Replace(text)
}

// explain rewords the library's compile errors, and keeps them short.
func (r *reader) explain(err error) error {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		const ofDrafts = "or for $schema name draft 4, 6, 7, 2019-09 or 2020-12"
		target := r.shorten(load.URL)
		if r.files != nil {
			return fmt.Errorf("%.200q is the name or the $id of none of the files for references, and nothing else is read; put it among them, %s", target, ofDrafts)
		}
		return fmt.Errorf("%.200q is outside the schema, and no file or network is read; copy it into $defs or give the folder of references, %s", target, ofDrafts)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			err = fmt.Errorf("not a valid JSON Schema: %w", deepestCause(cause))
		}
		if address, _, _ := strings.Cut(invalid.URL, "#"); address != r.addresses[0] {
			err = fmt.Errorf("%s: %w", r.documents[address].name, err)
		}
	}
	return errors.New(chars.Cut(r.shorten(err.Error()), 500))
}

// deepestCause picks one leaf error: the deepest, and of those the first by place.
func deepestCause(err *jsonschema.ValidationError) *jsonschema.ValidationError {
	deepest := err
	for i, cause := range err.Causes {
		leaf := deepestCause(cause)
		further := len(leaf.InstanceLocation) - len(deepest.InstanceLocation)
		isEarlier := further == 0 && strings.Join(leaf.InstanceLocation, "/") < strings.Join(deepest.InstanceLocation, "/")
		if i == 0 || further > 0 || isEarlier {
			deepest = leaf
		}
	}
	return deepest
}
