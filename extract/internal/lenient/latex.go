package lenient

import (
	"strings"
	"sync"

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
	const likelyNames = "ne neg neq ni not nu nmid nless natural rm rho rangle root tag tan tau text to top tt tiny"
	const certainNames = "backslash bar because begin beta bf big bigcap bigcup bigg biggl biggr bigl bigoplus bigr binom blacksquare bm bmod " +
		"boldsymbol bot boxed breve bullet fbox flat footnote forall frac frown " +
		"nabla nearrow newcommand newline nexists ngeq nleq noindent nolimits nonumber notin nparallel nsubseteq " +
		"rbrace rbrack rceil renewcommand rfloor right rightarrow rightharpoonup rightleftharpoons rvert " +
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
	for end <= i+longest && isASCIILetter(jsontree.At(text, end)) {
		end++
	}
	return text[i+1 : end]
}

// isLaTeX reports whether the body of a string is evidently LaTeX with single backslashes.
func isLaTeX(body string) bool {
	for i := range backslashes(body) {
		// "Part A:\n" is no drive.
		if followsDrive(body, i) && (i == len("C:") || jsontree.At(body, i+1) != 'n') {
			return false
		}
		if showsLaTeX(body, i) {
			return true
		}
	}
	return false
}

func showsLaTeX(body string, i int) bool {
	letter := jsontree.At(body, i+1)
	switch {
	case letter == '(':
		return strings.Contains(ahead(body, i), `\)`)
	case letter == '[':
		return strings.Contains(ahead(body, i), `\]`)
	case !isASCIILetter(letter), letter == 'n' && jsontree.At(body, i+2) < 'a': // the usual escapes
		return false
	}
	name := commandAt(body, i)
	known := commandOf(name)
	after := jsontree.At(body, i+1+len(name))
	switch {
	case known == 0:
		// Code has a tab or a line break before "else{", but nothing has a backspace or a form feed there.
		takesArgument := after == '{' && (letter == 'b' || letter == 'f')
		return len(name) > 3 && (takesArgument || letter != 'n' && inInlineMath(body, i))
	case after == '{':
		return true
	case known == certain:
		return after == ' ' || !followsFolder(body, i)
	}
	// A tab or a return between spaces is no real one.
	standsAlone := runeBefore(body, i) == ' ' && after == ' ' && (letter != 'n' || name == "neq")
	return standsAlone || inInlineMath(body, i)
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

// inInlineMath reports whether i lies between the dollar signs of a formula on one line. A price or a variable follows its sign.
func inInlineMath(body string, i int) bool {
	before := behind(body, i)
	before = before[strings.LastIndexByte(before, '\n')+1:]
	inside, after, closes := strings.Cut(ahead(body, i), "$")
	if !closes || strings.Count(before, "$")%2 == 0 || strings.Contains(inside, "\n") {
		return false
	}
	next := runeAt(after, 0)
	return !isWordRune(next) && next != '{' && next != '(' && !strings.HasSuffix(inside, " ")
}

// inParentheses reports whether i lies between \( and \).
func inParentheses(body string, i int) bool {
	before := behind(body, i)
	return strings.LastIndex(before, `\(`) > strings.LastIndex(before, `\)`)
}

// hasDoubledCommand reports whether some of a string's LaTeX is escaped as JSON asks.
func hasDoubledCommand(body string) bool {
	for i := range backslashes(body) {
		if jsontree.At(body, i+1) != '\\' {
			continue
		}
		if commandOf(commandAt(body, i+1)) != 0 || strings.IndexByte("()]$%", jsontree.At(body, i+2)) >= 0 || strings.HasPrefix(body[i:], `\\\\`) {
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

func decodeLaTeX(body string) (d decoding) {
	isMixed := hasDoubledCommand(body)
	d.text = rewrite(body, func(text []byte, i int) ([]byte, int) {
		if jsontree.ScanEscape(body, i) < 0 {
			d.badEscape = true
			if jsontree.At(body, i+1) == '\'' {
				return append(text, '\''), 2
			}
			return append(text, '\\'), 1
		}
		switch meaningAt(body, i, isMixed) {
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

// meaningAt reads the legal escape at i. In a mixed string, some commands have doubled backslashes.
func meaningAt(body string, i int, isMixed bool) meaning {
	letter, next := body[i+1], jsontree.At(body, i+2)
	name := commandAt(body, i)
	switch {
	case letter == '\\':
		return meaningOfPair(body, i, isMixed)
	case letter == 'b', letter == 'f': // no formula holds a backspace or a form feed
		return asBackslash
	case letter != 'n' && letter != 'r' && letter != 't':
		return asEscape
	case commandOf(name) == certain:
		return asBackslash
	case commandOf(name) == likely && letter == 'n':
		return meaningOfShortName(body, i, name)
	case commandOf(name) == likely, jsontree.At(body, i+1+len(name)) == '{' && len(name) > 3 && letter != 'n':
		return asBackslash
	case next < 'a' || next > 'z':
		return asEscape
	case letter != 'n', len(name) > 3 && inInlineMath(body, i): // it may be a command that is not known
		return unclear
	case isWordRune(runeBefore(body, i)) && !strings.Contains(behind(body, i), " ") && !strings.Contains(ahead(body, i), " "): // it may be a path, as \log\new
		return unclear
	}
	return asEscape
}

// meaningOfPair reads the two backslashes at i.
func meaningOfPair(body string, i int, isMixed bool) meaning {
	next := jsontree.At(body, i+2)
	switch {
	case !isMixed && (next == '{' || next == '}'): // an escaped brace, or a line's end before it
		return unclear
	case !isMixed && next == '[' && !jsontree.IsDigit(jsontree.At(body, i+3)): // \[ escaped, or a line's end as in \\[2pt]
		return unclear
	case !isMixed && len(commandAt(body, i+1)) > 2:
		return unclear
	case !isMixed:
		return asLineEnd
	case IsSpace(rune(next)) && !strings.HasSuffix(body[:i], `\\`):
		return unclear
	}
	return asEscape
}

// meaningOfShortName tells a command such as \ne or \nu from a line that starts with e or u.
func meaningOfShortName(body string, i int, name string) meaning {
	before, after := runeBefore(body, i), jsontree.At(body, i+1+len(name))
	betweenSpaces := before == ' ' && (after == ' ' || after == '\\')
	switch {
	case name == "neq", betweenSpaces, inInlineMath(body, i), inParentheses(body, i):
		return asBackslash
	case before == '.', before == ':', strings.HasSuffix(body[:i], `\n`):
		return asEscape
	}
	return unclear
}
