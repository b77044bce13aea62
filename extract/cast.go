package extract

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/extract/internal/align"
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
	ctx          context.Context
	dropExtra    bool
	dialect      compiler.Dialect
	finishReason string
}

// DropExtra removes the fields that the shape does not declare.
func DropExtra() Option { return func(o *options) { o.dropExtra = true } }

// FromDialect undoes the stand-ins of the export that the model answered under.
func FromDialect(d compiler.Dialect) Option { return func(o *options) { o.dialect = d } }

// WithContext makes [Cast] stop, with the context's error, once ctx has ended.
func WithContext(ctx context.Context) Option { return func(o *options) { o.ctx = ctx } }

// FinishReason passes on why the model stopped. One that names a token limit, such as "length"
// or "max_tokens" in any case, means that the reply was cut off.
func FinishReason(reason string) Option { return func(o *options) { o.finishReason = reason } }

var outOfTokens = []string{"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}

// Cast returns the one value in a reply that fits v: found, repaired, aligned and validated.
// Time and memory are linear in the reply, except that each level of nested untagged unions reads it again.
//
// The error is a [*Refusal] if the model should be asked again. Any other error
// tells of an unknown dialect or a limit ([validator.ErrLimit]).
func Cast(text string, v *validator.Validator, opts ...Option) (result Result, err error) {
	defer limit.Catch(&err)
	program := check.Open(v.Plan())
	k := caster{options: options{ctx: context.Background()}, validator: v, program: program, root: program.Model.Root.Set()}
	for _, apply := range opts {
		apply(&k.options)
	}
	if k.rules, err = export.Find(string(k.dialect)); err != nil {
		return Result{}, err
	}
	if reason := strings.ToLower(strings.TrimSpace(k.finishReason)); slices.Contains(outOfTokens, reason) {
		return Result{}, cutOff()
	}
	return k.cast(text)
}

// A caster is one call of Cast.
type caster struct {
	options
	validator *validator.Validator
	program   *check.Program
	root      schema.Set
	rules     *export.Rules
	text      string
	budget    *limit.Budget
	keys      []string // see answerKeys
}

// cast finds the candidates, attempts each, and chooses.
func (k *caster) cast(text string) (Result, error) {
	f := newFinder(k.ctx, text, true)
	k.text, k.budget = text, &f.budget
	choice := chooser{caster: k}
	for c := range f.candidates {
		switch {
		case c == nil: // all so far was reasoning
			choice = chooser{caster: k}
		case k.isEncodedReply(c):
			return k.castEncoded(c)
		case !isCitation(c, text):
			choice.consider(k.attemptAfter(choice.previous, c))
		}
	}
	answer, refusal := choice.decide(text[f.proseStart:], f.unfinishedReasoning)
	if refusal != nil {
		return Result{}, refusal
	}
	return Result{answer.encoded, answer.source, answer.repairs, k.warnings(answer)}, nil
}

// isEncodedReply reports whether the whole reply is a JSON string around the real reply.
func (k *caster) isEncodedReply(c *candidate) bool {
	if c.source != Whole || !c.strict || k.text[c.start] != '"' || k.root.Kinds()&jsontree.String != 0 {
		return false
	}
	inner := jsontree.Unquote(k.text[c.start:c.end])
	return strings.Contains(inner, "{") || strings.Contains(inner, "```") || strings.HasPrefix(strings.TrimLeft(inner, `" `), "[")
}

func (k *caster) castEncoded(c *candidate) (Result, error) {
	result, err := k.cast(jsontree.Unquote(k.text[c.start:c.end]))
	if err == nil {
		result.Repairs = slices.Insert(result.Repairs, 0, Repair{Code: lenient.DoubleEncoded})
	}
	return result, err
}

// An attempt is a candidate taken as far as it goes: repaired, aligned and checked.
type attempt struct {
	*candidate
	aligned *jsontree.Value
	encoded []byte
	repairs []Repair
	fits    bool
	// objection is a reason to refuse a value that could be read, other than its issues.
	objection  *Refusal
	isTemplate bool
	// isLoneItem is set if the value is a list only because it was made one.
	isLoneItem bool
}

// attemptAfter reuses the work on the previous candidate for a model that repeats itself.
func (k *caster) attemptAfter(previous *attempt, c *candidate) *attempt {
	if previous == nil || previous.aligned == nil || c.Failure.Problem != 0 || k.text[c.start:c.end] != k.text[previous.start:previous.end] {
		return k.attempt(c)
	}
	again := *previous
	again.candidate, c.Value = c, previous.Value
	return &again
}

// attempt takes a candidate through the stages: repair, undo the export, align, check.
func (k *caster) attempt(c *candidate) *attempt {
	k.budget.Spend(300)
	c.read(k.text)
	a := &attempt{candidate: c, isTemplate: c.Failure.Problem == lenient.Template}
	switch {
	case c.Failure.Problem == lenient.Limit:
		limit.Abort(c.Failure.Limit)
	case c.Failure.Problem != 0:
		return a
	case c.Conflict != nil:
		a.objection = twoValues(c.Conflict)
		return a
	case k.isEcho(c.Value):
		a.objection, a.isTemplate = echo(), true
		return a
	}
	aligned := align.Value(k.program, c.Value, align.Options{DropExtra: k.dropExtra, Dialect: k.rules}, k.budget)
	a.aligned, a.objection = aligned.Value, objectionOf(aligned.Objection)
	a.encoded = a.aligned.Append(make([]byte, 0, c.size()))
	a.repairs = repairsOf(slices.Concat(c.Fixes, aligned.Repairs))
	a.isLoneItem = c.Value.Kind != jsontree.Array && slices.Contains(a.repairs, Repair{Code: align.ListOfOne})
	if path, found := k.findElision(k.root, a.aligned); found {
		a.objection, a.isTemplate = placeholder("in "+path.Subject()), isAllElision(a.aligned)
	}
	if len(aligned.Repairs) > 0 && k.isEcho(a.aligned) { // in a wrapper, or in a string
		a.objection, a.isTemplate = echo(), true
	}
	if a.objection == nil && slices.ContainsFunc(c.Fixes, func(fix lenient.Fix) bool { return fix.Code == lenient.MissingCloser }) {
		a.objection = k.misplacedCloser(k.root, a.aligned)
	}
	a.fits = a.objection == nil && k.program.Fits(k.root, jsontree.View(a.encoded), k.budget)
	return a
}

// refusal words why an attempt does not fit.
func (k *caster) refusal(a *attempt) *Refusal {
	switch {
	case a.objection != nil:
		return a.objection
	case a.aligned == nil:
		return a.refusal(k.text)
	}
	err := k.validator.ValidateContext(k.ctx, a.encoded)
	failure, ok := errors.AsType[*validator.Error](err)
	if !ok {
		limit.Abort(err)
	}
	return &Refusal{Reason: Invalid, Message: failure.Error(), Issues: failure.Issues, Candidate: a.encoded, Warnings: failure.Warnings}
}

func (k *caster) warnings(a *attempt) (warnings []string) {
	if escape := lenient.FirstMistakenEscape(k.text[a.start:a.end]); escape != "" {
		warnings = append(warnings, `"`+escape+`" was read as JSON's escape `+escape[:2]+`, a control character; for a literal backslash it must be "\`+escape+`"`)
	}
	if align.SharesNoKey(k.root, a.aligned) {
		warnings = append(warnings, "the answer has none of the shape's fields; it is valid only because they are all optional")
	}
	return warnings
}
