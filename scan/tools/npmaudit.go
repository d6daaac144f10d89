package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"secrev/scan"
	"secrev/scan/osv"
)

func npmAudit(registry string) adapter {
	return audit(adapter{
		name: "npm-audit", program: "npm", install: "install Node.js, which brings npm", reads: scan.NpmLock, batch: 1,
		basis:   "its report counts packages, and a lockfile counts when that count is ours",
		env:     []string{"npm_config_update_notifier=false"},
		version: func() string { return registry },
		run:     func(ctx context.Context, b *batch) error { return runNpmAudit(ctx, b, registry) },
	}, osv.Npm, func(p scan.Package) bool { return npmName().MatchString(p.Name) && npmVersion().MatchString(p.Version) })
}

var (
	npmName    = pattern(`^(@[\w~-][\w.~-]*/[\w.~-]+|[A-Za-z0-9~-][\w.~-]*)$`)
	npmVersion = pattern(`^\d{1,15}\.\d{1,15}\.\d{1,15}(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
)

type npmReport struct {
	AuditReportVersion int
	Message            string
	Vulnerabilities    map[string]struct {
		// Via has advisories, and the names of flawed packages that this one needs.
		Via   []json.RawMessage
		Nodes []string
		// FixAvailable is false, true or an object.
		FixAvailable any
	}
	Metadata struct{ Dependencies struct{ Total int } }
}

func runNpmAudit(ctx context.Context, b *batch, registry string) error {
	f := b.files[0]
	folders, err := writeProject(b.dir, f.packages)
	if err != nil {
		return err
	}
	args := []string{
		"audit", "--json", "--package-lock-only", "--ignore-scripts", "--offline=false", "--prefix=" + b.dir,
		"--globalconfig=" + filepath.Join(b.root, "no-npmrc"), "--fetch-retries=1", "--fetch-retry-mintimeout=500", "--fetch-timeout=60000",
	}
	if registry != "" {
		args = append(args, "--registry="+registry)
	}
	out, err := b.exec(ctx, args...)
	if err != nil {
		return err
	}
	var report npmReport
	switch err := b.decode(out, &report, 1); {
	case err != nil:
		return err
	case report.AuditReportVersion == 0 && report.Message != "":
		return errors.New("npm-audit got no advisories: " + report.Message)
	case report.AuditReportVersion != 2 || report.Vulnerabilities == nil:
		return b.garbled()
	}
	for _, flawed := range report.Vulnerabilities {
		var advisories []npmAdvisory
		for _, via := range flawed.Via {
			var a npmAdvisory
			if json.Unmarshal(via, &a) != nil || a.Severity == "" {
				return b.garbled() // Our project has no package that needs another.
			}
			advisories = append(advisories, a)
		}
		for _, folder := range flawed.Nodes {
			if p, known := folders[folder]; known {
				reportAdvisories(f, p, recordsFor(p, advisories, flawed.FixAvailable != false))
			} else {
				b.strays[folder] = true
			}
		}
	}
	if report.Metadata.Dependencies.Total == len(folders) {
		markAudited(f)
	}
	return nil
}

// writeProject makes a project that needs each of the packages, and returns them by their folders.
func writeProject(dir string, packages []scan.Package) (map[string]scan.Package, error) {
	type object = map[string]any
	needs, folders := object{}, map[string]scan.Package{}
	manifest := object{"dependencies": needs}
	entries := object{"": manifest}
	for i, p := range packages {
		// Two versions of one package can lie side by side only under aliases.
		alias := fmt.Sprint("p", i)
		needs[alias], folders["node_modules/"+alias] = "npm:"+p.Name+"@"+p.Version, p
		entries["node_modules/"+alias] = object{"name": p.Name, "version": p.Version}
	}
	for name, content := range map[string]object{"package.json": manifest, "package-lock.json": {"lockfileVersion": 3, "packages": entries}} {
		text, _ := json.Marshal(content) // It holds only strings and numbers.
		if err := create(dir, name, text); err != nil {
			return nil, err
		}
	}
	return folders, nil
}

// recordsFor returns those of a package's advisories that are about this
// version. npm says only that some are, so if none seems to be, all count.
func recordsFor(p scan.Package, advisories []npmAdvisory, fixable bool) []osv.Record {
	var all []osv.Record
	for _, a := range advisories {
		all = append(all, a.record(p, fixable))
	}
	if some := slices.DeleteFunc(slices.Clone(all), func(r osv.Record) bool { return !r.Affects(osv.QueryFor(p), nil) }); len(some) > 0 {
		return some
	}
	return all
}
