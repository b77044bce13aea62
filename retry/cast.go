package retry

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/gotype"
	"github.com/agentcast/agentcast/internal/loop"
	"github.com/agentcast/agentcast/internal/plan"
	"github.com/agentcast/agentcast/internal/provider"
	"github.com/agentcast/agentcast/internal/schema"
	"github.com/agentcast/agentcast/validator"
)

// Cast asks the model, with the shape after the prompt, until a reply casts to v; and decodes that value into a T
// with encoding/json. Only the keys that were checked fill a declared field, whatever others differ from them in case.
// A number in an interface value is a [json.Number], so that no digit is lost.
// A value that T rejects, or of which it would lose a key, is [extract.Invalid], and the model is asked again.
//
// It stops at a reply that was [extract.Refused], and sends the same request again after one that [extract.Failed].
// A bad option, or a T that cannot hold the shape, is found before the first call. Any failure is an [*Error].
func Cast[T any](ctx context.Context, model Model, v *validator.Validator, prompt string, opts ...Option) (T, error) {
	return castFrom[T](ctx, model.asker(), v, prompt, opts)
}

// CastResponse is [Cast] for a function that returns whole responses. Each is judged as by [CheckResponse],
// so a provider's error is [extract.Failed], and [extract.Tool] picks among the calls.
func CastResponse[T any](ctx context.Context, p Provider, v *validator.Validator, prompt string, opts ...Option) (T, error) {
	return castFrom[T](ctx, p.asker(), v, prompt, opts)
}

func castFrom[T any](ctx context.Context, ask asker, v *validator.Validator, prompt string, opts []Option) (T, error) {
	var none, value T
	// The first check, so that the caller's own get only a value that decodes.
	keep := WithCheck(func(decoded T) error {
		value = decoded
		return nil
	})
	r := request{ask: ask, validator: v, retries: 2}
	if err := r.prepare(ctx, reflect.TypeFor[T](), append([]Option{keep}, opts...)); err != nil {
		return none, &Error{Err: err}
	}
	conversation := r.start(prompt)
	err := loop.Run(ctx, &conversation, r.retries, func() (loop.Verdict, error) { return r.attempt(ctx, conversation) })
	if err != nil {
		return none, &Error{r.attempts, err}
	}
	switch last := r.attempts[len(r.attempts)-1].Outcome; {
	case last.Valid:
		return value, nil
	case last.Reason == extract.Refused:
		err = last.refusal()
	}
	return none, &Error{r.attempts, err}
}

// A request is one call of [Cast].
type request struct {
	ask       asker
	validator *validator.Validator
	root      *schema.Node

	system    string
	history   []Message
	retries   int
	onAttempt func(Attempt)
	checks    []valueCheck
	cast      []extract.Option

	attempts []Attempt
}

// prepare applies the options, and finds what would otherwise fail only after a call was paid for.
func (r *request) prepare(ctx context.Context, t reflect.Type, opts []Option) error {
	if ctx == nil || r.ask == nil {
		return errors.New("the context or the model is nil")
	}
	r.cast = []extract.Option{extract.WithContext(ctx)}
	for _, apply := range opts {
		if apply == nil {
			return errors.New("an option is nil")
		}
		apply(r)
	}
	for _, c := range r.checks {
		if c.takes != t {
			return fmt.Errorf("WithCheck takes a %v, but Cast returns a %v", c.takes, t)
		}
	}
	// Casting nothing tries the validator and the cast's options.
	if _, err := Check("", r.validator, r.cast...); err != nil {
		return err
	}
	r.root = plan.Open(r.validator.Plan()).Model.Root
	return gotype.CanHold(t, r.root)
}

func (r *request) start(prompt string) (conversation provider.Messages) {
	if r.system != "" {
		conversation = append(conversation, Message{Role: "system", Content: r.system})
	}
	conversation = append(conversation, r.history...)
	historyAsks := prompt == "" && len(r.history) > 0 && r.history[len(r.history)-1].Role == "user"
	if !historyAsks {
		conversation = append(conversation, Message{Role: "user", Content: prompt})
	}
	conversation[len(conversation)-1].Content += formatInstructions(r.validator)
	return conversation
}

// attempt asks once, and keeps the reply with what came of it.
func (r *request) attempt(ctx context.Context, conversation []Message) (loop.Verdict, error) {
	turn, err := r.ask(ctx, slices.Clone(conversation))
	if err != nil {
		return loop.Verdict{}, err
	}
	outcome, err := r.judge(ctx, turn)
	attempt := Attempt{Reply{turn.AsText(), turn.Reason}, outcome}
	r.attempts = append(r.attempts, attempt)
	if err == nil && r.onAttempt != nil {
		r.onAttempt(attempt)
	}
	return loop.Verdict{Next: outcome.next(), Turn: turn, Feedback: provider.Feedback{Text: outcome.Feedback}}, err
}

// judge casts a turn, and puts a valid value to the checks.
func (r *request) judge(ctx context.Context, turn extract.Turn) (Outcome, error) {
	outcome, err := checkTurn(turn, r.validator, r.cast)
	for i := 0; i < len(r.checks) && outcome.Valid && err == nil; i++ {
		var objection error
		objection, err = r.checks[i].run(ctx, outcome.Value, r.root)
		if objection != nil {
			outcome = refused(&extract.Refusal{Reason: extract.Invalid, Message: objection.Error(), Candidate: outcome.Value}, r.validator)
		}
	}
	return outcome, err
}
