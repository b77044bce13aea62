package align

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/extract/internal/words"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/decimal"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// maxReshapes bounds the wrappers and lists of one that are tried on the way to one value.
const maxReshapes = 3

// convert aligns a value of a kind that n does not take. JSON in a string and a list as an object
// come before a wrapper, and a wrapper before a list of one.
func (a *aligner) convert(n schema.Set, v *jsontree.Value) *jsontree.Value {
	var plausible trial
	for _, way := range []func(*aligner, schema.Set, *jsontree.Value) *jsontree.Value{
		(*aligner).convertScalar, (*aligner).fromString, (*aligner).fromObject, (*aligner).unwrap, (*aligner).onlyItem, (*aligner).listOfOne,
	} {
		tried := a.try(func() *jsontree.Value { return way(a, n, v) })
		if tried.value == nil {
			continue
		}
		// No later way can do better with these.
		isOnlyReading := tried.value.Kind&jsontree.Container == 0 || v.Kind == jsontree.String
		if isOnlyReading || a.fits(n, tried.value) {
			return a.adopt(tried)
		}
		if plausible.value == nil {
			plausible = tried
		}
	}
	if plausible.value != nil { // it fails too, but its issues say more
		return a.adopt(plausible)
	}
	return v
}

func (a *aligner) convertScalar(n schema.Set, v *jsontree.Value) *jsontree.Value {
	var code string
	text := strings.TrimSpace(v.Text)
	switch lower := strings.ToLower(chars.Cut(text, len("false"))); {
	case n.Kinds()&jsontree.Array != 0: // it could as well be a list of one
		return nil
	case v.Kind == jsontree.Number && n.Kinds()&jsontree.String != 0 && !v.Respelled:
		code, v = NumberToString, jsontree.NewString(text)
	case v.Kind != jsontree.String:
		return nil
	case n.Kinds()&jsontree.Number != 0 && jsontree.IsNumber(text):
		if n.Integer() && mayGroupThousands(text) {
			return nil
		}
		code, v = codeStringToNumber, jsontree.NewLiteral(text)
	case n.Kinds()&jsontree.Boolean != 0 && (lower == "true" || lower == "false"):
		code, v = codeStringToBoolean, jsontree.NewLiteral(lower)
	case n.Kinds()&jsontree.Null != 0 && text == "null":
		code, v = codeJSONInString, jsontree.NewLiteral(text)
	default:
		return nil
	}
	a.repair(code)
	return a.within(n, v)
}

// mayGroupThousands reports whether the point of a number such as 12.000 may separate thousands.
func mayGroupThousands(number string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(number, "-"), ".")
	return len(fraction) == 3 && len(whole) <= 3 && whole != "0"
}

func (a *aligner) integerDigits(n schema.Set, v *jsontree.Value) *jsontree.Value {
	if isPlainInteger(v) {
		return v
	}
	if !n.Integer() && !listsAsInteger(n.Enum(), v) {
		return v
	}
	digits, ok := decimal.Parse(v.Text).PlainInteger()
	if !ok {
		return v
	}
	a.repair(codeIntegerDigits)
	// Five bytes can become a thousand, which count against the limit on repairs.
	a.repairBytes += len(digits)
	return jsontree.NewLiteral(digits)
}

func isPlainInteger(number *jsontree.Value) bool { return !strings.ContainsAny(number.Text, ".eE") }

// listsAsInteger reports whether an enum has the number in plain digits. The enum may be nil.
func listsAsInteger(enum *schema.Enum, number *jsontree.Value) bool {
	if enum == nil {
		return false
	}
	at := enum.Find(number.Kind, number.Text)
	return at >= 0 && isPlainInteger(enum.Values[at])
}

var markdownEscapes = strings.NewReplacer(`\_`, "_", `\*`, "*", `\-`, "-", `\.`, ".", `\#`, "#", `\+`, "+", `\(`, "(", `\)`, ")")

// enumCase gives a string the spelling of the one enum value that it equals, but for case and Markdown escapes.
func (a *aligner) enumCase(n schema.Set, v *jsontree.Value) *jsontree.Value {
	enum := n.Enum()
	if enum == nil || n.Lists(v) {
		return v
	}
	a.budget.Spend(20*len(enum.Values) + 10*len(v.Text))
	var match *jsontree.Value
	text := markdownEscapes.Replace(v.Text)
	for _, value := range enum.Values {
		if value.Kind == jsontree.String && strings.EqualFold(value.Text, text) {
			if match != nil {
				return v
			}
			match = value
		}
	}
	if match == nil {
		return v
	}
	a.repair(codeEnumCase)
	return jsontree.NewString(match.Text)
}

