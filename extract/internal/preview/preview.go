// Package preview writes a value that is still coming as aligned JSON. What lies before
// a [lenient.Bookmark] is aligned and written once, so that each preview costs only what came since.
package preview

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// A Writer holds the JSON for what lies before a bookmark. The zero value is for a bookmark at the value's start.
type Writer struct {
	head []byte
	// open are the values that head leaves open, outermost first.
	// A level of the bookmark has none if aligning drops its value, or takes the answer out of it.
	open []openValue
	// hasField is set once an addition to an object has held a field of the shape.
	hasField bool
}

type openValue struct {
	level int
	kind  jsontree.Kind
	place align.Place
	// closers end the value, and the lists of one that aligning put around it.
	closers string
	// count and keys tell which kids are written.
	count int
	keys  map[string]bool
	// openKid is set if the last of those is open at the bookmark.
	openKid *writtenKid
}

// A writtenKid starts at an offset of the head, with its comma.
type writtenKid struct {
	start int
	key   string
}

// Head returns the JSON before the bookmark. It lasts until the writer next changes.
func (w *Writer) Head() []byte { return w.head }

// IsListOfOne reports whether aligning has made the whole value the one item of a list.
func (w *Writer) IsListOfOne() bool { return len(w.open) > 0 && len(w.open[0].closers) > 1 }

// Shows reports whether the value at a level of the bookmark is written as it comes.
func (w *Writer) Shows(level int) bool {
	return slices.ContainsFunc(w.open, func(o openValue) bool { return o.level == level })
}

// Tail returns the JSON that completes the head, for what has come since the bookmark. It also reports
// whether this or an earlier addition to an object holds a field of the shape.
func (w *Writer) Tail(additions []*jsontree.Value, unfinished *jsontree.Value, budget *limit.Budget) (tail []byte, hasField bool) {
	rest := Writer{open: slices.Clone(w.open), hasField: w.hasField}
	rest.closeFrom(0, additions, unfinished, budget)
	return rest.head, rest.hasField
}

// closeFrom writes the additions to the values from a level inwards, and closes them.
func (w *Writer) closeFrom(level int, additions []*jsontree.Value, unfinished *jsontree.Value, budget *limit.Budget) {
	for len(w.open) > 0 && w.innermost().level >= level {
		o := w.innermost()
		switch added := additions[o.level]; {
		case added == nil:
		case o.kind == jsontree.String:
			w.writeText(added.Text)
		default:
			for _, kid := range w.more(added, unfinished, budget).Kids {
				if w.startKid(kid) {
					w.head = kid.Append(w.head)
				}
			}
		}
		w.head = append(w.head, o.closers...)
		w.open = w.open[:len(w.open)-1]
	}
}

func (w *Writer) innermost() *openValue { return &w.open[len(w.open)-1] }

// more aligns the kids that were added to the innermost value.
func (w *Writer) more(added, unfinished *jsontree.Value, budget *limit.Budget) *jsontree.Value {
	o := w.innermost()
	aligned := o.place.More(added, o.count, unfinished, budget)
	if o.kind == jsontree.Object && !w.hasField {
		w.hasField = slices.ContainsFunc(aligned.Kids, func(member *jsontree.Value) bool { return o.place.HasField(member.Key) })
	}
	return aligned
}

// startKid writes what comes before a kid of the innermost value. It refuses a key that is already written.
func (w *Writer) startKid(kid *jsontree.Value) bool {
	o := w.innermost()
	if o.kind == jsontree.Object && o.keys[kid.Key] {
		return false
	}
	if o.count > 0 {
		w.head = append(w.head, ',')
	}
	o.count++
	if o.kind == jsontree.Object {
		w.head = append(jsontree.AppendQuoted(w.head, kid.Key), ':')
	}
	return true
}

// writeText adds to a string that is open.
func (w *Writer) writeText(text string) {
	quoted := jsontree.Quote(text)
	w.head = append(w.head, quoted[1:len(quoted)-1]...)
}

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
	if w.innermost().kind == jsontree.String {
		return w.pass(m, additions[level], budget)
	}
	return w.pass(m, w.more(additions[level], unfinished, budget), budget)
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
		if m.Passes(o.level, kid) && w.keep(kid) {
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
	if !w.keep(last) {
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
