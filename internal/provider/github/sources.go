package github

import (
	"context"
	"strings"

	"github.com/google/go-github/v93/github"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/owners"
	"github.com/inquest-ci/inquest/internal/logic/secret"
)

// Ownership reads the CODEOWNERS of the default branch of OWNER/REPO. It is the zero one if there is none.
func (c *Client) Ownership(ctx context.Context, repository string) (flake.Ownership, error) {
	owner, name, _ := strings.Cut(repository, "/")
	tree, err := call(ctx, c, "list the files of "+repository, func(ctx context.Context) (*github.Tree, *github.Response, error) {
		return c.api.Git.GetTree(ctx, owner, name, "HEAD", true)
	})
	if err != nil {
		return flake.Ownership{}, err
	}
	var files []string
	for _, entry := range tree.Entries {
		if entry.GetType() == "blob" {
			files = append(files, entry.GetPath())
		}
	}
	place := owners.FileAmong(files)
	if place == "" {
		return flake.Ownership{}, nil
	}
	text, err := call(ctx, c, "read the CODEOWNERS of "+repository, func(ctx context.Context) (string, *github.Response, error) {
		file, _, reply, err := c.api.Repositories.GetContents(ctx, owner, name, place, nil)
		if err != nil || file == nil {
			return "", reply, err
		}
		text, _ := file.GetContent() // one that is too large to be sent names nobody
		return text, reply, nil
	})
	return owners.NewOwnership(text, files), err
}

// Commit reads one of OWNER/REPO's, with the files in which it differs from its first parent.
func (c *Client) Commit(ctx context.Context, repository, id string) (flake.Commit, error) {
	owner, name, _ := strings.Cut(repository, "/")
	found, err := call(ctx, c, "read commit "+flake.ShortCommit(id)+" of "+repository, func(ctx context.Context) (*github.RepositoryCommit, *github.Response, error) {
		return c.api.Repositories.GetCommit(ctx, owner, name, id, nil)
	})
	if err != nil {
		return flake.Commit{}, err
	}
	var parent string
	var files []string
	if len(found.Parents) > 0 {
		parent = found.Parents[0].GetSHA()
	}
	for _, file := range found.Files {
		files = append(files, file.GetFilename())
	}
	subject := secret.MaskCredentials(flake.FirstLine(found.GetCommit().GetMessage()))
	return flake.NewCommit(found.GetSHA(), parent, found.GetCommit().GetAuthor().GetName(), subject, files), nil
}
