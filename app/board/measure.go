package board

import (
	"context"

	"secrev/app/store"
	"secrev/decide"
	"secrev/scan/model"
)

// Measures count over every repository, and name none.
type Measures struct {
	store.Load
	Verdict decide.Verdict
	Repos   map[decide.Verdict]int
	// Behind counts the repositories with something still to be read, which a BLOCK would hide.
	Behind   int
	Findings map[Class]int
	Spent    model.Money
}

// A Class has the findings of one kind in one of States.
type Class struct {
	Kind  decide.Kind
	State State
}

// Measure reads the Measures. It shares its work with the pages.
func (b *Board) Measure(ctx context.Context) (Measures, error) {
	s, err := b.snapshot(ctx)
	if err != nil {
		return Measures{}, err
	}
	m := Measures{Verdict: s.status.Verdict, Repos: map[decide.Verdict]int{}, Findings: map[Class]int{}, Spent: s.status.Spent}
	for _, repo := range s.repos {
		if m.Repos[repo.Verdict]++; repo.Reach == Behind {
			m.Behind++
		}
		for _, list := range [][]store.Finding{repo.standing.Open, repo.standing.Minor} {
			for i := range list {
				m.Findings[Class{list[i].Kind, States[stateOf(&list[i])]}]++
			}
		}
	}
	err = b.Store.Read(ctx, func(tx *store.Tx) { m.Load = tx.Load() })
	return m, err
}
