package reply

import "strings"

// This file lets a Scanner follow a reply that is still coming.

// Extend replaces the text by a longer one that starts with it, and looks only at what is new.
func (s *Scanner) Extend(text string) {
	if added := strings.TrimRightFunc(text[s.given:], isSpace); added != "" {
		s.Text = text[:s.given+len(added)]
	}
	s.given = len(text)
	// How the reply starts may change until the search has left the start.
	if s.stop <= s.first {
		s.begin()
	}
}

// StopAt makes [Scanner.Next] report the end at an offset. It still looks past it to tell what stands before.
func (s *Scanner) StopAt(offset int) { s.stop = min(offset, len(s.Text)) }

// Repeat makes the last event, a Head or a Bracket, come again.
func (s *Scanner) Repeat(last Event) {
	if last == Head {
		s.head = s.Pos
		return
	}
	s.passed = -1
}
