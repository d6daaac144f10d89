// Package canarytest lets the canary pass against stand-in servers.
package canarytest

import (
	"fmt"

	"secrev/internal/standin"
	"secrev/scan/canary"
)

// AddAdvisories publishes one made-up critical advisory for each package that
// the canary plants. It affects the planted release and older ones, in any
// repository. It panics if the corpus cannot be read.
func AddAdvisories(server *standin.OSV) {
	key, err := canary.Key()
	if err != nil {
		panic(err)
	}
	for i, e := range key {
		if name := e.Package.Package; name.Name != "" {
			server.Add(standin.Advisory(fmt.Sprintf("GHSA-cnry-0000-%04d", i), name.Ecosystem, name.Name, nextPatch(e.Package.Version), standin.CVSSCritical))
		}
	}
}

// nextPatch returns the release after a version of two or three numbers.
func nextPatch(version string) string {
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // A number that is left out is 0.
	return fmt.Sprintf("%d.%d.%d", major, minor, patch+1)
}
