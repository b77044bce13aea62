package cli

import (
	"fmt"
	"strings"
	"unicode"
)

// This file writes to standard error. Messages quote models and files, so each is kept to one line that a terminal only shows.

func (a *app) say(format string, args ...any) {
	a.sayMore("agentcast: " + fmt.Sprintf(format, args...))
}

// sayMore writes a line that belongs to the one before.
func (a *app) sayMore(line string) {
	fmt.Fprintln(a.stderr, strings.Map(harmless, strings.TrimRight(line, "\n")))
}

// quote shows a text of several lines, each behind a bar, so that none passes for a message.
func (a *app) quote(text string) {
	for line := range strings.Lines(text) {
		a.sayMore("  | " + strings.TrimRight(line, "\r\n"))
	}
}

func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		a.say("warning: %s", warning)
	}
}

func harmless(r rune) rune {
	switch {
	case r == '\n':
		return ' '
	case r != '\t' && controlsTerminal(r):
		return unicode.ReplacementChar
	}
	return r
}

// controlsTerminal reports whether r may move the cursor, break the line or reorder it.
func controlsTerminal(r rune) bool {
	reorders := '\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069'
	return unicode.IsControl(r) || reorders || r == '\u2028' || r == '\u2029'
}
