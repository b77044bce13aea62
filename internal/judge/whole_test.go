package judge

import (
	"cmp"
	"context"
	"errors"
	"math"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/formats"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file is the reference that package check is held to: the library's own
// verdict on a whole value, with its errors put in our words and order.

// A Reference asks the library about whole values. It is not safe to share.
type Reference struct {
	*Judge
	byLocation map[string]*schema.Node
	budget     limit.Budget
	// IsDynamic is set if a schema has several nodes, so that an error's location does not name one.
	IsDynamic bool
}

// NewReference takes over a judge, whose schemas it changes.
func NewReference(j *Judge) *Reference {
	r := &Reference{Judge: j, byLocation: map[string]*schema.Node{}}
	for id, s := range j.schemas {
		n := j.Model.Nodes[id]
		r.IsDynamic = r.IsDynamic || s.DynamicRef != nil || s.RecursiveRef != nil
		if r.byLocation[s.Location] != nil {
			continue
		}
		r.byLocation[s.Location] = n
		s.Extensions = []jsonschema.SchemaExt{extension{r, s.PropertyNames}}
		s.PropertyNames = nil
		r.useOurFormat(s, n)
	}
	return r
}

// visitCost makes the library give up after 20,000 visits.
const visitCost = 50_000

// An extension stops a run that takes too long. It also checks propertyNames, for which the library reports a wrong location.
type extension struct {
	*Reference
	names *jsonschema.Schema
}

func (e extension) Validate(ctx *jsonschema.ValidatorContext, v any) {
	e.budget.Spend(visitCost)
	object, _ := v.(map[string]any)
	for key := range object {
		if e.names == nil {
			return
		}
		if failure, ok := errors.AsType[*jsonschema.ValidationError](ctx.Validate(e.names, key, []string{key})); ok {
			ctx.AddErrors([]*jsonschema.ValidationError{failure}, &kind.PropertyNames{Property: key})
		}
	}
}

// A Finding is a fault at a path.
type Finding struct {
	Fault
	Path   jsontree.Path
	order  []int
	origin string
}

func compareFindings(a, b Finding) int {
	byKey := func(x, y jsontree.Step) int { return cmp.Compare(x.Key, y.Key) }
	return cmp.Or(slices.Compare(a.order, b.order), slices.CompareFunc(a.Path, b.Path, byKey), a.Compare(&b.Fault))
}

// Findings returns all that is wrong with v, in order. The error is for a run that took too long.
func (r *Reference) Findings(v *jsontree.Value) (findings []Finding, err error) {
	defer limit.Catch(&err)
	r.budget = limit.NewBudget(context.Background(), 0)
	failure, _ := errors.AsType[*jsonschema.ValidationError](r.schemas[r.Model.Root.ID].Validate(v.Decoded()))
	switch {
	case failure == nil:
		return nil, nil
	case r.IsDynamic:
		return []Finding{{Fault: Unexplained()}}, nil
	}
	t := translator{Reference: r, value: v, order: r.Model.Root.Set()}
	t.collect(failure.Causes...)
	slices.SortFunc(t.found, func(a, b Finding) int { return cmp.Or(compareFindings(a, b), cmp.Compare(b.Hint, a.Hint)) })
	return slices.CompactFunc(t.found, func(a, b Finding) bool { return compareFindings(a, b) == 0 }), nil
}

// A translator gathers findings. Those below the first depth steps of a path are ordered by the set order.
type translator struct {
	*Reference
	value *jsontree.Value
	order schema.Set
	depth int
	// name is the value in question under propertyNames.
	name  *jsontree.Value
	found []Finding
}

func (t *translator) follow(tokens []string) (path jsontree.Path, v *jsontree.Value) {
	v = t.value
	for _, token := range tokens {
		kid, position := new(jsontree.Index).Find(v, token)
		path = append(path, v.Step(position))
		v = kid
	}
	return path, cmp.Or(t.name, v)
}

func (t *translator) collect(errs ...*jsonschema.ValidationError) {
	for _, err := range errs {
		t.budget.Spend(visitCost)
		n := t.byLocation[err.SchemaURL]
		_, v := t.follow(err.InstanceLocation)
		switch cause := err.ErrorKind.(type) {
		case *kind.Group, *kind.Reference, *kind.AllOf:
			t.collect(err.Causes...)
		case *kind.AnyOf:
			t.union(n.AnyOf, v, err)
		case *kind.OneOf:
			if cause.Subschemas == nil {
				t.union(n.OneOf, v, err)
			} else {
				t.add(err, TwoMatches(cause.Subschemas[0], cause.Subschemas[1]))
			}
		case *kind.PropertyNames:
			inner := translator{Reference: t.Reference, value: t.value, name: jsontree.NewString(cause.Property)}
			inner.collect(err.Causes...)
			for _, found := range inner.found {
				t.add(&jsonschema.ValidationError{SchemaURL: found.origin, InstanceLocation: err.InstanceLocation}, found.OfName(), cause.Property)
			}
		case *kind.Required:
			t.add(err, Missing(), cause.Missing...)
		case *kind.Dependency:
			t.add(err, MissingBeside(cause.Prop), cause.Missing...)
		case *kind.DependentRequired:
			t.add(err, MissingBeside(cause.Prop), cause.Missing...)
		case *kind.AdditionalProperties:
			t.add(err, Undeclared(), cause.Properties...)
		default:
			t.add(err, wordAny(cause, n, v))
		}
	}
}

// wordAny is [word], and also for the keywords that the check counts by itself. It takes every number from the library.
func wordAny(cause jsonschema.ErrorKind, n *schema.Node, v *jsontree.Value) Fault {
	matches := func(allowed schema.Range, got int) Fault {
		return WrongMatchCount(&schema.Node{Source: n.Source, ContainsCount: allowed}, got)[0]
	}
	switch cause := cause.(type) {
	case *kind.Not:
		return Forbidden(n, v)
	case *kind.UniqueItems:
		return EqualItems(cause.Duplicates[0], cause.Duplicates[1])
	case *kind.MinItems:
		return have(least, cause.Want, "item", cause.Got)
	case *kind.MaxItems:
		return have(most, cause.Want, "item", cause.Got)
	case *kind.AdditionalItems:
		return have(most, len(n.Prefix), "item", len(n.Prefix)+cause.Count)
	case *kind.MinProperties:
		return have(least, cause.Want, "field", cause.Got)
	case *kind.MaxProperties:
		return have(most, cause.Want, "field", cause.Got)
	case *kind.Contains:
		return matches(schema.Range{Min: 1}, 0)
	case *kind.MinContains:
		return matches(schema.Range{Min: cause.Want}, len(cause.Got))
	case *kind.MaxContains:
		return matches(schema.Range{Max: cause.Want, HasMax: true}, len(cause.Got))
	}
	return word(cause, n, v)
}

// add records a fault at the error's location, or at each of the keys below it.
func (t *translator) add(err *jsonschema.ValidationError, fault Fault, keys ...string) {
	path, _ := t.follow(err.InstanceLocation)
	if keys == nil {
		t.found = append(t.found, Finding{fault, path, t.orderOf(path), err.SchemaURL})
	}
	for _, key := range keys {
		below := append(slices.Clone(path), jsontree.KeyStep(key))
		t.found = append(t.found, Finding{fault, below, t.orderOf(below), err.SchemaURL})
	}
}

func (t *translator) orderOf(path jsontree.Path) (order []int) {
	set, v := t.order, t.value
	for i, step := range path {
		kid, position := new(jsontree.Index).Find(v, step.Key)
		if step.Index >= 0 {
			kid = v.Kids[step.Index]
		}
		if i >= t.depth {
			ranking, rank := schema.Ranking(set.Narrow(v).Possible()), step.Index
			if step.Index >= 0 {
				set = ranking.Item(step.Index)
			} else if rank, set = ranking.Member(step.Key); rank < 0 {
				rank = math.MaxInt32/2 + position
			}
			order = append(order, rank)
		}
		v = kid
	}
	return order
}

func (t *translator) union(u *schema.Union, v *jsontree.Value, err *jsonschema.ValidationError) {
	causes := map[*schema.Node]*jsonschema.ValidationError{}
	matchCauses(u, err, causes)
	switch branches := u.Candidates(v); {
	case len(branches) == 1:
		t.collect(causes[branches[0]])
	case len(branches) > 1:
		var nearest []Finding
		for _, branch := range branches {
			inner := translator{Reference: t.Reference, value: t.value, name: t.name, order: branch.Set(), depth: len(err.InstanceLocation)}
			inner.collect(causes[branch])
			// Two schemas that say the same count as two, but one schema that is reached twice as one.
			byOrigin := func(a, b Finding) int { return cmp.Or(compareFindings(a, b), cmp.Compare(a.origin, b.origin)) }
			slices.SortFunc(inner.found, byOrigin)
			found := slices.CompactFunc(inner.found, func(a, b Finding) bool { return byOrigin(a, b) == 0 })
			if nearest == nil || len(found) < len(nearest) {
				nearest = found
			}
		}
		message, _ := nearest[0].Word(nearest[0].Path)
		t.add(err, NoAlternative(u, message))
	case v.Kind == jsontree.Object && u.Tags != nil:
		t.add(err, WrongTag(u, v.Get(u.Tag)), u.Tag)
	default:
		t.add(err, NoBranchOfKind(u, v))
	}
}

// matchCauses finds the error of each branch, through nested unions.
func matchCauses(u *schema.Union, err *jsonschema.ValidationError, causes map[*schema.Node]*jsonschema.ValidationError) {
	for i, written := range u.Written {
		branch, cause := written.Resolved(), err.Causes[i]
		causes[branch] = cause
		if nested := branch.Nested(); nested != nil {
			for isBare(cause.ErrorKind) {
				cause = cause.Causes[0]
			}
			matchCauses(nested, cause, causes)
		}
	}
}

func isBare(cause jsonschema.ErrorKind) bool {
	_, isReference := cause.(*kind.Reference)
	_, isAllOf := cause.(*kind.AllOf)
	return isReference || isAllOf
}

// A keyword that a newer library adds must not slip past the model unseen.
func TestEveryKeywordOfTheLibraryIsRead(t *testing.T) {
	source := string(fixture.Read(t, "internal", "judge", "read_keywords.go")) + string(fixture.Read(t, "internal", "judge", "dynamic.go"))
	notRules := []string{
		"Location", "ID", "Anchor", "Extensions", "Title", "Description", "Default", "Comment", "ReadOnly", "WriteOnly", "Examples", "Deprecated",
		"ContentEncoding", "ContentMediaType", "ContentSchema", // annotations, as we compile them
	}
	for field := range reflect.TypeFor[jsonschema.Schema]().Fields() {
		isRead := regexp.MustCompile(`\b(s|from)\.` + field.Name + `\b`).MatchString(source)
		if field.IsExported() && !isRead && !slices.Contains(notRules, field.Name) {
			t.Errorf("%s is not read into the model", field.Name)
		}
	}
}

func (r *Reference) useOurFormat(s *jsonschema.Schema, n *schema.Node) {
	s.Format = nil
	if n.FormatCheck != nil {
		s.Format = &jsonschema.Format{Name: n.Format, Validate: func(v any) error {
			if text, isText := v.(string); isText && !n.FormatCheck.Accepts(text, formats.Strict, &r.budget) {
				return errFormat
			}
			return nil
		}}
	}
}
