// Package calltext knows what a tool call looks like as text. It reads calls in any of three families: a JSON body, a tag
// for each argument, or a name and literals. It also tells a call from data, and finds a call's marks that have
// leaked into a string. It evaluates nothing. docs/calls.md lists the forms.
package calltext

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/schema"
)

// The codes of the repairs that reading a call can make, besides those of JSON.
const (
	codeRawValue   = "raw_value"
	codePositional = "positional"
)

// A Call is one thing that was meant as a call.
type Call struct {
	// Name is as it was written, and empty if none could be read.
	ID, Name string
	// Reading holds the arguments, or the failure to read them as JSON, whose offsets are those of JSON.
	lenient.Reading
	JSON string
	// Size is that of the call in the text.
	Size int
	// Flaw says why the call cannot be read, where that is no matter of JSON.
	Flaw string
	// IsEnvelope is set if one JSON object holds both the name and the arguments.
	IsEnvelope bool
	// closer is what ended the last raw value, or "".
	closer string
}

func (c Call) isCutOff() bool { return c.Failure.Problem == lenient.CutOff }

func (c Call) isBroken() bool { return c.Flaw != "" || c.Failure.Problem != 0 }

// A Turn is what a text holds.
type Turn struct {
	Calls []Call
	// IsCutOff is set if the text ends where more calls were to come, and InReasoning if it ends inside its reasoning.
	IsCutOff, InReasoning bool
	// Doubt says why it is not clear which calls are meant, or is "".
	Doubt string

	text           string
	runs, thoughts []span
}

type span struct{ start, end int }

// Tools returns the schema of a tool's arguments, which may be nil, and whether the name is that of a tool.
type Tools func(name string) (_ schema.Set, isKnown bool)

// A reader is one pass through a text.
type reader struct {
	Turn
	tools  Tools
	budget *limit.Budget
	// pos is where the reading of a run has got to, and reach as far as it has looked at JSON that was no call.
	pos, reach int
	// rereadable is how many bytes may still be read twice, after a reading that turned out to be no call.
	rereadable int
}

// The steps that reading charges: for each place that is looked at, each pattern that is tried there, and each byte of a call.
const (
	placeCost   = 40
	patternCost = 300
	byteCost    = 15
)

func newReader(text string, tools Tools, budget *limit.Budget) *reader {
	const rereadings, least = 4, 1 << 16
	return &reader{Turn: Turn{text: text}, tools: tools, budget: budget, rereadable: least + rereadings*len(text)}
}

var startsAsPython = lazily("^[\\s\\[]*(?:```\\w*[\\s\\[]*)?" + name + `\(`)

// MayHoldCalls rules out, at little cost, most texts that hold no call of a tool that is not known.
func MayHoldCalls(text string) bool {
	holds := func(part string) bool { return strings.Contains(text, part) }
	// Each starts with a byte that is rare in prose, which keeps the search quick.
	marks := []string{"_call", "_CALL", "_use>", "<function", "<invoke ", "<|", "<｜", "Input:", `"arguments"`, `"parameters"`}
	return slices.ContainsFunc(marks, holds) || startsAsPython().MatchString(text[:min(len(text), longestOpener)])
}

// Read finds the calls in a text, in linear time. With isComplete, the model stopped by itself at its end.
func Read(text string, tools Tools, isComplete bool, budget *limit.Budget) Turn {
	scanner := reply.NewScanner(text, true)
	r := newReader(scanner.Text, tools, budget)
	runs := r.findRuns(&scanner)
	r.InReasoning = scanner.InReasoning
	for _, run := range r.meant(runs) {
		r.Calls = append(r.Calls, run.calls...)
		r.runs = append(r.runs, run.span)
		r.IsCutOff = run.end == len(r.text) && (run.isListOpen && !isComplete || run.endsInTag)
	}
	if r.Calls == nil && r.isStranded() {
		r.Doubt = "the reply has a call inside its reasoning, and nothing after that; close the reasoning, then make the call"
	}
	r.text = text
	return r.Turn
}

