package export

import (
	"strconv"
	"strings"
)

// A Spelling is a provider's rule for a name: ASCII letters, digits, "_" and some Marks. The zero value takes any name.
type Spelling struct {
	Marks   string
	Longest int
	// LetterFirst names start with a letter or "_".
	LetterFirst bool
}

func isLetter(r rune) bool { return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// nearest returns the name itself if the rule takes it.
func (s Spelling) nearest(name string) string {
	name = strings.Map(func(r rune) rune {
		isDigit := '0' <= r && r <= '9'
		if isLetter(r) || isDigit || strings.ContainsRune(s.Marks, r) {
			return r
		}
		return '_'
	}, name)
	startsBadly := name == "" || s.LetterFirst && !isLetter(rune(name[0]))
	if startsBadly {
		name = "_" + name
	}
	return name[:min(len(name), s.Longest)]
}

// Takes reports whether the name can stay as it is.
func (s Spelling) Takes(name string) bool { return s.Longest == 0 || s.nearest(name) == name }

// Respell returns a new name for each of the names that the rule refuses. It differs from all the others, old and new.
func (s Spelling) Respell(names []string) map[string]string {
	taken := make(map[string]bool, len(names))
	for _, name := range names {
		taken[name] = true
	}
	respelt := map[string]string{}
	serial := 1 // one for all the names, so that the work stays linear
	for _, name := range names {
		if s.Takes(name) || respelt[name] != "" {
			continue
		}
		stem := s.nearest(name)
		other := stem
		for taken[other] {
			serial++
			suffix := "_" + strconv.Itoa(serial)
			other = stem[:min(len(stem), s.Longest-len(suffix))] + suffix
		}
		taken[other] = true
		respelt[name] = other
	}
	return respelt
}
