package board

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"secrev/app/store"
	"secrev/decide"
)

// State says what a finding means for its repository today.
type State string

// The first five are the classes of decide.Counts. A list has only those.
const (
	Blocking   State = "blocking"
	Gap        State = "gap"
	Listed     State = "listed"
	Inherited  State = "inherited"
	Suppressed State = "suppressed"
	Resolved   State = "resolved"  // the secret was rotated
	Closed     State = "closed"    // its scanner no longer sees it
	Uncounted  State = "uncounted" // its path, scanner or repository is no longer scanned
)

// Unsuppressed and AnyState are for filters alone.
const (
	Unsuppressed State = "open"
	AnyState     State = "all"
)

// States lists those of a list, in its order.
var States = []State{Blocking, Gap, Listed, Inherited, Suppressed}

// Severities lists them, the worst first.
var Severities = []decide.Severity{decide.Critical, decide.High, decide.Medium, decide.Low}

// Kinds lists those of findings.
var Kinds = []decide.Kind{decide.Secret, decide.Code, decide.Dependency, decide.Infrastructure, decide.Gap, decide.OptOut}

// stateOf returns the place in States of a judged finding.
func stateOf(f *store.Finding) int {
	c := decide.Count([]decide.Finding{f.Finding})
	return slices.Index([]int{c.Blocking, c.Gaps, c.Listed, c.Preexisting, c.Suppressed}, 1)
}

// A Finding is one in a repository.
type Finding struct {
	decide.Finding
	RepoID   int64     `json:"repo_id"`
	RepoName string    `json:"repo"`
	State    State     `json:"state"`
	FoundAt  time.Time `json:"found_at,omitzero"`
}

// A Filter chooses findings. An empty field chooses all, but an empty State is Unsuppressed.
type Filter struct {
	// Text has words, each of which must be in the title, rule, id, a CWE, a path or the repository's name.
	Text     string
	Repo     int64
	State    State
	Kind     decide.Kind
	Severity decide.Severity
	Evidence decide.Evidence
	Scanner  string
}

func (f Filter) takes(state State) bool {
	return f.State == AnyState || f.State == state || cmp.Or(f.State, Unsuppressed) == Unsuppressed && state != Suppressed
}

// A hit is a finding that a filter chose, with what it is sorted by.
type hit struct {
	*store.Finding
	repo        *Repo
	state, rank int
	found       int64
}

func (h hit) show() Finding {
	return Finding{h.Finding.Finding, h.repo.ID, h.repo.Name, States[h.state], h.FoundAt}
}

// visit calls yield for each finding of a repository that the filter chooses, in any state.
func (f Filter) visit(r *Repo, words []string, yield func(hit)) {
	name := strings.ToLower(r.Name)
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.Contains(name, word) })
	for _, list := range [][]store.Finding{r.standing.Open, r.standing.Minor} {
		for i := range list {
			found := &list[i]
			if is(f.Kind, found.Kind) && is(f.Severity, found.Severity) && is(f.Evidence, found.Evidence) &&
				(f.Scanner == "" || slices.Contains(found.Scanners, f.Scanner)) && mentions(found, words) {
				yield(hit{Finding: found, repo: r, state: stateOf(found)})
			}
		}
	}
}

func mentions(f *store.Finding, words []string) bool {
	for _, word := range words {
		has := func(text string) bool { return strings.Contains(strings.ToLower(text), word) }
		if !has(f.Title) && !has(f.Rule) && !has(f.ID) && !slices.ContainsFunc(f.CWE, has) &&
			!slices.ContainsFunc(f.Places, func(at decide.Place) bool { return has(at.Path) }) {
			return false
		}
	}
	return true
}

func (f Filter) words() []string { return strings.Fields(strings.ToLower(f.Text)) }

// Findings are a page of them.
type Findings struct {
	Page[Finding]
	// States counts what the filter would choose with each State in place of its own.
	States map[State]int `json:"states"`
}

// Findings returns a page in the order of States. Within each, oracle comes above model, then the most severe, then the newest.
func (v *View) Findings(f Filter, p Paging) Findings {
	// Only those up to the page's end are kept, since to sort all would take longer than the rest of the request.
	var hits []hit
	total, wanted, full := 0, p.Number*p.Size, false
	states := v.states(f, func(h hit) {
		if h.rank, h.found = 100*h.state+slices.Index(Severities, h.Severity), h.FoundAt.UnixMilli(); h.Evidence == decide.Model {
			h.rank += 10
		}
		if total++; full && compareHits(h, hits[wanted-1]) > 0 {
			return
		}
		if hits = append(hits, h); len(hits) == 4*wanted {
			slices.SortFunc(hits, compareHits)
			hits, full = hits[:wanted], true
		}
	})
	slices.SortFunc(hits, compareHits)
	page := cut(hits, p, hit.show)
	page.Total = total
	return Findings{page, states}
}

func compareHits(a, b hit) int {
	if order := cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.found, a.found), cmp.Compare(a.repo.ID, b.repo.ID)); order != 0 {
		return order
	}
	return cmp.Compare(a.ID, b.ID)
}

// states calls yield for each finding that a filter chooses, and returns the States of Findings.
func (v *View) states(f Filter, yield func(hit)) map[State]int {
	counts, words := make([]int, len(States)), f.words()
	for _, r := range v.repos {
		if is(f.Repo, r.ID) {
			f.visit(r, words, func(h hit) {
				if counts[h.state]++; f.takes(States[h.state]) {
					yield(h)
				}
			})
		}
	}
	states := map[State]int{}
	for i, state := range States {
		states[state], states[AnyState] = counts[i], states[AnyState]+counts[i]
	}
	states[Unsuppressed] = states[AnyState] - states[Suppressed]
	return states
}

// Results calls yield for each repository that the filter allows, even one without
// findings. A result has the findings that the filter chooses, and the verdict on all of
// them. doubts says what keeps it from being all that there is to know.
func (v *View) Results(f Filter, yield func(r *Repo, result decide.Result, doubts []string) error) error {
	words := f.words()
	for _, r := range v.repos {
		if !is(f.Repo, r.ID) {
			continue
		}
		result := decide.Result{
			Verdict: v.status.Over([]decide.Verdict{r.Verdict}), Scope: r.Name, Coverage: r.Coverage,
			Policy: decide.PolicyReport{Shadows: []string{}, Exclude: []decide.Exclusion{}, Problems: []decide.Problem{}},
		}
		f.visit(r, words, func(h hit) {
			if f.takes(States[h.state]) {
				result.Findings = append(result.Findings, h.Finding.Finding)
			}
		})
		slices.SortFunc(result.Findings, decide.Compare)
		doubts := slices.Concat(v.Problems, r.Waiting)
		if c := decide.Count(result.Findings); c.Blocking < r.Counts.Blocking || c.Gaps < r.Counts.Gaps {
			doubts = append(doubts, "the filter leaves out findings that the verdict rests on")
		}
		if err := yield(r, result, orEmpty(doubts)); err != nil {
			return err
		}
	}
	return nil
}
