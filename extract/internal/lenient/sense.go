package lenient

import (
	"strings"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file asks whether a string's escapes are meant as JSON reads them. That reading stands unless
// it is senseless, as the form feed and "rac" of \frac are. Where two readings make sense, neither is taken.

// A sense is what a string, or one escape, is taken for.
type sense uint8

const (
	asJSON sense = iota
	// twoWaysIfAlone is an escape that is doubtful unless the string also has it in its plain sense.
	twoWaysIfAlone
	twoWays
	// asLaTeXIfAlone is likewise LaTeX, and otherwise doubtful.
	asLaTeXIfAlone
	asLaTeX
)

// controlLetters are those of the escapes that a word can start with.
const controlLetters = "bfnrt"

// ReadsAsJSON reports whether the body of a valid string, under a key or "", has only JSON's reading.
func ReadsAsJSON(body, key string) bool {
	s, _ := senseOf(body, namesPath(key))
	return s == asJSON
}

// senseOf judges the body of a string, which may be expected to be a path. For twoWays it also returns the backslash.
func senseOf(body string, expectsPath bool) (_ sense, at int) {
	var found findings
	for i := range jsontree.Backslashes(body) {
		letter := chars.At(body, i+1)
		control := strings.IndexByte(controlLetters, letter)
		switch {
		case control >= 0 && (letter == 'b' || isLower(chars.At(body, i+2)) || letter == 'f' && endsFont(body, i)):
			path := senseInPath(body, i, expectsPath)
			if path == twoWays {
				return twoWays, i
			}
			found[control].add(max(path, senseInFormula(body, i), senseOfRareControl(body, i)), i)
		case control >= 0:
			found[control].isPlain = true
		case letter == 'u' && isHalfCharacter(body, i):
			return twoWays, i
		case jsontree.ScanEscape(body, i) > 0:
		case followsDrive(body, i): // no LaTeX; what else it holds is for [decodeText] to judge
			return asJSON, 0
		case showsLaTeX(body, i):
			return asLaTeX, 0
		}
	}
	return found.verdict(body)
}

// A finding is the strongest sense of one escape's uses in a string.
type finding struct {
	sense   sense
	at      int
	isPlain bool
}

func (f *finding) add(s sense, at int) {
	f.isPlain = f.isPlain || s == asJSON
	if s > f.sense {
		f.sense, f.at = s, at
	}
}

type findings [len(controlLetters)]finding

func (found *findings) verdict(body string) (s sense, at int) {
	for _, f := range found {
		switch {
		case f.sense == twoWaysIfAlone && f.isPlain:
			f.sense = asJSON
		case f.sense == twoWaysIfAlone, f.sense == asLaTeXIfAlone && (f.isPlain || hasDoubledCommand(body)):
			f.sense = twoWays
		case f.sense == asLaTeXIfAlone:
			f.sense = asLaTeX
		}
		if f.sense > s {
			s, at = f.sense, f.at
		}
	}
	return s, at
}

// senseOfRareControl doubts a backspace or a form feed that does not stand where terminals and printers have them.
// It may be the word boundary of a pattern, or start a command or a folder that is not known.
func senseOfRareControl(body string, i int) sense {
	isStrayBackspace := body[i+1] == 'b' && !isOverstrike(body, i)
	isStrayFormFeed := body[i+1] == 'f' && !startsLine(body, i) && runeBefore(body, i) != ' '
	if isStrayBackspace || isStrayFormFeed {
		return twoWays
	}
	return asJSON
}

// endsFont reports whether the escape at i is the \fR or \fP of a manual page's source.
func endsFont(body string, i int) bool {
	name := commandAt(body, i)
	return name == "fR" || name == "fP"
}

// isOverstrike reports whether the backspace at i is one of a run, erases, turns a spinner, or makes one letter bold or underlined.
func isOverstrike(body string, i int) bool {
	rest := body[i+len(`\b`):]
	isRun := strings.HasPrefix(rest, `\b`) || endsWithEscape(body[:i], 'b')
	erases := strings.HasPrefix(rest, ` \b`) || strings.HasSuffix(body[:i], `\b `)
	if isRun || erases {
		return true
	}
	under := runeBefore(body, i)
	over, size := utf8.DecodeRuneInString(rest)
	spins := strings.ContainsRune(`|/-\`, under) && strings.ContainsRune(`|/-\ `, over) && under != over
	isOneLetter := !isASCIILetter(chars.At(rest, size)) || strings.HasPrefix(rest[size+1:], `\b`+rest[size:size+1])
	isBullet := under == '+' && over == 'o'
	return i > 0 && rest != "" && (spins || isOneLetter && (under == over || under == '_' || isBullet))
}

// isHalfCharacter reports whether the escape at i is half of a surrogate pair, which would be read as U+FFFD.
func isHalfCharacter(body string, i int) bool {
	mayBeSurrogate := chars.At(body, i+2)|0x20 == 'd' && chars.At(body, i+3) >= '8' && jsontree.ScanEscape(body, i) > 0
	if !mayBeSurrogate {
		return false
	}
	const escapeSize = len(`\ud83d`)
	start := i
	if i >= escapeSize && isHighSurrogate(body[i-escapeSize:i]) && jsontree.ScanEscape(body, i-escapeSize) > 0 {
		start -= escapeSize
	}
	r, _ := jsontree.DecodeEscape(body[start:])
	return r == utf8.RuneError
}

func isHighSurrogate(escape string) bool {
	lower := strings.ToLower(escape[:min(len(escape), len(`\ud8`))])
	return len(escape) == len(`\ud83d`) && `\ud8` <= lower && lower <= `\udb`
}

func isLower(c byte) bool { return c-'a' <= 'z'-'a' }

// endsWithEscape reports whether a text ends with a backslash and the letter.
func endsWithEscape(text string, letter byte) bool {
	return len(text) >= 2 && text[len(text)-1] == letter && text[len(text)-2] == '\\'
}

// startsLine reports whether a line break or a tab, escaped or raw, comes right before i.
func startsLine(body string, i int) bool {
	return i > 0 && body[i-1] < ' ' || endsWithEscape(body[:i], 'n') || endsWithEscape(body[:i], 't') || endsWithEscape(body[:i], 'r')
}
