-- +goose Up

-- One row for each attempt at a model. Money is in millionths of a dollar.
CREATE TABLE spend (
    id       INTEGER PRIMARY KEY,
    day      TEXT NOT NULL, -- the UTC date of the reservation
    target   TEXT NOT NULL,
    purpose  TEXT NOT NULL,
    stage    TEXT NOT NULL,
    provider TEXT NOT NULL,
    cost     BIGINT NOT NULL, -- the worst case, until it is settled
    settled  BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX spend_day ON spend (day, target, purpose, cost);

-- What models have answered, and which files that has settled.
CREATE TABLE answers (
    target  TEXT NOT NULL,
    key     TEXT NOT NULL,
    data    TEXT NOT NULL,
    used_at BIGINT NOT NULL,
    PRIMARY KEY (target, key)
);
CREATE INDEX answers_used ON answers (used_at);

-- Where each repository stands in the nightly rotation.
CREATE TABLE turns (
    repo BIGINT PRIMARY KEY REFERENCES repos,
    data TEXT NOT NULL
);
