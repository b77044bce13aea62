package judge

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// A location is where the library found a schema: a document's URL, and a JSON Pointer as it stands in a URL.
type location struct {
	document, fragment string
	// file names the document, unless it is the root's.
	file string
}

func (r *reader) locate(address string) (at location) {
	at.document, at.fragment, _ = strings.Cut(address, "#")
	if at.document != r.addresses[0] {
		at.file = cmp.Or(r.documents[at.document].name, at.document)
	}
	return at
}

func (at location) tokens() []string {
	pointer, _ := url.PathUnescape(at.fragment) // the library escaped it
	return jsontree.SplitPointer(pointer)
}

// name returns a name for the schema: its key, or for a whole document its title or its file's name.
func (at location) name(title string) string {
	const longest = 200
	name := "Root"
	switch tokens := at.tokens(); {
	case len(tokens) > 0:
		name = tokens[len(tokens)-1]
	case at.file != "":
		name, _, _ = strings.Cut(path.Base(at.file), ".")
	case title != "" && !strings.ContainsFunc(title, isNoPartOfWord):
		name = title
	}
	return chars.Cut(cmp.Or(name, "Part"), longest)
}

func isNoPartOfWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }

// String writes the place as a shape's is written, such as "items[].qty" or "$defs.Line.sku".
func (at location) String() string {
	place := at.file
	field := func(name string) {
		if place != "" {
			place += "."
		}
		place += chars.Cut(name, 200)
	}
	for tokens := at.tokens(); len(tokens) > 0; tokens = tokens[1:] {
		hasName := len(tokens) > 1
		switch keyword := tokens[0]; {
		case keyword == "items", keyword == "prefixItems", keyword == "additionalItems":
			place += "[]"
		case keyword == "additionalProperties":
			field("*")
		case !hasName || !slices.Contains(namedSchemas, keyword):
			// It applies to the same value, or is a position in a list of schemas.
		default:
			tokens = tokens[1:]
			switch keyword {
			case "properties":
				field(tokens[0])
			case "patternProperties":
				field("*")
			case "$defs", "definitions":
				field("$defs." + tokens[0])
			}
		}
	}
	return place
}