// isStranded reports whether the text ends with reasoning that holds a call, which may be a draft or may be meant.
func (r *reader) isStranded() bool {
	if r.thoughts == nil {
		return false
	}
	last := r.thoughts[len(r.thoughts)-1]
	for at := last.start; at < last.end && last.end == len(r.text); at++ {
		if name, _, _ := reply.TagAt(r.text, at); r.wrapperAt(at).size > 0 || name == "function" || name == "invoke" {
			return true
		}
	}
	return false
}

// findRuns returns the runs outside reasoning, but for those that the words before them show to be no calls.
func (r *reader) findRuns(scanner *reply.Scanner) (runs []run) {
	proseStart, hasWords := 0, false
	for {
		event, at := scanner.NextStart()
		switch event {
		case reply.End:
			return runs
		case reply.Restart:
			runs, hasWords, r.Doubt = nil, false, ""
			r.thoughts, proseStart = []span{{0, scanner.Pos}}, scanner.Pos
		case reply.Thought:
			hasWords = hasWords || reply.HasWords(withoutFence(r.text[proseStart:at]))
			r.thoughts, proseStart = append(r.thoughts, span{at, scanner.Pos}), scanner.Pos
		case reply.Head:
			r.budget.Spend(placeCost)
			if runs != nil && r.checkAftermath(runs, at) {
				return runs
			}
			run, isRun := r.readRun(at)
			if isRun && r.place(&run, scanner, r.text[proseStart:at], hasWords) {
				runs, proseStart, hasWords = append(runs, run), run.end, run.followsWords
			} else {
				run.end = r.passOver(&run)
			}
			if run.end > at {
				scanner.PassTo(run.end)
			}
		}
	}
}

// passOver returns where the search goes on after a run that is no call. Markers inside sound values are data.
func (r *reader) passOver(run *run) int {
	if r.reach <= run.end && !slices.ContainsFunc(run.calls, Call.isBroken) {
		return run.end
	}
	end := max(r.reach, run.end)
	r.rereadable -= r.reach - run.start
	for _, call := range run.calls {
		r.rereadable -= call.Size
	}
	if r.rereadable < 0 { // to stay linear
		r.Doubt = "the reply has too much broken markup to tell its calls from it; send the calls alone"
		return end
	}
	return run.start
}

var inventedResult = lazily(`^(?:Observation:\s*\S|Final Answer:|<(?:tool_response|tool_result|function_results)>\s*\S)`)

// checkAftermath looks at a place after a call for signs that the call is not what it seemed. It reports whether nothing further counts.
func (r *reader) checkAftermath(runs []run, at int) (isOver bool) {
	last := &runs[len(runs)-1]
	if last.isMarked && !last.isDoubtful && inventedResult().MatchString(r.window(at)) {
		r.Doubt = "the reply goes on as if its call had been answered; make the call, and stop there until its result comes"
		return true
	}
	// A closer that nothing has opened shows that a value held markup, and went on past where it seemed to end.
	w := r.wrapperAt(at)
	isStray := last.isOpen && w.closes
	for _, call := range last.calls {
		r.budget.Spend(placeCost)
		endsValueAgain := call.closer != "" && strings.HasPrefix(r.text[at:], call.closer) && r.text[at-1] != '`'
		isStray = isStray || endsValueAgain
	}
	if !isStray {
		return false
	}
	for _, run := range runs {
		for i := range run.calls {
			run.calls[i].Flaw = unclearEnd
		}
	}
	last.end = len(r.text)
	return true
}

const unclearEnd = "it is not clear where the call ends, since a closing tag or quote is missing, or stands inside a value"

// keys tells the parser of JSON which keys a tool has.
type keys struct {
	arguments schema.Set
	// depth is that of the arguments in what is read.
	depth  int
	budget *limit.Budget
}

func (k keys) Declares(object jsontree.Path, key string) bool {
	if len(object) < k.depth {
		return isCallKey(key)
	}
	return k.arguments.Declares(object[k.depth:], key, k.budget)
}
