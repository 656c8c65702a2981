-- An investigation refers to runs and tests by the ids that users see, and holds
-- its own copy of the evidence, so that it outlives them.

-- +goose Up
-- Red runs that are to be investigated once their uploads have settled.
CREATE TABLE wishes (
    project_id  INTEGER NOT NULL,
    run_id      INTEGER NOT NULL,
    upload_id   INTEGER NOT NULL, -- the run's latest
    uploaded_at INTEGER NOT NULL,
    PRIMARY KEY (project_id, run_id),
    FOREIGN KEY (project_id, run_id) REFERENCES runs
) STRICT, WITHOUT ROWID;

CREATE TABLE investigations (
    project_id        INTEGER NOT NULL REFERENCES projects,
    id                INTEGER NOT NULL,
    name              TEXT NOT NULL, -- the id that users see
    subject_run       TEXT NOT NULL,
    subject_test      TEXT NOT NULL,
    revision          INTEGER NOT NULL,
    previous          TEXT NOT NULL, -- the name of the revision before
    claim_key         TEXT NOT NULL, -- a hash of the subject's uploads and the rules version
    through_upload_id INTEGER NOT NULL, -- later uploads are not evidence
    rules             TEXT NOT NULL,
    evidence_hash     TEXT NOT NULL,
    status            TEXT NOT NULL,
    error             TEXT NOT NULL,
    turn              INTEGER NOT NULL, -- counts owners, and fences off all but the latest
    workflow_id       TEXT NOT NULL,
    workflow_run_id   TEXT NOT NULL,
    started_by        TEXT NOT NULL,
    created_at        INTEGER NOT NULL,
    ended_at          INTEGER,
    exported          INTEGER NOT NULL DEFAULT FALSE,
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, name),
    UNIQUE (project_id, subject_run, subject_test, revision)
) STRICT;
CREATE INDEX investigations_by_workflow ON investigations (project_id, workflow_id);
CREATE INDEX investigations_open ON investigations (created_at) WHERE ended_at IS NULL;

CREATE TABLE evidence (
    project_id       INTEGER NOT NULL,
    investigation_id INTEGER NOT NULL,
    body             BLOB NOT NULL, -- packed JSON
    PRIMARY KEY (project_id, investigation_id),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
) STRICT;

CREATE TABLE stages (
    project_id       INTEGER NOT NULL,
    investigation_id INTEGER NOT NULL,
    name             TEXT NOT NULL,
    status           TEXT NOT NULL,
    reason           TEXT NOT NULL,
    summary          TEXT NOT NULL,
    provider         TEXT NOT NULL,
    prompt           TEXT NOT NULL,
    output           BLOB NOT NULL, -- packed JSON
    ended_at         INTEGER NOT NULL,
    PRIMARY KEY (project_id, investigation_id, name),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
) STRICT;

CREATE TABLE verdicts (
    project_id       INTEGER NOT NULL,
    investigation_id INTEGER NOT NULL,
    position         INTEGER NOT NULL, -- worst first
    test             TEXT NOT NULL,
    verdict          TEXT NOT NULL,
    rules            TEXT NOT NULL,
    finding          BLOB NOT NULL, -- packed JSON, with the evidence
    PRIMARY KEY (project_id, investigation_id, position),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
) STRICT;

-- One row for each owner that brought an investigation to an end.
CREATE TABLE provenance (
    project_id       INTEGER NOT NULL,
    investigation_id INTEGER NOT NULL,
    turn             INTEGER NOT NULL,
    status           TEXT NOT NULL,
    workflow_id      TEXT NOT NULL,
    workflow_run_id  TEXT NOT NULL,
    started_by       TEXT NOT NULL,
    rules            TEXT NOT NULL,
    prompt           TEXT NOT NULL,
    evidence_hash    TEXT NOT NULL,
    providers        TEXT NOT NULL, -- separated by spaces
    recorded_at      INTEGER NOT NULL,
    PRIMARY KEY (project_id, investigation_id, turn),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
) STRICT;

CREATE TABLE idempotency_keys (
    project_id       INTEGER NOT NULL,
    name             TEXT NOT NULL,
    request          TEXT NOT NULL, -- a hash of what was asked
    investigation_id INTEGER NOT NULL,
    created_at       INTEGER NOT NULL,
    PRIMARY KEY (project_id, name),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
) STRICT;

-- For the query planner, as in the first migration.
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('investigations', 'sqlite_autoindex_investigations_1', '1000000 1000000 1'),
    ('investigations', 'sqlite_autoindex_investigations_2', '1000000 1000000 1'),
    ('investigations', 'sqlite_autoindex_investigations_3', '1000000 1000000 2 1 1'),
    ('investigations', 'investigations_by_workflow', '1000000 1000000 1'),
    ('investigations', 'investigations_open', '10 1');
ANALYZE sqlite_schema;
