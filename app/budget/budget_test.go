package budget

import (
	"errors"
	"strings"
	"testing"
	"time"

	"secrev/app/store"
	"secrev/internal/gittest"
	"secrev/internal/pgtest"
	"secrev/scan/deep"
	"secrev/scan/model"
)

func newAccount(t *testing.T) Account {
	s, err := store.Create(t.Context(), pgtest.Where(t))
	gittest.Check(t, err)
	t.Cleanup(func() { gittest.Check(t, s.Close()) })
	return Account{Store: s, Limits: Limits{Total: 100 * model.USD, PerTarget: 50 * model.USD}, Target: "a", Purpose: Rotation}
}

// try reserves whole dollars, and returns the ceiling that refuses them, or "ok".
func try(t *testing.T, a Account, stage deep.Stage, dollars model.Money) string {
	_, err := a.Reserve(t.Context(), stage, "p/m", dollars*model.USD)
	if !errors.Is(err, deep.ErrBudget) {
		gittest.Check(t, err)
		return "ok"
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), deep.ErrBudget.Error()+": "), " is ")
	gittest.Same(t, name+" ends the day", errors.Is(err, ErrTotal), name == "TOTAL_BUDGET_USD")
	return name
}

func TestEachCeilingHolds(t *testing.T) {
	a := newAccount(t)
	b, push := a, a
	b.Target, push.Target, push.Purpose = "b", "c", Push
	for i, step := range []struct {
		Account
		stage   deep.Stage
		dollars model.Money
		want    string
	}{
		{a, deep.Detect, 41, "PER_TARGET_BUDGET_USD"}, {a, deep.Detect, 40, "ok"}, {a, deep.Detect, 1, "PER_TARGET_BUDGET_USD"},
		{a, deep.Verify, 10, "ok"}, {a, deep.Verify, 1, "PER_TARGET_BUDGET_USD"},
		{push, deep.Detect, 21, "the pushes' share of TOTAL_BUDGET_USD"}, {push, deep.Verify, 25, "ok"},
		{b, deep.Detect, 6, "TOTAL_BUDGET_USD"}, {b, deep.Recheck, 25, "ok"}, {b, deep.Verify, 1, "TOTAL_BUDGET_USD"},
		{b, deep.Detect, 0, "ok"},
	} {
		if got := try(t, step.Account, step.stage, step.dollars); got != step.want {
			t.Errorf("step %d: %s, want %s", i, got, step.want)
		}
	}
}

func TestOnlySettlingGivesMoneyBack(t *testing.T) {
	a := newAccount(t)
	ticket, err := a.Reserve(t.Context(), deep.Verify, "p/m", 50*model.USD)
	gittest.Check(t, err)
	gittest.Same(t, "unsettled", try(t, a, deep.Verify, 1), "PER_TARGET_BUDGET_USD")
	gittest.Check(t, a.Settle(t.Context(), ticket, 20*model.USD, "key", []byte("answer")))
	gittest.Check(t, a.Settle(t.Context(), ticket, 0, "", nil))
	gittest.Same(t, "settled", []string{try(t, a, deep.Verify, 31), try(t, a, deep.Verify, 30)}, "[PER_TARGET_BUDGET_USD ok]")

	kept, err := a.Recall(t.Context(), "key", "other")
	gittest.Check(t, err)
	gittest.Same(t, "kept", []any{len(kept), string(kept["key"])}, "[1 answer]")
	a.Target = "b"
	kept, err = a.Recall(t.Context(), "key")
	gittest.Same(t, "another target's", []any{len(kept), err}, "[0 <nil>]")
}

func TestEachUTCDayHasItsOwnMoney(t *testing.T) {
	a := newAccount(t)
	gittest.Check(t, a.Store.Do(t.Context(), func(tx *store.Tx) {
		tx.Now = tx.Now.AddDate(0, 0, -1)
		_, err := a.reserve(tx, deep.Verify, "p/m", 50*model.USD)
		gittest.Check(t, err)
	}))
	gittest.Same(t, "today", try(t, a, deep.Verify, 50), "ok")
}

func TestNothingIsReservedAfterTheDeadline(t *testing.T) {
	a := newAccount(t)
	a.Until = time.Now().Add(time.Hour)
	gittest.Same(t, "before", try(t, a, deep.Verify, 0), "ok")
	a.Until = time.Now()
	gittest.Same(t, "after", try(t, a, deep.Verify, 0), "SECREV_NIGHT_LIMIT")
}

func TestLeadsOutlastAnswers(t *testing.T) {
	a := newAccount(t)
	gittest.Check(t, a.Keep(t.Context(), map[string][]byte{deep.LeadsKey: []byte("[]"), "answer": []byte("{}")}))
	gittest.Check(t, a.Store.Do(t.Context(), func(tx *store.Tx) {
		tx.Now = tx.Now.AddDate(1, 0, 0)
		tx.PruneReviews()
	}))
	kept, err := a.Recall(t.Context(), deep.LeadsKey, "answer")
	gittest.Check(t, err)
	gittest.Same(t, "leads, and all that is kept", []any{string(kept[deep.LeadsKey]), len(kept)}, "[[] 1]")
}
