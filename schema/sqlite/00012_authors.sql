-- Whose change a run tested.

-- +goose Up
ALTER TABLE runs ADD COLUMN author TEXT NOT NULL DEFAULT '';
