package tools

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

func pipAudit(server string) adapter {
	endpoint := strings.TrimSuffix(cmp.Or(server, osv.DefaultURL), "/v1") + "/v1/query"
	return audit(adapter{
		name: "pip-audit", install: "pipx install pip-audit", reads: scan.Requirements | scan.PythonLock, batch: 20,
		basis:   "its report names packages, and a file counts when all that it pins are named",
		version: func() string { return endpoint + recordsScript },
		run:     func(ctx context.Context, b *batch) error { return runPipAudit(ctx, b, endpoint) },
	}, osv.PyPI, func(p scan.Package) bool {
		return pythonName().MatchString(p.Name) && pythonVersion().MatchString(p.Version)
	})
}

var (
	pythonName    = pattern(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	pythonVersion = pattern(`(?i)^v?(\d+!)?\d+(\.\d+)*([-_.]?(a|b|c|rc|alpha|beta|pre|preview)[-_.]?\d*)?(-\d+|[-_.]?(post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(\+[a-z0-9]+([-_.][a-z0-9]+)*)?$`)
)

type pipVuln struct {
	ID      string
	Aliases []string
	Fixes   []string `json:"fix_versions"`
}

func runPipAudit(ctx context.Context, b *batch, endpoint string) error {
	audited := map[osv.Query][]pipVuln{}
	var flawed []osv.Query
	for _, round := range rounds(b.files) {
		if err := auditRound(ctx, b, endpoint, round, audited); err != nil {
			return err
		}
		flawed = append(flawed, slices.DeleteFunc(round, func(q osv.Query) bool { return len(audited[q]) == 0 })...)
	}
	records, err := fetchRecords(ctx, b, endpoint, flawed)
	if err != nil {
		return err
	}
	for _, f := range b.files {
		whole := true
		for _, p := range f.packages {
			vulns, named := audited[osv.QueryFor(p)]
			whole = whole && named
			known := slices.Clone(records[osv.QueryFor(p)])
			for _, v := range vulns {
				if !slices.ContainsFunc(known, func(r osv.Record) bool { return r.ID == v.ID || slices.Contains(r.Aliases, v.ID) }) {
					known = append(known, fixedIn(v.ID, p, v.Fixes...))
					known[len(known)-1].Aliases = v.Aliases
				}
			}
			reportAdvisories(f, p, known)
		}
		if whole {
			markAudited(f)
		}
	}
	return nil
}

// rounds sorts the files' versions into lists that name no package twice, which pip-audit refuses.
func rounds(files []*file) (lists [][]osv.Query) {
	seen, versions := map[osv.Query]bool{}, map[string]int{}
	for _, f := range files {
		for _, p := range f.packages {
			if q, round := osv.QueryFor(p), versions[p.Name]; !seen[q] {
				if seen[q], versions[p.Name] = true, round+1; round == len(lists) {
					lists = append(lists, nil)
				}
				lists[round] = append(lists[round], q)
			}
		}
	}
	return lists
}

func auditRound(ctx context.Context, b *batch, endpoint string, round []osv.Query, audited map[osv.Query][]pipVuln) error {
	var pins []byte
	asked := map[string]osv.Query{}
	for _, q := range round {
		pins, asked[q.Package.Name] = fmt.Appendf(pins, "%s==%s\n", q.Package.Name, q.Version), q
	}
	list, err := b.write("pins.txt", pins)
	if err != nil {
		return err
	}
	out, err := b.exec(ctx, "--no-deps", "--disable-pip", "--format=json", "--aliases=on", "--desc=off", "--progress-spinner=off",
		"--vulnerability-service=osv", "--osv-url="+endpoint, "--cache-dir="+filepath.Join(b.root, "tmp"), "--requirement", list)
	if err != nil {
		return err
	}
	var report struct {
		Dependencies []struct {
			Name  string
			Vulns []pipVuln // A package that it skipped has none, not even an empty list.
		}
	}
	if err := b.decode(out, &report, 1); err != nil && bytes.Contains(out.Stderr, []byte("requests.exceptions.")) {
		return fmt.Errorf("pip-audit got no advisories from %s", endpoint)
	} else if err != nil {
		return err
	} else if report.Dependencies == nil {
		return b.garbled()
	}
	for _, d := range report.Dependencies {
		if q, known := asked[d.Name]; !known {
			b.strays[d.Name] = true
		} else if d.Vulns != nil {
			audited[q] = d.Vulns
		}
	}
	return nil
}

//go:embed pipaudit_records.py
var recordsScript string

// fetchRecords returns the whole advisories, since pip-audit's report has no
// severity. Python fetches them: an HTTPS client would add 2 MB to the companion.
func fetchRecords(ctx context.Context, b *batch, endpoint string, queries []osv.Query) (map[osv.Query][]osv.Record, error) {
	if len(queries) == 0 {
		return nil, nil
	}
	text, _ := json.Marshal(queries) // They hold only strings.
	list, err := b.write("queries.json", text)
	if err != nil {
		return nil, err
	}
	python := *b
	if python.program = pythonOf(b.program); python.program == "" {
		return nil, fmt.Errorf("pip-audit found flaws in %s, and there is no python3 to fetch their severity", queries[0].Package.Name)
	}
	out, err := python.exec(ctx, "-c", recordsScript, endpoint, list)
	if err != nil {
		return nil, err
	}
	var answers []struct{ Vulns []osv.Record }
	if err := b.decode(out, &answers); err != nil {
		return nil, err
	} else if len(answers) != len(queries) {
		return nil, b.garbled()
	}
	records := map[osv.Query][]osv.Record{}
	for i, q := range queries {
		records[q] = answers[i].Vulns
	}
	return records, nil
}

// pythonOf returns the Python that runs a program, or else any.
func pythonOf(program string) string {
	if python := interpreter(program); strings.HasPrefix(filepath.Base(python), "python") {
		return python
	}
	return cmp.Or(locate("python3", ""), locate("python", ""))
}
