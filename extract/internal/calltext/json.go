package calltext

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/extract/internal/lenient"
	"github.com/agentcast/agentcast/extract/internal/reply"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file reads the first family, whose arguments are JSON. A body ends where its JSON does, so markers in its strings are data.

// readJSON reads the value at i, and moves past it.
func (r *reader) readJSON(i int, expected lenient.Keys) lenient.Reading {
	reading := lenient.Read(r.text, i, lenient.Options{Valid: jsontree.Skip(r.text, i, 0) > 0, Keys: expected})
	r.pos = reading.End
	if failure := &reading.Failure; failure.Problem != 0 {
		end, isClosed := failure.End(r.text)
		r.pos = max(end, failure.Reach)
		// A quote, and not the end of the text, has kept it open.
		if failure.Problem == lenient.CutOff && (r.endsWithCloser() || isClosed && reading.Has(lenient.InnerQuote)) {
			failure.Problem = lenient.Syntax
		}
	}
	return reading
}

// readArguments reads the JSON after a name, which may be in a fence.
func (r *reader) readArguments(call *Call) {
	i := r.skipSpace(r.pos)
	fenced, isFenced := strings.CutPrefix(r.text[i:], "```")
	if isFenced {
		i = r.skipSpace(i + len("```") + len(reply.Language(fenced)))
	}
	arguments, _ := r.tools(call.Name)
	switch c := chars.At(r.text, i); {
	case c == '{', c == '"':
		call.JSON, call.Reading = r.text, r.readJSON(i, keys{arguments, 0, r.budget})
		call.unquote()
	case i == len(r.text) || unfinishedTag().MatchString(r.window(i)):
		call.Failure.Problem, r.pos = lenient.CutOff, len(r.text)
	case r.wrapperAt(i).closes:
		call.Value = jsontree.NewObject()
	default:
		call.Flaw, r.pos = "the arguments must be one JSON object", len(r.text)
	}
	for _, closer := range []string{"```", "</arguments>", "</parameters>", "</" + call.Name + ">"} {
		if next := r.skipSpace(r.pos); strings.HasPrefix(r.text[next:], closer) && (isFenced || closer != "```") {
			r.pos = next + len(closer)
		}
	}
}

// unquote reads arguments that came as a string.
func (c *Call) unquote() {
	switch {
	case c.Value == nil:
	case c.Value.Kind == jsontree.Null, c.Value.Kind == jsontree.String && strings.TrimSpace(c.Value.Text) == "":
		c.Value = jsontree.NewObject()
	case c.Value.Kind == jsontree.String:
		c.readText(strings.TrimSpace(c.Value.Text))
	}
}

// FromArguments reads arguments that a provider has taken out of a call.
func FromArguments(text string) *Call {
	call := &Call{Size: len(text)}
	call.readText(strings.TrimFunc(text, lenient.IsSpace))
	return call
}

// readText takes a text that should be nothing but the arguments as JSON.
func (c *Call) readText(text string) {
	repairs := c.Repairs
	c.JSON, c.Reading = text, lenient.Read(text, 0, lenient.Options{Valid: jsontree.Check(text) == nil})
	c.Repairs = append(repairs, c.Repairs...)
	if c.Value != nil && !c.Unclosed && c.End < len(text) {
		c.Flaw = "more follows the arguments; give them as one JSON object"
	}
}

var (
	firstKey = lazily(`^\{\s*["']?([\w.-]*)`)
	// earlyName finds the tool before the JSON is read, to tell the parser its keys, and to name a call that is broken.
	earlyName = lazily(`["']?(?:name|tool|function|action)["']?\s*:\s*["']([\pL\pN_./:-]+)["']`)
)

