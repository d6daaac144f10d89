package standin

import (
	"crypto/sha256"
	"slices"

	"secrev/scan/model"
)

const (
	bytesPerToken  = 4
	framingTokens  = 3    // around each part
	shortestCached = 1024 // tokens
	cacheLookback  = 20   // parts before a breakpoint at which a prefix is looked for
)

// A promptPart is a tool, or a block of a message. A breakpoint asks to cache
// the prompt up to its end.
type promptPart struct {
	text       string
	breakpoint bool
}

type prefix [sha256.Size]byte

func modelTokens(bytes int) int { return (bytes + bytesPerToken - 1) / bytesPerToken }

func (p promptPart) tokens() int { return modelTokens(len(p.text)) + framingTokens }

func (p modelPrompt) tokens() (n int) {
	for _, part := range p.parts {
		n += part.tokens()
	}
	return n
}

// bill reads and fills the cache, which never expires, and prices the request.
func (m *Model) bill(api modelAPI, p modelPrompt, out int) ModelUsage {
	defer m.lock()()
	u := ModelUsage{Out: out}
	key, written := prefix(sha256.Sum256([]byte(p.Model))), 0
	for i, part := range p.parts {
		key = sha256.Sum256(append(key[:], part.text...))
		u.In += part.tokens()
		ahead := p.parts[i:min(i+cacheLookback, len(p.parts))]
		if m.cached[key] && slices.ContainsFunc(ahead, func(p promptPart) bool { return p.breakpoint }) {
			u.CacheRead = u.In
		}
		if part.breakpoint && u.In >= shortestCached {
			m.cached[key], written = true, u.In
		}
	}
	u.CacheWrite = max(written-u.CacheRead, 0)
	read, write := api.rates()
	price := m.prices[p.Model]
	hundredths := model.Money(100*(u.In-u.CacheRead-u.CacheWrite)+read*u.CacheRead+write*u.CacheWrite)*price.In + model.Money(100*out)*price.Out
	u.Billed = (hundredths + 1e8 - 1) / 1e8
	return u
}
