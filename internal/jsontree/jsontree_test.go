package jsontree

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/limit"
)

var samples = []string{
	`{"b":1,"2":[true,false,null],"a":{"x":"y"}}`, ` [ 1 , 2.50 , -0 , 1E+400 ] `, `"\u00e0\ud83d\ude42\ud800\/\b"`,
	"\"bad \xff byte\"", `{"a":1,"\u0061":2}`, `[1,]`, `{"a" 1}`, `01`, `1.`, `-`, `tru`, `"a`, "\"a\nb\"", `"\x"`, `{} x`, ``,
	`"a long string with a quote \" in the second word, ! and # and ]"`, `[1 [2]]`,
}

func decode(t *testing.T, text string) any {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return value
}

func FuzzScanner(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for range Elements(text) { // must not panic on any text
		}
		quoted := `"` + chars.ValidUTF8(text[strings.IndexByte(text, '"')+1:])
		got, end := AppendString(nil, quoted, 0)
		if want, _ := ScanString(quoted, 0); end != want || end > 0 && string(got) != Unquote(quoted[:end]) {
			t.Fatalf("%q: AppendString gives %q and %d", quoted, got, end)
		}
		tree, err := Parse(text)
		if errors.Is(err, limit.Err) {
			return
		}
		if valid := json.Valid([]byte(text)); valid != (err == nil) {
			t.Fatalf("%q: encoding/json says %v, we say %v", text, valid, err)
		}
		if err != nil {
			return
		}
		want := decode(t, text)
		if !reflect.DeepEqual(tree.Decoded(), want) || !reflect.DeepEqual(decode(t, tree.String()), want) {
			t.Fatalf("%q read as %s", text, tree)
		}
		if compact, _ := Compact(text); string(compact) != tree.String() || !utf8.Valid(compact) {
			t.Fatalf("%q: Compact gives %q, the tree %q", text, compact, tree)
		}
		if start := SkipSpace(text, 0); Extent(text, start) != Skip(text, start, 0) {
			t.Fatalf("%q: Extent and Skip differ", text)
		}
	})
}

// The scanners read a word or a block at a time, so each odd byte is tried at each distance from both ends of a text.
func TestStringsOfEveryLength(t *testing.T) {
	for length := range 150 {
		for at := range length + 1 {
			for _, odd := range []string{"", `\n`, "\x1f", " ", "!", "#", "\x7f", "é", "\xa2", "\xdc"} {
				body := strings.Repeat("x", at) + odd + strings.Repeat("y", length-at)
				for _, tail := range []string{"", `,"z`, strings.Repeat(`"`, 40)} {
					checkScans(t, body, odd, tail)
				}
			}
		}
	}
}

func TestStringsThatAreFullOfEscapes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{`\\`, `\"`, `\n`, `\u00e9`, `\ud83d\ude42`, "é", "a", "word", strings.Repeat("x", 61)}
	for range 5000 {
		quoted, backslashes := `"`, []int(nil)
		for range random.IntN(60) {
			piece := pieces[random.IntN(len(pieces))]
			for at := 0; at < len(piece) && piece[at] == '\\'; at += len(`\ud83d`) {
				backslashes = append(backslashes, len(quoted)+at)
			}
			quoted += piece
		}
		quoted += `"`
		want := decode(t, quoted).(string)
		if end, _ := ScanString(quoted+`,"\\"`, 0); end != len(quoted) || Unquote(quoted) != want || decode(t, Quote(want)) != want {
			t.Fatalf("%s ends at %d, and reads as %q", quoted, end, Unquote(quoted))
		}
		if got := slices.Collect(Backslashes(quoted)); !slices.Equal(got, backslashes) {
			t.Fatalf("%s has backslashes at %v, got %v", quoted, backslashes, got)
		}
		isEscaped := backslashes != nil
		all := []StringAt{{`"k"`, 1, "", true, false}, {quoted, 5, "k", false, isEscaped}, {`"l"`, 6 + len(quoted), "", true, false}, {quoted, 11 + len(quoted), "", false, isEscaped}}
		if got := slices.Collect(Strings(`{"k":` + quoted + `,"l":[` + quoted + `]}`)); !slices.Equal(got, all) {
			t.Fatalf("got %v, want %v", got, all)
		}
	}
}

