package pattern

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
)

// A span is the characters from low to high, with both.
type span struct{ low, high rune }

// A runeSet is spans in order, which neither overlap nor touch. It is never changed.
type runeSet []span

// newRuneSet sorts and joins spans. It reorders its argument.
func newRuneSet(spans []span) runeSet {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	var set runeSet
	for _, s := range spans {
		if last := len(set) - 1; last >= 0 && s.low <= set[last].high+1 {
			set[last].high = max(set[last].high, s.high)
		} else {
			set = append(set, s)
		}
	}
	return set
}

// between returns the set whose spans are given as pairs of characters: "09az" is [0-9a-z].
func between(pairs string) runeSet {
	var spans []span
	for pair := range slices.Chunk([]rune(pairs), 2) {
		spans = append(spans, span{pair[0], pair[1]})
	}
	return newRuneSet(spans)
}

func (s runeSet) contains(r rune) bool {
	low, high := 0, len(s)
	for low < high {
		middle := (low + high) / 2
		switch {
		case r < s[middle].low:
			high = middle
		case r > s[middle].high:
			low = middle + 1
		default:
			return true
		}
	}
	return false
}

func (s runeSet) complement() runeSet {
	var gaps runeSet
	next := rune(0)
	for _, member := range s {
		if member.low > next {
			gaps = append(gaps, span{next, member.low - 1})
		}
		next = member.high + 1
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, span{next, unicode.MaxRune})
	}
	return gaps
}

// folded returns s with the other cases of its characters.
func (s runeSet) folded() runeSet {
	spans := slices.Clone(s)
	cased := casedRunes()
	for _, member := range s {
		first, _ := slices.BinarySearch(cased, member.low)
		end, _ := slices.BinarySearch(cased, member.high+1)
		for _, r := range cased[first:end] {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				if !s.contains(other) {
					spans = append(spans, span{other, other})
				}
			}
		}
	}
	return newRuneSet(spans)
}

// casedRunes lists, in order, the characters that have another case.
var casedRunes = sync.OnceValue(func() (cased []rune) {
	// Some, such as ß, are in no range themselves, and are found from their other case.
	for _, cases := range unicode.CaseRanges {
		for r := rune(cases.Lo); r <= rune(cases.Hi); r++ {
			cased = append(cased, r, unicode.SimpleFold(r))
		}
	}
	slices.Sort(cased)
	return slices.Compact(cased)
})
