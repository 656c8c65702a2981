-- What `fix` has tried and proved.

-- +goose Up
CREATE TABLE repairs (
    project_id INTEGER NOT NULL REFERENCES projects,
    id         INTEGER NOT NULL,
    name       TEXT NOT NULL, -- its id in the API
    suite      TEXT NOT NULL,
    test_name  TEXT NOT NULL,
    record     BLOB NOT NULL, -- packed JSON
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, name)
) STRICT;