func checkScans(t *testing.T, body, odd, tail string) {
	text, want := `"`+body+`"`+tail, len(body)+2
	if end, _ := ScanString(`"`+body, 0); end >= 0 {
		t.Fatalf("%q has no end, but got %d", body, end)
	}
	if end, escaped := ScanString(text, 0); (end == want) == (odd == "\x1f") || escaped != (odd == `\n`) {
		t.Fatalf("%q: got %d, %v", text, end, escaped)
	}
	if strings.ContainsFunc(odd, func(r rune) bool { return r < ' ' || r >= utf8.RuneSelf || r == '\\' }) {
		want = 0
	}
	p, end := ScanPrint(text, 0)
	if ScanPlain(text, 0) != want || end != want || want > 0 && (p != PrintOf(body) || p.IsExact() != (len(body) < 16)) {
		t.Fatalf("%q: got %d and %v", text, end, p)
	}
}

func TestShortNumbersScanAsAnyDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200_000 {
		text := make([]byte, 12)
		for i := range text {
			text[i] = "0011223399..-+eE,/: \xb0"[random.IntN(21)]
		}
		end, whole := ScanNumber(string(text), 0)
		if wantEnd, wantWhole := scanAnyNumber(string(text), 0); end != wantEnd || whole != wantWhole {
			t.Fatalf("%q: got %d, %v; want %d, %v", text, end, whole, wantEnd, wantWhole)
		}
	}
}

func TestErrorsNameCauseAndPlace(t *testing.T) {
	for text, want := range map[string]string{
		"{\n \"é\": x}": `not valid JSON: unexpected character 'x' at line 2, column 7`,
		`["a`:           `not valid JSON: unexpected end of text in a string at line 1, column 4`,
		`[1 2]`:         `not valid JSON: unexpected character '2' at line 1, column 4`,
		`1 1`:           `not valid JSON: unexpected character '1' after the value at line 1, column 3`,
	} {
		if err := Check(text); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestLimitsAtTheBoundary(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for text, want := range map[string]error{
		nested(512): nil, nested(513): ErrTooDeep, nested(1e6): ErrTooDeep,
		strings.Repeat("9", 1000): nil, strings.Repeat("9", 1001): ErrNumber, "0." + strings.Repeat("1", 1e6): ErrNumber,
		"1e10000": nil, "1e-10000": nil, "1e10001": ErrNumber, `{"a":-1e-99999999999999999999}`: ErrNumber,
	} {
		if err := Check(text); !errors.Is(err, want) {
			t.Errorf("%.20s (%d bytes): got %v, want %v", text, len(text), err, want)
		}
	}
	for items, want := range map[int]error{maxValues - 1: nil, maxValues: ErrValues} {
		if _, err := Parse("[" + strings.Repeat("1,", items-1) + "1]"); !errors.Is(err, want) {
			t.Errorf("%d items: got %v, want %v", items, err, want)
		}
	}
}

func TestCompactKeepsOrderAndDigits(t *testing.T) {
	got, _ := Compact(` {"b": 1.50, "2": "\u00e0<", "b": 9007199254740993} `)
	if want := `{"b":9007199254740993,"2":"à<"}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLookup(t *testing.T) {
	const text = `{"a/b": [1, {"c": "x"}], "n": 1, "n": 2}`
	for pointer, want := range map[string]string{"/a~1b/1/c": `"x"`, "/n": "2", "/a~1b/2": "", "/n/x": "", "": text} {
		if got := Lookup(text, SplitPointer(pointer)...); got != want {
			t.Errorf("%s: got %q, want %q", pointer, got, want)
		}
	}
}
