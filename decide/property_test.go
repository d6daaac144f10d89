package decide

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes the seed, so that runs repeat. -rapid.seed and -rapid.checks override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// Values come from small sets, so that they collide often.
func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

func several[T any](t *rapid.T, most int, draw func(*rapid.T) T) []T {
	return rapid.SliceOfN(rapid.Custom(draw), 0, most).Draw(t, "")
}

func anyItem(t *rapid.T) Item { return Item{pick(t, "a", "b", "dir/c", ""), pick(t, "1", "2")} }

func anyFinding(t *rapid.T) Finding {
	return Finding{
		ID: pick(t, "x", "y"), Kind: Secret, Scanners: []string{pick(t, "s", "t")}, Rule: pick(t, "r", "q"), Note: pick(t, "", "note"),
		Severity: pick(t, Critical, High, Low), Evidence: pick(t, Oracle, Model), Status: pick(t, Confirmed, Rebutted), CWE: []string{pick(t, "CWE-1", "CWE-2")},
		Places: []Place{{
			Path: anyItem(t).Path, Line: pick(t, 1, 2), Within: pick(t, "", "m"), Commit: pick(t, "c", "d"), Excerpt: pick(t, "", "e"), Preexisting: pick(t, false, true),
		}},
	}
}

func anyPolicy(t *rapid.T) Policy {
	return Policy{
		Suppressions: several(t, 3, func(t *rapid.T) Suppression {
			return Suppression{pick(t, "x", "y", "z"), pick(t, "why", "because", ""), pick(t, "", "2000-01-01", "2100-01-01"), pick(t, 0, 1, 2)}
		}),
		Exclude: several(t, 2, func(t *rapid.T) Exclusion { return Exclusion{pick(t, "dir", "b", "["), pick(t, "why", "because", "")} }),
	}
}

// anyInput has scanners that repeat, contradict and invent things.
func anyInput(t *rapid.T) Input {
	return Input{
		Change: pick(t, false, true), Policy: anyPolicy(t), Today: today,
		Plans: several(t, 3, func(t *rapid.T) Plan {
			return Plan{pick(t, "s", "t"), pick(t, false, true), several(t, 6, anyItem), pick(t, "", "basis"), pick(t, "", "install")}
		}),
		Gaps: several(t, 2, func(t *rapid.T) Finding {
			return NewGap(Gate, RuleDamaged, pick(t, "", "c"), pick(t, "one", "two"), Place{})
		}),
		Reports: several(t, 3, func(t *rapid.T) Report {
			return Report{pick(t, "s", "t"), several(t, 10, func(t *rapid.T) Outcome {
				return Outcome{anyItem(t), pick(t, append(Buckets[:], "unknown")...), pick(t, false, true), pick(t, "", "detail"), pick(t, "c", "d"), map[string]int{"packages": 2}}
			}), several(t, 6, anyFinding), pick(t, "", "crashed", "timed out")}
		}),
	}
}

// passingInput has scanners that each checked the file "a", and some more.
func passingInput(t *rapid.T) Input {
	in := Input{Change: pick(t, false, true), Policy: anyPolicy(t), Today: today}
	for _, scanner := range []string{"s", "t", "u"}[:pick(t, 1, 2, 3)] {
		items := append([]Item{{Path: "a"}}, rapid.SliceOfNDistinct(rapid.Custom(anyItem), 0, 4, rapid.ID).Draw(t, "")...)
		report := Report{Scanner: scanner, Outcomes: []Outcome{{Item: items[0], Bucket: Checked}}}
		for _, item := range items[1:] {
			report.Outcomes = append(report.Outcomes, Outcome{Item: item, Bucket: pick(t, Checked, Partial, Opaque, Deferred, Unavailable)})
		}
		in.Plans, in.Reports = append(in.Plans, Plan{Scanner: scanner, Expected: items}), append(in.Reports, report)
	}
	if r := Decide(in); r.Verdict != Pass {
		t.Fatalf("before any loss: %s", summary(r))
	}
	return in
}

func TestBucketsAlwaysSumToThePlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := anyInput(t)
		planned := map[string]map[Item]bool{"s": {}, "t": {}}
		for _, p := range in.Plans {
			for _, item := range p.Expected {
				planned[p.Scanner][item] = true
			}
		}
		for _, c := range Decide(in).Coverage {
			sum := 0
			for _, b := range Buckets {
				sum += c.Count(b)
			}
			if sum != c.Expected || sum != len(planned[c.Scanner]) || c.Cached > c.Count(Checked) {
				t.Fatalf("%d planned: %s", len(planned[c.Scanner]), c)
			}
			delete(planned, c.Scanner)
		}
		if len(planned["s"])+len(planned["t"]) > 0 {
			t.Fatalf("no coverage of %v", planned)
		}
	})
}

func wantMissing(t *rapid.T, in Input, scanner int, path string) {
	r := Decide(in)
	isGap := func(f Finding) bool {
		return f.OpenGap() && f.Rule == string(Missing) && f.Scanners[0] == in.Plans[scanner].Scanner && slices.ContainsFunc(f.Places, func(p Place) bool { return p.Path == path })
	}
	if r.Verdict != Incomplete || r.Coverage[scanner].Count(Missing) == 0 || !slices.ContainsFunc(r.Findings, isGap) {
		t.Fatalf("%q is missing: %s", path, summary(r))
	}
}

func TestALostReportNeverPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := passingInput(t)
		i := rapid.IntRange(0, len(in.Reports)-1).Draw(t, "scanner")
		in.Reports = slices.Delete(in.Reports, i, i+1)
		wantMissing(t, in, i, "a")
	})
}

func TestAnItemLeftOutNeverPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := passingInput(t)
		i := rapid.IntRange(0, len(in.Reports)-1).Draw(t, "scanner")
		item := pick(t, slices.DeleteFunc(slices.Clone(in.Plans[i].Expected), func(it Item) bool { return in.Policy.Excludes(it.Path) })...)
		in.Reports[i].Outcomes = slices.DeleteFunc(in.Reports[i].Outcomes, func(o Outcome) bool { return o.Item == item })
		wantMissing(t, in, i, item.Path)
	})
}

func shuffle[T any](t *rapid.T, list *[]T) { *list = rapid.Permutation(*list).Draw(t, "order") }

func TestInputOrderChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := anyInput(t)
		both := func() string { r := Decide(in); return render(t, r.WriteText) + render(t, r.WriteJSON) }
		want := both()
		shuffle(t, &in.Plans)
		shuffle(t, &in.Reports)
		shuffle(t, &in.Gaps)
		shuffle(t, &in.Policy.Suppressions)
		shuffle(t, &in.Policy.Exclude)
		for i := range in.Plans {
			shuffle(t, &in.Plans[i].Expected)
		}
		for i := range in.Reports {
			shuffle(t, &in.Reports[i].Outcomes)
			shuffle(t, &in.Reports[i].Findings)
		}
		if got := both(); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}
