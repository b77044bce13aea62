package lenient

import (
	"strings"

	"github.com/agentcast/agentcast/extract/internal/words"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file recognises what stands in the place of data.

func ellipsisAt(text string, i int) bool {
	return strings.HasPrefix(text[i:], "...") || strings.HasPrefix(text[i:], "…")
}

// admitsOmission reports whether a remark says that data was left out, as "48 more rows" does.
func admitsOmission(remark string) bool {
	const longest = 200
	said := words.In(remark[:min(len(remark), longest)])
	return said.Any(words.LeftOut) && !said.Any(words.NothingLeftOut)
}

// standsForData reports whether a comment takes the place of data.
func standsForData(comment string) bool {
	comment = strings.Trim(comment, " \t\r\n()[]*")
	return ellipsisAt(comment, 0) || admitsOmission(comment)
}

// atPlaceholder reports whether an ellipsis, a blank or a <slot> is next.
func (p *parser) atPlaceholder() bool {
	if p.at() != '<' {
		return ellipsisAt(p.text, p.pos) || strings.HasPrefix(p.text[p.pos:], "___")
	}
	isToken := endMarkAt(p.text, p.pos) || stringAhead(p.text, p.pos)
	return !isToken && strings.Contains(lineAt(p.text, p.pos), ">")
}

func (p *parser) failPlaceholder() *jsontree.Value { return p.failAt(p.pos, p.pos, Placeholder, "") }
