package extract

import (
	"context"
	"errors"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/internal/provider"
)

// An Option adjusts [Cast], [CastResponse] or a [Stream]. A nil Option is an error.
type Option func(*options)

type options struct {
	ctx               context.Context
	dropExtra         bool
	fillDefaults      bool
	allowPlaceholders bool
	isEvents          bool
	wantsPartial      bool
	dialect           compiler.Dialect
	finish            provider.Finish
	tool              string
}

// DropExtra removes the fields that the shape does not declare.
func DropExtra() Option { return func(o *options) { o.dropExtra = true } }

// FillDefaults gives each absent field the default that its shape or schema has for it, and lists that as a repair.
func FillDefaults() Option { return func(o *options) { o.fillDefaults = true } }

// AllowPlaceholders takes strings such as "..." and "<name>" for data, and so too an echo of the shape.
func AllowPlaceholders() Option { return func(o *options) { o.allowPlaceholders = true } }

// FromDialect undoes the stand-ins of the export that the model answered under.
func FromDialect(d compiler.Dialect) Option { return func(o *options) { o.dialect = d } }

// WithContext makes a cast stop, with the context's error, once ctx has ended.
func WithContext(ctx context.Context) Option { return func(o *options) { o.ctx = ctx } }

// FinishReason passes on why the model stopped, as any provider words it and in any letter case. It may show
// that the reply is [Truncated], [Refused] or [Failed]. One that says that the model stopped by itself,
// such as "stop" or "end_turn", lets missing closers be added at the end. An unknown one gets a warning.
func FinishReason(reason string) Option {
	finish := provider.FinishOf(reason)
	return func(o *options) { o.finish = finish }
}

// Tool makes a cast take only the calls of the named tool, native or in text. Only a bare reply without calls is then cast as an answer.
func Tool(name string) Option { return func(o *options) { o.tool = name } }

// WithPartial adds what has arrived to the [Refusal] of a reply that was cut off.
func WithPartial() Option { return func(o *options) { o.wantsPartial = true } }

// FromEvents makes a [Stream] take the bytes of a provider's stream, in place of the reply's text.
func FromEvents() Option { return func(o *options) { o.isEvents = true } }

// lendFinish gives a turn the finish reason of the options, if it has none of its own.
func (o *options) lendFinish(turn *Turn) {
	if turn.Finish == (provider.Finish{}) {
		turn.Finish = o.finish
	}
}

func (o *options) apply(opts []Option) error {
	for _, apply := range opts {
		if apply == nil {
			return errors.New("an option is nil")
		}
		apply(o)
	}
	if o.ctx == nil {
		o.ctx = context.Background()
	}
	return nil
}
