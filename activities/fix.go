package activities

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.temporal.io/sdk/activity"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/repair"
	"github.com/inquest-ci/inquest/starter"
)

// onFile runs a step on a test's file, and then saves and shows how far its repair has got.
func onFile[T any](ctx context.Context, a *Repair, s Suspect, step func(*repair.Lab, *repair.CaseFile) (T, error)) (T, error) {
	return inLab(ctx, a, s.Bench, func(lab *repair.Lab) (result T, err error) {
		f, err := lab.Load(s.Test)
		if err != nil {
			return result, err
		}
		if execution := activity.GetInfo(ctx).WorkflowExecution; f.Record.ID == "" {
			f.Begin(fmt.Sprintf("rep-%.6x", sha256.Sum256([]byte(execution.RunID+s.Test))), execution.ID, lab.Base)
			lab.Say("repairing %s", s.Test)
		}
		if result, err = step(lab, f); err == nil {
			err = lab.Workspace.Save(f)
		}
		if err == nil {
			a.record(ctx, f.Record)
		}
		return result, err
	})
}

// record only warns of a failure, since the repair is worth more than its record.
func (a *Repair) record(ctx context.Context, r flake.Repair) {
	if _, err := a.Project.SaveRepair(ctx, r); err != nil && ctx.Err() == nil {
		a.Say(fmt.Sprintf("the repair's record was not stored: %v", err))
	}
}

// Attempt names one patch of a test, counting from 1.
type Attempt struct {
	Suspect
	Number int `json:"patch"`
}

// Proposed is the result of Patch. It has no source if there is no such patch.
type Proposed struct {
	Source  string `json:"source,omitempty"`
	Summary string `json:"summary"`
}

// Patch makes a test's next patch.
func (a *Repair) Patch(ctx context.Context, at Attempt) (Proposed, error) {
	return onFile(ctx, a, at.Suspect, func(lab *repair.Lab, f *repair.CaseFile) (_ Proposed, err error) {
		switch {
		case len(f.Tries) >= at.Number || len(f.Reproducers) == 0:
		case at.OwnPatch:
			err = lab.Adopt(ctx, f, a.OwnPatch)
		default:
			err = lab.NextPatch(ctx, f, a.permittedModel(ctx, f))
		}
		if err != nil || len(f.Tries) < at.Number {
			return Proposed{Summary: "There is nothing more to try."}, err
		}
		patch := f.Record.Patches[at.Number-1]
		return Proposed{patch.Source, patch.Summary}, nil
	})
}

// Checked is the result of Verify.
type Checked struct {
	Outcome flake.Proof   `json:"outcome"`
	Why     string        `json:"why"`
	Checks  []flake.Check `json:"checks"`
}

// Verify tries to prove a patch.
func (a *Repair) Verify(ctx context.Context, at Attempt) (Checked, error) {
	return onFile(ctx, a, at.Suspect, func(lab *repair.Lab, f *repair.CaseFile) (Checked, error) {
		policy, err := a.Project.Policy(ctx)
		if errors.Is(err, flake.ErrNotFound) {
			policy, err = flake.DefaultPolicy(), nil
		}
		if err == nil {
			err = lab.Verify(ctx, f, at.Number, policy.EditLimits, at.budget())
		}
		patch := f.Record.Patches[at.Number-1]
		return Checked{patch.Outcome, patch.Why, patch.Checks}, err
	})
}

// Deliver ends a repair, and puts a patch that works on a new branch.
func (a *Repair) Deliver(ctx context.Context, s Suspect) (starter.Repair, error) {
	return onFile(ctx, a, s, func(lab *repair.Lab, f *repair.CaseFile) (starter.Repair, error) {
		err := lab.Conclude(ctx, f)
		r := f.Record
		return starter.Repair{ID: r.ID, Test: r.Test, Outcome: string(r.Outcome), Why: r.Why, Cause: r.Cause, Branch: r.Branch}, err
	})
}

// PullRequest pushes a repair's branch, and returns the URL of its pull request. One
// that needs review is a draft.
func (a *Repair) PullRequest(ctx context.Context, s Suspect) (string, error) {
	return onFile(ctx, a, s, func(_ *repair.Lab, f *repair.CaseFile) (string, error) {
		r := &f.Record
		repository, base, err := a.target(ctx, s.Bench)
		if err == nil && s.Request.Issue != "" {
			err = a.checkMandate(ctx, repository, s.Request.Issue)
		}
		if err == nil {
			err = a.Checkout.Push(ctx, repair.Remote{URL: repository.CloneURL, Token: a.GitHub.Token()}, r.Branch)
		}
		if err == nil {
			r.PullRequest, err = a.GitHub.Open(ctx, repository, github.PullRequest{
				Head: r.Branch, Base: base, Title: repair.Subject(*r), Text: repair.Evidence(*r), Issue: s.Request.Issue, Draft: r.Outcome != flake.Verified || s.Request.Issue != "",
			})
		}
		return r.PullRequest, err
	})
}

// checkMandate holds a repair that the action gate started to what that may write now.
func (a *Repair) checkMandate(ctx context.Context, r github.Repository, issue string) error {
	name, number, _ := strings.Cut(issue, "#")
	if _, err := strconv.ParseUint(number, 10, 31); err != nil || !strings.EqualFold(name, r.String()) {
		return flake.Errorf(flake.ErrConflict, "%q is no issue of %s, which this checkout is of: connect the project to the right repair queue", issue, r)
	}
	policy, err := a.Project.Policy(ctx)
	if err == nil && !policy.Actions.Allows(flake.WriteFix) {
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
