package pattern

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/limit"
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices string) string {
	all := strings.Fields(choices)
	return all[g.IntN(len(all))]
}

func (g generator) pattern(depth int) string {
	switch choice := g.IntN(12); {
	case depth == 0 || choice < 2:
		return g.pick(`a b a b . \w \W [^a] [ab] é \p{Ll} \n`)
	case choice == 2:
		return g.pick(`^ $ \b \B (?m:^) (?m:$) (?:)`)
	case choice < 7:
		return g.pattern(depth-1) + g.pattern(depth-1)
	case choice == 7:
		return "(" + g.pattern(depth-1) + "|" + g.pattern(depth-1) + ")"
	case choice == 8:
		return g.pick(`(?= (?! (?<= (?<! (?i:`) + g.pattern(depth-1) + ")"
	}
	return "(?:" + g.pattern(depth-1) + ")" + g.pick(`* + ? *? {2} {0,2} {1,4} {0,3}? {2,} {0}`)
}

func (g generator) text() string {
	alphabet := []rune("aaabbbAé \n")[:6+g.IntN(5)]
	text := make([]rune, g.IntN(10))
	for i := range text {
		text[i] = alphabet[g.IntN(len(alphabet))]
	}
	return string(text)
}

// compareEngines holds a whole table, part of one and none at all to the backtracker, which follows the specification.
func compareEngines(t *testing.T, p *Pattern, texts ...string) {
	t.Helper()
	p.prepared.Do(p.prepare)
	if p.automaton == nil {
		return
	}
	automata := []*automaton{p.automaton}
	for _, cells := range []int{0, 20, 100} {
		automata = append(automata, newSearch(p.syntax.root, newAllowance(cells)))
	}
	for _, text := range texts {
		var err error
		func() {
			defer limit.Catch(&err)
			budget := newBudget(t, 0)
			budget.Spend(990_000_000) // backtracking can take too long to wait for
			want := backtrack(p.syntax, text, budget)
			for i, a := range automata {
				if a.matches(text, 0, budget) != want {
					t.Errorf("%s on %q: automaton %d does not say %v", p, text, i, want)
				}
			}
		}()
	}
}

func TestEnginesAgree(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	for i := range fixture.Rounds(3000) {
		source := g.pattern(5)
		if i%2 == 0 {
			source = "^" + source + "$"
		}
		p := compile(t, source)
		reference, _ := regexp.Compile(source) // nil if there is a lookaround
		texts := make([]string, 20)
		for j := range texts {
			texts[j] = g.text()
			if reference != nil && reference.MatchString(texts[j]) != p.Matches(texts[j], newBudget(t, 0)) {
				t.Errorf("%s on %q: package regexp disagrees", p, texts[j])
			}
		}
		compareEngines(t, p, texts...)
	}
}

// differsFromRE2 finds the syntax that ECMA-262 gives another meaning.
var differsFromRE2 = regexp.MustCompile(`\\[sS]|\[\^?\]|[{,]0\d|\\[1-9]`)

func FuzzCompile(f *testing.F) {
	for _, e := range slices.Concat(portable, foreign) {
		for _, text := range slices.Concat(e.yes, e.no) {
			f.Add(e.source, text[:min(len(text), 40)])
		}
	}
	for source := range faults {
		f.Add(source, "")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		End(source, 0)
		p, err := new(Set).Compile(source)
		reference, _ := regexp.Compile(source)
		if err != nil {
			if !strings.Contains(err.Error(), "pattern") || reference != nil && !errors.Is(err, ErrTooLarge) {
				t.Fatalf("%s: %v", source, err)
			}
			return
		}
		compareEngines(t, p, text)
		got, err := try(p, text, newBudget(t, 0))
		if err != nil {
			return
		}
		isComparable := reference != nil && !differsFromRE2.MatchString(source) && !strings.ContainsAny(text, "\r\u2028\u2029")
		if isComparable && reference.MatchString(text) != got {
			t.Errorf("%s on %q: package regexp does not say %v", source, text, got)
		}
		exported := compile(t, p.Traits().Text)
		if again, err := try(exported, text, newBudget(t, 0)); err == nil && again != got {
			t.Errorf("%s on %q: its export %s does not say %v", source, text, exported, got)
		}
	})
}

func TestEveryScriptHasItsCode(t *testing.T) {
	coded := map[*property]bool{}
	for name, p := range properties().scripts {
		if p == nil {
			t.Errorf("%s names no script", name)
		}
		coded[p] = coded[p] || len(name) == len("Latn")
	}
	for name := range unicode.Scripts {
		if !coded[properties().scripts[name]] {
			t.Errorf("%s has no code", name)
		}
	}
}

func TestTablesPlaceEveryCharacter(t *testing.T) {
	p, budget := compile(t, `^[\p{Lu}\p{Nd}]$`), newBudget(t, 0)
	for r := range rune(2 * indexedRunes) {
		if p.Matches(string(r), budget) != unicode.In(r, unicode.Lu, unicode.Nd) {
			t.Errorf("%U is in the wrong column", r)
		}
	}
}

func TestFoldingMissesNoCharacter(t *testing.T) {
	for r := range unicode.MaxRune {
		if other := unicode.SimpleFold(r); other != r && !(runeSet{{r, r}}).folded().contains(other) {
			t.Errorf("%U does not fold to %U", r, other)
		}
	}
}

func TestOptionalSuite(t *testing.T) {
	root := os.Getenv("JSON_SCHEMA_TEST_SUITE")
	if root == "" {
		root = fixture.Path("..", "shared", "suites", "json-schema-test-suite")
	}
	for _, name := range []string{"ecmascript-regex.json", "non-bmp-regex.json"} {
		data, err := os.ReadFile(filepath.Join(root, "optional", name))
		if err != nil {
			t.Skip("the optional tests of the JSON Schema Test Suite are absent; set JSON_SCHEMA_TEST_SUITE to the folder that holds them")
		}
		var groups []fixture.SuiteGroup
		if err := json.Unmarshal(data, &groups); err != nil {
			t.Fatal(err)
		}
		for _, group := range groups {
			for _, test := range group.Tests {
				if suiteVerdict(t, group.Schema, test.Data) != test.Valid {
					t.Errorf("%s: %s", group.Description, test.Description)
				}
			}
		}
	}
}

// suiteVerdict knows the three kinds of schema in those files: a pattern, keys that must match, and keys that hold integers.
func suiteVerdict(t *testing.T, schemaText, data json.RawMessage) bool {
	var schema struct {
		Pattern           string
		PatternProperties map[string]json.RawMessage
	}
	if err := json.Unmarshal(schemaText, &schema); err != nil {
		t.Fatal(err)
	}
	var text string
	var members map[string]json.RawMessage
	if json.Unmarshal(data, &members) != nil {
		return json.Unmarshal(data, &text) != nil || compile(t, schema.Pattern).Matches(text, newBudget(t, 0))
	}
	for source, subschema := range schema.PatternProperties {
		for key, value := range members {
			matches, isClosed := compile(t, source).Matches(key, newBudget(t, 0)), string(subschema) == "true"
			if isClosed && !matches || !isClosed && matches && !isDigit(value[0]) {
				return false
			}
		}
	}
	return true
}
