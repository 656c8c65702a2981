package ci

import (
	"cmp"
	"context"
	"os/exec"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// DetectOrigin fills in what the flags left out, from the CI system's variables,
// and else from the git checkout in dir.
func DetectOrigin(ctx context.Context, given flake.Origin, getenv func(string) string, dir string) flake.Origin {
	system, inCI := detectSystem(getenv)
	o := given
	o.Run.ID = cmp.Or(pipelineID(o.Run.ID, getenv), system.Run.ID)
	if o.Run.ID == system.Run.ID {
		o.Run.Link = cmp.Or(o.Run.Link, system.Run.Link)
	}
	o.Attempt = cmp.Or(o.Attempt, system.Attempt)
	o.Job = cmp.Or(o.Job, system.Job)
	o.Shard = cmp.Or(o.Shard, system.Shard)
	o.Job, o.Env = masking().Name(o.Job), masking().Name(o.Env) // they may be a command, or a service's URL
	if masking().Values.Mask(o.Run.Link) != o.Run.Link {
		o.Run.Link = ""
	}
	for name, value := range o.Tags {
		o.Tags[name] = masking().Values.Mask(value)
	}
	if o.Run.Commit == "" {
		o.Run.Commit, o.Run.HeadCommit = system.Run.Commit, cmp.Or(o.Run.HeadCommit, system.Run.HeadCommit)
	}
	if o.Run.Branch == "" || o.Run.Branch == system.Run.Branch {
		o.Run.Branch, o.Run.PullRequest = system.Run.Branch, cmp.Or(o.Run.PullRequest, system.Run.PullRequest)
		o.Run.TargetBranch, o.Run.Author = cmp.Or(o.Run.TargetBranch, system.Run.TargetBranch), cmp.Or(o.Run.Author, system.Run.Author)
	}
	if given.Run.Commit != "" && o.Run.Branch != "" {
		return o
	}

	head := git(ctx, dir, "rev-parse", "--verify", "HEAD")
	if given.Run.Commit == "" && o.Run.Commit != "" && head != "" && !flake.SameCommit(o.Run.Commit, head) && o.Run.PullRequest == "" {
		// The job checked out another ref. Under CI's commit, its failure and the branch's pass would prove a flake.
		o.Run = o.Run.OfCheckout(head, o.Job)
		o.Run.Branch = cmp.Or(given.Run.Branch, o.Run.Branch)
	}
	if head == "" || o.Run.Commit != "" && !flake.SameCommit(o.Run.Commit, head) { // the checkout is not what was tested
		return o
	}
	if o.Run.Commit == "" {
		o.Run.Commit = head
		// CI builds often rewrite tracked files, and do so alike in every run.
		o.Run.Dirty = !inCI && getenv("CI") == "" && git(ctx, dir, "status", "--porcelain", "--untracked-files=no") != ""
	}
	if o.Run.Branch == "" {
		// A detached checkout gives "HEAD", which is rightly not the default branch.
		o.Run.Branch = git(ctx, dir, "rev-parse", "--abbrev-ref", "HEAD")
	}
	return o
}

// git returns a git command's output. With no git, or no checkout, there is nothing to learn.
func git(ctx context.Context, dir string, args ...string) string {
	out, err := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", dir}, args...)...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}
