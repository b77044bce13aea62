package plan

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

var (
	// namedSchemas are the keywords whose keys are names, not keywords.
	namedSchemas = []string{"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"}
	// listedSchemas are the keywords whose lists hold schemas.
	listedSchemas = []string{"allOf", "anyOf", "oneOf", "prefixItems", "items"}
	lengthLimits  = []string{"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains"}
)

// CheckSize holds a user's schema to the limits on nodes and nesting. Any
// object counts as a node, since a reference can make it one.
func CheckSize(schema *jsontree.Value) error {
	nodes := 0
	var visit func(v *jsontree.Value, depth int, holdsSchemas, isSchema bool) error
	visit = func(v *jsontree.Value, depth int, holdsSchemas, isSchema bool) error {
		if !holdsSchemas && (v.Kind == jsontree.Object || isSchema && v.Kind == jsontree.Boolean) {
			nodes++
		}
		switch {
		case nodes > limit.MaxSpecNodes:
			return limit.ErrSpecNodes
		case depth > limit.MaxSpecDepth && v.Kind&jsontree.Container != 0 && (isSchema || v.Kind == jsontree.Object || depth > limit.MaxSpecDepth+1):
			return limit.ErrSpecDepth
		}
		for _, kid := range v.Kids {
			holds := !holdsSchemas && (kid.Kind == jsontree.Object && slices.Contains(namedSchemas, kid.Key) ||
				kid.Kind == jsontree.Array && slices.Contains(listedSchemas, kid.Key))
			below := depth + 1
			if holds {
				below = depth
			}
			if err := visit(kid, below, holds, holdsSchemas); err != nil {
				return err
			}
		}
		return nil
	}
	return visit(schema, 0, false, true)
}

const (
	// maxPointerBytes bounds the library's memory, which holds the whole pointer of each node.
	maxPointerBytes = 8 << 20
	maxCompileCost  = 4 * int(time.Second/time.Microsecond)
)

// checkCost refuses the schemas within the size limits that the library would
// still compile too slowly, or wrongly.
func checkCost(schema *jsontree.Value) error {
	var pointerBytes, microseconds int
	var visit func(v *jsontree.Value, pointer int) (cost int)
	visit = func(v *jsontree.Value, pointer int) int {
		cost, containers, nested := 0, 0, 0
		switch v.Kind {
		case jsontree.Object, jsontree.Boolean:
			pointerBytes += pointer
		case jsontree.Number:
			cost = numberCost(v.Text) / 1000
			microseconds += cost
		}
		for _, kid := range v.Kids {
			own := visit(kid, pointer+len(kid.Key)+1)
			if cost += own; kid.Kind&jsontree.Container != 0 {
				containers, nested = containers+1, nested+own
			}
		}
		// Metaschemas want these lists unique, and the library may compare containers in pairs.
		if v.Kind == jsontree.Array && !slices.Contains(listedSchemas, v.Key) && v.Key != "examples" && v.Key != "default" {
			microseconds += containers * nested
		}
		return cost + 1
	}
	visit(schema, 0)
	if pointerBytes > maxPointerBytes || microseconds > maxCompileCost {
		return fmt.Errorf("%w: the schema is too costly to compile; shorten its keys, its numbers, or its enums of objects and lists", limit.Err)
	}
	return nil
}

// checkLengths refuses a length that the library would wrap around.
func checkLengths(schema *jsontree.Value) error {
	largest := jsontree.ParseDecimal(fmt.Sprint(math.MaxInt))
	for _, keyword := range lengthLimits {
		if v := schema.Get(keyword); v != nil && v.Kind == jsontree.Number && jsontree.ParseDecimal(v.Text).Compare(largest) > 0 {
			return fmt.Errorf("%w: %s may be at most %d", limit.Err, keyword, math.MaxInt)
		}
	}
	return nil
}

// numberCost estimates the nanoseconds of one exact operation on a number.
func numberCost(digits string) int {
	size := jsontree.ParseDecimal(digits).Size()
	return 400 + size*20 + size*size/200
}

// maxChain bounds a run of schemas that apply to one value, and so the library's stack.
const maxChain = 256

// checkChain refuses references that come back to a schema, or go on too far, without consuming input.
func checkChain(s *jsonschema.Schema, heights map[*jsonschema.Schema]int, depth int) error {
	const open = -1
	where := func() string { return jsontree.Cut(internalNames.Replace(s.Location), 200) }
	switch {
	case heights[s] == open:
		return fmt.Errorf("the references at %q form a cycle that consumes no input; put one inside properties or items", where())
	case depth+heights[s] > maxChain:
		return fmt.Errorf("%w: more than %d references and combinations lead through %q without consuming input", limit.Err, maxChain, where())
	case heights[s] > 0:
		return nil
	}
	heights[s] = open
	height := 0
	for _, sub := range slices.Concat(alwaysApplied(s), sometimesApplied(s), present(s.Not)) {
		if err := checkChain(sub, heights, depth+1); err != nil {
			return err
		}
		height = max(height, heights[sub])
	}
	heights[s] = height + 1
	return nil
}

// treeBytes estimates the memory that a schema's text holds, as our tree and as the library's.
func treeBytes(v *jsontree.Value) int {
	size := 200 + 2*len(v.Key) + 2*len(v.Text)
	if v.Kind == jsontree.Number {
		size += jsontree.ParseDecimal(v.Text).Size()
	}
	for _, kid := range v.Kids {
		size += treeBytes(kid)
	}
	return size
}
