//go:build !race

package secrets

const (
	rounds      = 4
	hostileSize = 256 << 10
)
