package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/pgtest"
	"secrev/internal/rig"
	"secrev/internal/standin"
	"secrev/scan"
)

const soakRepos, soakPushes, soakLeaks = 100, 2000, 200

// A storm is an organisation under faults. One goroutine drives it.
type storm struct {
	*world
	random *rand.Rand
	repos  []*standin.Repo
	// victims are the processes that get killed.
	victims []*rig.Rig
	store   *store.Store
	// failStore makes the database fail, and returns what mends it.
	failStore func() (mend func())

	pushes  int
	late    []parcel
	sending sync.WaitGroup
	// inDoubt has the index of the last message that Slack had taken at each kill.
	inDoubt map[int]bool
	count   map[string]int

	mu      sync.Mutex
	planted []*plant
}

// A plant is a leak that was pushed.
type plant struct {
	leak
	repo     *standin.Repo
	pushedAt time.Time
	// forced is set if no ref reaches it, and told once secrevd has accepted its webhook.
	forced, told bool
}

// A parcel is the webhooks of one push, and the leak in it if it has one.
type parcel struct {
	deliveries []standin.Delivery
	plant      *plant
}

func newStorm(t *testing.T) *storm {
	if os.Getenv("SECREV_SOAK") == "" {
		t.Skip("it takes minutes; run: make soak")
	}
	s := &storm{world: newWorld(t), random: rand.New(rand.NewPCG(8, 2000)), inDoubt: map[int]bool{}, count: map[string]int{}}
	s.Patience = 15 * time.Minute
	s.Slack.SetRate(1, 5)
	for i := range soakRepos {
		s.repos = append(s.repos, s.repo(fmt.Sprint("acme/r", i), standin.Files{"requirements.txt": "fine==1.0\n"}))
	}
	return s
}

func TestSoakOnSQLite(t *testing.T) {
	s := newStorm(t)
	s.Database, s.victims = "", []*rig.Rig{s.Rig}
	s.failStore = func() func() {
		// Writers wait 20 s for this lock, and then fail.
		lock, err := s.store.DB().Begin()
		s.Must(err)
		return func() {
			time.Sleep(22 * time.Second)
			s.Must(lock.Rollback())
		}
	}
	s.Start()
	s.blow()
}

func TestSoakOnPostgresWithThreeWorkers(t *testing.T) {
	s := newStorm(t)
	server := pgtest.Own(t)
	s.Database, s.Settings = server.URL, append(s.Settings, "SECREV_ROLE=web")
	s.failStore = func() func() {
		server.Crash()
		return func() {
			time.Sleep(22 * time.Second) // Longer than a worker waits for a silent one.
			s.Must(server.Start())
		}
	}
	s.Start()
	s.victims = []*rig.Rig{s.Rig, s.worker("a"), s.worker("b"), s.worker("c")}
	s.blow()
}

func (s *storm) blow() {
	s.install()
	s.silence()
	var err error
	s.store, err = s.OpenStore()
	s.Must(err)
	defer func() { s.Must(s.store.Close()) }()

	began := time.Now()
	faults := []func(){
		func() { s.stretch(true) },
		func() { s.outage("API outages", s.GitHub.SetAPIDown) },
		func() { s.stretch(true) },
		func() { s.outage("git outages", s.GitHub.SetGitDown) },
		func() { s.outage("Slack outages", s.Slack.SetDown) },
		func() { s.stretch(true) },
		s.storeOutage,
	}
	for i := 0; s.pushes < soakPushes; i++ {
		faults[i%len(faults)]()
	}
	for _, p := range s.late {
		s.send(p)
	}
	s.sending.Wait()
	// A start looks for what was lost, as every quarter of an hour does.
	last := s.victims[len(s.victims)-1]
	gittest.Same(s.t, "exit code", last.Stop(), 0)
	last.Start()
	s.Settle()
	s.checkAlarms()
	s.checkVerdicts(true)
	s.t.Logf("%d pushes and %d leaks in %s: %v", s.pushes, len(s.planted), time.Since(began).Round(time.Second), s.count)
}

func (s *storm) outage(name string, set func(down bool)) {
	s.count[name]++
	set(true)
	s.stretch(true)
	set(false)
}

// storeOutage begins at the worst moment: Slack has taken a message, and it is not yet recorded.
func (s *storm) storeOutage() {
	s.count["database outages"]++
	failed := make(chan func(), 1)
	fail := sync.OnceFunc(func() { failed <- s.failStore() })
	s.Slack.Reject(func(standin.SlackMessage) bool { fail(); return false })
	s.stretch(false)
	fail()
	s.Slack.Reject(nil)
	(<-failed)()
}

// stretch makes the next hundred pushes. Unless the store is failing, it kills
// a process now and then, and looks at the verdicts.
func (s *storm) stretch(stormy bool) {
	for end := min(s.pushes+100, soakPushes); s.pushes < end; {
		s.next()
		if stormy && s.random.IntN(10) == 0 {
			s.checkVerdicts(false)
		}
		if stormy && s.random.IntN(50) == 0 {
			victim := s.victims[s.random.IntN(len(s.victims))]
			victim.Kill()
			before := len(s.Slack.Messages())
			time.Sleep(200 * time.Millisecond) // Slack may still be reading what it sent.
			s.inDoubt[before-1], s.inDoubt[len(s.Slack.Messages())-1] = true, true
			victim.Start()
			s.count["kills"]++
		}
	}
}

