package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// An attempt is an entry in the App's list of deliveries.
type attempt struct {
	Delivery
	id     int64
	at     time.Time
	status int
}

// Lose records that the deliveries were tried and got no answer.
func (g *GitHub) Lose(deliveries ...Delivery) {
	for _, d := range deliveries {
		g.attempted(d, 0)
	}
}

func (g *GitHub) attempted(d Delivery, status int) {
	defer g.lock()()
	g.attempts = append(g.attempts, attempt{d, g.nextID(), time.Now(), status})
}

func (a attempt) json() object {
	return object{"id": a.id, "guid": a.ID, "delivered_at": stamp(a.at), "status_code": a.status, "status": http.StatusText(a.status), "event": a.Event}
}

// listAttempts pages by cursor, newest first, and ignores a page number.
func (g *GitHub) listAttempts(c *call) (int, any) {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	cursor, _ := strconv.ParseInt(query.Get("cursor"), 10, 64)
	rest := slices.DeleteFunc(slices.Clone(g.attempts), func(a attempt) bool { return cursor > 0 && a.id > cursor })
	slices.Reverse(rest)
	if size = min(max(size, 30), g.maxPage); len(rest) > size {
		query.Set("cursor", fmt.Sprint(rest[size].id))
		c.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, g.APIURL, c.URL.Path, query.Encode()))
		rest = rest[:size]
	}
	return http.StatusOK, each(rest, attempt.json)
}

func (g *GitHub) showAttempt(c *call) (int, any) {
	for _, a := range g.attempts {
		if fmt.Sprint(a.id) == c.PathValue("delivery") {
			o := a.json()
			o["request"] = object{"headers": object{"X-GitHub-Event": a.Event}, "payload": json.RawMessage(a.Body)}
			return http.StatusOK, o
		}
	}
	return notFound()
}
