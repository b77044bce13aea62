package extract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// A kinship says how near a failed attempt is to the answer that was asked for. It goes by layout and keys alone.
type kinship uint8

const (
	// incidental is brackets in a sentence.
	incidental kinship = iota
	unrelated
	template
	// related has some of the shape's keys.
	related
	// sameAnswer has at least half of them, or is broken and has any.
	sameAnswer
)

// keySearchCost is the steps that looking for one key charges for each byte.
const keySearchCost = 2

func (a *attempt) kinship() kinship {
	if a.isTemplate {
		return template
	}
	// The text is searched, not the tree, since broken JSON has none.
	span := a.span()
	hasBrace := strings.Contains(span, "{")
	keys := a.answerKeys()
	switch {
	case len(keys) == 0 && a.hasRootsKind() && (hasBrace || a.Presented): // a list or a map has no keys to go by
		return sameAnswer
	case len(keys) > 0 && hasBrace:
		a.budget.Spend((treeCost + keySearchCost*len(keys)) * len(span))
		found := countKeys(chars.FoldKey(span), keys)
		hasMost := 2*found >= len(keys) && !hasKeysOnlyBelow(a.aligned, keys)
		switch {
		case found == 0:
		case hasMost, a.isBroken():
			return sameAnswer
		default:
			return related
		}
	}
	looksLikeObject := hasBrace && strings.ContainsAny(span, `"'`)
	if a.Presented || looksLikeObject {
		return unrelated
	}
	return incidental
}

// hasKeysOnlyBelow reports whether v is an object of several members, none of which has one of the keys.
func hasKeysOnlyBelow(v *jsontree.Value, keys []string) bool {
	if v == nil || v.Kind != jsontree.Object || len(v.Kids) < 2 {
		return false
	}
	return !slices.ContainsFunc(v.Kids, func(member *jsontree.Value) bool { return slices.Contains(keys, chars.FoldKey(member.Key)) })
}

func countKeys(text string, keys []string) (count int) {
	for _, key := range keys {
		if hasKey(text, key) {
			count++
		}
	}
	return count
}

// hasKey reports whether the key stands in the text as a word before a colon, or before a mark that is mistaken for one.
func hasKey(text, key string) bool {
	for key != "" {
		before, after, found := strings.Cut(text, key)
		if !found {
			break
		}
		startsWord := before == "" || !unicode.IsLetter(rune(before[len(before)-1]))
		mark, _ := utf8.DecodeRuneInString(strings.TrimLeft(after[:min(len(after), len(`”：`))], `"'”`))
		if startsWord && strings.ContainsRune(":：=;", mark) {
			return true
		}
		text = after
	}
	return false
}

// hasRootsKind reports whether an attempt is of the root's kind, with an element of the right kind if it has any.
func (a *attempt) hasRootsKind() bool {
	kind := jsontree.KindAt(a.text, a.start)
	if a.root.Kinds()&kind == 0 {
		return false
	}
	element := a.root.Rest()
	if kind == jsontree.Object {
		element = a.root.Extra()
	}
	if a.aligned == nil || element == nil {
		return true
	}
	return slices.ContainsFunc(a.aligned.Kids, func(kid *jsontree.Value) bool { return element.Kinds()&kid.Kind != 0 })
}
