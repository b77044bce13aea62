package cli

import (
	"fmt"
	"strings"

	"github.com/agentcast/agentcast/cmd/internal/batch"
	"github.com/agentcast/agentcast/internal/chars"
)

// summarize gives the counts of a run, and its commonest faults.
func (a *app) summarize(tally *batch.Tally, flags lineFlags) {
	a.say("%d checked: %d valid, %d invalid%s", tally.Total(), tally.Valid, tally.Invalid, byReason(tally))
	commonest := tally.TopByRecords()
	for _, fault := range commonest {
		a.sayMore(describeFault(fault, flags))
	}
	if len(commonest) == 0 || flags.each {
		return
	}
	top := commonest[0]
	// A syntax fault with a message is that of a reply, in a line that is itself sound.
	isBrokenValue := top.Code == batch.Syntax && top.Message == ""
	isMalformed := isBrokenValue || top.Code == badLine
	if isMalformed && 2*top.Records > tally.Total() {
		a.say("most lines are not JSON on their own; --lines needs one whole value on each line, ended by LF or CRLF; for an array pass --each")
	}
}

// byReason tells why replies were refused, which decides what to send again. It is empty for a run that casts nothing.
func byReason(tally *batch.Tally) string {
	var counts []string
	for _, reason := range tally.Reasons() {
		counts = append(counts, fmt.Sprintf("%s %d", reason.Code, reason.Records))
	}
	if counts == nil {
		return ""
	}
	return "; by reason: " + strings.Join(counts, ", ")
}

func describeFault(fault batch.Count, flags lineFlags) string {
	const longest = 120
	text := fmt.Sprintf("%8d  %s", fault.Records, fault.Code)
	if fault.Path != "" {
		text += fmt.Sprintf(" at %q", fault.Path)
	}
	if flags.each {
		text += fmt.Sprintf(", first at index %d", fault.Line-1)
	} else {
		text += fmt.Sprintf(", first on line %d", fault.Line)
	}
	if fault.File != "" {
		text += " of " + fault.File
	}
	if fault.Message != "" {
		text += ": " + chars.Cut(fault.Message, longest)
	}
	return text
}
