package proxy

import (
	"log/slog"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
)

// A monitor logs and counts. It is given only our own words, never a client's or a model's: no name of a tool, and no path.
type monitor struct {
	log                                   *slog.Logger
	responses, repairs, retries, failures *prometheus.CounterVec
}

func newMonitor(log *slog.Logger) *monitor {
	counter := func(name, label, help string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: "agentcast_proxy_" + name + "_total", Help: help}, []string{label})
	}
	return &monitor{
		log:       log,
		responses: counter("responses", "outcome", "Responses to requests that are checked, by what it took."),
		repairs:   counter("repairs", "code", "Responses with a repair, by its code."),
		retries:   counter("retries", "reason", "Requests that were sent again, by the reason."),
		failures:  counter("errors", "code", "Errors of the proxy's own, by their code."),
	}
}

func (m *monitor) responded(outcome string) { m.responses.WithLabelValues(outcome).Inc() }

func (m *monitor) repaired(codes []string) {
	codes = slices.Compact(slices.Sorted(slices.Values(codes)))
	for _, code := range codes {
		m.repairs.WithLabelValues(code).Inc()
	}
	m.log.Info("repair", "codes", codes)
}

func (m *monitor) retried(reason string, attempt int) {
	m.retries.WithLabelValues(reason).Inc()
	m.log.Info("retry", "reason", reason, "attempt", attempt)
}

func (m *monitor) failed(f *failure) {
	m.failures.WithLabelValues(f.code).Inc()
	m.log.Warn("error", "code", f.code, "status", f.status)
}
