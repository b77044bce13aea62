package lenient

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

const backslashInDoubt = `the backslashes in this string can be read in two ways; write each literal backslash as \\`

// A decoding is the text of a string, and what had to be repaired in it.
type decoding struct {
	text string
	// latex is set if an escape of JSON was read as a literal backslash.
	control, badEscape, latex bool
	// inDoubt is set if the backslash at doubtAt has two readings.
	inDoubt bool
	doubtAt int
}

func (d *decoding) doubt(at int) {
	if !d.inDoubt {
		d.inDoubt, d.doubtAt = true, at
	}
}

// decode reads what stands between a string's quotes.
func decode(body string, singleQuoted bool) (d decoding) {
	switch {
	case jsontree.IsVerbatim(body):
		d.text = body
	case isRawPath(body):
		d.doubt(len("C:"))
	case isLaTeX(body):
		d = decodeLaTeX(body)
	default:
		d = decodeText(body, singleQuoted)
	}
	d.control = hasControl(body)
	return d
}

func hasControl(body string) bool {
	if strings.Contains(body, "\n") { // by far the commonest, and quick to find
		return true
	}
	for i := range len(body) {
		if body[i] < ' ' {
			return true
		}
	}
	return false
}

// rewrite copies a string's body, and has escape append what each backslash stands for and return how much it read.
func rewrite(body string, escape func(text []byte, i int) ([]byte, int)) string {
	text := make([]byte, 0, len(body))
	for i := 0; i < len(body); {
		plain, _, found := strings.Cut(body[i:], `\`)
		text = append(text, plain...)
		i += len(plain)
		if found {
			var size int
			text, size = escape(text, i)
			i += size
		}
	}
	return chars.ValidUTF8(chars.View(text))
}

func appendEscape(text []byte, escape string) ([]byte, int) {
	r, size := jsontree.DecodeEscape(escape)
	return utf8.AppendRune(text, r), size
}

// decodeText keeps a backslash that starts no escape, except in \'. An author who wrote such a
// backslash may not have meant "\t" or "\n" as an escape either; where that shows, the text is in doubt.
func decodeText(body string, singleQuoted bool) (d decoding) {
	var kept, likePath bool
	// These are the first escape that is doubtful beside any kept backslash, and the first that is so in a path.
	var anywhere, inPath decoding
	d.text = rewrite(body, func(text []byte, i int) ([]byte, int) {
		letter := chars.At(body, i+1)
		switch {
		case letter == '\'':
			d.badEscape = d.badEscape || !singleQuoted
			return append(text, '\''), len(`\'`)
		case continuesLine(body, i):
			d.badEscape = true
			return text, len("\\\n")
		case jsontree.ScanEscape(body, i) > 0:
			if mayBeLiteral(body, i) {
				anywhere.doubt(i)
			}
			if strings.IndexByte("nrt", letter) >= 0 && isWordRune(runeAt(body, i+2)) {
				inPath.doubt(i)
			}
			return appendEscape(text, body[i:])
		}
		isPythonEscape := singleQuoted && (letter == 'x' || letter == 'U') && chars.IsHex(chars.At(body, i+2))
		if isPythonEscape {
			anywhere.doubt(i)
		}
		kept = true
		likePath = likePath || separatesFolders(body, i)
		return append(text, '\\'), 1
	})
	d.badEscape = d.badEscape || kept
	if kept && anywhere.inDoubt {
		d.doubt(anywhere.doubtAt)
	}
	if likePath && inPath.inDoubt {
		d.doubt(inPath.doubtAt)
	}
	return d
}

// continuesLine reports whether the backslash at i ends a line whose break is already written as \n, as in C or Python.
func continuesLine(body string, i int) bool {
	return chars.At(body, i+1) == '\n' && strings.HasSuffix(body[:i], `\n`) && !strings.HasSuffix(body[:i], `\\n`)
}

// separatesFolders reports whether the backslash at i stands between two names, as in a path.
func separatesFolders(body string, i int) bool {
	before := runeBefore(body, i)
	endsName := isWordRune(before) || before == ':' || before == '.'
	return endsName && isWordRune(rune(chars.At(body, i+1)))
}

// isTripled reports whether the pair of backslashes at i comes before one that starts no escape, as in \\\implies.
func isTripled(body string, i int) bool {
	return chars.At(body, i+2) == '\\' && isASCIILetter(chars.At(body, i+3)) && jsontree.ScanEscape(body, i+2) < 0
}

// mayBeLiteral reports whether the legal escape at i looks like a backslash that was meant as one.
func mayBeLiteral(body string, i int) bool {
	letter, next := body[i+1], runeAt(body, i+2)
	if letter == '\\' {
		startsShare := i == 0 && isWordRune(next) && isWordRune(runeAt(body, i+3)) // \\host\share
		return next == ' ' || startsShare || isTripled(body, i)
	}
	startsWord := (letter == 't' || letter == 'r') && 'a' <= next && next <= 'z'
	return startsWord || mistakenEscape(body, i) != ""
}

// mistakenEscape returns the legal escape at i with the word that it starts, if
// its author may well have meant a literal backslash: in LaTeX, a pattern or a Windows path.
func mistakenEscape(text string, i int) string {
	switch chars.At(text, i+1) {
	case 'b', 'f':
	case 'n', 'r', 't':
		if chars.At(text, i+2) < 'a' && !followsDrive(text, i) { // the usual line break
			return ""
		}
		name := commandAt(text, i)
		isFolder := len(name) > 1 && followsDrive(text, i)
		if commandOf(name) == 0 && !isFolder {
			return ""
		}
	default:
		return ""
	}
	return `\` + commandAt(text, i)
}

// isRawPath reports whether a string starts as C:\temp does, which JSON reads with a control character.
func isRawPath(body string) bool {
	if len(body) <= len(`C:\t`) || body[1:3] != `:\` {
		return false
	}
	// A line may well start with "A:" or "Q:".
	isDrive := 'C' <= body[0] && body[0] <= 'H'
	startsFolder := strings.IndexByte("bfnrt", body[3]) >= 0 && 'a' <= body[4] && body[4] <= 'z'
	return isDrive && startsFolder
}

// followsDrive reports whether a drive such as C: comes before i.
func followsDrive(text string, i int) bool {
	if i < len("C:") || text[i-1] != ':' {
		return false
	}
	return 'A' <= text[i-2] && text[i-2] <= 'Z' && !isWordRune(runeBefore(text, i-2))
}

// FirstMistakenEscape returns the first escape in JSON text that may well be a mistake, such as that of C:\temp, or "".
func FirstMistakenEscape(text string) string {
	for i := range backslashes(text) {
		if escape := mistakenEscape(text, i); escape != "" {
			return escape
		}
	}
	return ""
}

// backslashes yields the offset of each backslash that is not itself escaped.
func backslashes(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(text); i += 2 {
			length := strings.IndexByte(text[i:], '\\')
			if length < 0 || !yield(i+length) {
				return
			}
			i += length
		}
	}
}