// readEnvelopes reads JSON that holds the names as well as the arguments, and reports whether it held calls.
func (r *reader) readEnvelopes(u *run, start int, isWrapped bool) bool {
	end := jsontree.Skip(r.text, start, 0)
	if !isWrapped && !r.mayHoldCall(start, end) {
		return r.skipData(u, start, max(end, ^end), end > 0)
	}
	whole, expected := Call{JSON: r.text, IsEnvelope: true}, keys{depth: 1, budget: r.budget}
	if end < 0 {
		whole.Name = r.earlyName(start)
		expected.arguments, _ = r.tools(whole.Name)
	}
	whole.Reading = r.readJSON(start, expected)
	if whole.Value == nil && end > 0 { // a string has two readings
		whole.Name = r.earlyName(start)
	}
	calls := []Call{whole}
	isPlainlyCall := whole.Name != "" && strings.Contains(r.window(start), `"arguments"`)
	switch {
	case whole.Value != nil:
		calls = r.callsIn(&whole, whole.Value, nil, isWrapped)
	case !isWrapped && !isPlainlyCall && !r.isKnown(whole) && !whole.isCutOff():
		calls = nil
	}
	if calls == nil {
		return r.skipData(u, start, r.pos, end > 0)
	}
	for _, call := range calls {
		r.add(u, call, start)
		start = r.pos
	}
	return true
}

// skipData leaves a run as it was before JSON that is no call, or else makes it span that JSON. It returns false.
func (r *reader) skipData(u *run, start, end int, isValid bool) bool {
	r.budget.Spend(end - start)
	r.pos, r.reach = u.end, end
	if u.end == u.start && isValid {
		u.end = end
	}
	return false
}

func (r *reader) earlyName(start int) string {
	r.budget.Spend(longestOpener * placeCost)
	if found := earlyName().FindStringSubmatch(r.window(start)); found != nil {
		return found[1]
	}
	return ""
}

// mayHoldCall rules out most data without reading it. The end is negative for JSON that is not valid.
func (r *reader) mayHoldCall(start, end int) bool {
	if end < 0 {
		r.budget.Spend(patternCost)
		key := firstKey().FindStringSubmatch(r.window(start))[1]
		return isCallKey(key) && (!isCallDetail(key) || r.isKnown(Call{Name: r.earlyName(start)}))
	}
	for member := range jsontree.Elements(r.text[start:end]) {
		namesTool := isToolKey(member.Key) && jsontree.IsString(member.Text) && r.isKnown(Call{Name: jsontree.Unquote(member.Text)})
		if namesTool || IsArgumentsKey(member.Key) || isNestKey(member.Key) {
			return true
		}
	}
	return false
}

// callsIn returns the calls that an object at a path is or holds, or nil if it is data.
func (r *reader) callsIn(whole *Call, v *jsontree.Value, path jsontree.Path, isWrapped bool) (calls []Call) {
	for _, member := range v.Kids {
		if !isNestKey(member.Key) || member.Kind&jsontree.Container == 0 || slices.ContainsFunc(v.Kids, r.namesTool) {
			continue
		}
		inner := append(slices.Clip(path), jsontree.KeyStep(member.Key))
		isSure := isWrapped || strings.HasPrefix(member.Key, "tool_")
		if member.Kind == jsontree.Object {
			calls = r.callsIn(whole, member, inner, isSure)
		}
		for i := 0; member.Kind == jsontree.Array && i < len(member.Kids); i++ {
			calls = append(calls, r.callsIn(whole, member.Kids[i], append(slices.Clip(inner), member.Step(i)), isSure)...)
		}
		if id := v.Get("id"); id != nil && len(calls) == 1 {
			calls[0].ID = id.Text
		}
		return calls
	}
	if call, isCall := r.callOf(whole, v, path, isWrapped); isCall {
		return []Call{call}
	}
	return nil
}

func (r *reader) namesTool(member *jsontree.Value) bool {
	return isName(member) && r.isKnown(Call{Name: member.Text})
}

func isName(member *jsontree.Value) bool {
	return member.Kind == jsontree.String && (isToolKey(member.Key) || member.Key == "action")
}

