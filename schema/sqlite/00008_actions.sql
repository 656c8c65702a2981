-- The action gate, and what waits for a person.

-- +goose Up
CREATE TABLE reviews (
    project_id INTEGER NOT NULL REFERENCES projects,
    id         INTEGER NOT NULL,
    waiting    INTEGER NOT NULL,
    record     BLOB NOT NULL, -- packed JSON
    PRIMARY KEY (project_id, id)
) STRICT;

-- Where a project's writes go.
CREATE TABLE destinations (
    project_id     INTEGER NOT NULL PRIMARY KEY REFERENCES projects,
    record         BLOB NOT NULL, -- packed JSON
    planned_upload INTEGER NOT NULL -- the last upload that its tickets were planned from
) STRICT;

CREATE TABLE tickets (
    project_id INTEGER NOT NULL REFERENCES projects,
    id         INTEGER NOT NULL,
    record     BLOB NOT NULL, -- packed JSON
    PRIMARY KEY (project_id, id)
) STRICT;

-- Pull requests whose comment may be out of date.
CREATE TABLE stale_comments (
    project_id   INTEGER NOT NULL REFERENCES projects,
    pull_request TEXT NOT NULL,
    changed_at   INTEGER NOT NULL, -- it rises with every change
    error        TEXT NOT NULL, -- of the last try at writing it
    PRIMARY KEY (project_id, pull_request)
) STRICT;
CREATE INDEX runs_by_pull_request ON runs (project_id, pull_request, started_at) WHERE pull_request <> '';

-- For the query planner, as in the first migration.
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES ('runs', 'runs_by_pull_request', '500000 500000 10 1');
ANALYZE sqlite_schema;
