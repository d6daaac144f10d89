package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"secrev/decide"
	"secrev/scan"
)

// areas has the words that put a path in each sensitive area. A plural counts too.
var areas = []struct{ name, words string }{
	{"auth", scan.AreaWords["auth"] + " authenticate authenticator credential token mfa totp ldap"},
	{"permissions", "authorize authorise authorizer role policy policies privilege grant access entitlement iam"},
	{"crypto", "crypto cryptography crypt cipher encrypt encryption decrypt tls ssl cert certificate signing signature hmac kms keystore keyring"},
	{"migrations", "migration migrate alembic flyway liquibase"},
	{"release tooling", "release goreleaser releaserc publish deploy deployment workflow ci circleci buildkite jenkinsfile dockerfile"},
	{"payments", scan.AreaWords["payment"]},
}

// Sensitive has the globs of the paths that are sensitive besides the built-in areas.
type Sensitive []string

// ParseSensitive reads globs with commas between. They are matched as exclusions are.
func ParseSensitive(list string) (s Sensitive, err error) {
	for glob := range strings.SplitSeq(list, ",") {
		if glob = strings.TrimSpace(glob); !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("%q is not a glob", glob)
		} else if glob != "" {
			s = append(s, glob)
		}
	}
	return s, nil
}

// of returns the area or glob that makes a path sensitive, or "".
func (s Sensitive) of(path string) string {
	words := scan.PathWords(path)
	for _, area := range areas {
		if slices.ContainsFunc(strings.Fields(area.words), func(w string) bool { return slices.Contains(words, w) || slices.Contains(words, w+"s") }) {
			return area.name
		}
	}
	for _, glob := range s {
		if (decide.Policy{Exclude: []decide.Exclusion{{Path: glob, Justification: "it is sensitive"}}}).Excludes(path) {
			return glob
		}
	}
	return ""
}
