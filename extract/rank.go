package extract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// A rank says how surely a failed attempt was meant as the answer.
type rank uint8

const (
	incidental rank = iota // brackets in a sentence
	unrelated
	template
	related  // has some of the shape's keys
	intended // has most of them
)

func (k *caster) rank(a *attempt) rank {
	if a.isTemplate {
		return template
	}
	span := k.text[a.start:a.end]
	isBrace := strings.Contains(span, "{")
	if keys := k.answerKeys(); len(keys) > 0 && isBrace {
		k.budget.Spend(len(keys) * (50 + len(span)))
		folded, found := align.FoldKey(span), 0
		for _, key := range keys {
			if mentionsKey(folded, key) {
				found++
			}
		}
		if found > 0 {
			return related + rank(min(2*found/(len(keys)+1), 1))
		}
	} else if len(keys) == 0 && k.hasRootsKind(a) && (isBrace || isSetApart(a.candidate, k.text)) {
		return intended
	}
	if isBrace && strings.ContainsAny(span, `"'`) || isSetApart(a.candidate, k.text) {
		return unrelated
	}
	return incidental
}

func mentionsKey(text, key string) bool {
	for rest := text; key != ""; {
		at := strings.Index(rest, key)
		if at < 0 {
			break
		}
		startsWord := at == 0 || !unicode.IsLetter(rune(rest[at-1]))
		if rest = rest[at+len(key):]; startsWord && strings.HasPrefix(strings.TrimLeft(rest[:min(len(rest), 4)], `"'”`), ":") {
			return true
		}
	}
	return false
}

// hasRootsKind reports whether an attempt is a container of the root's kind, with an element of the right kind.
func (k *caster) hasRootsKind(a *attempt) bool {
	if k.root.Kinds()&jsontree.KindAt(k.text, a.start) == 0 {
		return false
	}
	element := k.root.Rest()
	if k.text[a.start] == '{' {
		element = k.root.Extra()
	}
	return a.aligned == nil || element == nil ||
		slices.ContainsFunc(a.aligned.Kids, func(kid *jsontree.Value) bool { return element.Kinds()&kid.Kind != 0 })
}

// answerKeys returns, folded, the keys that mark an object as an answer or as one of its items.
func (k *caster) answerKeys() []string {
	const enough = 32
	if k.keys != nil {
		return k.keys
	}
	nodes := k.root.Possible()
	if k.root.Rest() != nil {
		nodes = k.root.Rest().Possible()
	}
	k.keys = []string{}
	for _, n := range nodes {
		hasRequired := slices.ContainsFunc(n.Fields, func(f schema.Field) bool { return f.Required })
		for _, f := range n.Fields {
			if key := align.FoldKey(f.Name); (f.Required || !hasRequired) && len(k.keys) < enough && !slices.Contains(k.keys, key) {
				k.keys = append(k.keys, key)
			}
		}
	}
	return k.keys
}
