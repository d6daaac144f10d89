package watch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"secrev/app/store"
)

// setup sums up what decides a verdict or the population, and then names the
// essentials. Workers that differ in it undo each other's work.
func (w *Watcher) setup(gitHub bool) string {
	targets := make([]int64, len(w.Targets))
	for i, target := range w.Targets {
		targets[i] = targetID(target)
	}
	slices.Sort(targets)
	sum := sha256.Sum256(fmt.Append(nil, w.tracks.history.rules(), w.tracks.tips.rules(), w.Tier2.Names(), targets, gitHub))
	return fmt.Sprintf("%.8x %s", sum, strings.Join(w.essentials(), " "))
}

// essentials names those settings of this worker that, if one has them, all must:
// one without Slack would put its share of the alarms in its log, and one without
// models would drop the reviews that are owed, and the rotation.
func (w *Watcher) essentials() (names []string) {
	if w.HasSlack {
		names = append(names, "SLACK_*")
	}
	if w.Tier2.On() {
		names = append(names, "SECREV_MODEL")
	}
	return names
}

// refuseToLack returns an error if a living worker has an essential that this one has not.
func (w *Watcher) refuseToLack(ctx context.Context) error {
	lacked := func(p store.Process) []string {
		_, theirs, _ := strings.Cut(p.Setup, " ")
		return slices.DeleteFunc(strings.Fields(theirs), func(name string) bool { return slices.Contains(w.essentials(), name) })
	}
	other, found, err := w.Queue.Living(ctx, func(p store.Process) bool { return len(lacked(p)) > 0 })
	if found {
		return fmt.Errorf("%s: the worker on %s has this set, and this one has not; give it the same, or to go without, stop every worker first",
			strings.Join(lacked(other), ", "), other.Host)
	}
	return err
}
