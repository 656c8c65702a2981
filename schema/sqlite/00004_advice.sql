-- What the advisory stages may do, and what they have fetched.

-- +goose Up
-- A row is written before its search is made, and counts towards that day's budget.
CREATE TABLE searches (
    org_id       INTEGER NOT NULL REFERENCES orgs,
    digest       BLOB NOT NULL, -- of the query
    charged_at   INTEGER NOT NULL,
    charges      INTEGER NOT NULL, -- how often it was sent on that day
    leased_until INTEGER NOT NULL, -- until then, others wait for whoever makes it
    sources      BLOB, -- packed JSON, once it is made
    PRIMARY KEY (org_id, digest)
) STRICT;
CREATE INDEX searches_by_day ON searches (org_id, charged_at);

CREATE TABLE captures (
    project_id INTEGER NOT NULL REFERENCES projects,
    sha256     TEXT NOT NULL,
    body       BLOB NOT NULL, -- packed
    PRIMARY KEY (project_id, sha256)
) STRICT;

-- Written before a provider is called, so that provenance has it however the stage ends.
CREATE TABLE provider_calls (
    project_id       INTEGER NOT NULL,
    investigation_id INTEGER NOT NULL,
    provider         TEXT NOT NULL,
    prompt           TEXT NOT NULL,
    PRIMARY KEY (project_id, investigation_id, provider, prompt),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
) STRICT;
