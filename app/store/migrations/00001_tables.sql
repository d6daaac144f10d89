-- Times are milliseconds since 1970; 0 is never. Columns named data hold JSON.

-- +goose Up
CREATE TABLE repos (
    id             BIGINT PRIMARY KEY, -- GitHub's id, or below 0 for a target
    installation   BIGINT NOT NULL,
    name           TEXT NOT NULL,
    clone_url      TEXT NOT NULL,
    web_url        TEXT NOT NULL,
    default_branch TEXT NOT NULL,
    visibility     TEXT NOT NULL,
    archived       BOOLEAN NOT NULL,
    state          TEXT NOT NULL,
    pushed_at      BIGINT NOT NULL,
    facts_at       BIGINT NOT NULL,
    added_at       BIGINT NOT NULL,
    checked_at     BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE hints (
    delivery     TEXT PRIMARY KEY,
    event        TEXT NOT NULL,
    action       TEXT NOT NULL,
    installation BIGINT NOT NULL,
    repo         BIGINT NOT NULL,
    ref          TEXT NOT NULL,
    pusher       TEXT NOT NULL,
    before_id    TEXT NOT NULL,
    after_id     TEXT NOT NULL,
    received_at  BIGINT NOT NULL,
    done         BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX hints_open ON hints (repo) WHERE NOT done;

CREATE TABLE marks (
    repo    BIGINT NOT NULL REFERENCES repos,
    scanner TEXT NOT NULL,
    version BIGINT NOT NULL,
    rules   TEXT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (repo, scanner)
);

-- The last scan that had anything to read.
CREATE TABLE scans (
    repo       BIGINT NOT NULL REFERENCES repos,
    scanner    TEXT NOT NULL,
    data       TEXT NOT NULL,
    scanned_at BIGINT NOT NULL,
    PRIMARY KEY (repo, scanner)
);

-- History that lies behind a mark and is still to be read.
CREATE TABLE backlogs (
    repo    BIGINT NOT NULL REFERENCES repos,
    scanner TEXT NOT NULL,
    version BIGINT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (repo, scanner)
);

-- Backlogs that were read, until a digest has summed them.
CREATE TABLE digest_parts (
    repo    BIGINT NOT NULL REFERENCES repos,
    scanner TEXT NOT NULL,
    data    TEXT NOT NULL,
    PRIMARY KEY (repo, scanner)
);

CREATE TABLE findings (
    repo     BIGINT NOT NULL REFERENCES repos,
    id       TEXT NOT NULL,
    kind     TEXT NOT NULL,
    serious  BOOLEAN NOT NULL,
    told     TEXT NOT NULL,
    data     TEXT NOT NULL,
    tips     TEXT NOT NULL, -- JSON
    found_at BIGINT NOT NULL,
    seen_at  BIGINT NOT NULL,
    PRIMARY KEY (repo, id)
);
CREATE INDEX findings_id ON findings (id);
CREATE INDEX findings_serious ON findings (repo, id, kind, told) WHERE serious;

CREATE TABLE suppressions (
    id            TEXT NOT NULL,
    repo          BIGINT NOT NULL, -- 0 for every repository
    justification TEXT NOT NULL,
    expires       TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    PRIMARY KEY (id, repo)
);

CREATE TABLE outbox (
    id         INTEGER PRIMARY KEY,
    data       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    due_at     BIGINT NOT NULL,
    attempts   BIGINT NOT NULL DEFAULT 0,
    error      TEXT NOT NULL DEFAULT '',
    sent_at    BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX outbox_unsent ON outbox (due_at) WHERE sent_at = 0;

-- What is owed, and when. A River job only says "look at this row now".
CREATE TABLE work (
    kind          TEXT NOT NULL,
    subject       BIGINT NOT NULL,
    lane          TEXT NOT NULL,
    due_at        BIGINT NOT NULL,
    queued        BOOLEAN NOT NULL DEFAULT FALSE,
    failures      BIGINT NOT NULL DEFAULT 0,
    failing_since BIGINT NOT NULL DEFAULT 0,
    error         TEXT NOT NULL DEFAULT '',
    told_at       BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject)
);
CREATE INDEX work_due ON work (due_at) WHERE NOT queued;

CREATE TABLE moments (
    name TEXT PRIMARY KEY,
    at   BIGINT NOT NULL
);
