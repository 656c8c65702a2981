package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/starter"
)

type fixOptions struct {
	huntOptions
	verifyOnly bool
	base, repo string
}

// fixResult is a hunt's, with each repair's whole record.
type fixResult struct {
	starter.RepairResult
	Repairs []repairs.Repair `json:"repairs"`
}

func fixCommand(c *console.Console) *cobra.Command {
	var o fixOptions
	cmd := &cobra.Command{
		Use:   "fix [DIR]",
		Short: "Patch a checkout's flaky tests, prove each patch, and put it on a new branch",
		Long: `Hunt as "inquest hunt" does. Then patch each flake, by rules and if need be by a model,
and prove the patch: the test must pass many times with its polluters, and still
check what it checked. A patch that works is committed on a new local branch.

It runs the repository's code, in a disposable copy of HEAD. Your files, index and
branch are not touched. It exits with 1 unless every repair is verified.`,
		Example: `  inquest fix
  inquest fix --test test_total --pr
  inquest fix --test test_total --verify-only     # your own uncommitted patch
  inquest fix --repo OWNER/REPO --test TestSlugMake`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if err := o.choose(ctx, c, args); err != nil {
				return err
			}
			o.Fix = true
			return o.run(ctx, c, func(api *client.Client, result starter.RepairResult) error { return showFix(ctx, c, api, result) })
		},
	}
	o.bind(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.verifyOnly, "verify-only", false, "prove your own patch: the uncommitted changes, or if there are none the last commit")
	flags.StringVar(&o.base, "base", "", "with --verify-only, take all changes since this `branch` or commit")
	flags.BoolVar(&o.PullRequest, "pr", false, "open a pull request for each new branch, on your own repository or fork (GITHUB_TOKEN)")
	flags.StringVar(&o.repo, "repo", "", "clone `OWNER/REPO` from GitHub into DIR first, forking it unless it is yours")
	cmd.MarkFlagsMutuallyExclusive("verify-only", "pr")
	cmd.MarkFlagsMutuallyExclusive("verify-only", "repo")
	return cmd
}

// choose settles on the checkout, the commit and any patch of the user's.
func (o *fixOptions) choose(ctx context.Context, c *console.Console, args []string) (err error) {
	if err := o.check(); err != nil {
		return err
	}
	dir := append(args, ".")[0]
	switch {
	case o.base != "" && !o.verifyOnly:
		return errors.New("--base says where your own patch starts: add --verify-only")
	case o.repo != "":
		dir = append(args, path.Base(o.repo))[0]
		if err := cloneOwn(ctx, c, o.repo, dir); err != nil {
			return err
		}
	}
	if !o.verifyOnly {
		return o.find(ctx, c, dir)
	}

	if o.Checkout, err = checkout.Find(ctx, dir); err != nil {
		return err
	}
	own, err := o.Checkout.OwnPatch(ctx, o.base)
	if err != nil {
		return err
	}
	if len(own.LeftOut) > 0 {
		c.Warn("untracked files are no part of the patch until you `git add` them: " + flake.Some(own.LeftOut, 3))
	}
	if len(own.Diff) == 0 {
		return errors.New("there is no patch to verify: change the tests first, or name with --base the branch that your commits start from")
	}
	c.Notice("verifying your changes since " + flake.ShortCommit(own.Base) + " to " + flake.Some(own.Files, 10))
	o.Commit, o.OwnPatch = own.Base, own.Diff
	return nil
}

// cloneOwn makes dir a clone of the user's own repository or fork, unless it is one.
func cloneOwn(ctx context.Context, c *console.Console, name, dir string) error {
	github, err := app.GitHub(c.Getenv)
	if github == nil {
		return errors.Join(err, errors.New("--repo needs a token: set GITHUB_TOKEN"))
	}
	own, err := github.Own(ctx, name)
	if err != nil {
		return err
	}
	if checkout, err := checkout.Find(ctx, dir); err == nil && checkout.Folder == "" {
		if origin, _ := checkout.Origin(ctx); !strings.EqualFold(origin, own.String()) || !checkout.SharesHost(ctx, own.CloneURL) {
			return fmt.Errorf("%s is a checkout, but not of %s: name another folder", dir, own)
		}
		return nil
	}
	c.Notice(fmt.Sprintf("cloning %s into %s", own, dir))
	return checkout.Remote{URL: own.CloneURL, Token: github.Token()}.Clone(ctx, dir)
}

func showFix(ctx context.Context, c *console.Console, api *client.Client, hunted starter.RepairResult) error {
	result, code := fixResult{hunted, []repairs.Repair{}}, 0
	for _, r := range hunted.Repairs {
		record, err := api.Repair(ctx, r.ID)
		if err != nil || record.Outcome == "" { // it could not be stored, as was said at the time
			record = repairs.Repair{ID: r.ID, Test: r.Test, Outcome: repairs.Proof(r.Outcome), Why: r.Why, Cause: r.Cause, Branch: r.Branch}
		}
		record.PullRequest = r.PullRequest
		if result.Repairs = append(result.Repairs, record); r.PullRequestError != "" {
			c.Notice("inquest: " + r.Branch + " has no pull request: " + r.PullRequestError)
			code = console.ExitFailed
		} else if record.Outcome != repairs.Verified {
			code = max(code, console.ExitNo)
		}
	}
	err := c.Show(result, func(p *console.Page) {
		p.Line(0, console.Bold.Text(result.Summary))
		for _, r := range result.Repairs {
			drawRepair(p, r, false)
		}
		hunted.NotReproduced = slices.DeleteFunc(hunted.NotReproduced, func(f starter.Flake) bool {
			return slices.ContainsFunc(result.Repairs, func(r repairs.Repair) bool { return r.Test == f.Test })
		})
		drawRest(p, hunted)
	})
	if len(hunted.Unexamined) > 0 {
		code = max(code, console.ExitNo)
	}
	if err == nil && code != 0 {
		err = console.Exit(code)
	}
	return err
}
