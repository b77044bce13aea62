package compiler

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/check"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/judge"
	"github.com/agentcast/agentcast/internal/limit"
)

// constants are the values that have names, in JSON and in Python.
var constants = map[string]string{"true": "true", "false": "false", "null": "null", "none": "null"}

// defaultValue reads the value after "=": JSON, with either quote, bare keys and Python's constants.
func (p *typeParser) defaultValue(s scope) *jsontree.Value {
	p.hasDefaults = true
	switch c := p.peek(); {
	case p.startsQuoted():
		return jsontree.NewString(p.quoted())
	case c == '-' || chars.IsDigit(c):
		return jsontree.NewLiteral(p.number())
	case p.take("["):
		return p.defaultContainer(jsontree.NewArray(), "]", s)
	case p.take("{"):
		return p.defaultContainer(jsontree.NewObject(), "}", s)
	}
	name := p.nextName()
	value := p.useEnumMember(name, s)
	if constant := constants[strings.ToLower(name)]; constant != "" {
		value = jsontree.NewLiteral(constant)
	}
	if value == nil {
		p.failWith("unexpected "+p.ahead(), "a default is a value such as 1, 'text', true, null, [] or {}")
	}
	p.pos += len(name)
	return value
}

func (p *typeParser) defaultContainer(container *jsontree.Value, closer string, s scope) *jsontree.Value {
	p.enter()
	for more := p.peek() != closer[0]; more; more = p.takeComma(closer) {
		key := ""
		if container.Kind == jsontree.Object {
			key = p.key()
			p.expect(":", "after the key")
		}
		container.Kids = append(container.Kids, p.defaultValue(s).Named(key))
	}
	if container.Kind == jsontree.Object {
		container.Kids = jsontree.MergeKeys(container.Kids, nil)
	}
	p.leave(closer, "to close the default")
	return container
}

// checkDefaults refuses a default that its own type would refuse.
func (s *Shape) checkDefaults() error {
	err := s.findUnfitDefault()
	if _, isPlaced := errors.AsType[*Error](err); err != nil && !isPlaced {
		return &Error{Problem: err.Error()} // a limit
	}
	return err
}

func (s *Shape) findUnfitDefault() (err error) {
	defer limit.Catch(&err)
	exported, _, err := s.Schema(Draft2020)
	if err != nil {
		return err
	}
	compiled, err := judge.CompileGenerated(exported)
	if err != nil {
		return err
	}
	program := check.Compile(compiled)
	budget := limit.NewBudget(context.Background(), len(exported))
	for _, n := range program.Model.Nodes {
		if n.Default == nil || program.Fits(n.Set(), n.Default.String(), &budget) {
			continue
		}
		advice := "change one of the two"
		if n.Default.Kind == jsontree.Null {
			advice = `add "|null" to the type, or write "?" for a field that may be absent`
		}
		problem := fmt.Sprintf("the default %s does not fit the type; %s", short(n.Default.String()), advice)
		return &Error{Field: n.Place.String(), Problem: problem}
	}
	return nil
}
