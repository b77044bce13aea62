package extract_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/plan"
	"github.com/agentcast/agentcast/internal/schema"
	"github.com/agentcast/agentcast/validator"
)

// FuzzCast checks the promises of Cast. The fuzzer picks a shape by number, so that it spends its time on replies.
func FuzzCast(f *testing.F) {
	var validators []*validator.Validator
	add := func(shape, text string) {
		f.Add(uint16(len(validators)), text)
		validators = append(validators, validator.MustCompile(shape))
	}
	for _, c := range castCases {
		add(c[0], c[1])
	}
	for _, c := range plainCases {
		add(anything, c.text)
	}
	for _, c := range replyCases(f) {
		add(string(c.Shape), c.Text)
	}
	for seed := range uint64(100) {
		g := fixture.NewGenerator(seed)
		spec, root := g.Shape()
		value, _ := g.Value(root, fixture.Form{})
		add(spec, g.Mutate(value).String())
	}
	f.Fuzz(func(t *testing.T, shape uint16, text string) {
		checkPromises(t, validators[int(shape)%len(validators)], text)
		checkExtraction(t, text)
	})
}

func TestPromisesOnGeneratedValues(t *testing.T) {
	for seed := range uint64(fixture.Rounds(1500)) {
		g := fixture.NewGenerator(seed)
		spec, root := g.Shape()
		v := validator.MustCompile(spec)
		for range 4 {
			value, _ := g.Value(root, fixture.Form{})
			checkPromises(t, v, value.String())
			checkPromises(t, v, g.Mutate(value).String())
		}
	}
}

func checkPromises(t *testing.T, v *validator.Validator, text string) {
	result, err := extract.Cast(text, v)
	if errors.Is(err, validator.ErrLimit) {
		return
	}
	checkQuickWay(t, v, text)
	if v.Validate([]byte(text)) == nil {
		checkLeftAlone(t, v, text, result, err)
	}
	if bare := strings.TrimSpace(text); jsontree.Check(bare) == nil && jsontree.KindAt(bare, 0)&jsontree.Container != 0 {
		for end := 1; end < len(bare); end += 1 + len(bare)/100 {
			if cut, err := extract.Cast(bare[:end], v); err == nil {
				t.Fatalf("%s: the prefix %q gave %s", v, bare[:end], cut.Value)
			}
		}
	}
	if err != nil {
		return
	}
	if err := v.Validate(result.Value); err != nil {
		t.Fatalf("%s: %q gave %s: %v", v, text, result.Value, err)
	}
	again, err := extract.Cast(string(result.Value), v)
	if !looksLikeBackslash.Match(result.Value) && (err != nil || !bytes.Equal(again.Value, result.Value) || len(again.Repairs) > 0) {
		t.Fatalf("%s: %q gave %s, and that gave %s %v %v", v, text, result.Value, again.Value, again.Repairs, err)
	}
}

// checkQuickWay holds a cast equal to one in which no value takes the quick way.
func checkQuickWay(t *testing.T, v *validator.Validator, text string) {
	t.Helper()
	for _, opts := range [][]extract.Option{nil, {extract.DropExtra(), extract.AllowPlaceholders()}} {
		quick, quickErr := extract.Cast(text, v, opts...)
		extract.WithoutQuickWay(func() {
			full, fullErr := extract.Cast(text, v, opts...)
			if !reflect.DeepEqual(quick, full) || !reflect.DeepEqual(quickErr, fullErr) {
				t.Fatalf("%s: %q gives %s, but the full way %s", v, text, outcome(quick, quickErr), outcome(full, fullErr))
			}
		})
	}
}

// checkQuickCall is checkQuickWay for arguments, which only the full way writes anew.
func checkQuickCall(t *testing.T, tools *validator.Tools, name, arguments string) {
	t.Helper()
	cast := func() string {
		calls, err := castCalls(extract.Turn{Calls: []extract.Call{{Name: name, Arguments: arguments}}}, tools)
		if err == nil && calls.Calls[0].Refusal == nil {
			compact, err := jsontree.Compact(calls.Calls[0].Arguments)
			return fmt.Sprint(string(compact), err, calls.Calls[0].Repairs)
		}
		return summary(calls, err)
	}
	quick := cast()
	extract.WithoutQuickWay(func() {
		if full := cast(); quick != full {
			t.Fatalf("%s%s gives %s, but the full way %s", name, arguments, quick, full)
		}
	})
}

func FuzzQuickCalls(f *testing.F) {
	for _, arguments := range []string{
		`{"dir": "a", "depth": 2.0}`, `{"dir": "a", "dir": "b"}`, `{"dir": "a", "depht": 2}`, `{"d\u0069r": "C:\new\temp.txt"}`, "{\"dir\": \"\xff\"}",
		`{"dir": "a', 'depth': '2"}`, `{"dir": "a\u003c/parameter\u003e\u003cparameter name=\"depth\"\u003e2"}`, `{"dir": "a<\/dir><depth>2"}`,
		`{"path": "src\new", "content": ""}`, `{"path": "a", "content": "x\frac{1}{2}", "mode": 1}`, `{"name": "\ud800", "rows": [[1], []]}`,
	} {
		f.Add(arguments)
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		for _, name := range []string{"list", "write", "tag", "set", "now"} {
			checkQuickCall(t, kit, name, arguments)
		}
	})
}

