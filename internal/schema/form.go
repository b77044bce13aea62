package schema

import "github.com/agentcast/agentcast/internal/jsontree"

// A Form is what a simple node stands for. A node is simple if it is just one of
// these, as those of a shape and of [Model.Simple] are. The forms of JSON types are their names.
type Form string

// The forms.
const (
	String    Form = "string"
	Number    Form = "number"
	Integer   Form = "integer"
	Boolean   Form = "boolean"
	Null      Form = "null"
	Array     Form = "array"
	Object    Form = "object"
	Any       Form = "any"
	Literals  Form = "enum"
	Choice    Form = "union"
	Reference Form = "reference"
)

// Form returns the form of a simple node.
func (n *Node) Form() Form {
	switch {
	case n.Ref != nil:
		return Reference
	case n.AnyOf != nil:
		return Choice
	case n.Enum != nil:
		return Literals
	case n.Types == nil:
		return Any
	}
	return Form(n.Types[0])
}

// IsBare reports whether one type name says all there is to say of n.
func (n *Node) IsBare() bool {
	hasOthers := n.Ref != nil || n.AllOf != nil || n.AnyOf != nil || n.OneOf != nil || n.hasConditions()
	hasRules := hasOthers || n.Enum != nil || n.Constrained() != 0 || n.Format != "" || n.Unmerged != nil
	hasWords := n.Title != "" || n.Description != "" || n.Default != nil
	return len(n.Types) == 1 && !n.Untyped && !hasRules && !hasWords
}

// Branches returns the branches of a simple node that is a choice, or else the node itself.
func (n *Node) Branches() []*Node {
	if n.AnyOf == nil {
		return []*Node{n}
	}
	return n.AnyOf.Written
}

// SplitNull returns literals that end in null as two nodes, the others and null. It returns any other node as it is.
func (n *Node) SplitNull() []*Node {
	if n.Enum == nil || len(n.Enum.Values) < 2 {
		return []*Node{n}
	}
	last := len(n.Enum.Values) - 1
	if n.Enum.Values[last].Kind != jsontree.Null {
		return []*Node{n}
	}
	others := *n
	others.Enum = NewEnum(n.Enum.Values[:last]...)
	return []*Node{&others, {Place: n.Place, Types: []string{string(Null)}}}
}
