// Package printer writes a schema as text: as a shape, for people to keep and edit,
// or as the format instructions for a model. Time and size are linear in the schema.
package printer

import (
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// Quote returns a text as a literal of a type string, in single quotes.
func Quote(text string) string {
	quoted := jsontree.Quote(text)
	return "'" + requoter.Replace(quoted[1:len(quoted)-1]) + "'"
}

// requoter lists the escaped backslash so that its second half starts no other escape.
var requoter = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`)
