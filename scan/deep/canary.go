package deep

import (
	"context"
	"fmt"
	"slices"

	"secrev/decide"
	"secrev/scan"
	"secrev/scan/canary"
	"secrev/scan/model"
)

// A CanaryReport says how models did on the canary's product.
type CanaryReport struct {
	Floor int `json:"floor"`
	// Matched counts the entries of the key that a confirmed critical or high finding
	// matches, one for each. It is 0 for models that confirm half of the safe
	// look-alikes too: they would match as many by confirming everything.
	Matched int `json:"matched"`
	// Planted counts the key's critical and high flaws in code.
	Planted int `json:"planted"`
	// Confirmed counts the confirmed critical and high findings, and FalseAlarms the look-alikes among their places.
	Confirmed   int `json:"confirmed"`
	FalseAlarms int `json:"false_alarms"`
	// Recall is Matched over Planted. Precision is the share of Confirmed that match any planted flaw.
	Recall    float64     `json:"recall"`
	Precision float64     `json:"precision"`
	Cost      model.Money `json:"cost"`
	// Faults has one sentence for each thing that is wrong. It is empty if and only if Matched reaches Floor.
	Faults []string `json:"faults"`
}

// Canary has the detector and the verifier review the canary's product, with no
// hints and no memory. The error is only the end of ctx.
func Canary(ctx context.Context, models Models, account Account, floor int) (CanaryReport, error) {
	models.Second = nil
	review := &Review{Models: models, Account: forgetful{account}}
	key, result, err := reviewCorpus(ctx, review)
	if ctx.Err() != nil {
		return CanaryReport{}, ctx.Err()
	}
	report := CanaryReport{Floor: floor, Cost: review.Usage().Cost, Faults: []string{}}
	causes := report.score(key, result.Findings)
	if report.Matched >= floor {
		return report, nil
	}
	who := models.Detector.Name()
	if verifier := models.Verifier.Name(); verifier != who {
		who += ", verified by " + verifier + ","
	}
	report.Faults = append([]string{fmt.Sprintf("%s is credited with %d of the %d planted flaws, and the floor is %d", who, report.Matched, report.Planted, floor)}, causes...)
	if err != nil {
		report.Faults = append(report.Faults, "the canary's repository could not be made: "+scan.Redact(err.Error()))
	}
	report.Faults = append(report.Faults, gapFaults(result.Findings)...)
	return report, nil
}

func reviewCorpus(ctx context.Context, review *Review) ([]canary.Entry, decide.Result, error) {
	corpus, err := canary.Unpack(ctx)
	if err != nil {
		return nil, decide.Result{}, err
	}
	defer corpus.Close()
	snapshot, err := corpus.Repo.Tree(ctx, corpus.Head)
	if err != nil {
		return corpus.Key, decide.Result{}, err
	}
	result, err := scan.Gate{Review: review}.Run(ctx, snapshot, decide.Policy{})
	return corpus.Key, result, err
}

// Planted reports whether an entry of the canary's key is one that models are scored on.
func Planted(e canary.Entry) bool {
	return !e.Safe && !e.Past && e.Severity.Serious() && e.Package.Package.Name == "" && !e.For("secrets")
}

// score fills in the counts, and returns a sentence if the matches are not credited.
func (r *CanaryReport) score(key []canary.Entry, findings []decide.Finding) (faults []string) {
	confirmed := slices.DeleteFunc(slices.Clone(findings), func(f decide.Finding) bool { return f.Status != decide.Confirmed || !f.Severity.Serious() })
	used, right, lookAlikes := map[string]bool{}, map[string]bool{}, 0
	for _, e := range key {
		credited := false
		for _, f := range confirmed {
			if !e.Matches(f) {
				continue
			}
			if !e.Safe {
				right[f.ID] = true
			}
			if Planted(e) && !credited && !used[f.ID] {
				credited, used[f.ID] = true, true
			}
		}
		switch {
		case Planted(e):
			r.Planted++
		case e.Safe:
			if lookAlikes++; slices.ContainsFunc(confirmed, e.Matches) {
				r.FalseAlarms++
			}
		}
	}
	r.Matched, r.Confirmed = len(used), len(confirmed)
	if r.FalseAlarms > 0 && 2*r.FalseAlarms >= lookAlikes {
		faults = append(faults, fmt.Sprintf("it confirmed %d of the %d safe look-alikes, so its %d matches show nothing", r.FalseAlarms, lookAlikes, r.Matched))
		r.Matched = 0
	}
	r.Recall, r.Precision = float64(r.Matched)/float64(max(r.Planted, 1)), float64(len(right))/float64(max(r.Confirmed, 1))
	return faults
}

// gapFaults has a sentence for each of the first causes of gaps.
func gapFaults(findings []decide.Finding) (faults []string) {
	const most = 3
	var causes []string
	files := map[string]int{}
	for _, f := range findings {
		if f.Kind == decide.Gap {
			if files[f.Note] == 0 {
				causes = append(causes, f.Note)
			}
			files[f.Note] += len(f.Places)
		}
	}
	for _, cause := range causes[:min(len(causes), most)] {
		faults = append(faults, fmt.Sprintf("the review of %d of its files failed: %s", files[cause], cause))
	}
	return faults
}

// forgetful is an account that pays, and neither recalls nor keeps.
type forgetful struct{ Account }

func (a forgetful) Settle(ctx context.Context, ticket int64, cost model.Money, _ string, _ []byte) error {
	return a.Account.Settle(ctx, ticket, cost, "", nil)
}

func (forgetful) Keep(context.Context, map[string][]byte) error { return nil }

func (forgetful) Recall(context.Context, ...string) (map[string][]byte, error) { return nil, nil }
