-- Every error of a failure, in parts.

-- +goose Up
-- Whether it has an output in which lines mark where each error ends.
ALTER TABLE failure_texts ADD COLUMN parted BOOLEAN NOT NULL DEFAULT FALSE;

-- A row of signatures that holds the failure's errors as JSON, unless its signature says all.
ALTER TABLE attempts ADD COLUMN errors_id BIGINT;
CREATE INDEX attempts_by_errors ON attempts (project_id, errors_id) WHERE errors_id IS NOT NULL;
