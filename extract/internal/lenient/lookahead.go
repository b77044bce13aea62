package lenient

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// The functions of this file look at what comes next without reading it. Each
// stops at the next quote or within maxLookahead bytes, which keeps a parse linear.
const maxLookahead = 256

func runeAt(text string, i int) rune {
	r, _ := utf8.DecodeRuneInString(text[min(i, len(text)):])
	return r
}

func runeBefore(text string, i int) rune {
	r, _ := utf8.DecodeLastRuneInString(text[:i])
	return r
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// IsSpace reports whether r is a space of any script, or invisible.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }

// SkipSpace skips what [IsSpace] accepts.
func SkipSpace(text string, i int) int {
	i = jsontree.SkipSpace(text, i)
	if chars.At(text, i) < utf8.RuneSelf {
		return i
	}
	return len(text) - len(strings.TrimLeftFunc(text[i:], IsSpace))
}

// lineAt returns the start of the line's rest.
func lineAt(text string, i int) string {
	line, _, _ := strings.Cut(text[i:min(i+maxLookahead, len(text))], "\n")
	return line
}

// quoteAt returns the size of the quotation mark at i, or 0.
func quoteAt(text string, i int) int {
	switch chars.At(text, i) {
	case '"', '\'':
		return 1
	case 0xE2:
		if strings.ContainsRune("“”„‘’", runeAt(text, i)) {
			return len("“")
		}
	}
	return 0
}

// markAt returns the size of the comma or colon at i, plain or full-width, or 0.
func markAt(text string, i int, mark byte) int {
	const toFullWidth = '，' - ','
	switch c := chars.At(text, i); {
	case c == mark:
		return 1
	case c == 0xEF && runeAt(text, i) == rune(mark)+toFullWidth:
		return len("，")
	}
	return 0
}

func bareKeyEnd(text string, i int) int {
	for length, r := range text[i:min(i+maxLookahead, len(text))] {
		joinsWords := length > 0 && (r == '-' || r == '.')
		if !isWordRune(r) && r != '_' && r != '$' && !joinsWords {
			return i + length
		}
	}
	return min(i+maxLookahead, len(text))
}

// keyEnd returns the end of what could be a key at i, or -1. A key that the text ends in counts.
func keyEnd(text string, i int) int {
	size := quoteAt(text, i)
	if size == 0 {
		if end := bareKeyEnd(text, i); end > i {
			return end
		}
		return -1
	}
	if text[i] == '"' {
		end, _ := jsontree.ScanString(text, i)
		if end > 0 {
			return end
		}
		if failedAt := ^end; failedAt == len(text) {
			return failedAt
		}
	}
	marks, start := marksFor(runeAt(text, i)), i+size
	for at, r := range text[start:min(start+maxLookahead, len(text))] {
		switch j := start + at; {
		case r == '\n':
			return -1
		case '\'' < r && r < '‘': // no quote lies between these
		case strings.ContainsRune(marks, r) && text[j-1] != '\\' && !isApostrophe(text, j):
			return j + utf8.RuneLen(r)
		}
	}
	if start+maxLookahead >= len(text) {
		return len(text)
	}
	return -1
}

// afterKey returns the offset after the key and colon at i, or -1. The end of the text counts as a colon.
func afterKey(text string, i int) int {
	end := keyEnd(text, i)
	if end < 0 {
		return -1
	}
	end = SkipSpace(text, end)
	if end < len(text) && markAt(text, end, ':') == 0 {
		return -1
	}
	return end + markAt(text, end, ':')
}

func keyAhead(text string, i int) bool { return afterKey(text, i) >= 0 }

// QuotedKeyAhead reports whether a key in quotes and a colon start at i.
func QuotedKeyAhead(text string, i int) bool {
	if quoteAt(text, i) == 0 {
		return false
	}
	end := afterKey(text, i)
	return end >= 0 && strings.ContainsRune(":：", runeBefore(text, end))
}

// memberAhead is keyAhead, but takes a word and a colon for a key only if a value follows.
func memberAhead(text string, i int) bool {
	end := afterKey(text, i)
	return end >= 0 && (quoteAt(text, i) > 0 || ValueAhead(text, SkipSpace(text, end)))
}

// ValueAhead reports whether the first token of a value is at i.
func ValueAhead(text string, i int) bool {
	c := chars.At(text, i)
	isOpener := c == '{' || c == '[' || c == '('
	if isOpener || stringAhead(text, i) || startsNumber(text, i) {
		return true
	}
	word := text[i:bareKeyEnd(text, i)]
	if word == "true" || word == "false" || word == "null" {
		return true
	}
	// "None of them" is prose.
	isLiteral := literalFor(word) != "" || isNonNumber(word)
	return isLiteral && !startsSentence(text, i+len(word))
}

// closerOf returns the closer of a brace or a square bracket.
func closerOf(opener byte) byte {
	if opener == '{' {
		return '}'
	}
	return ']'
}

// endMarkAt reports whether a fence, a closing tag or a control token is at i.
func endMarkAt(text string, i int) bool {
	if c := chars.At(text, i); c != '`' && c != '~' && c != '<' && c != '[' {
		return false
	}
	for _, mark := range []string{"```", "~~~", "</", "<|", "<｜", "[/T", "<end_of_turn>", "<eos>", "<turn|>", "<tool_call|>"} {
		if strings.HasPrefix(text[i:], mark) {
			return !strings.HasPrefix(text[i:], QuoteToken)
		}
	}
	return false
}

// proseAt reports whether the line at i reads as a sentence, not as broken JSON.
func proseAt(text string, i int) bool {
	line := strings.TrimSpace(strings.TrimLeft(lineAt(text, i), "*_>( "))
	first := runeAt(line, 0)
	if !unicode.IsLetter(first) || strings.HasSuffix(line, ",") {
		return false
	}
	endsAsSentence := strings.ContainsRune(".!?。！？", runeBefore(line, len(line)))
	startsAsSentence := !unicode.IsLower(first) && strings.Count(line, " ") >= 2
	return endsAsSentence || startsAsSentence
}
