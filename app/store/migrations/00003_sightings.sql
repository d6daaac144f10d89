-- +goose Up

-- Where a scanner that reads tips last saw a finding. One with no sighting is closed.
CREATE TABLE sightings (
    repo    BIGINT NOT NULL REFERENCES repos,
    ref     TEXT NOT NULL, -- empty for the default branch
    scanner TEXT NOT NULL,
    path    TEXT NOT NULL,
    id      TEXT NOT NULL,
    data    TEXT NOT NULL
);
-- No index has a whole path, which can be longer than PostgreSQL allows there.
CREATE INDEX sightings_ref ON sightings (repo, ref);
CREATE INDEX sightings_id ON sightings (repo, id);

-- The dependencies of each default branch.
CREATE TABLE packages (
    repo        BIGINT NOT NULL REFERENCES repos,
    path        TEXT NOT NULL,
    commit_id   TEXT NOT NULL,
    line        BIGINT NOT NULL,
    ecosystem   TEXT NOT NULL,
    name        TEXT NOT NULL,
    version     TEXT NOT NULL,
    source      TEXT NOT NULL,
    scope       TEXT NOT NULL,
    development BOOLEAN NOT NULL,
    alias       TEXT NOT NULL
);
CREATE INDEX packages_file ON packages (repo, substr(path, 1, 400));
