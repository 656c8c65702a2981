package github

import (
	"context"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"
	"github.com/hmarr/codeowners"
)

// Owners returns the people and teams that CODEOWNERS names for the files that choose picks
// from the default branch's. If it picks none, they are the owners of what has no other.
func (d Desk) Owners(ctx context.Context, choose func(all []string) []string) (owners []string, err error) {
	tree, err := call(ctx, d.Client, "list the files of "+d.String(), func(ctx context.Context) (*github.Tree, *github.Response, error) {
		return d.api.Git.GetTree(ctx, d.owner, d.name, "HEAD", true)
	})
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range tree.Entries {
		if entry.GetType() == "blob" {
			files = append(files, entry.GetPath())
		}
	}
	rules, err := d.ownerRules(ctx, files)
	if files = choose(files); len(files) == 0 {
		files = []string{"a file that only a wildcard matches"}
	}
	for _, file := range files {
		rule, _ := rules.Match(file) // a pattern that has been parsed cannot fail
		if rule == nil {
			continue
		}
		for _, owner := range rule.Owners {
			if owner.Type != codeowners.EmailOwner && !slices.Contains(owners, owner.Value) {
				owners = append(owners, owner.Value)
			}
		}
	}
	return owners, err
}

// ownerRules reads the CODEOWNERS that GitHub would, and like it passes over a line that is wrong.
func (d Desk) ownerRules(ctx context.Context, files []string) (rules codeowners.Ruleset, err error) {
	places := []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}
	place := slices.IndexFunc(places, func(path string) bool { return slices.Contains(files, path) })
	if place < 0 {
		return nil, nil
	}
	text, err := call(ctx, d.Client, "read the CODEOWNERS of "+d.String(), func(ctx context.Context) (string, *github.Response, error) {
		file, _, reply, err := d.api.Repositories.GetContents(ctx, d.owner, d.name, places[place], nil)
		if err != nil || file == nil {
			return "", reply, err
		}
		text, _ := file.GetContent() // one that is too large to be sent names nobody
		return text, reply, nil
	})
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if parsed, err := codeowners.ParseFile(strings.NewReader(line)); err == nil {
			rules = append(rules, parsed...)
		}
	}
	return rules, err
}
