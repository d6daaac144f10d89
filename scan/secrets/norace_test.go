//go:build !race

package secrets

const (
	ruleStride  = 1
	rounds      = 4
	hostileSize = 256 << 10
)
