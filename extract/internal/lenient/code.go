package lenient

import (
	"cmp"
	"strings"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file recognises code that was put between quotes as it is, so that its escapes are its own and not JSON's.

// escapeOfCode returns the first backslash that may belong to such code, or -1. The quote is the string's own,
// and hasRawBackslash tells of a backslash that starts no escape.
func escapeOfCode(body string, quote byte, hasRawBackslash bool) int {
	if quote != '\'' {
		if at := apostropheOfCode(body); at >= 0 {
			return at
		}
	}
	if named, _ := doubledCommands(body); named { // its writer does escape backslashes
		return -1
	}
	hasRawLines := strings.Contains(body, "\n")
	hasRawQuotes := quote == '"' && hasUnescaped(body, '"')
	switch {
	case hasRawLines && hasRawQuotes: // its writer escapes nothing
		return firstEscape(body)
	case hasRawLines || hasRawQuotes || hasRawBackslash:
		return escapeInQuotation(body)
	}
	return -1
}

// apostropheOfCode returns the first \' that is not the apostrophe of a writer who escapes them all, or -1.
func apostropheOfCode(body string) int {
	first, count, allEndWords := -1, 0, true
	for i := range jsontree.Backslashes(body) {
		if chars.At(body, i+1) != '\'' {
			continue
		}
		if count == 0 {
			first = i
		}
		count++
		allEndWords = allEndWords && isWordRune(runeBefore(body, i))
	}
	isOnItsOwn := count%2 == 1 && !allEndWords // as in /\'/
	if count > 0 && (isOnItsOwn || hasUnescaped(body, '\'')) {
		return first
	}
	return -1
}

func hasUnescaped(body string, mark byte) bool {
	for i := 0; i < len(body); i++ {
		switch body[i] {
		case mark:
			return true
		case '\\':
			i++
		}
	}
	return false
}

func firstEscape(body string) int {
	for i := range jsontree.Backslashes(body) {
		if jsontree.ScanEscape(body, i) > 0 {
			return i
		}
	}
	return -1
}

// escapeInQuotation returns the first legal escape in a literal on one line, as in split("\t") or split(/\t/); or -1.
func escapeInQuotation(body string) int {
	var open byte
	found := 0 // no quotation has an escape there
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '\\':
			// A writer who escapes the quotes in a quotation of the other kind has done so for JSON.
			isJSONs := open != '"' && chars.At(body, i+1) == '"'
			if open != 0 && !isJSONs && jsontree.ScanEscape(body, i) > 0 {
				found = cmp.Or(found, i)
			}
			i++
		case c == open && found > 0:
			return found
		case c == open, c == '\n':
			open, found = 0, 0
		case open == 0 && opensLiteral(body, i):
			open = c
		}
	}
	return -1
}

// opensLiteral tells the quote of 'a' and r'a' from an apostrophe, and the slash of (/a/) and = /a/ from any other.
func opensLiteral(body string, i int) bool {
	switch body[i] {
	case '"', '`':
		return true
	case '/':
		return strings.ContainsRune("(=~", runeBefore(body, len(strings.TrimSuffix(body[:i], " "))))
	case '\'':
		if i > 0 && strings.IndexByte("rbfu", body[i-1]) >= 0 {
			i--
		}
		return !isWordRune(runeBefore(body, i))
	}
	return false
}
