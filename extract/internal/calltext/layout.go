package calltext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file tells a call that is made from one that is only shown, and returns the prose around the calls.

var (
	exampleCue = lazily(`(?i)\b(?:for (?:example|instance)|e\.g|looks? like|like (?:this|so)|such as|an? example|example (?:call|of)|` +
		`(?:format|syntax) (?:is|for|of)|(?:this|following) (?:format|syntax)|would|could|might|earlier|previously|beispiel|ejemplo|exempl[eo]|esempio)\b|` +
		`пример|(?:例如|示例|如下所示|例えば)[:：,，]?$|예를|^\W*(?:example|usage|sample)s?\W*$`)
	denialCue = lazily(`(?i)\b(?:never|don't|won't|(?:do|will|must|should|am) not) (?:\w+ )?(?:run|call|execut|send|mak|us)`)
	intentCue = lazily(`(?i)\b(?:let me|let's|let us|I['’]ll|I will|I need to|I['’]m going to|I(?: would|['’]d) like to|calling|(?:tool|function) call)\b|^\W*[a-z]+ing\b`)
	// callsForm speaks of how calls are written, which shows no intent to make one.
	callsForm = lazily(`(?i)\b(?:example|sample) (?:of an? )?(?:tool|function) call|\b(?:tool|function) call (?:format|syntax|example|looks)`)
	afterCue  = lazily(`(?i)^\W*(?:this|that|the above) (?:is|was) (?:only |just )?an example`)
	// lastSentence does not end at the full stops of "e.g." or "a.txt".
	lastSentence = lazily(`(?:[^.!?\n]|\.\S|\.g\. )*$`)
	openingFence = lazily("(?:```+|~~~+)[\\w+-]*\\s*$")
)

// lookback is how much of the text before a run is looked at.
const lookback = 300

func withoutFence(prose string) string {
	from := max(len(prose)-lookback, 0)
	if !strings.ContainsAny(prose[from:], "`~") {
		return prose
	}
	return prose[:from] + openingFence().ReplaceAllString(prose[from:], "")
}

// readLead notes what the sentence that leads in to a run says of it.
func (l *layout) readLead(before string) {
	before = before[max(len(before)-lookback, 0):]
	lead := strings.TrimRight(before, " \t\r\n*`")
	sentence := lastSentence().FindString(strings.TrimRight(lead, ".!"))
	l.isIntroduced = strings.HasSuffix(lead, ":") || strings.HasSuffix(lead, "：") || strings.HasPrefix(sentence, "#")
	l.isIntended = intentCue().MatchString(lead) && !denialCue().MatchString(sentence)
	leadsIn := l.isIntroduced || strings.HasSuffix(lead, ",") || !strings.Contains(before[len(lead):], "\n") && !strings.HasSuffix(lead, ".")
	isPattern := exampleCue().MatchString(sentence) && !intentCue().MatchString(callsForm().ReplaceAllString(sentence, ""))
	l.isExample = leadsIn && (isPattern || denialCue().MatchString(sentence))
}

// callLabels are those of the fences that models put calls in. Any other may hold a program.
var callLabels = []string{"", "json", "xml", "text", "tool_code", "tool_call"}