func TestTheQuickWayOnOtherPeoplesSchemas(t *testing.T) {
	for _, sample := range append(fixture.Generated(t), fixture.SchemaStore(t)...) {
		v, err := validator.CompileSchema(sample.Schema)
		if err != nil {
			t.Fatal(err)
		}
		tools, err := validator.CompileTools([]byte(`[{"name": "f", "parameters": ` + string(sample.Schema) + `}]`))
		if err != nil {
			t.Fatal(err)
		}
		for _, value := range sample.Values {
			checkQuickWay(t, v, value)
			checkQuickCall(t, tools, "f", value)
		}
	}
}

// looksLikeBackslash matches an escape that may be taken for the start of a LaTeX command or of a folder's name, or half of a character.
var looksLikeBackslash = regexp.MustCompile(`(^|[^\\])(\\\\)*\\(b|f[a-zRP]|[nrt][a-z]|u[dD][89a-fA-F])`)

// mayBePlaceholder matches all that a valid value may be refused for as no answer.
var mayBePlaceholder = regexp.MustCompile(`(?i)\.\.\.|…|___|_HERE"|"[<\[{]|etc\.| more|'\|'|"properties"|` +
	`"(string|str|number|int|integer|bool|boolean|array|object|any|float|list|dict|map|email|date|time|datetime|uri|url|uuid)([^a-z]|$)|\\u`)

// checkLeftAlone allows a valid value only the exceptions and refusals that docs/casting.md states.
func checkLeftAlone(t *testing.T, v *validator.Validator, text string, result extract.Result, err error) {
	if err != nil && lossMessage.MatchString(err.Error()) && mayLose(v, text) {
		return
	}
	if outcome(result, err) == string(extract.NotAnAnswer) || strings.Contains(text, `<|\"|>`) {
		if !mayBePlaceholder.MatchString(text) && !strings.Contains(text, `<|\"|>`) {
			t.Fatalf("%s: the valid %q is no placeholder", v, text)
		}
		result, err = extract.Cast(text, v, extract.AllowPlaceholders())
	}
	has := func(codes ...string) bool {
		return slices.ContainsFunc(result.Repairs, func(r extract.Repair) bool { return slices.Contains(codes, r.Code) })
	}
	hasEnvelope := envelopeKey.MatchString(chars.FoldKey(text))
	switch reason := extract.Reason(outcome(result, err)); {
	case err != nil && reason == extract.Ambiguous && jsontree.HasRepeatedKey(text):
	case err != nil && (reason == extract.Ambiguous || reason == extract.Invalid) && (hasKeyToRename(v, text) || hasEnvelope):
	case looksLikeBackslash.MatchString(text) && (reason == extract.Syntax || has("latex")):
	case mayLose(v, text) && (has("wrapper") || reason == extract.Invalid && strings.Count(text, "{") > 1):
	case err == nil && has("key_spelling", "call_arguments", "schema_properties"):
	case err != nil || !equalJSON(result.Value, []byte(text)) || len(result.Repairs) > 0 && !has("integer_digits", "duplicate_key"):
		t.Fatalf("%s: the valid %q gave %s %v", v, text, reason, result.Repairs)
	}
}

var lossMessage = regexp.MustCompile(`may be meant for it|none of the fields|inside the text of|closing tag`)

// mayLose reports whether a valid text has markup, or a key that its shape does not declare.
func mayLose(v *validator.Validator, text string) bool {
	var hasStray func(schema.Set, *jsontree.Value) bool
	budget := limit.NewBudget(context.Background(), len(text))
	hasStray = func(n schema.Set, node *jsontree.Value) bool {
		n = n.Narrow(node).Possible()
		for i, kid := range node.Kids {
			if node.Kind == jsontree.Object && !n.HasField(kid.Key) || strings.ContainsAny(kid.Text, `<"'`) || hasStray(n.Kid(node, i, &budget), kid) {
				return true
			}
		}
		return false
	}
	tree, _ := jsontree.Parse(text)
	return hasStray(plan.Open(v.Plan()).Model.Root.Set(), tree)
}

// envelopeKey matches the keys of a tool call's arguments and of a schema's properties, once they are folded.
var envelopeKey = regexp.MustCompile(`(?i)"(arguments?|parameters|\w*args|params|\w*inputs?|properties)"`)

// hasKeyToRename reports whether text has a key that the shape holds only in another spelling.
func hasKeyToRename(v *validator.Validator, text string) bool {
	fold := func(s string) string {
		return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "", `\`, "").Replace(s))
	}
	var visit func(*jsontree.Value) bool
	visit = func(node *jsontree.Value) bool {
		isRespelled := node.Key != fold(node.Key) || strings.ContainsAny(v.String(), "_ABCDEFGHIJKLMNOPQRSTUVWXYZ")
		return node.Key != "" && isRespelled && strings.Contains(fold(v.String()), fold(node.Key)) || slices.ContainsFunc(node.Kids, visit)
	}
	tree, _ := jsontree.Parse(text)
	return visit(tree)
}

func checkExtraction(t *testing.T, text string) {
	for _, find := range []func(string) (extract.Result, error){extract.JSON, extract.Repaired} {
		result, err := find(text)
		if err == nil && jsontree.Check(string(result.Value)) != nil {
			t.Fatalf("%q gave %q", text, result.Value)
		}
		if jsontree.Check(text) == nil && (!equalJSON(result.Value, []byte(text)) || result.Source != extract.Whole) {
			t.Fatalf("the JSON %q gave %q from %q: %v", text, result.Value, result.Source, err)
		}
	}
}
