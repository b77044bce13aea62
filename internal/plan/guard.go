package plan

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/pattern"
)

// The library takes no context, can take exponential time, and keeps every
// error. So each of its schemas is put behind a guard: an extension that spends
// the caller's budget and then runs the schema. An extension gets no state from
// the caller, so [Node.Ask] hides a token at the head of the value's location.

const (
	// visitCost and elementCost are in nanoseconds.
	visitCost, elementCost = 500, 60
	// maxKeptErrors bounds memory. Past it, failures are still found but not described.
	maxKeptErrors = 100_000
	// maxNesting bounds the stack, which schemas in place and the value's depth multiply.
	maxNesting = 20_000
)

// Undescribed stands for a failure that was found after too many others.
var Undescribed = &jsonschema.ValidationError{ErrorKind: &kind.Group{}}

// A session is the state of one question.
type session struct {
	budget        *limit.Budget
	kept, nesting int
}

type guard struct {
	node *Node
	// cost is what a visit takes beyond visitCost; numberCost, one with a number.
	cost, numberCost int
	// The guard checks two keywords itself. The library's propertyNames would
	// lose the token, and its uniqueItems is quadratic on some lists.
	names  *jsonschema.Schema
	unique bool
}

// installGuard moves a schema's keywords behind a guard, in place, since other schemas point to it.
func installGuard(n *Node) {
	own := *n.schema
	g := &guard{node: n, names: own.PropertyNames, unique: own.UniqueItems}
	own.PropertyNames, own.UniqueItems = nil, false
	g.cost = 20 * (len(own.Required) + len(own.Dependencies) + len(own.DependentRequired) + len(own.DependentSchemas))
	for _, keyword := range []string{"const", "enum", "dependentRequired", "dependencies"} {
		g.cost += comparisonCost(n.Written(keyword))
	}
	for _, keyword := range []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"} {
		g.numberCost += comparisonCost(n.Written(keyword))
	}

	// Reflection leaves the unexported fields, which resolve dynamic references.
	for field, value := range reflect.ValueOf(n.schema).Elem().Fields() {
		if field.IsExported() && !slices.Contains([]string{"DraftVersion", "Location", "RecursiveAnchor", "DynamicAnchor"}, field.Name) {
			value.SetZero()
		}
	}
	n.own, n.schema.Extensions = &own, []jsonschema.SchemaExt{g}
}

func comparisonCost(v *jsontree.Value) int {
	switch {
	case v == nil:
		return 0
	case v.Kind == jsontree.Number:
		return numberCost(v.Text)
	}
	cost := 20
	for _, kid := range v.Kids {
		cost += comparisonCost(kid)
	}
	return cost
}

func (g *guard) Validate(ctx *jsonschema.ValidatorContext, v any) {
	location := ctx.ValueLocation()
	if len(location) == 0 {
		question := v.([]any)
		ctx.AddErr(ctx.Validate(g.node.schema, question[1], []string{question[0].(string)}))
		return
	}
	stored, _ := g.node.plan.sessions.Load(location[0])
	s := stored.(*session)
	if s.nesting++; s.nesting > maxNesting {
		limit.Abort(limit.ErrWork)
	}
	g.spend(s.budget, v, len(location))
	keptBefore := s.kept
	err := ctx.Validate(g.node.own, v, nil)
	if err != nil { // each error holds a copy of its location
		s.budget.Spend(40 * len(location))
	}
	failed := g.checkOwnKeywords(ctx, v, s.budget)
	s.nesting--
	switch {
	case err == nil && !failed:
		s.kept = keptBefore
	case keptBefore > maxKeptErrors:
		s.kept = keptBefore
		ctx.AddErr(Undescribed)
	default:
		s.kept += 1 + (len(location)+g.node.Required)/8
		ctx.AddErr(err)
	}
}

func (g *guard) spend(budget *limit.Budget, v any, depth int) {
	n := g.node
	budget.Spend(visitCost + g.cost + 4*depth)
	switch v := v.(type) {
	case string:
		switch format := n.own.Format; {
		case format == nil:
			budget.Spend(len(v))
		case format.Name == "regex":
			budget.Spend(pattern.ParseCost(v))
		default:
			budget.Spend(20 * len(v))
		}
		if n.Pattern != nil {
			n.Pattern.Rehearse(v, budget)
		}
	case json.Number:
		switch {
		case n.Enum != nil:
			spendOnEnum(budget, numberCost(string(v))*len(n.Enum.Values))
		case n.Integer || g.numberCost > 0:
			budget.Spend(numberCost(string(v)) + g.numberCost)
		}
	case []any:
		budget.Spend(elementCost * len(v))
	case map[string]any:
		budget.Spend(elementCost * len(v))
		for _, keyPattern := range n.KeyPatterns {
			for key := range v {
				keyPattern.Rehearse(key, budget)
			}
		}
	}
	if n.Enum != nil && n.Kinds&jsontree.Container != 0 {
		spendOnEnum(budget, len(appendCanonical(nil, v, budget))*elementCost*len(n.Enum.Values))
	}
}

// spendOnEnum refuses beforehand a search that could not be stopped in time.
func spendOnEnum(budget *limit.Budget, cost int) {
	const longestSearch = 2_000_000_000
	if budget.Spend(cost); cost > longestSearch {
		limit.Abort(limit.ErrWork)
	}
}

func (g *guard) checkOwnKeywords(ctx *jsonschema.ValidatorContext, v any, budget *limit.Budget) (failed bool) {
	if object, ok := v.(map[string]any); ok && g.names != nil {
		for key := range object {
			if err := ctx.Validate(g.names, key, []string{key}); err != nil {
				failed = true
				if cause := err.(*jsonschema.ValidationError); cause == Undescribed { //nolint:errorlint // never wrapped
					ctx.AddErr(cause)
				} else {
					ctx.AddErrors([]*jsonschema.ValidationError{cause}, &kind.PropertyNames{Property: key})
				}
			}
		}
	}
	if items, ok := v.([]any); ok && g.unique {
		firstAt := make(map[string]int, len(items))
		for i, item := range items {
			canonical := string(appendCanonical(nil, item, budget))
			if first, seen := firstAt[canonical]; seen {
				ctx.AddError(&kind.UniqueItems{Duplicates: [2]int{first, i}})
				return true
			}
			firstAt[canonical] = i
		}
	}
	return failed
}

// appendCanonical appends a text that is the same for equal values, and only for them.
func appendCanonical(dst []byte, v any, budget *limit.Budget) []byte {
	budget.Spend(200)
	switch v := v.(type) {
	case string:
		budget.Spend(len(v))
		return jsontree.AppendQuoted(dst, v)
	case json.Number:
		return append(dst, jsontree.ParseDecimal(string(v)).String()...)
	case bool:
		return strconv.AppendBool(dst, v)
	case []any:
		dst = append(dst, '[')
		for _, item := range v {
			dst = append(appendCanonical(dst, item, budget), ',')
		}
		return append(dst, ']')
	case map[string]any:
		dst = append(dst, '{')
		for _, key := range slices.Sorted(maps.Keys(v)) {
			dst = append(appendCanonical(appendCanonical(dst, key, budget), v[key], budget), ',')
		}
		return append(dst, '}')
	}
	return append(dst, "null"...)
}
