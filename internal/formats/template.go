package formats

import "strings"

var (
	literalBytes  = setOf(plainBytes + ":@/?#[]")
	variableBytes = setOf(alphanumericBytes + "_")
)

// isURITemplate checks RFC 6570, with the erratum that allows an apostrophe.
func isURITemplate(text string) bool {
	for {
		text = withPrivateUse.skip(text, &literalBytes)
		if text == "" {
			return true
		}
		expression, rest, closed := strings.Cut(text[1:], "}")
		if text[0] != '{' || !closed || !isExpression(expression) {
			return false
		}
		text = rest
	}
}

func isExpression(text string) bool {
	// The last five operators are reserved, but in the grammar.
	if startsWithAny(text, "+#./;?&=,!@|") {
		text = text[1:]
	}
	for variable := range strings.SplitSeq(text, ",") {
		if !isVariable(variable) {
			return false
		}
	}
	return true
}

// isVariable checks a name with its modifier, which is * or a length below 10,000.
func isVariable(text string) bool {
	name, length, hasLength := strings.Cut(text, ":")
	if !hasLength {
		name = strings.TrimSuffix(name, "*")
	} else if !isNumber(length) || length == "0" || len(length) > len("9999") {
		return false
	}
	return isDotted(name, func(part string) bool { return asciiOnly.skip(part, &variableBytes) == "" })
}
