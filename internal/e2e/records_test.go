package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"secrev/app/night"
	"secrev/app/store"
	"secrev/internal/gittest"
	"secrev/internal/standin"
)

func TestLeakLeavesItsRecords(t *testing.T) {
	w := newWorld(t)
	w.Settings = append(w.Settings, "SECREV_PUBLIC_URL=https://secrev.acme.test")
	repo := w.repo("acme/api", standin.Files{"docs/CODEOWNERS": "*.sh @acme/ops\n"})
	w.Start()
	w.install()
	w.silence()
	l := w.leak()
	w.push(repo, standin.Files{"deploy.sh": "#!/bin/sh\n" + l.line})
	w.alarm(fmt.Sprintf("https://secrev.acme.test/findings/%d/%s", repo.ID, l.id), "/deploy.sh#L2")

	s, err := w.OpenStore()
	w.Must(err)
	defer func() { w.Must(s.Close()) }()
	var d store.Detail
	w.Wait("the excerpt", func() bool {
		w.Must(s.Read(t.Context(), func(tx *store.Tx) { d = tx.Detail(repo.ID, l.id) }))
		return !d.MadeAt.IsZero()
	})
	gittest.Same(t, "detail", []any{d.Lines, d.Owners}, []any{[]string{"#!/bin/sh", "export GH_TOKEN=[REDACTED]"}, []string{"@acme/ops"}})

	printed := w.sweep(1)
	if out, code := w.Run("resolve", l.id, "--why", "revoked"); code != 0 {
		t.Fatal(out)
	}
	w.Must(s.Read(t.Context(), func(tx *store.Tx) {
		var events []string
		for _, e := range tx.Events(repo.ID, l.id) {
			events = append(events, fmt.Sprint(e.What, " ", e.By))
		}
		if len(events) != 3 || events[0] != "opened "+standin.Pusher || events[1] != "alarmed secrev" || !strings.HasPrefix(events[2], "resolved ") || !strings.HasSuffix(events[2], "(command line)") {
			t.Errorf("events: %q", events)
		}
		last, _ := tx.LastNight()
		gittest.Same(t, "last night", last.Line(), printed.Line())
		rows := tx.Day(last.StartedAt.UTC().Format(time.DateOnly))
		gittest.Same(t, "its row", []any{rows[0].Name, rows[0].Bucket, rows[0].Counts.Blocking, rows[0].Coverage[0].Scanner}, []any{"acme/api", night.Current, 1, "secrets"})
	}))
}
