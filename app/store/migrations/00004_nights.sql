-- +goose Up
ALTER TABLE repos ADD COLUMN fork BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE work ADD COLUMN process TEXT NOT NULL DEFAULT ''; -- empty unless it is running
ALTER TABLE work ADD COLUMN run BIGINT NOT NULL DEFAULT 0;
ALTER TABLE packages ADD COLUMN inherited BOOLEAN NOT NULL DEFAULT FALSE;

-- The processes that do the work. Each adds to its beats for as long as it lives.
CREATE TABLE processes (
    id      TEXT PRIMARY KEY,
    host    TEXT NOT NULL,
    setup   TEXT NOT NULL,
    beats   BIGINT NOT NULL,
    seen_at BIGINT NOT NULL
);

-- A night is closed once its message is posted, and finished once that is delivered.
CREATE TABLE nights (
    id          INTEGER PRIMARY KEY,
    started_at  BIGINT NOT NULL,
    closed_at   BIGINT NOT NULL DEFAULT 0,
    finished_at BIGINT NOT NULL DEFAULT 0,
    verdict     TEXT NOT NULL DEFAULT ''
);

-- What the latest night has to say, for a sweep in any process to print.
CREATE TABLE night_lines (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

-- Entries that wait for the night's one message.
CREATE TABLE held (
    id   INTEGER PRIMARY KEY,
    data TEXT NOT NULL
);

-- Repositories that a webhook said would leave, or that a listing lacked, since the last night.
CREATE TABLE departures (
    repo      BIGINT PRIMARY KEY,
    announced BOOLEAN NOT NULL,
    noticed   BOOLEAN NOT NULL
);

CREATE TABLE memos (
    name TEXT PRIMARY KEY,
    data TEXT NOT NULL
);

-- Secrets that no longer work. Their findings stay, closed, as a record.
CREATE TABLE rotations (
    id            TEXT PRIMARY KEY,
    justification TEXT NOT NULL,
    created_at    BIGINT NOT NULL
);
