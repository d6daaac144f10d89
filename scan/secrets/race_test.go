//go:build race

package secrets

// The race detector makes regexps some twenty times slower.
const (
	ruleStride  = 12
	rounds      = 1
	hostileSize = 32 << 10
)
