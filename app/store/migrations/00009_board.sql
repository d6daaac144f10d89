-- +goose Up

-- Tells whether a repository's findings have changed, without a look at them.
CREATE INDEX findings_stamp ON findings (repo, seen_at, told);
