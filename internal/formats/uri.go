package formats

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// plainBytes are RFC 3986's unreserved and sub-delims.
const plainBytes = alphanumericBytes + "-._~" + "!$&'()*+,;="

var (
	schemeBytes       = setOf(alphanumericBytes + "+-.")
	hostBytes         = setOf(plainBytes)
	userBytes         = setOf(plainBytes + ":")
	firstSegmentBytes = setOf(plainBytes + "@")
	pathBytes         = setOf(plainBytes + ":@/")
	queryBytes        = setOf(plainBytes + ":@/?")
)

// A repertoire is what a part may hold beyond ASCII.
type repertoire uint8

const (
	asciiOnly      repertoire = iota // a URI, by RFC 3986
	international                    // an IRI, by RFC 3987
	withPrivateUse                   // the query of an IRI
)

func (rep repertoire) has(r rune) bool {
	isPrivate := 0xE000 <= r && r <= 0xF8FF || r >= 0xF0000
	isNoncharacter := 0xFDD0 <= r && r <= 0xFDEF || r&0xFFFE == 0xFFFE
	isReserved := r < 0xA0 || 0xFFF0 <= r && r <= 0xFFFF || 0xE0000 <= r && r < 0xE1000
	if isNoncharacter || isReserved {
		return false
	}
	return rep == withPrivateUse || rep == international && !isPrivate
}

// skip returns what follows the bytes of set, the percent escapes and the characters of rep at the start of text.
func (rep repertoire) skip(text string, set *byteSet) string {
	for {
		_, text = set.cut(text)
		switch {
		case len(text) >= 3 && text[0] == '%' && hexDigits.has(text[1]) && hexDigits.has(text[2]):
			text = text[3:]
		case text != "" && text[0] >= utf8.RuneSelf:
			r, width := utf8.DecodeRuneInString(text)
			if !rep.has(r) {
				return text
			}
			text = text[width:]
		default:
			return text
		}
	}
}

// cutScheme returns a scheme, and what follows its colon.
func cutScheme(text string) (scheme, rest string, found bool) {
	scheme, rest = schemeBytes.cut(text)
	if scheme == "" || !letters.has(scheme[0]) || !strings.HasPrefix(rest, ":") {
		return "", "", false
	}
	return scheme, rest[1:], true
}

// isURI checks RFC 3986's URI, and also wants something after the scheme.
func isURI(text string) bool {
	_, rest, found := cutScheme(text)
	return found && !namesNothing(rest) && asciiOnly.isAfterScheme(rest)
}

// namesNothing reports whether what follows a scheme is only //, or has neither a path nor a query.
func namesNothing(rest string) bool {
	if below, found := strings.CutPrefix(rest, "//"); found {
		return below == "" || below[0] == '?' || below[0] == '#'
	}
	rest = strings.TrimPrefix(rest, "?")
	return rest == "" || rest[0] == '#'
}

func isIRI(text string) bool {
	_, rest, found := cutScheme(text)
	return found && international.isAfterScheme(rest)
}

func isURIReference(text string) bool { return asciiOnly.isReference(text) }

func isIRIReference(text string) bool { return international.isReference(text) }

func (rep repertoire) isReference(text string) bool {
	if _, rest, found := cutScheme(text); found {
		return rep.isAfterScheme(rest)
	}
	// A colon in the first segment would end a scheme.
	hasColon := strings.HasPrefix(rep.skip(text, &firstSegmentBytes), ":")
	return !hasColon && rep.isAfterScheme(text)
}

// isAfterScheme checks an authority, a path, a query and a fragment, each of which may be absent.
func (rep repertoire) isAfterScheme(text string) bool {
	if authority, found := strings.CutPrefix(text, "//"); found {
		text = rep.skipAuthority(authority)
		if text != "" && text[0] != '/' && text[0] != '?' && text[0] != '#' {
			return false
		}
	}
	text = rep.skip(text, &pathBytes)
	if query, found := strings.CutPrefix(text, "?"); found {
		inQuery := rep
		if rep == international {
			inQuery = withPrivateUse
		}
		text = inQuery.skip(query, &queryBytes)
	}
	if fragment, found := strings.CutPrefix(text, "#"); found {
		text = rep.skip(fragment, &queryBytes)
	}
	return text == ""
}

// skipAuthority returns what follows the user, host and port at the start of text.
func (rep repertoire) skipAuthority(text string) string {
	rest := rep.skip(text, &hostBytes)
	if rest == "" || rest[0] == '/' { // the common case: only a name
		return rest
	}
	if host, hasUser := strings.CutPrefix(rep.skip(rest, &userBytes), "@"); hasUser {
		text, rest = host, rep.skip(host, &hostBytes)
	}
	if after, found := cutIPLiteral(text); found {
		rest = after
	}
	if port, found := strings.CutPrefix(rest, ":"); found {
		_, rest = digits.cut(port)
	}
	return rest
}

// cutIPLiteral returns what follows an IPv6 address in brackets.
func cutIPLiteral(text string) (rest string, found bool) {
	if !strings.HasPrefix(text, "[") {
		return "", false
	}
	address, rest, closed := strings.Cut(text[1:], "]")
	return rest, closed && isIPv6(address)
}

func isLooseReference(text string) bool { return isIRIReference(text) || isLooseURL(text) }

// isLooseURL takes what a browser would escape for itself, as Pydantic and Zod do.
// A space may come only after a host, or in a data or mailto URL, so that "note: call me" is refused.
func isLooseURL(text string) bool {
	scheme, rest, found := cutScheme(strings.Trim(text, " "))
	if !found || namesNothing(rest) || !utf8.ValidString(rest) || strings.ContainsFunc(rest, unicode.IsControl) {
		return false
	}
	below, hasAuthority := strings.CutPrefix(rest, "//")
	if !hasAuthority {
		carriesText := scheme == "data" || scheme == "mailto"
		firstSpace := strings.IndexFunc(rest, unicode.IsSpace)
		return firstSpace < 0 || carriesText && strings.ContainsAny(rest[:firstSpace], ",?")
	}
	if end := strings.IndexAny(below, `/\?#`); end >= 0 {
		below = below[:end]
	}
	hostAndPort := below[strings.LastIndexByte(below, '@')+1:]
	if hostAndPort == "" {
		return below == ""
	}
	return !strings.ContainsFunc(below, unicode.IsSpace) && international.skipAuthority(hostAndPort) == ""
}
