package extract

import (
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/extract/internal/preview"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// A draft is one value of a reply that is still coming. A stream moves its bookmark
// along a long one, and so reads it in pieces. A copy may read on, but not advance.
type draft struct {
	start    int
	bookmark lenient.Bookmark
	// written is the JSON for what lies before the bookmark.
	written preview.Writer
	// These tell of that text, which is not read again. It is loose if it needed a repair.
	resemblesAnswer, isSchemaEcho, isLoose bool
	// holdsAnswer is set once it resembles the answer by more than being empty.
	holdsAnswer bool
	// reread counts the bytes that the bookmark has gone back.
	reread int
	// isStuck is set once reading on from the bookmark takes more than maxPiece.
	isStuck bool
	// ended keeps the view of the whole value once it has closed, for all copies.
	ended *endedView
}

const (
	// maxPiece is the longest text that a stream reads again and again, such as a key or a comment,
	// which a bookmark cannot enter. It leaves room to find the end of broken JSON.
	maxPiece = 2 * brokenReach
	// maxRereadings is how often a value's text may be read again, on average. Nesting could make it once for each level.
	maxRereadings = 4
)

func newDraft(start int) draft { return draft{start: start, bookmark: lenient.Bookmark{Offset: start}} }

func (d *draft) isInPieces() bool { return d.bookmark.Depth() > 0 }

func (d *draft) read(k *caster, text string) lenient.Arrival {
	arrival := d.bookmark.Read(text, k)
	k.budget.Spend(candidateCost + repairCost*d.bookmark.Distance(arrival.Reach))
	return arrival
}

// readUpTo reads on from the bookmark. A value that has ended before the horizon, well or badly,
// is read once more in one piece, since its end may change what its start means.
func (d *draft) readUpTo(k *caster, text string, horizon int) lenient.Arrival {
	arrival := d.read(k, text)
	isFinal := horizon <= len(text) // a copy that runs ahead would do it on each call
	if isFinal && arrival.Reach < horizon && d.isInPieces() && d.mayReread() {
		d.goBack(0)
		return d.read(k, text)
	}
	return arrival
}

func (d *draft) mayReread() bool { return d.reread < maxRereadings*(d.bookmark.Offset-d.start) }

// goBack returns to the start of the value that is open at a level.
func (d *draft) goBack(level int) {
	back := d.bookmark.Back(level)
	reread := d.reread + d.bookmark.Offset - back.Offset
	if level == 0 {
		*d = newDraft(d.start)
	} else {
		d.bookmark = back
		d.written.Back(level)
	}
	d.reread = reread
}

// advance moves the bookmark up to the horizon, given what has arrived since it.
func (d *draft) advance(k *caster, text string, arrival lenient.Arrival, horizon int) {
	if d.isInPieces() && !d.holdsAnswer {
		// A first field may come late, and the bookmark is about to pass it.
		_, d.holdsAnswer = d.written.Tail(d.bookmark.Additions(arrival), arrival.Unfinished, k.budget)
	}
	if d.isInPieces() && d.mayReread() && d.mayBeMisread(k, arrival) {
		d.goBack(0)
		arrival = d.read(k, text)
	}
	move, canMove := d.bookmark.Advance(arrival, horizon, k)
	// A kid that was read in pieces and has ended is read once more too.
	leavesKid := canMove && move.Kept < d.bookmark.Depth() && d.written.Shows(move.Kept-1)
	if leavesKid && d.mayReread() {
		d.goBack(move.Kept)
		arrival = d.read(k, text)
		move, canMove = d.bookmark.Advance(arrival, horizon, k)
	}
	if canMove {
		d.move(k, move, arrival)
	}
	d.isStuck = d.bookmark.Distance(len(text)) > maxPiece
}

// mayBeMisread reports whether an arrival casts doubt on where in the value its start has placed the answer.
func (d *draft) mayBeMisread(k *caster, arrival lenient.Arrival) bool {
	for level, added := range d.bookmark.Additions(arrival) {
		switch {
		case added == nil || len(added.Kids) == 0:
		case d.written.IsWrapper(level): // {"meta": {…}, "title": …
			return true
		case d.holdsAnswer || added.Kind != jsontree.Object:
		case k.holdsAnswer(k.top().Start(added, arrival.Unfinished, k.budget)): // {"result": {"why": "…", "title": …
			return true
		}
	}
	return false
}

func (d *draft) move(k *caster, move lenient.Move, arrival lenient.Arrival) {
	d.isLoose = d.isLoose || !arrival.IsStrict
	d.isSchemaEcho = d.isSchemaEcho || k.isSchemaEcho(arrival.Value)
	if d.isInPieces() {
		d.bookmark = d.written.Follow(move, d.bookmark.Additions(arrival), arrival.Unfinished, k.budget)
		return
	}
	top := k.top()
	aligned := top.Start(arrival.Value, arrival.Unfinished, k.budget)
	d.resemblesAnswer, d.holdsAnswer = k.resemblesAnswer(aligned), k.holdsAnswer(aligned)
	d.ended = &endedView{}
	d.bookmark = d.written.Begin(move, aligned, top, k.budget)
}
