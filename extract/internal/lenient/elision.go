package lenient

import (
	"strings"

	"github.com/agentcast/agentcast/extract/internal/words"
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

// failPlaceholder fails, and reports that it did, if an ellipsis, a blank or a <slot> is next.
func (p *parser) failPlaceholder() bool {
	isSlot := p.at() == '<' && !endMarkAt(p.text, p.pos) && !stringAhead(p.text, p.pos) && strings.Contains(lineAt(p.text, p.pos), ">")
	if !isSlot && !ellipsisAt(p.text, p.pos) && !strings.HasPrefix(p.text[p.pos:], "___") {
		return false
	}
	p.failAt(p.pos, p.pos, Placeholder, "")
	return true
}
