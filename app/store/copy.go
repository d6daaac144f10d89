package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// CopyTo copies an embedded store into an empty one in PostgreSQL, all or nothing,
// and returns how many rows it had. Jobs are left out: the work table says what is owed.
func (s *Store) CopyTo(ctx context.Context, to *Store) (rows int, err error) {
	var written error
	err = s.Read(ctx, func(from *Tx) {
		// In the order of their making, a table comes after those that it refers to.
		tables := all(from, column[string], `SELECT name FROM sqlite_schema WHERE type = 'table'
			AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'river%' AND name NOT LIKE 'goose%' ORDER BY rowid`)
		written = to.Do(ctx, func(tx *Tx) {
			for _, table := range tables {
				if tx.count(table) > 0 {
					tx.fail(fmt.Errorf("the database is in use: its table %s is not empty; give an empty one", table))
				}
			}
			for _, table := range tables {
				copyTable(from, tx, table)
				had, has := from.count(table), tx.count(table)
				if rows += has; from.err != nil || had != has {
					tx.fail(errors.Join(fmt.Errorf("%d of the %d rows of %s were copied", has, had, table), from.err))
				}
			}
			for _, p := range tx.Enrolled() {
				tx.Retire(p.ID)
			}
		})
	})
	return rows, errors.Join(written, err)
}

func (tx *Tx) count(table string) int {
	n, _ := first(all(tx, column[int], `SELECT COUNT(*) FROM `+table))
	return n
}

func copyTable(from, to *Tx, table string) {
	type field struct{ name, kind string }
	fields := all(from, func(f *field) []any { return []any{&f.name, &f.kind} }, `SELECT name, type FROM pragma_table_info($1) ORDER BY cid`, table)
	from.Run(func(ctx context.Context, t *sql.Tx) (err error) {
		rows, err := t.QueryContext(ctx, `SELECT * FROM `+table)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, rows.Close()) }()
		// A batch goes as one array for each column.
		columns, arrays := make([][]any, len(fields)), make([]string, len(fields))
		for i, f := range fields {
			arrays[i] = fmt.Sprintf("CAST($%d AS %s[])", i+1, strings.Replace(f.kind, "INTEGER", "BIGINT", 1))
		}
		send := func() {
			args := make([]any, len(columns))
			for i := range columns {
				args[i], columns[i] = columns[i], nil
			}
			to.exec(`INSERT INTO `+table+` SELECT * FROM unnest(`+strings.Join(arrays, ", ")+`)`, args...)
		}
		for size := 0; to.err == nil && rows.Next(); {
			row, targets := make([]any, len(fields)), make([]any, len(fields))
			for i := range row {
				targets[i] = &row[i]
			}
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			for i, value := range row {
				if n, is := value.(int64); is && fields[i].kind == "BOOLEAN" {
					value = n != 0
				}
				text, _ := value.(string)
				columns[i], size = append(columns[i], value), size+8+len(text)
			}
			if size > 1<<20 {
				send()
				size = 0
			}
		}
		send()
		return rows.Err()
	})
	for _, f := range fields {
		if f.kind == "INTEGER" { // An automatic id goes on from the highest that was copied.
			to.exec(`SELECT setval(pg_get_serial_sequence($1, $2), MAX(`+f.name+`)) FROM `+table, table, f.name)
		}
	}
}
