package app

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"secrev/app/env"
	"secrev/app/watch"
	"secrev/scan/model"
	"secrev/scan/model/providers"
)

// LoadTier2 reads the settings of review by models. Without SECREV_MODEL it is
// off, and no provider is made.
func LoadTier2(get env.Lookup) (t watch.Tier2, err error) {
	dollars := func(name, fallback string) model.Money {
		amount, bad := Dollars(name, cmp.Or(get(name), fallback))
		err = cmp.Or(err, bad)
		return amount
	}
	count := func(name, fallback string, least int) int {
		value := cmp.Or(get(name), fallback)
		n, bad := strconv.ParseInt(value, 10, 16)
		if (bad != nil || int(n) < least) && err == nil {
			err = fmt.Errorf("%s: %q is not a whole number of at least %d", name, value, least)
		}
		return int(n)
	}
	t.Limits.Total, t.Limits.PerTarget = dollars("TOTAL_BUDGET_USD", "120"), dollars("PER_TARGET_BUDGET_USD", "12")
	t.Rotation.MostPerNight, t.Rotation.Cycle, t.Floor = count("MAX_AGENTIC_PER_NIGHT", "0", 0), count("MAX_CYCLE_NIGHTS", "7", 1), count("CANARY_FLOOR", "10", 0)
	if err != nil {
		return t, err
	}
	delay := cmp.Or(get("SECREV_REVIEW_DELAY"), "2m")
	if t.Delay, err = time.ParseDuration(delay); err != nil || t.Delay < 0 {
		return t, fmt.Errorf("SECREV_REVIEW_DELAY: %q is not a time; write it as 2m", delay)
	}
	if t.Audit, err = loadAudit(get); err != nil || get("SECREV_MODEL") == "" {
		return t, err
	}
	provider := func(setting, name string) (p model.Provider) {
		if err == nil {
			if p, err = providers.New(name, get); err != nil {
				err = fmt.Errorf("%s: %w", setting, err)
			}
		}
		return p
	}
	verifier := cmp.Or(get("SECREV_VERIFIER_MODEL"), get("SECREV_MODEL"))
	t.Detector, t.Verifier = provider("SECREV_MODEL", get("SECREV_MODEL")), provider("SECREV_VERIFIER_MODEL", verifier)
	cross, bad := strconv.ParseBool(cmp.Or(get("ENABLE_XMODEL_HOOK"), "0"))
	switch second := get("SECREV_XMODEL"); {
	case err != nil:
	case bad != nil:
		err = errors.New("ENABLE_XMODEL_HOOK: it is neither 1 nor 0")
	case cross && (second == "" || providers.Family(second) == providers.Family(verifier)):
		err = errors.New("SECREV_XMODEL: with ENABLE_XMODEL_HOOK it must name a model of another family than the verifier's")
	case cross:
		t.Second = provider("SECREV_XMODEL", second)
	}
	return t, err
}

// Dollars reads the value of a setting or flag as an amount.
func Dollars(name, value string) (model.Money, error) {
	amount, err := strconv.ParseFloat(strings.TrimPrefix(value, "$"), 64)
	if err != nil || !(0 <= amount && amount <= 1e9) { // The negation also refuses NaN.
		return 0, fmt.Errorf("%s: %q is not an amount of dollars; write it as 120 or 0.50", name, value)
	}
	return model.Money(amount * float64(model.USD)), nil
}
