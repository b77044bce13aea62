package extract

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/calltext"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/extract/internal/words"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file recognises strings that would validate but only stand for data.

// maxPlaceholder is the size of the longest string that can be a placeholder or the name of a type.
const maxPlaceholder = 200

// isPlaceholder reports whether a string only stands for data: an ellipsis, a blank,
// a request to fill it in, or in a list a remark such as "48 more rows".
func isPlaceholder(text string, inList bool) bool {
	if len(text) < len("...") || len(text) > maxPlaceholder {
		return false
	}
	bare := strings.Trim(text, " ()[]<>{}")
	isBlank := strings.HasPrefix(bare, "___") && strings.Trim(bare, "_") == ""
	switch {
	case bare == "...", bare == "…", isBlank:
		return true
	case isBracketed(text), strings.HasSuffix(text, "_HERE"):
		if said := words.In(bare); said.Any(words.FillIn) && !said.Any(words.Caption) {
			return true
		}
	}
	if !inList {
		return false
	}
	trailsOff := strings.HasPrefix(bare, "...") || strings.HasPrefix(bare, "…") || strings.HasSuffix(bare, "...")
	if trailsOff && strings.Contains(bare, " ") {
		return words.In(bare).Any(words.LeftOut)
	}
	// The test of the list's words is too slow for every item.
	mayBeRest := bare == "etc." || strings.Contains(bare, " more")
	return mayBeRest && words.RestOfList.Has(bare)
}

// isBracketed reports whether a text is one thing in brackets.
func isBracketed(text string) bool {
	if text == "" || strings.IndexByte("<[{", text[0]) < 0 {
		return false
	}
	inside := strings.Trim(text, "<>[]{}")
	return inside != "" && len(inside) <= len(text)-2 && !strings.ContainsAny(inside, `<>[]{}="/@!`)
}

// placeholderIn returns the refusal for a string of v that stands for data, or nil.
func placeholderIn(t *target, v *jsontree.Value) *Refusal {
	if t.allowPlaceholders {
		return nil
	}
	path, leaf := findPlaceholder(t, t.root, v, false)
	switch {
	case leaf == nil:
		return nil
	case calltext.EndsInLeakedTag(leaf):
		return &Refusal{Reason: Syntax, Message: path.Subject() + " ends with a closing tag of a tool call; give its text alone"}
	case hasQuoteToken(leaf.Text):
		return &Refusal{Reason: Syntax, Message: path.Subject() + " holds the token " + lenient.QuoteToken + "; put text in plain double quotes alone"}
	}
	return placeholder("in " + path.Subject())
}

func hasQuoteToken(text string) bool {
	return strings.HasPrefix(text, lenient.QuoteToken) || strings.HasSuffix(text, lenient.QuoteToken)
}

// findPlaceholder returns the first placeholder or leaked token that no enum lists, with its path; or nil.
func findPlaceholder(t *target, n schema.Set, v *jsontree.Value, inList bool) (jsontree.Path, *jsontree.Value) {
	isSuspect := func(leaf *jsontree.Value, inList bool) bool {
		return leaf.Kind == jsontree.String && (isPlaceholder(leaf.Text, inList) || hasQuoteToken(leaf.Text) || calltext.EndsInLeakedTag(leaf))
	}
	if isSuspect(v, inList) && !n.Narrow(v).Lists(v) {
		return nil, v
	}
	n = n.Narrow(v)
	inList = v.Kind == jsontree.Array
	for i, kid := range v.Kids {
		if len(kid.Kids) == 0 && !isSuspect(kid, inList) {
			continue
		}
		if path, leaf := findPlaceholder(t, n.Kid(v, i, t.budget), kid, inList); leaf != nil {
			return slices.Insert(path, 0, v.Step(i)), leaf
		}
	}
	return nil, nil
}

func placeholder(where string) *Refusal {
	return &Refusal{Reason: NotAnAnswer, Message: "a placeholder stands for data " + where + "; write out every item and value in full"}
}
