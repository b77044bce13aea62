package pattern

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A property is a set that has a name. It is worked out once, when it is first needed.
type property struct{ runes, folded func() runeSet }

func newProperty(compute func() runeSet) *property {
	runes := sync.OnceValue(compute)
	return &property{runes, sync.OnceValue(func() runeSet { return runes().folded() })}
}

// A propertyIndex holds the properties by their names in ECMA-262, and by RE2's.
type propertyIndex struct {
	categories, scripts, binary map[string]*property
	// byLooseName holds all of them, without regard to case, spaces, hyphens and underscores.
	byLooseName map[string]*property
}

// findProperty returns the property for the text between the braces of \p{…}, or nil.
// It is portable if JavaScript has that spelling.
func findProperty(name string) (found *property, isPortable bool) {
	index := properties()
	key, value, hasKey := strings.Cut(name, "=")
	switch {
	case key == "Script" || key == "sc":
		return index.scripts[value], true
	case key == "General_Category" || key == "gc":
		return index.categories[value], true
	case hasKey:
		return nil, false
	case index.categories[name] != nil:
		return index.categories[name], true
	case index.binary[name] != nil:
		return index.binary[name], true
	}
	return index.byLooseName[looseName(name)], false
}

var nameSeparators = strings.NewReplacer(" ", "", "-", "", "_", "")

func looseName(name string) string { return strings.ToLower(nameSeparators.Replace(name)) }

var properties = sync.OnceValue(func() propertyIndex {
	index := propertyIndex{map[string]*property{}, map[string]*property{}, map[string]*property{}, map[string]*property{}}
	add := func(to map[string]*property, name string, p *property) {
		to[name] = p
		index.byLooseName[looseName(name)] = p
	}
	// A category comes last, and so wins a loose name that it shares.
	for names, runes := range binaryProperties() {
		p := newProperty(runes)
		for name := range strings.FieldsSeq(names) {
			add(index.binary, name, p)
		}
	}
	for name, table := range unicode.Scripts {
		add(index.scripts, name, newProperty(union(table)))
	}
	for pair := range strings.FieldsSeq(scriptCodes) {
		code, name, _ := strings.Cut(pair, "=")
		index.scripts[code] = index.scripts[name]
	}
	for name, table := range unicode.Categories {
		add(index.categories, name, newProperty(union(table)))
	}
	for alias, name := range unicode.CategoryAliases {
		add(index.categories, alias, index.categories[name])
	}
	return index
})

// binaryProperties gives the properties of ECMA-262 that there is data for, under their names and aliases.
// The derived ones follow Unicode's DerivedCoreProperties.txt.
func binaryProperties() map[string]func() runeSet {
	lowercase := []*unicode.RangeTable{unicode.Ll, unicode.Other_Lowercase}
	uppercase := []*unicode.RangeTable{unicode.Lu, unicode.Other_Uppercase}
	cased := slices.Concat(lowercase, uppercase, []*unicode.RangeTable{unicode.Lt})
	idStart := []*unicode.RangeTable{unicode.L, unicode.Nl, unicode.Other_ID_Start}
	idContinue := slices.Concat(idStart, []*unicode.RangeTable{unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue})
	return map[string]func() runeSet{
		"Any":      runeSet{}.complement,
		"ASCII":    listed("0-7F"),
		"Assigned": func() runeSet { return union(unicode.Cn)().complement() },

		"Alphabetic Alpha":       union(slices.Concat(cased, []*unicode.RangeTable{unicode.L, unicode.Nl, unicode.Other_Alphabetic})...),
		"Cased":                  union(cased...),
		"Grapheme_Extend Gr_Ext": union(unicode.Me, unicode.Mn, unicode.Other_Grapheme_Extend),
		"ID_Continue IDC":        without(union(idContinue...), unicode.Pattern_Syntax),
		"ID_Start IDS":           without(union(idStart...), unicode.Pattern_Syntax),
		"Lowercase Lower":        union(lowercase...),
		"Math":                   union(unicode.Sm, unicode.Other_Math),
		"Uppercase Upper":        union(uppercase...),

		"ASCII_Hex_Digit AHex":          union(unicode.ASCII_Hex_Digit),
		"Bidi_Control Bidi_C":           union(unicode.Bidi_Control),
		"Dash":                          union(unicode.Dash),
		"Deprecated Dep":                union(unicode.Deprecated),
		"Diacritic Dia":                 union(unicode.Diacritic),
		"Extender Ext":                  union(unicode.Extender),
		"Hex_Digit Hex":                 union(unicode.Hex_Digit),
		"IDS_Binary_Operator IDSB":      union(unicode.IDS_Binary_Operator),
		"IDS_Trinary_Operator IDST":     union(unicode.IDS_Trinary_Operator),
		"Ideographic Ideo":              union(unicode.Ideographic),
		"Join_Control Join_C":           union(unicode.Join_Control),
		"Logical_Order_Exception LOE":   union(unicode.Logical_Order_Exception),
		"Noncharacter_Code_Point NChar": union(unicode.Noncharacter_Code_Point),
		"Pattern_Syntax Pat_Syn":        union(unicode.Pattern_Syntax),
		"Pattern_White_Space Pat_WS":    union(unicode.Pattern_White_Space),
		"Quotation_Mark QMark":          union(unicode.Quotation_Mark),
		"Radical":                       union(unicode.Radical),
		"Regional_Indicator RI":         union(unicode.Regional_Indicator),
		"Sentence_Terminal STerm":       union(unicode.Sentence_Terminal),
		"Soft_Dotted SD":                union(unicode.Soft_Dotted),
		"Terminal_Punctuation Term":     union(unicode.Terminal_Punctuation),
		"Unified_Ideograph UIdeo":       union(unicode.Unified_Ideograph),
		"Variation_Selector VS":         union(unicode.Variation_Selector),
		"White_Space WSpace space":      union(unicode.White_Space),

		"Emoji":                         listed(emoji),
		"Emoji_Component EComp":         listed(emojiComponent),
		"Emoji_Modifier EMod":           listed(emojiModifier),
		"Emoji_Modifier_Base EBase":     listed(emojiModifierBase),
		"Emoji_Presentation EPres":      listed(emojiPresentation),
		"Extended_Pictographic ExtPict": listed(extendedPictographic),
	}
}

func union(tables ...*unicode.RangeTable) func() runeSet {
	return func() runeSet {
		var spans []span
		for _, table := range tables {
			for _, r := range table.R16 {
				spans = appendStrided(spans, rune(r.Lo), rune(r.Hi), rune(r.Stride))
			}
			for _, r := range table.R32 {
				spans = appendStrided(spans, rune(r.Lo), rune(r.Hi), rune(r.Stride))
			}
		}
		return newRuneSet(spans)
	}
}

func appendStrided(spans []span, low, high, stride rune) []span {
	if stride == 1 {
		return append(spans, span{low, high})
	}
	for r := low; r <= high; r += stride {
		spans = append(spans, span{r, r})
	}
	return spans
}

func without(runes func() runeSet, excluded *unicode.RangeTable) func() runeSet {
	return func() runeSet { return newRuneSet(append(runes().complement(), union(excluded)()...)).complement() }
}

// listed reads spans in hex, such as "23 30-39".
func listed(list string) func() runeSet {
	return func() runeSet {
		var spans []span
		for item := range strings.FieldsSeq(list) {
			first, last, isRange := strings.Cut(item, "-")
			if !isRange {
				last = first
			}
			low, _ := hexValue(first)
			high, _ := hexValue(last)
			spans = append(spans, span{low, high})
		}
		return newRuneSet(spans)
	}
}
