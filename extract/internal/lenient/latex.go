package lenient

import (
	"slices"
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
	// certain names leave no word without their first letter.
	certain
)

var commands = sync.OnceValue(func() map[string]command {
	const likelyNames = "ne neg neq ni not nu nexists ngeq ngeqslant nleq nleqslant nless nmid nparallel nsubseteq nsupseteq rm rho rangle ref root " +
		"tag tan tanh tau tbinom text tfrac thanks title to top tt tiny"
	const certainNames = "backslash bar because begin beta bf big bigcap bigcup bigg biggl biggr bigl bigoplus bigr binom blacksquare bm bmod " +
		"boldsymbol bot boxed breve bullet fbox flat footnote forall frac frak frown " +
		"nabla natural nearrow newcommand newenvironment newline noindent nolimits nonumber notin " +
		"rbrace rbrack rceil renewcommand renewenvironment rfloor right rightarrow rightharpoonup rightleftharpoons rvert " +
		"textbf textcolor textit textnormal textrm textsf textstyle texttt therefore theta tilde times triangle triangleq " +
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
	for _, family := range []string{"big", "right", "triangle"} {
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

// showsLaTeX reports whether the backslash at i, which starts no escape, can hardly be anything else.
func showsLaTeX(body string, i int) bool {
	switch chars.At(body, i+1) {
	case '(':
		return enclosesFormula(ahead(body, i), `\)`)
	case '[':
		return enclosesFormula(ahead(body, i), `\]`)
	}
	name := commandAt(body, i)
	if commandOf(name) != 0 {
		return !mayBeFolder(body, i, name)
	}
	return len(name) > longestVariable && inDollarSigns(body, i)
}

// enclosesFormula reports whether a text has the closer, and before it none of the classes of a pattern.
func enclosesFormula(text, closer string) bool {
	inside, _, closes := strings.Cut(text, closer)
	isInside := func(class string) bool { return strings.Contains(inside, class) }
	return closes && !slices.ContainsFunc([]string{"[^", `\d+`, `\s+`, `\S+`, `\w+`}, isInside)
}

// longestVariable is the size up to which the letters after a backslash may be an escape and a variable.
const longestVariable = 3

// senseInFormula judges the escape at i as the start of a command.
func senseInFormula(body string, i int) sense {
	letter, name := body[i+1], commandAt(body, i)
	known := commandOf(name)
	takesArgument := chars.At(body, i+1+len(name)) == '{'
	switch {
	case letter == 'b' && isOverstrike(body, i):
		return asJSON
	case known == certain && mayBeFolder(body, i, name):
		return twoWays
	case known == certain:
		return asLaTeX
	case known == likely:
		return senseOfLikely(body, i, name)
	case letter == 'n' || len(name) <= longestVariable:
		return asJSON
	case takesArgument && letter != 't': // no text has a backspace, a form feed or a lone return before a word
		return asLaTeX
	case takesArgument && runeBefore(body, i) == ' ', startsTerm(body, i) && inFormula(body, i):
		return twoWaysIfAlone
	}
	return asJSON
}

// senseOfLikely goes by whether a real line break, return or tab would stand where the name does.
func senseOfLikely(body string, i int, name string) sense {
	letter, before, rest := name[0], runeBefore(body, i), body[i+1+len(name):]
	// Code has "ext{" at the end of a line.
	takesArgument := letter != 'n' && strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, `{\n`) && !strings.HasPrefix(rest, `{\r\n`)
	isBetweenSpaces := before == ' ' && strings.HasPrefix(rest, " ")
	isScript := (before == '^' || before == '_') && i > 1 && !strings.ContainsRune(" ^_", runeBefore(body, i-1))
	switch {
	case startsLine(body, i) && takesArgument:
		return twoWaysIfAlone
	case startsLine(body, i):
		return asJSON
	case takesArgument && i > 0, name == "tfrac" && chars.IsDigit(chars.At(rest, 0)):
		return asLaTeX
	case takesArgument, letter == 'r' && startsTerm(body, i):
		return asLaTeXIfAlone
	case startsTerm(body, i) && inFormula(body, i) && !mayWrapFormula(body[:i], name):
		return asLaTeXIfAlone
	case isBetweenSpaces && name == "neq", isScript && letter == 't', letter == 'n' && strings.HasPrefix(rest, "}"):
		return twoWays
	case inFormula(body, i), isBetweenSpaces, isScript, mayBeBareFormula(body, i, name):
		return twoWaysIfAlone
	}
	return asJSON
}

// mayWrapFormula reports whether a formula may have a real line break after its start, before a name such as \ne.
func mayWrapFormula(start, name string) bool {
	followsOperator := strings.ContainsRune("=+-(", runeBefore(start, len(strings.TrimSuffix(start, " "))))
	isAfterSpace := strings.HasSuffix(start, " ")
	return name[0] == 'n' && (strings.HasSuffix(start, "$$") || followsOperator && (name != "nu" || !isAfterSpace))
}

// mayBeBareFormula reports whether a short name starts the string, ends it after a variable, or stands among escaped commands.
func mayBeBareFormula(body string, i int, name string) bool {
	rest := body[i+1+len(name):]
	startsItem := strings.IndexByte(".)'", chars.At(rest, 0)) >= 0 // "e.g." and "i)"
	hasOperand := rest != "" && strings.IndexByte("_^(", rest[0]) >= 0 || strings.HasPrefix(rest, " {") && !strings.HasPrefix(rest, ` {\`)
	if len(name) > longestVariable && !hasOperand || startsItem || name == "ni" {
		return false
	}
	followsVariable := i > 0 && isASCIILetter(body[i-1]) && !isWordRune(runeBefore(body, i-1))
	endsTerm := rest == "" || name == "neq"
	return i == 0 || followsVariable && endsTerm || hasDoubledCommand(behind(body, i)+ahead(body, i)) && (followsVariable || rest == "")
}

// startsTerm reports whether a term of a formula can start at i.
func startsTerm(body string, i int) bool {
	return i == 0 || strings.IndexByte(" $=+-(^_{", body[i-1]) >= 0
}

func inFormula(body string, i int) bool { return inDollarSigns(body, i) || inParentheses(body, i) }

func ahead(text string, i int) string { return text[i:min(i+maxLookahead, len(text))] }

func behind(text string, i int) string { return text[max(i-maxLookahead, 0):i] }

// mayBeFolder reports whether the name at i follows a word or a dot, as in docs\theta, and has no operand.
func mayBeFolder(body string, i int, name string) bool {
	if after := chars.At(body, i+1+len(name)); after == ' ' || after == '{' {
		return false
	}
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
	inside, after, closes := strings.Cut(ahead(body, i), "$")
	before := behind(body, i)
	before = before[strings.LastIndexByte(before, '\n')+1:]
	opening := strings.LastIndexByte(before, '$')
	if !closes || opening < 0 || breaksLine(inside) || breaksLine(before[opening:]) {
		return false
	}
	if strings.Count(before, "$$")%2 == 1 {
		return strings.HasPrefix(after, "$")
	}
	next := runeAt(after, 0)
	// $5, $name, ${name} and $(command) close nothing, and a prompt opens nothing.
	startsOther := isWordRune(next) || next == '{' || next == '(' || strings.HasSuffix(inside, " ")
	return strings.Count(before, "$")%2 == 1 && !startsOther && chars.At(before, opening+1) != ' '
}

// breaksLine reports whether a text has a line break that starts no command.
func breaksLine(text string) bool {
	for i := range jsontree.Backslashes(text) {
		if chars.At(text, i+1) == 'n' && commandOf(commandAt(text, i)) == 0 {
			return true
		}
	}
	return strings.Contains(text, "\n")
}

// inParentheses reports whether i lies between \( and \).
func inParentheses(body string, i int) bool {
	before := behind(body, i)
	opening := strings.LastIndex(before, `\(`)
	return opening > strings.LastIndex(before, `\)`) && !breaksLine(before[opening:])
}

// hasDoubledCommand reports whether some of a string's LaTeX is escaped as JSON asks.
func hasDoubledCommand(body string) bool {
	named, symbols := doubledCommands(body)
	return named || symbols
}

// doubledCommands tells the commands with a name from the symbols, which a pattern may have too.
func doubledCommands(body string) (named, symbols bool) {
	for i := range jsontree.Backslashes(body) {
		if chars.At(body, i+1) != '\\' {
			continue
		}
		if commandOf(commandAt(body, i+1)) != 0 {
			return true, symbols
		}
		isLineEnd := strings.HasPrefix(body[i:], `\\\\`)
		symbols = symbols || isLineEnd || strings.IndexByte("()]$%", chars.At(body, i+2)) >= 0
	}
	return false, symbols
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
			isAccent := chars.At(body, i+1) == '\'' && strings.IndexByte("{aeiouAEIOU", chars.At(body, i+2)) >= 0
			if isAccent {
				d.doubt(i)
			}
			return d.badEscapeAt(text, body, i)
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
	case known == likely && startsLine(f.body, i) && chars.At(f.body, i+1+len(name)) != '{': // it may be indented code
		return unclear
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
	case !f.hasRows && runeBefore(f.body, i) == ' ' && len(commandAt(f.body, i+1)) > longestVariable: // a command that is not known
		return asEscape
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
