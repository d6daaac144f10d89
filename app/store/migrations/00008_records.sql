-- +goose Up

-- What happened to each finding. A row says what the finding was, and so outlives it.
CREATE TABLE events (
    id      INTEGER PRIMARY KEY,
    at      BIGINT NOT NULL,
    repo    BIGINT NOT NULL,
    finding TEXT NOT NULL,
    what    TEXT NOT NULL,
    actor   TEXT NOT NULL,
    reason  TEXT NOT NULL,
    expires TEXT NOT NULL,
    data    TEXT NOT NULL
);
CREATE INDEX events_finding ON events (repo, finding, id);

-- The entries of each repository's own file, as events have told of them. No verdict reads this.
CREATE TABLE file_suppressions (
    repo          BIGINT NOT NULL,
    id            TEXT NOT NULL,
    justification TEXT NOT NULL,
    expires       TEXT NOT NULL,
    actor         TEXT NOT NULL,
    PRIMARY KEY (repo, id)
);

ALTER TABLE suppressions ADD COLUMN actor TEXT NOT NULL DEFAULT '';
ALTER TABLE rotations ADD COLUMN actor TEXT NOT NULL DEFAULT '';

-- One row for each UTC date on which a night began, with every repository packed into it.
CREATE TABLE days (
    day     TEXT PRIMARY KEY,
    tallies TEXT NOT NULL, -- varints in base64, for charts
    repos   TEXT NOT NULL  -- gzipped JSON in base64
);

CREATE TABLE last_night (
    id   BIGINT PRIMARY KEY, -- always 1
    data TEXT NOT NULL
);

-- A finding's redacted excerpt and its owners, which a worker makes on request.
CREATE TABLE details (
    repo    BIGINT NOT NULL,
    id      TEXT NOT NULL,
    wanted  BOOLEAN NOT NULL,
    data    TEXT NOT NULL,
    made_at BIGINT NOT NULL,
    PRIMARY KEY (repo, id)
);
CREATE INDEX details_wanted ON details (repo) WHERE wanted;
