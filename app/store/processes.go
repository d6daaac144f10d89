package store

import (
	"context"
	"errors"
	"time"
)

// A Process is one secrevd that does the work.
type Process struct {
	ID, Host string
	// Setup sums up its version, scanners and settings, which all should share.
	Setup string
	// Beats rises for as long as it lives.
	Beats  int64
	SeenAt time.Time
}

const selectProcesses = `SELECT id, host, setup, beats, seen_at FROM processes `

func processColumns(p *Process) []any {
	return []any{&p.ID, &p.Host, &p.Setup, &p.Beats, ms{&p.SeenAt}}
}

// Processes returns the workers that have shown life in the last minute.
func (tx *Tx) Processes() []Process {
	lately := tx.Now.Add(-time.Minute)
	return all(tx, processColumns, selectProcesses+`WHERE seen_at > $1 ORDER BY host, id`, ms{&lately})
}

// Enrolled returns every worker that has not been retired, dead or alive.
func (tx *Tx) Enrolled() []Process { return all(tx, processColumns, selectProcesses+`ORDER BY id`) }

// Enrol records a new worker.
func (tx *Tx) Enrol(p Process) {
	tx.exec(`INSERT INTO processes VALUES ($1, $2, $3, 0, $4) ON CONFLICT DO NOTHING`, p.ID, p.Host, p.Setup, ms{&tx.Now})
}

// Retire forgets a worker, and makes all that it was running or about to run due for the others.
func (tx *Tx) Retire(id string) {
	tx.exec(`DELETE FROM processes WHERE id = $1`, id)
	tx.exec(`UPDATE work SET process = '', due_at = $2 WHERE process = $1`, id, ms{&tx.Now})
	tx.ForgetJobs()
}

// ErrRetired says that the other workers took this one for dead.
var ErrRetired = errors.New("the other workers had no sign of life from this one, and have taken over its work; start it again")

type processKey struct{}

// AsProcess returns a context in which Do and Read fail with ErrRetired once a worker
// is retired. So one that wakes from a long pause cannot finish what another has taken over.
func AsProcess(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, processKey{}, id)
}

// fence is the check that AsProcess asks for. Only on a shared store can a living worker be retired.
func (s *Store) fence(tx *Tx) {
	if id, _ := tx.ctx.Value(processKey{}).(string); id != "" && s.Shared() &&
		len(all(tx, column[int], `SELECT 1 FROM processes WHERE id = $1`, id)) == 0 {
		tx.fail(ErrRetired)
	}
}

// Beat shows that a worker lives. It does not wait for a turn to write, which could take longer than the others wait.
func (s *Store) Beat(ctx context.Context, id string) error {
	result, err := s.DB().ExecContext(ctx, `UPDATE processes SET beats = beats + 1, seen_at = $2 WHERE id = $1`, id, time.Now().UnixMilli())
	if err != nil {
		return err
	}
	if n, err := result.RowsAffected(); err != nil || n > 0 {
		return err
	}
	return ErrRetired
}
