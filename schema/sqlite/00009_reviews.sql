-- What waits for a person.

-- +goose Up
CREATE TABLE reviews (
    project_id INTEGER NOT NULL REFERENCES projects,
    id         INTEGER NOT NULL,
    waiting    INTEGER NOT NULL,
    record     BLOB NOT NULL, -- packed JSON
    PRIMARY KEY (project_id, id)
) STRICT;
