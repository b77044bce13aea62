package calltext

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// A run is calls that only wrappers and separators stand between.
type run struct {
	span
	calls []Call
	// isMarked is set if a tag or a token shows that these are calls.
	isMarked bool
	// isOpen is set while the last wrapper has not been closed, and awaitsCall until it has held something.
	isOpen, awaitsCall bool
	// isListOpen is set while a list of calls lacks its closer, and endsInTag if the text stops inside a tag.
	isListOpen, endsInTag bool
	// isLiteral is set for calls as Python writes them, and isBareCode if they have neither markers nor brackets.
	isLiteral, isBareCode bool
	// isSeed is set in Seed's wrapper, whose tags are Qwen's without the line breaks.
	isSeed bool
	layout
}

// A layout is how a run stands in the prose.
type layout struct {
	followsWords bool
	// isDoubtful is set if the run may be only shown; isExample and isMentioned are two signs of that.
	isDoubtful, isExample, isMentioned bool
	// isIntroduced is set after a colon or a heading, and isIntended after words such as "let me".
	isIntroduced, isIntended bool
	// closingFence is the offset after the fence that the run fills, or 0.
	closingFence int
}

// readRun reads the calls that start at an offset. Where there are none, the run spans any valid JSON.
func (r *reader) readRun(start int) (u run, isRun bool) {
	u.span, r.pos, r.reach = span{start, start}, start, start
	for r.step(&u) {
		u.end = r.pos
	}
	if u.awaitsCall {
		r.unreadCall(&u)
	}
	return u, u.calls != nil || u.isMarked
}

var unfinishedTag = lazily(`^(?:</?[|｜]?[\w▁:|｜]*|\[[A-Z_]*|\]<[\]a-z\[>]*|,)$`)

// step reads the next part of a run, and reports whether there was one.
func (r *reader) step(u *run) bool {
	isFirst := u.end == u.start
	i := r.skipSpace(r.pos)
	rest := r.text[i:]
	if rest == "" {
		u.end = max(u.end, i)
		return false
	}
	if r.readByForm(u, i) {
		return true
	}
	w := r.wrapperAt(i)
	switch {
	case w.size > 0 && w.closes:
		if isFirst {
			return false
		}
		if u.awaitsCall && u.calls == nil {
			r.add(u, Call{Flaw: "the tags of the call hold nothing"}, r.pos)
		}
		u.isOpen, u.awaitsCall, u.isListOpen, r.pos = false, false, false, i+w.size
	case w.size > 0:
		isSpokenOf := isFirst && !reply.IsPresented(r.text[:i]) && startsWithWords().MatchString(r.window(i+w.size))
		if isSpokenOf {
			return false
		}
		u.isSeed = u.isSeed || strings.HasPrefix(rest, "<seed:")
		u.isMarked, u.isOpen, u.awaitsCall, r.pos = true, true, true, i+w.size
	case r.isInnerFence(u, i):
		r.pos = i + len("```") + len(reply.Language(rest[len("```"):]))
	case r.readUnnamed(u, i):
	case isFirst:
		return false
	case len(rest) < longestOpener && unfinishedTag().MatchString(rest):
		u.endsInTag, r.pos = true, len(r.text)
	case u.calls != nil && r.isSeparator(i):
		u.isListOpen, r.pos = u.isListOpen && rest[0] != ']', i+1
	case u.isListOpen, u.calls != nil && continuesArguments().MatchString(r.window(r.pos)):
		r.brokenList(u, i)
	default:
		return false
	}
	return true
}

var (
	startsWithWords    = lazily(`^[,.]? \pL+[ ,.]|^[,.]`)
	continuesArguments = lazily(`^[ \t]*,\s*["'\w]|^\s*"[^"\n]*"\s*:|^["']|^[ \t]*\{`)
)

// isInnerFence reports whether the marks of a fence at i stand between a wrapper and its call.
func (r *reader) isInnerFence(u *run, i int) bool {
	return u.isOpen && strings.HasPrefix(r.text[i:], "```") && (u.awaitsCall || r.wrapperAt(r.skipSpace(i+len("```"))).closes)
}

