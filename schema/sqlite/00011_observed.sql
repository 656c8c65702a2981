-- Answers that no job acted on.

-- +goose Up
ALTER TABLE answers ADD COLUMN observed INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX answers_observed ON answers (project_id, id) WHERE observed;
