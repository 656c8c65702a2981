package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// Upload is a stored upload, without its results.
type Upload struct {
	flake.Job
	ID, Rerun int64
	CutShort  string
	Imported  bool
	Extent    flake.Extent

	run         storedRun
	env, roster int64
	receivedAt  time.Time
	hasFailure  bool // in any attempt
}

// uploads returns the snapshot's uploads that meet a condition on u and its run
// r, whose arguments start at $3.
func (s Snapshot) uploads(ctx context.Context, condition string, args ...any) ([]Upload, error) {
	var uploads []Upload
	var u Upload
	err := each(ctx, s.store.db, `
		SELECT u.id, u.job, u.shard, e.name, u.component, u.attempt, u.rerun, u.cut_short, u.env_id, u.roster_id, u.imported, u.extent, u.received_at, r.id, r.branch, r.pull_request,
		EXISTS (SELECT 1 FROM attempts a WHERE a.project_id = $1 AND a.upload_id = u.id)
		FROM uploads u CROSS JOIN runs r CROSS JOIN envs e
		WHERE r.project_id = u.project_id AND r.id = u.run_id AND e.project_id = u.project_id AND e.id = u.env_id
		AND u.project_id = $1 AND u.id + 0 <= $2 AND `+condition,
		append([]any{s.id, s.Through}, args...),
		[]any{
			&u.ID, &u.Name, &u.Shard, &u.Env, &u.Component, &u.Attempt, &u.Rerun, &u.CutShort, &u.env, &u.roster, &u.Imported, &u.Extent, (*instant)(&u.receivedAt),
			&u.run.id, &u.run.Branch, &u.run.PullRequest, &u.hasFailure,
		},
		func() error { uploads = append(uploads, u); return nil })
	if err != nil {
		return nil, fmt.Errorf("list uploads: %w", err)
	}
	return uploads, nil
}

// Uploads returns a run's uploads, in the order in which they came.
func (s Snapshot) Uploads(ctx context.Context, run Run) ([]Upload, error) {
	return s.uploads(ctx, `u.run_id = $3 ORDER BY u.id + 0`, run.id)
}

func readRoster(ctx context.Context, q querier, project, id int64) ([]int64, error) {
	var packed []byte
	if err := q.QueryRowContext(ctx, `SELECT tests FROM rosters WHERE project_id = $1 AND id = $2`, project, id).Scan(&packed); err != nil {
		return nil, err
	}
	return unpackRoster(packed)
}

// RosterReader reads which tests the uploads of a run, and those before it, have had. It
// remembers the first error, and then reads nothing more.
type RosterReader struct {
	Snapshot
	run           Run
	defaultBranch string
	renamed       aliases
	rosters       map[int64]rules.Roster
	failures      map[int64]int
	read          map[int64]Upload // the earlier uploads, by id
	err           error
}

// Rosters returns the reader for a run.
func (s Snapshot) Rosters(ctx context.Context, run Run) *RosterReader {
	r := &RosterReader{Snapshot: s, run: run, rosters: map[int64]rules.Roster{}, failures: map[int64]int{}, read: map[int64]Upload{}}
	if r.defaultBranch, r.err = s.DefaultBranch(ctx); r.err == nil {
		r.renamed, r.err = readAliases(ctx, s.store.db, s.id)
	}
	return r
}

// Err returns the first error of any read.
func (r *RosterReader) Err() error {
	if r.err != nil {
		return fmt.Errorf("compare the run with its jobs' earlier ones: %w", r.err)
	}
	return nil
}

// Roster returns an upload's tests, under their current names.
func (r *RosterReader) Roster(ctx context.Context, u Upload) rules.Roster {
	if _, ok := r.rosters[u.roster]; !ok && r.err == nil {
		var ids []int64
		ids, r.err = readRoster(ctx, r.store.db, r.id, u.roster)
		for i := 0; len(r.renamed) > 0 && i < len(ids); i++ {
			ids[i] = r.renamed.current(ids[i])
		}
		slices.Sort(ids)
		r.rosters[u.roster] = ids
	}
	return r.rosters[u.roster]
}

// Has reports whether a roster has a test, under whichever name.
func (r *RosterReader) Has(roster rules.Roster, test Test) bool {
	return roster.Has(r.renamed.current(test.id))
}

func (r *RosterReader) union(ctx context.Context, uploads []Upload) rules.Roster {
	var rosters []rules.Roster
	seen := map[int64]bool{}
	for _, u := range uploads {
		if !seen[u.roster] {
			rosters, seen[u.roster] = append(rosters, r.Roster(ctx, u)), true
		}
	}
	return rules.Union(rosters...)
}

// Failed counts the tests of an upload that failed in the end.
func (r *RosterReader) Failed(ctx context.Context, u Upload) int {
	r.countFailures(ctx, u)
	failed, counted := r.failures[u.ID]
	if u.hasFailure && !counted {
		r.err = cmp.Or(r.err, sql.ErrNoRows) // retention has just taken it
	}
	return failed
}

// countFailures spares Failed a query for each of some uploads.
func (r *RosterReader) countFailures(ctx context.Context, uploads ...Upload) {
	var ids []int64
	for _, u := range uploads {
		if _, counted := r.failures[u.ID]; !counted && u.hasFailure {
			ids = append(ids, u.ID)
		}
	}
	if r.err != nil || ids == nil {
		return
	}
	var id int64
	var packed sql.RawBytes
	r.err = eachIn(ctx, r.store.db, `SELECT id, outcomes FROM uploads WHERE project_id = $1 AND id IN`, ids, []any{r.id}, []any{&id, &packed},
		func() error {
			outcomes, err := unpack(packed)
			r.failures[id] = bytes.Count(outcomes, []byte{byte(flake.Failed)}) + bytes.Count(outcomes, []byte{byte(flake.SubtestFailed)})
			return err
		})
}

