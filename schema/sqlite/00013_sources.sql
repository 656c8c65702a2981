-- What changed between two runs.

-- +goose Up
ALTER TABLE runs ADD COLUMN link TEXT NOT NULL DEFAULT '';

-- Commits and lists of packages, each stored once.
CREATE TABLE sources (
    project_id INTEGER NOT NULL REFERENCES projects,
    kind       TEXT NOT NULL, -- "commit" or "packages"
    name       TEXT NOT NULL, -- a commit's id, or a list's digest
    whole      INTEGER NOT NULL, -- 0 for a commit whose parent is not known
    body       BLOB NOT NULL, -- packed JSON
    sent_at    INTEGER NOT NULL,
    PRIMARY KEY (project_id, kind, name)
) STRICT;
