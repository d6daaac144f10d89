package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// An Item is one thing to examine: a blob at a path, a file on disk (no
// Object), or the message of a commit or tag (no Path).
type Item struct {
	Path   string
	Object string
}

// place says where a gap in the item lies.
func (it Item) place(commit string) Place {
	if it.Path == "" {
		return Place{Within: "message", Commit: it.Object}
	}
	return Place{Path: it.Path, Commit: commit}
}

// A Plan is what the gate expects of a scanner. It is made from git's listing
// before the scanner runs, so that the scanner cannot shrink its own denominator.
type Plan struct {
	Scanner  string
	Required bool
	Expected []Item
	// Basis says what the count of checked items rests on, and Install how to
	// get a scanner that is not there.
	Basis, Install string
}

// An Outcome is what a scanner says became of one item.
type Outcome struct {
	Item   Item
	Bucket Bucket
	Cached bool
	// Detail is the reason for a gap or a partial reading, and Commit a commit that holds the item.
	Detail string
	Commit string
	// Within counts what the item holds, such as packages.
	Within map[string]int
}

// A Report is all that a scanner said.
type Report struct {
	Scanner  string
	Outcomes []Outcome
	Findings []Finding
	// Failure, if set, is why the scanner stopped. Items without an outcome
	// then count as failed, under one gap.
	Failure string
}

// Coverage is one scanner's denominator.
type Coverage struct {
	Scanner  string
	Expected int
	// Counts has one entry for each of Buckets; they sum to Expected.
	Counts [len(Buckets)]int
	// Cached is the part of Checked that was examined earlier.
	Cached int
	// Unexpected counts results for things outside the population.
	Unexpected int
	// Within sums what the items hold.
	Within map[string]int
	// Basis and Install are the plan's.
	Basis, Install string
}

// A Shortfall says why an item is only partly examined.
type Shortfall struct {
	Scanner string `json:"scanner"`
	Path    string `json:"path"`
	Detail  string `json:"detail"`
}

// Count returns the number of items in a bucket.
func (c Coverage) Count(b Bucket) int { return c.Counts[b.index()] }

// Add sums another run of the same scanner into c.
func (c *Coverage) Add(other Coverage) {
	c.Expected += other.Expected
	c.Cached += other.Cached
	c.Unexpected += other.Unexpected
	for i, n := range other.Counts {
		c.Counts[i] += n
	}
	c.Within, c.Install = maps.Clone(c.Within), max(c.Install, other.Install)
	c.addWithin(other.Within)
}

// Sum adds more to total, scanner by scanner.
func Sum(total, more []Coverage) []Coverage {
	for _, c := range more {
		if i := slices.IndexFunc(total, func(t Coverage) bool { return t.Scanner == c.Scanner }); i >= 0 {
			total[i].Add(c)
		} else {
			total = append(total, c)
		}
	}
	return total
}

func (c *Coverage) addWithin(counts map[string]int) {
	for name, n := range counts {
		if c.Within == nil {
			c.Within = map[string]int{}
		}
		c.Within[name] += n
	}
}

func (b Bucket) index() int { return slices.Index(Buckets[:], b) }

// A tally is one scanner's plans and reports, however many arrived.
type tally struct {
	scanner        string
	required       bool
	basis, install string
	expected       map[Item]bool
	reported       bool
	failure        string
	outcomes       map[Item]*Outcome
	findings       []Finding
}

func (t *tally) addPlan(p Plan) {
	t.required = t.required || p.Required
	t.basis, t.install = max(t.basis, p.Basis), max(t.install, p.Install)
	if t.expected == nil {
		t.expected = make(map[Item]bool, len(p.Expected))
	}
	for _, item := range p.Expected {
		t.expected[item] = true
	}
}

