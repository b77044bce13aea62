package retry

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/validator"
)

// A Message is one turn of a conversation.
type Message struct {
	// Role is "system", "user" or "assistant".
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A Reply is what a model answered.
type Reply struct {
	Text string
	// FinishReason, if the provider gives one, shows a reply that hit the token limit.
	FinishReason string
}

// A Model answers a conversation. It may keep or change the slice.
type Model func(ctx context.Context, conversation []Message) (Reply, error)

// An Attempt is one reply and what came of it.
type Attempt struct {
	Reply   Reply
	Outcome Outcome
}

// An Error ends a [Cast] that gave no value.
type Error struct {
	// Attempts is the history, oldest first.
	Attempts []Attempt
	// Err is what stopped the loop early: the model's error, the context's, a
	// limit, or a value that T cannot hold. It is nil if the retries ran out.
	Err error
}

func (e *Error) Error() string {
	if e.Err != nil || len(e.Attempts) == 0 {
		return fmt.Sprintf("no valid reply: %v", e.Err)
	}
	return fmt.Sprintf("no valid reply after attempt %d: %s", len(e.Attempts), e.Attempts[len(e.Attempts)-1].Outcome.Error)
}

func (e *Error) Unwrap() error { return e.Err }

// An Option adjusts [Cast].
type Option func(*loop)

type loop struct {
	system    string
	retries   int
	onAttempt func(Attempt)
	checks    []func(json.RawMessage) (objection, err error)
	checked   []reflect.Type
	cast      []extract.Option
}

// WithSystem starts the conversation with a system prompt.
func WithSystem(prompt string) Option { return func(l *loop) { l.system = prompt } }

// WithRetries sets how often the model is asked again. The default is 2.
func WithRetries(retries int) Option { return func(l *loop) { l.retries = max(retries, 0) } }

// OnAttempt calls observe after each reply, valid or not.
func OnAttempt(observe func(Attempt)) Option { return func(l *loop) { l.onAttempt = observe } }

// WithCastOptions passes options on to [extract.Cast].
func WithCastOptions(opts ...extract.Option) Option {
	return func(l *loop) { l.cast = append(l.cast, opts...) }
}

// WithCheck adds a check of a value that fits the shape. The text of its error goes to the model
// as feedback. T must be the type that [Cast] returns.
func WithCheck[T any](check func(T) error) Option {
	return func(l *loop) {
		l.checked = append(l.checked, reflect.TypeFor[T]())
		l.checks = append(l.checks, func(data json.RawMessage) (objection, err error) {
			value, err := decode[T](data)
			if err != nil {
				return nil, err
			}
			return check(value), nil
		})
	}
}

// Cast asks the model, with the shape after the prompt, until a reply casts to v;
// and decodes that value into a T with encoding/json. A number in an interface
// value is a [json.Number], so that no digit is lost. Any failure is an [*Error].
func Cast[T any](ctx context.Context, model Model, v *validator.Validator, prompt string, opts ...Option) (T, error) {
	l := loop{retries: 2, onAttempt: func(Attempt) {}}
	for _, apply := range opts {
		apply(&l)
	}
	var value T
	for _, checked := range l.checked {
		if checked != reflect.TypeFor[T]() {
			return value, &Error{Err: fmt.Errorf("WithCheck takes a %v, but Cast returns a %v", checked, reflect.TypeFor[T]())}
		}
	}
	attempts, err := l.run(ctx, model, v, prompt)
	if err == nil {
		if last := attempts[len(attempts)-1].Outcome; last.Valid {
			if value, err = decode[T](last.Value); err == nil {
				return value, nil
			}
		}
	}
	return *new(T), &Error{attempts, err}
}

func (l *loop) run(ctx context.Context, model Model, v *validator.Validator, prompt string) (attempts []Attempt, err error) {
	var conversation []Message
	if l.system != "" {
		conversation = append(conversation, Message{"system", l.system})
	}
	conversation = append(conversation, Message{"user", prompt + "\n\nRespond with ONLY valid JSON.\n\nExpected shape: " + v.String()})
	for len(attempts) <= l.retries {
		if err := ctx.Err(); err != nil {
			return attempts, err
		}
		reply, err := model(ctx, slices.Clone(conversation))
		if err != nil {
			return attempts, err
		}
		outcome, err := l.judge(ctx, reply, v)
		if attempts = append(attempts, Attempt{reply, outcome}); err != nil {
			return attempts, err
		}
		if l.onAttempt(Attempt{reply, outcome}); outcome.Valid {
			break
		}
		conversation = append(conversation, Message{"assistant", reply.Text}, Message{"user", outcome.Feedback})
	}
	return attempts, nil
}

func (l *loop) judge(ctx context.Context, reply Reply, v *validator.Validator) (Outcome, error) {
	outcome, err := Check(reply.Text, v, append([]extract.Option{extract.FinishReason(reply.FinishReason), extract.WithContext(ctx)}, l.cast...)...)
	if err != nil || !outcome.Valid {
		return outcome, err
	}
	for _, check := range l.checks {
		objection, err := check(outcome.Value)
		if err != nil {
			return outcome, err
		}
		if objection != nil {
			return refused(&extract.Refusal{Reason: extract.Invalid, Message: objection.Error(), Candidate: outcome.Value}, v), nil
		}
	}
	return outcome, nil
}

var errDecode = errors.New("the value fits the shape but not the Go type")

func decode[T any](data json.RawMessage) (value T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return value, fmt.Errorf("%w: %w", errDecode, err)
	}
	return value, nil
}
