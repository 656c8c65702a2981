-- What the gate answered, and what people and the quarantine have changed.

-- +goose Up
-- Rows are never changed. A job that left no report has an answer and no run.
CREATE TABLE answers (
    project_id BIGINT NOT NULL REFERENCES projects,
    id         BIGINT NOT NULL,
    run_name   TEXT NOT NULL,
    request    TEXT NOT NULL, -- a hash of the request and its Idempotency-Key, or empty
    answer     BYTEA NOT NULL, -- packed JSON
    evidence   BYTEA NOT NULL, -- packed JSON: the window that it saw
    PRIMARY KEY (project_id, id)
);
CREATE INDEX answers_by_run ON answers (project_id, run_name, id);

CREATE TABLE quarantine (
    project_id  BIGINT NOT NULL,
    test_id     BIGINT NOT NULL,
    reason      TEXT NOT NULL,
    added_by    TEXT NOT NULL,
    added_at    BIGINT NOT NULL,
    expires_at  BIGINT, -- if a person added it
    released    BOOLEAN NOT NULL, -- by a person; the row keeps sync from undoing that
    newest_run  BIGINT NOT NULL, -- when the project's newest run had started, as the row was written
    PRIMARY KEY (project_id, test_id),
    FOREIGN KEY (project_id, test_id) REFERENCES tests
);

-- A renamed test. Following new_test_id always ends at its current name.
CREATE TABLE aliases (
    project_id  BIGINT NOT NULL,
    old_test_id BIGINT NOT NULL,
    new_test_id BIGINT NOT NULL,
    PRIMARY KEY (project_id, old_test_id),
    FOREIGN KEY (project_id, old_test_id) REFERENCES tests,
    FOREIGN KEY (project_id, new_test_id) REFERENCES tests
);

CREATE TABLE audit_log (
    project_id BIGINT NOT NULL REFERENCES projects,
    id         BIGINT NOT NULL,
    acted_at   BIGINT NOT NULL,
    actor      TEXT NOT NULL,
    action     TEXT NOT NULL,
    subject    TEXT NOT NULL,
    why        TEXT NOT NULL,
    PRIMARY KEY (project_id, id)
);
