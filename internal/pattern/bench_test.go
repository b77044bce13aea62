package pattern

import (
	"regexp"
	"strings"
	"testing"
)

var workloads = []struct{ name, source, text string }{
	{"code", `^[A-Z]{3}$`, "USD"},
	{"date-time", zodDateTime, "2024-02-28T14:30:00Z"},
	{"uuid", zodUUID, "123e4567-e89b-42d3-a456-426614174000"},
	{"email", zodEmail, "ana.lopez@example.org"},
	{"duration", zodDuration, "P3DT4H30M"},
	{"hostname", zodHostname, "api.example.com"},
	{"decimal", pyDecimal, "1234.50"},
	{"han", `^\p{Han}+$`, "你好世界你好世界"},
	{"9MB-base64", `^[A-Za-z0-9+/]*={0,2}$`, strings.Repeat("QWdlbnQ+", 9e6/8)},
	{"9MB-search", `\bneedle\b`, strings.Repeat("some hay ", 1e6) + "needle"},
	{"9MB-cyrillic", `^[\p{L} ]+$`, strings.Repeat("сено ", 1e6)},
	{"no-table", `a[ab]{20}$`, strings.Repeat("abbabaab", 100) + "abbbb"},
	{"backreference", `^(['"]).*\1$`, `"a quoted string of some length"`},
	{"backtracking", `^(a+)+\1b|c$`, "aaaaaaaaaaaac"},
}

// BenchmarkMatches also gives the steps that are charged, which should be near the nanoseconds.
func BenchmarkMatches(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			p, budget := compile(b, w.source), newBudget(b, 1<<30)
			if !p.Matches(w.text, budget) {
				b.Fatal("no match")
			}
			steps := budget.Spent()
			for b.Loop() {
				p.Matches(w.text, budget)
			}
			b.ReportMetric(float64(steps), "steps/op")
		})
		if re, err := regexp.Compile(w.source); err == nil {
			b.Run("regexp-"+w.name, func(b *testing.B) {
				for b.Loop() {
					re.MatchString(w.text)
				}
			})
		}
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name+"/compile", func(b *testing.B) {
			for b.Loop() {
				compile(b, w.source)
			}
		})
		b.Run(w.name+"/match", func(b *testing.B) {
			for b.Loop() {
				compile(b, w.source).Matches("", newBudget(b, 0))
			}
		})
	}
}
