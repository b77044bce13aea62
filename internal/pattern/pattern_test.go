package pattern

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/agentcast/agentcast/internal/limit"
)

func compile(tb testing.TB, source string) *Pattern {
	tb.Helper()
	p, err := new(Set).Compile(source)
	if err != nil {
		tb.Fatalf("%s: %v", source, err)
	}
	return p
}

func newBudget(tb testing.TB, inputBytes int) *limit.Budget {
	budget := limit.NewBudget(tb.Context(), inputBytes)
	return &budget
}

func try(p *Pattern, text string, budget *limit.Budget) (matched bool, err error) {
	defer limit.Catch(&err)
	return p.Matches(text, budget), nil
}

type texts = []string

type example struct {
	source  string
	yes, no texts
}

const (
	zodDateTime = `^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-` +
		`(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$`
	zodUUID = `^([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}|` +
		`00000000-0000-0000-0000-000000000000|ffffffff-ffff-ffff-ffff-ffffffffffff)$`
	zodEmail    = `^(?:[A-Za-z0-9_'+\-]+\.)*[A-Za-z0-9_'+\-]*[A-Za-z0-9_+-]@(?:[A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$`
	zodDuration = `^P(?:(\d+W)|(?!.*W)(?=\d|T\d)(\d+Y)?(\d+M)?(\d+D)?(T(?=\d)(\d+H)?(\d+M)?(\d+([.,]\d+)?S)?)?)$`
	zodHostname = `^(?=.{1,253}\.?$)[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?(?:\.[a-zA-Z0-9](?:[-0-9a-zA-Z]{0,61}[0-9a-zA-Z])?)*\.?$`
	pyDecimal   = `^(?!^[-+.]*$)[+-]?0*(?:\d{0,8}|(?=[\d.]{1,11}0*$)\d{0,8}\.\d{0,2}0*$)`
)

// generated holds patterns as Zod and Pydantic write them.
var generated = []example{
	{zodDateTime, texts{"2024-02-29T14:30:00Z"}, texts{"2023-02-29T14:30:00Z"}},
	{zodUUID, texts{"123e4567-e89b-42d3-a456-426614174000"}, texts{"123e4567-e89b-92d3-a456-426614174000"}},
	{zodEmail, texts{"ana.lopez@example.org"}, texts{"ana..lopez@example.org"}},
	{zodDuration, texts{"P3DT4H30M", "P2W", "PT1.5S"}, texts{"P", "P1DT", "P1D2W"}},
	{zodHostname, texts{"api.example.com"}, texts{"-a.com", strings.Repeat("a.", 127) + "a"}},
	{pyDecimal, texts{"1234.50"}, texts{"+.", ""}},
}

