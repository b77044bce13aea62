package limit

import (
	"fmt"
	"strings"
	"time"
)

const (
	allowancePerByte = 200
	// Dense input, such as a list of small numbers, gets its allowance by the value instead.
	allowancePerValue, maxValues = 1500, 1_500_000
	baseAllowance                = 100 * int64(time.Millisecond)
	// clockInterval is how much is spent between looks at the clock.
	clockInterval = int64(time.Millisecond)
	patience      = time.Second
)

// ErrWork reports work that was given up. It says nothing of the value's validity.
var ErrWork = fmt.Errorf("%w: the work limit was reached before a verdict; simplify the unions, references or patterns, or send less at once",
	Err)

// A Budget is the work that one call may still do. It is not safe to share.
type Budget struct {
	spent, nextLook, allowance int64
	input                      string
	start                      time.Time
}

// For returns the budget for an input.
func For(input string) Budget { return Budget{nextLook: clockInterval, input: input} }

// Spend records work, and calls [Abort] if there has been too much.
func (b *Budget) Spend(nanoseconds int) {
	if b.spent += int64(nanoseconds); b.spent > b.nextLook {
		b.look()
	}
}

func (b *Budget) look() {
	b.nextLook = b.spent + clockInterval
	switch {
	case b.start.IsZero():
		values := int64(min(strings.Count(b.input, ","), maxValues))
		b.start, b.allowance = time.Now(), baseAllowance+max(allowancePerByte*int64(len(b.input)), allowancePerValue*values)
	case b.spent > b.allowance && time.Since(b.start) > max(patience, time.Duration(b.allowance)):
		Abort(ErrWork)
	}
}

type aborted struct{ err error }

// Abort unwinds to the nearest deferred [Catch]. It panics because the standard
// validator offers no other way out.
func Abort(err error) { panic(aborted{err}) }

// Catch stores the error of an [Abort]. It must be deferred.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case aborted:
		*err = cause.err
	default:
		panic(cause)
	}
}
