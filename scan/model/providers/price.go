package providers

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"secrev/scan/model"
)

func dollars(in, out model.Money) model.Price {
	return model.Price{In: in * model.USD, Out: out * model.USD}
}

// listPrices are Anthropic's of 2026-08-22.
var listPrices = map[string]model.Price{
	"claude-fable-5":    dollars(10, 50),
	"claude-opus-5":     dollars(5, 25),
	"claude-opus-4-8":   dollars(5, 25),
	"claude-opus-4-7":   dollars(5, 25),
	"claude-opus-4-6":   dollars(5, 25),
	"claude-sonnet-5":   dollars(2, 10),
	"claude-sonnet-4-6": dollars(3, 15),
	"claude-sonnet-4-5": dollars(3, 15),
	"claude-haiku-4-5":  dollars(1, 5),
}

var (
	snapshotDate = regexp.MustCompile(`-\d{8}$`)
	priceEntry   = regexp.MustCompile(`^(\S+?)\s*=\s*(\d{1,4}(?:\.\d+)?)\s*/\s*(\d{1,4}(?:\.\d+)?)$`)
)

func listPrice(id string) (model.Price, bool) {
	price, ok := listPrices[snapshotDate.ReplaceAllString(id, "")]
	return price, ok
}

// priceOf prefers the configured price. A list price holds only where Anthropic bills.
func priceOf(id string, listed bool, configured string) (model.Price, error) {
	prices := map[string]model.Price{}
	for i, entry := range strings.Split(configured, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		parts := priceEntry.FindStringSubmatch(entry)
		if parts == nil {
			return model.Price{}, fmt.Errorf("SECREV_MODEL_PRICES: entry %d is not ID=IN/OUT, in USD per million tokens, as in my-model=0.5/2", i+1)
		}
		if _, twice := prices[parts[1]]; twice {
			return model.Price{}, fmt.Errorf("SECREV_MODEL_PRICES: entry %d prices a model again; keep one", i+1)
		}
		prices[parts[1]] = model.Price{In: money(parts[2]), Out: money(parts[3])}
	}
	if price, ok := prices[id]; ok {
		return price, nil
	}
	if price, ok := listPrice(id); ok && listed {
		return price, nil
	}
	return model.Price{}, fmt.Errorf("%s has no known price, so no budget could hold; add %[1]s=IN/OUT to SECREV_MODEL_PRICES, in USD per million tokens (0/0 for a model of your own)", id)
}

func money(decimal string) model.Money {
	usd, _ := strconv.ParseFloat(decimal, 64) // priceEntry has matched it.
	return model.Money(math.Round(usd * float64(model.USD)))
}

// usage counts tokens by how they are billed.
type usage struct {
	plain, cacheRead, cacheWrite, hourWrite, out int64
	// usOnly is inference that is kept in the US, which a workspace can make its default.
	usOnly bool
}

// dearest is the most that so many tokens can be billed as, with caching as we ask for it.
func dearest(in, out int) usage { return usage{cacheWrite: int64(in), out: int64(out)} }

// cost rounds up.
func (u usage) cost(p model.Price) model.Money {
	hundredths := float64(100*u.plain+10*u.cacheRead+125*u.cacheWrite+200*u.hourWrite)*float64(p.In) + float64(100*u.out)*float64(p.Out)
	if u.usOnly {
		hundredths += hundredths / 10
	}
	return model.Money(math.Ceil(hundredths / 1e8))
}

// settle fills in what the reply used, unless the counts cannot be true.
func (u usage) settle(reply *model.Reply, p model.Price) {
	counts := []int64{u.plain, u.cacheRead, u.cacheWrite, u.hourWrite, u.out}
	for _, n := range counts {
		if n < 0 || n > 100_000_000 {
			return
		}
	}
	reply.In, reply.Out, reply.Cost = int(u.plain+u.cacheRead+u.cacheWrite+u.hourWrite), int(u.out), u.cost(p)
}
