package budget

import (
	"testing"

	"secrev/internal/gittest"
	"secrev/scan/model"
)

func TestAuditHasItsCapInPlaceOfATargetsCeiling(t *testing.T) {
	a := newAccount(t)
	a.Limits, a.Purpose, a.Cap = Limits{Total: 30 * model.USD, PerTarget: 12 * model.USD}, Audit, 20*model.USD
	b := a
	b.Target = "b"
	gittest.Same(t, "all of the cap", try(t, a, "reviewer", 20), "ok")
	gittest.Same(t, "past the cap", try(t, a, "reviewer", 1), "the audit's cap")
	gittest.Same(t, "past the day's total", try(t, b, "reviewer", 11), "TOTAL_BUDGET_USD")
	_, err := a.Store.DB().Exec(`UPDATE spend SET day = '2000-01-01'`)
	gittest.Check(t, err)
	gittest.Same(t, "the cap on another day", try(t, a, "reviewer", 1), "the audit's cap")
	gittest.Same(t, "the total on another day", try(t, b, "reviewer", 11), "ok")
}
