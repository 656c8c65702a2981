-- The Idempotency-Keys of requests to the gate, and of reruns.

-- +goose Up
CREATE TABLE request_keys (
    project_id INTEGER NOT NULL REFERENCES projects,
    name       TEXT NOT NULL,
    request    TEXT NOT NULL, -- a hash of what was asked
    created_at INTEGER NOT NULL,
    PRIMARY KEY (project_id, name)
) STRICT;
