-- Times and durations are microseconds. Below projects, ids count from 1 within
-- each project and every key starts with project_id: no row can refer to another
-- tenant's, and a project can be copied between databases unchanged.
-- Text that may quote a test's output is binary, so that it can be encrypted.

-- +goose Up
CREATE TABLE orgs (
    id        INTEGER PRIMARY KEY,
    slug      TEXT NOT NULL UNIQUE,
    ai_policy TEXT NOT NULL DEFAULT '{}' -- JSON
) STRICT;

CREATE TABLE projects (
    id                INTEGER PRIMARY KEY,
    org_id            INTEGER NOT NULL REFERENCES orgs,
    slug              TEXT NOT NULL,
    policy            TEXT NOT NULL DEFAULT '{}', -- JSON
    signature_version INTEGER NOT NULL DEFAULT 0,  -- of the signatures table and attempts.peers
    UNIQUE (org_id, slug)
) STRICT;

INSERT INTO orgs (slug) VALUES ('default');
INSERT INTO projects (org_id, slug) SELECT id, 'default' FROM orgs;

CREATE TABLE runs (
    project_id    INTEGER NOT NULL REFERENCES projects,
    id            INTEGER NOT NULL,
    name          TEXT NOT NULL, -- the id that CI gave it
    commit_id     TEXT NOT NULL,
    head_commit   TEXT NOT NULL,
    branch        TEXT NOT NULL,
    pull_request  TEXT NOT NULL,
    target_branch TEXT NOT NULL, -- what it is to be merged into
    dirty         INTEGER NOT NULL,
    started_at    INTEGER NOT NULL,
    excluded      INTEGER NOT NULL DEFAULT FALSE, -- by a person, as a bad run
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX runs_by_start ON runs (project_id, started_at);
CREATE INDEX runs_by_branch ON runs (project_id, branch) WHERE pull_request = '';

CREATE TABLE envs (
    project_id INTEGER NOT NULL REFERENCES projects,
    id         INTEGER NOT NULL,
    name       TEXT NOT NULL,
    tests      BLOB NOT NULL, -- packed ids of every test that it has had
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, name)
) STRICT;

CREATE TABLE tests (
    project_id      INTEGER NOT NULL REFERENCES projects,
    id              INTEGER NOT NULL,
    hash            INTEGER NOT NULL, -- the id that users see, as a signed number
    component       TEXT NOT NULL,
    suite           TEXT NOT NULL,
    name            TEXT NOT NULL,
    run_error       INTEGER NOT NULL,
    first_upload_id INTEGER NOT NULL, -- no upload with a lower id has this test
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, hash)
) STRICT, WITHOUT ROWID;

-- A roster is the set of tests in an upload. Uploads with the same tests share one.
CREATE TABLE rosters (
    project_id INTEGER NOT NULL REFERENCES projects,
    id         INTEGER NOT NULL,
    digest     BLOB NOT NULL,
    tests      BLOB NOT NULL, -- packed ids, in order of suite and name
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, digest)
) STRICT;

CREATE TABLE uploads (
    project_id  INTEGER NOT NULL,
    id          INTEGER NOT NULL,
    run_id      INTEGER NOT NULL,
    env_id      INTEGER NOT NULL,
    roster_id   INTEGER NOT NULL,
    started_at  INTEGER NOT NULL, -- the run's, so that one index serves a window
    received_at INTEGER NOT NULL,
    digest      BLOB NOT NULL,
    job         TEXT NOT NULL,
    shard       TEXT NOT NULL,
    attempt     INTEGER NOT NULL, -- 0 if unknown
    rerun       INTEGER NOT NULL, -- counts the gate's reruns within the attempt
    cut_short   TEXT NOT NULL, -- how the reports show that the runner died, or empty
    component   TEXT NOT NULL,
    imported    INTEGER NOT NULL,
    tags        TEXT NOT NULL,  -- a JSON object, or empty
    outcomes    BLOB NOT NULL, -- packed, a byte for each test of the roster
    details     BLOB NOT NULL, -- packed order, durations and reasons for skips
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, run_id, digest),
    FOREIGN KEY (project_id, run_id) REFERENCES runs,
    FOREIGN KEY (project_id, env_id) REFERENCES envs,
    FOREIGN KEY (project_id, roster_id) REFERENCES rosters
) STRICT;
-- Its last three columns spare lists of runs and rosters a visit to each large row.
CREATE INDEX uploads_by_env ON uploads (project_id, env_id, started_at, id, run_id, roster_id, component);