// addReport keeps the worst of several outcomes for one item. Only the policy
// excludes and only silence is missing, so a scanner that claims either, or a
// bucket that we do not know, has failed.
func (t *tally) addReport(r Report) {
	t.reported = true
	t.failure = max(t.failure, r.Failure)
	t.findings = append(t.findings, r.Findings...)
	if t.outcomes == nil {
		t.outcomes = make(map[Item]*Outcome, len(r.Outcomes))
	}
	for i := range r.Outcomes {
		o := &r.Outcomes[i]
		if o.Bucket.index() < 0 || o.Bucket == Excluded || o.Bucket == Missing {
			o = new(*o) // The report is the caller's.
			o.Bucket, o.Detail = Failed, fmt.Sprintf("the scanner reported it as %q", o.Bucket)
		}
		if old, seen := t.outcomes[o.Item]; !seen || worse(o, old) {
			t.outcomes[o.Item] = o
		}
	}
}

func worse(a, b *Outcome) bool {
	return cmp.Or(
		cmp.Compare(a.Bucket.index(), b.Bucket.index()),
		TrueFirst(a.Cached, b.Cached),
		cmp.Compare(a.Detail, b.Detail),
		cmp.Compare(a.Commit, b.Commit),
	) > 0
}

// settle puts each expected item in its one bucket, and returns the gaps.
func (t *tally) settle(policy Policy) (Coverage, []Finding) {
	c := Coverage{Scanner: t.scanner, Expected: len(t.expected), Basis: t.basis, Install: t.install}
	var gaps []Finding
	failureShown := false
	for item := range t.expected {
		reported, said := t.outcomes[item]
		o := *cmp.Or(reported, &Outcome{})
		// One cause is one gap: what befell the whole scanner is not keyed by item.
		subject := cmp.Or(item.Path, item.Object)
		switch {
		case policy.Excludes(item.Path):
			o = Outcome{Bucket: Excluded}
		case o.Bucket == Unavailable:
			subject, o.Detail = "", cmp.Or(o.Detail, t.install)
		case said:
		case t.failure != "":
			o, subject, failureShown = Outcome{Bucket: Failed, Detail: t.failure}, "", true
		case !t.reported:
			o, subject = Outcome{Bucket: Missing, Detail: "the scanner's report was lost"}, ""
		default:
			o = Outcome{Bucket: Missing, Detail: "the scanner's report leaves it out"}
		}
		c.Counts[o.Bucket.index()]++
		c.addWithin(o.Within)
		if o.Bucket == Checked && o.Cached {
			c.Cached++
		}
		if o.Bucket.IsGap() || o.Bucket == Unavailable && t.required {
			gaps = append(gaps, NewGap(t.scanner, string(o.Bucket), subject, o.Detail, item.place(o.Commit)))
		}
	}
	if t.failure != "" && !failureShown {
		gaps = append(gaps, NewGap(t.scanner, string(Failed), "", t.failure, Place{}))
	}
	strays := t.strays()
	c.Unexpected = len(strays)
	for item := range strays {
		gaps = append(gaps, NewGap(t.scanner, RuleUnexpected, cmp.Or(item.Path, item.Object),
			"the scanner reported on something that it was not given", item.place("")))
	}
	return c, gaps
}

// shortfalls lists the items that were read in part.
func (t *tally) shortfalls(policy Policy) []Shortfall {
	var list []Shortfall
	for item, o := range t.outcomes {
		if o.Bucket == Partial && t.expected[item] && !policy.Excludes(item.Path) {
			list = append(list, Shortfall{t.scanner, item.Path, o.Detail})
		}
	}
	Sort(list, func(a, b Shortfall) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Detail, b.Detail)) })
	return slices.Compact(list)
}

// strays returns what the scanner spoke of and was not expected to read.
func (t *tally) strays() map[Item]bool {
	strays := map[Item]bool{}
	for item := range t.outcomes {
		if !t.expected[item] {
			strays[item] = true
		}
	}
	if len(t.findings) == 0 {
		return strays
	}
	paths := make(map[string]bool, len(t.expected))
	for item := range t.expected {
		paths[item.Path] = true
	}
	for _, f := range t.findings {
		for _, p := range f.Places {
			// A model's claim about a file that is not there is undecided, and no gap.
			if !paths[p.Path] && (f.Evidence != Model || f.Status == Confirmed) {
				strays[Item{Path: p.Path}] = true
			}
		}
	}
	return strays
}