// place judges a run by the prose before it and by its own line, and reports whether it may be meant as calls.
func (r *reader) place(u *run, scanner *reply.Scanner, before string, followsWords bool) bool {
	label, inFence, startsFence := scanner.Fence()
	isProgram := inFence && !slices.Contains(callLabels, strings.ToLower(label))
	isKnown := slices.ContainsFunc(u.calls, r.isKnown)
	if leftFenceOpen := inFence && u.isMarked && isKnown && u.end == len(r.text); leftFenceOpen {
		inFence = false
	}
	if isWithinCode := inFence && !startsFence && (isProgram || !u.isMarked); isWithinCode {
		return false
	}
	if startsFence {
		fenced := len(before)
		before = withoutFence(before)
		u.start -= fenced - len(before)
	}
	u.followsWords = followsWords || reply.HasWords(before)
	next := jsontree.SkipSpace(r.text, u.end)
	isLast := next == len(r.text)
	fillsFence := startsFence && (isLast || scanner.IsFence(next))
	if fillsFence {
		u.closingFence = len(r.text) - len(strings.TrimLeft(r.text[next:], "`~"))
	}
	endsLine := isLast || fillsFence || r.text[next] == '<' || strings.Contains(r.text[u.end:next], "\n")
	isAlone := !u.followsWords && (isLast || fillsFence)
	inBackticks := strings.HasSuffix(before, "`") && !strings.HasSuffix(before, "``") && (u.followsWords || len(r.text)-next > len("`"))
	isSound := !slices.ContainsFunc(u.calls, func(c Call) bool { return c.Name == "" || c.isBroken() && !c.isCutOff() })
	isQuoted := inBackticks || strings.HasSuffix(before, "\n> ") || strings.HasSuffix(strings.TrimSpace(before), "<!--")
	isSure, isBareLiteral := u.isMarked && !inFence, u.isLiteral && !u.isMarked
	isAmidOtherText := !endsLine || inFence && !fillsFence
	isSignature := u.followsWords && !isSound // as in f(city), whose argument is no literal
	isSignatureOrCode := u.isBareCode && (isAmidOtherText || isSignature)
	isAnyFunction := !isKnown && isBareLiteral && (!isAlone || isProgram || !isSound)
	isMarkupOrData := !isKnown && !isSound && (u.followsWords || inFence)
	if isQuoted || !isSure && (isSignatureOrCode || isAnyFunction || isMarkupOrData) {
		return false
	}
	if u.followsWords {
		r.budget.Spend(min(len(before), lookback) * patternCost)
		u.readLead(before)
	}
	if isSure {
		u.isDoubtful = u.isExample || u.isIntroduced && !u.isIntended
		return true
	}
	isMentioned := !reply.IsPresented(before) || !endsLine
	u.isDoubtful = u.followsWords || isMentioned || inFence
	isOffered := (inFence && u.followsWords || u.isIntroduced) && !u.isIntended // as in "Save this as a.json:"
	u.isMentioned = isMentioned && !inFence || isOffered
	return true
}

func (r *reader) isKnown(c Call) bool {
	_, isKnown := r.tools(c.Name)
	return isKnown
}

// meant returns the runs that are calls. Amid prose, one that is fenced or has no markers is a call only if the reply ends with it.
func (r *reader) meant(runs []run) []run {
	if len(runs) == 0 {
		return nil
	}
	for i := range runs {
		runs[i].end = max(runs[i].end, runs[i].closingFence)
	}
	hasSure := slices.ContainsFunc(runs, func(run run) bool { return run.isMarked && run.closingFence == 0 })
	goesOn := reply.HasWords(r.text[runs[len(runs)-1].end:])
	return slices.DeleteFunc(runs, func(run run) bool {
		if afterCue().MatchString(r.window(run.end)) {
			run.isDoubtful, run.isExample = true, true
		}
		isShown := run.isExample && (goesOn || !run.isMarked || run.closingFence > 0)
		switch {
		case !run.isDoubtful:
			return false
		case isShown, hasSure && (!run.isMarked || run.closingFence > 0):
		case !goesOn && !run.isMentioned && !run.isExample:
			return false
		case run.isMarked && run.closingFence == 0, slices.ContainsFunc(run.calls, r.isKnown):
			r.Doubt = cmp.Or(r.Doubt, "it is not clear whether a call in the reply is made or only shown; "+
				"to make it, send it alone, and to show it, introduce it with \"For example:\"")
		}
		return true
	})
}

// WithoutCalls returns the text from an offset on, without the calls.
func (t *Turn) WithoutCalls(from int) string {
	return strings.Join(t.around(t.runs, from), "")
}

// Prose returns the text without calls, reasoning, and the control tokens around them.
func (t *Turn) Prose() string {
	cuts := slices.Concat(t.runs, t.thoughts)
	slices.SortFunc(cuts, func(a, b span) int { return a.start - b.start })
	var paragraphs []string
	for _, part := range t.around(cuts, 0) {
		if part = withoutTokens(part); strings.Trim(part, "`") != "" {
			paragraphs = append(paragraphs, part)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

func (t *Turn) around(cuts []span, from int) (parts []string) {
	for _, cut := range cuts {
		parts = append(parts, t.text[from:max(from, cut.start)])
		from = max(from, cut.end)
	}
	return append(parts, t.text[from:])
}

const controlToken = `\s*(?:<\|(?:open|close)\|>\w+<\|sep\|>|<\|start\|>\w*|<\|channel\|>\w*|final<\|message\|>|<[|｜][\w▁]+[|｜]>|</s>|<end_of_turn>|<turn\|>)\s*`

var leadingTokens, trailingTokens = lazily(`^(?:` + controlToken + `)+`), lazily(`(?:` + controlToken + `)+$`)

func withoutTokens(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if strings.HasPrefix(text, "<") {
		text = text[len(leadingTokens().FindString(text)):]
	}
	if strings.HasSuffix(text, ">") || strings.HasSuffix(text, "assistant") {
		text = text[:len(text)-len(trailingTokens().FindString(text[max(len(text)-lookback, 0):]))]
	}
	return text
}
