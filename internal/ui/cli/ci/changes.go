package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
)

func readChangedFiles(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--changed-files: %w: give a file that lists them, as `git diff --name-only` does", err)
	}
	defer file.Close()
	return formats.ReadPaths(path, file)
}

// change is what git says of the change under test.
type change struct {
	base, tree     string
	branched       bool
	files, deleted []string
}

func findChange(ctx context.Context, run flake.Run, withFiles bool) (c change) {
	if c.base, c.branched = baseOf(ctx, run); c.base != "" && !run.Dirty {
		c.tree = git(ctx, ".", "rev-parse", "--verify", "--quiet", "--end-of-options", run.Head()+"^{tree}")
	}
	if withFiles {
		c.files = changedSince(ctx, c.base, run)
		c.deleted = deletedOf(ctx, c.files)
	}
	return c
}

// deletedOf returns those of a change's files that the checkout shows to be gone. It leaves out a Go
// test file whose package has others, as that cannot explain why the package did not run.
func deletedOf(ctx context.Context, changed []string) []string {
	if len(changed) == 0 {
		return nil
	}
	root := git(ctx, ".", "rev-parse", "--show-toplevel")
	isGone := func(path string) bool {
		_, err := os.Lstat(filepath.Join(root, path))
		return errors.Is(err, fs.ErrNotExist)
	}
	tracked := sync.OnceValue(func() []string { // a sparse checkout lacks some
		return slices.Sorted(strings.SplitSeq(git(ctx, root, "ls-files", "-z"), "\x00"))
	})
	return slices.DeleteFunc(slices.Clone(changed), func(file string) bool {
		if !isGone(file) {
			return true
		}
		if others, _ := filepath.Glob(filepath.Join(root, filepath.Dir(file), "*_test.go")); len(others) > 0 && strings.HasSuffix(file, "_test.go") {
			return true
		}
		if root == "" { // with no git, only its folder shows that the source is here at all
			return isGone(filepath.Dir(file))
		}
		_, isTracked := slices.BinarySearch(tracked(), file)
		return isTracked
	})
}

// baseOf returns the commit that the change under test starts from, or nothing if the checkout
// cannot tell, as a shallow one often cannot. Branched means that it is not on its target yet.
func baseOf(ctx context.Context, run flake.Run) (base string, branched bool) {
	head := git(ctx, ".", "rev-parse", "--verify", "HEAD")
	if !flake.SameCommit(head, run.Commit) {
		return "", false
	}
	targets := []string{"origin/HEAD", "origin/main", "origin/master", "main", "master"}
	if target := cmp.Or(run.TargetBranch, flake.QueueTarget(run.Branch)); target != "" {
		targets = []string{"refs/remotes/origin/" + target, "refs/heads/" + target}
	}
	for _, target := range targets {
		if base = git(ctx, ".", "merge-base", target, "HEAD"); base != "" {
			break
		}
	}
	mergedByCI := run.PullRequest != "" && run.HeadCommit != "" && !flake.SameCommit(run.HeadCommit, head)
	if base == "" && run.PullRequest != "" && run.HeadCommit == "" {
		mergedByCI = git(ctx, ".", "rev-parse", "--verify", "HEAD^2") != ""
	}
	if mergedByCI || base == head && !run.Dirty {
		return git(ctx, ".", "rev-parse", "--verify", "HEAD^"), mergedByCI
	}
	return base, base != "" && base != head
}

// changedSince returns the files of the change under test.
func changedSince(ctx context.Context, base string, run flake.Run) []string {
	if base == "" {
		return nil
	}
	args := []string{"diff", "--name-only", "--no-renames", "--no-relative", "-z", base}
	if !run.Dirty { // a build may have rewritten tracked files
		args = append(args, "HEAD")
	}
	paths, _ := formats.ReadPaths("git diff", strings.NewReader(git(ctx, ".", append(args, "--")...))) // then they are unknown
	return paths
}
