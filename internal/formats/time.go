package formats

import (
	"strconv"
	"strings"
)

const (
	dateLength    = len("2025-12-31")
	minutesPerDay = 24 * 60
	// notTwoDigits is above every bound that a field has.
	notTwoDigits = 100
)

// twoDigits returns the number at the start of text, or notTwoDigits.
func twoDigits(text string) int {
	ones, tens := text[1]-'0', text[0]-'0'
	if tens > 9 || ones > 9 {
		return notTwoDigits
	}
	return int(tens)*10 + int(ones)
}

var daysInMonth = [...]int{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// isDate checks RFC 3339's full-date.
func isDate(text string) bool {
	if len(text) != dateLength || text[4] != '-' || text[7] != '-' || digits.four(text) == 0 {
		return false
	}
	month, day := twoDigits(text[5:]), twoDigits(text[8:])
	if month == 2 && day == 29 {
		year := twoDigits(text)*100 + twoDigits(text[2:])
		return year%4 == 0 && (year%100 != 0 || year%400 == 0)
	}
	return month < len(daysInMonth) && 1 <= day && day <= daysInMonth[month]
}

// hoursAndMinutes reads the HH:MM at the start of text, as minutes.
func hoursAndMinutes(text string) (minutes int, valid bool) {
	if len(text) < len("14:30") || text[2] != ':' {
		return 0, false
	}
	hour, minute := twoDigits(text), twoDigits(text[3:])
	return hour*60 + minute, hour <= 23 && minute <= 59
}

// isTime checks RFC 3339's full-time, which needs seconds and a zone.
func isTime(text string) bool {
	minutes, valid := hoursAndMinutes(text)
	if !valid || len(text) < len("14:30:00Z") || text[5] != ':' {
		return false
	}
	zone := text[8:]
	if zone[0] == '.' {
		var fraction string
		fraction, zone = digits.cut(zone[1:])
		if fraction == "" {
			return false
		}
	}
	offset, valid := zoneOffset(zone)
	second := twoDigits(text[6:])
	if second == 60 { // a leap second ends a day of UTC
		return valid && (minutes-offset+minutesPerDay)%minutesPerDay == minutesPerDay-1
	}
	return valid && second <= 59
}

// zoneOffset reads Z or ±HH:MM, as minutes east of UTC.
func zoneOffset(zone string) (minutes int, valid bool) {
	if len(zone) != len("+01:00") {
		return 0, zone == "Z" || zone == "z"
	}
	minutes, valid = hoursAndMinutes(zone[1:])
	if zone[0] == '-' {
		return -minutes, valid
	}
	return minutes, valid && zone[0] == '+'
}

func isDateTime(text string) bool {
	if len(text) <= dateLength {
		return false
	}
	separator := text[dateLength]
	return (separator == 'T' || separator == 't') && isDate(text[:dateLength]) && isTime(text[dateLength+1:])
}

// cutLooseClock cuts HH:MM, with any seconds and their fraction, from the start of text.
func cutLooseClock(text string) (rest string, valid bool) {
	if len(text) < 2 || twoDigits(text) > 23 {
		return "", false
	}
	return cutMinutesAndSeconds(text[2:])
}

// cutMinutesAndSeconds cuts the :MM or :MM:SS.fff that follows some hours.
func cutMinutesAndSeconds(text string) (rest string, valid bool) {
	rest, hasMinutes := cutSixtieths(text)
	if !hasMinutes {
		return "", false
	}
	rest, hasSeconds := cutSixtieths(rest)
	if hasSeconds && startsWithAny(rest, ".,") {
		fraction, rest := digits.cut(rest[1:])
		return rest, fraction != ""
	}
	return rest, true
}

// cutSixtieths cuts one of :00 to :59, if text starts with it.
func cutSixtieths(text string) (rest string, found bool) {
	if len(text) < len(":00") || text[0] != ':' || twoDigits(text[1:]) > 59 {
		return text, false
	}
	return text[len(":00"):], true
}

// isLooseZone also takes no zone, an offset without its colon, and Unicode's minus sign.
func isLooseZone(zone string) bool {
	if zone == "" || zone == "Z" || zone == "z" {
		return true
	}
	offset, hasSign := strings.CutPrefix(zone, "\u2212")
	if startsWithAny(zone, "+-") {
		offset, hasSign = zone[1:], true
	}
	hasLayout := len(offset) == len("0100") || len(offset) == len("01:00") && offset[2] == ':'
	return hasSign && hasLayout && twoDigits(offset) <= 23 && twoDigits(offset[len(offset)-2:]) <= 59
}

func isLooseTime(text string) bool {
	zone, valid := cutLooseClock(text)
	return valid && isLooseZone(zone)
}

// cutLooseDate returns the time that follows a date and its separator.
func cutLooseDate(text string) (clock string, valid bool) {
	if len(text) <= dateLength || !isDate(text[:dateLength]) || !startsWithAny(text[dateLength:], "Tt _") {
		return "", false
	}
	return text[dateLength+1:], true
}

func isLooseDateTime(text string) bool {
	if clock, hasDate := cutLooseDate(text); hasDate {
		return isLooseTime(clock) || isTime(clock)
	}
	whole, fraction, hasFraction := strings.Cut(text, ".")
	if hasFraction && (fraction == "" || !digits.hasAll(fraction)) {
		return false
	}
	return isDate(text) || isTimestamp(whole)
}

// isLooseDate takes a moment that is exactly midnight.
func isLooseDate(text string) bool {
	if isTimestamp(text) {
		// Pydantic reads a larger number as milliseconds.
		const secondsPerDay, mostSeconds = 60 * minutesPerDay, 2e10
		count, _ := strconv.ParseInt(text, 10, 64)
		if count > mostSeconds {
			return count%(1000*secondsPerDay) == 0
		}
		return count%secondsPerDay == 0
	}
	clock, hasDate := cutLooseDate(text)
	zone, hasClock := cutLooseClock(clock)
	isMidnight := strings.Trim(clock[:len(clock)-len(zone)], "0:.,") == ""
	return hasDate && hasClock && isMidnight && isLooseZone(zone)
}

// isTimestamp takes the seconds or milliseconds since 1970. Pydantic also takes
// fewer digits, but it would then read 2025 or 20251231 as a moment in 1970.
func isTimestamp(text string) bool { return 9 <= len(text) && len(text) <= 13 && isNumber(text) }
