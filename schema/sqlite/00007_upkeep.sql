-- What encryption, retention and the export need.

-- +goose Up
-- It has a row once the database is encrypted.
CREATE TABLE encryption (
    id        INTEGER NOT NULL PRIMARY KEY CHECK (id = 1),
    index_key BLOB NOT NULL, -- sealed; it keys the digests of sealed text, and never changes
    finished  INTEGER NOT NULL DEFAULT FALSE -- all that was stored before the first key has been sealed
) STRICT;

CREATE INDEX attempts_by_text ON attempts (project_id, text_id) WHERE text_id IS NOT NULL;

CREATE INDEX investigations_to_export ON investigations (project_id, id) WHERE NOT exported;

-- For the query planner, as in the first migration.
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('attempts', 'attempts_by_text', '10000000 10000000 10'),
    ('investigations', 'investigations_to_export', '1000000 1000000 1');
ANALYZE sqlite_schema;
