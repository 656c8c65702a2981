package github

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Actions reads one repository's workflow runs. It sits out the hourly rate limit however long that is,
// and a secondary one MostLimitWaits times.
type Actions struct {
	client *Client
	Repository
	// pause returns after a time, or with an error.
	pause func(context.Context, time.Duration) error
}

// Actions finds OWNER/REPO. Pause is called to wait for each rate limit.
func (c *Client) Actions(ctx context.Context, name string, pause func(context.Context, time.Duration) error) (*Actions, error) {
	r, err := named(name)
	if err != nil {
		return nil, err
	}
	a := &Actions{c, r, pause}
	found, err := callWithinLimits(ctx, a, "find "+name, func(ctx context.Context) (*github.Repository, *github.Response, error) {
		return c.api.Repositories.Get(ctx, a.Owner, a.Name)
	})
	a.DefaultBranch = found.GetDefaultBranch()
	return a, err
}

// callWithinLimits is call, with the wait for a rate limit outside of its deadline.
func callWithinLimits[T any](ctx context.Context, a *Actions, doing string, try func(context.Context) (T, *github.Response, error)) (T, error) {
	for refusals := 0; ; {
		var limit rateLimit
		result, err := call(ctx, a.client, doing, func(ctx context.Context) (T, *github.Response, error) {
			result, reply, err := try(ctx)
			if limit = limitOf(reply, err); limit != (rateLimit{}) {
				err = nil
			}
			return result, reply, err
		})
		if limit == (rateLimit{}) {
			return result, err
		}
		if limit.secondary {
			if refusals++; refusals > MostLimitWaits {
				return result, flake.Errorf(flake.ErrUnavailable, "cannot %s: %w, after %d tries: try again later", doing, ErrSecondaryLimit, refusals)
			}
		}
		if err := a.pause(ctx, cmp.Or(limit.asked, LimitWait(refusals))); err != nil {
			return result, err
		}
	}
}

// WorkflowRun is one run, with all of its attempts.
type WorkflowRun struct {
	ID int64
	// Attempts is the number of the latest.
	Attempts        int64
	Workflow, Event string
	Completed       bool
	CreatedAt       time.Time
	// HeadOwner has the repository that the branch and commit are from.
	HeadOwner, HeadBranch, HeadCommit string
	Fork                              bool
	// Actor is who set it off.
	Actor string
	// PullRequest and its base are empty if GitHub does not say, as for forks and those that are closed.
	PullRequest, BaseBranch string
}

// The most that GitHub gives in a page, and in all the pages of a filtered listing.
const fullPage, fullListing = 100, 1000

// Runs yields those created between two times, newest first. An error ends it.
func (a *Actions) Runs(ctx context.Context, from, to time.Time) iter.Seq2[WorkflowRun, error] {
	type span struct{ from, to int64 } // in seconds, and both within it
	return func(yield func(WorkflowRun, error) bool) {
		for spans := []span{{from.Unix(), to.Unix()}}; len(spans) > 0; {
			s := spans[len(spans)-1]
			spans = spans[:len(spans)-1]
			runs, tooMany, err := a.runsBetween(ctx, time.Unix(s.from, 0), time.Unix(s.to, 0))
			if err != nil {
				yield(WorkflowRun{}, err)
				return
			}
			if middle := s.from + (s.to-s.from)/2; tooMany {
				spans = append(spans, span{s.from, middle}, span{middle + 1, s.to})
			}
			for _, run := range runs {
				if !yield(run, nil) {
					return
				}
			}
		}
	}
}

// runsBetween lists no runs if they would not fit in one listing, and can be split.
// It does not filter by status, which would shift the pages as runs end.
func (a *Actions) runsBetween(ctx context.Context, from, to time.Time) (runs []WorkflowRun, tooMany bool, err error) {
	options := &github.ListWorkflowRunsOptions{
		Created: from.UTC().Format(time.RFC3339) + ".." + to.UTC().Format(time.RFC3339), ListOptions: github.ListOptions{Page: 1, PerPage: fullPage},
	}
	for options.Page != 0 {
		page, next, err := paged(ctx, a, "list the runs of "+a.String(), func(ctx context.Context) (*github.WorkflowRuns, *github.Response, error) {
			return a.client.api.Actions.ListRepositoryWorkflowRuns(ctx, a.Owner, a.Name, options)
		})
		if err != nil {
			return nil, false, err
		} else if page.GetTotalCount() >= fullListing && from.Before(to) {
			return nil, true, nil
		}
		for _, run := range page.GetWorkflowRuns() {
			runs = append(runs, a.workflowRun(run))
		}
		options.Page = next
	}
	return runs, false, nil
}

// paged also returns the number of the next page, or 0.
func paged[T any](ctx context.Context, a *Actions, doing string, try func(context.Context) (T, *github.Response, error)) (page T, next int, err error) {
	page, err = callWithinLimits(ctx, a, doing, func(ctx context.Context) (T, *github.Response, error) {
		page, reply, err := try(ctx)
		if err == nil {
			next = reply.NextPage
		}
		return page, reply, err
	})
	return page, next, err
}

func (a *Actions) workflowRun(r *github.WorkflowRun) WorkflowRun {
	run := WorkflowRun{
		ID: r.GetID(), Attempts: max(int64(r.GetRunAttempt()), 1), Workflow: r.GetName(), Event: r.GetEvent(), Completed: r.GetStatus() == "completed",
		CreatedAt: r.GetCreatedAt().Time, HeadBranch: r.GetHeadBranch(), HeadCommit: r.GetHeadSHA(), Actor: r.GetActor().GetLogin(),
	}
	head := r.GetHeadRepository().GetFullName() // a fork may have been deleted
	run.HeadOwner, _, _ = strings.Cut(head, "/")
	run.Fork = head != "" && !strings.EqualFold(head, a.String())
	// The list is of those now open from this branch, into any repository. With
	// several, nothing says which of them the run was for.
	own := slices.DeleteFunc(r.PullRequests, func(p *github.PullRequest) bool { return p.GetBase().GetRepo().GetID() != r.GetRepository().GetID() })
	if len(own) == 1 && !run.Fork {
		run.PullRequest, run.BaseBranch = strconv.Itoa(own[0].GetNumber()), own[0].GetBase().GetRef()
	}
	return run
}

// Reruns returns when each of a run's attempts after the first began. A time is zero if GitHub no longer knows it.
func (a *Actions) Reruns(ctx context.Context, run WorkflowRun) (starts []time.Time, err error) {
	for n := 2; n <= int(run.Attempts); n++ {
		attempt, err := callWithinLimits(ctx, a, fmt.Sprintf("read attempt %d of run %d", n, run.ID), func(ctx context.Context) (*github.WorkflowRun, *github.Response, error) {
			return orNothing(a.client.api.Actions.GetWorkflowRunAttempt(ctx, a.Owner, a.Name, run.ID, n, nil))
		})
		if err != nil {
			return nil, err
		}
		starts = append(starts, attempt.GetRunStartedAt().Time)
	}
	return starts, nil
}

// orNothing is for what may have been deleted since it was listed.
func orNothing[T any](result *T, reply *github.Response, err error) (*T, *github.Response, error) {
	if reply != nil && reply.Response != nil && (reply.StatusCode == http.StatusNotFound || reply.StatusCode == http.StatusGone) {
		return nil, reply, nil
	}
	return result, reply, err
}
