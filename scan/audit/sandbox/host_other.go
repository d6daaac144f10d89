//go:build !linux

package sandbox

import (
	"context"
	"errors"
)

var errSystem = errors.New("bubblewrap needs Linux; run the audit there")

type host struct{}

func newHost(context.Context, []string) (*host, error) { return nil, errSystem }

func (*host) execute(context.Context, string, []file, Limits) (ending, error) {
	return ending{}, errSystem
}
