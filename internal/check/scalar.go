package check

import (
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/formats"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// unquote returns the text and the end of the string at i. A text that differs
// from its bytes is pushed onto c.unquoted, and the caller pops it.
func (c *checker) unquote(i int) (text string, end int) {
	end = jsontree.ScanPlain(c.text, i)
	if end > 0 {
		c.spendOnText(i, end)
		return c.text[i+1 : end-1], end
	}
	return c.unquoteAny(i)
}

func (c *checker) unquoteAny(i int) (text string, end int) {
	end, escaped := jsontree.ScanString(c.text, i)
	c.budget.Spend(reached(end) - i)
	if end < 0 {
		return "", end
	}
	if body := c.text[i+1 : end-1]; !escaped && utf8.ValidString(body) {
		return body, end
	}
	kept := len(c.unquoted)
	c.unquoted = jsontree.AppendUnquoted(c.unquoted, c.text[i:end])
	return chars.View(c.unquoted[kept:]), end
}

// scalarText is [checker.unquote] for any scalar.
func (c *checker) scalarText(kind jsontree.Kind, i int) (text string, end int) {
	if kind == jsontree.String {
		return c.unquote(i)
	}
	end = jsontree.Skip(c.text, i, 0)
	if end < 0 {
		return "", end
	}
	return c.text[i:end], end
}

func stringsOf(enum *schema.Enum) textTable {
	var texts []string
	for _, value := range enum.Values {
		if value.Kind == jsontree.String {
			texts = append(texts, value.Text)
		}
	}
	return newTextTable(texts)
}

func (c *checker) listedString(r *rule, i int) int {
	p, end := jsontree.ScanPrint(c.text, i)
	if end == 0 {
		return c.string(r, i)
	}
	c.spendOnText(i, end)
	if r.strings.find(c.text[i+1:end-1], p) < 0 {
		return ^end
	}
	return end
}

// sizedString checks a string that need only have a length. It need not be unquoted if its size settles that.
func (c *checker) sizedString(r *rule, i int) int {
	end := c.skipString(i)
	size, length := end-i-len(`""`), r.node.Length
	// Any byte is part of a character, and no character takes less than one.
	isSure := min(size, 1) >= length.Min && (!length.HasMax || size <= length.Max)
	if end < 0 || isSure {
		return end
	}
	return c.string(r, i)
}

func (c *checker) string(r *rule, i int) int {
	if end := jsontree.ScanPlain(c.text, i); end > 0 {
		c.spendOnText(i, end)
		if c.stringFaults(r, c.text[i+1:end-1]) > 0 {
			return ^end
		}
		return end
	}
	kept := len(c.unquoted)
	text, end := c.unquoteAny(i)
	if end >= 0 && c.stringFaults(r, text) > 0 {
		end = ^end
	}
	c.unquoted = c.unquoted[:kept]
	return end
}

// stringFaults counts as the standard validator does: a wrong enum or format hides the rest.
func (c *checker) stringFaults(r *rule, text string) (faults int) {
	n := r.node
	if r.enum != nil && r.enum.Find(jsontree.String, text) < 0 {
		return 1
	}
	if n.FormatCheck != nil && !c.hasFormat(r, text) {
		return 1
	}
	// A character takes one to four bytes, which often settles the length.
	mayBeLong := n.Length.HasMax && len(text) > n.Length.Max
	mayBeShort := (len(text)+utf8.UTFMax-1)/utf8.UTFMax < n.Length.Min
	if mayBeLong || mayBeShort {
		c.budget.Spend(len(text))
		faults = n.Length.Faults(utf8.RuneCountInString(text))
	}
	if n.Pattern != nil && !n.Pattern.Matches(text, c.budget) {
		faults++
	}
	return faults
}

func (c *checker) hasFormat(r *rule, text string) bool {
	format := r.node.FormatCheck
	if format == nil || format.Accepts(text, c.formats, c.budget) {
		return true
	}
	if c.formats == formats.Strict && !c.metLooseFormat {
		c.metLooseFormat = format.Accepts(text, formats.Loose, c.budget)
	}
	return false
}

func (c *checker) literal(r *rule, i int) int {
	end := jsontree.ScanLiteral(c.text, i)
	if end >= 0 && r.enum != nil && r.enum.Find(jsontree.KindAt(c.text, i), c.text[i:end]) < 0 {
		return ^end
	}
	return end
}