// portable holds patterns that Node takes with the u flag, with its verdicts.
var portable = append([]example{
	{``, texts{"", "a"}, nil},
	{`^abc$`, texts{"abc"}, texts{"abc\n", "\nabc"}},
	{`^\s$`, texts{"\v", "\u00A0", "\uFEFF", "\u2029"}, texts{"\u0085", "\u200B"}},
	{`^.$`, texts{"😀", "\u0085"}, texts{"\n", "\r", "\u2028", ""}},
	{`^\w\d$`, texts{"_1"}, texts{"é1", "a٣"}},
	{`^\u0041\u{1F600}\ud83d\ude00\x41\cj\0[\b]$`, texts{"A😀😀A\n\x00\b"}, nil},
	{`^[\ud83d\ude00-\ud83d\ude02]$`, texts{"😁"}, texts{"😃"}},
	{`\ud83d`, nil, texts{"😀"}},
	{`^a[^]b$`, texts{"a\nb"}, texts{"ab"}},
	{`^[^]*[a-c]$`, texts{"]a"}, texts{"x"}},
	{`a[]`, nil, texts{"a", "a[]"}},
	{`^[\w-][a-c-e][[:a:]$`, texts{"--:"}, texts{"-d:"}},
	{`^\p{Script=Greek}\p{sc=Cyrl}\p{Letter}\P{gc=Lu}\p{digit}$`, texts{"αя漢a٣"}, texts{"aя漢a٣", "αя漢A٣"}},
	{`^\p{Alphabetic}\p{White_Space}\p{Extended_Pictographic}\p{Emoji}$`, texts{"Ⅷ\u0085😀1"}, texts{"1 😀1", "a 11"}},
	{`^\p{ID_Start}\p{IDC}$`, texts{"é1", "a_"}, texts{"1a", "a-", "ⸯa"}},
	{`^[^\P{Ll}a]$`, texts{"b"}, texts{"a", "B"}},
	{`^a{02}$`, texts{"aa"}, texts{"a{02}"}},
	{`^.{2,2000}$`, texts{strings.Repeat("é", 2000)}, texts{"a", strings.Repeat("a", 2001)}},
	{`^.{2,1000000}$`, texts{strings.Repeat("a", 1e6)}, texts{"a", strings.Repeat("a", 1e6+1)}},
	{`^(?:(?:ab){200}){200}$`, nil, texts{"ab"}},
	{`^(\w+\s?){1,3}$`, texts{"aa bb cc "}, texts{"a b c d"}},
	{`\bb\B`, texts{"a bc", "ébc"}, texts{"abc", "a b"}},
	{`^((?!draft).)*$`, texts{"drift"}, texts{"first draft"}},
	{`(?=.*\d)(?=.*[a-z]).{4,}`, texts{"abc1"}, texts{"abcd", "a1"}},
	{`(?<!\.tmp)$`, texts{"a.txt", ""}, texts{"a.tmp"}},
	{`(?<=^é+(?!b))\w`, texts{"ééa"}, texts{"ééb", " éa"}},
	{`^(['"]).*\1$`, texts{`'a'`}, texts{`'a"`}},
	{`^(?<größe>a|b)\k<größe>$`, texts{"bb"}, texts{"ab"}},
	{`^\1(a)$`, texts{"a"}, texts{"aa"}},                       // a group that is not set yet is empty
	{`^(?:(a)|b)*\1$`, texts{"ab", "aa"}, texts{"aba"}},        // each round resets its groups
	{`^(?=(a+))\1b|^(?=(c+?))\2d`, texts{"aab"}, texts{"ccd"}}, // a lookahead keeps its first match
	{`(?<=\1(a))b`, texts{"aab"}, texts{"ab"}},                 // a lookbehind reads from the right
	{`^(a*)*\1b$`, texts{"aab", "b"}, texts{"ab"}},             // an empty round does not count
	{`^()()()()()()()()()(a)\10$`, texts{"aa"}, texts{"a\b"}},
}, generated...)

// foreign holds syntax of RE2's, and of JavaScript's without the u flag.
var foreign = []example{
	{`(?i)^straße k$`, texts{"STRAẞE \u212A"}, texts{"strasse k"}},
	{`(?i)^[^k]\W$`, texts{"a-"}, texts{"K-", "a\u212A"}},
	{`^a(?i:b)c$|^(?i)d(?-i)e$`, texts{"aBc", "De"}, texts{"aBC", "DE"}},
	{`(?i)^(é)\1$`, texts{"éÉ"}, texts{"ée"}},
	{`(?s)^.$`, texts{"\n"}, nil},
	{`(?m)^b$`, texts{"a\nb\nc"}, texts{"a\rb"}},
	{`^[[:alpha:]][[:^digit:]_]$`, texts{"a-"}, texts{"a1", ":]"}},
	{`^(?P<y>a)$`, texts{"a"}, nil},
	{`(?<y>a)(?<y>b)`, texts{"ab"}, nil},
	{`(?<1>a)`, texts{"a"}, nil},
	{`\Aa\z`, texts{"a"}, texts{"a\n"}},
	{`^\Q.*\E+$`, texts{".**"}, texts{".*.*"}},
	{`^\pL\PL\p{^L}$`, texts{"é12"}, texts{"é1a"}},
	{`^\p{Han}$`, texts{"漢"}, texts{"a"}},
	{`^\p{lowercase letter}$`, texts{"a"}, texts{"A"}},
	{`^[\w-.]$`, texts{"-", "."}, texts{"/"}},
	{`^[+-\d]$`, texts{"-", "1"}, texts{","}},
	{`^a{,3}$`, texts{"a{,3}"}, texts{"aa"}},
	{`^{01}$`, texts{"{01}"}, texts{""}},
	{`^]$`, texts{"]"}, nil},
	{`^\101[\102]\012$`, texts{"AB\n"}, nil},
	{`^\x{1F600}\a$`, texts{"😀\a"}, nil},
	{`^[]a]$`, texts{"]", "a"}, texts{"a]"}},
	{`^[^]a]$`, texts{"b"}, texts{"]", "ba]"}},
	{`^[^][]+[][]$`, texts{"a["}, texts{"[]"}},
	{`^*a(?=b)?`, texts{"ca"}, nil},
	{`^\é$`, texts{"é"}, nil},
}