func (a *aligner) fromString(n schema.Set, v *jsontree.Value) *jsontree.Value {
	if v.Kind != jsontree.String || n.Kinds()&jsontree.Container == 0 {
		return nil
	}
	a.repair(codeJSONInString)
	if text := strings.TrimSpace(v.Text); jsontree.IsString(text) {
		return a.fromString(n, jsontree.NewString(jsontree.Unquote(text)))
	}
	if held := a.heldJSON(v.Text); held != nil {
		return a.align(n, held)
	}
	return nil
}

// objectOrWrapper aligns an object of one member, which is the value itself or a wrapper around it.
func (a *aligner) objectOrWrapper(n schema.Set, v *jsontree.Value) *jsontree.Value {
	member := v.Kids[0]
	if member.Kind&(jsontree.Object|jsontree.String) == 0 { // it can hold no object
		return a.within(n, v)
	}
	isOwnKey := a.sharesKey(n, v) && !a.cannotBeItsField(n, member)
	if isOwnKey || a.pathField(n, member.Key) != "" {
		return a.within(n, v)
	}
	itself := a.try(func() *jsontree.Value { return a.within(n, v) })
	fits := a.fits(n, itself.value) && len(itself.value.Kids) > 0
	// Where all fields are optional, any wrapper fits.
	fits = fits && (!IsForeign(n, v, a.budget) || a.sharesKey(n, v))
	if fits && (member.Kind == jsontree.String || a.fits(n, v)) {
		return a.adopt(itself)
	}
	inner := a.try(func() *jsontree.Value { return a.unwrap(n, v) })
	switch {
	case inner.value == nil:
		return a.adopt(itself)
	case !fits && n.HasFields(): // even if the inner one fails, its issues say more
		return a.adopt(inner)
	case !a.fits(n, inner.value):
		return a.adopt(itself)
	case fits: // both readings fit, so it fails as it is
		return v
	}
	return a.adopt(inner)
}

// cannotBeItsField reports whether a member is an object under the name of a field that takes none.
func (a *aligner) cannotBeItsField(n schema.Set, member *jsontree.Value) bool {
	return member.Kind == jsontree.Object && n.HasField(member.Key) && n.Member(member.Key, a.budget).Kinds()&jsontree.Container == 0
}

