package app

import (
	"cmp"
	"fmt"
	"time"

	"secrev/app/env"
	"secrev/app/watch"
	"secrev/scan/audit"
)

func loadAudit(get env.Lookup) (c watch.AuditConfig, err error) {
	c.Approver, c.Private = get("SECREV_APPROVER"), credentialFiles(get)
	if c.Cap, err = Dollars("AUDIT_BUDGET_USD", cmp.Or(get("AUDIT_BUDGET_USD"), "20")); err != nil {
		return c, err
	}
	limit := cmp.Or(get("SECREV_AUDIT_STEP_LIMIT"), "30m")
	if c.StepLimit, err = time.ParseDuration(limit); err != nil || c.StepLimit < time.Second {
		return c, fmt.Errorf("SECREV_AUDIT_STEP_LIMIT: %q is not a time of at least a second; write it as 30m", limit)
	}
	if c.Sensitive, err = audit.ParseSensitive(get("SECREV_SENSITIVE_PATHS")); err != nil {
		return c, fmt.Errorf("SECREV_SENSITIVE_PATHS: %w; write it as core/ledger,**/*.proto", err)
	}
	c.PublicURL, err = address(get, "SECREV_PUBLIC_URL", "")
	return c, err
}
