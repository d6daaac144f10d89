package store

import "time"

// A Pile is how many things wait, and since when the oldest has.
type Pile struct {
	Count int
	Since time.Time
}

// A Load is what the App has still to do, and who is there to do it.
type Load struct {
	// Owed is the work that is due or running, and Failing that whose last run failed. Neither has the work Aside.
	Owed    int
	Failing Pile
	// Deliveries leaves out those that are kept for a repository which is not being scanned.
	Deliveries, Alarms Pile
	Workers            int
	// Night is the last that finished, even while another runs.
	Night Night
}

// Load sums up the queues.
func (tx *Tx) Load() Load {
	pile := func(query string, args ...any) Pile {
		p, _ := first(all(tx, func(p *Pile) []any { return []any{&p.Count, ms{&p.Since}} }, query, args...))
		return p
	}
	l := Load{
		Failing: pile(`SELECT COUNT(*), MIN(failing_since) FROM work WHERE failures > 0 AND lane <> $1`, Aside),
		Deliveries: pile(`SELECT COUNT(*), MIN(received_at) FROM hints
			WHERE NOT done AND NOT EXISTS (SELECT 1 FROM repos WHERE id = hints.repo AND state <> $1)`, Active),
		Alarms:  pile(`SELECT COUNT(*), MIN(created_at) FROM outbox WHERE sent_at = 0`),
		Workers: len(tx.Processes()),
		Night:   tx.lastNight(`WHERE finished_at > 0`),
	}
	l.Owed, _ = first(all(tx, column[int], `SELECT COUNT(*) FROM work WHERE (due_at <= $1 OR process <> '') AND lane <> $2`, ms{&tx.Now}, Aside))
	return l
}
