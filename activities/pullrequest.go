package activities

import (
	"context"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// PullRequest pushes a repair's branch, and returns the URL of its pull request. One
// that needs review is a draft.
func (a *Repair) PullRequest(ctx context.Context, s Suspect) (string, error) {
	return onFile(ctx, a, s, func(_ *repair.Lab, f *repair.CaseFile) (string, error) {
		r := &f.Record
		repository, base, err := a.target(ctx, s.Bench)
		if err == nil && s.Request.Issue != "" {
			err = a.checkStillAllowed(ctx, repository, s.Request.Issue)
		}
		if err == nil {
			err = a.Checkout.Push(ctx, checkout.Remote{URL: repository.CloneURL, Token: a.GitHub.Token()}, r.Branch)
		}
		if err == nil {
			r.PullRequest, err = a.GitHub.Open(ctx, repository, github.PullRequest{
				Head: r.Branch, Base: base, Title: repair.Subject(*r), Text: repair.Evidence(*r), Issue: s.Request.Issue, Draft: r.Outcome != repairs.Verified || s.Request.Issue != "",
			})
		}
		return r.PullRequest, err
	})
}

// checkStillAllowed holds a repair that the planner started to what that may write now.
func (a *Repair) checkStillAllowed(ctx context.Context, r github.Repository, issue string) error {
	name, number, _ := strings.Cut(issue, "#")
	if _, err := strconv.ParseUint(number, 10, 31); err != nil || !strings.EqualFold(name, r.String()) {
		return flake.Errorf(flake.ErrConflict, "%q is no issue of %s, which this checkout is of: connect the project to the right repair queue", issue, r)
	}
	policy, err := a.Project.Policy(ctx)
	if err == nil && !policy.Actions.Allows(settings.WriteFix) {
		err = flake.Errorf(flake.ErrConflict, "the project's policy no longer allows fixes, so the branch stays in the checkout")
	}
	return err
}

// target returns the repository and branch for a pull request. That must have the
// commit under repair already, so that a push publishes the patch and nothing else.
func (a *Repair) target(ctx context.Context, bench Bench) (r github.Repository, branch string, err error) {
	if a.GitHub == nil {
		return r, "", flake.Errorf(flake.ErrInvalid, "a pull request needs a token: set GITHUB_TOKEN")
	}
	name, err := a.Checkout.Origin(ctx)
	if err == nil {
		r, err = a.GitHub.Repository(ctx, name)
	}
	if err != nil {
		return r, "", err
	}
	if !r.Own {
		return r, "", flake.Errorf(flake.ErrInvalid, "%s is not yours to push to: `inquest fix --repo %[1]s --pr` works on your fork of it", r)
	}
	if !a.Checkout.SharesHost(ctx, r.CloneURL) {
		return r, "", flake.Errorf(flake.ErrInvalid, "origin is on another host than %s: set GITHUB_API_URL to that host's, or use --repo OWNER/REPO", r.CloneURL)
	}
	for _, branch := range []string{bench.Branch, r.DefaultBranch} {
		if branch == "HEAD" {
			continue
		}
		if has, err := a.GitHub.Has(ctx, r, branch, bench.Request.Commit); has || err != nil {
			return r, branch, err
		}
	}
	return r, "", flake.Errorf(flake.ErrInvalid, "%s does not have commit %s on this branch or on %s: push it first", r, flake.ShortCommit(bench.Request.Commit), r.DefaultBranch)
}
