package watch

import (
	"context"
	"slices"

	"secrev/app/store"
	"secrev/decide"
)

// needsPerson reports whether a judged finding is worth an alarm. No
// suppression silences an opt-out, or one push could hide both.
func needsPerson(f decide.Finding) bool { return f.Blocking || f.OpenGap() || f.Kind == decide.OptOut }

// fromPolicy reports whether a finding is about the policy in force, and so
// lasts exactly as long as that does.
func fromPolicy(f decide.Finding) bool { return f.Kind == decide.OptOut || f.Rule == decide.RulePolicy }

// policyFindings returns a policy's opt-outs, and its gap if it is broken.
func policyFindings(policy decide.Policy) []decide.Finding {
	return decide.Merge(slices.Concat(policy.OptOuts(), policy.Gaps()))
}

// mayMend reports whether f is a gap that another try could close. The same
// rules give the same answer for an item that is oversize or unparsed.
func mayMend(f decide.Finding) bool {
	return f.Kind == decide.Gap && !fromPolicy(f) && f.Rule != string(decide.Oversize) && f.Rule != string(decide.Unparsed)
}

// policyOf returns the policy at a mark, with the operator's entries.
func policyOf(tx records, key store.Key) decide.Policy {
	return withOperator(tx.Mark(key).Policy, tx.Suppressions(key.Repo))
}

// restless returns a track's serious findings, judged under today's policy, without
// the secrets and flaws that have been, or are about to be, told.
func (t tracks) restless(tx *store.Tx, key store.Key) []store.Finding {
	return t.review(tx, key, tx.RestlessFindings(key.Repo))
}

// lapsed returns the findings that need a person, and that no message has or will tell of.
func (t tracks) lapsed(tx *store.Tx, key store.Key) []store.Finding {
	return slices.DeleteFunc(t.restless(tx, key), func(f store.Finding) bool { return f.Told != store.Untold || !needsPerson(f.Finding) })
}

func (t tracks) review(tx records, key store.Key, stored []store.Finding) []store.Finding {
	byID := map[string]store.Finding{}
	var findings []decide.Finding
	for _, f := range stored {
		if t.owner(f.Finding) == key.Scanner {
			f.Preexisting = f.Told == store.Inherited
			byID[f.ID], findings = f, append(findings, f.Finding)
		}
	}
	if len(findings) == 0 {
		return nil
	}
	var open []store.Finding
	for _, judged := range policyOf(tx, key).Review(findings, tx.Time()) {
		f := byID[judged.ID]
		f.Finding = judged
		open = append(open, f)
	}
	return open
}

// mostPlaces bounds a stored finding.
const mostPlaces = 200

// save stores a result's coverage and what it introduced, and returns the
// findings that need a person and have not alarmed. What was there before is
// the backlog's to find. tips are those of the scan.
func save(tx *store.Tx, key store.Key, result decide.Result, tips []string) []store.Finding {
	saveCoverage(tx, key, result.Coverage)
	var news []store.Finding
	for _, f := range result.Findings {
		if f.Preexisting || fromPolicy(f) {
			continue
		}
		if stored := put(tx, key.Repo, f, tips); needsPerson(f) && stored.Told != store.Alarmed {
			stored.Finding = f
			news = append(news, stored)
		}
	}
	return news
}

// saveListed stores the secrets that are only listed, and returns a result without them.
// They are most of a history's findings and change no verdict, so they go a few at a time,
// and no webhook waits for them all. The commit of the rest takes them to the disk.
func (w *Watcher) saveListed(ctx context.Context, repo int64, result decide.Result) (decide.Result, error) {
	const atATime = 8
	var listed, rest []decide.Finding
	for _, f := range result.Findings {
		if f.Kind == decide.Secret && !f.Severity.Serious() && !f.Preexisting {
			listed = append(listed, f)
		} else {
			rest = append(rest, f)
		}
	}
	result.Findings = rest
	for few := range slices.Chunk(listed, atATime) {
		if err := w.Store.Do(store.Unsynced(ctx), func(tx *store.Tx) {
			for _, f := range few {
				put(tx, repo, f, nil)
			}
		}); err != nil {
			return result, err
		}
	}
	return result, nil
}

// saveCoverage keeps, for each scanner, its last scan that had anything to read.
func saveCoverage(tx *store.Tx, key store.Key, coverage []decide.Coverage) {
	last, _ := tx.Scan(key)
	coverage = slices.Clone(coverage)
	for i, c := range coverage {
		if j := slices.IndexFunc(last.Coverage, func(old decide.Coverage) bool { return old.Scanner == c.Scanner }); j >= 0 && c.Expected == 0 {
			coverage[i] = last.Coverage[j]
		}
	}
	tx.PutScan(key, store.Scan{Coverage: coverage})
}

// put adds a sighting to what is known of a finding, and returns it as stored.
func put(tx *store.Tx, repo int64, f decide.Finding, tips []string) store.Finding {
	stored, known := tx.Finding(repo, f.ID)
	if known {
		// JSON has replaced each stored byte that was not UTF-8, as this does.
		f.Places = slices.Clone(f.Places)
		for i, at := range f.Places {
			f.Places[i].Path, f.Places[i].Excerpt = string([]rune(at.Path)), string([]rune(at.Excerpt))
		}
		copies := max(f.Copies, stored.Copies)
		f = decide.Merge([]decide.Finding{stored.Finding, f})[0]
		f.Copies = copies
	} else {
		stored = store.Finding{Repo: repo, Told: store.Untold, FoundAt: tx.Now}
	}
	f.Places = f.Places[:min(len(f.Places), mostPlaces)]
	stored.Finding = f
	if mayMend(f) && f.Rule != decide.RuleLostCommit && f.Rule != decide.RuleShallow { // Each of these is one commit.
		stored.Tips = distinct(stored.Tips, tips)
	}
	tx.PutFinding(stored)
	return stored
}

// savePolicy makes the stored opt-outs and policy gap those of a policy, and
// returns the ones that are new.
func savePolicy(tx *store.Tx, repo int64, policy decide.Policy, commit string) []store.Finding {
	current := policyFindings(policy)
	for _, old := range tx.RestlessFindings(repo) {
		if i := slices.IndexFunc(current, func(f decide.Finding) bool { return f.ID == old.ID }); i >= 0 {
			current = slices.Delete(current, i, i+1)
		} else if fromPolicy(old.Finding) {
			tx.CloseFinding(old)
		}
	}
	news := make([]store.Finding, len(current))
	for i, f := range current {
		f.Places[0].Commit = commit
		news[i] = put(tx, repo, f, nil)
	}
	return news
}
