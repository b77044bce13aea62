package extract

import "strings"

// near gives a refusal the text around an offset, on one line, and returns the refusal.
func (r *Refusal) near(text string, offset int) *Refusal {
	const bytesBefore, bytesAfter = 30, 20
	offset = min(max(offset, 0), len(text))
	around := text[max(offset-bytesBefore, 0):min(offset+bytesAfter, len(text))]
	// The ends may have cut a character. A backtick would end the quotation in the feedback.
	around = strings.ReplaceAll(strings.ToValidUTF8(around, ""), "`", "'")
	r.Excerpt = strings.Join(strings.Fields(around), " ")
	return r
}
