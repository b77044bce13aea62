// Package preview writes a value that is still coming as aligned JSON. What lies before
// a [lenient.Bookmark] is aligned and written once, so that each preview costs only what came since.
package preview

import (
	"slices"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// A Writer holds the JSON for what lies before a bookmark. The zero value is for a bookmark at the value's start.
type Writer struct {
	head []byte
	// open are the values that head leaves open, outermost first.
	// A level of the bookmark has none if aligning drops its value, or takes the answer out of it.
	open []openValue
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

// IsWrapper reports whether aligning has taken the whole answer out of the value at a level.
func (w *Writer) IsWrapper(level int) bool { return len(w.open) > 0 && level < w.open[0].level }

// Tail returns the JSON that completes the head, for what has come since the bookmark.
// It also reports whether that adds a field of the shape to an open object.
func (w *Writer) Tail(additions []*jsontree.Value, unfinished *jsontree.Value, budget *limit.Budget) (tail []byte, addsField bool) {
	rest := Writer{open: slices.Clone(w.open)}
	addsField = rest.closeFrom(0, additions, unfinished, budget)
	return rest.head, addsField
}

// closeFrom writes the additions to the values from a level inwards, and closes them.
func (w *Writer) closeFrom(level int, additions []*jsontree.Value, unfinished *jsontree.Value, budget *limit.Budget) (addsField bool) {
	for len(w.open) > 0 && w.innermost().level >= level {
		o := w.innermost()
		switch added := additions[o.level]; {
		case added == nil:
		case o.kind == jsontree.String:
			w.writeText(added.Text)
		default:
			for _, kid := range o.place.More(added, o.count, unfinished, budget).Kids {
				addsField = addsField || o.kind == jsontree.Object && o.place.HasField(kid.Key)
				isNew := w.startKid(kid)
				if isNew {
					w.head = kid.Append(w.head)
				}
			}
		}
		w.head = append(w.head, o.closers...)
		w.open = w.open[:len(w.open)-1]
	}
	return addsField
}

func (w *Writer) innermost() *openValue { return &w.open[len(w.open)-1] }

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