func (r *RosterReader) column(ctx context.Context, u Upload, name string, decode func([]byte) ([]byte, error)) (value []byte) {
	if r.err == nil {
		r.err = r.store.db.QueryRowContext(ctx, `SELECT `+name+` FROM uploads WHERE project_id = $1 AND id = $2`, r.id, u.ID).Scan(&value)
	}
	if r.err == nil && decode != nil {
		value, r.err = decode(value)
	}
	return value
}

// TestTime sums the durations of an upload's results.
func (r *RosterReader) TestTime(ctx context.Context, u Upload) (total time.Duration) {
	packed, results := r.column(ctx, u, "details", nil), len(r.Roster(ctx, u))
	var d details
	if r.err == nil {
		d, r.err = unpackDetails(packed, results)
	}
	for _, duration := range d.durations {
		total += max(duration, 0)
	}
	return total
}

// Status says how an upload ended.
func (r *RosterReader) Status(ctx context.Context, u Upload) flake.UploadStatus {
	return flake.UploadStatus{Job: u.Job, Upload: u.ID, CutShort: u.CutShort, Tests: len(r.Roster(ctx, u)), Failed: r.Failed(ctx, u)}
}

// UsualFailures is the median number of failures in the default branch's latest runs: of
// an upload's job, or of all in its env and component.
func (r *RosterReader) UsualFailures(ctx context.Context, like Upload, sameJob bool) int {
	const runs, uploads = 2 * rules.WholeRuns, 3000
	byRun := map[int64]int{}
	past, _ := r.earlier(ctx, like, onBranch, r.defaultBranch, uploads, sameJob)
	for _, earlier := range past {
		if _, counted := byRun[earlier.run.id]; counted || len(byRun) < runs {
			byRun[earlier.run.id] += r.Failed(ctx, earlier)
		}
	}
	if len(byRun) < rules.UsualRuns {
		return 0
	}
	return slices.Sorted(maps.Values(byRun))[(len(byRun)-1)/2]
}

// Passed returns the tests that passed in an upload.
func (r *RosterReader) Passed(ctx context.Context, u Upload) rules.Roster {
	return r.withOutcome(ctx, flake.Outcome.IsPass, u)
}

func (r *RosterReader) withOutcome(ctx context.Context, wanted func(flake.Outcome) bool, uploads ...Upload) (tests rules.Roster) {
	for i := 0; i < len(uploads) && r.err == nil; i++ {
		r.err = r.eachOutcome(ctx, pastUpload{id: uploads[i].ID, roster: uploads[i].roster}, func(test int64, outcome flake.Outcome) {
			if wanted(outcome) {
				tests = append(tests, r.renamed.current(test))
			}
		})
	}
	slices.Sort(tests)
	return tests
}

// inOrder returns an upload's results in the order in which they ran.
func (r *RosterReader) inOrder(ctx context.Context, u Upload, tests map[int64]flake.Test) (results []flake.Result) {
	outcomes, packed := r.column(ctx, u, "outcomes", unpack), r.column(ctx, u, "details", nil)
	if r.err != nil {
		return nil
	}
	ids, err := readRoster(ctx, r.store.db, r.id, u.roster)
	d, damaged := unpackDetails(packed, len(ids))
	if r.err = cmp.Or(err, damaged); r.err != nil || len(ids) != len(outcomes) {
		r.err = cmp.Or(r.err, errDamaged)
		return nil
	}
	for i, id := range ids {
		t := tests[r.renamed.current(id)]
		results = append(results, flake.Result{Suite: t.Suite, Name: t.Name, Unlisted: t.RunError, Outcome: flake.Outcome(outcomes[i]), Position: d.positions[i]})
	}
	slices.SortFunc(results, func(x, y flake.Result) int { return cmp.Compare(x.Position, y.Position) })
	return results
}

// EarlierJobs returns the jobs of each of the default branch's latest runs before this one, newest run first.
func (s Snapshot) EarlierJobs(ctx context.Context, run Run, now time.Time) (runs []rules.JobsOfRun, err error) {
	const enough, longestJob = 10 * rules.UsualRuns, 6 * time.Hour
	defaultBranch, err := s.DefaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	uploads, err := s.uploads(ctx, `(u.exact OR NOT u.imported) AND u.run_id IN (
		SELECT id FROM runs WHERE project_id = $1 AND started_at <= $3 AND id <> $4 AND NOT dirty AND NOT excluded AND branch || '' IN ('', $5) AND pull_request || '' = ''
		ORDER BY started_at DESC LIMIT $6) ORDER BY u.started_at DESC, u.run_id DESC, u.id + 0`, run.StartedAt.UnixMicro(), run.id, defaultBranch, enough)

	for i, u := range uploads {
		if i == 0 || u.run.id != uploads[i-1].run.id {
			runs = append(runs, rules.JobsOfRun{Recent: now.Sub(u.receivedAt) < longestJob})
		}
		if jobs := &runs[len(runs)-1].Jobs; !slices.Contains(*jobs, u.AnyAttempt()) {
			*jobs = append(*jobs, u.AnyAttempt())
		}
	}
	return runs, err
}
