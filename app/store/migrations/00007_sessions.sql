-- +goose Up

-- Each role has at most one token. A revoked one keeps its row, with no hash.
CREATE TABLE tokens (
    role    TEXT PRIMARY KEY,
    hash    TEXT NOT NULL,
    printed BOOLEAN NOT NULL -- at the first start, and so perhaps kept in a log
);

CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY, -- of the cookie
    token      TEXT NOT NULL,    -- the hash of the token that opened it, or empty for GitHub
    user_id    BIGINT NOT NULL,
    login      TEXT NOT NULL,
    sealed     TEXT NOT NULL,    -- GitHub's user token, under a key that only the cookie gives
    repos      TEXT NOT NULL,    -- JSON
    checked_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- The account that first signed in under each login, in lower case.
CREATE TABLE logins (
    login   TEXT PRIMARY KEY,
    user_id BIGINT NOT NULL
);
