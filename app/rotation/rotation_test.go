package rotation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"secrev/internal/gittest"
	"secrev/scan/model"
)

// An organisation changes by day, and is reviewed by night with the money that it has.
type organisation struct {
	Rules
	total, perTarget model.Money
	repos            []Repo
	// owed is the cost of each one's unreviewed code, and sizes that of all of it.
	owed, sizes map[int64]model.Money
	pointer     int64
	now         time.Time
	random      *rand.Rand
	nextID      int64
}

func newOrganisation(n int, rules Rules, total, perTarget model.Money) *organisation {
	o := &organisation{Rules: rules, total: total * model.USD, perTarget: perTarget * model.USD, owed: map[int64]model.Money{}, sizes: map[int64]model.Money{},
		now: time.Date(2027, 1, 1, 2, 0, 0, 0, time.UTC), random: rand.New(rand.NewPCG(1, 2))}
	for range n {
		o.add()
	}
	return o
}

// add makes a repository that costs about a dollar, or one time in fifty $25.
func (o *organisation) add() {
	o.nextID += 1 + o.random.Int64N(9)
	size := model.Money(o.random.Int64N(int64(2*model.USD))) + 1
	if o.random.IntN(50) == 0 {
		size = 25 * model.USD
	}
	o.repos, o.owed[o.nextID], o.sizes[o.nextID] = append(o.repos, Repo{ID: o.nextID, State: "new"}), size, size
}

// day changes a tenth of one repository in five, adds one and removes one.
func (o *organisation) day() {
	o.now = o.now.Add(24 * time.Hour)
	slices.SortFunc(o.repos, func(a, b Repo) int { return int(a.ID - b.ID) })
	for i, repo := range o.repos {
		if o.random.IntN(5) == 0 {
			o.repos[i].State, o.owed[repo.ID] = o.now.String(), min(o.owed[repo.ID]+o.sizes[repo.ID]/10+1, o.sizes[repo.ID])
		}
	}
	gone := o.random.IntN(len(o.repos))
	o.repos = slices.Delete(o.repos, gone, gone+1)
	o.add()
}

// night returns the ids that were reviewed, in order.
func (o *organisation) night() (reviewed []int64) {
	left := o.total
	o.pointer = o.Night(o.now, o.pointer, o.repos, func(r Repo) Outcome {
		paid := min(o.owed[r.ID], o.perTarget, left)
		reviewed, left, o.owed[r.ID] = append(reviewed, r.ID), left-paid, o.owed[r.ID]-paid
		return Outcome{Full: o.owed[r.ID] == 0, Left: o.owed[r.ID], Last: left == 0}
	}, func(Repo, int64) {})
	return reviewed
}

// simulate runs 90 nights, holds each alarm against its own count of nights, and returns the nights that alarmed.
func (o *organisation) simulate(t *testing.T) (alarmed int) {
	waited := map[int64]int{}
	for night := range 90 {
		if reviewed := o.night(); o.MostPerNight > 0 && len(reviewed) > o.MostPerNight {
			t.Fatalf("night %d reviewed %d repositories", night, len(reviewed))
		}
		alarm := false
		for _, repo := range o.repos {
			if waited[repo.ID]++; o.owed[repo.ID] == 0 {
				waited[repo.ID] = 0
			}
			overdue := o.Overdue(o.now, repo.Turn)
			if alarm = alarm || overdue; overdue != (waited[repo.ID] >= o.Cycle) {
				t.Fatalf("night %d: repository %d has waited %d nights, and overdue is %t", night, repo.ID, waited[repo.ID], overdue)
			}
		}
		if alarm {
			alarmed++
		}
		o.day()
	}
	return alarmed
}

func TestNinetyNightsKeepTheCycleOrAlarm(t *testing.T) {
	for name, c := range map[string]struct {
		most             int
		total, perTarget model.Money
		alarms           bool
	}{
		"enough money":                 {0, 200, 12, false},
		"enough money and places":      {110, 200, 12, false},
		"too little money":             {0, 10, 12, true},
		"too little for the large":     {0, 200, 1, true},
		"too few places for the cycle": {20, 200, 12, true},
	} {
		t.Run(name, func(t *testing.T) {
			nights := newOrganisation(500, Rules{c.most, 7}, c.total, c.perTarget).simulate(t)
			gittest.Same(t, fmt.Sprint("alarms on ", nights, " nights"), nights > 0, c.alarms)
		})
	}
}

func TestWhatTheAlarmAsksForGivesEveryRepositoryAPass(t *testing.T) {
	o := newOrganisation(500, Rules{Cycle: 7}, 0, 0)
	var costs []model.Money
	for _, cost := range o.owed {
		costs = append(costs, cost)
	}
	need := o.Need(costs, 0, 80)
	o.total, o.perTarget = need.Total, need.PerTarget
	// A large one that the pointer reaches last needs a cycle of its own.
	for range 2 * o.Cycle {
		o.night()
		o.now = o.now.Add(24 * time.Hour)
	}
	gittest.Same(t, "without a pass", len(slices.DeleteFunc(o.repos, func(r Repo) bool { return !r.PassedAt.IsZero() })), 0)
}

func TestOrderOfTurns(t *testing.T) {
	o := newOrganisation(0, Rules{MostPerNight: 2, Cycle: 7}, 100, 1)
	for id, cost := range map[int64]model.Money{-5: 1, 10: 3, 20: 1, 30: 1, 40: 1} {
		o.repos, o.owed[id] = append(o.repos, Repo{ID: id, State: "new"}), cost*model.USD
	}
	var nights [][]int64
	for range 5 {
		nights = append(nights, o.night())
	}
	gittest.Same(t, "the large one goes on where it stopped, and the finished are left alone", nights, "[[10 20] [10 30] [10 40] [-5] []]")
}

func TestOneThatNeverEndsLeavesTheOthersTheOnlyPlace(t *testing.T) {
	o := newOrganisation(0, Rules{MostPerNight: 1, Cycle: 7}, 100, 1)
	for id, cost := range map[int64]model.Money{10: 1000, 20: 1} {
		o.repos, o.owed[id] = append(o.repos, Repo{ID: id, State: "new"}), cost*model.USD
	}
	gittest.Same(t, "the turns", [][]int64{o.night(), o.night(), o.night()}, "[[10] [20] [10]]")
}
