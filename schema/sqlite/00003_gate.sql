-- What the gate answered, and what people and the quarantine have changed.

-- +goose Up
-- Rows are never changed. A job that left no report has an answer and no run.
CREATE TABLE answers (
    project_id INTEGER NOT NULL REFERENCES projects,
    id         INTEGER NOT NULL,
    run_name   TEXT NOT NULL,
    request    TEXT NOT NULL, -- a hash of the request and its Idempotency-Key, or empty
    answer     BLOB NOT NULL, -- packed JSON
    evidence   BLOB NOT NULL, -- packed JSON: the window that it saw
    PRIMARY KEY (project_id, id)
) STRICT;
CREATE INDEX answers_by_run ON answers (project_id, run_name, id);

CREATE TABLE quarantine (
    project_id  INTEGER NOT NULL,
    test_id     INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    added_by    TEXT NOT NULL,
    added_at    INTEGER NOT NULL,
    expires_at  INTEGER, -- if a person added it
    released    INTEGER NOT NULL, -- by a person; the row keeps sync from undoing that
    newest_run  INTEGER NOT NULL, -- when the project's newest run had started, as the row was written
    PRIMARY KEY (project_id, test_id),
    FOREIGN KEY (project_id, test_id) REFERENCES tests
) STRICT;

-- A renamed test. Following new_test_id always ends at its current name.
CREATE TABLE aliases (
    project_id  INTEGER NOT NULL,
    old_test_id INTEGER NOT NULL,
    new_test_id INTEGER NOT NULL,
    PRIMARY KEY (project_id, old_test_id),
    FOREIGN KEY (project_id, old_test_id) REFERENCES tests,
    FOREIGN KEY (project_id, new_test_id) REFERENCES tests
) STRICT;

CREATE TABLE audit_log (
    project_id INTEGER NOT NULL REFERENCES projects,
    id         INTEGER NOT NULL,
    acted_at   INTEGER NOT NULL,
    actor      TEXT NOT NULL,
    action     TEXT NOT NULL,
    subject    TEXT NOT NULL,
    why        TEXT NOT NULL,
    PRIMARY KEY (project_id, id)
) STRICT;

-- For the query planner, as in the first migration.
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('answers', 'sqlite_autoindex_answers_1', '10000000 10000000 1'),
    ('answers', 'answers_by_run', '10000000 10000000 10 1');
ANALYZE sqlite_schema;
