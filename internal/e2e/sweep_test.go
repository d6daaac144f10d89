package e2e

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"secrev/app/night"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
)

func TestSweepsOfDifferentPathsAtOnceEachJudgeTheirOwn(t *testing.T) {
	w := newWorld(t)
	w.Settings = nil
	l := w.leak()
	repos := []*standin.Repo{w.repo("acme/api", standin.Files{"a.sh": l.line}), w.repo("acme/web", nil)}
	// Each finds the data folder free before either takes it, and keeps it longer than the other waits.
	w.program("git", fmt.Sprintf(`#!/bin/sh
case "$*" in *ls-remote*/github/work/*)
	: >'%[1]s/came-'$PPID
	until [ "$(ls '%[1]s' | grep -c ^came-)" = 2 ]; do sleep 0.05; done;;
*fetch*/github/work/*) sleep 3
esac
PATH=${PATH#*:} exec git "$@"
`, w.Dir))
	codes := make([]int, len(repos))
	var sweeps sync.WaitGroup
	for i, repo := range repos {
		sweeps.Go(func() { _, codes[i] = w.Run("sweep", repo.Dir()) })
	}
	sweeps.Wait()
	gittest.Same(t, "exit codes", codes, "[1 0]")
}

func TestSweepOfAPathLeavesAStoppedAppsStoreAlone(t *testing.T) {
	s := newScene(t)
	s.Settings = nil // They are in the service's environment, not in this shell's.
	got := s.sweep(0, s.web.Dir())
	gittest.Same(t, "the night", got.found(), fmt.Sprint(s.web.ID, "=current"))
	s.holds(got.out, "SECREV_DATA_DIR="+s.DataDir+"/by-hand/")
	s.status("acme/api", decide.Pass)
}

func TestSweepRefusesACheckoutThatHasNoBranch(t *testing.T) {
	w := newWorld(t)
	w.Settings = nil
	repo := w.repo("acme/api", standin.Files{"a.sh": w.leak().line})
	repo.Git("checkout", "--detach")
	repo.Git("branch", "-D", "main")
	out, code := w.Run("sweep", repo.Dir())
	w.holds(fmt.Sprint(out, "exit ", code), "no branch", "exit 2")
}

func TestFarewellThatWasTakenBackExcusesNoLaterDeparture(t *testing.T) {
	s := newScene(t)
	s.GitHub.Lose(s.installation.Remove(s.web))
	s.GitHub.Lose(s.installation.Add(s.web))
	for range 2 {
		gittest.Same(t, "it is back", s.sweep(0).found(), "api=current web=current")
	}
	s.web.Delete()
	gittest.Same(t, "it is gone", s.sweep(3).found(), "api=current !left")
}

func TestOneLostListingOfManyRefsIsNoAlarm(t *testing.T) {
	const n = 24 // More than get a sync of their own when their refs cannot be listed.
	w := newWorld(t)
	first := w.repo("acme/r0", nil)
	for i := 1; i < n; i++ {
		first.Copy(fmt.Sprint("acme/r", i))
	}
	w.GitHub.Install("acme")
	time.Sleep(2 * time.Second) // A look within moments of a push is taken again.
	w.sweep(0)
	w.program("git", fmt.Sprintf(`#!/bin/sh
case "$*" in *ls-remote*http://*)
	mkdir '%[1]s/lost-'"$(echo "$*" | cksum | tr -d ' ')" 2>/dev/null && exit 128
esac
PATH=${PATH#*:} exec git "$@"
`, w.Dir))
	gittest.Same(t, "current", w.sweep(0).Buckets[night.Current], n)
}
