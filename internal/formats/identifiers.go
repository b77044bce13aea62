package formats

import "strings"

// isUUID checks the layout of RFC 9562, of any version.
func isUUID(text string) bool {
	if len(text) != len("123e4567-e89b-42d3-a456-426614174000") {
		return false
	}
	hasHyphens := text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-'
	hex := hexDigits.four(text) & hexDigits.four(text[4:]) & hexDigits.four(text[9:]) & hexDigits.four(text[14:]) &
		hexDigits.four(text[19:]) & hexDigits.four(text[24:]) & hexDigits.four(text[28:]) & hexDigits.four(text[32:])
	return hasHyphens && hex != 0
}

// isLooseUUID takes one in braces, as a URN, or without hyphens.
func isLooseUUID(text string) bool {
	if inside, found := between(text, "{", "}"); found {
		return isUUID(inside)
	}
	if name, found := strings.CutPrefix(text, "urn:uuid:"); found {
		return isUUID(name)
	}
	return len(text) == 32 && hexDigits.hasAll(text)
}

// isSemver checks Semantic Versioning 2.0.0.
func isSemver(text string) bool {
	text, build, hasBuild := strings.Cut(text, "+")
	if hasBuild && !isDotted(build, labelBytes.hasAll) {
		return false
	}
	core, preRelease, hasPreRelease := strings.Cut(text, "-")
	if hasPreRelease && !isDotted(preRelease, isPreReleasePart) {
		return false
	}
	return strings.Count(core, ".") == 2 && isDotted(core, isNumber)
}

func isPreReleasePart(part string) bool {
	if digits.hasAll(part) {
		return isNumber(part)
	}
	return labelBytes.hasAll(part)
}

// isJSONPointer checks RFC 6901.
func isJSONPointer(text string) bool {
	if text != "" && text[0] != '/' {
		return false
	}
	for {
		_, escaped, found := strings.Cut(text, "~")
		if !found {
			return true
		}
		if !startsWithAny(escaped, "01") {
			return false
		}
		text = escaped
	}
}

func isRelativeJSONPointer(text string) bool {
	levels, rest := digits.cut(text)
	return isNumber(levels) && (rest == "#" || isJSONPointer(rest))
}