// isSeparator reports whether the mark at i parts two calls, or is left over from one, and is not followed by more of its arguments.
func (r *reader) isSeparator(i int) bool {
	if r.text[i] != ',' {
		return strings.IndexByte(";]}>.", r.text[i]) >= 0
	}
	next := r.skipSpace(i + 1)
	return next == len(r.text) || reply.IsBracket(r.text[next]) || r.text[next] == '}' || literalOpener().MatchString(r.window(next))
}

// brokenList takes the rest of the text for a part of the last call, or of a list, that cannot be read.
func (r *reader) brokenList(u *run, i int) {
	isCutName := u.isListOpen && !strings.ContainsAny(strings.TrimLeft(r.text[i:], ", \r\n"), " \n]")
	switch {
	case isCutName:
		u.endsInTag = true
	case u.calls != nil:
		u.calls[len(u.calls)-1].Flaw = unclearEnd
	}
	r.pos = len(r.text)
}

// skipSpace also passes over the token that MiniMax puts before a tag.
func (r *reader) skipSpace(i int) int {
	i = lenient.SkipSpace(r.text, i)
	if strings.HasPrefix(r.text[i:], miniMaxToken) {
		return i + len(miniMaxToken)
	}
	return i
}

// readByForm reads a call whose opener is in the table, and reports whether there was one.
func (r *reader) readByForm(u *run, i int) bool {
	isFraming := r.text[i] == '{' || r.text[i] == '[' || r.wrapperAt(i).closes || strings.HasPrefix(r.text[i:], stepWrapper+"<")
	if isFraming {
		return false
	}
	for _, f := range forms {
		if f.needs == aWrapper && !u.awaitsCall {
			continue
		}
		m, matches := r.match(f.opener, i)
		if !matches {
			continue
		}
		call := Call{ID: m.group("id"), Name: m.group("name")}
		isMessage := f.opener.hint == harmonyHint && slices.Contains([]string{"self", "user", "assistant"}, call.Name)
		lacksTool := f.needs == aTool && (reply.IsMarker(call.Name) || r.wrapperAt(i).size > 0 || !r.isKnown(call))
		if isMessage || lacksTool {
			continue
		}
		r.pos = i + m.size()
		switch next := r.skipSpace(r.pos); {
		case m.group("empty") != "":
			call.Value = jsontree.NewObject()
		case f.body == literalBody:
			r.readLiterals(&call)
		case f.body == jsonBody || chars.At(r.text, next) == '{':
			r.readArguments(&call)
		default:
			r.readTags(&call, u.isSeed)
		}
		isTag := r.text[i] == '<'
		isToolsOwnTag := isTag && strings.Contains(call.Name, "_") // as no element of HTML is
		needsCloser := isTag && f.needs == nothing && m.group("empty") == ""
		u.isMarked = u.isMarked || f.needs != aTool || isToolsOwnTag
		u.isOpen = u.isOpen || needsCloser
		r.add(u, call, i)
		return true
	}
	return false
}

func (r *reader) add(u *run, call Call, start int) {
	r.budget.Spend(patternCost + byteCost*(r.pos-start))
	call.Size = r.pos - start
	u.calls, u.awaitsCall = append(u.calls, call), false
}

var (
	literalOpener = lazily(`^(?:print\(|func_name=|Calling tool: )?` + name + `\(`)
	// keywordOpener is what prose has not: a call with a keyword, or with no arguments.
	keywordOpener = lazily(`^[^(]*\(\s*(?:[\pL_][\pL\pN_-]*\s*=[^=]|\))`)
)

// readUnnamed reads what has no opener of its own: JSON that holds the name, a call as Python writes it, or the start of a list of those.
func (r *reader) readUnnamed(u *run, i int) bool {
	isWrapped := u.isOpen || u.isListOpen && u.calls != nil
	at := i
	if r.text[i] == '[' && !u.isListOpen {
		at = r.skipSpace(i + 1)
	}
	switch c := chars.At(r.text, at); {
	case c == '{':
		if !r.readEnvelopes(u, at, isWrapped) {
			return false
		}
	case c == ']' && at > i && u.awaitsCall:
		u.awaitsCall, r.pos = false, at+1
		return true
	case !r.readPython(u, at, at > i, isWrapped):
		return r.readDamaged(u, i)
	}
	u.isListOpen = u.isListOpen || at > i
	return true
}

