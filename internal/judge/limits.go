package judge

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

var lengthLimits = []string{"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains"}

// countNodes holds a user's schema to the limits on nodes and nesting. Any
// object counts as a node, since a reference can make it one.
func countNodes(schema *jsontree.Value) (nodes int, err error) {
	// A holder, such as the value of properties, is neither a node nor a level.
	var visit func(v *jsontree.Value, depth int, isHolder, isSchema bool) error
	visit = func(v *jsontree.Value, depth int, isHolder, isSchema bool) error {
		isNode := v.Kind == jsontree.Object || isSchema && v.Kind == jsontree.Boolean
		if isNode && !isHolder {
			nodes++
		}
		if nodes > limit.MaxSpecNodes {
			return limit.ErrSpecNodes
		}
		deepest := limit.MaxSpecDepth
		if v.Kind == jsontree.Array && !isSchema { // the deepest schema may still have a list, such as required
			deepest++
		}
		if depth > deepest && v.Kind&jsontree.Container != 0 {
			return limit.ErrSpecDepth
		}
		for _, kid := range v.Kids {
			kidIsHolder := !isHolder && holdsSchemas(kid)
			below := depth + 1
			if kidIsHolder {
				below = depth
			}
			if err := visit(kid, below, kidIsHolder, isHolder); err != nil {
				return err
			}
		}
		return nil
	}
	err = visit(schema, 0, false, true)
	return nodes, err
}

const (
	// maxPointerBytes bounds the library's memory, which holds the whole pointer of each node.
	maxPointerBytes = 8 << 20
	maxCompileCost  = 4 * int(time.Second/time.Microsecond)
)

// A compileCost estimates what the library needs to compile some documents.
type compileCost struct{ pointerBytes, microseconds int }

// add refuses a schema within the size limits that the library would still compile too slowly.
func (c *compileCost) add(schema *jsontree.Value) error {
	var visit func(v *jsontree.Value, pointer int) (cost int)
	visit = func(v *jsontree.Value, pointer int) int {
		cost, containers, nested := 0, 0, 0
		switch v.Kind {
		case jsontree.Object, jsontree.Boolean:
			c.pointerBytes += pointer
		case jsontree.Number:
			cost = numberCost(v.Text) / 1000
			c.microseconds += cost
		}
		for _, kid := range v.Kids {
			own := visit(kid, pointer+len(kid.Key)+1)
			cost += own
			if kid.Kind&jsontree.Container != 0 {
				containers++
				nested += own
			}
		}
		// Metaschemas want these lists unique, and the library may compare containers in pairs.
		mayRepeat := slices.Contains(listedSchemas, v.Key) || v.Key == "examples" || v.Key == "default"
		if v.Kind == jsontree.Array && !mayRepeat {
			c.microseconds += containers * nested
		}
		return cost + 1
	}
	visit(schema, 0)
	if c.pointerBytes > maxPointerBytes || c.microseconds > maxCompileCost {
		return fmt.Errorf("%w: the schema is too costly to compile; shorten its keys, its numbers, or its enums of objects and lists", limit.Err)
	}
	return nil
}

// checkLengths refuses a length that the library would wrap around.
func checkLengths(schema *jsontree.Value) error {
	largest := decimal.Parse(fmt.Sprint(math.MaxInt))
	for _, keyword := range lengthLimits {
		if v := schema.Get(keyword); v != nil && v.Kind == jsontree.Number && decimal.Parse(v.Text).Compare(largest) > 0 {
			return fmt.Errorf("%w: %s may be at most %d", limit.Err, keyword, math.MaxInt)
		}
	}
	return nil
}

// numberCost estimates the steps of one exact operation on a number.
func numberCost(digits string) int {
	size := decimal.Parse(digits).Size()
	return 400 + size*20 + size*size/200
}

// treeBytes estimates the memory that a schema's text holds, as our tree and as the library's.
func treeBytes(v *jsontree.Value) int {
	size := 200 + 2*len(v.Key) + 2*len(v.Text)
	if v.Kind == jsontree.Number {
		size += decimal.Parse(v.Text).Size()
	}
	for _, kid := range v.Kids {
		size += treeBytes(kid)
	}
	return size
}
