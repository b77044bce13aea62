package calltext

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file recognises the marks of a call's syntax that have leaked into a string.

// argumentTags are those that hold an argument of a call in XML, or its name.
var argumentTags = []string{"parameter", "｜DSML｜parameter", "arg_key", "arg_value"}

// MayHaveSwallowed reports whether a string, perhaps with its short escapes, has a mark that would end it as an argument or start another.
func MayHaveSwallowed(text, key string) bool {
	for rest, found := text, true; found; {
		_, rest, found = strings.Cut(rest, "<")
		name, closes := strings.CutPrefix(rest, "/")
		startsWith := func(tag string) bool { return strings.HasPrefix(name, tag) }
		if slices.ContainsFunc(argumentTags, startsWith) || closes && startsWith(key+">") {
			return true
		}
	}
	return afterFirstQuote(text) != ""
}

// afterFirstQuote returns what follows a text's first quote and a comma, as if that had ended a string; or "".
func afterFirstQuote(text string) string {
	for _, quote := range []string{`"`, "'"} {
		_, after, _ := strings.Cut(text, quote)
		if rest, found := strings.CutPrefix(strings.TrimPrefix(after, "|>"), ","); found {
			return rest
		}
	}
	return ""
}

// SwallowedPart returns the rest of a string from where its own argument ends or another starts; or "".
// Real markup closes what it opens, and opens what it closes.
func SwallowedPart(member *jsontree.Value) string {
	text := member.Text
	if member.Kind != jsontree.String || !MayHaveSwallowed(text, member.Key) {
		return ""
	}
	if at := strayCloser(member); at >= 0 {
		return text[at:]
	}
	for _, tag := range argumentTags {
		if !strings.Contains(text, "<"+tag) { // which is far quicker than the search from the end
			continue
		}
		if at := strings.LastIndex(text, "<"+tag); !strings.Contains(text[at:], "</"+tag) && !strings.Contains(text[at:], "/>") {
			return text[at:]
		}
	}
	return afterFirstQuote(text)
}

// strayCloser returns the offset in a string of a tag that closes an argument, or the string's own key, and has no opener; or -1.
func strayCloser(member *jsontree.Value) int {
	for _, tag := range append([]string{member.Key}, argumentTags...) {
		if at := strings.Index(member.Text, "</"+tag+">"); at >= 0 && !strings.Contains(member.Text[:at], "<"+tag) {
			return at
		}
	}
	return -1
}

// OpensArgument reports whether a text starts with the named argument as a key, or has a tag that opens it.
func OpensArgument(text, name string) bool {
	if text == "" {
		return false
	}
	after, isNamed := strings.CutPrefix(strings.TrimLeft(text, " \t\r\n\"'"), name)
	holds := func(tag string) bool { return strings.Contains(text, tag) }
	return isNamed && strings.HasPrefix(strings.TrimLeft(after, `"'`), ":") ||
		slices.ContainsFunc([]string{"<" + name + ">", "=" + name + ">", `name="` + name + `"`, "name='" + name + "'", "<arg_key>" + name + "<"}, holds)
}

// EndsInLeakedTag reports whether a string ends with the tags that would close it as an argument of a call in XML.
func EndsInLeakedTag(member *jsontree.Value) bool {
	if !strings.HasSuffix(strings.TrimRight(member.Text, " \r\n"), ">") {
		return false
	}
	at := strayCloser(member)
	if at < 0 {
		return false
	}
	// Only closers follow.
	rest := member.Text[at:]
	return !reply.HasWords(rest) && strings.Count(rest, "<") == strings.Count(rest, "</")
}
