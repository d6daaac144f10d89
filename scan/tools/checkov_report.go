package tools

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"secrev/decide"
)

// A reading is what checkov's report says of one sheet.
type reading struct {
	unparsed bool
	// read has the address of each resource that the checks ran on.
	read map[string]bool
	// cleared has an address and a flaw's name where a check of ours passed.
	cleared map[[2]string]bool
	failed  []checkovResult
}

type readings struct {
	batch  *batch
	sheets map[string]*sheet
	of     map[*sheet]*reading
	// off has, by view, the starts of the addresses that have no instance.
	off map[*view][]string
}

func newReadings(b *batch, sheets map[string]*sheet) readings {
	r := readings{b, sheets, map[*sheet]*reading{}, map[*view][]string{}}
	for _, s := range sheets {
		r.of[s] = &reading{read: map[string]bool{}, cleared: map[[2]string]bool{}}
	}
	return r
}

// sheet returns the sheet at a path in the report, unless another framework is its reader.
func (r readings) sheet(name, framework string) *sheet {
	name = strings.TrimPrefix(filepath.ToSlash(name), filepath.ToSlash(filepath.Join(r.batch.dir, viewsDir)))
	s := r.sheets[strings.TrimPrefix(name, "/")]
	if s == nil {
		r.batch.strays[name] = true
	} else if s.framework != framework {
		return nil
	}
	return s
}

func (r readings) add(report checkovReport) {
	if report.Results == nil {
		return
	}
	if report.Framework == "terraform_json" { // Only some of its addresses have the type.
		for _, results := range [][]checkovResult{report.Results.Passed, report.Results.Failed} {
			for i := range results {
				results[i].Resource = lastPart(results[i].Resource)
			}
		}
	}
	for _, name := range report.Results.Unparsed {
		if s := r.sheet(name, report.Framework); s != nil {
			r.of[s].unparsed = true
		}
	}
	for _, c := range report.Results.Passed {
		if s := r.sheet(c.Path, report.Framework); s == nil || !strings.HasPrefix(c.ID, "SECREV_") {
			continue
		} else if w, rated := flawOf(checkovFlaws, c.ID); rated {
			r.of[s].cleared[[2]string{c.Resource, w.name}] = true
		} else if c.ID == "SECREV_READ" {
			r.of[s].read[c.Resource] = true
		}
	}
	// A skip that got through, in a spelling that we missed, counts as a failure.
	for _, c := range slices.Concat(report.Results.Failed, report.Results.Skipped) {
		switch s := r.sheet(c.Path, report.Framework); {
		case s == nil:
		case c.ID == "SECREV_OFF":
			r.off[s.view] = append(r.off[s.view], c.Resource+".")
		case c.ID == "SECREV_MODULE_OFF":
			// A call's address lacks the last "module." of its resources'.
			at := strings.LastIndexByte(c.Resource, '.') + 1
			r.off[s.view] = append(r.off[s.view], strings.TrimSuffix(c.Resource[:at], "module.")+"module."+c.Resource[at:]+".")
		default:
			r.of[s].failed = append(r.of[s].failed, c)
		}
	}
}

var crashedCheck = pattern(`Failed to run check (\w+) on /([^:\s]+):`)

// addCrashes reads the log, which alone shows that a check which could have blocked gave no result.
func (r readings) addCrashes(log []byte) {
	for _, match := range crashedCheck().FindAllStringSubmatch(string(log), -1) {
		if w, _ := flawOf(checkovFlaws, match[1]); w.severity == decide.High && r.sheets[match[2]] != nil {
			r.sheets[match[2]].mark(decide.Partial, "checkov's check "+match[1]+" crashed on one of its resources")
		}
	}
}

// accounts reports whether the report has all that it must of a sheet.
func (r *reading) accounts(s *sheet) bool {
	witnessed, named := s.witness == nil, map[string]bool{}
	for address := range r.read {
		witnessed, named[lastPart(address)] = witnessed || strings.Contains(address, *s.witness), true
	}
	for name := range s.resources {
		witnessed = witnessed && named[name]
	}
	return witnessed
}

func lastPart(address string) string { return address[strings.LastIndexByte(address, '.')+1:] }

