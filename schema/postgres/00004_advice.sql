-- What the advisory stages may do, and what they have fetched.

-- +goose Up
ALTER TABLE orgs ADD COLUMN ai_policy TEXT NOT NULL DEFAULT '{}'; -- JSON
ALTER TABLE stages ADD COLUMN provider TEXT NOT NULL DEFAULT '';
ALTER TABLE stages ADD COLUMN prompt TEXT NOT NULL DEFAULT '';

-- A row is written before its search is made, and counts towards that day's budget.
CREATE TABLE searches (
    org_id       BIGINT NOT NULL REFERENCES orgs,
    digest       BYTEA NOT NULL, -- of the query
    charged_at   BIGINT NOT NULL,
    leased_until BIGINT NOT NULL, -- until then, others wait for whoever makes it
    sources      BYTEA, -- packed JSON, once it is made
    PRIMARY KEY (org_id, digest)
);
CREATE INDEX searches_by_day ON searches (org_id, charged_at);

CREATE TABLE captures (
    project_id BIGINT NOT NULL REFERENCES projects,
    sha256     TEXT NOT NULL,
    body       BYTEA NOT NULL, -- packed
    PRIMARY KEY (project_id, sha256)
);
