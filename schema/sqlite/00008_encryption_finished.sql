-- +goose Up
-- Whether all that was stored before the first key has been sealed.
ALTER TABLE encryption ADD COLUMN finished INTEGER NOT NULL DEFAULT FALSE;
