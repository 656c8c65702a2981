-- The action gate, and what waits for a person.

-- +goose Up
CREATE TABLE reviews (
    project_id BIGINT NOT NULL REFERENCES projects,
    id         BIGINT NOT NULL,
    waiting    BOOLEAN NOT NULL,
    record     BYTEA NOT NULL, -- packed JSON
    PRIMARY KEY (project_id, id)
);

-- Where a project's writes go.
CREATE TABLE destinations (
    project_id     BIGINT NOT NULL PRIMARY KEY REFERENCES projects,
    record         BYTEA NOT NULL, -- packed JSON
    planned_upload BIGINT NOT NULL -- the last upload that its tickets were planned from
);

CREATE TABLE tickets (
    project_id BIGINT NOT NULL REFERENCES projects,
    id         BIGINT NOT NULL,
    record     BYTEA NOT NULL, -- packed JSON
    PRIMARY KEY (project_id, id)
);

-- Pull requests whose comment may be out of date.
CREATE TABLE stale_comments (
    project_id   BIGINT NOT NULL REFERENCES projects,
    pull_request TEXT NOT NULL,
    changed_at   BIGINT NOT NULL, -- it rises with every change
    error        TEXT NOT NULL, -- of the last try at writing it
    PRIMARY KEY (project_id, pull_request)
);
CREATE INDEX runs_by_pull_request ON runs (project_id, pull_request, started_at) WHERE pull_request <> '';
