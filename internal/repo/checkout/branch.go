package checkout

import (
	"context"
	"fmt"
	"strings"
)

// AddBranch commits a workspace's patch on base as the user, fetches that into a branch below
// inquest/, and returns its name. It moves no branch that exists, and takes one that already has this change.
func (c Checkout) AddBranch(ctx context.Context, w Workspace, base, patch, stem, message string) (string, error) {
	ours, theirs := w.git(), c.git()
	change, err := ours.run(ctx, "rev-parse", patch+"^{tree}", patch+"^")
	if err != nil {
		return "", err
	}
	prefix := "inquest/"
	if _, err := c.Resolve(ctx, "refs/heads/inquest"); err == nil { // git can have no branch below another
		prefix = "inquest-"
	}
	name := prefix + stem
	for n := 2; ; n++ {
		has, err := theirs.run(ctx, "rev-parse", "refs/heads/"+name+"^{tree}", "refs/heads/"+name+"^")
		if has == change {
			return name, nil
		} else if _, absent := c.Resolve(ctx, "refs/heads/"+name); err != nil && absent != nil {
			break
		}
		name = fmt.Sprintf("%s%s-%d", prefix, stem, n)
	}

	ours.env, ours.input = c.author(ctx), []byte(message)
	commit, err := ours.run(ctx, "commit-tree", "--no-gpg-sign", "-p", base, patch+"^{tree}")
	if err == nil {
		_, err = ours.run(ctx, "update-ref", "refs/heads/delivery", commit)
	}
	if err == nil {
		_, err = theirs.run(ctx, "-c", "protocol.file.allow=always", "-c", "fetch.writeCommitGraph=false",
			"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules",
			"--", w.Path("git"), "refs/heads/delivery:refs/heads/"+name)
	}
	return name, err
}

// author has a commit be the user's, if git knows who that is.
func (c Checkout) author(ctx context.Context) []string {
	identity, _ := c.git().run(ctx, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	name, rest, _ := strings.Cut(identity, " <")
	if email, _, ok := strings.Cut(rest, ">"); ok {
		return signature(name, email)
	}
	return signature("Inquest", "inquest@localhost")
}
