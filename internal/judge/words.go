package judge

import (
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// word puts one of the library's errors for [ownKeywords], at value v of node n, in agentcast's words.
func word(cause jsonschema.ErrorKind, n *schema.Node, v *jsontree.Value) Fault {
	should := func(code, rule string) Fault {
		return Fault{Code: code, rule: "should " + rule, got: Shown(v)}
	}
	switch cause := cause.(type) {
	case *kind.Type:
		return wrongType(n, v)
	case *kind.Const:
		return should("enum", "be "+Shown(written(n, "const", cause.Want)))
	case *kind.Enum:
		return should("enum", "be "+choices(written(n, "enum", cause.Want).Kids))
	case *kind.Format:
		found := should("format", "be a valid "+cause.Want)
		found.Hint = example(n)
		return found
	case *kind.Pattern:
		start := chars.Cut(cause.Want, maxShown)
		if start == cause.Want || n.Format == "" {
			return should("pattern", "match /"+start+"/")
		}
		// Tools write a long pattern for a format, whose name says more than its start.
		found := should("pattern", "be a valid "+chars.Cut(n.Format, maxShown)+" that matches /"+start+"/")
		if n.FormatCheck != nil && (libraryPattern{n.Pattern}).MatchString(n.FormatCheck.Example) {
			found.Hint = example(n)
		}
		return found
	case *kind.Minimum:
		return should("range", "be at least "+digits(n, cause.Want, "minimum"))
	case *kind.Maximum:
		return should("range", "be at most "+digits(n, cause.Want, "maximum"))
	case *kind.ExclusiveMinimum:
		return should("range", "be greater than "+digits(n, cause.Want, "exclusiveMinimum", "minimum"))
	case *kind.ExclusiveMaximum:
		return should("range", "be less than "+digits(n, cause.Want, "exclusiveMaximum", "maximum"))
	case *kind.MultipleOf:
		return should("multiple", "be a multiple of "+digits(n, cause.Want, "multipleOf"))
	case *kind.FalseSchema:
		return notAllowed()
	case *kind.MinLength:
		return have(least, cause.Want, "character", cause.Got)
	case *kind.MaxLength:
		return have(most, cause.Want, "character", cause.Got)
	}
	return Fault{Code: "schema", rule: "does not meet the rule " + strings.Join(cause.KeywordPath(), "/")}
}

// example returns a hint with a string of n's format, or "".
func example(n *schema.Node) string {
	if n.FormatCheck == nil || n.FormatCheck.Example == "" {
		return ""
	}
	return "for example " + jsontree.Quote(n.FormatCheck.Example)
}

const least, most = "at least", "at most"

func have(side string, want int, unit string, got int) Fault {
	if want != 1 {
		unit += "s"
	}
	return Fault{Code: "length", rule: "should have " + side + " " + strconv.Itoa(want) + " " + unit, got: strconv.Itoa(got)}
}

func notAllowed() Fault { return Fault{Code: codeUnexpected, atRoot: "no value is allowed here"} }

func wrongType(n *schema.Node, v *jsontree.Value) Fault {
	got := v.Kind.String()
	if v.Kind == jsontree.Number && n.Integer() {
		got = Shown(v)
	}
	return Fault{Code: "type", rule: "should be " + strings.Join(n.Types, " or "), got: got, atRoot: expectedAtRoot(n.Types)}
}

func expectedAtRoot(typeNames []string) string {
	if len(typeNames) == 1 && (typeNames[0] == "object" || typeNames[0] == "array") {
		return "expected an " + typeNames[0]
	}
	return ""
}
