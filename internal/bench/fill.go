//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"secrev/app/night"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/audit"
)

// What a made-up organisation has in each repository, and over time.
const (
	findingsEach = 20
	packagesEach = 100
	reposAnAudit = 10
	nights       = 30
)

var someCommit = strings.Repeat("a", 40)

// fill writes what the App would have of so many repositories, whose ids count from 1.
// Its transactions are short, so that the App can run meanwhile.
func fill(s *store.Store, repos int) {
	write := func(body func(*store.Tx)) {
		must(0, s.Do(context.Background(), func(tx *store.Tx) {
			tx.Now = tx.Now.Add(-time.Minute)
			body(tx)
		}))
	}
	rows := make([]night.Repo, repos)
	for i := range rows {
		rows[i].Row = night.Row{ID: int64(i + 1), Name: fmt.Sprintf("acme/service-%04d", i+1), Bucket: night.Current, Verdict: decide.Block}
		for j, scanner := range []string{"secrets", "deps", "semgrep", "checkov"} {
			n := (i + 3) * (3 - j) % 997
			rows[i].Coverage = append(rows[i].Coverage, decide.Coverage{Scanner: scanner, Expected: n, Counts: [len(decide.Buckets)]int{n}})
		}
	}
	for some := range slices.Chunk(rows, 250) {
		write(func(tx *store.Tx) {
			for _, repo := range some {
				fillRepo(tx, repo)
			}
		})
	}
	for age := range nights {
		write(func(tx *store.Tx) {
			tx.Now = tx.Now.AddDate(0, 0, age+1-nights)
			tx.RecordNight(night.Judge(night.Facts{StartedAt: tx.Now, Expected: repos}, rows), rows)
			for id := range repos / 5 {
				tx.Reserve(store.Charge{Target: fmt.Sprint("repository ", id+1), Cost: 2000})
			}
		})
	}
}

func fillRepo(tx *store.Tx, r night.Repo) {
	tx.PutRepo(store.Repo{ID: r.ID, Name: r.Name, WebURL: "https://github.example/" + r.Name, Visibility: store.Private, State: store.Active, FactsAt: tx.Now})
	tx.SetChecked(r.ID, tx.Now)
	for track, coverage := range map[string][]decide.Coverage{"secrets": r.Coverage[:1], "tips": r.Coverage[1:]} {
		key := store.Key{Repo: r.ID, Scanner: track}
		tx.SwapMark(key, store.Mark{Default: "refs/heads/main", Refs: map[string]string{"refs/heads/main": someCommit}, Rules: scan.Secrets{}.Version()})
		tx.PutScan(key, store.Scan{Coverage: coverage})
	}
	for i := range findingsEach {
		n := int(r.ID-1)*findingsEach + i
		f := madeFinding(n)
		if tx.PutFinding(store.Finding{Finding: f, Repo: r.ID, Told: store.Alarmed}); n%50 == 49 {
			tx.Suppress(r.ID, decide.Suppression{ID: f.ID, Justification: "accepted"})
		}
		// No mirror is there for a worker to make the excerpt from.
		if r.ID == 1 {
			tx.WantDetail(r.ID, f.ID)
			tx.PutDetail(r.ID, f.ID, store.Detail{Place: f.First(), Tip: someCommit, Lines: []string{f.First().Excerpt}, FirstLine: f.First().Line})
		}
	}
	packages := make([]scan.Package, packagesEach)
	for i := range packages {
		packages[i] = scan.Package{Ecosystem: "npm", Name: fmt.Sprint("library-", (int(r.ID)+i*50)%5000), Version: "1.2.3", Source: "registry", Scope: "transitive", Line: i + 1}
	}
	tx.SetPackages(r.ID, "package-lock.json", someCommit, false, packages)
	if r.ID%reposAnAudit == 1 {
		fillAudit(tx, r)
	}
}

// madeFinding is a secret if 3 divides n. Half of them are serious.
func madeFinding(n int) decide.Finding {
	kind, scanner := []decide.Kind{decide.Secret, decide.Code, decide.Dependency}[n%3], []string{"secrets", "semgrep", "deps"}[n%3]
	title := fmt.Sprint("A flaw of some length, number ", n)
	return decide.Finding{
		ID: decide.ID(kind, title), Kind: kind, Scanners: []string{scanner}, Rule: "rule-of-" + scanner, Title: title,
		Severity: []decide.Severity{decide.Critical, decide.High, decide.Medium, decide.Low}[n%4], CWE: []string{"CWE-798"},
		Evidence: decide.Oracle, Advice: "Revoke it where it was made, then take it out of the code.", Copies: 1,
		Places: []decide.Place{{Path: fmt.Sprintf("services/orders/src/handler_%d.py", n), Line: 12, Commit: someCommit, Excerpt: "token = [REDACTED]"}},
	}
}

// fillAudit adds a finished audit that asks about the first findings.
func fillAudit(tx *store.Tx, r night.Repo) {
	record := audit.Record{Subject: r.Name, Scope: "who may read an order"}
	for n := range findingsEach {
		f := madeFinding(n)
		record.Findings = append(record.Findings, audit.Outcome{
			Status: decide.Confirmed, Why: "the case is made",
			ID: f.ID, Evidence: decide.Model, Reports: []audit.Report{{Title: f.Title, Severity: f.Severity}},
		})
		record.Request.Questions = append(record.Request.Questions, audit.Question{Finding: f.ID, Question: "Is it to be mended?"})
	}
	id := tx.AddAudit(store.Audit{Repo: r.ID, Name: r.Name, Scope: record.Scope, Commit: someCommit})
	tx.PutArtifact(id, audit.Artifact{Step: audit.Final, JSON: must(json.Marshal(record)), Markdown: "# " + record.Scope})
	tx.FinishAudit(id, record.Request)
}
