package extract_test

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/extract"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/validator"
)

// awkwardTexts look like the syntax or the prose around them.
var awkwardTexts = []string{
	"", "42", "true", "A longer sentence, with a comma.",
	`He said "hi" to me`, `He said "hi"`, `"Quoted" first`, `"All of it"`, `a 27" monitor`, `size 27"`, "it's", "the dogs' bowls", `5' 11"`,
	`pick "a", "b" or "c"`, "“smart” and ‘single’", `the key "count": is required`, `empty "" string`, "She said: \"Stop.\"\nThen she left.", `split on " " here`, `"a" + "b"`,
	"{", "}", "]", "a } b ] c", `{"a": 1}`, `["x", "y"]`, "[1]", ":-]", "[0, 5)",
	"```", "```json\n{\"a\": 1}\n```", "`code`", "~~~", "<think>", "</think>", "ends with </think>\nand then text", "<answer>4</answer>", "<|end|>", `<a href="/x">link</a>`,
	"Wait, that's wrong", "Final answer: 7", "Well...", "... and then", "[Click here]", "<no subject>", "N/A", "string",
	`print("a", "b")`, "x = d['k']  # note", "/* c */ int a; // d", "d = {\"k\": \"v\"}\nprint(d[\"k\"])", `^\d+\.\w*$`, `printf("%d\n", n);`,
	`\frac{a}{b}`, `\alpha + \beta`, `$x \times y$`, `\(n \geq 1\)`, `C:\Users\Ada`, `C:\new\table.txt`, `C:\dir\`, `\\host\share`, `src\test\run.py`,
	"//cdn.example.com/x.js", "#fff", "他说：“你好”，然后走了。", "„Guten Tag“", "a\tb\r\nc",
}

// wraps are ordinary prose, with @ for the JSON.
var wraps = []string{
	"@", "```json\n@\n```", "Here is the JSON:\n\n@", "Sure! @ Anything else?", "<answer>@</answer>", "<tool_call>\n@\n</tool_call>",
	"<think>Maybe {\"title\": \"draft\", \"count\": 0}? No.</think>\n@", "Based on [1] and [2]:\n\n@\n\nHope that helps!",
	"**Result**\n\n```json\n@\n```\n\n- `title` is the heading\n- `count` is a total",
}

// A sample is a valid document that holds one awkward text, and the prose to put it in.
type sample struct {
	shape               *validator.Validator
	json, awkward, wrap string
}

func (s sample) reply(json string) string { return strings.Replace(s.wrap, "@", json, 1) }

// samples yields some of each awkward text under each shape.
func samples(rng *rand.Rand, each int) iter.Seq[sample] {
	const item = `{"title":"string","count":"integer","tags":"string[]?","meta?":{"note":"string"}}`
	shuffled := func(parts ...string) []string {
		rng.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return parts
	}
	join := func(opener string, parts []string, closer string) string {
		if rng.IntN(2) == 0 {
			return opener + "\n  " + strings.Join(parts, ",\n  ") + "\n" + closer
		}
		return opener + strings.Join(parts, ", ") + closer
	}
	texts := func(text string) []string { return shuffled(text, `"ok"`, `"Ada Lovelace"`) }
	list := func(text string) string { return join("[", texts(text), "]") }
	object := func(text string) string {
		t := texts(text)
		return join("{", shuffled(`"title": `+t[0], `"count": 12`, `"tags": `+list(t[1]), `"meta": {"note": `+t[2]+"}"), "}")
	}
	objects := func(text string) string { return join("[", shuffled(object(text), object(`"x"`)), "]") }
	shapes := []*validator.Validator{validator.MustCompile(`["string"]`), validator.MustCompile(item), validator.MustCompile("[" + item + "]")}
	return func(yield func(sample) bool) {
		for _, awkward := range awkwardTexts {
			for i, document := range []func(string) string{list, object, objects} {
				for range each {
					if !yield(sample{shapes[i], document(jsontree.Quote(awkward)), awkward, wraps[rng.IntN(len(wraps))]}) {
						return
					}
				}
			}
		}
	}
}

func TestADocumentInProseComesBackUnchanged(t *testing.T) {
	for s := range samples(rand.New(rand.NewPCG(1, 1)), 8) {
		if result, err := extract.Cast(s.reply(s.json), s.shape); !equalJSON(result.Value, []byte(s.json)) {
			t.Errorf("%q gives %s", s.reply(s.json), outcome(result, err))
		}
	}
}

// checkSameOrRefused casts a reply that is made from a sample, and reports whether it has a value.
func checkSameOrRefused(t *testing.T, s sample, reply string) bool {
	t.Helper()
	result, err := extract.Cast(reply, s.shape)
	if err == nil && !equalJSON(result.Value, []byte(s.json)) {
		t.Errorf("%q gives %s", reply, result.Value)
	}
	return err == nil
}

func TestNoPrefixOfAReplyHasAnotherValue(t *testing.T) {
	for s := range samples(rand.New(rand.NewPCG(2, 2)), 2) {
		reply := s.reply(s.json)
		for end := range reply {
			checkSameOrRefused(t, s, reply[:end])
		}
	}
}

func TestOneFaultGivesTheOriginalOrARefusal(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	total, recovered := 0, 0
	for s := range samples(rng, 8) {
		for _, damaged := range damages(rng, s) {
			if jsontree.Check(damaged) == nil { // that is another document, not a fault
				continue
			}
			total++
			if checkSameOrRefused(t, s, s.reply(damaged)) {
				recovered++
			}
		}
	}
	if 2*recovered < total {
		t.Errorf("only %d of %d faults are repaired", recovered, total)
	}
}

// damages returns a sample's document with one fault of each kind.
func damages(rng *rand.Rand, s sample) []string {
	// edit replaces one of the marks outside the strings; @ in the replacement is that mark.
	edit := func(marks, replacement string) string {
		var places []int
		for i := 0; i < len(s.json); i++ {
			if s.json[i] == '"' {
				end, _ := jsontree.ScanString(s.json, i)
				i = end - 1
			} else if slices.Contains([]byte(marks), s.json[i]) {
				places = append(places, i)
			}
		}
		i := places[rng.IntN(len(places))]
		return s.json[:i] + strings.ReplaceAll(replacement, "@", s.json[i:i+1]) + s.json[i+1:]
	}
	literal := jsontree.Quote(s.awkward)
	respell := func(spelling string) string { return strings.Replace(s.json, literal, spelling, 1) }
	unescaped := func(escape, raw string) string {
		return respell(strings.NewReplacer(escape, raw, `\\`, `\\`).Replace(literal))
	}
	return []string{
		edit("}]", ",@"), edit(",", ""), edit("}]", ""), edit("}]", "@@"), edit(",", ", // checked\n"), edit(",", "，"), edit(",", "、"),
		strings.ReplaceAll(s.json, `"title":`, "title:"),
		unescaped(`\"`, `"`), unescaped(`\n`, "\n"), unescaped(`\\`, `\`), respell(literal[1:]), respell(literal[:len(literal)-1]),
	}
}
