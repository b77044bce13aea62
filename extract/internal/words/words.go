// Package words holds every list of words that casting knows, and finds their
// phrases in text. A word may veto a value, or mark a correction; it never
// picks between two. So a phrase that is missing here costs at most a veto.
package words

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A List names one list of phrases. Lists are bits, so that a List can also hold a set of them.
type List uint64

// Any reports whether the two sets have a list in common.
func (l List) Any(of List) bool { return l&of != 0 }

// A phrase is the words after the first, under which the index holds it.
type phrase struct {
	rest []string
	list List
	// opens and closes tie the phrase to the start and the end of the text.
	opens, closes bool
	// inOwnVoice is set if only the words of [Lead] may come before it.
	inOwnVoice bool
}

// index is built on first use, to keep the start quick.
var index = sync.OnceValue(func() map[string][]phrase { return indexOf(All) })

func indexOf(lists List) map[string][]phrase {
	byFirstWord := map[string][]phrase{}
	for list, phrases := range table() {
		if !lists.Any(list) {
			continue
		}
		for text := range strings.SplitSeq(phrases, "|") {
			parts := Split(nil, text)
			byFirstWord[parts[0]] = append(byFirstWord[parts[0]], phrase{
				rest:       parts[1:],
				list:       list,
				opens:      strings.HasPrefix(text, "^"),
				closes:     strings.HasSuffix(text, "$"),
				inOwnVoice: strings.HasPrefix(text, ownVoice),
			})
		}
	}
	return byFirstWord
}

// Without empties some lists until restore is called. It lets a test hold casting
// to the package's rule, and must not run beside any other use of the package.
func Without(lists List) (restore func()) {
	whole, reduced := index, indexOf(All&^lists)
	index = func() map[string][]phrase { return reduced }
	return func() { index = whole }
}

// anyNumber is the word that every run of digits becomes.
const anyNumber = "0"

// Split appends the words of a text, in lower case. Where a script has no
// spaces, or joins endings to its words, each character counts as a word.
func Split(words []string, text string) []string {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r < '0': // space and most punctuation
		case '0' <= r && r <= '9':
			size = len(text[i:]) - len(strings.TrimLeft(text[i:], "0123456789"))
			words = append(words, anyNumber)
		case standsAlone(r):
			words = append(words, text[i:i+size])
		case unicode.IsLetter(r):
			size = wordSize(text[i:])
			words = append(words, lower(text[i:i+size]))
		}
		i += size
	}
	return words
}

func standsAlone(r rune) bool {
	const first = 'ᄀ'
	return r >= first && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

func wordSize(text string) int {
	for i, r := range text {
		switch {
		case 'a' <= r && r <= 'z':
		case r == '\'' || r == '’':
			next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):])
			if !unicode.IsLetter(next) {
				return i
			}
		case r == ' ', standsAlone(r), !unicode.IsLetter(r) && !unicode.IsMark(r):
			return i
		}
	}
	return len(text)
}

func lower(word string) string {
	for i := range len(word) {
		if word[i] < 'a' || word[i] > 'z' {
			return strings.ReplaceAll(strings.ToLower(word), "’", "'")
		}
	}
	return word
}

// matchesAt reports whether the phrase goes on from its first word, which is at i.
func (p *phrase) matchesAt(words []string, i int) bool {
	end := i + 1 + len(p.rest)
	startsLate := p.opens && i > 0
	endsEarly := p.closes && end < len(words)
	if end > len(words) || startsLate || endsEarly {
		return false
	}
	for j, word := range p.rest {
		if word != anyWord && word != words[i+1+j] {
			return false
		}
	}
	return true
}

// usualWords is how many words a text can have before splitting it allocates.
const usualWords = 32

// In returns the lists that have a phrase in the text.
func In(text string) List {
	found, _ := Cover(text, 0)
	return found
}

// Cover is [In], and also reports whether each word belongs to a phrase of the given lists.
func Cover(text string, lists List) (found List, covered bool) {
	words := Split(make([]string, 0, usualWords), text)
	byFirstWord := index()
	// So many words at the start belong to the given lists, and to Lead.
	coveredTo, ledTo := 0, 0
	for i, word := range words {
		phrases := byFirstWord[word]
		for j := range phrases {
			p := &phrases[j]
			isReported := p.inOwnVoice && i > ledTo
			if isReported || !p.matchesAt(words, i) {
				continue
			}
			found |= p.list
			end := i + 1 + len(p.rest)
			if lists.Any(p.list) && i <= coveredTo {
				coveredTo = max(coveredTo, end)
			}
			if p.list == Lead && i <= ledTo {
				ledTo = max(ledTo, end)
			}
		}
	}
	return found, coveredTo == len(words)
}

// Has reports whether the text is nothing but phrases of the list.
func (l List) Has(text string) bool {
	found, covered := Cover(text, l)
	return covered && found.Any(l)
}
