package night

import (
	"fmt"
	"strings"

	"secrev/decide"
	"secrev/scan/deep"
	"secrev/scan/model"
)

// Off is what status and reports say while no model is set.
const Off = "tier 2 is off: no model reviews the code until SECREV_MODEL names one"

// Reviews are a night's part in review by models.
type Reviews struct {
	Models []string          `json:"models"`
	Canary deep.CanaryReport `json:"canary"`
	// Repositories are in the rotation. Reviewed had a turn tonight, and Passed
	// have been reviewed whole as they now are.
	Repositories int `json:"repositories"`
	Reviewed     int `json:"reviewed"`
	Passed       int `json:"passed"`
	// Overdue has a line for each that has had no full pass in Cycle nights, and
	// Needed the settings that would mend that.
	Cycle   int      `json:"cycle"`
	Overdue []string `json:"overdue"`
	Needed  []string `json:"needed"`
	// Spent is what the UTC day has cost so far.
	Spent model.Money `json:"spent_micro_usd"`
}

func (r *Reviews) line() string {
	if r == nil {
		return "tier2 off"
	}
	return fmt.Sprintf("tier2 repositories=%d reviewed=%d passed=%d overdue=%d canary=%d/%d spent=%s",
		r.Repositories, r.Reviewed, r.Passed, len(r.Overdue), r.Canary.Matched, r.Canary.Planted, r.Spent)
}

// ModelCanaryLine gives the models' score.
func ModelCanaryLine(c deep.CanaryReport) string {
	return fmt.Sprintf("model     planted=%d matched=%d floor=%d recall=%.2f precision=%.2f cost=%s", c.Planted, c.Matched, c.Floor, c.Recall, c.Precision, c.Cost)
}

func (r *Reviews) alarms() (alarms []Alarm) {
	if r == nil {
		return nil
	}
	if len(r.Canary.Faults) > 0 {
		alarms = append(alarms, Alarm{Complacency, "model-canary", "the model missed what was planted for it", r.Canary.Faults,
			"Its silence on your code means little. Run secrevd canary with another SECREV_MODEL, and compare."})
	}
	if len(r.Overdue) > 0 {
		next := "The budget looks large enough. See secrevd status for a gap that keeps a pass from being full, or raise SECREV_NIGHT_LIMIT."
		if len(r.Needed) > 0 {
			next = "By our estimate these settings would catch up in " + decide.Plural(r.Cycle, "night") + ": " + strings.Join(r.Needed, " ")
		}
		alarms = append(alarms, Alarm{Coverage, "cycle",
			fmt.Sprintf("%s without a full deep review in %s", decide.Plural(len(r.Overdue), "repository"), decide.Plural(r.Cycle, "night")), r.Overdue, next})
	}
	return alarms
}
