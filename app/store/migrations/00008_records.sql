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
    source  TEXT NOT NULL,
    data    TEXT NOT NULL -- the finding, or a part of it
);
CREATE INDEX events_finding ON events (repo, finding, id);
CREATE INDEX events_closed ON events (at) WHERE what = 'closed';

-- Of what is open already, only this much is known.
INSERT INTO events (at, repo, finding, what, actor, reason, expires, source, data)
SELECT at, repo, id, what, actor, reason, expires, '', data FROM (
    SELECT found_at AS at, 0 AS step, repo, id, 'opened' AS what, 'secrev' AS actor, '' AS reason, '' AS expires, data FROM findings
    UNION ALL
    SELECT CASE WHEN s.created_at > f.found_at THEN s.created_at ELSE f.found_at END, 1, f.repo, f.id, 'suppressed', 'unknown', s.justification, s.expires, f.data
    FROM findings f JOIN suppressions s ON s.id = f.id AND s.repo IN (f.repo, 0)
    UNION ALL
    SELECT CASE WHEN r.created_at > f.found_at THEN r.created_at ELSE f.found_at END, 2, f.repo, f.id, 'resolved', 'unknown', r.justification, '', f.data
    FROM findings f JOIN rotations r ON r.id = f.id
) AS known ORDER BY at, step;

-- The entries of each repository's own file, as events have told of them. No verdict reads this.
CREATE TABLE file_suppressions (
    repo          BIGINT NOT NULL,
    id            TEXT NOT NULL,
    justification TEXT NOT NULL,
    expires       TEXT NOT NULL,
    places        BIGINT NOT NULL,
    actor         TEXT NOT NULL,
    PRIMARY KEY (repo, id)
);

ALTER TABLE suppressions ADD COLUMN actor TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE rotations ADD COLUMN actor TEXT NOT NULL DEFAULT 'unknown';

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
