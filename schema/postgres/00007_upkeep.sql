-- What encryption, retention and the export need.

-- +goose Up
-- It has a row once the database is encrypted.
CREATE TABLE encryption (
    id        BIGINT NOT NULL PRIMARY KEY CHECK (id = 1),
    index_key BYTEA NOT NULL, -- sealed; it keys the digests of sealed text, and never changes
    finished  BOOLEAN NOT NULL DEFAULT FALSE -- all that was stored before the first key has been sealed
);

CREATE INDEX attempts_by_text ON attempts (project_id, text_id) WHERE text_id IS NOT NULL;

CREATE INDEX investigations_to_export ON investigations (project_id, id) WHERE NOT exported;
