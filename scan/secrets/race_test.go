//go:build race

package secrets

// The race detector makes regexps some twenty times slower.
const (
	rounds      = 1
	hostileSize = 32 << 10
)
