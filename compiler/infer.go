package compiler

import (
	"errors"
	"fmt"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/infer"
	"github.com/agentcast/agentcast/internal/printer"
)

// Infer returns the tightest sensible shape that every sample passes, as indented JSON.
// Each sample is one JSON value. docs/inferring.md gives the rules.
func Infer(samples ...[]byte) (string, error) {
	var in Inferrer
	for i, sample := range samples {
		if err := in.Add(sample); err != nil {
			return "", fmt.Errorf("sample %d: %w", i+1, err)
		}
	}
	return in.Shape()
}

// An Inferrer is [Infer] for any number of samples: it sees each once, and its memory is bounded.
// The zero value is ready. It is not safe to share.
type Inferrer struct{ samples infer.Samples }

// Add takes in one JSON value, and does not keep it. One that is malformed or past a limit is an error, and changes nothing.
func (in *Inferrer) Add(sample []byte) error { return in.samples.Add(chars.View(sample)) }

// Shape returns the shape of the samples so far, of which there must be at least one. More may be added afterwards.
func (in *Inferrer) Shape() (string, error) {
	root := in.samples.Node()
	if root == nil {
		return "", errors.New("there are no samples to infer a shape from")
	}
	// An inferred shape has no defaults, and no rule that needs a note.
	text, _, err := printer.Shape(root, nil)
	return text, err
}
