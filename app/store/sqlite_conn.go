package store

import (
	"context"
	"database/sql/driver"
)

// mostKept bounds the statements of one connection.
const mostKept = 300

// A connector makes keepingConns.
type connector struct{ driver.Connector }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &keepingConn{conn: opened.(conn), kept: map[string]statement{}}, nil
}

type conn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// A keepingConn is a connection to SQLite that keeps its statements, ours and the
// job queue's: to parse one costs more than to run it. Only the commit of a
// transaction that was begun as durable waits for the disk.
type keepingConn struct {
	conn
	// kept has the statements that are not in use.
	kept    map[string]statement
	syncing bool
}

type durableKey struct{}

func (c *keepingConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if ctx.Value(durableKey{}) != nil {
		c.syncing = true
		if _, err := c.conn.ExecContext(ctx, `PRAGMA synchronous = FULL`, nil); err != nil {
			return nil, err
		}
	}
	return c.conn.BeginTx(ctx, options)
}

// ResetSession comes before each new use of the connection.
func (c *keepingConn) ResetSession(ctx context.Context) error {
	if c.syncing {
		_, err := c.conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA synchronous = NORMAL`, nil)
		c.syncing = err != nil
	}
	return c.conn.ResetSession(ctx)
}

func (c *keepingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	defer c.keep(query, s)
	return s.ExecContext(ctx, args)
}

func (c *keepingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := s.QueryContext(ctx, args)
	if err != nil {
		c.keep(query, s)
		return nil, err
	}
	return keptRows{rows, func() { c.keep(query, s) }}, nil
}

type keptRows struct {
	driver.Rows
	release func()
}

func (r keptRows) Close() error {
	defer r.release()
	return r.Rows.Close()
}

func (c *keepingConn) take(ctx context.Context, query string) (statement, error) {
	if s, kept := c.kept[query]; kept {
		delete(c.kept, query)
		return s, nil
	}
	s, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.(statement), nil
}

func (c *keepingConn) keep(query string, s statement) {
	if c.kept[query] != nil || len(c.kept) == mostKept {
		c.forget()
	}
	c.kept[query] = s
}

func (c *keepingConn) forget() {
	for _, s := range c.kept {
		_ = s.Close() // It could only repeat the error of its last run.
	}
	clear(c.kept)
}

func (c *keepingConn) Close() error {
	c.forget()
	return c.conn.Close()
}
