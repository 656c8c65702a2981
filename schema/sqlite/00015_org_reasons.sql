-- The reason for a change to an org.

-- +goose Up
ALTER TABLE org_audit_log ADD COLUMN why TEXT NOT NULL DEFAULT '';
