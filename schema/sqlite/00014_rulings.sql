-- What people say of an investigation, and who is told when one ends.

-- +goose Up
-- Rows are only added: an undoing is a row too.
CREATE TABLE rulings (
    project_id      INTEGER NOT NULL REFERENCES projects,
    id              INTEGER NOT NULL,
    investigation   TEXT NOT NULL, -- its name
    undone_by       INTEGER NOT NULL, -- the id of the row that undid it, or 0
    workflow_id     TEXT NOT NULL, -- of the history that has it
    workflow_run_id TEXT NOT NULL, -- empty if it was stored first
    in_history      INTEGER NOT NULL, -- that workflow has been started
    record          BLOB NOT NULL, -- packed JSON
    PRIMARY KEY (project_id, id)
) STRICT;
CREATE INDEX rulings_not_in_history ON rulings (project_id) WHERE NOT in_history;

CREATE TABLE ruled_tests (
    project_id INTEGER NOT NULL,
    test_id    INTEGER NOT NULL,
    ruling_id  INTEGER NOT NULL,
    errors     BLOB NOT NULL, -- packed JSON: the signatures that it is about
    PRIMARY KEY (project_id, test_id, ruling_id),
    FOREIGN KEY (project_id, test_id) REFERENCES tests,
    FOREIGN KEY (project_id, ruling_id) REFERENCES rulings
) STRICT;

-- The turn whose end the project's webhook has yet to be sent, or 0.
ALTER TABLE investigations ADD COLUMN to_announce INTEGER NOT NULL DEFAULT 0;
CREATE INDEX investigations_to_announce ON investigations (project_id) WHERE to_announce > 0;
CREATE INDEX verdicts_by_test ON verdicts (project_id, test, investigation_id);
