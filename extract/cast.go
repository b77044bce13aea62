package extract

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/check"
	"github.com/agentcast/agentcast/internal/export"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
	"github.com/agentcast/agentcast/validator"
)

// An Option adjusts [Cast].
type Option func(*options)

type options struct {
	ctx               context.Context
	dropExtra         bool
	allowPlaceholders bool
	dialect           compiler.Dialect
	finishReason      string
}

// DropExtra removes the fields that the shape does not declare.
func DropExtra() Option { return func(o *options) { o.dropExtra = true } }

// AllowPlaceholders takes strings such as "..." and "<name>" for data, and so too an echo of the shape.
func AllowPlaceholders() Option { return func(o *options) { o.allowPlaceholders = true } }

// FromDialect undoes the stand-ins of the export that the model answered under.
func FromDialect(d compiler.Dialect) Option { return func(o *options) { o.dialect = d } }

// WithContext makes [Cast] stop, with the context's error, once ctx has ended.
func WithContext(ctx context.Context) Option { return func(o *options) { o.ctx = ctx } }

// FinishReason passes on why the model stopped. One that names a token limit, such as "length"
// or "max_tokens" in any case, means that the reply was cut off. One that says that the model
// stopped by itself, such as "stop" or "end_turn", lets missing closers be added at the end.
func FinishReason(reason string) Option { return func(o *options) { o.finishReason = reason } }

// An ending is what a finish reason says of a reply. The zero value says nothing.
type ending uint8

const (
	stoppedByItself ending = iota + 1
	outOfTokens
)

// endings leaves out stop_sequence, since the caller's sequence may have come in the middle of the answer.
var endings = map[string]ending{
	"stop": stoppedByItself, "end_turn": stoppedByItself, "completed": stoppedByItself,
	"tool_calls": stoppedByItself, "tool_use": stoppedByItself, "function_call": stoppedByItself,
	"length": outOfTokens, "max_tokens": outOfTokens, "max_output_tokens": outOfTokens, "model_context_window_exceeded": outOfTokens,
}

// Cast returns the one value in a reply that fits v: found, repaired, aligned and validated.
// Time and memory are linear in the reply, except that each level of nested untagged unions reads it again.
//
// The error is a [*Refusal] if the model should be asked again. Any other error
// tells of an unknown dialect or a limit ([validator.ErrLimit]).
func Cast(text string, v *validator.Validator, opts ...Option) (result Result, err error) {
	defer limit.Catch(&err)
	program := check.Open(v.Plan())
	k := casters.Get().(*caster)
	defer k.release()
	k.ctx, k.validator, k.program, k.root = context.Background(), v, program, program.Model.Root.Set()
	for _, apply := range opts {
		apply(&k.options)
	}
	k.rules, err = export.Find(string(k.dialect))
	if err != nil {
		return Result{}, err
	}
	k.ending = endings[strings.ToLower(strings.TrimSpace(k.finishReason))]
	if k.ending == outOfTokens {
		return Result{}, cutOff()
	}
	k.work = limit.NewBudget(k.ctx, len(text))
	k.budget = &k.work
	return k.cast(text)
}

// A caster is one call of Cast.
type caster struct {
	options
	validator *validator.Validator
	program   *check.Program
	root      schema.Set
	rules     *export.Rules
	ending    ending
	budget    *limit.Budget // of work
	work      limit.Budget
	choice    chooser
	finder    finder
	keys      []string // see answerKeys
}

// casters are reused, since allocating is most of the cost of casting a short reply.
var casters = sync.Pool{New: func() any { return new(caster) }}

func (k *caster) release() {
	*k = caster{}
	casters.Put(k)
}

// cast finds the candidates, attempts each, and chooses.
func (k *caster) cast(text string) (Result, error) {
	if inner, isEncoded := k.encodedReply(text); isEncoded {
		result, err := k.cast(inner)
		if err == nil {
			result.Repairs = slices.Insert(result.Repairs, 0, Repair{Code: lenient.DoubleEncoded})
		}
		return result, err
	}
	k.finder = newFinder(text, true, k.budget)
	k.finder.options = lenient.Options{Ended: k.ending == stoppedByItself, Keys: k}
	if k.root.Kinds()&jsontree.String != 0 {
		k.finder.isListed = k.isListed
	}
	k.choice = chooser{caster: k}
	for {
		c, restarts := k.finder.next()
		if restarts {
			k.choice = chooser{caster: k}
		}
		if c == nil {
			break
		}
		k.choice.add(c)
	}
	answer, refusal := k.choice.decide()
	if refusal != nil {
		return Result{}, refusal
	}
	return Result{answer.encoded, answer.source(), answer.repairs, k.warnings(answer)}, nil
}

// encodedReply returns the real reply, if the text is a JSON string around it.
func (k *caster) encodedReply(text string) (inner string, isEncoded bool) {
	text = strings.TrimFunc(text, lenient.IsSpace)
	if k.root.Kinds()&jsontree.String != 0 || !strings.HasPrefix(text, `"`) || jsontree.Check(text) != nil {
		return "", false
	}
	k.budget.Spend(treeCost * len(text))
	inner = jsontree.Unquote(text)
	return inner, strings.Contains(inner, "{") || strings.Contains(inner, "```") || strings.HasPrefix(strings.TrimLeft(inner, `" `), "[")
}

// lookupCost is the steps of one look at a schema's fields, or at one value of an enum.
const lookupCost = 50

// Declares reports whether the shape names a key for the object at a path.
func (k *caster) Declares(object jsontree.Path, key string) bool {
	k.budget.Spend(lookupCost * (1 + len(object)))
	n := k.root
	for _, step := range object {
		if step.Index < 0 {
			n = n.Member(step.Key, k.budget)
		} else {
			n = n.Item(step.Index)
		}
	}
	return schema.Set(n.Possible()).HasField(key)
}

// isListed reports whether an enum of the root has the word, in any letter case.
func (k *caster) isListed(word string) bool {
	for _, n := range k.root.Possible() {
		if n.Enum == nil {
			continue
		}
		k.budget.Spend(lookupCost * len(n.Enum.Values))
		isWord := func(v *jsontree.Value) bool { return v.Kind == jsontree.String && strings.EqualFold(v.Text, word) }
		if slices.ContainsFunc(n.Enum.Values, isWord) {
			return true
		}
	}
	return false
}
