package ci

import (
	"cmp"
	"context"
	"os/exec"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// detectOrigin fills in what the flags left out, from the CI system's variables,
// and else from the git checkout in dir.
func detectOrigin(ctx context.Context, given flake.Origin, getenv func(string) string, dir string) flake.Origin {
	system, inCI := detectSystem(getenv)
	o := given
	o.Run.ID = cmp.Or(o.Run.ID, system.Run.ID)
	o.Attempt = cmp.Or(o.Attempt, system.Attempt)
	o.Job = cmp.Or(o.Job, system.Job)
	o.Shard = cmp.Or(o.Shard, system.Shard)
	if o.Run.Commit == "" {
		o.Run.Commit, o.Run.HeadCommit = system.Run.Commit, system.Run.HeadCommit
	}
	if o.Run.Branch == "" || o.Run.Branch == system.Run.Branch {
		o.Run.Branch, o.Run.PullRequest = system.Run.Branch, system.Run.PullRequest
	}
	if o.Run.Commit != "" && o.Run.Branch != "" {
		return o
	}

	git := func(args ...string) string {
		cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", dir}, args...)...)
		out, err := cmd.Output()
		if err != nil { // no git, or no checkout: then there is nothing to learn
			return ""
		}
		return strings.TrimSpace(string(out))
	}
	head := git("rev-parse", "--verify", "HEAD")
	if head == "" || o.Run.Commit != "" && !flake.SameCommit(o.Run.Commit, head) { // the checkout is not what was tested
		return o
	}
	if o.Run.Commit == "" {
		o.Run.Commit = head
		// CI builds often rewrite tracked files, and do so alike in every run.
		o.Run.Dirty = !inCI && getenv("CI") == "" && git("status", "--porcelain", "--untracked-files=no") != ""
	}
	if o.Run.Branch == "" {
		// A detached checkout gives "HEAD", which is rightly not the default branch.
		o.Run.Branch = git("rev-parse", "--abbrev-ref", "HEAD")
	}
	return o
}
