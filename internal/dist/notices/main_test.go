package main

import (
	"strings"
	"testing"

	"secrev/internal/gittest"
)

func linkedWith(t *testing.T, files gittest.Files) []pkg {
	folder := gittest.Folder(t)
	folder.Write(gittest.Files{"inner/used/a.go": ""})
	folder.Write(files)
	return []pkg{
		{ImportPath: "secrev/decide", Module: &module{Path: "secrev", Main: true}},
		{
			ImportPath: "example.com/lib/inner/used", Dir: folder.Path("inner/used"), EmbedFiles: []string{"rules.toml"},
			Module: &module{Path: "example.com/lib", Version: "v1.0.0", Dir: folder.Dir},
		},
	}
}

func TestNoticesCoverWhatIsLinked(t *testing.T) {
	var out strings.Builder
	gittest.Check(t, write(&out, "secrev", linkedWith(t, gittest.Files{
		"LICENSE.md": "own terms", "NOTICE": "a credit", "inner/COPYING": "borrowed terms", "other/LICENSE": "not linked", "notice.go": "code",
	})))
	_, got, _ := strings.Cut(out.String(), "=\n")
	gittest.Same(t, "notices", got, "example.com/lib v1.0.0\nwith the data of example.com/lib/inner/used/rules.toml\n"+
		"\n--- LICENSE.md\n\nown terms\n\n--- NOTICE\n\na credit\n\n--- inner/COPYING\n\nborrowed terms\n")
}

func TestModuleWithoutLicenceFails(t *testing.T) {
	for name, files := range map[string]gittest.Files{
		"none": nil, "empty": {"LICENSE": "\n"}, "a notice": {"NOTICE": "a credit"}, "code": {"license.go": "code"}, "of a part": {"inner/LICENSE": "terms"},
	} {
		var out strings.Builder
		err := write(&out, "secrev", linkedWith(t, files))
		if err == nil || !strings.Contains(err.Error(), "example.com/lib v1.0.0 has no licence file") || out.Len() > 0 {
			t.Errorf("%s: got %v, after %q", name, err, &out)
		}
	}
}
