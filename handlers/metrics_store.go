package handlers

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"secrev/app/board"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan/model"
)

// gauges are those of one scrape. Every label's values are constants, so none can name a repository.
type gauges struct{ *prometheus.Registry }

func (g gauges) vector(name, help string, labels ...string) *prometheus.GaugeVec {
	return promauto.With(g).NewGaugeVec(prometheus.GaugeOpts{Namespace: "secrev", Name: name, Help: help}, labels)
}

func (g gauges) set(name, help string, value float64) {
	g.vector(name, help).WithLabelValues().Set(value)
}

func (g gauges) byVerdict(name, help string, counts map[decide.Verdict]int) {
	vector := g.vector(name, help, "verdict")
	for _, verdict := range []decide.Verdict{decide.Pass, decide.Empty, decide.Incomplete, decide.Block} {
		vector.WithLabelValues(string(verdict)).Set(float64(counts[verdict]))
	}
}

// pile gives a count, and the age of the oldest in it.
func (g gauges) pile(name, help string, p store.Pile) {
	var age time.Duration
	if !p.Since.IsZero() {
		age = max(time.Since(p.Since), 0)
	}
	g.set(name, help, float64(p.Count))
	g.set(name+"_oldest_seconds", "Age of the oldest in secrev_"+name+"; 0 if there is none.", age.Seconds())
}

func storeMetrics(m board.Measures) prometheus.Gatherer {
	g := gauges{prometheus.NewRegistry()}
	g.byVerdict("verdict", "1 for the verdict on everything together, as secrevd status gives it.", map[decide.Verdict]int{m.Verdict: 1})
	g.byVerdict("repositories", "Repositories that are, or should be, scanned.", m.Repos)
	g.set("repositories_behind", "Repositories with something still to be read, whatever their verdict.", float64(m.Behind))
	findings := g.vector("findings", "Open findings, counted once for each repository that has them.", "kind", "state")
	for _, kind := range board.Kinds {
		for _, state := range board.States {
			findings.WithLabelValues(string(kind), string(state)).Set(float64(m.Findings[board.Class{Kind: kind, State: state}]))
		}
	}

	g.set("workers", "Processes that scan, and have shown life in the last minute.", float64(m.Workers))
	g.set("work_owed", "Tasks that are due or running.", float64(m.Owed))
	g.pile("work_failing", "Tasks whose last run failed.", m.Failing)
	g.pile("deliveries_unscanned", "Webhook deliveries that are stored and not yet scanned.", m.Deliveries)
	g.pile("alarms_undelivered", "Messages that Slack has not yet taken.", m.Alarms)

	var finished int64
	if m.Night.ID != 0 {
		finished = m.Night.FinishedAt.Unix()
	}
	g.set("night_finished_timestamp_seconds", "When the last night finished; 0 if none has.", float64(finished))
	g.byVerdict("night_verdict", "1 for the verdict of the last night that finished.", map[decide.Verdict]int{m.Night.Verdict: 1})
	g.set("spend_today_dollars", "What models have cost since midnight UTC, reservations included.", float64(m.Spent)/float64(model.USD))
	return g
}
