package watch

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/deep"
)

// A track is the scanners that share one mark in each repository, and so one
// job and one message for a push.
type track struct {
	name     string
	scanners []scan.Scanner
}

const tipsName = "tips"

// tracks splits the scanners in two, so that a secret's alarm waits for no other.
type tracks struct {
	// history reads every commit. It moves first, and keeps the policy, even if it has no scanner.
	history track
	// tips follows it, and compares each ref that has moved with its base.
	tips track
	// deep does the same with models, some time later, if reviewing is set.
	deep      track
	reviewing bool
}

func tracksOf(scanners []scan.Scanner, reviewing bool) tracks {
	t := tracks{history: track{name: decide.Gate}, tips: track{name: tipsName}, deep: track{name: deep.Scanner}, reviewing: reviewing}
	for _, s := range scanners {
		if scan.ReadsHistory(s) {
			t.history = track{s.Name(), []scan.Scanner{s}}
		} else {
			t.tips.scanners = append(t.tips.scanners, s)
		}
	}
	return t
}

// running returns the tracks that have scanners.
func (t tracks) running() []track {
	return slices.DeleteFunc([]track{t.history, t.tips}, track.idle)
}

// in returns the tracks that run in a repository.
func (t tracks) in(repo store.Repo) []track {
	return slices.DeleteFunc(t.running(), func(track track) bool { return track.name == tipsName && !t.follow(repo) })
}

// follow reports whether the tips track runs in a repository. Nobody can mend an
// archived one, so only its secrets matter.
func (t tracks) follow(repo store.Repo) bool { return !t.tips.idle() && !repo.Archived }

// reviews is follow for the deep track.
func (t tracks) reviews(repo store.Repo) bool { return t.reviewing && !repo.Archived }

// rules returns those of the history and tips tracks, by their names.
func (t tracks) rules() map[string]string {
	return map[string]string{t.history.name: t.history.rules(), tipsName: t.tips.rules()}
}

func (t track) idle() bool { return len(t.scanners) == 0 }

func (t track) key(repo int64) store.Key { return store.Key{Repo: repo, Scanner: t.name} }

// rules changes whenever the same content could give another result.
func (t track) rules() string {
	if len(t.scanners) == 1 && t.name == t.scanners[0].Name() {
		return t.scanners[0].Version()
	}
	sum := sha256.New()
	for _, s := range t.scanners {
		fmt.Fprintf(sum, "%q %q\n", s.Name(), s.Version())
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// owner returns the name of the one track that answers for a finding, or "" if
// its scanners are all switched off. A secret is always the history track's,
// whoever saw it, so that it stays open where tips are no longer read.
func (t tracks) owner(f decide.Finding) string {
	saw := func(name string) bool { return slices.Contains(f.Scanners, name) }
	switch {
	case f.Kind == decide.Secret || saw(t.history.name) || saw(decide.Gate):
		return t.history.name
	case slices.ContainsFunc(scan.Names(t.tips.scanners), saw):
		return t.tips.name
	case t.reviewing && saw(t.deep.name):
		return t.deep.name
	}
	return ""
}
