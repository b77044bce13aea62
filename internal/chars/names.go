package chars

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Edits counts the characters to add, drop or change to turn one word into another, in any letter case.
func Edits(from, to string) int {
	return levenshtein.ComputeDistance(strings.ToLower(from), strings.ToLower(to))
}

// Nearest returns the first of the names that are fewest edits from a word, in any letter case; or "" if none is within mostEdits.
func Nearest(word string, names []string, mostEdits int) (nearest string) {
	const longestTypo = 40
	if len(word) > longestTypo {
		return ""
	}
	for _, name := range names {
		lengthsDiffer := max(len(word)-len(name), len(name)-len(word)) > mostEdits
		if lengthsDiffer {
			continue
		}
		if edits := Edits(word, name); edits <= mostEdits {
			nearest = name
			mostEdits = edits - 1
		}
	}
	return nearest
}

// FoldKey is the same for a key's spellings: any letter case, snake, kebab or camel.
// A leading underscore is kept, since "_id" and "id" are different fields.
func FoldKey(key string) string {
	rest := strings.TrimLeft(key, "_")
	folded := append(make([]byte, 0, len(key)), key[:len(key)-len(rest)]...)
	for _, r := range rest {
		switch {
		case r == '_', r == '-', r == ' ', r == '\\':
		case 'a' <= r && r <= 'z':
			folded = append(folded, byte(r))
		default:
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		}
	}
	return View(folded)
}
