package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
)

// Upload is a stored upload, without its results.
type Upload struct {
	flake.Job
	ID, Rerun int64
	CutShort  string

	run         storedRun
	env, roster int64
	imported    bool
}

// uploads returns the snapshot's uploads that meet a condition on u and its run
// r, whose arguments start at $3.
func (s Snapshot) uploads(ctx context.Context, condition string, args ...any) ([]Upload, error) {
	var uploads []Upload
	var u Upload
	err := each(ctx, s.store.db, `
		SELECT u.id, u.job, u.shard, e.name, u.component, u.attempt, u.rerun, u.cut_short, u.env_id, u.roster_id, u.imported, r.id, r.branch, r.pull_request
		FROM uploads u CROSS JOIN runs r CROSS JOIN envs e
		WHERE r.project_id = u.project_id AND r.id = u.run_id AND e.project_id = u.project_id AND e.id = u.env_id
		AND u.project_id = $1 AND u.id + 0 <= $2 AND `+condition,
		append([]any{s.id, s.Through}, args...),
		[]any{&u.ID, &u.Name, &u.Shard, &u.Env, &u.Component, &u.Attempt, &u.Rerun, &u.CutShort, &u.env, &u.roster, &u.imported, &u.run.id, &u.run.Branch, &u.run.PullRequest},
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

// rosters reads and remembers rosters by their ids.
type rosters struct {
	Snapshot
	known map[int64][]int64
}

func (r rosters) get(ctx context.Context, id int64) (_ []int64, err error) {
	if _, ok := r.known[id]; !ok {
		r.known[id], err = readRoster(ctx, r.store.db, r.id, id)
	}
	return r.known[id], err
}

func readRoster(ctx context.Context, q querier, project, id int64) ([]int64, error) {
	var packed []byte
	if err := q.QueryRowContext(ctx, `SELECT tests FROM rosters WHERE project_id = $1 AND id = $2`, project, id).Scan(&packed); err != nil {
		return nil, err
	}
	return unpackRoster(packed)
}

// Attendance sets some of a run's uploads, out of all, beside what their jobs usually run.
func (s Snapshot) Attendance(ctx context.Context, run Run, some, all []Upload) (_ []flake.Attendance, err error) {
	r, attendance := rosters{s, map[int64][]int64{}}, make([]flake.Attendance, len(some))
	for i, upload := range some {
		if attendance[i], err = r.attendance(ctx, run, upload, all); err != nil {
			return nil, fmt.Errorf("compare the upload with its job's usual tests: %w", err)
		}
	}
	return attendance, nil
}

func (r rosters) attendance(ctx context.Context, run Run, upload Upload, all []Upload) (flake.Attendance, error) {
	a := flake.Attendance{Job: upload.Job, Upload: upload.ID, CutShort: upload.CutShort}
	var packedOutcomes, packedDetails []byte
	err := r.store.db.QueryRowContext(ctx, `SELECT outcomes, details FROM uploads WHERE project_id = $1 AND id = $2`, r.id, upload.ID).Scan(&packedOutcomes, &packedDetails)
	if err != nil {
		return a, err
	}
	outcomes, err := unpack(packedOutcomes)
	if err != nil {
		return a, err
	}
	a.Tests, a.Red = len(outcomes), slices.ContainsFunc(outcomes, func(o byte) bool { return flake.Outcome(o).IsFailure() })

	usual, err := r.usual(ctx, run, upload)
	if err != nil {
		return a, err
	}
	a.Usual = len(usual)
	for _, other := range all { // a test may have moved to another shard, or passed in an earlier attempt
		if other.env != upload.env || len(usual) == 0 {
			continue
		}
		ids, err := r.get(ctx, other.roster)
		if err != nil {
			return a, err
		}
		for _, id := range ids {
			delete(usual, id)
		}
	}
	if len(usual) == 0 {
		return a, nil
	}

	ran, err := r.get(ctx, upload.roster)
	if err != nil {
		return a, err
	}
	tests, err := r.testsByID(ctx, slices.AppendSeq(slices.Clone(ran), maps.Keys(usual)))
	if err != nil {
		return a, err
	}
	for id := range usual {
		if !tests[id].RunError {
			a.Missing = append(a.Missing, tests[id].Test)
		}
	}
	slices.SortFunc(a.Missing, flake.Test.Compare)
	d, err := unpackDetails(packedDetails, len(ran))
	if err != nil || len(ran) != len(outcomes) {
		return a, cmp.Or(err, errDamaged)
	}
	for i, id := range ran {
		a.Ran = append(a.Ran, flake.Result{Suite: tests[id].Suite, Name: tests[id].Name, Outcome: flake.Outcome(outcomes[i]), Position: d.positions[i]})
	}
	slices.SortFunc(a.Ran, func(x, y flake.Result) int { return cmp.Compare(x.Position, y.Position) })
	return a, nil
}

// usual returns the tests that an upload's job usually has, or none if they are always these.
func (r rosters) usual(ctx context.Context, run Run, upload Upload) (map[int64]int, error) {
	uploads, err := r.earlierUploads(ctx, run, upload)
	if err != nil || !slices.ContainsFunc(uploads, func(u Upload) bool { return u.roster != upload.roster }) {
		return nil, err
	}
	own, err := r.get(ctx, upload.roster)
	if err != nil {
		return nil, err
	}
	usual := rules.UsualTests(own, func(yield func(rules.Roster) bool) {
		for _, u := range uploads {
			roster := rules.Roster{Run: u.run.id}
			if roster.Tests, err = r.get(ctx, u.roster); err != nil || !yield(roster) {
				return
			}
		}
	})
	return usual, err
}

// earlierUploads returns a job's latest uploads before a run, newest run first,
// on the default branch or the run's own. Until the job has any, imported uploads
// of its env stand in, as a history file may name jobs otherwise.
func (s Snapshot) earlierUploads(ctx context.Context, run Run, upload Upload) ([]Upload, error) {
	const enough = 10 * rules.UsualRuns
	defaultBranch, err := s.DefaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	uploads, err := s.uploads(ctx, `
		u.env_id = $3 AND u.started_at BETWEEN $4 AND $5 AND u.run_id <> $6 AND u.rerun = 0 AND NOT r.dirty AND NOT r.excluded
		AND u.component = $7 AND u.shard = $8 AND (u.job = $9 OR u.imported)
		AND (r.branch IN ('', $10) AND r.pull_request = '' OR r.branch = $11 AND r.pull_request = $12)
		ORDER BY u.started_at DESC, u.id DESC LIMIT $13`,
		upload.env, run.StartedAt.Add(-rules.WindowLength).UnixMicro(), run.StartedAt.UnixMicro(), run.id,
		upload.Component, upload.Shard, upload.Name, defaultBranch, run.Branch, run.PullRequest, enough)
	if slices.ContainsFunc(uploads, func(u Upload) bool { return u.Name == upload.Name }) {
		uploads = slices.DeleteFunc(uploads, func(u Upload) bool { return u.Name != upload.Name })
	}
	// Within a run the first attempt goes first, since a retry may run only the failures.
	for start, end := 0, 0; start < len(uploads); start = end {
		for end < len(uploads) && uploads[end].run.id == uploads[start].run.id {
			end++
		}
		slices.Reverse(uploads[start:end])
	}
	return uploads, err
}

// EarlierJobs returns the jobs of each of the default branch's latest runs before this one, newest run first.
func (s Snapshot) EarlierJobs(ctx context.Context, run Run) (runs [][]flake.Job, err error) {
	const enough = 10 * rules.UsualRuns
	defaultBranch, err := s.DefaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	uploads, err := s.uploads(ctx, `NOT u.imported AND u.run_id IN (
		SELECT id FROM runs WHERE project_id = $1 AND started_at <= $3 AND id <> $4 AND NOT dirty AND NOT excluded AND branch || '' IN ('', $5) AND pull_request || '' = ''
		ORDER BY started_at DESC LIMIT $6) ORDER BY u.started_at DESC, u.run_id DESC, u.id + 0`, run.StartedAt.UnixMicro(), run.id, defaultBranch, enough)

	for i, u := range uploads {
		if i == 0 || u.run.id != uploads[i-1].run.id {
			runs = append(runs, nil)
		}
		if jobs := &runs[len(runs)-1]; !slices.Contains(*jobs, u.AnyAttempt()) {
			*jobs = append(*jobs, u.AnyAttempt())
		}
	}
	return runs, err
}