-- The reports behind an upload, with secrets masked.
CREATE TABLE reports (
    project_id INTEGER NOT NULL,
    upload_id  INTEGER NOT NULL,
    position   INTEGER NOT NULL,
    name       TEXT NOT NULL,
    format     TEXT NOT NULL,
    body       BLOB NOT NULL, -- packed
    PRIMARY KEY (project_id, upload_id, position),
    FOREIGN KEY (project_id, upload_id) REFERENCES uploads
) STRICT;

CREATE TABLE failure_texts (
    project_id INTEGER NOT NULL REFERENCES projects,
    id         INTEGER NOT NULL,
    digest     BLOB NOT NULL,
    message    BLOB NOT NULL, -- packed
    output     BLOB NOT NULL, -- packed
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, digest)
) STRICT;

-- An index over failure_texts, rebuilt when the signature version changes.
CREATE TABLE signatures (
    project_id INTEGER NOT NULL REFERENCES projects,
    id         INTEGER NOT NULL,
    digest     BLOB NOT NULL,
    signature  BLOB NOT NULL, -- packed
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, digest)
) STRICT;

-- Every attempt of each result that has a failed one. Other results have no row.
CREATE TABLE attempts (
    project_id   INTEGER NOT NULL,
    test_id      INTEGER NOT NULL,
    upload_id    INTEGER NOT NULL,
    position     INTEGER NOT NULL,
    outcome      TEXT NOT NULL,
    run_error    TEXT NOT NULL, -- its kind, or empty for a test
    duration     INTEGER,
    text_id      INTEGER,          -- for a failure
    signature_id INTEGER,          -- likewise
    peers        INTEGER NOT NULL, -- tests of this upload that failed with this signature
    PRIMARY KEY (project_id, test_id, upload_id, position),
    FOREIGN KEY (project_id, test_id) REFERENCES tests,
    FOREIGN KEY (project_id, upload_id) REFERENCES uploads,
    FOREIGN KEY (project_id, text_id) REFERENCES failure_texts
) STRICT, WITHOUT ROWID;
CREATE INDEX attempts_by_upload ON attempts (project_id, upload_id);
CREATE INDEX attempts_by_signature ON attempts (project_id, signature_id, upload_id);

-- Left to guess, SQLite takes project_id alone to select a handful of rows, and
-- scans a whole project to find a few ids. These are the proportions of a large
-- project, so that plans are the same at every size.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('runs', 'runs', '1000000 1000000 1'),
    ('runs', 'sqlite_autoindex_runs_2', '1000000 1000000 1'),
    ('runs', 'runs_by_start', '1000000 1000000 1'),
    ('runs', 'runs_by_branch', '500000 500000 1000'),
    ('tests', 'tests', '1000000 1000000 1'),
    ('tests', 'sqlite_autoindex_tests_2', '1000000 1000000 1'),
    ('rosters', 'sqlite_autoindex_rosters_1', '1000000 1000000 1'),
    ('rosters', 'sqlite_autoindex_rosters_2', '1000000 1000000 1'),
    ('uploads', 'sqlite_autoindex_uploads_1', '10000000 10000000 1'),
    ('uploads', 'sqlite_autoindex_uploads_2', '10000000 10000000 10 1'),
    ('uploads', 'uploads_by_env', '10000000 10000000 1000000 2 1 1 1 1'),
    ('failure_texts', 'sqlite_autoindex_failure_texts_1', '1000000 1000000 1'),
    ('failure_texts', 'sqlite_autoindex_failure_texts_2', '1000000 1000000 1'),
    ('signatures', 'sqlite_autoindex_signatures_1', '1000000 1000000 1'),
    ('signatures', 'sqlite_autoindex_signatures_2', '1000000 1000000 1'),
    ('attempts', 'attempts', '10000000 10000000 100 1 1'),
    ('attempts', 'attempts_by_signature', '10000000 10000000 100 1'),
    ('attempts', 'attempts_by_upload', '10000000 10000000 3');
ANALYZE sqlite_schema;
