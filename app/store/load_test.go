package store

import (
	"testing"
	"time"

	"secrev/app/slack"
	"secrev/decide"
	"secrev/internal/pgtest"
)

func TestLoadCountsWhatSomeoneShouldBeDoing(t *testing.T) {
	s, err := Create(t.Context(), pgtest.Where(t))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close() //nolint:errcheck // The test is over.
	then := time.UnixMilli(time.Now().Add(-time.Hour).UnixMilli())
	var empty, got Load
	if err := s.Do(t.Context(), func(tx *Tx) {
		empty = tx.Load()
		now := tx.Now
		tx.Enrol(Process{ID: "live"})
		tx.PutRepo(Repo{ID: 1, State: Active})
		tx.PutRepo(Repo{ID: 2, State: Removed})
		tx.Now = then.Add(-time.Hour)
		tx.AddHint(Hint{Delivery: "kept for its return", Repo: 2})

		tx.Now = then
		tx.Enrol(Process{ID: "dead"})
		tx.AddHint(Hint{Delivery: "waiting", Repo: 1})
		tx.AddHint(Hint{Delivery: "not yet listed", Repo: 3})
		tx.Post(slack.Message{})
		failed, running := Run{Task{"sync", 1}, "live", 1}, Run{Task{"sync", 3}, "live", 2}
		for _, r := range []Run{failed, running} {
			tx.Owe(r.Task, "push", false)
			tx.Begin(r)
		}
		tx.End(failed, now.Add(time.Hour), "push", "no answer")
		tx.Owe(Task{"check", 1}, "check", false)
		tx.Owe(Task{"excerpt", 1}, Aside, false)
		tx.PutNight(Night{ID: 1, FinishedAt: then, Verdict: decide.Block})
		tx.BeginNight()

		tx.Now = now
		got = tx.Load()
	}); err != nil {
		t.Fatal(err)
	}
	want := Load{
		Owed: 2, Failing: Pile{1, then}, Deliveries: Pile{2, then}, Alarms: Pile{1, then}, Workers: 1,
		Night: Night{ID: 1, FinishedAt: then, Verdict: decide.Block},
	}
	if got != want || empty != (Load{}) {
		t.Errorf("got %+v, want %+v; at first %+v", got, want, empty)
	}
}
