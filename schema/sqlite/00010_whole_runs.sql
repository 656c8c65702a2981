-- Evidence of whether a run was whole.

-- +goose Up
-- "whole" once the gate has let it pass; "subset" if it was meant to lack tests.
ALTER TABLE uploads ADD COLUMN extent TEXT NOT NULL DEFAULT '';

-- It was imported from an export that kept its attempts in order.
ALTER TABLE uploads ADD COLUMN exact INTEGER NOT NULL DEFAULT FALSE;

-- Jobs that have started their tests, and have not yet asked the gate.
CREATE TABLE beginnings (
    project_id INTEGER NOT NULL REFERENCES projects,
    run_name   TEXT NOT NULL,
    job_key    TEXT NOT NULL,
    job        TEXT NOT NULL, -- JSON
    began_at   INTEGER NOT NULL,
    PRIMARY KEY (project_id, run_name, job_key)
) STRICT;

-- A run that CI sent cannot have started after it was received. An hour allows for a clock that is a little off.
UPDATE runs SET started_at = (SELECT MIN(u.received_at) FROM uploads u WHERE u.project_id = runs.project_id AND u.run_id = runs.id)
WHERE started_at - 3600000000 > (SELECT MIN(u.received_at) FROM uploads u WHERE u.project_id = runs.project_id AND u.run_id = runs.id)
AND NOT EXISTS (SELECT 1 FROM uploads u WHERE u.project_id = runs.project_id AND u.run_id = runs.id AND u.imported);
UPDATE uploads SET started_at = (SELECT r.started_at FROM runs r WHERE r.project_id = uploads.project_id AND r.id = uploads.run_id)
WHERE started_at > (SELECT r.started_at FROM runs r WHERE r.project_id = uploads.project_id AND r.id = uploads.run_id);
