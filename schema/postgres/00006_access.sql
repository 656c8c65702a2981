-- Who may do what. Secrets are kept only as their SHA-256.

-- +goose Up
CREATE TABLE members (
    org_id   BIGINT NOT NULL REFERENCES orgs,
    name     TEXT NOT NULL,
    role     TEXT NOT NULL,
    identity TEXT NOT NULL, -- issuer and subject; empty until they first sign in
    PRIMARY KEY (org_id, name)
);
CREATE INDEX members_by_identity ON members (identity);

-- Rows are never deleted: that there is one is what keeps authentication on.
CREATE TABLE tokens (
    id         TEXT NOT NULL PRIMARY KEY,
    org_id     BIGINT NOT NULL REFERENCES orgs,
    digest     BYTEA NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    scopes     TEXT NOT NULL, -- separated by spaces
    project    TEXT NOT NULL, -- empty for all
    member     TEXT NOT NULL, -- empty for a service
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked    BOOLEAN NOT NULL
);

CREATE TABLE sessions (
    digest     BYTEA NOT NULL PRIMARY KEY,
    identity   TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE bindings (
    id         TEXT NOT NULL PRIMARY KEY,
    org_id     BIGINT NOT NULL,
    agent      TEXT NOT NULL,
    subject    TEXT NOT NULL,
    member     TEXT NOT NULL,
    scopes     TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    UNIQUE (agent, subject, org_id),
    FOREIGN KEY (org_id, member) REFERENCES members ON DELETE CASCADE
);

CREATE TABLE repositories (
    id      TEXT NOT NULL, -- GitHub's
    org_id  BIGINT NOT NULL REFERENCES orgs,
    project TEXT NOT NULL,
    PRIMARY KEY (id, org_id, project)
);

CREATE TABLE org_audit_log (
    org_id   BIGINT NOT NULL REFERENCES orgs,
    id       BIGINT NOT NULL,
    acted_at BIGINT NOT NULL,
    actor    TEXT NOT NULL,
    action   TEXT NOT NULL,
    subject  TEXT NOT NULL,
    PRIMARY KEY (org_id, id)
);
