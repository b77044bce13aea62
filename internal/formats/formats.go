// Package formats checks the string formats of JSON Schema. Only regex allocates.
package formats

import (
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/pattern"
)

// A Mode says how closely a string must follow its format.
type Mode uint8

const (
	// Strict follows the standard of each format.
	Strict Mode = iota
	// Loose also takes the spellings that Pydantic and Zod take, but no prose.
	Loose
	// Off takes every string.
	Off
)

const (
	// checkCost is the steps to begin a check, and byteCost those for each byte of the string.
	checkCost, byteCost = 15, 2
	// looseByteCost is higher because a loose check reads a string several times, and looks up what is not ASCII.
	looseByteCost = 10
)

// A Format is a kind of string that is asserted.
type Format struct {
	// Example is a valid string, or "" for a format that is rarely asked for.
	Name, Example string

	strict func(string) bool // nil for regex, whose check needs the budget
	// loose is asked about what strict refuses. It is nil if there is nothing more to take.
	loose func(string) bool
}

var all = []Format{
	{"date", "2025-12-31", isDate, isLooseDate},
	{"time", "14:30:00Z", isTime, isLooseTime},
	{"date-time", "2025-12-31T14:30:00Z", isDateTime, isLooseDateTime},
	{"duration", "P3DT4H", isDuration, isLooseDuration},
	{"period", "", isPeriod, nil},
	{"uuid", "123e4567-e89b-42d3-a456-426614174000", isUUID, isLooseUUID},
	{"email", "name@example.com", isEmail, isLooseEmail},
	{"hostname", "example.com", isHostname, nil},
	{"ipv4", "192.0.2.1", isIPv4, nil},
	{"ipv6", "2001:db8::1", isIPv6, isZonedIPv6},
	{"uri", "https://example.com/page", isURI, isLooseURL},
	{"uri-reference", "/page", isURIReference, isLooseReference},
	{"iri", "", isIRI, isLooseURL},
	{"iri-reference", "", isIRIReference, isLooseURL},
	{"uri-template", "", isURITemplate, nil},
	{"json-pointer", "/items/0", isJSONPointer, nil},
	{"relative-json-pointer", "", isRelativeJSONPointer, nil},
	{"semver", "", isSemver, nil},
	{"regex", "^[a-z]+$", nil, nil},
}

// Named returns the format of a name, or nil if that name is not asserted.
func Named(name string) *Format {
	for i := range all {
		if all[i].Name == name {
			return &all[i]
		}
	}
	return nil
}

// Accepts reports whether text is in the format, and spends the steps that it takes to tell.
func (f *Format) Accepts(text string, mode Mode, budget *limit.Budget) bool {
	if mode == Off {
		return true
	}
	if f.strict == nil {
		return pattern.IsValid(text, budget)
	}
	budget.Spend(checkCost + byteCost*len(text))
	if f.strict(text) {
		return true
	}
	if mode == Strict || f.loose == nil {
		return false
	}
	budget.Spend(checkCost + looseByteCost*len(text))
	return f.loose(text)
}
