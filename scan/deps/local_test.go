package deps

import (
	"archive/zip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"secrev/internal/gittest"
	"secrev/internal/standin"
	"secrev/scan/osv"
)

const day = 24 * time.Hour

func aged(r osv.Record, age time.Duration) osv.Record {
	r.Modified = time.Now().Add(-age)
	return r
}

// export gives the content of a zip of records, or of one loose record.
func export(t *testing.T, name string, records ...osv.Record) files {
	var out strings.Builder
	if filepath.Ext(name) == ".json" {
		check(t, json.NewEncoder(&out).Encode(records[0]))
		return files{name: out.String()}
	}
	archive := zip.NewWriter(&out)
	for _, r := range records {
		member, err := archive.Create(r.ID + ".json")
		check(t, err)
		check(t, json.NewEncoder(member).Encode(r))
	}
	check(t, archive.Close())
	return files{name: out.String()}
}

func startLocal(t *testing.T, parts ...files) (*gittest.Repo, *Scanner) {
	folder := gittest.Folder(t)
	for _, part := range parts {
		folder.Write(part)
	}
	s, err := New(Config{Dir: folder.Dir})
	check(t, err)
	return folder, s
}

var needsBad = files{"requirements.txt": "Bad==1.0"}

func TestALocalCopyIsBelievedOnlyIfFreshAndWhole(t *testing.T) {
	t.Parallel()
	const found, gap = "BLOCK blocking:X-1@requirements.txt:1", "INCOMPLETE gap:failed@requirements.txt"
	bad, busy := high("X-1", osv.PyPI, "bad"), export(t, "npm/all.zip", high("X-2", osv.Npm, "other"))
	withdrawn := bad
	withdrawn.Withdrawn = time.Now()
	for name, c := range map[string]struct {
		parts       []files
		want, words string
	}{
		"an ecosystem's zip": {[]files{export(t, "PyPI/all.zip", bad)}, found, "Upgrade bad to 2.0.0"},
		"the whole export":   {[]files{export(t, "all.zip", bad)}, found, "packages=1"},
		"a loose record":     {[]files{export(t, "X-1.json", bad)}, found, "packages=1"},
		"a newer loose one":  {[]files{export(t, "PyPI/all.zip", aged(bad, day)), export(t, "PyPI/X-1.json", withdrawn)}, "PASS", "checked=1"},
		"a quiet ecosystem":  {[]files{export(t, "PyPI/all.zip", aged(bad, 400*day)), busy}, found, "checked=1"},
		"stale, just copied": {[]files{export(t, "PyPI/all.zip", aged(bad, 8*day))}, gap, "the copy is too old"},
		"a date to come":     {[]files{export(t, "PyPI/all.zip", aged(bad, 8*day), aged(high("X-3", osv.PyPI, "a"), -400*day))}, gap, "the copy is too old"},
		"empty":              {nil, gap, "no record for PyPI"},
		"an empty zip":       {[]files{export(t, "PyPI/all.zip"), busy}, gap, "no record for PyPI"},
		"another ecosystem":  {[]files{busy}, gap, "download PyPI/all.zip"},
		"half a zip":         {[]files{{"PyPI/all.zip": export(t, "z", bad)["z"][:100]}, busy}, gap, "all.zip cannot be read"},
		"half a record":      {[]files{export(t, "PyPI/all.zip", bad), {"PyPI/X-4.json": `{"id":`}}, gap, "X-4.json cannot be read"},
	} {
		_, s := startLocal(t, c.parts...)
		r := scanFiles(t, s, needsBad)
		same(t, name, r.summary(), c.want)
		wantIn(t, r.text(t), c.words)
	}
}

func TestALocalCopyIsReloadedAndAnswersForWhatItHas(t *testing.T) {
	t.Parallel()
	folder, s := startLocal(t, export(t, "PyPI/all.zip", high("X-2", osv.PyPI, "other")))
	same(t, "before", scanFiles(t, s, needsBad).summary(), "PASS")
	folder.Write(export(t, "PyPI/all.zip", high("X-2", osv.PyPI, "other"), high("X-1", osv.PyPI, "bad")))
	same(t, "after", scanFiles(t, s, files{"requirements.txt": "bad==1.0", "package.json": `{"dependencies": {"a": "1.0.0"}}`}).summary(),
		"BLOCK blocking:X-1@requirements.txt:1 gap:failed@package.json")

	folder.Write(export(t, "npm/all.zip", high("X-3", osv.Npm, "other")))
	folder.Write(export(t, "PyPI/all.zip", aged(high("X-1", osv.PyPI, "bad"), 40*day)))
	check(t, os.Chtimes(folder.Path("PyPI/all.zip"), time.Time{}, time.Now().Add(-40*day)))
	wantIn(t, scanFiles(t, s, needsBad).text(t), "the copy of PyPI is too old")
}

func TestALocalCopyOrdersVersionsAsTheirEcosystemDoes(t *testing.T) {
	t.Parallel()
	_, s := startLocal(t, export(t, "all.zip", standin.Advisory("X-1", osv.PyPI, "bad", "2.0a1", standin.CVSSHigh)))
	same(t, "a development release is the earlier", scanFiles(t, s, files{"requirements.txt": "bad==2.0.dev1"}).summary(), "BLOCK blocking:X-1@requirements.txt:1")
	same(t, "an epoch is the later", scanFiles(t, s, files{"requirements.txt": "bad==1!0.1"}).summary(), "PASS")
}
