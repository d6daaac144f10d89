-- +goose Up

-- Changes with a repository's marks, scans, backlogs and findings, so that a reader need not look at them.
ALTER TABLE repos ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;
DROP INDEX findings_stamp;