// settle gives files their findings and buckets. One that is left out of any view has neither.
func (r readings) settle(views []*view) {
	lost, reported := map[*file]bool{}, map[*file]map[string]bool{}
	for _, v := range views {
		silent := true
		for _, s := range v.sheets {
			silent = silent && len(r.of[s].read) == 0 && !r.of[s].unparsed
		}
		for _, name := range slices.Sorted(maps.Keys(v.sheets)) {
			s := v.sheets[name]
			switch {
			case r.of[s].unparsed:
				s.markUnparsed("checkov could not parse it", v.excuse)
			case !r.of[s].accounts(s) || silent && isVariables(name):
				if lost[s.file] = lost[s.file] || v.excuse == ""; v.excuse != "" {
					s.markUnparsed("checkov left out some or all of it", v.excuse)
				}
			default:
				s.mark(decide.Checked, "")
			}
			if reported[s.file] == nil {
				reported[s.file] = map[string]bool{}
			}
			r.report(s, reported[s.file])
		}
	}
	for f, is := range lost {
		if is && len(f.findings) > 0 {
			f.mark(decide.Failed, "checkov left out some of it")
		} else if is && !f.bucket.IsGap() {
			f.bucket = ""
		}
	}
}

// report gives a sheet's file one finding for each flaw and resource. seen has
// what earlier views gave it.
func (r readings) report(s *sheet, seen map[string]bool) {
	got := r.of[s]
	rank := func(c checkovResult) int {
		w, _ := flawOf(checkovFlaws, c.ID)
		return w.rank(c.ID)
	}
	decide.Sort(got.failed, func(a, b checkovResult) int {
		return cmp.Or(a.Lines[0]-b.Lines[0], cmp.Compare(a.Resource, b.Resource), rank(a)-rank(b), cmp.Compare(a.ID, b.ID))
	})
	for _, c := range got.failed {
		w, kept := checkovFlaw(c.ID, c.Name)
		excuse := s.view.excuse
		if r.isOff(s, c) {
			excuse = "its count or condition leaves it out, with the values that the repository gives"
		}
		if !kept || got.cleared[[2]string{c.Resource, w.name}] && !strings.HasPrefix(c.ID, "SECREV_") {
			continue
		}
		at := s.resource(c)
		key := func() string { return fmt.Sprint(w.id(at), at.line, excuse) }
		if s.view.varFile != "" && !seen[key()] {
			at.identity, at.address = append(at.identity, path.Base(s.view.varFile), path.Dir(s.view.varFile)), at.address+" with "+s.view.varFile
		}
		if !seen[key()] {
			seen[key()] = true
			s.reportFlaw(w, c.ID, at, excuse)
		}
	}
}

// isOff reports whether a resource has no instance. Only checkov's graph checks
// run on one whose count is 0.
func (r readings) isOff(s *sheet, c checkovResult) bool {
	if condition := s.resources[lastPart(c.Resource)].condition; condition != "" {
		return !r.of[s].read[probeType+"."+condition]
	}
	return s.framework == "terraform" && (strings.Contains(c.Class, ".graph.") && !r.of[s].read[c.Resource] ||
		slices.ContainsFunc(r.off[s.view], func(start string) bool { return strings.HasPrefix(c.Resource+".", start) }))
}

var bucketName = pattern(`(?m)^\s*bucket\s*=\s*("[^"$\n]+")\s*$`)

func (s *sheet) resource(c checkovResult) resource {
	if known, is := s.resources[lastPart(c.Resource)]; is {
		return known
	}
	dir, line := path.Dir(s.item.Path), c.Lines[0]
	switch {
	case s.resources != nil:
		return resource{line: 0, address: "", identity: []string{dir}}
	case s.framework == "dockerfile":
		return resource{line: line, address: lastPart(c.Resource), identity: []string{dir, lastPart(c.Resource)}}
	case s.view.root == "":
		return resource{line: line, address: c.Resource, identity: []string{dir, c.Resource}}
	}
	// Adding a count of 1 makes no other resource.
	address := strings.ReplaceAll(c.Resource, "[0]", "")
	if strings.HasPrefix(address, "module.") {
		return resource{line: line, address: address + " from " + s.view.root + "/", identity: []string{s.view.root, address}}
	}
	// No two buckets in the world have one name, so its id can survive a move to another folder.
	if from, to := s.span(line, c.Lines[1]); strings.HasPrefix(address, "aws_s3_bucket.") {
		if name := bucketName().FindSubmatch(s.text[from:to]); name != nil {
			dir = string(name[1])
		}
	}
	return resource{line: line, address: address, identity: []string{dir, address}}
}
