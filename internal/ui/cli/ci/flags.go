package ci

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

var pullRequestNumber = lazy.Compile(`^[1-9]\d*$`)

// BindOrigin adds the flags that say where reports come from, and returns a
// function that reads them.
func BindOrigin(cmd *cobra.Command) func() (flake.Origin, error) {
	var given flake.Origin
	var tags, packages []string
	flags := cmd.Flags()
	flags.StringVar(&given.Run.ID, "run", "", "the CI run's `id`, shared by all of its jobs")
	flags.Int64Var(&given.Attempt, "attempt", 0, "which try of the job this is, from 1; a later one is a retry")
	flags.StringVar(&given.Job, "job", "", "the job's `name`")
	flags.StringVar(&given.Shard, "shard", "", "which `part` of the job's tests these are")
	flags.StringVar(&given.Env, "env", "", "the matrix `cell`, such as linux-py3.12")
	flags.StringVar(&given.Component, "component", "", "the `service` in a monorepo that the tests belong to")
	flags.StringVar(&given.Run.Commit, "commit", "", "the commit's `id`")
	flags.StringVar(&given.Run.Branch, "branch", "", "the branch's `name`")
	flags.StringVar(&given.Run.PullRequest, "pull-request", "", "the pull request's `number`, which makes this a topic branch")
	flags.StringVar(&given.Run.HeadCommit, "head-commit", "", "the `id` of the pull request's own commit, where --commit is a merge")
	flags.StringVar(&given.Run.TargetBranch, "target-branch", "", "the `branch` that the change is to be merged into (default: the default branch)")
	flags.StringVar(&given.Run.Author, "author", "", "the `login` of whoever made the change; leave it out for a fork's")
	flags.StringVar(&given.Run.Link, "link", "", "the `address` of the run's page on the CI system")
	flags.StringArrayVar(&packages, "packages", nil, "a lock `file`, or the output of pip freeze, to say which versions changed at a break; repeatable")
	flags.Var(console.TimeFlag{Time: &given.Run.StartedAt}, "started-at", "when the run started (default: now)")
	flags.StringArrayVar(&tags, "tag", nil, "a fact about the job, as `name=value`; repeatable")

	return func() (_ flake.Origin, err error) {
		if flags.Changed("attempt") && given.Attempt < 1 {
			return given, fmt.Errorf("--attempt is %d: attempts count from 1", given.Attempt)
		}
		// An unset variable must not turn a pull request into a branch's own run.
		if number := given.Run.PullRequest; flags.Changed("pull-request") && !pullRequestNumber.MatchString(number) {
			return given, fmt.Errorf("--pull-request is %.100q: give its number alone, such as 42", number)
		}
		if given.Tags, err = flake.ParseTags(tags); err != nil {
			return given, err
		}
		if given.Packages, err = readPackages(packages); err != nil {
			return given, err
		}
		return given, given.Check()
	}
}
