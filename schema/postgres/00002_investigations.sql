-- An investigation refers to runs and tests by the ids that users see, and holds
-- its own copy of the evidence, so that it outlives them.

-- +goose Up
-- Red runs that are to be investigated once their uploads have settled.
CREATE TABLE wishes (
    project_id  BIGINT NOT NULL,
    run_id      BIGINT NOT NULL,
    upload_id   BIGINT NOT NULL, -- the run's latest
    uploaded_at BIGINT NOT NULL,
    PRIMARY KEY (project_id, run_id),
    FOREIGN KEY (project_id, run_id) REFERENCES runs
);

CREATE TABLE investigations (
    project_id        BIGINT NOT NULL REFERENCES projects,
    id                BIGINT NOT NULL,
    name              TEXT NOT NULL, -- the id that users see
    subject_run       TEXT NOT NULL,
    subject_test      TEXT NOT NULL,
    revision          BIGINT NOT NULL,
    previous          TEXT NOT NULL, -- the name of the revision before
    claim_key         TEXT NOT NULL, -- a hash of the subject's uploads and the rules version
    through_upload_id BIGINT NOT NULL, -- later uploads are not evidence
    rules             TEXT NOT NULL,
    evidence_hash     TEXT NOT NULL,
    status            TEXT NOT NULL,
    error             TEXT NOT NULL,
    turn              BIGINT NOT NULL, -- counts owners, and fences off all but the latest
    workflow_id       TEXT NOT NULL,
    workflow_run_id   TEXT NOT NULL,
    started_by        TEXT NOT NULL,
    created_at        BIGINT NOT NULL,
    ended_at          BIGINT,
    exported          BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, name),
    UNIQUE (project_id, subject_run, subject_test, revision)
);
CREATE INDEX investigations_by_workflow ON investigations (project_id, workflow_id);
CREATE INDEX investigations_open ON investigations (created_at) WHERE ended_at IS NULL;

CREATE TABLE evidence (
    project_id       BIGINT NOT NULL,
    investigation_id BIGINT NOT NULL,
    body             BYTEA NOT NULL, -- packed JSON
    PRIMARY KEY (project_id, investigation_id),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
);

CREATE TABLE stages (
    project_id       BIGINT NOT NULL,
    investigation_id BIGINT NOT NULL,
    name             TEXT NOT NULL,
    status           TEXT NOT NULL,
    reason           TEXT NOT NULL,
    summary          TEXT NOT NULL,
    provider         TEXT NOT NULL,
    prompt           TEXT NOT NULL,
    output           BYTEA NOT NULL, -- packed JSON
    ended_at         BIGINT NOT NULL,
    PRIMARY KEY (project_id, investigation_id, name),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
);

CREATE TABLE verdicts (
    project_id       BIGINT NOT NULL,
    investigation_id BIGINT NOT NULL,
    position         BIGINT NOT NULL, -- worst first
    test             TEXT NOT NULL,
    verdict          TEXT NOT NULL,
    rules            TEXT NOT NULL,
    finding          BYTEA NOT NULL, -- packed JSON, with the evidence
    PRIMARY KEY (project_id, investigation_id, position),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
);

-- One row for each owner that brought an investigation to an end.
CREATE TABLE provenance (
    project_id       BIGINT NOT NULL,
    investigation_id BIGINT NOT NULL,
    turn             BIGINT NOT NULL,
    status           TEXT NOT NULL,
    workflow_id      TEXT NOT NULL,
    workflow_run_id  TEXT NOT NULL,
    started_by       TEXT NOT NULL,
    rules            TEXT NOT NULL,
    prompt           TEXT NOT NULL,
    evidence_hash    TEXT NOT NULL,
    providers        TEXT NOT NULL, -- separated by spaces
    recorded_at      BIGINT NOT NULL,
    PRIMARY KEY (project_id, investigation_id, turn),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
);

CREATE TABLE idempotency_keys (
    project_id       BIGINT NOT NULL,
    name             TEXT NOT NULL,
    request          TEXT NOT NULL, -- a hash of what was asked
    investigation_id BIGINT NOT NULL,
    created_at       BIGINT NOT NULL,
    PRIMARY KEY (project_id, name),
    FOREIGN KEY (project_id, investigation_id) REFERENCES investigations
);
