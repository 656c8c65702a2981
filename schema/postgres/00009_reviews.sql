-- What waits for a person.

-- +goose Up
CREATE TABLE reviews (
    project_id BIGINT NOT NULL REFERENCES projects,
    id         BIGINT NOT NULL,
    waiting    BOOLEAN NOT NULL,
    record     BYTEA NOT NULL, -- packed JSON
    PRIMARY KEY (project_id, id)
);
