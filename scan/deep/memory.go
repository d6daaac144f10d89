package deep

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// A record is what is remembered of a file for which every pass has answered.
type record struct {
	Candidates []*candidate `json:"candidates"`
}

// recordForm changes when an older record can no longer be read.
const recordForm = 2

// recallAtOnce is the most keys that one query holds.
const recallAtOnce = 400

// digest stands for a file's text as models see it, and so says nothing of a secret.
func (j *job) digest(name string) string {
	if f := j.tree.Named(name); f != nil && f.Err == nil {
		return keyOf("text", f.Text)
	}
	return ""
}

// readKey is remembered for a path of which any version was read.
func (u *unit) readKey() string { return keyOf("read", u.Name) }

// recall gives each unit its record, less the verdicts whose cited files have changed, and its rank.
func (j *job) recall(ctx context.Context) error {
	var keys []string
	for _, u := range j.units {
		u.key = keyOf("file", u.Name, j.digest(u.Name), method(), j.Detector.Name(), j.Verifier.Name())
		keys = append(keys, u.key, u.readKey())
	}
	kept := map[string][]byte{}
	for some := range slices.Chunk(keys, recallAtOnce) {
		values, err := j.Account.Recall(ctx, some...)
		if err != nil {
			return fmt.Errorf("earlier reviews cannot be read: %w", err)
		}
		maps.Copy(kept, values)
	}
	for _, u := range j.units {
		var r record
		if u.detected = json.Unmarshal(kept[u.key], &r) == nil; !u.detected {
			u.rank = rankOf(u, kept[u.readKey()] != nil)
			continue
		}
		u.candidates = r.Candidates
		for _, c := range u.candidates {
			if c.Verdict != nil && !j.stands(c.Verdict) {
				c.Verdict = nil
			}
		}
	}
	return nil
}

func (j *job) stands(v *verdict) bool {
	for name, digest := range v.Cited {
		if j.digest(name) != digest {
			return false
		}
	}
	return true
}

// remember keeps the records of those units that are detected, in one step. If
// that fails they are still reviewed, and the next run has their saved answers.
func (j *job) remember(ctx context.Context, units ...*unit) {
	values := map[string][]byte{}
	for _, u := range units {
		if data, err := json.Marshal(record{u.candidates}); err == nil && u.detected {
			values[u.key], values[u.readKey()] = data, []byte("{}")
		}
	}
	if len(values) > 0 {
		_ = j.Account.Keep(context.WithoutCancel(ctx), values)
	}
}
