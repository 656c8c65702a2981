package store

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// EachUploadForGate is EachUpload for what a pull request's gate needs: the branches' own latest runs,
// and in those the tests that have failed. Only each job's last few whole uploads have all their tests.
func (s Snapshot) EachUploadForGate(ctx context.Context, fn func(flake.Upload) error) error {
	uploads, err := s.latestOfBranches(ctx)
	if err != nil || len(uploads) == 0 {
		return err
	}
	type jobOnBranch struct {
		flake.Job
		branch string
	}
	rosters := s.Rosters(ctx, Run{})
	wholeRuns, withAllTests := map[jobOnBranch]map[int64]bool{}, map[int64]bool{}
	for _, u := range uploads {
		job := jobOnBranch{u.AnyAttempt(), u.run.Branch}
		if wholeRuns[job] == nil {
			wholeRuns[job] = map[int64]bool{}
		}
		withAllTests[u.ID] = wholeRuns[job][u.run.id] || len(wholeRuns[job]) < rules.WholeRuns
		if withAllTests[u.ID] && u.Rerun == 0 && u.Extent != flake.Subset && rosters.wereWhole(ctx, []Upload{u}) {
			wholeRuns[job][u.run.id] = true
		}
	}

	ids := slices.Sorted(maps.Keys(withAllTests))
	failed, err := s.failedTests(ctx, ids)
	if err = errors.Join(err, rosters.Err()); err != nil {
		return err
	}
	return s.eachUpload(ctx, `u.id + 0 IN `+idList(ids), func(u packedUpload) error {
		if !withAllTests[u.id] {
			var kept []flake.Result
			for i, test := range u.tests {
				if failed[test] {
					kept = append(kept, u.Results[i])
				}
			}
			u.Results, u.Extent = kept, flake.Subset
		}
		return fn(u.Upload)
	})
}

// latestOfBranches returns the uploads of a window's worth of the default branch's
// runs, and of a few of other branches, newest first. Pull requests are left out.
func (s Snapshot) latestOfBranches(ctx context.Context) ([]Upload, error) {
	const runsOfOtherBranches = 50
	defaultBranch, err := s.DefaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	newest, err := s.Newest(ctx, time.UnixMicro(math.MaxInt64))
	if err != nil {
		return nil, err
	}
	start, err := s.WindowStart(ctx, newest)
	if err != nil {
		return nil, err
	}
	latest := func(branch, limit string) string {
		return `u.run_id IN (SELECT id FROM runs WHERE project_id = $1 AND started_at >= $3 AND NOT dirty AND NOT excluded AND pull_request || '' = '' AND branch || '' ` +
			branch + ` ('', $4) ORDER BY started_at DESC LIMIT ` + limit + `)`
	}
	return s.uploads(ctx, `(`+latest("IN", "$5")+` OR `+latest("NOT IN", "$6")+`) ORDER BY u.started_at DESC, u.id DESC`,
		start.UnixMicro(), defaultBranch, rules.WindowResults, runsOfOtherBranches)
}

// failedTests returns the tests with a failed attempt in some uploads, under their old ids and their current ones.
func (s Snapshot) failedTests(ctx context.Context, uploads []int64) (map[int64]bool, error) {
	renamed, err := readAliases(ctx, s.store.db, s.id)
	if err != nil {
		return nil, err
	}
	failed := map[int64]bool{}
	var test int64
	return failed, eachIn(ctx, s.store.db, `SELECT DISTINCT test_id FROM attempts WHERE project_id = $1 AND upload_id IN`, uploads, []any{s.id}, []any{&test},
		func() error { failed[test], failed[renamed.current(test)] = true, true; return nil })
}
