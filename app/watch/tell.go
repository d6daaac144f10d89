package watch

import (
	"cmp"
	"slices"

	"secrev/app/alarm"
	"secrev/app/store"
	"secrev/decide"
)

// tell marks findings as alarmed, and returns them as a message's entries.
func tell(tx *store.Tx, repo store.Repo, findings []store.Finding) []alarm.Entry {
	entries := make([]alarm.Entry, len(findings))
	for i, f := range findings {
		tx.SetTold(repo.ID, f.ID, store.Alarmed)
		entries[i] = alarm.Entry{Finding: f.Finding, Repo: repo, Since: f.FoundAt}
	}
	return entries
}

// tellPush stores what an advance found, and gives it one alarm if it needs any.
func (w *Watcher) tellPush(tx *store.Tx, a advance, origins map[string]origin) {
	var news []store.Finding
	tx.NoteFileSuppressions(a.repo.ID, a.to.Policy, tx.Pusher(a.repo.ID, a.to.Default, a.to.Tip()))
	tx.Pushers = map[string]string{}
	for _, f := range policyFindings(a.to.Policy) {
		tx.Pushers[f.ID] = origins[a.to.Tip()].pusher
	}
	if a.result != nil {
		for _, f := range a.result.Findings {
			tx.Pushers[f.ID] = cmp.Or(tx.Pushers[f.ID], origins[f.First().Commit].pusher)
		}
		news = slices.DeleteFunc(save(tx, a.key, *a.result, a.want), func(f store.Finding) bool { return a.inherited.claim(tx, f, false) })
	}
	before := policyFindings(a.policy)
	for _, f := range savePolicy(tx, a.repo.ID, a.to.Policy, a.refs[a.repo.DefaultBranch]) {
		if a.from.Version == 0 && slices.ContainsFunc(before, func(old decide.Finding) bool { return old.ID == f.ID }) {
			tx.SetTold(a.repo.ID, f.ID, store.ToDigest) // It was there at the first scan.
		} else {
			news = append(news, f)
		}
	}
	entries := tell(tx, a.repo, news)
	for i, e := range entries {
		o := origins[e.First().Commit]
		entries[i].Ref, entries[i].Pusher, entries[i].Gone = o.ref, o.pusher, o.gone
	}
	line := ""
	if a.result != nil {
		line = pushLine(*a.result)
	}
	w.announce(tx, a.repo, a.key, entries, a.policy, a.to.Policy, line)
}

// pushLine is the verdict of a push that alarms.
func pushLine(result decide.Result) string {
	if result.Verdict.ExitCode() == 0 {
		return "Under the policy from before it: " + result.Line()
	}
	return result.Line()
}

// announce posts one message for what a push brought to a track and what lapsed
// with it, given the policies before and after it, and its verdict if it has one.
func (w *Watcher) announce(tx *store.Tx, repo store.Repo, key store.Key, entries []alarm.Entry, before, after decide.Policy, line string) {
	lapsed := tell(tx, repo, w.tracks.lapsed(tx, key))
	for i, e := range entries {
		for _, s := range after.Suppressions {
			if s.ID == e.ID && !slices.Contains(before.Suppressions, s) {
				entries[i].Proposed = s.Justification
			}
		}
	}
	// A push that a webhook told of is none of the night's business.
	if len(entries) > 0 && w.holding(tx) && (w.Night.Alone || tx.Mark(w.tracks.history.key(repo.ID)).Unhinted) {
		hold(tx, "It came with a push that no webhook told of.", entries)
	} else if len(entries) > 0 {
		w.Courier.Post(tx, alarm.Push(repo, entries, lapsed, cmp.Or(line, "Last scan: "+w.denominator(tx, repo.ID))))
		lapsed = nil
	}
	w.planDetails(tx, repo.ID, entries)
	if len(lapsed) > 0 {
		w.post(tx, alarm.Lapsed(repo, lapsed, w.denominator(tx, repo.ID)), "It is no longer suppressed or excluded.", lapsed)
	}
	w.tracks.rearm(tx, key)
}

// rearm lets a finding that has alarmed alarm once more, if it is suppressed
// only until a date: whoever gave the date meant to hear of it again.
func (t tracks) rearm(tx *store.Tx, key store.Key) {
	var dated []store.Finding
	for _, s := range policyOf(tx, key).Suppressions {
		if s.Expires == "" {
			continue
		}
		if f, found := tx.Finding(key.Repo, s.ID); found && f.Told == store.Alarmed && f.Kind != decide.OptOut {
			dated = append(dated, f)
		}
	}
	for _, f := range t.review(tx, key, dated) {
		if f.Suppression != nil {
			tx.SetTold(key.Repo, f.ID, store.Untold)
		}
	}
}

func (w *Watcher) tellMadePublic(tx *store.Tx, repo store.Repo) {
	secrets := slices.DeleteFunc(w.tracks.standing(tx, repo).Open, func(f store.Finding) bool { return !f.Blocking || f.Kind != decide.Secret })
	if len(secrets) > 0 {
		entries := tell(tx, repo, secrets)
		w.post(tx, alarm.MadePublic(repo, entries, w.denominator(tx, repo.ID)), "The repository was made public.", entries)
	}
}

// denominator returns the numbers of each scanner's last scan.
func (w *Watcher) denominator(tx *store.Tx, repo int64) string {
	var coverage []decide.Coverage
	for _, t := range w.tracks.running() {
		last, _ := tx.Scan(t.key(repo))
		coverage = append(coverage, last.Coverage...)
	}
	return decide.Denominator(coverage)
}
