-- +goose Up

CREATE TABLE audits (
    id         INTEGER PRIMARY KEY,
    repo       BIGINT NOT NULL, -- 0 for a folder
    name       TEXT NOT NULL,
    folder     TEXT NOT NULL, -- a digest of the folder's path
    scope      TEXT NOT NULL,
    approver   TEXT NOT NULL,
    started_by TEXT NOT NULL,
    in_app     BOOLEAN NOT NULL,
    cap        BIGINT NOT NULL,
    commit_id  TEXT NOT NULL,
    digest     TEXT NOT NULL DEFAULT '',
    state      TEXT NOT NULL,
    stage      BIGINT NOT NULL DEFAULT 0,
    error      TEXT NOT NULL DEFAULT '',
    created_at BIGINT NOT NULL,
    ended_at   BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX audits_repo ON audits (repo, id);
CREATE INDEX spend_target ON spend (target, cost);

-- One row for each finished step.
CREATE TABLE audit_artifacts (
    audit    BIGINT NOT NULL REFERENCES audits,
    step     TEXT NOT NULL,
    data     TEXT NOT NULL,
    markdown TEXT NOT NULL,
    PRIMARY KEY (audit, step)
);

-- The findings that an audit's decision request asks about.
CREATE TABLE audit_questions (
    audit   BIGINT NOT NULL REFERENCES audits,
    finding TEXT NOT NULL,
    PRIMARY KEY (audit, finding)
);

-- No row is ever changed: a finding's last decision stands.
CREATE TABLE audit_decisions (
    id         INTEGER PRIMARY KEY,
    audit      BIGINT NOT NULL REFERENCES audits,
    finding    TEXT NOT NULL,
    confirmed  BOOLEAN NOT NULL,
    why        TEXT NOT NULL,
    decided_by TEXT NOT NULL,
    decided_at BIGINT NOT NULL
);
CREATE INDEX audit_decisions_finding ON audit_decisions (audit, finding);
