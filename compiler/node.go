package compiler

import (
	"fmt"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// The parser builds nodes of the schema model, each of them in one [schema.Form].

// A place is where in the shape a node was written; nil is the root.
type place struct {
	parent *place
	step   string
}

func (p *place) field(name string) *place {
	name = jsontree.Cut(name, 200)
	if p == nil {
		return &place{step: name}
	}
	return &place{p, "." + name}
}

func (p *place) item() *place { return &place{p, "[]"} }

func (p *place) String() string {
	if p == nil {
		return ""
	}
	return p.parent.String() + p.step
}

func (p *place) errorf(format string, args ...any) *Error {
	return &Error{Field: p.String(), Problem: fmt.Sprintf(format, args...)}
}

// typedNode returns the node of a JSON type, or of any.
func typedNode(form schema.Form, at *place) *schema.Node {
	if form == schema.Any {
		return &schema.Node{Place: at}
	}
	return &schema.Node{Place: at, Types: []string{string(form)}}
}

// unite returns the simplest node that allows what any of the branches does.
func unite(at *place, branches []*schema.Node) *schema.Node {
	var kept []*schema.Node
	var literals *schema.Node
	hasBare := map[schema.Form]bool{}
	for _, branch := range flatten(branches) {
		switch form := branch.Form(); {
		case form == schema.Any:
			return branch
		case form == schema.Literals:
			// All literals stand together, where the first was written.
			if literals == nil {
				literals = &schema.Node{Place: at, Enum: schema.NewEnum()}
				kept = append(kept, literals)
			}
			for _, literal := range branch.Enum.Values {
				literals.Enum.Add(literal)
			}
		case !branch.IsBare():
			kept = append(kept, branch)
		case !hasBare[form]:
			hasBare[form] = true
			kept = append(kept, branch)
		}
	}
	switch {
	case len(kept) == 1:
		return kept[0]
	case len(kept) == 2 && literals != nil && hasBare[schema.Null]:
		literals.Enum.Add(jsontree.NewLiteral("null"))
		return literals
	}
	return &schema.Node{Place: at, AnyOf: &schema.Union{Written: kept}}
}

// flatten undoes what unite did to the branches that were unions themselves.
func flatten(branches []*schema.Node) []*schema.Node {
	var flat []*schema.Node
	for _, written := range branches {
		for _, branch := range written.Branches() {
			flat = append(flat, branch.SplitNull()...)
		}
	}
	return flat
}
