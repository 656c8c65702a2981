-- +goose Up
-- Whether all that was stored before the first key has been sealed.
ALTER TABLE encryption ADD COLUMN finished BOOLEAN NOT NULL DEFAULT FALSE;
