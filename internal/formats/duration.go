package formats

import "strings"

const dateUnits, timeUnits = "YMD", "HMS"

// isDuration checks RFC 3339's duration, in which any unit may be left out, as in ISO 8601.
func isDuration(text string) bool {
	text, hasMark := strings.CutPrefix(text, "P")
	if !hasMark || text == "" {
		return false
	}
	if weeks, found := strings.CutSuffix(text, "W"); found {
		return weeks != "" && digits.hasAll(weeks)
	}
	rest := skipAmounts(text, dateUnits)
	if rest == "" {
		return true
	}
	clock, hasClock := strings.CutPrefix(rest, "T")
	return hasClock && clock != "" && skipAmounts(clock, timeUnits) == ""
}

// skipAmounts returns what follows the whole numbers with units, in their order, at the start of text.
func skipAmounts(text, units string) string {
	length := digits.span(text)
	for i := range len(units) {
		if 0 < length && length < len(text) && text[length] == units[i] {
			text = text[length+1:]
			length = digits.span(text)
		}
	}
	return text
}

// isPeriod checks RFC 3339's period: two moments, or one and a duration.
func isPeriod(text string) bool {
	start, end, _ := strings.Cut(text, "/")
	if isDuration(start) {
		return isDateTime(end)
	}
	return isDateTime(start) && (isDateTime(end) || isDuration(end))
}

func isLooseDuration(text string) bool {
	if startsWithAny(text, "+-") {
		text = text[1:]
	}
	if amounts, found := strings.CutPrefix(text, "P"); found {
		return areLooseAmounts(amounts)
	}
	return isTimedelta(text)
}

// areLooseAmounts takes units in any order, weeks among them, and a fraction in the last.
func areLooseAmounts(text string) bool {
	units, count := dateUnits+"W", 0
	for text != "" {
		if text[0] == 'T' && units != timeUnits {
			text, units = text[1:], timeUnits
			continue
		}
		whole, rest := digits.cut(text)
		hasFraction := startsWithAny(rest, ".,")
		if hasFraction {
			_, rest = digits.cut(rest[1:])
		}
		if whole == "" || !startsWithAny(rest, units) || hasFraction && len(rest) > 1 {
			return false
		}
		text = rest[1:]
		count++
	}
	return count > 0
}

// isTimedelta takes Python's way to write a duration: "36:00:00", "2 days" or "1 day, 2:30:00".
func isTimedelta(text string) bool {
	count, rest := digits.cut(text)
	if count == "" {
		return false
	}
	if strings.HasPrefix(rest, ":") {
		return areMinutesAndSeconds(rest)
	}
	unit, rest := letters.cut(strings.TrimPrefix(rest, " "))
	if !strings.EqualFold(unit, "d") && !strings.EqualFold(unit, "day") && !strings.EqualFold(unit, "days") {
		return false
	}
	clock := strings.TrimPrefix(strings.TrimPrefix(rest, ","), " ")
	if clock == "" {
		return true
	}
	hours, rest := digits.cut(clock)
	isWithinDay := len(hours) == 1 || len(hours) == 2 && twoDigits(hours) <= 23
	return isWithinDay && areMinutesAndSeconds(rest)
}

// areMinutesAndSeconds checks the :MM or :MM:SS.fff after some hours.
func areMinutesAndSeconds(text string) bool {
	rest, valid := cutMinutesAndSeconds(text)
	return valid && rest == ""
}