func (r *reader) readPython(u *run, i int, startsList, isWrapped bool) bool {
	text := r.window(i)
	if word, _, _ := strings.Cut(text, " "); !strings.Contains(word, "(") && word != "Calling" {
		return false
	}
	r.budget.Spend(patternCost)
	opener := literalOpener().FindStringSubmatch(text)
	if opener == nil {
		return false
	}
	call, start := Call{Name: opener[1]}, i+len(opener[0])-len("(")
	if builtIn, isBuiltIn := strings.CutSuffix(call.Name, ".call"); isBuiltIn && isWrapped && !r.isKnown(call) {
		call.Name = builtIn
	}
	if !isWrapped && !startsList && !r.isKnown(call) && !keywordOpener().MatchString(text[len(opener[0])-len("("):]) {
		return false
	}
	r.pos = start
	r.readLiterals(&call)
	if strings.HasPrefix(opener[0], "print(") && chars.At(r.text, r.pos) == ')' { // as Gemini writes it
		r.pos++
	}
	u.isLiteral, u.isBareCode = true, !startsList && !u.isListOpen && !u.isMarked
	r.add(u, call, i)
	return true
}

// readDamaged takes a part of a call, whose start is missing or cut off, for a call that cannot be read.
func (r *reader) readDamaged(u *run, i int) bool {
	rest := r.text[i:]
	if c := rest[0]; c != '<' && c != '[' && c != 'A' || u.awaitsCall {
		return false
	}
	_, isDamaged := r.match(damagedOpener, i)
	isCut := len(rest) > len("<to") && len(rest) < longestOpener && cutOpener().MatchString(rest)
	if (isDamaged || isCut || r.isToolElement(u, i)) && !strings.HasSuffix(r.text[:i], "`") {
		r.pos, u.isMarked = i, true
		r.unreadCall(u)
		return true
	}
	return false
}

// isToolElement reports whether the element at i is named after a tool, with a sign that it is no HTML.
func (r *reader) isToolElement(u *run, i int) bool {
	m, isElement := r.match(toolElement, i)
	if !isElement {
		return false
	}
	name := m.group("name")
	arguments, isKnown := r.tools(name)
	followsCall := u.calls != nil && !reply.IsMarker(name)
	fillsReply := strings.TrimRightFunc(r.text[:i], lenient.IsSpace) == "" && strings.HasSuffix(strings.TrimSpace(r.text), "/>")
	isLoneCall := fillsReply && arguments.HasField(m.group("key"))
	isNoHTML := strings.Contains(name, "_") || followsCall || isLoneCall
	return isKnown && isNoHTML || name == "use_mcp_tool"
}

var cutOpener = lazily(`^(?:<[|｜]?(?:\w+:)?(?:tool|func|invo|pyth|start_|START_)[\w▁|｜]*|\[TOOL\w*|Action: *[\w.-]*\s*(?:A[\w ]*)?)$`)

// unreadCall adds the call that a wrapper promised, and that no form fits. It reaches to the last closer, since nothing in it can be trusted.
func (r *reader) unreadCall(u *run) {
	call := Call{Flaw: "the call is in no form that can be read; write it exactly as the instructions for tools say"}
	r.pos = len(r.text)
	rest := r.text[r.skipSpace(u.end):]
	mayBeStart := strings.HasPrefix(rest, "<") || strings.HasPrefix(rest, "Action") || !strings.ContainsAny(rest, " \n}")
	if mayBeStart && !r.endsWithCloser() {
		call.Failure.Problem = lenient.CutOff
	}
	r.add(u, call, r.pos)
	u.end, u.isOpen = r.pos, false
}

// endsWithCloser reports whether the last thing in the text closes a call or a turn, so that it was not cut off.
func (r *reader) endsWithCloser() bool {
	tail := r.text[max(len(r.text)-longestOpener, 0):]
	at := strings.LastIndexByte(tail, '<')
	if at < 0 {
		return false
	}
	w := r.wrapperAt(len(r.text) - len(tail) + at)
	return w.closes && at+w.size == len(tail) || endOfTurn().MatchString(tail[at:]) || strings.HasSuffix(tail, "/>") || r.isKnown(Call{Name: strings.TrimSuffix(strings.TrimPrefix(tail[at:], "</"), ">")})
}

var endOfTurn = lazily(`^(?:<\|(?:eom_id|eot_id|im_end)\|>|</s>|<｜end▁of▁sentence｜>)$`)
