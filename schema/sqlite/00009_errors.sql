-- Every error of a failure, in parts.

-- +goose Up
-- Whether it has an output in which lines mark where each error ends.
ALTER TABLE failure_texts ADD COLUMN parted INTEGER NOT NULL DEFAULT FALSE;

-- A row of signatures that holds the failure's errors as JSON, unless its signature says all.
ALTER TABLE attempts ADD COLUMN errors_id INTEGER;
CREATE INDEX attempts_by_errors ON attempts (project_id, errors_id) WHERE errors_id IS NOT NULL;

-- For the query planner, as in the first migration.
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES ('attempts', 'attempts_by_errors', '10000000 10000000 10');
ANALYZE sqlite_schema;