// wrapsOtherThing reports whether a member is a report that there is no answer, or something other than the answer.
func wrapsOtherThing(member *jsontree.Value) bool {
	const longest = 100
	var spaced strings.Builder
	previous := ' '
	for _, r := range chars.Cut(member.Key, longest) {
		if unicode.IsUpper(r) && unicode.IsLower(previous) { // errorMessage
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	return words.In(spaced.String()).Any(words.OtherThing)
}

// onlyItem takes the one object out of a list, where an object is asked for.
func (a *aligner) onlyItem(n schema.Set, v *jsontree.Value) *jsontree.Value {
	if !v.HoldsOneObject() || n.Kinds()&jsontree.Object == 0 || a.reshapes == maxReshapes {
		return nil
	}
	a.repair(codeOnlyItem)
	a.reshapes++
	item := a.align(n, v.Kids[0])
	a.reshapes--
	// Without fields to go by, nothing shows that the item is the object.
	if !a.sharesKey(n, item) {
		return nil
	}
	return item
}

func (a *aligner) unwrap(n schema.Set, v *jsontree.Value) *jsontree.Value {
	if v.Kind != jsontree.Object || len(v.Kids) != 1 || a.reshapes == maxReshapes {
		return nil
	}
	inner, key := v.Kids[0], chars.FoldKey(v.Kids[0].Key)
	if wrapsOtherThing(inner) || inner.Kind == jsontree.Null {
		return nil
	}
	a.takeOff(codeWrapper, v)
	a.reshapes++
	defer func() { a.reshapes-- }()
	needsContainer := n.Kinds()&jsontree.Container != 0 && n.Kinds()&inner.Kind == 0
	if needsContainer && inner.Kind&jsontree.Container == 0 {
		inner = a.fromString(n, inner) // a wrapped scalar is no list of one
	} else {
		inner = a.align(n, inner)
	}
	switch {
	case inner == nil || n.Kinds()&inner.Kind == 0:
		return nil
	case inner.Kind&jsontree.Container == 0:
		isOwnName := key != "" && len(a.path) > 0 && chars.FoldKey(a.path[len(a.path)-1].Key) == key
		if !isOwnName && !words.PlainKey.Has(key) {
			return nil
		}
	case inner.Kind == jsontree.Object && listsItsKeys(n) && !a.sharesKey(n, inner):
		return nil
	case inner.Kind == jsontree.Array && len(inner.Kids) == 0 && a.sharesKey(n.Rest(), v):
		return nil // one item whose only field is an empty list
	}
	return inner
}

func (a *aligner) listOfOne(n schema.Set, v *jsontree.Value) *jsontree.Value {
	if n.Kinds()&jsontree.Array == 0 || v.Kind == jsontree.Null {
		return nil
	}
	if a.reshapes == maxReshapes || len(a.path)+depthOf(v) >= jsontree.MaxDepth {
		return nil
	}
	// In [1, 2, 3] for a list of lists, the items are as likely one row as three.
	if isItem := len(a.path) > 0 && a.path[len(a.path)-1].Index >= 0; isItem {
		return nil
	}
	takesOtherKinds := n.Kinds()&^(jsontree.Array|jsontree.Null) != 0
	switch item := n.Item(0); {
	case takesOtherKinds && v.Kind&jsontree.Container == 0: // it may be meant as one of those
		return nil
	case v.Kind == jsontree.String && mayBeOtherThanOneItem(v.Text):
		return nil
	case v.Kind == jsontree.Object && a.mayBeNoItem(item, v):
		return nil
	}
	a.repair(ListOfOne)
	a.reshapes++
	list := a.within(n, jsontree.NewArray(v))
	a.reshapes--
	if n.Item(0).Kinds()&list.Kids[0].Kind == 0 {
		return nil
	}
	return list
}

// mayBeNoItem reports whether an object is empty, reports a failure, has none of an item's fields, or may hold the items.
func (a *aligner) mayBeNoItem(item schema.Set, v *jsontree.Value) bool {
	if len(v.Kids) == 0 {
		return true
	}
	needsKey := listsItsKeys(item) || wrapsOtherThing(v.Kids[0]) || mayHoldItems(v)
	return needsKey && !a.sharesKey(item, v)
}

// mayHoldItems reports whether an object's members are numbered, are one "item", or are all objects or lists.
func mayHoldItems(v *jsontree.Value) bool {
	isUnnumbered := func(member *jsontree.Value) bool { return strings.TrimRight(member.Key, "0123456789]") == member.Key }
	isScalar := func(member *jsontree.Value) bool { return member.Kind&jsontree.Container == 0 }
	return isLoneItem(v) || !slices.ContainsFunc(v.Kids, isUnnumbered) || !slices.ContainsFunc(v.Kids, isScalar)
}

// mayBeOtherThanOneItem reports whether a string may stand for no items, or for several.
func mayBeOtherThanOneItem(text string) bool {
	text = strings.TrimSpace(text)
	start := chars.Cut(text, 20)
	if strings.Trim(start, "().-") == "" || words.In(start).Any(words.NoItem) {
		return true
	}
	hasMarkup := strings.Contains(text, "</") || strings.Contains(text, "/>") || strings.Contains(text, "<br>") || strings.HasPrefix(text, "<")
	hasSeparator := strings.ContainsAny(text, ",;|\n\r\t、，；•·،")
	return strings.IndexByte(`[{("'`, text[0]) >= 0 || hasMarkup || hasSeparator || hasSeveralItems(text)
}

// hasSeveralItems reports whether the words of a text are joined by "and" or a sign, or if two are numbers, files, addresses or tags.
func hasSeveralItems(text string) bool {
	const longest = 200
	marked := 0
	for word := range strings.FieldsSeq(chars.Cut(text, longest)) {
		isSign := len(word) == 1 && strings.Contains("&+/*-", word)
		if isSign || words.Conjunction.Has(word) && !strings.ContainsAny(word, "./@") {
			return true
		}
		if strings.ContainsAny(strings.TrimRight(word, "."), "./@#") || chars.IsDigit(word[0]) {
			marked++
		}
	}
	return marked > 1
}
