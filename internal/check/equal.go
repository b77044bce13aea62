package check

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file compares whole values, for uniqueItems and for enums of lists and
// objects. A hash finds the values that may be equal, and those are compared.
// Its functions take well-formed text.

// seed keeps anyone from choosing values that share a hash. No verdict depends on it.
var seed = maphash.MakeSeed()

func hashText(text string) uint64 { return maphash.String(seed, text) }

func hashPair(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// hash returns a number that is the same for equal values, and the end of the value at i.
func (c *checker) hash(i, depth int) (sum uint64, end int) {
	c.budget.Spend(hashCost)
	switch kind := jsontree.KindAt(c.text, i); kind {
	case jsontree.Array, jsontree.Object:
		return c.hashContainer(kind, i, depth+1)
	default:
		kept := len(c.unquoted)
		text, end := c.scalarText(kind, i)
		if kind == jsontree.Number { // 1 equals 1.0
			c.unquoted = decimal.Parse(text).Append(c.unquoted)
			text = chars.View(c.unquoted[kept:])
		}
		sum = hashText(text) + uint64(kind)
		c.unquoted = c.unquoted[:kept]
		return sum, end
	}
}

// hashContainer remembers its work like a verdict, since each level of nested lists may have to be unique.
func (c *checker) hashContainer(kind jsontree.Kind, start, depth int) (sum uint64, end int) {
	if known, ok := c.hashes[start]; ok {
		return known.sum, known.end
	}
	before := c.budget.Spent()
	if kind == jsontree.Array {
		sum, end = c.hashArray(start, depth)
	} else {
		sum, end = c.hashObject(start, depth)
	}
	if c.remembers && c.budget.Spent()-before >= worthRemembering {
		if c.hashes == nil || len(c.hashes) == maxVerdicts {
			c.hashes = map[int]hashed{}
		}
		c.hashes[start] = hashed{sum, end}
	}
	return sum, end
}

func (c *checker) hashArray(start, depth int) (sum uint64, end int) {
	sum = uint64(jsontree.Array)
	i, more := jsontree.Enter(c.text, start, depth)
	for more {
		item, itemEnd := c.hash(i, depth)
		sum = hashPair(sum, item)
		i, more = jsontree.Next(c.text, itemEnd, ']')
	}
	return sum, i
}

func (c *checker) hashObject(start, depth int) (sum uint64, end int) {
	sum = uint64(jsontree.Object)
	keys := subject{first: len(c.members), keptUnquoted: len(c.unquoted)}
	i, more := jsontree.Enter(c.text, start, depth)
	for more {
		m := c.readKey(i)
		c.members = append(c.members, m)
		value, valueEnd := c.hash(m.value, depth)
		sum += hashPair(hashText(m.key), value) // in any order
		i, more = jsontree.Next(c.text, valueEnd, '}')
	}
	c.noticeRepeat(c.members[keys.first:])
	c.drop(&keys)
	return sum, i
}

// equals reports whether the value at i is v.
func (c *checker) equals(v *jsontree.Value, i, depth int) bool {
	c.budget.Spend(hashCost)
	s := c.subjectAt(i, depth)
	defer c.drop(&s)
	switch {
	case s.kind != v.Kind:
		return false
	case s.kind == jsontree.Object:
		return s.count == len(v.Kids) && !slices.ContainsFunc(v.Kids, func(kid *jsontree.Value) bool {
			position := c.findMember(&s, kid.Key)
			return position < 0 || !c.equals(kid, c.memberOf(&s, position).value, depth+1)
		})
	case s.kind == jsontree.Array:
		count := 0
		for position, item := range c.items(i, depth+1) {
			if position == len(v.Kids) || !c.equals(v.Kids[position], item, depth+1) {
				return false
			}
			count++
		}
		return count == len(v.Kids)
	}
	text, _ := c.scalarText(s.kind, i)
	return jsontree.Equal(v, &jsontree.Value{Kind: s.kind, Text: text})
}

// hashContainers returns the lists and objects of an enum by their hashes.
func hashContainers(enum *schema.Enum) map[uint64][]*jsontree.Value {
	if !enum.HasContainers() {
		return nil
	}
	c := checker{budget: new(limit.NewBudget(context.Background(), limit.MaxSpecBytes))}
	containers := map[uint64][]*jsontree.Value{}
	for _, value := range enum.Values {
		if value.Kind&jsontree.Container != 0 {
			c.text = value.String()
			sum, _ := c.hash(0, 0)
			containers[sum] = append(containers[sum], value)
		}
	}
	return containers
}

// isListed reports whether a list or an object is in the rule's enum, if it has one.
func (c *checker) isListed(r *rule, s *subject) bool {
	if r.enum == nil {
		return true
	}
	c.reread()
	sum, _ := c.hash(s.start, s.depth)
	return slices.ContainsFunc(r.containers[sum], func(v *jsontree.Value) bool { return c.equals(v, s.start, s.depth) })
}

// equalItems returns the positions of the first item that equals an earlier one, and of that one.
func (c *checker) equalItems(start, depth int) (first, second int, found bool) {
	c.reread()
	c.seenItems.reset()
	i, more := jsontree.Enter(c.text, start, depth)
	for position := 0; more; position++ {
		sum, end := c.hash(i, depth)
		isSame := func(earlier int) bool { return c.areEqual(earlier, i, depth) }
		if earlier, found := c.seenItems.add(sum, i, isSame); found {
			return c.positionOf(earlier, start, depth), position, true
		}
		i, more = jsontree.Next(c.text, end, ']')
	}
	return 0, 0, false
}

func (c *checker) areEqual(i, j, depth int) bool {
	one, other := c.text[i:c.skip(i, depth)], c.text[j:c.skip(j, depth)]
	return one == other || jsontree.Equal(c.tree(one), c.tree(other))
}

func (c *checker) positionOf(item, start, depth int) (position int) {
	for position, i := range c.items(start, depth) {
		if i == item {
			return position
		}
	}
	return -1
}

// tree returns the tree of a part of the text.
func (c *checker) tree(text string) *jsontree.Value {
	const treeCost = 20 // for each byte
	c.budget.Spend(treeCost * len(text))
	tree, err := jsontree.Parse(text)
	if err != nil {
		limit.Abort(err)
	}
	return tree
}
