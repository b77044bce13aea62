package lenient

import (
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// QuoteToken is what Gemma writes for the quotes of a tool call's strings.
const QuoteToken = `<|"|>`

// delimiterAt returns the mark at i if it both opens and closes a string, inside which quotes are plain text; or "".
func delimiterAt(text string, i int) string {
	switch chars.At(text, i) {
	case '"', '\'':
		if chars.At(text, i+1) == text[i] && chars.At(text, i+2) == text[i] {
			return text[i : i+3]
		}
	case '`':
		if chars.At(text, i+1) != '`' {
			return "`"
		}
	case '\\':
		if chars.At(text, i+1) == '"' {
			return `\"`
		}
	case '<':
		if strings.HasPrefix(text[i:], QuoteToken) {
			return QuoteToken
		}
	}
	return ""
}

func stringAhead(text string, i int) bool { return quoteAt(text, i) > 0 || delimiterAt(text, i) != "" }

// stringValue reads a string, and any that are joined to it by +.
func (p *parser) stringValue() *jsontree.Value {
	text := p.stringPart()
	if !p.failed() && p.joinedAt(p.pos) > 0 {
		text = p.join(text)
	}
	if p.failed() {
		return nil
	}
	return p.New(jsontree.String, text)
}

// join reads the strings that are joined to the first, and returns them as one.
func (p *parser) join(first string) string {
	joined := []byte(first)
	for !p.failed() {
		next := p.joinedAt(p.pos)
		if next == 0 {
			break
		}
		p.pos = next
		p.list(JoinedStrings)
		joined = append(joined, p.stringPart()...)
	}
	return chars.View(joined)
}

// joinedAt returns the offset of the string that a + joins to the one that ends at i, or 0.
func (p *parser) joinedAt(i int) int {
	if p.Valid {
		return 0
	}
	plus := jsontree.SkipSpace(p.text, i)
	if chars.At(p.text, plus) != '+' {
		return 0
	}
	next := jsontree.SkipSpace(p.text, plus+1)
	if chars.At(p.text, next) != p.text[i-1] || quoteAt(p.text, next) == 0 {
		return 0
	}
	// In "the "+" sign" and "use " + " here", the quotes are around the plus.
	gap := p.text[i:next]
	first := runeAt(p.text, next+1)
	startsText := gap != "+" && (isWordRune(first) || first == '\\')
	mayQuotePlus := leadsToQuotation(runeBefore(p.text, i-1)) && !startsText
	if mayQuotePlus && !strings.Contains(gap, "\n") {
		return 0
	}
	return next
}

// stringPart reads one string in any kind of quotes.
func (p *parser) stringPart() string {
	start := p.pos
	if delimiter := delimiterAt(p.text, start); delimiter != "" && !p.Valid {
		return p.delimited(delimiter)
	}
	if p.at() == '"' {
		end, escaped := jsontree.ScanString(p.text, start)
		if end > 0 && (p.Valid || p.canEndAt(end)) {
			if escaped && p.mayRespell(p.text[start+1:end-1]) {
				return p.take(start+1, end-1, end)
			}
			p.pos = end
			return jsontree.Unquote(p.text[start:end])
		}
	}
	bodyEnd, end := p.quoted()
	if p.failed() {
		return ""
	}
	if p.at() != '"' {
		p.list(Quotes)
	}
	return p.take(start+quoteAt(p.text, start), bodyEnd, end)
}

// mayRespell reports whether the body of a valid string may have another reading than JSON's.
func (p *parser) mayRespell(body string) bool {
	if p.KeepEscapes {
		return false
	}
	s, _ := senseOf(body, p.expectsPath(body))
	return s != asJSON
}

// expectsPath reports whether the key of a string, or a path elsewhere in the value, suggests that it is a path.
func (p *parser) expectsPath(body string) bool {
	if !strings.Contains(body, `\`) { // then it has one reading, whatever it is
		return false
	}
	if !strings.Contains(body, " ") {
		p.affected |= rawPaths
		if p.habits&rawPaths != 0 {
			return true
		}
	}
	return len(p.path) > 0 && namesPath(p.path[len(p.path)-1].Key)
}

// decodeBody decodes the body of the string at pos. It fails if that has two readings.
func (p *parser) decodeBody(start, end, reach int) (_ decoding, ok bool) {
	body := p.text[start:end]
	decoded := decode(body, p.at(), p.expectsPath(body))
	if decoded.inDoubt {
		p.failAt(start+decoded.doubtAt, reach, Syntax, twoReadings(body[decoded.doubtAt:]))
	}
	if decoded.isPath {
		p.shown |= rawPaths
	}
	return decoded, !decoded.inDoubt
}

// take decodes the body of the string at pos, lists its repairs, and moves to its end.
func (p *parser) take(bodyStart, bodyEnd, end int) string {
	decoded, ok := p.decodeBody(bodyStart, bodyEnd, end-1)
	if !ok {
		return ""
	}
	if decoded.badEscape && hasOnlyEscapedUnderscores(decoded.text) {
		p.affected |= escapedUnderscores
		if p.habits&escapedUnderscores != 0 {
			decoded.text = strings.ReplaceAll(decoded.text, `\_`, "_")
		}
	}
	if decoded.control && delimiterAt(p.text, p.pos) == "" {
		p.list(ControlCharacter)
	}
	if decoded.badEscape {
		p.list(BadEscape)
	}
	if decoded.latex {
		p.list(LaTeX)
	}
	p.pos = end
	return decoded.text
}

// hasOnlyEscapedUnderscores reports whether each backslash of a text is in Markdown's \_, so that it is no LaTeX or path.
func hasOnlyEscapedUnderscores(text string) bool {
	return strings.Count(text, `\`) == strings.Count(text, `\_`)
}

// delimited reads the string at pos up to the next of its delimiter.
func (p *parser) delimited(delimiter string) string {
	start := p.pos + len(delimiter)
	if p.mayBeEmptyString(delimiter) {
		p.fail(`a string has too many quotes; write "" for an empty one, and \" for a quote inside text`)
		return ""
	}
	end := delimitedEnd(p.text, start, delimiter)
	if end < 0 {
		p.failUnclosed()
		return ""
	}
	body := p.text[start:end]
	switch {
	case delimiter == "`" && mayBeCode(body):
		p.fail("text must be in double quotes, not in backticks")
		return ""
	case delimiter == `\"` && strings.ContainsAny(body, `"\`): // it may be encoded twice, or once
		p.fail(`a string's own quotes must not be escaped; write " for them`)
		return ""
	}
	p.list(Quotes)
	if delimiter == QuoteToken { // these strings know no escapes
		p.pos = end + len(delimiter)
		return chars.ValidUTF8(body)
	}
	return p.take(start, end, end+len(delimiter))
}

// mayBeEmptyString reports whether the three to five quotes at pos may be a whole value, as """" is in CSV.
// Read as an opener, they would swallow all up to the next such value.
func (p *parser) mayBeEmptyString(delimiter string) bool {
	rest := strings.TrimLeft(p.text[p.pos:], delimiter[:1])
	end := len(p.text) - len(rest)
	if len(delimiter) != len(`"""`) || end-p.pos >= len(`""""""`) {
		return false
	}
	if end-p.pos > len(delimiter) {
		return p.structureFollows(end)
	}
	// Text in triple quotes often starts on a line of its own.
	return strings.HasPrefix(strings.TrimLeft(rest, " "), ",") || p.closerAt(SkipSpace(p.text, end))
}

// mayBeCode reports whether text in backticks is a template to fill in, has JavaScript's escapes, or is a string that is marked as code.
func mayBeCode(body string) bool {
	return jsontree.IsString(body) || strings.Contains(body, "${") || strings.Contains(body, "\\`")
}

func delimitedEnd(text string, i int, delimiter string) int {
	for ; i < len(text); i++ {
		switch {
		case text[i] == delimiter[0] && strings.HasPrefix(text[i:], delimiter):
			// Of four quotes, the first is text.
			if len(delimiter) != len(`"""`) || chars.At(text, i+3) != delimiter[0] {
				return i
			}
		case text[i] == '\\' && delimiter != QuoteToken:
			i++
		}
	}
	return -1
}

const neverClosed = `this string is never closed, or a quote in it is not escaped; end it with ", and write \" for a quote inside text`

// failUnclosed records that the string at pos runs to the end of the text.
func (p *parser) failUnclosed() { p.failAtEnd(neverClosed) }

// visiblyEnds reports whether text that is still in a string ends as JSON does, or as its fence does.
func visiblyEnds(text string) bool {
	last := -1
	for i := range len(text) {
		if text[i]|0x20 != '}' { // nor ']'
			continue
		}
		if endsJSON(text, i) {
			return true
		}
		last = i
	}
	// In "Ada} the brace is the object's, since the text did not open it.
	if last >= 0 && hidesCloser(text) && endsReply(text, last+1) {
		return true
	}
	// A fence that the text opens would have a label, or be closed again.
	if strings.Count(text, "```")%2 == 0 {
		return false
	}
	fence := strings.LastIndex(text, "\n```")
	return fence >= 0 && strings.TrimSpace(lineAt(text, fence+1)) == "```"
}

// endsJSON reports whether the closer at i is followed by a closing fence or tag, or starts a line and ends the reply.
func endsJSON(text string, i int) bool {
	if endMarkAt(text, SkipSpace(text, i+1)) {
		return true
	}
	return runeBefore(text, i) == '\n' && endsReply(text, i+1)
}

// endsReply reports whether nothing follows i, or a sentence on a new line.
func endsReply(text string, i int) bool {
	next := SkipSpace(text, i)
	if next == len(text) {
		return true
	}
	return text[i] == '\n' && proseAt(text, next)
}

// unopenedEnd returns the end of a member's text that has only its closing quote; or 0.
func (p *parser) unopenedEnd() int {
	if !p.inObject() || !unicode.IsLetter(runeAt(p.text, p.pos)) {
		return 0
	}
	if !strings.HasSuffix(strings.TrimRight(p.text[:p.pos], " "), ":") { // what was skipped as a comment may be text
		return 0
	}
	quotes := 0
	for i := p.pos; i < len(p.text); i++ {
		switch p.text[i] {
		case '\\':
			if chars.At(p.text, i+1) != '{' {
				i++
			}
		case '{':
			// Stopping at the next object also keeps the search linear.
			if opens, _ := Opens(p.text, i); opens || OpensLoosely(p.text, i) {
				return 0
			}
		case '"':
			if markAt(p.text, SkipSpace(p.text, i+1), ':') > 0 { // the text ran into the next key
				return 0
			}
			if quotes%2 == 0 && p.structureFollows(i+1) {
				return p.endIfOneText(i, quotes)
			}
			quotes++
		}
	}
	return 0
}

// endIfOneText returns the offset after the quote at i, if all from pos to there is one text with so many quotes in it; or 0.
func (p *parser) endIfOneText(i, quotes int) int {
	text := p.text[p.pos:i]
	last := runeBefore(p.text, i)
	switch {
	case holdsMember(text):
		return 0
	case quotes == 0 && !strings.Contains(text, "\n"):
		if leadsToQuotation(last) {
			return 0
		}
	case strings.Contains(text, ",\n"): // the member may have ended there
		return 0
	case hidesCloser(text), leadsToQuotation(last) && last != '\n':
		return 0
	case !p.declaredKeyFollows(i + 1): // longer text needs the shape to bear its end out
		return 0
	}
	return i + 1
}

// declaredKeyFollows reports whether a comma and an expected key are next at i.
func (p *parser) declaredKeyFollows(i int) bool {
	if chars.At(p.text, i) != ',' {
		return false
	}
	return p.startsDeclaredMember(SkipSpace(p.text, i+1))
}

// holdsMember reports whether a key and a colon follow a comma or a line break in the text, as in: yes, note: fine.
func holdsMember(text string) bool {
	for i := range len(text) {
		if text[i] != ',' && text[i] != '\n' {
			continue
		}
		start := len(text) - len(strings.TrimLeft(text[i+1:], " \t"))
		if end := afterKey(text, start); end > 0 && text[end-1] == ':' {
			return true
		}
	}
	return false
}

// unopened reads the text at pos, whose closing quote comes before end.
func (p *parser) unopened(end int) *jsontree.Value {
	p.list(MissingQuote)
	p.needsClosers = true
	text := p.take(p.pos, end-1, end)
	if p.failed() {
		return nil
	}
	return p.New(jsontree.String, text)
}
