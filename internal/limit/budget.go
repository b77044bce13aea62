package limit

import (
	"context"
	"fmt"
)

// Work is counted in steps, never by the clock, so the same input gets the same
// answer on any machine and under any load. A step is about a nanosecond of an
// ordinary machine; each package names the costs that it charges.
const (
	// baseSteps is what any call may spend, and stepsPerByte what each byte of its input adds.
	baseSteps    = 1_000_000_000
	stepsPerByte = 150
	// stepsPerInput is what each value of a batch adds besides: enough to word a fault of a tiny one.
	stepsPerInput = 6000
	// watchInterval is how much is spent between looks at the context.
	watchInterval = 1_000_000
)

// ErrWork reports work that was given up. It says nothing of the value's validity.
var ErrWork = fmt.Errorf("%w: the work limit was reached before a verdict; simplify the unions, references or patterns, or send less at once", Err)

// A Budget is the work that one call may do. It is not safe to share.
type Budget struct {
	spent, nextWatch, allowance int64
	ctx                         context.Context
}

// NewBudget returns the budget for an input of the given size. It also ends when ctx does.
func NewBudget(ctx context.Context, inputBytes int) Budget {
	return Budget{nextWatch: watchInterval, allowance: baseSteps + stepsPerByte*int64(inputBytes), ctx: ctx}
}

// Renew starts the budget afresh, with only the share that an input of the given size adds to any.
func (b *Budget) Renew(inputBytes int) {
	b.spent, b.nextWatch, b.allowance = 0, watchInterval, stepsPerByte*int64(inputBytes)
}

type sharedKey struct{}

// Share returns a context whose checks all draw on one budget, as those of a batch do. Only one goroutine may use it.
func Share(ctx context.Context) context.Context {
	return context.WithValue(ctx, sharedKey{}, new(NewBudget(ctx, 0)))
}

// Shared returns the budget that [Share] gave a context, or nil. It has grown by the share of one more input.
func Shared(ctx context.Context, inputBytes int) *Budget {
	budget, _ := ctx.Value(sharedKey{}).(*Budget)
	if budget != nil {
		budget.allowance += stepsPerInput + stepsPerByte*int64(inputBytes)
	}
	return budget
}

// Spend records steps, and calls [Abort] if there have been too many or the context has ended.
func (b *Budget) Spend(steps int) {
	b.spent += int64(steps)
	if b.spent > b.nextWatch {
		b.watch()
	}
}

// Note records steps, and leaves it to the next [Budget.Spend] to stop.
func (b *Budget) Note(steps int) { b.spent += int64(steps) }

// Spent returns the steps so far.
func (b *Budget) Spent() int64 { return b.spent }

func (b *Budget) watch() {
	if b.spent > b.allowance {
		Abort(ErrWork)
	}
	if err := b.ctx.Err(); err != nil {
		Abort(err)
	}
	b.nextWatch = min(b.spent+watchInterval, b.allowance)
}

type aborted struct{ err error }

// Abort unwinds to the nearest deferred [Catch]. It panics so that the hot paths need not carry an error.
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
