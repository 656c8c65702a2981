-- What the advisory stages may do, and what they have fetched.

-- +goose Up
-- A row is written before its search is made, and counts towards that day's budget.
CREATE TABLE searches (
    org_id       BIGINT NOT NULL REFERENCES orgs,
    digest       BYTEA NOT NULL, -- of the query
    charged_at   BIGINT NOT NULL,
    charges      BIGINT NOT NULL, -- how often it was sent on that day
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

-- Written before a provider is called, so that provenance has it however the stage ends.
CREATE TABLE provider_calls (
    project_id       BIGINT NOT NULL,
    investigation_id BIGINT NOT NULL,
    provider         TEXT NOT NULL,
    prompt           TEXT NOT NULL,
    PRIMARY KEY (project_id, investigation_id, provider, prompt),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
);
