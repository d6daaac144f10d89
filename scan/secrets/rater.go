package secrets

import (
	"secrev/scan/secrets/internal/match"
	"secrev/scan/secrets/internal/memo"
)

// A rater rates the values of one text.
type rater struct {
	*setting
	*judgements
}

// judgements remembers the slow ones, since each version of a file asks for
// nearly the same.
type judgements struct {
	roles   memo.Table[struct{}, role]
	ratings memo.Table[valueUse, rating]
	filters match.Filters
}

type valueUse struct {
	role     role
	expected bool
}

func (j *judgements) roleOf(name string) role {
	return j.roles.Get(struct{}{}, name, func() role { return roleOf(name) })
}

func (j *judgements) rateValue(value string, role role, expected bool) rating {
	return j.ratings.Get(valueUse{role, expected}, value, func() rating { return rateValue(value, role, expected) })
}