// next makes a push. One in ten has a leak: left in place, deleted again, on a branch, or forced away.
func (s *storm) next() {
	if len(s.planted) == soakLeaks || s.pushes < len(s.planted)*soakPushes/soakLeaks {
		repo := s.repos[s.random.IntN(soakRepos)]
		repo.Commit("Work", standin.Files{"app.py": fmt.Sprintf("print(%d)\n", s.pushes)})
		s.post(parcel{deliveries: repo.Push("main")}, true)
		return
	}
	// A fifth of the repositories stay clean.
	p := &plant{leak: s.leak(), repo: s.repos[s.random.IntN(soakRepos*4/5)]}
	file, ref := fmt.Sprint(s.pushes, ".sh"), "main"
	p.repo.Commit("Oops", standin.Files{file: p.line})
	switch len(s.planted) % 4 {
	case 1:
		p.repo.Commit("Undo", standin.Files{file: "\n"})
	case 2:
		ref = fmt.Sprint("main:refs/heads/topic", s.pushes)
	case 3:
		p.forced = true
	}
	leaked := p.repo.Push(ref)
	p.pushedAt = time.Now()
	s.mu.Lock()
	s.planted = append(s.planted, p)
	s.mu.Unlock()
	if ref != "main" || p.forced {
		p.repo.Git("reset", "--hard", "HEAD~")
	}
	if p.forced {
		s.post(parcel{deliveries: p.repo.ForcePush("main")}, true)
	}
	// Only a webhook, or GitHub's record of one, can tell of what was forced away.
	s.post(parcel{leaked, p}, !p.forced)
}

// post decides what becomes of a push's webhooks.
func (s *storm) post(p parcel, mayVanish bool) {
	s.pushes++
	switch fate := s.random.IntN(20); {
	case fate == 0 && mayVanish:
		s.count["never sent"]++
	case fate <= 1:
		s.count["dropped"]++
		s.GitHub.Lose(p.deliveries...)
	case fate <= 3:
		s.count["doubled"]++
		s.send(p)
		s.send(p)
	case fate <= 7:
		s.count["reordered"]++
		s.late = append(s.late, p)
	default:
		s.send(p)
	}
	if len(s.late) > 30 {
		i := s.random.IntN(len(s.late))
		s.send(s.late[i])
		s.late = slices.Delete(s.late, i, i+1)
	}
}

func (s *storm) send(p parcel) {
	s.sending.Go(func() {
		if s.GitHub.Deliver(p.deliveries...) == 202 && p.plant != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			p.plant.told = true
		}
	})
}

// checkVerdicts fails on a PASS for a repository with a leak that secrevd was told
// of, or that was there when it last looked. In the end, exactly those with a leak must BLOCK.
func (s *storm) checkVerdicts(final bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var status watch.Status
	s.Must(s.store.Read(s.t.Context(), func(tx *store.Tx) { status = watch.ReadStatus(tx, []scan.Scanner{scan.Secrets{}}, true) }))
	gittest.Same(s.t, "repositories", len(status.Repos), soakRepos)
	for _, standing := range status.Repos {
		s.count["verdicts checked"]++
		want := decide.Pass
		for _, p := range s.planted {
			if p.repo.ID != standing.Repo.ID {
				continue
			}
			want = decide.Block
			if standing.Verdict() == decide.Pass && (p.told || !p.forced && standing.Repo.CheckedAt.After(p.pushedAt)) {
				s.t.Errorf("a false PASS for %s, which has %s", standing.Repo.Name, p.id)
			}
		}
		if final && standing.Verdict() != want {
			s.t.Errorf("%s ends as %s %v, want %s", standing.Repo.Name, standing.Verdict(), standing.Waiting, want)
		}
	}
}

// checkAlarms wants each leak in one message, or in a second only if a process was killed just after the first.
func (s *storm) checkAlarms() {
	messages := s.Slack.Messages()
	needed := make([]bool, len(messages))
	for _, p := range s.planted {
		previous := -1
		for i, m := range messages {
			if !strings.Contains(m.Text, p.id) {
				continue
			}
			if previous >= 0 {
				if s.count["duplicates"]++; !s.inDoubt[previous] || m.Text != messages[previous].Text {
					s.t.Errorf("%s alarmed twice, with no kill to explain it:\n%s\n---\n%s", p.id, messages[previous].Text, m.Text)
				}
			}
			previous, needed[i] = i, true
		}
		if previous < 0 {
			s.t.Errorf("%s in %s never alarmed (forced away: %t, webhook accepted: %t)", p.id, p.repo.FullName(), p.forced, p.told)
		}
	}
	for i, m := range messages {
		if !needed[i] {
			s.t.Errorf("a needless alarm:\n%s", m.Text)
		}
	}
	s.count["alarms"] = len(messages)
	s.count["API requests"] = len(slices.DeleteFunc(s.GitHub.Requests(), func(r standin.Request) bool { return r.Git || r.Method != "GET" }))
}
