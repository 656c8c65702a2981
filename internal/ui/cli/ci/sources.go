package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/logic/owners"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

func readPackages(paths []string) (all flake.Packages, err error) {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("--packages: %w: give a lock file, or the output of pip freeze", err)
		}
		packages, err := formats.ReadPackages(path, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, fmt.Errorf("--packages: %w", err)
		}
		maps.Copy(packages, all)
		all = packages
	}
	return all, nil
}

// SendSources tells of the last commits up to one, if the checkout has it, and of the checkout's code owners
// unless it is of a pull request. With no branch, that is git's. They only advise, so a failure is a warning.
func SendSources(ctx context.Context, c *console.Console, api *client.Client, newest string, most int, checkout flake.Run) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	sources := flake.Sources{Commits: commitsUpTo(ctx, ".", newest, most)}
	if len(sources.Commits) == 0 {
		return
	}
	if checkout.PullRequest == "" {
		files := strings.Split(strings.ToValidUTF8(git(ctx, ".", "ls-tree", "-r", "-z", "--name-only", "--full-tree", "HEAD"), "?"), "\x00")
		if place := owners.FileAmong(files); place != "" {
			sources.Ownership = new(owners.NewOwnership(strings.ToValidUTF8(git(ctx, ".", "cat-file", "blob", "HEAD:"+place), "?"), files))
			sources.Ownership.Branch = cmp.Or(checkout.Branch, git(ctx, ".", "rev-parse", "--abbrev-ref", "HEAD"))
		}
	}
	if _, err := api.SaveSources(ctx, sources); err != nil {
		c.Warn("an investigation will not have this checkout's commits: " + err.Error())
	}
}

// commitsUpTo follows first parents, so that a merge stands for its whole pull request.
func commitsUpTo(ctx context.Context, dir, newest string, most int) (commits []flake.Commit) {
	if !flake.IsCommitID(newest) {
		return nil
	}
	// The oldest commit of a shallow checkout would seem to add every file.
	log := git(ctx, dir, "-c", "log.showRoot=false", "log", "--first-parent", "-m", "--name-only", "--no-renames", "--no-relative", "--no-show-signature", "-z",
		"--format=%x1e%H%x00%P%x00%aN%x00%s", "--max-count="+strconv.Itoa(most), newest, "--")
	for record := range strings.SplitSeq(strings.ToValidUTF8(log, "?"), "\x1e") {
		const head = 4
		fields := strings.Split(record, "\x00")
		if len(fields) < head || !flake.IsCommitID(fields[0]) {
			continue
		}
		parent, _, _ := strings.Cut(fields[1], " ")
		var files []string
		for _, file := range fields[head:] {
			if file = strings.TrimPrefix(file, "\n"); file != "" {
				files = append(files, file)
			}
		}
		commits = append(commits, flake.NewCommit(fields[0], parent, masking().Values.Mask(fields[2]), masking().Values.Mask(fields[3]), files))
	}
	return commits
}

// InCheckout reports whether the working folder is in one.
func InCheckout(ctx context.Context) bool { return git(ctx, ".", "rev-parse", "--git-dir") != "" }
