package reply

import (
	"strings"
	"testing"
)

// trace scans a text in which each value is {x}. It returns for each value its letter, a role
// other than prose, and ! if it is presented; | for a restart, and … for unfinished reasoning.
func trace(text string) string {
	var out strings.Builder
	s := NewScanner(text, true)
	for event := s.Next(); event != End; event = s.Next() {
		switch rest := s.Text[s.Pos:]; {
		case event == Restart:
			out.WriteString("|")
		case event == Bracket && rest[0] == '{' && len(rest) >= len("{x}"):
			place := s.Take(s.Pos, s.Pos+len("{x}"))
			out.WriteString(rest[1:2] + [...]string{Prose: "", Answer: "A", Call: "C", Argument: "P"}[place.Role])
			if place.Presented {
				out.WriteString("!")
			}
			// None of these may panic, whatever the text.
			_, _, _ = place.IsOneArgument(), place.IsInAside(), place.Touches()
			for range place.Neighbours() {
			}
		}
	}
	if s.InReasoning {
		out.WriteString("…")
	}
	return out.String()
}

var traces = [][2]string{
	{"Use {a} or, e.g. {b}. {c}\nSo: {d}", "abc!d!"},
	{"```json title=\"x\"\n{a}\n```\nsee {b}", "a!b"},
	{"<think>{a}</think>{b}", "b!"},
	{"<THINKING>{a}</x:think>{b}", "b!"},
	{"<deep_think mode=\"on\">{a}</deep_think>{b}", "b!"},
	{"<think><reasoning>{a}</reasoning>{b}", "…"},
	{"{a}</think>{b}", "a!|b!"},
	{"<think/>{a}", "a!"},
	{"The <think> tag and `</think>` leak: {a}", "a!"},
	{"[THINK]{a}[/THINK]◁think▷{b}◁/think▷{c}", "c!"},
	{"[REASONING] short\n{a}", "a!"},
	{"<|START_THINKING|>{a}<|END_THINKING|><|START_RESPONSE|>{b}", "bA!"},
	{"<|begin_of_thought|>{a}<|end_of_thought|>{b}", "b!"},
	{"<|channel|>analysis<|message|>{a}<|end|><|start|>assistant<|channel|>final<|message|>{b}", "bA!"},
	{"analysisMaybe {a}.assistantfinal{b}", "b!"},
	{"<unused94>thought {a}<unused95>{b}", "b!"},
	{"Here are my reasoning steps: {a}\n[BEGIN FINAL RESPONSE]{b}", "b!"},
	{"<｜tool▁call▁begin｜>f<｜tool▁sep｜>{a}<｜tool▁call▁end｜>\n{b}", "aC!b!"},
	{"<|tool_call>{a}<tool_call|>\n{b}", "aC!b!"},
	{"<function=f><parameter=p>{a}</parameter></function>", "aP!"},
}

func TestScanner(t *testing.T) {
	for _, c := range traces {
		if got := trace(c[0]); got != c[1] {
			t.Errorf("%q: got %s, want %s", c[0], got, c[1])
		}
	}
}

func TestEachMarkerOfTheTableIsFound(t *testing.T) {
	for _, f := range families {
		for _, closer := range f.closers {
			if got := trace("{a} " + closer + "{b}"); got != "a!|b!" {
				t.Errorf("%s: got %s", closer, got)
			}
		}
		for _, opener := range f.openers {
			if got := trace("So " + opener + "{a}"); got != "…" {
				t.Errorf("%s: got %s", opener, got)
			}
		}
	}
}

// FuzzScanner checks that a scan ends, and that nothing in unfinished reasoning is given out.
func FuzzScanner(f *testing.F) {
	for _, c := range traces {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		trace(text)
		if got := trace("<think>" + text); !strings.Contains(strings.ToLower(text), "think") && got != "…" && !isSpokenOf("<think>"+text, 0, len("<think>")) {
			t.Errorf("%q in reasoning gives %s", text, got)
		}
	})
}
