package plan

import (
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// This file puts questions to the standard validator. Each returns its errors, or nil.

// Ask judges v against all of n, within the budget. The first token of each
// error's InstanceLocation is not part of its path.
func (n *Node) Ask(v *jsontree.Value, budget *limit.Budget) []*jsonschema.ValidationError {
	token := strconv.FormatUint(n.plan.lastToken.Add(1), 36)
	n.plan.sessions.Store(token, &session{budget: budget})
	defer n.plan.sessions.Delete(token)
	return causes(n.schema.Validate([]any{token, v.Decoded()}))
}

// AskAlone judges a scalar, or an empty container, against a node that is neither opaque nor a union.
func (n *Node) AskAlone(v *jsontree.Value) []*jsonschema.ValidationError {
	ask := func() error { return n.own.Validate(v.Decoded()) }
	if n.Kinds&v.Kind == 0 && n.Enum == nil {
		return remembered(n, v.Kind, ask)
	}
	return causes(ask())
}

// remembered asks once a question whose answer holds nothing of the value. Callers only read the errors.
func remembered[Q jsontree.Kind | int](n *Node, question Q, ask func() error) []*jsonschema.ValidationError {
	answer, known := n.answers.Load(question)
	if !known {
		answer, _ = n.answers.LoadOrStore(question, causes(ask()))
	}
	return answer.([]*jsonschema.ValidationError)
}

// AskLength judges only the length of a list.
func (n *Node) AskLength(length int) []*jsonschema.ValidationError {
	rule := jsonschema.Schema{Location: n.own.Location, MinItems: n.own.MinItems, MaxItems: n.own.MaxItems}
	return causes(rule.Validate(make([]any, length)))
}

// AskMissing judges only the absence of the required field at a position.
func (n *Node) AskMissing(at int) []*jsonschema.ValidationError {
	return remembered(n, at, func() error {
		rule := jsonschema.Schema{Location: n.own.Location, Required: []string{n.Fields[at].Name}}
		return rule.Validate(map[string]any{})
	})
}

// AskUndeclared judges only the presence of an undeclared key.
func (n *Node) AskUndeclared(key string) []*jsonschema.ValidationError {
	rule := jsonschema.Schema{Location: n.own.Location, AdditionalProperties: !n.Closed}
	return causes(rule.Validate(map[string]any{key: nil}))
}

func causes(err error) []*jsonschema.ValidationError {
	if err == nil {
		return nil
	}
	return err.(*jsonschema.ValidationError).Causes //nolint:errorlint // the library returns this type, unwrapped
}
