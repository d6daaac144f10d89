package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"time"

	"secrev/app/board"
	"secrev/app/night"
	"secrev/app/store"
	"secrev/decide"
	"secrev/handlers/signin"
	"secrev/internal/gittest"
	"secrev/internal/modeltest"
	"secrev/internal/rig"
	"secrev/internal/standin"
	"secrev/scan/deep"
	"secrev/scan/model"
	"secrev/scan/proof"
)

const admin = "security-lead"

// script plays a model that audits honestly, and in a review finds only what the canary plants.
func script(r standin.ModelRequest) standin.ModelAnswer {
	if modeltest.StepOf(r) != "" {
		return modeltest.HonestAuditors().Script(r)
	}
	return modeltest.Confirming(func(lines []modeltest.Line) []proof.Claim { return modeltest.Keyed(lines, deep.Planted) })(r)
}

// organisation gives the files of each repository but the first. Its packages are made up, as their advisories are.
func organisation(fixture, rotated string) map[string]standin.Files {
	return map[string]standin.Files{
		"billing":        {"requirements.txt": "acme-pdf==2.1.0\nacme-money==1.4.2\n", ".github/CODEOWNERS": "* @acme/payments\n"},
		"data-pipeline":  {"requirements.txt": "acme-pdf==2.0.3\nacme-queue==0.9.1\n"},
		"design-system":  {"tokens.css": ":root { --gap: 8px; }\n"},
		"documents":      modeltest.Audited(),
		"handbook":       {"leave.md": "# Leave\n"},
		"legacy-portal":  {"NOTES.md": "Replaced by the storefront.\n"},
		"mobile":         {"package-lock.json": "{\n<<<<<<< HEAD\n"},
		"notifications":  {"requirements.txt": "acme-queue==1.2.0\n", "send.sh": "#!/bin/sh\nexport GH_TOKEN=" + rotated + "\n"},
		"sdk":            {"examples/login.sh": "#!/bin/sh\nexport GH_TOKEN=" + fixture + "\n"},
		"search":         {"requirements.txt": "acme-money==2.0.0\n"},
		"status-page":    {"index.html": "<h1>All systems go</h1>\n"},
		"storefront":     {"package-lock.json": `{"lockfileVersion": 3, "packages": {"": {}}}`},
		"vendor-mirrors": {decide.SkipMarker: "Only copies of other people's releases.\n"},
	}
}

// fill gives the dashboard something to show, and returns a link that signs in to it.
func fill(r *rig.Rig, installation *standin.Installation, first *standin.Repo) string {
	advise := func(id, name, fixed, vector, summary string) {
		record := standin.Advisory(id, "PyPI", name, fixed, vector)
		record.Summary = summary
		r.OSV.Add(record)
	}
	advise("GHSA-demo-0000-0001", "acme-pdf", "2.1.4", standin.CVSSCritical, "A crafted font runs commands")
	advise("GHSA-demo-0000-0002", "acme-money", "1.5.0", standin.CVSSMedium, "A long amount takes quadratic time")
	advise("GHSA-demo-0000-0003", "acme-queue", "1.0.0", standin.CVSSLow, "Queue names reach the debug log")
	fixture, rotated := gittest.Token(), gittest.Token()
	repos, person := map[string]*standin.Repo{}, r.GitHub.NewPerson(admin, first)
	for name, files := range organisation(fixture, rotated) {
		repo := r.GitHub.NewRepo("acme/" + name)
		files["README.md"] = "# " + name + "\n"
		repo.Commit("Start", files)
		repo.Push("main")
		person.SetReads(repo, true)
		repos[name] = repo
	}
	repos["legacy-portal"].Archive()
	repos["sdk"].MakePublic()
	r.Send(installation.Add(slices.Collect(maps.Values(repos))...))
	r.Settle()

	r.GitHub.SetCallbacks(r.URL + signin.CallbackPath)
	link := person.LoginURL() + "&return_to=" + url.QueryEscape(r.URL+"/signin/github")
	jar, err := cookiejar.New(nil)
	r.Must(err)
	browser := &http.Client{Jar: jar}
	send := func(method, address string, form url.Values) []byte {
		request, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
		r.Must(err)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := browser.Do(request)
		r.Must(err)
		body, err := io.ReadAll(response.Body)
		if r.Must(errors.Join(err, response.Body.Close())); response.StatusCode != http.StatusOK {
			log.Panicf("%s gives %s:\n%s", response.Request.URL.Path, response.Status, body)
		}
		return body
	}
	pick := func(name, secret string) []string {
		return []string{fmt.Sprintf("%d/%s", repos[name].ID, decide.SecretID(secret))}
	}
	send(http.MethodGet, link, nil)
	send(http.MethodPost, r.URL+"/findings/suppress", url.Values{
		"pick": pick("sdk", fixture), "why": {"An example that was never valid"}, "expires": {time.Now().AddDate(0, 3, 0).Format(time.DateOnly)},
	})
	send(http.MethodPost, r.URL+"/findings/resolve", url.Values{"pick": pick("notifications", rotated), "why": {"Revoked on GitHub this morning"}})
	send(http.MethodPost, fmt.Sprintf("%s/repos/%d/audits", r.URL, repos["documents"].ID), url.Values{"scope": {"Who may read a document"}, "approver": {admin}})
	r.Settle()
	pastMonth(r)
	r.Run("sweep")
	r.Settle()

	var o board.Overview
	r.Must(json.Unmarshal(send(http.MethodGet, r.URL+"/api/overview", nil), &o))
	if o.Night == nil || o.Repositories != len(repos)+1 {
		log.Panicf("the dashboard has %d repositories, and the night %v:\n%s", o.Repositories, o.Night, r.Log())
	}
	var uncovered []string
	for _, repo := range o.Uncovered {
		uncovered = append(uncovered, fmt.Sprintf("%s (%s)", repo.Name, repo.Reach))
	}
	fmt.Printf("   %s: %d of %d repositories are covered. Not covered: %s\n", o.Verdict, o.Reach[board.Covered], o.Repositories, strings.Join(uncovered, ", "))
	return link
}

// pastMonth makes up the nights before today's, in which things got better.
func pastMonth(r *rig.Rig) {
	s, err := r.OpenStore()
	r.Must(err)
	err = s.Do(context.Background(), func(tx *store.Tx) {
		today, repos := tx.Now, tx.Repos()
		for age := 29; age > 0; age-- {
			tx.Now = today.AddDate(0, 0, -age)
			var rows []night.Repo
			for i, repo := range repos[:len(repos)-age/12] {
				row := night.Row{ID: repo.ID, Name: repo.Name, Bucket: night.Current, Verdict: decide.Pass}
				if i < 2+age/8 {
					row.Counts.Gaps, row.Verdict = 1, decide.Incomplete
				}
				if i < 3+age/4+age%3/2 {
					row.Counts.Blocking, row.Verdict = 1, decide.Block
				}
				rows = append(rows, night.Repo{Row: row})
			}
			tx.RecordNight(night.Judge(night.Facts{StartedAt: tx.Now, Expected: len(rows)}, rows), rows)
			cost := model.USD * model.Money(40+age*37%90) / 100
			tx.Settle(tx.Reserve(store.Charge{Target: "canary", Cost: cost}), cost)
		}
	})
	r.Must(errors.Join(err, s.Close()))
}