func TestExamples(t *testing.T) {
	for isPortable, examples := range map[bool][]example{true: portable, false: foreign} {
		for _, e := range examples {
			p := compile(t, e.source)
			if p.Traits().Portable != isPortable {
				t.Errorf("%s: Portable is not %v", p, isPortable)
			}
			for want, texts := range map[bool]texts{true: e.yes, false: e.no} {
				for _, text := range texts {
					if p.Matches(text, newBudget(t, 0)) != want {
						t.Errorf("%s on %.40q is not %v", p, text, want)
					}
				}
			}
		}
	}
}

var faults = map[string]string{
	`^(a`:               "missing closing ): `(a`",
	`a)`:                "unexpected ): `a)`",
	`a[b`:               "missing closing ]: `[b`",
	`a**b`:              "nothing to repeat: `*`",
	`a{3,2}b`:           "the counts of a repeat are out of order: `{3,2}`",
	`[z-a]`:             "a range is out of order: `z-a`",
	`a\`:                "a backslash at the end: `a\\`",
	`a\Z`:               "unknown escape: `\\Z`",
	`(a)[^\1]`:          "unknown escape: `\\1`",
	`a\u12`:             "too few hex digits in an escape: `\\u`",
	`a\u{110000}`:       "an escape that names no character: `\\u{110000}`",
	`a(?>b)`:            "unknown kind of group: `(?>`",
	`a(?<b-c>)`:         "invalid name of a group: `(?<b-c>`",
	`(a)\2`:             "a backreference to a group that does not exist: `\\2`",
	`(?<a>)\k<b>`:       "a backreference to a group that does not exist: `\\k<b>`",
	`(?<a>)(?<a>)\k<a>`: "a backreference to a name that several groups have: `\\k<a>`",
	`a\p{scx=Han}`:      "unknown or unsupported Unicode property: `\\p{scx=Han}`",
	`[[:alfa:]]`:        "unknown POSIX class: `[:alfa:]`",
	"\xFF":              "it is not UTF-8",
}

func TestFaults(t *testing.T) {
	for source, want := range faults {
		_, err := new(Set).Compile(source)
		if fmt.Sprint(err) != "invalid pattern: "+want {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestTraits(t *testing.T) {
	for source, want := range map[string]Traits{
		`a\-[\-\_]\:\\_`:    {Text: `a-[\-_]\x3A\\_`, Portable: true},
		`[^]\-`:             {Text: `[^]-`, Portable: true},
		`\-\Q\-\E`:          {Text: `\-\Q\-\E`},
		`(?<!a)b{2,7}c{9,}`: {Text: `(?<!a)b{2,7}c{9,}`, Portable: true, Lookaround: true, LargestRepeat: 9},
		`(a)\1\b\p{L}`:      {Text: `(a)\1\b\p{L}`, Portable: true, Backreference: true, WordBoundary: true, UnicodeClass: true},
		`[\b]\\p\(?=`:       {Text: `[\b]\\p\(?=`, Portable: true},
	} {
		if got := compile(t, source).Traits(); got != want {
			t.Errorf("%s: got %+v", source, got)
		}
	}
}

func TestEnd(t *testing.T) {
	// The pattern ends at the slash after the mark.
	for _, marked := range []string{
		`a§/`, `a\/[/]§/|/b/`, `[]/]§/`, `[^]/]§/[]`, `[[:alpha:]/]§/`, `^[^]*$§/`, `[^]§/[]`, `[^]§/, b: string[], c: /x/}`,
	} {
		source, rest, _ := strings.Cut(marked, "§")
		if got := End("/"+source+rest, 1); got != 1+len(source) {
			t.Errorf("%s ends at %d", marked, got)
		}
	}
	for _, text := range []string{`/a`, `/a\/`, `/[a/`, `/\`} {
		if got := End(text, 1); got != -1 {
			t.Errorf("%s ends at %d", text, got)
		}
	}
}

func TestTooLarge(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		count  int
	}{
		"long repeats": {`a{1000}`, 300},
		"classes":      {"[" + strings.Repeat(`\pL`, 4000) + "]", 2},
		"folding":      {"(?i)" + strings.Repeat(`[B-\x{1E942}]`, 2000), 1},
		"nesting":      {strings.Repeat("(", maxNesting+1) + strings.Repeat(")", maxNesting+1), 1},
		"length":       {strings.Repeat("a", maxSize), 1},
	} {
		var set Set
		var err error
		for i := 0; i < c.count && err == nil; i++ {
			_, err = set.Compile(fmt.Sprint(c.source, i))
		}
		if !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// A match that costs less for each byte than the budget grants is never refused, at any size.
func TestOrdinaryTextIsCheap(t *testing.T) {
	const mostPerByte = 50
	words := strings.Repeat("Some wörds, and more. ", 40)
	for _, e := range append([]example{
		{source: `^.{1,1000}$`, yes: texts{"name", words}},
		{source: `^[\s\S]{0,100000}$`, yes: texts{words}},
		{source: `^(\S+\s*){1,200}$`, yes: texts{words}},
		{source: `\bend\b`, yes: texts{words + "end"}},
		{source: `\S{1,64}@\S{1,255}`, yes: texts{words + "a@b"}},
		{source: `^((?!draft).)*$`, yes: texts{words}},
		{source: `(?=.*\d)[a-z]`, yes: texts{strings.Repeat(words, 50) + "\nthe end 1"}},
		{source: `^(['"]).*\1$`, yes: texts{"'" + words + "'"}},
		{source: `^[\p{L}\p{P} ]+$`, yes: texts{words}},
	}, generated...) {
		for _, text := range e.yes {
			budget := newBudget(t, 0)
			matched := compile(t, e.source).Matches(text, budget)
			if !matched || budget.Spent() > int64(mostPerByte*len(`"`+text+`",`)) {
				t.Errorf("%s on %.20q: %v after %d steps", e.source, text, matched, budget.Spent())
			}
		}
	}
}

func TestCostlyMatchesAreErrors(t *testing.T) {
	for source, text := range map[string]string{
		`^(a+)+\1b`:         strings.Repeat("a", 60),
		`[a-z]{9000}x`:      strings.Repeat("a", 1e5),
		`(?<=b.*)a`:         strings.Repeat("a", 1e5),
		`^(a)(?:\1|b)*$`:    strings.Repeat("a", maxDepth),
		`(?:){2000000000}b`: "b",
	} {
		budget := newBudget(t, 0)
		budget.Spend(980_000_000) // most of it, to keep the test short
		if matched, err := try(compile(t, source), text, budget); !errors.Is(err, limit.ErrWork) {
			t.Errorf("%s: got %v, %v", source, matched, err)
		}
	}
}

func TestStepsDoNotDependOnOtherMatches(t *testing.T) {
	text := strings.Repeat("abbabaaab", 20)
	for _, source := range []string{`^[ab]*$`, `a[ab]{20}$`, `(?<=a)b(?!a)c`, `(a)b\1c`} {
		alone := newBudget(t, 0)
		want := compile(t, source).Matches(text, alone)
		shared := compile(t, source)
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				shared.Matches(text[:10*i], newBudget(t, 0))
				budget := newBudget(t, 0)
				if got := shared.Matches(text, budget); got != want || budget.Spent() != alone.Spent() {
					t.Errorf("%s: %v after %d steps, but alone %v after %d", source, got, budget.Spent(), want, alone.Spent())
				}
			})
		}
		group.Wait()
	}
}

func TestTablesDoNotAllocate(t *testing.T) {
	for _, e := range generated {
		p, ctx := compile(t, e.source), t.Context()
		allocations := testing.AllocsPerRun(10, func() {
			budget := limit.NewBudget(ctx, 0)
			p.Matches(e.yes[0], &budget)
		})
		if allocations > 0 {
			t.Errorf("%s allocates", p)
		}
	}
}

func TestBytesCoverTheTables(t *testing.T) {
	var set Set
	for i := range 400 {
		if _, err := set.Compile(fmt.Sprintf(`a[a-z]{12}[b-y][c-x][d-w]%d`, i)); err != nil {
			t.Fatal(err)
		}
	}
	cells := 0
	for _, p := range set.patterns {
		p.Matches("", newBudget(t, 0))
		cells += len(p.automaton.cells)
	}
	if cells < maxSetCells/4 || cells > maxSetCells*101/100 || bytesPerCell*cells > set.Bytes() {
		t.Errorf("%d cells, and an estimate of %d bytes", cells, set.Bytes())
	}
}
