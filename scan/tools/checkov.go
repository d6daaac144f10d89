package tools

import (
	"context"
	_ "embed"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"secrev/scan"
)

//go:embed checkov_checks.py
var checkovChecks string

const (
	checkovLimit = 4 << 20
	// viewsDir is the folder of the copy that checkov reads. It holds no name of the repository's choosing.
	viewsDir = "secrev-views"
)

func checkov() adapter {
	return adapter{
		name: "checkov", install: "pipx install checkov", limit: checkovLimit, batch: 400,
		reads:   scan.Terraform | scan.CloudFormation | scan.Kubernetes | scan.Dockerfile | scan.Azure,
		basis:   "a file counts when a check of ours names its resources in the report, and a var file when its module does",
		version: func() string { return checkovChecks },
		units:   terraformUnits, affected: terraformAffected, run: runCheckov,
	}
}

// A checkovReport is one framework's.
type checkovReport struct {
	Framework string `json:"check_type"`
	Results   *struct {
		Passed   []checkovResult `json:"passed_checks"`
		Failed   []checkovResult `json:"failed_checks"`
		Skipped  []checkovResult `json:"skipped_checks"`
		Unparsed []string        `json:"parsing_errors"`
	}
	// Version is here only in the bare summary of a run that found no resource.
	Version string `json:"checkov_version"`
}

type checkovResult struct {
	ID       string `json:"check_id"`
	Name     string `json:"check_name"`
	Class    string `json:"check_class"`
	Path     string `json:"file_path"`
	Lines    [2]int `json:"file_line_range"`
	Resource string
}

func runCheckov(ctx context.Context, b *batch) error {
	views, frameworks := viewsOf(b.files), map[string]bool{}
	if len(views) == 0 {
		return nil
	}
	sheets := map[string]*sheet{}
	for i, v := range views {
		for name, s := range v.sheets {
			name = strconv.Itoa(i) + "/" + name
			sheets[name], frameworks[s.framework] = s, true
			// A skipped check is not run, so no skip may reach checkov.
			if err := create(b.dir, viewsDir+"/"+name, inlineSkip().ReplaceAll(s.given, []byte("${1}_${2}"))); err != nil {
				return err
			}
		}
	}
	reports, said, err := execCheckov(ctx, b, slices.Sorted(maps.Keys(frameworks)))
	if err != nil {
		return err
	}
	r := newReadings(b, sheets)
	for _, report := range reports {
		r.add(report)
	}
	r.addCrashes(said)
	r.settle(views)
	return nil
}

func execCheckov(ctx context.Context, b *batch, frameworks []string) (reports []checkovReport, said []byte, err error) {
	for name, text := range map[string]string{"__init__.py": "", "secrev_checks.py": checkovChecks} {
		if err := create(b.root, "checks/"+name, []byte(text)); err != nil {
			return nil, nil, err
		}
	}
	b.env = []string{
		"CKV_SKIP_PACKAGE_UPDATE_CHECK=true", "CKV_IGNORE_HIDDEN_DIRECTORIES=false", "CKV_IGNORED_DIRECTORIES=~",
		// A file's result must not depend on what shares its batch.
		"CREATE_EDGES=false", "CREATE_COMPLEX_VERTICES=false",
		// The runner has a process for each core, and its own time limit.
		"CHECKOV_PARALLELIZATION_TYPE=none", "OPENBLAS_NUM_THREADS=1", "HCL_PARSE_TIMEOUT_SEC=0",
	}
	out, err := b.exec(ctx, "--directory", filepath.Join(b.dir, viewsDir), "--framework", strings.Join(frameworks, ","),
		"--output", "json", "--compact", "--skip-download", "--download-external-modules", "false",
		"--external-checks-dir", filepath.Join(b.root, "checks"), "--skip-check", strings.Join(strings.Fields(checkovNoise), ","))
	if err != nil {
		return nil, nil, err
	}
	var raw json.RawMessage
	if err := b.decode(out, &raw, 1); err != nil {
		return nil, nil, err
	}
	if raw[0] != '[' {
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	if json.Unmarshal(raw, &reports) != nil || len(reports) == 0 ||
		slices.ContainsFunc(reports, func(r checkovReport) bool { return r.Results == nil && r.Version == "" }) {
		return nil, nil, b.garbled()
	}
	return reports, out.Stderr, nil
}
