package server

import (
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

func findID(line []byte) string {
	var finder idFinder
	_, _ = finder.Write(line)
	return finder.id()
}

// An idFinder finds the id of a message that is streamed past it and not kept.
// It follows only quotes and brackets, so it also works on a malformed message.
type idFinder struct {
	depth             int
	inString, escaped bool
	// member is the top-level member being read, as far as it is short, and found is the id's value.
	member, found []byte
}

// maxIDMember is the longest member that is taken for an id.
const maxIDMember = 1024

// Write never fails.
func (f *idFinder) Write(data []byte) (int, error) {
	for _, c := range data {
		isInMember := f.step(c)
		if isInMember && len(f.member) <= maxIDMember {
			f.member = append(f.member, c)
		}
	}
	return len(data), nil
}

// step takes one byte, and reports whether it belongs to a top-level member.
func (f *idFinder) step(c byte) bool {
	switch {
	case f.escaped:
		f.escaped = false
	case f.inString:
		f.escaped = c == '\\'
		f.inString = c != '"'
	case c == '"':
		f.inString = true
	case c == '{' || c == '[':
		f.depth++
		return f.depth > 1
	case c == '}' || c == ']':
		f.depth--
		if f.depth == 0 {
			f.endMember()
		}
	case c == ',' && f.depth == 1:
		f.endMember()
		return false
	}
	return f.depth > 0
}

func (f *idFinder) endMember() {
	member := chars.View(f.member)
	f.member = f.member[:0]
	key, at := jsontree.Key(member, jsontree.SkipSpace(member, 0))
	if key != "id" || at <= 0 || len(member) > maxIDMember {
		return
	}
	id := member[at:]
	if jsontree.Check(id) == nil && isID(id) {
		f.found, _ = jsontree.Compact(id) // a scalar cannot fail
	}
}

// isID reports whether valid JSON is of a kind that can be a request's id.
func isID(text string) bool { return jsontree.KindAt(text, 0)&(jsontree.String|jsontree.Number) != 0 }

func (f *idFinder) id() string { return string(f.found) }
