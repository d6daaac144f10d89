package deep

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"secrev/decide"
	"secrev/scan/proof"
)

// LeadsKey is where an account keeps its target's leads. It must never be forgotten.
const LeadsKey = "leads"

const (
	// maxLeads bounds a target's leads. Those never confirmed go first, then those longest unseen.
	maxLeads = 2000
	// maxProven is the number of versions of its code for which a lead is known to be confirmed.
	maxProven = 16
)

// A lead is a candidate that some review left unrebutted. Leads belong to a
// target, whatever the branch, model or prompt. No review removes one, since
// another branch may still have its code.
type lead struct {
	Key string `json:"key"`
	// Owner is the file whose review last had it, which it need not cite.
	Owner string `json:"owner"`
	// Claims starts with the proof, once there is one.
	Claims []proof.Claim `json:"claims"`
	// Proven has the surroundings of each version in which it was confirmed.
	Proven []string `json:"proven,omitempty"`
	// Anchor quotes the sink, and Guard the last rebuttal's guard, with their neighbouring lines.
	Anchor proof.Citation `json:"anchor"`
	Guard  proof.Citation `json:"guard,omitzero"`
}

func (l lead) proven() bool { return len(l.Proven) > 0 }

func (j *job) leads(ctx context.Context) (leads []lead, err error) {
	kept, err := j.Account.Recall(ctx, LeadsKey)
	if data, found := kept[LeadsKey]; found && err == nil {
		err = json.Unmarshal(data, &leads)
	}
	if err != nil {
		return nil, fmt.Errorf("earlier findings cannot be read: %w", err)
	}
	return leads, nil
}

// filing keeps a push's review and the rotation from overwriting each other's leads.
var filing sync.Mutex

// file adds what the job has found to the target's leads, or fails the units that hold it.
func (j *job) file(ctx context.Context) {
	units := slices.DeleteFunc(slices.Clone(j.units), func(u *unit) bool { return len(u.candidates) == 0 })
	if len(units) > 0 {
		err := j.keepLeads(ctx, units)
		for _, u := range units {
			u.fail(err)
		}
	}
}

func (j *job) keepLeads(ctx context.Context, units []*unit) error {
	filing.Lock()
	defer filing.Unlock()
	leads, err := j.leads(ctx)
	if err != nil {
		return err
	}
	code := j.tree.Code()
	for _, u := range units {
		for _, c := range u.candidates {
			l := lead{Key: c.Key}
			if c.lead != nil {
				l.Key = c.lead.Key
			}
			if i := slices.IndexFunc(leads, func(other lead) bool { return other.Key == l.Key }); i >= 0 {
				l = leads[i]
				leads = slices.Delete(leads, i, i+1)
			}
			l.Owner = u.Name
			if j.update(ctx, code, &l, c); l.Anchor.Path != "" {
				leads = slices.Insert(leads, 0, l)
			}
		}
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return decide.TrueFirst(a.proven(), b.proven()) })
	data, err := json.Marshal(leads[:min(len(leads), maxLeads)])
	if err == nil {
		err = j.Account.Keep(ctx, map[string][]byte{LeadsKey: data})
	}
	if err != nil {
		return fmt.Errorf("the findings cannot be remembered: %w", err)
	}
	return nil
}

// update notes in a lead what became of its candidate. Only a proof replaces a proof.
func (j *job) update(ctx context.Context, code *proof.Code, l *lead, c *candidate) {
	switch v := j.standing(ctx, c); {
	case v.Finding.Status == decide.Rebutted:
		l.Guard = j.widen(ctx, code, v.Claim.Guard)
		return
	case v.Finding.Status == decide.Confirmed:
		l.Claims = slices.Concat([]proof.Claim{v.Claim}, c.Claims[1:])
		if here := j.surroundings(v.Route); !slices.Contains(l.Proven, here) {
			l.Proven = slices.Insert(l.Proven[:min(len(l.Proven), maxProven-1)], 0, here)
		}
		if _, found := code.Find(ctx, l.Guard); found {
			l.Guard = proof.Citation{} // It has turned out to be none.
		}
	case l.proven():
		return
	default:
		l.Claims = c.Claims
	}
	l.Anchor = j.widen(ctx, code, l.Claims[0].Sink)
}

// widen quotes cited code with the line on either side, which tells it from most
// of its copies. It returns the zero Citation if the code is not there.
func (j *job) widen(ctx context.Context, code *proof.Code, cited proof.Citation) proof.Citation {
	at, found := code.Find(ctx, cited)
	if !found {
		return proof.Citation{}
	}
	wide := proof.Citation{Path: at.Path, Line: float64(at.Line), Quote: j.around(at, 1, 1)}
	start, _ := code.Find(ctx, wide)
	wide.Line = float64(start.Line)
	return wide
}

// surroundings stands for a route's code, and the lines above it that could guard it.
func (j *job) surroundings(route []proof.Span) string {
	var words [][]string
	for _, s := range route {
		words = append(words, strings.Fields(j.around(s, guardReach, 0)))
	}
	return keyOf("code", words)
}

func (j *job) around(s proof.Span, above, below int) string {
	lines := j.tree.Named(s.Path).Lines()
	return strings.Join(lines[max(s.Line-1-above, 0):min(s.End+below, len(lines))], "\n")
}
