package extract

import (
	"strings"
	"unicode/utf8"

	"github.com/agentcast/agentcast/extract/internal/calltext"
	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/internal/limit"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file is the quick way for valid JSON that needs nothing: it is checked and copied, without a tree.
// It declines wherever a repair or an objection could apply, and a test holds it equal to the full way.

// takesQuickWay is unset only by that test.
var takesQuickWay = true

// cleanReply returns the result for a reply that is nothing but a clean object or list, bare or in a fence.
func cleanReply(t *target, text string) (_ Result, isClean bool) {
	text, source := strings.TrimSpace(text), Whole
	if fenced, closes := strings.CutSuffix(text, "```"); closes {
		if body, ok := strings.CutPrefix(fenced, "```json\n"); ok {
			text, source = strings.TrimSpace(body), FencedJSON
		} else if body, ok := strings.CutPrefix(fenced, "```\n"); ok {
			text, source = strings.TrimSpace(body), FencedPlain
		}
	}
	value := clean(t, text)
	return Result{Value: value, Source: source, Repairs: []Repair{}}, value != nil
}

// mayBeClean reports whether a candidate is JSON amid prose, in a place that casts no doubt on it.
func (c *candidate) mayBeClean() bool {
	wasTried := len(c.text)-c.size() <= len("```json\n\n```") // by cleanReply
	if !c.isJSON || wasTried || !c.Presented {
		return false
	}
	// In a call or after a name, it may be only one field of the answer.
	mayBePart := c.Role > reply.Answer || c.Label() != "" || c.IsOneArgument()
	return !mayBePart
}

// growTree gives a clean attempt the tree that comparing it needs. The attempt may be nil.
func (a *attempt) growTree() {
	if a == nil || !a.fits || a.aligned != nil {
		return
	}
	a.budget.Spend(treeCost * a.size())
	if a.read(); a.isBroken() { // it has too many values
		limit.Abort(a.Failure.Limit)
	}
	a.aligned = a.Value
}

// fitsPlainly reports whether a text is one object or list that fits, and has no key or number that a repair or an objection could apply to.
func fitsPlainly(t *target, text string) (isPlain, lacksField bool) {
	isContainer := jsontree.KindAt(text, 0)&jsontree.Container != 0 && text[len(text)-1] == jsontree.CloserOf(text[0])
	changesCleanValues := t.fillDefaults || t.rules.Strict
	if !takesQuickWay || !isContainer || changesCleanValues || !utf8.ValidString(text) {
		return false, false
	}
	return t.program.FitsPlainly(text, t.budget)
}

// areCleanArguments reports whether a call's arguments can be taken as they are written. No string in them is a placeholder.
func areCleanArguments(t *target, text string) bool {
	isPlain, lacksField := fitsPlainly(t, text)
	holds := func(c byte) bool { return strings.IndexByte(text, c) >= 0 }
	mayHaveOtherReading := holds('\\') || lacksField && (holds('\'') || holds('<'))
	if !isPlain || !mayHaveOtherReading {
		return isPlain
	}
	for s := range jsontree.Strings(text) {
		if !readsAsJSON(s) {
			return false
		}
		if !lacksField { // so no string has swallowed one
			continue
		}
		if body, _ := searchable(s); calltext.MayHaveSwallowed(body, s.Key) {
			return false
		}
	}
	return true
}

func readsAsJSON(s jsontree.StringAt) bool {
	return !s.IsEscaped || !s.IsKey && lenient.ReadsAsJSON(s.Body(), s.Key)
}

// searchable returns a string's text, and whether a cast writes that in another way.
// A long one is no placeholder, so its short escapes may be left in.
func searchable(s jsontree.StringAt) (text string, isRespelled bool) {
	text = s.Body()
	isRespelled = s.IsEscaped && (strings.Contains(text, `\u`) || strings.Contains(text, `\/`))
	if isRespelled || s.IsEscaped && len(text) <= 2*maxPlaceholder {
		text = jsontree.Unquote(s.Quoted)
	}
	return text, isRespelled
}

// clean returns a text as a cast would, if it is one object or list that fits as it is; or nil.
func clean(t *target, text string) []byte {
	if isPlain, _ := fitsPlainly(t, text); !isPlain {
		return nil
	}
	c := copier{target: t, out: make([]byte, 0, len(text)), holdsData: t.allowPlaceholders}
	from := 0
	for s := range jsontree.Strings(text) {
		c.between(text[from:s.Offset])
		if !c.string(s) {
			return nil
		}
		from = s.Offset + len(s.Quoted)
	}
	if c.between(text[from:]); c.mayBeTemplate && !c.holdsData {
		return nil
	}
	return c.out
}

// A copier writes JSON compactly.
type copier struct {
	*target
	out []byte
	// holdsData is set once a leaf shows that the value is no echo, which only one that mayBeTemplate can be.
	holdsData, mayBeTemplate bool
}

// between copies what stands between two strings.
func (c *copier) between(text string) {
	for i := range len(text) {
		if text[i] > ' ' {
			c.out = append(c.out, text[i])
		}
		c.holdsData = c.holdsData || '1' <= text[i] && text[i] <= '9'
	}
}

// string copies a key or a value, or returns false to decline.
func (c *copier) string(s jsontree.StringAt) bool {
	if s.IsKey {
		c.out = append(c.out, s.Quoted...)
		return !s.IsEscaped && s.Quoted[1] != '$' // the search for an echo passes over keys such as $schema
	}
	text, isRespelled := searchable(s)
	if isRespelled {
		c.out = jsontree.AppendQuoted(c.out, text)
	} else {
		c.out = append(c.out, s.Quoted...)
	}
	c.holdsData = c.holdsData || len(text) > maxPlaceholder
	c.mayBeTemplate = c.mayBeTemplate || !c.holdsData && (isBracketed(text) || mayNameType(text))
	mayHaveLeaked := calltext.MayHaveSwallowed(text, s.Key) || strings.Contains(text, "<|")
	mayStandForData := !c.allowPlaceholders && isPlaceholder(text, s.Key == "")
	return !mayHaveLeaked && !mayStandForData && readsAsJSON(s)
}
