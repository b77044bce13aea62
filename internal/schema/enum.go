package schema

import (
	"slices"

	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// An Enum is a set of values, in their author's order. The zero value is empty.
type Enum struct {
	Values []*jsontree.Value

	kinds jsontree.Kind
	exact []decimal.Decimal // of the first few values
	// texts and others hold positions from 1. Others has numbers as written and in canonical form, true, false and null.
	texts, others map[string]int
}

// fewValues is the size up to which searching an enum beats hashing.
const fewValues = 8

// NewEnum returns the set of the values.
func NewEnum(values ...*jsontree.Value) *Enum {
	e := &Enum{}
	for _, value := range values {
		e.Add(value)
	}
	return e
}

// Add adds a value. A scalar that is there already is left out.
func (e *Enum) Add(value *jsontree.Value) {
	if e.Find(value.Kind, value.Text) >= 0 {
		return
	}
	e.Values = append(e.Values, value)
	e.kinds |= value.Kind
	switch count := len(e.Values); {
	case count <= fewValues:
		var exact decimal.Decimal
		if value.Kind == jsontree.Number {
			exact = decimal.Parse(value.Text)
		}
		e.exact = append(e.exact, exact)
	case count == fewValues+1:
		e.texts, e.others = map[string]int{}, map[string]int{}
		for at := range e.Values {
			e.index(at)
		}
	default:
		e.index(count - 1)
	}
}

func (e *Enum) index(at int) {
	switch value := e.Values[at]; value.Kind {
	case jsontree.String:
		e.texts[value.Text] = at + 1
	case jsontree.Number:
		e.others[value.Text] = at + 1
		e.others[decimal.Parse(value.Text).String()] = at + 1
	case jsontree.Boolean, jsontree.Null:
		e.others[value.Text] = at + 1
	}
}

// Find returns the position of a scalar among the values, or -1. It finds no list or object.
func (e *Enum) Find(kind jsontree.Kind, text string) int {
	switch {
	case kind&e.kinds&^jsontree.Container == 0:
		return -1
	case e.texts == nil:
		return e.search(kind, text)
	case kind == jsontree.String:
		return e.texts[text] - 1
	}
	if at := e.others[text]; at > 0 || kind != jsontree.Number {
		return at - 1
	}
	var canonical [64]byte
	return e.others[string(decimal.Parse(text).Append(canonical[:0]))] - 1
}

func (e *Enum) search(kind jsontree.Kind, text string) int {
	for i, value := range e.Values {
		if value.Kind == kind && value.Text == text {
			return i
		}
	}
	if kind != jsontree.Number {
		return -1
	}
	// The number may be written in another way, as 1.0 is.
	number := decimal.Parse(text)
	for i, value := range e.Values {
		if value.Kind == kind && e.exact[i].Compare(number) == 0 {
			return i
		}
	}
	return -1
}

// Has reports whether a value of any kind is in the set.
func (e *Enum) Has(v *jsontree.Value) bool {
	if v.Kind&jsontree.Container == 0 {
		return e.Find(v.Kind, v.Text) >= 0
	}
	return slices.ContainsFunc(e.Values, func(value *jsontree.Value) bool { return jsontree.Equal(value, v) })
}

// HasContainers reports whether a list or an object is among the values.
func (e *Enum) HasContainers() bool { return e.kinds&jsontree.Container != 0 }
