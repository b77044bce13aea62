package lenient

import (
	"strings"
	"sync"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// This file reads strings of LaTeX whose backslashes were not doubled. JSON would
// take \frac for a form feed and \times for a tab, while \n is most often a real line break.

// A command says how surely a name after a backslash is LaTeX. The zero value is for a name that is not known.
type command uint8

const (
	// likely names are also a real escape before a word or a variable, as \ne and \top are.
	likely command = iota + 1
	certain
)

var commands = sync.OnceValue(func() map[string]command {
	const likelyNames = "ne neg neq ni not nu nmid nless natural rm rho rangle ref root tag tan tau text thanks title to top tt tiny"
	const certainNames = "backslash bar because begin beta bf big bigcap bigcup bigg biggl biggr bigl bigoplus bigr binom blacksquare bm bmod " +
		"boldsymbol bot boxed breve bullet fbox flat footnote forall frac frown " +
		"nabla nearrow newcommand newenvironment newline nexists ngeq nleq noindent nolimits nonumber notin nparallel nsubseteq " +
		"rbrace rbrack rceil renewcommand renewenvironment rfloor right rightarrow rightharpoonup rightleftharpoons rvert " +
		"tanh tbinom textbf textcolor textit textnormal textrm textsf textstyle texttt tfrac therefore theta tilde times triangle triangleq " +
		// The rest start no escape. They only show that a string is LaTeX.
		"alpha angle approx cap cdot cdots circ cong cos cup delta dfrac div dots ell emph end epsilon equiv gamma gcd ge geq hat in infty int " +
		"lambda langle lceil ldots le left leq lfloor lim ln log mathbb mathbf mathcal mathrm mid mod mu omega operatorname overline partial perp phi pi pm pmod prod " +
		"quad sigma sim sin sqrt subset sum underline vec Delta Gamma Omega Rightarrow Sigma"
	known := map[string]command{}
	for name := range strings.FieldsSeq(likelyNames) {
		known[name] = likely
	}
	for name := range strings.FieldsSeq(certainNames) {
		known[name] = certain
	}
	return known
})

// commandOf also knows the families of names, such as \textsc and \rightsquigarrow.
func commandOf(name string) command {
	if known := commands()[name]; known != 0 {
		return known
	}
	for _, family := range []string{"big", "right", "triangle", "nleq", "ngeq", "nsub", "nsup"} {
		if strings.HasPrefix(name, family) {
			return certain
		}
	}
	if strings.HasPrefix(name, "text") {
		return likely
	}
	return 0
}

func isASCIILetter(c byte) bool { return (c|0x20)-'a' <= 'z'-'a' }

// commandAt returns the letters after the backslash at i.
func commandAt(text string, i int) string {
	const longest = 20
	end := i + 1
	for end <= i+longest && isASCIILetter(chars.At(text, end)) {
		end++
	}
	return text[i+1 : end]
}

// isLaTeX reports whether the body of a string is evidently LaTeX with single backslashes.
func isLaTeX(body string) bool {
	for i := range backslashes(body) {
		// "Part A:\n" is no drive.
		mayEndHeading := i > len("C:") && chars.At(body, i+1) == 'n'
		if followsDrive(body, i) && !mayEndHeading {
			return false
		}
		if showsLaTeX(body, i) {
			return true
		}
	}
	return false
}

// showsLaTeX reports whether the backslash at i can hardly be anything else.
func showsLaTeX(body string, i int) bool {
	letter := chars.At(body, i+1)
	switch {
	case letter == '(':
		return strings.Contains(ahead(body, i), `\)`)
	case letter == '[':
		return strings.Contains(ahead(body, i), `\]`)
	case !isASCIILetter(letter), letter == 'n' && chars.At(body, i+2) < 'a': // the usual escapes
		return false
	}
	name := commandAt(body, i)
	known := commandOf(name)
	after := chars.At(body, i+1+len(name))
	switch {
	case known == 0:
		return len(name) > longestVariable && standsAsCommand(body, i, after)
	case after == '{':
		return true
	case known == certain:
		return after == ' ' || !followsFolder(body, i)
	}
	return isNoWhiteSpace(body, i, name) || inDollarSigns(body, i)
}

// longestVariable is the size up to which the letters after a backslash may be an escape and a variable.
const longestVariable = 3

// standsAsCommand reports whether the unknown name at i, with the byte after it, stands where only a command would.
func standsAsCommand(body string, i int, after byte) bool {
	letter := body[i+1]
	startsCapitalisedWord := (letter == 'r' || letter == 't') && body[i+2] < 'a'
	switch {
	case letter == 'n', startsCapitalisedWord:
		return false
	case after != '{':
		return inDollarSigns(body, i)
	case letter == 't': // code has a tab before "else{", but not a space before the tab
		return runeBefore(body, i) == ' ' || inDollarSigns(body, i)
	}
	// No text has a backspace, a form feed or a lone return before a word.
	return letter == 'b' || letter == 'f' || letter == 'r' || inDollarSigns(body, i)
}

// isNoWhiteSpace reports whether the likely name at i stands where no real tab, return or line break would.
func isNoWhiteSpace(body string, i int, name string) bool {
	rest := body[i+1+len(name):]
	betweenSpaces := runeBefore(body, i) == ' ' && strings.HasPrefix(rest, " ")
	startsTerm := i == 0 || strings.IndexByte(" =+(", body[i-1]) >= 0
	switch name[0] {
	case 'n': // a line may end in a space, and the next start with "e" or "u"
		return betweenSpaces && name == "neq"
	case 'r': // a real return comes before a line break
		return startsTerm
	}
	// \tan(x), \tau_1 and \text {m}
	hasOperand := strings.IndexByte("_^(", chars.At(rest, 0)) >= 0 || strings.HasPrefix(rest, " {")
	return betweenSpaces || startsTerm && hasOperand
}

func ahead(text string, i int) string { return text[i:min(i+maxLookahead, len(text))] }

func behind(text string, i int) string { return text[max(i-maxLookahead, 0):i] }

// followsFolder reports whether a word or a dot comes right before i, as in docs\theta.
func followsFolder(body string, i int) bool {
	if strings.ContainsRune(".%~", runeBefore(body, i)) {
		return true
	}
	start := i
	for start > 0 && i-start < maxLookahead && isASCIILetter(body[start-1]) {
		start--
	}
	const shortestWord = 3 // shorter ones are variables
	isCommand := start > 0 && body[start-1] == '\\' && commandOf(body[start:i]) != 0
	return i-start >= shortestWord && !isCommand
}

// inDollarSigns reports whether i lies between the dollar signs of a formula on one line.
func inDollarSigns(body string, i int) bool {
	before := behind(body, i)
	before = before[strings.LastIndexByte(before, '\n')+1:]
	inside, after, closes := strings.Cut(ahead(body, i), "$")
	if !closes || strings.Contains(inside, "\n") {
		return false
	}
	if strings.Count(before, "$$")%2 == 1 {
		// A displayed formula often has lines of its own, and then its \n is a real one.
		opening := before[strings.LastIndex(before, "$$"):]
		hasLines := strings.Contains(opening, `\n`) || strings.HasSuffix(inside, `\n`)
		return strings.HasPrefix(after, "$") && !hasLines
	}
	next := runeAt(after, 0)
	// $5, $name, ${name} and $(command) close nothing.
	startsOther := isWordRune(next) || next == '{' || next == '(' || strings.HasSuffix(inside, " ")
	return strings.Count(before, "$")%2 == 1 && !startsOther
}

// inParentheses reports whether i lies between \( and \).
func inParentheses(body string, i int) bool {
	before := behind(body, i)
	return strings.LastIndex(before, `\(`) > strings.LastIndex(before, `\)`)
}

// hasDoubledCommand reports whether some of a string's LaTeX is escaped as JSON asks.
func hasDoubledCommand(body string) bool {
	for i := range backslashes(body) {
		if chars.At(body, i+1) != '\\' {
			continue
		}
		isCommand := commandOf(commandAt(body, i+1)) != 0
		isSymbol := strings.IndexByte("()]$%", chars.At(body, i+2)) >= 0
		isLineEnd := strings.HasPrefix(body[i:], `\\\\`)
		if isCommand || isSymbol || isLineEnd {
			return true
		}
	}
	return false
}

// A meaning is what a backslash in LaTeX stands for.
type meaning uint8

const (
	asEscape meaning = iota
	asBackslash
	// asLineEnd is LaTeX's own \\.
	asLineEnd
	unclear
)

// A formula is a string of LaTeX.
type formula struct {
	body string
	// isMixed is set if some commands have doubled backslashes.
	isMixed bool
	// hasRows is set if it has an environment, such as a matrix, whose rows end in \\.
	hasRows bool
}

func decodeLaTeX(body string) (d decoding) {
	f := formula{body, hasDoubledCommand(body), strings.Contains(body, `\begin{`)}
	d.text = rewrite(body, func(text []byte, i int) ([]byte, int) {
		if jsontree.ScanEscape(body, i) < 0 {
			d.badEscape = true
			if continuesLine(body, i) {
				return text, len("\\\n")
			}
			if chars.At(body, i+1) == '\'' {
				return append(text, '\''), 2
			}
			return append(text, '\\'), 1
		}
		switch f.meaningAt(i) {
		case asBackslash:
			d.latex = true
			return append(text, '\\'), 1
		case asLineEnd:
			d.latex = true
			return append(text, `\\`...), 2
		case unclear:
			d.doubt(i)
		}
		return appendEscape(text, body[i:])
	})
	return d
}

// meaningAt reads the legal escape at i.
func (f formula) meaningAt(i int) meaning {
	letter, next := f.body[i+1], chars.At(f.body, i+2)
	name := commandAt(f.body, i)
	known := commandOf(name)
	isLong := len(name) > longestVariable
	takesArgument := isLong && chars.At(f.body, i+1+len(name)) == '{'
	switch {
	case letter == '\\':
		return f.meaningOfPair(i)
	case letter == 'b', letter == 'f': // no formula holds a backspace or a form feed
		return asBackslash
	case letter != 'n' && letter != 'r' && letter != 't':
		return asEscape
	case known == certain:
		return asBackslash
	case known == likely && letter == 'n':
		return meaningOfShortName(f.body, i, name)
	case known == likely, takesArgument && letter != 'n':
		return asBackslash
	case next < 'a' || next > 'z':
		return asEscape
	case letter != 'n', isLong && inDollarSigns(f.body, i): // it may be a command that is not known
		return unclear
	case mayBeInPath(f.body, i):
		return unclear
	}
	return asEscape
}

// mayBeInPath reports whether i follows a word, with no space near it, as in \log\new.
func mayBeInPath(body string, i int) bool {
	return isWordRune(runeBefore(body, i)) && !strings.Contains(behind(body, i), " ") && !strings.Contains(ahead(body, i), " ")
}

// meaningOfPair reads the two backslashes at i, which are one that was escaped or the end of a line.
func (f formula) meaningOfPair(i int) meaning {
	next := chars.At(f.body, i+2)
	if f.isMixed {
		standsAlone := IsSpace(rune(next)) && !strings.HasSuffix(f.body[:i], `\\`)
		switch {
		case isTripled(f.body, i) && f.hasRows: // the last row, as in \\\end
			return asLineEnd
		case isTripled(f.body, i), standsAlone:
			return unclear
		}
		return asEscape
	}
	switch {
	case next == 0, next == '\\', IsSpace(rune(next)), chars.IsDigit(next):
		return asLineEnd
	case next == '[' && chars.IsDigit(chars.At(f.body, i+3)): // \\[2pt]
		return asLineEnd
	case !f.hasRows: // \\, and \\xi are as likely escaped
		return unclear
	case next == '{', next == '}', next == '[', len(commandAt(f.body, i+1)) >= longestVariable:
		return unclear
	}
	return asLineEnd
}

// meaningOfShortName tells a command such as \ne or \nu from a line that starts with e or u.
func meaningOfShortName(body string, i int, name string) meaning {
	before, after := runeBefore(body, i), chars.At(body, i+1+len(name))
	betweenSpaces := before == ' ' && (after == ' ' || after == '\\')
	switch {
	case name == "neq", betweenSpaces, inDollarSigns(body, i), inParentheses(body, i):
		return asBackslash
	case before == '.', before == ':', strings.HasSuffix(body[:i], `\n`): // a line ends here
		return asEscape
	}
	return unclear
}
