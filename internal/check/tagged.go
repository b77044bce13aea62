package check

import (
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// A tagTable picks the branch of a union whose tag is a string.
type tagTable struct {
	union *schema.Union
	key   field
	tags  textTable
	// branches holds the one branch of each of tags, or nil if there are more.
	branches []*rule
}

func (p *Program) newTagTable(union *schema.Union) *tagTable {
	t := &tagTable{union: union, key: field{token: jsontree.NoToken}, tags: stringsOf(union.Tags)}
	t.key.standAlone(union.Tag)
	for _, tag := range t.tags.texts {
		t.branches = append(t.branches, p.onlyRule(union.Tagged(jsontree.String, tag)))
	}
	return t
}

func (p *Program) onlyRule(branches []*schema.Node) *rule {
	if len(branches) != 1 {
		return nil
	}
	return p.ruleOf(branches[0])
}

// tagged checks an object in one pass if its tag leaves one branch.
func (c *checker) tagged(r *rule, start, depth int) int {
	c.reread()
	branch := c.branchAt(r.tags, start, depth+1)
	if branch == nil {
		return c.combined(r, start, depth)
	}
	end := c.value(branch, start, depth)
	if end < 0 { // a later tag may have overruled this one
		return c.failed(start, depth+1, end)
	}
	return end
}

// branchAt returns the one branch that the first tag of the object at start picks, or nil.
func (c *checker) branchAt(t *tagTable, start, depth int) *rule {
	// The tag usually comes first.
	tag := jsontree.SkipSpace(c.text, start+1)
	if t.key.token.IsAt(c.text, tag) {
		tag = jsontree.SkipSpace(c.text, tag+len(t.key.key))
	} else {
		tag = c.seekMember(t.union.Tag, start, depth)
	}
	if chars.At(c.text, tag) == '"' {
		if p, end := jsontree.ScanPrint(c.text, tag); end > 0 {
			c.spendOnText(tag, end)
			if at := t.tags.find(c.text[tag+1:end-1], p); at >= 0 {
				return t.branches[at]
			}
		}
	}
	if tag < 0 {
		return nil
	}
	return c.onlyRule(c.taggedAt(t.union, tag))
}

// seekMember returns the offset of a key's first value in the object at start, or a negative number.
func (c *checker) seekMember(name string, start, depth int) int {
	i, more := jsontree.Enter(c.text, start, depth)
	for more {
		kept := len(c.unquoted)
		m := c.readKey(i)
		c.unquoted = c.unquoted[:kept]
		if m.value < 0 || m.key == name {
			return m.value
		}
		c.budget.Spend(elementCost)
		i, more = jsontree.Next(c.text, c.skip(m.value, depth), '}')
	}
	return -1
}
