package preview

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// This file keeps a Writer in step with its bookmark.

// Back follows [lenient.Bookmark.Back] to a level whose parent is shown.
func (w *Writer) Back(level int) {
	for w.innermost().level >= level {
		w.open = w.open[:len(w.open)-1]
	}
	o := w.innermost()
	if o.openKid == nil {
		return
	}
	w.head = w.head[:o.openKid.start]
	o.count--
	delete(o.keys, o.openKid.key)
	o.openKid = nil
}

// Begin makes the first move of a bookmark, given the aligned start of the whole value and its place.
// It returns the bookmark that it could follow.
func (w *Writer) Begin(m lenient.Move, aligned *jsontree.Value, top align.Place, budget *limit.Budget) lenient.Bookmark {
	if isTooEarly(m, aligned) {
		return m.To.Back(0)
	}
	return w.enter(m, aligned, top, budget)
}

// Follow makes a later move, given the additions since the bookmark. It returns the bookmark that it could follow.
func (w *Writer) Follow(m lenient.Move, additions []*jsontree.Value, unfinished *jsontree.Value, budget *limit.Budget) lenient.Bookmark {
	w.closeFrom(m.Kept, additions, unfinished, budget)
	level := m.Kept - 1
	if !w.Shows(level) {
		return m.To
	}
	added := additions[level]
	if o := w.innermost(); o.kind != jsontree.String {
		added = o.place.More(added, o.count, unfinished, budget)
	}
	return w.pass(m, added, budget)
}

// pass writes what a move passes of the innermost value, given what is new of it, aligned.
func (w *Writer) pass(m lenient.Move, aligned *jsontree.Value, budget *limit.Budget) lenient.Bookmark {
	o := w.innermost()
	if o.kind == jsontree.String {
		w.writeText(m.Passed)
		return m.To
	}
	o.openKid = nil
	for _, kid := range aligned.Kids {
		if !m.Passes(o.level, kid) {
			continue
		}
		isNew := w.keep(kid)
		if isNew {
			w.head = kid.Append(w.head)
		}
	}
	last := aligned.LastKid()
	isOpen := o.level+1 < m.To.Depth() && last != nil && !m.Passes(o.level, last)
	switch {
	case !isOpen:
		return m.To
	case isTooEarly(m, last):
		return m.To.Back(o.level + 1)
	}
	start, step := len(w.head), jsontree.Step{Index: o.count}
	if o.kind == jsontree.Object {
		step = jsontree.KeyStep(last.Key)
	}
	isNew := w.keep(last)
	if !isNew {
		return m.To
	}
	o.openKid = &writtenKid{start, last.Key}
	return w.enter(m, last, o.place.Kid(step, budget), budget)
}

// keep is startKid for a kid that stays written.
func (w *Writer) keep(kid *jsontree.Value) bool {
	isNew := w.startKid(kid)
	if o := w.innermost(); o.kind == jsontree.Object {
		o.keys[kid.Key] = true
	}
	return isNew
}

// enter writes what a move passes of the aligned form of a value that it goes into.
func (w *Writer) enter(m lenient.Move, aligned *jsontree.Value, place align.Place, budget *limit.Budget) lenient.Bookmark {
	source, level := sourceOf(m, aligned)
	if source == nil { // it was taken out of an envelope that goes on
		w.head = aligned.Append(w.head)
		return m.To
	}
	lists := 0
	for ; aligned != source; aligned = aligned.Kids[0] {
		w.head = append(w.head, '[')
		lists++
		place = place.Holding(aligned, budget).Kid(jsontree.Step{}, budget)
	}
	marks := marksOf[source.Kind]
	w.head = append(w.head, marks[0])
	w.open = append(w.open, openValue{
		level: level, kind: source.Kind, place: place.Holding(source, budget),
		closers: marks[1:] + strings.Repeat("]", lists), keys: map[string]bool{},
	})
	return w.pass(m, source, budget)
}

var marksOf = map[jsontree.Kind]string{jsontree.Object: "{}", jsontree.Array: "[]", jsontree.String: `""`}

// sourceOf returns the aligned form of one of the open values, which may lie in lists of one, and its level; or nil.
func sourceOf(m lenient.Move, aligned *jsontree.Value) (source *jsontree.Value, level int) {
	for {
		level = slices.IndexFunc(m.Open, func(v *jsontree.Value) bool { return v.Offset == aligned.Offset && v.Kind == aligned.Kind })
		if level >= 0 {
			return aligned, level
		}
		if aligned.Kind != jsontree.Array || len(aligned.Kids) != 1 {
			return nil, 0
		}
		aligned = aligned.Kids[0]
	}
}

// isTooEarly reports whether a move would go into a wrapper, but not yet into the answer that it holds.
func isTooEarly(m lenient.Move, aligned *jsontree.Value) bool {
	source, level := sourceOf(m, aligned)
	return source != nil && level >= m.To.Depth()
}
