package handlers

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"secrev/app/board"
)

// A Measure reads from the store what the metrics count.
type Measure func(context.Context) (board.Measures, error)

// metrics serves the store's figures, which are the same in every process, and this process's own.
type metrics struct {
	measure  Measure
	log      *slog.Logger
	own      *prometheus.Registry
	replies  *prometheus.CounterVec
	duration *prometheus.HistogramVec
	previous prometheus.Counter
}

func newMetrics(measure Measure, log *slog.Logger) *metrics {
	own := prometheus.NewRegistry()
	own.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m := &metrics{
		measure: measure, log: log, own: own,
		replies: promauto.With(own).NewCounterVec(prometheus.CounterOpts{
			Name: "secrev_webhook_replies_total", Help: "Replies of this process to POST /webhook, by status.",
		}, []string{"code"}),
		duration: promauto.With(own).NewHistogramVec(prometheus.HistogramOpts{
			Name: "secrev_webhook_duration_seconds", Help: "Time to reply to POST /webhook. GitHub gives up after 10 seconds.",
		}, nil),
		previous: promauto.With(own).NewCounter(prometheus.CounterOpts{
			Name: "secrev_webhook_previous_secret_total", Help: "Deliveries to this process that were signed with GITHUB_WEBHOOK_SECRET_PREVIOUS.",
		}),
	}
	// Prometheus sees no increase in a series that begins at 1.
	for _, code := range []string{"200", "202", "400", "401", "403", "408", "413", "503"} {
		m.replies.WithLabelValues(code)
	}
	m.duration.WithLabelValues()
	return m
}

func (m *metrics) count(webhook http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.replies, promhttp.InstrumentHandlerDuration(m.duration, webhook))
}

// ServeHTTP fails the whole scrape if the store does, since a figure that is left out sets off no rule.
func (m *metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	measures, err := m.measure(r.Context())
	if err != nil {
		m.log.Error("cannot read the metrics", "error", err)
		reply(w, http.StatusServiceUnavailable, "the store does not answer")
		return
	}
	promhttp.HandlerFor(prometheus.Gatherers{m.own, storeMetrics(measures)}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}
