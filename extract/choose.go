package extract

import (
	"strings"

	"github.com/agentcast/agentcast/extract/internal/align"
	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// codeCorrection is the repair of an answer that replaces an earlier one.
const codeCorrection = "correction"

// A chooser sees the attempts in text order, and keeps only what the choice needs.
type chooser struct {
	*caster
	// answer is the attempt that fits, and twoAnswers is set if a different one does too.
	answer     *attempt
	twoAnswers bool
	// rival is a failed attempt that was meant to replace the answer, or to go with it.
	rival *attempt
	// failure is the attempt to report if none fits.
	failure     *attempt
	failureRank rank
	// aside fits, but only as an empty or unrelated value does. Any real attempt comes before it.
	aside    *attempt
	previous *attempt
	cutOff   bool
	// cue is what the prose since the answer has said of it.
	cue cue
}

func (ch *chooser) consider(a *attempt) {
	if ch.answer != nil {
		ch.cue = ch.cue.then(a.prose)
	}
	switch {
	case !a.fits:
		ch.considerFailure(a)
	case ch.isAside(a):
		if ch.aside != nil && !jsontree.Equal(ch.aside.aligned, a.aligned) && ch.answer == nil {
			ch.twoAnswers = true
		}
		if ch.aside = a; ch.answer != nil && ch.cue.last.has(presenter|replacement|retraction) && ch.cue.corrects() {
			ch.considerAnswer(a)
		}
	default:
		ch.considerAnswer(a)
	}
	ch.previous = a
}

func (ch *chooser) considerAnswer(a *attempt) {
	switch {
	case ch.answer == nil:
		ch.answer, ch.twoAnswers = a, false
		if ch.failure == ch.previous && ch.failureRank == intended && areSiblings(a) || ch.failureRank >= related && a.isLoneItem {
			ch.rival = ch.failure
		}
	case ch.replaces(a):
		if !jsontree.Equal(ch.answer.aligned, a.aligned) {
			a.repairs = append(a.repairs, Repair{Code: codeCorrection})
			ch.answer = a
		}
		ch.twoAnswers, ch.rival = false, nil
	case !jsontree.Equal(ch.answer.aligned, a.aligned):
		ch.twoAnswers = true
	}
	ch.cue = cueAfter(a)
}

// replaces reports whether a takes the answer's place, rather than being quoted or added to it.
func (ch *chooser) replaces(a *attempt) bool {
	lead := strings.TrimSpace(leadIn(a.candidate))
	isPresented := isSetApart(a.candidate, ch.text) || strings.ContainsAny(lead[max(len(lead)-1, 0):], ".!?") || ch.cue.last.has(presenter|verdict)
	isAllOfIt := !ch.cue.said.has(omission|remainder) || ch.cue.said.has(replacement) || ch.cue.last.has(presenter) ||
		a.aligned.Kind == jsontree.Array && len(a.aligned.Kids) > len(ch.answer.aligned.Kids)
	return ch.cue.corrects() && isPresented && isAllOfIt && (!a.isLoneItem || len(ch.answer.aligned.Kids) < 2)
}

func (ch *chooser) considerFailure(a *attempt) {
	r := ch.rank(a)
	if a.Failure.Problem == lenient.CutOff && lenient.SkipSpace(ch.text, a.end) == len(ch.text) {
		ch.cutOff = true
	}
	if ch.failure == nil || r > ch.failureRank || r == ch.failureRank && (r >= related || a.size() > ch.failure.size()) {
		ch.failure, ch.failureRank = a, r
	}
	if ch.answer == nil {
		return
	}
	switch isPresented := isSetApart(a.candidate, ch.text) && !ch.cue.last.has(alternative|counterexample); {
	case r >= template && (ch.cue.corrects() || ch.cue.said.has(retraction)),
		r >= unrelated && r != template && ch.cue.lead.has(sample),
		r == intended && (a.endless || isPresented),
		r >= related && (ch.answer.isLoneItem || areSiblings(a)),
		a.fragment && areSiblings(a):
		ch.rival = a
	}
}

// decide returns the answer, given the prose after the last candidate.
func (ch *chooser) decide(tail string, unfinishedReasoning bool) (*attempt, *Refusal) {
	if ch.answer == nil && ch.failureRank < related {
		ch.answer = ch.aside
	}
	switch {
	case ch.cutOff:
		return nil, cutOff()
	case ch.answer == nil && (ch.failureRank == incidental || unfinishedReasoning):
		return nil, noJSON(unfinishedReasoning)
	case ch.answer == nil:
		return nil, ch.refusal(ch.failure)
	case unfinishedReasoning:
		return nil, cutOff()
	case ch.twoAnswers:
		return nil, ambiguous("the reply holds two or more different answers; give exactly one JSON value")
	case ch.rival != nil:
		return nil, ch.refusal(ch.rival)
	}
	switch cue := ch.cue.then(tail); {
	case cue.corrects() && announcesMore(tail), ch.answer.isLoneItem && promisesItems(tail):
		return nil, cutOff()
	case cue.lead.has(hypothetical) && !isSetApart(ch.answer.candidate, ch.text):
		return nil, echo()
	case cue.retracts(ch.answer.encoded):
		return nil, ambiguous("the reply takes its answer back without giving a new one as JSON; give only the final answer")
	}
	return ch.answer, nil
}

// announcesMore reports whether a reply ends where a value was about to start.
func announcesMore(tail string) bool {
	tail = strings.TrimRight(tail, "* \t\r\n")
	for _, fence := range []string{"```json", "```"} {
		tail = strings.TrimRight(strings.TrimSuffix(tail, fence), "* \t\r\n")
	}
	return strings.HasSuffix(tail, ":") || strings.HasSuffix(tail, "：")
}

// promisesItems reports whether the text after an item says that more were to come.
func promisesItems(tail string) bool {
	tail = strings.TrimSpace(tail)
	rest := strings.TrimSpace(strings.TrimPrefix(tail, ","))
	return tail == "," || strings.HasPrefix(rest, "...") || strings.HasPrefix(rest, "…")
}

func (ch *chooser) isAside(a *attempt) bool {
	isEmpty := a.Value.Kind&jsontree.Container != 0 && len(a.Value.Kids) == 0
	return isEmpty && !isSetApart(a.candidate, ch.text) || !isEmpty && align.SharesNoKey(ch.root, a.aligned)
}
