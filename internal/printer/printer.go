// Package printer writes a schema as text: as a shape, for people to keep and edit,
// or as the format instructions for a model. A part that is used twice gets a
// name, so the text is linear in the schema.
package printer

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// maxNesting is the depth at which a part gets a name, and so starts again at the margin.
const maxNesting = 20

// Quote returns a text as a literal of a type string, in single quotes.
func Quote(text string) string {
	quoted := jsontree.Quote(text)
	return "'" + requoter.Replace(quoted[1:len(quoted)-1]) + "'"
}

// requoter lists the escaped backslash so that its second half starts no other escape.
var requoter = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`)

var identifier = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// keyText returns a key bare if it is a plain word, and otherwise in quotes.
func keyText(key string, quote func(string) string) string {
	if identifier.MatchString(key) {
		return key
	}
	return quote(key)
}

// join writes each item, with a separator between them.
func join[T any](items []T, write func(T) string, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = write(item)
	}
	return strings.Join(texts, separator)
}

// oneLine returns a description with one space between its words.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, isBlank), " ")
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// A spot is where a node is written.
type spot struct {
	// key is the word after which to name the node.
	key   string
	depth int
	// closed is what "$closed" says there, in a shape.
	closed bool
}

func (s spot) under(key string) spot { return spot{key, s.depth + 1, s.closed} }

// A glossary holds the nodes that are written under a name, in the order of their first use.
type glossary struct {
	nodes []*schema.Node
	names map[*schema.Node]string
	// taken holds each name, with the latest number that was put after it.
	taken map[string]int
}

// name returns the name of a node. A new one is made from the node's own, or else from the key that it stands under.
func (g *glossary) name(n *schema.Node, key string) string {
	if name := g.names[n]; name != "" {
		return name
	}
	if g.names == nil {
		g.names = map[*schema.Node]string{}
		g.taken = map[string]int{}
	}
	if n.Name != "" {
		key = n.Name
	}
	stem := pascalCase(key)
	name := stem
	for g.taken[name] > 0 {
		g.taken[stem]++
		name = stem + strconv.Itoa(g.taken[stem])
	}
	g.taken[name] = 1
	g.names[n] = name
	g.nodes = append(g.nodes, n)
	return name
}

// pascalCase makes a type's name of any text. Its capital keeps it apart from the built-in names.
func pascalCase(text string) string {
	const longestName = 40
	isApart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	var name []rune
	for word := range strings.FieldsFuncSeq(chars.Cut(text, longestName), isApart) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		name = append(name, letters...)
	}
	if len(name) == 0 || !unicode.IsLetter(name[0]) {
		return "Part" + string(name)
	}
	return string(name)
}

// itemKey returns the word after which to name one item of the list under a key.
func itemKey(key string) string {
	if stem, ok := strings.CutSuffix(key, "ies"); ok {
		return stem + "y"
	}
	isPlural := strings.HasSuffix(key, "s") && !strings.HasSuffix(key, "ses") && !strings.HasSuffix(key, "ss") && !strings.HasSuffix(key, "us")
	if isPlural {
		return strings.TrimSuffix(key, "s")
	}
	return key + " item"
}

// countUses returns how many nodes lead to each that root reaches. The root has one use more, as the whole.
func countUses(root *schema.Node) map[*schema.Node]int {
	uses := map[*schema.Node]int{root: 1}
	for _, n := range schema.Reach([]*schema.Node{root}, (*schema.Node).Children) {
		for _, child := range n.Children() {
			uses[child]++
		}
	}
	return uses
}

// isShort reports whether n is a scalar that takes hardly more room than a name would.
func isShort(n *schema.Node) bool {
	const longest = 40
	size := len(n.Description) + len(n.Format) + len(n.MultipleOf)
	for _, bound := range n.Bounds {
		size += len(bound.Digits)
	}
	if n.Pattern != nil {
		size += len(n.Pattern.String())
	}
	if n.Enum != nil {
		if len(n.Enum.Values) > longest || n.Enum.HasContainers() {
			return false
		}
		for _, value := range n.Enum.Values {
			size += len(value.Text) + len(`""|`)
		}
	}
	hasMembers := n.Constrained()&jsontree.Container != 0
	return size <= longest && !hasMembers && len(n.InPlace()) == 0
}

// counted returns "1 item" or "2 items".
func counted(count int, unit string) string {
	if count == 1 {
		return "1 " + unit
	}
	return fmt.Sprintf("%d %ss", count, unit)
}