// callOf takes the name, the id and the arguments out of one object.
func (r *reader) callOf(whole *Call, v *jsontree.Value, path jsontree.Path, isWrapped bool) (call Call, isCall bool) {
	call = Call{JSON: whole.JSON, IsEnvelope: true}
	nameAt := slices.IndexFunc(v.Kids, r.namesTool)
	if nameAt < 0 {
		nameAt = slices.IndexFunc(v.Kids, isName)
	}
	var arguments *jsontree.Value
	switch {
	case nameAt >= 0:
		call.Name = v.Kids[nameAt].Text
	case len(v.Kids) == 1 && v.Kids[0].Kind == jsontree.Object && r.isKnown(Call{Name: v.Kids[0].Key}): // as Apertus writes it
		call.Name, arguments = v.Kids[0].Key, v.Kids[0]
	}
	fields, isKnown := r.tools(call.Name)
	fields = fields.Possible()
	others := jsontree.NewObject()
	for i, member := range v.Kids {
		switch {
		case i == nameAt, member == arguments:
		case arguments == nil && IsArgumentsKey(member.Key) && call.Name != "" && !isPlainField(fields, member):
			arguments = member
		case isCallDetail(member.Key) && (!fields.HasField(member.Key) || slices.ContainsFunc(v.Kids, holdsArguments)):
			if strings.HasSuffix(member.Key, "id") {
				call.ID = member.Text
			}
		default:
			others.Kids = append(others.Kids, member)
		}
	}
	isField := func(member *jsontree.Value) bool { return fields.HasField(member.Key) }
	// An unknown name makes a call only in a form that data would not have.
	hasOnlyArguments := arguments != nil && arguments.Kind == jsontree.Object && others.Kids == nil
	isExact := hasOnlyArguments && IsSurelyCall(v) && !strings.Contains(call.Name, " ")
	isFlat := arguments == nil && !slices.ContainsFunc(others.Kids, func(member *jsontree.Value) bool { return !isField(member) })
	isDefinition := arguments != nil && others.Get("description") != nil
	isPlainlyCall := isExact || isKnown && (arguments != nil || isFlat)
	switch {
	case !isWrapped && (isDefinition || !isPlainlyCall):
		return call, false
	case arguments == nil: // they stand beside the name
		call.take(whole, others, path)
	default:
		call.take(whole, arguments, append(slices.Clip(path), jsontree.KeyStep(arguments.Key)))
		if at := slices.IndexFunc(others.Kids, func(member *jsontree.Value) bool { return isField(member) || isName(member) || holdsArguments(member) }); at >= 0 {
			call.Flaw = jsontree.Quote(chars.Cut(others.Kids[at].Key, 60)) + " stands beside the arguments; give one name, and all the arguments in one object"
		}
	}
	return call, true
}

// isPlainField reports whether a member such as "input" is one argument of a tool, and not all of them.
func isPlainField(fields schema.Set, member *jsontree.Value) bool {
	return fields.HasField(member.Key) && !holdsArguments(member)
}

func holdsArguments(member *jsontree.Value) bool {
	return IsArgumentsKey(member.Key) && (member.Kind == jsontree.Object || strings.HasPrefix(member.Text, "{"))
}

// take makes the value at a path the call's arguments, with what the reading of the whole says of that part.
func (c *Call) take(whole *Call, arguments *jsontree.Value, path jsontree.Path) {
	c.Value = arguments.Named("")
	pointer := path.Pointer()
	for _, repair := range whole.Repairs {
		inner, isInner := strings.CutPrefix(repair.Path, pointer)
		if isInner && (inner == "" || inner[0] == '/') {
			c.Repairs = append(c.Repairs, lenient.Repair{Code: repair.Code, Path: inner})
		}
	}
	c.Unclosed = whole.Unclosed && c.Has(lenient.MissingCloser)
	if whole.Unclosed && !c.Unclosed { // the brace that closed them may have been meant for an object inside
		c.Repairs = append(c.Repairs, lenient.Repair{Code: lenient.MissingCloser})
	}
	c.Conflict = whole.Conflict
	if len(c.Conflict) > len(path) && slices.Equal(c.Conflict[:len(path)], path) {
		c.Conflict = c.Conflict[len(path):]
	}
	c.unquote()
}
