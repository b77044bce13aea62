package extract

import (
	"context"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// A candidate is a span of the reply that is JSON, or was meant to be.
type candidate struct {
	start, end int
	source     Source
	// prose is what stands between the previous candidate or reasoning and this one.
	prose string
	// strict candidates are valid JSON, and are not read until that is needed.
	strict bool
	// fragment is set if the text around shows that this is a part of a larger value.
	fragment bool
	// endless is set for broken JSON that runs to the end of the text.
	endless bool
	lenient.Reading
}

func (c *candidate) size() int { return c.end - c.start }

func (c *candidate) read(text string) {
	if c.strict && c.Value == nil {
		c.Reading = lenient.Read(text, c.start, true)
	}
}

// A finder goes once through a reply, and tells prose, reasoning and candidates apart.
type finder struct {
	text string
	// tolerant finders also take JSON with doubled braces or escaped quotes, and check for fragments.
	tolerant bool
	budget   limit.Budget
	// first and last bound the text without the space around it.
	first, last int
	proseStart  int
	// inFence is set between two fences; a value that fills fenceBody has fenceSource.
	inFence     bool
	fenceBody   int
	fenceSource Source
	// spare is how many bytes may still be read twice, after a failed parse that ran too far.
	spare int

	reasoning
}

func newFinder(ctx context.Context, text string, tolerant bool) *finder {
	last := len(strings.TrimRightFunc(text, lenient.IsSpace))
	first := last - len(strings.TrimLeftFunc(text[:last], lenient.IsSpace))
	return &finder{text: text, tolerant: tolerant, budget: limit.NewBudget(ctx, len(text)), first: first, last: last, spare: 4 * len(text)}
}

// landmarks are the bytes that can start JSON, a fence or a reasoning marker.
var landmarks = [256]bool{'{': true, '[': true, '`': true, '~': true, '<': true, 0xE2: true, 'a': true}

// candidates yields each candidate in text order. It yields nil when all that came before turns out to be reasoning.
func (f *finder) candidates(yield func(*candidate) bool) {
	scalarAt := f.first // a scalar counts only where it fills the reply, a fence or an answer tag
	for i := f.first; i < f.last; {
		var c *candidate
		if i == scalarAt {
			c = f.scalar(i)
		}
		if c == nil && !landmarks[f.text[i]] {
			i++
			continue
		}
		if c == nil {
			if end, voids := f.skipReasoning(i); end > i {
				if voids && !yield(nil) {
					return
				}
				f.proseStart, f.inFence = end, f.inFence && !voids
				i = lenient.SkipSpace(f.text, end)
				scalarAt = i
				continue
			}
			if c, i = f.landmark(i, &scalarAt); c == nil {
				continue
			}
		}
		if i = c.end; !yield(f.place(c)) {
			return
		}
	}
}

// landmark returns the candidate that starts at i, or else where the search goes on.
func (f *finder) landmark(i int, scalarAt *int) (*candidate, int) {
	switch rest := f.text[i:]; {
	case rest[0] == '[' && i > 0 && f.text[i-1] == '\x1b': // a terminal's colour code
	case rest[0] == '{' || rest[0] == '[':
		return f.bracket(i)
	case f.isFence(rest):
		if next := f.fence(i); !f.inFence {
			return nil, next
		}
		*scalarAt = f.fenceBody
		return nil, f.fenceBody
	case rest[0] == '<':
		if size := answerTagSize(rest); size > 0 {
			*scalarAt = lenient.SkipSpace(f.text, i+size)
			return nil, *scalarAt
		}
	}
	return nil, i + 1
}

// answerTagSize returns the size of the tag that starts text, if an answer may follow it.
func answerTagSize(text string) int {
	for _, tag := range []string{"<answer>", "<output>", "<result>", "<response>", "<json>", "<|message|>", "<|begin_of_box|>", "<|START_RESPONSE|>"} {
		if hasPrefixFold(text, tag) {
			return len(tag)
		}
	}
	return 0
}

func (f *finder) scalar(i int) *candidate {
	if jsontree.KindAt(f.text, i)&jsontree.Container != 0 {
		return nil
	}
	c := &candidate{start: i, end: jsontree.Skip(f.text, i, 0), strict: true}
	isLongNumber := c.end == ^i && jsontree.IsDigit(f.text[min(i+1, len(f.text)-1)]) && jsontree.Extent(f.text[:f.last], i) == f.last
	isTuple := f.text[i] == '(' && (i == f.first || f.inFence) && lenient.ValueAhead(f.text, i+1) && f.spare > 0
	if c.end < 0 && (isLongNumber || f.tolerant && (isTuple || lenient.LiteralEnd(f.text, i) > 0)) {
		if c.Reading, c.strict = lenient.Read(f.text, i, false), false; isLongNumber && c.Failure.Problem == lenient.Limit {
			c.end = f.last
			return c
		}
		f.spare -= max(c.End, c.Failure.Offset) - i
		c.end = c.End
	}
	if c.end <= i || c.Failure.Problem != 0 || c.Unclosed {
		return nil
	}
	rest := f.text[lenient.SkipSpace(f.text, c.end):]
	if rest == "" || f.inFence && f.isFence(rest) || strings.HasPrefix(rest, "</") || strings.HasPrefix(rest, "<|") {
		return c
	}
	return nil
}

func (f *finder) bracket(i int) (*candidate, int) {
	opens, resume := lenient.Opens(f.text[:f.last], i)
	if !opens && f.tolerant {
		if lenient.OpensEscaped(f.text, i) {
			return f.escaped(i), i
		}
		opens = f.opensLoosely(i)
	}
	if !opens {
		return nil, resume
	}
	c := &candidate{start: i, end: jsontree.Skip(f.text[:f.last], i, 0)}
	switch {
	case c.end > 0:
		c.strict = true
	case ^c.end == f.last:
		c.end, c.Failure = f.last, lenient.Failure{Problem: lenient.CutOff, Offset: f.last}
	default:
		c.Reading = lenient.Read(f.text[:f.last], i, false)
		f.measure(c)
	}
	return c, i
}

// opensLoosely reports whether a brace is doubled, or comes before a key with = or nothing for its colon.
func (f *finder) opensLoosely(i int) bool {
	if f.text[i] != '{' {
		return false
	}
	if jsontree.At(f.text, i+1) == '{' {
		opens, _ := lenient.Opens(f.text, i+1)
		return opens
	}
	next := lenient.SkipSpace(f.text, i+1)
	if rest := strings.TrimLeftFunc(f.text[next:], isLabelRune); len(rest) < len(f.text)-next && strings.HasPrefix(strings.TrimPrefix(rest, " "), "=") {
		return true
	}
	return jsontree.At(f.text, next) == '"' && unicode.IsLetter(rune(jsontree.At(f.text, next+1)))
}

func (f *finder) escaped(i int) *candidate {
	once, end := lenient.Unescape(f.text[:f.last], i)
	if end < 0 {
		return &candidate{start: i, end: f.last, Reading: lenient.Reading{Failure: lenient.Failure{Problem: lenient.CutOff}}}
	}
	c := &candidate{start: i, end: end, Reading: lenient.Read(once, 0, jsontree.Check(once) == nil)}
	if c.Failure.Problem == lenient.CutOff || c.Failure.Problem == 0 && c.End != len(once) {
		c.Failure = lenient.Failure{Problem: lenient.Syntax, Detail: "its quotes are escaped; write plain JSON"}
	}
	c.Failure.Offset, c.Fixes = i, append([]lenient.Fix{{Code: lenient.DoubleEncoded}}, c.Fixes...)
	return c
}

// measure finds the end of a candidate that is not valid JSON.
func (f *finder) measure(c *candidate) {
	reach := max(c.End, c.Failure.Offset)
	if c.end = c.End; c.Failure.Problem != 0 {
		f.measureBroken(c)
	}
	reach = max(reach, c.end)
	if closer := f.orphanCloserIn(c, reach); closer > 0 {
		c.end, c.Failure = closer, lenient.Failure{Problem: lenient.Syntax, Offset: closer, Detail: "it was left unfinished"}
	}
	if f.spare -= reach - c.end; f.spare < 0 {
		c.end = reach
	}
	c.end = max(c.end, c.start+1)
}

func (f *finder) measureBroken(c *candidate) {
	end, closed := lenient.BrokenEnd(f.text[:f.last], c.Failure)
	ranOut := c.Failure.Problem == lenient.CutOff && c.Failure.Offset == f.last
	switch c.end, c.endless = end, !closed; {
	case c.Failure.Problem == lenient.Limit && !closed:
		c.Failure.Problem = lenient.CutOff
	case ranOut && closed && len(c.Fixes) > 0 && c.Fixes[len(c.Fixes)-1].Code == lenient.InnerQuote:
		c.Failure.Problem, c.Failure.Detail = lenient.Syntax, lenient.UnescapedQuote
		c.Failure.Offset = c.Failure.Token
	}
	if ranOut && f.tolerant { // the string may really go on, so nothing after it is a candidate
		c.end, c.endless = f.last, true
	}
}

// place fills in what the text around a candidate says of it.
func (f *finder) place(c *candidate) *candidate {
	c.prose, c.source = f.text[f.proseStart:c.start], BalancedSubstring
	switch {
	case c.start == f.first && c.end == f.last:
		c.source = Whole
	case f.inFence && c.start == f.fenceBody && f.isFence(f.text[lenient.SkipSpace(f.text, c.end):]):
		c.source = f.fenceSource
	}
	if f.tolerant && c.Failure.Problem == 0 && c.source != Whole && isFragment(c, f.text[c.end:]) {
		c.strict, c.fragment = false, true
		c.Failure = lenient.Failure{Problem: lenient.Syntax, Offset: c.end, Detail: "its brackets or quotes do not match, so a part lies outside the value"}
	}
	if c.Unclosed && c.Failure.Problem == 0 && lenient.AdmitsCut(f.text[c.end:]) {
		c.Failure = lenient.Failure{Problem: lenient.Elision, Offset: c.end}
	}
	f.proseStart = c.end
	return c
}
