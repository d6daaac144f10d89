package store

import (
	"context"
	"database/sql"
)

// A statement is one query, ready for its arguments.
type statement interface {
	ExecContext(ctx context.Context, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, args ...any) (*sql.Rows, error)
}

// statement prepares a query that the transaction keeps running: to parse it costs
// SQLite more than to run it. The transaction's end closes it.
func (tx *Tx) statement(t *sql.Tx, query string) statement {
	const often = 8
	if tx.uses == nil {
		tx.uses, tx.prepared = map[string]int{}, map[string]*sql.Stmt{}
	}
	if tx.uses[query]++; tx.uses[query] == often {
		// A query that cannot be prepared gives its error when it is run.
		tx.prepared[query], _ = t.PrepareContext(tx.ctx, query) //nolint:sqlclosecheck // See above.
	}
	if prepared := tx.prepared[query]; prepared != nil {
		return prepared
	}
	return unprepared{t, query}
}

type unprepared struct {
	tx    *sql.Tx
	query string
}

func (u unprepared) ExecContext(ctx context.Context, args ...any) (sql.Result, error) {
	return u.tx.ExecContext(ctx, u.query, args...)
}

func (u unprepared) QueryContext(ctx context.Context, args ...any) (*sql.Rows, error) {
	return u.tx.QueryContext(ctx, u.query, args...)
}
