package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// findRun also takes what an agent is likelier to know than a run's id.
func findRun(ctx context.Context, api *client.Client, name string) (views.RunReport, error) {
	if name = strings.TrimSpace(name); name == "" {
		return views.RunReport{}, errors.New("say which run: give its id, its branch, its pull request or its commit")
	}
	report, notFound := api.Run(ctx, name)
	if !errors.Is(notFound, flake.ErrNotFound) {
		return report, notFound
	}
	runs, err := latestRuns(ctx, api, name)
	if err != nil || len(runs) == 0 {
		return report, cmp.Or(err, notFound)
	}
	return blockedOrNewest(ctx, api, runs)
}

// latestRuns returns the runs of the last commit that was tested under a name, newest first.
func latestRuns(ctx context.Context, api *client.Client, name string) ([]flake.Run, error) {
	const pageSize, most = 200, 10
	var runs []flake.Run
	for cursor := ""; ; {
		page, err := api.Runs(ctx, views.RunQuery{Search: name}, cursor, pageSize)
		if err != nil {
			return nil, err
		}
		for _, r := range page.Items {
			// The search for pull request 7 also finds every commit that starts with a 7.
			named := name == r.Branch || name == r.PullRequest || flake.SameCommit(name, r.Commit) || flake.SameCommit(name, r.HeadCommit)
			if named && !r.Excluded && (len(runs) == 0 || flake.SameCommit(r.Head(), runs[0].Head())) {
				runs = append(runs, r.Run)
			}
		}
		if cursor = page.NextCursor; cursor == "" || len(runs) > 0 {
			return runs[:min(most, len(runs))], nil
		}
	}
}

// blockedOrNewest keeps one workflow's pass from hiding another's failure. A run whose
// jobs have all run again since does not count.
func blockedOrNewest(ctx context.Context, api *client.Client, runs []flake.Run) (newest views.RunReport, _ error) {
	seen := views.JobsSeen{}
	for i, run := range runs {
		report, err := api.Run(ctx, run.ID)
		if err != nil {
			return report, err
		}
		if i == 0 {
			newest = report
		}
		counts := i == 0 // even with no job that has reported
		for _, job := range report.Jobs {
			counts = seen.Add(job.Job, job.Tests) || counts
		}
		if counts && !report.Pass {
			return report, nil
		}
	}
	return newest, nil
}
