-- Who may do what. Secrets are kept only as their SHA-256.

-- +goose Up
CREATE TABLE members (
    org_id   INTEGER NOT NULL REFERENCES orgs,
    name     TEXT NOT NULL,
    role     TEXT NOT NULL,
    identity TEXT NOT NULL, -- issuer and subject; empty until they first sign in
    PRIMARY KEY (org_id, name)
) STRICT;
CREATE INDEX members_by_identity ON members (identity);

-- Rows are never deleted: that there is one is what keeps authentication on.
CREATE TABLE tokens (
    id         TEXT NOT NULL PRIMARY KEY,
    org_id     INTEGER NOT NULL REFERENCES orgs,
    digest     BLOB NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    scopes     TEXT NOT NULL, -- separated by spaces
    project    TEXT NOT NULL, -- empty for all
    member     TEXT NOT NULL, -- empty for a service
    created_by TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    revoked    INTEGER NOT NULL
) STRICT;

CREATE TABLE sessions (
    digest     BLOB NOT NULL PRIMARY KEY,
    identity   TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE bindings (
    id         TEXT NOT NULL PRIMARY KEY,
    org_id     INTEGER NOT NULL,
    agent      TEXT NOT NULL,
    subject    TEXT NOT NULL,
    member     TEXT NOT NULL,
    scopes     TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    UNIQUE (agent, subject, org_id),
    FOREIGN KEY (org_id, member) REFERENCES members ON DELETE CASCADE
) STRICT;

CREATE TABLE repositories (
    id      TEXT NOT NULL, -- GitHub's
    org_id  INTEGER NOT NULL REFERENCES orgs,
    project TEXT NOT NULL,
    PRIMARY KEY (id, org_id, project)
) STRICT;

CREATE TABLE org_audit_log (
    org_id   INTEGER NOT NULL REFERENCES orgs,
    id       INTEGER NOT NULL,
    acted_at INTEGER NOT NULL,
    actor    TEXT NOT NULL,
    action   TEXT NOT NULL,
    subject  TEXT NOT NULL,
    PRIMARY KEY (org_id, id)
) STRICT;
