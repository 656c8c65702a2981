package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

type storedRun struct {
	flake.Run
	id       int64
	excluded bool
	digests  map[digest]int64 // its uploads' ids
	isNew    bool             // in this transaction
}

const runColumns = `id, name, commit_id, head_commit, branch, pull_request, target_branch, author, link, dirty, started_at, excluded`

func (r *storedRun) columns() []any {
	return []any{&r.id, &r.ID, &r.Commit, &r.HeadCommit, &r.Branch, &r.PullRequest, &r.TargetBranch, &r.Author, &r.Link, &r.Dirty, (*instant)(&r.StartedAt), &r.excluded}
}

// instant scans a time. NULL is the zero time.
type instant time.Time

func (i *instant) Scan(src any) error {
	var micros sql.NullInt64
	err := micros.Scan(src)
	if *i = (instant{}); micros.Valid {
		*i = instant(fromMicros(micros.Int64))
	}
	return err
}

// findRun returns nil if there is no such run.
func findRun(ctx context.Context, q querier, project int64, name string) (*storedRun, error) {
	run := &storedRun{digests: map[digest]int64{}}
	ok, err := found(q.QueryRowContext(ctx, `SELECT `+runColumns+` FROM runs WHERE project_id = $1 AND name = $2`, project, name).Scan(run.columns()...))
	if !ok {
		return nil, err
	}
	var d []byte
	var id int64
	return run, each(ctx, q, `SELECT digest, id FROM uploads WHERE project_id = $1 AND run_id = $2`, []any{project, run.id}, []any{&d, &id},
		func() error { run.digests[digest(d)] = id; return nil })
}

// Snapshot is a project as it stood after one of its uploads. Later uploads add
// no result to what is read through it. The default branch, aliases and excluded
// runs are always today's.
type Snapshot struct {
	Project
	// Through is the id of its last upload.
	Through int64
	// judged is the run that is read even if it is excluded.
	judged int64
	// topics are the branches whose results no other branch's may crowd out of a window.
	topics []string
}

// SeenFrom returns the snapshot as seen from some topic branches.
func (s Snapshot) SeenFrom(topics ...string) Snapshot {
	s.topics = slices.Compact(slices.Concat(s.topics, topics))
	return s
}

// NewestBefore returns the latest start among the runs that were stored before an upload.
func (s Snapshot) NewestBefore(ctx context.Context, upload Upload) (time.Time, error) {
	s.Through = upload.ID - 1
	return s.Newest(ctx, time.UnixMicro(math.MaxInt64))
}

// Judging returns the snapshot for decisions on a run, whose failures must be
// seen even if it is excluded from the history of others.
func (s Snapshot) Judging(run Run) Snapshot {
	s.judged = run.id
	return s.SeenFrom(run.Branch, run.TargetBranch)
}

// Snapshot returns the project as it stands now.
func (p Project) Snapshot(ctx context.Context) (Snapshot, error) {
	s := Snapshot{Project: p}
	err := p.store.db.QueryRowContext(ctx, `SELECT COALESCE(MAX(id), 0) FROM uploads WHERE project_id = $1`, p.id).Scan(&s.Through)
	if err != nil {
		return Snapshot{}, fmt.Errorf("find the last upload: %w", err)
	}
	return s, nil
}

// Run is a stored run.
type Run struct {
	flake.Run
	// LastUpload is the greatest of its uploads' ids, and so identifies them.
	LastUpload int64
	Excluded   bool
	id         int64
}

// Run finds a run by the id that CI gave it.
func (s Snapshot) Run(ctx context.Context, id string) (Run, error) {
	if err := flake.CheckLabel("run", id); err != nil {
		return Run{}, err
	}
	var r storedRun
	var lastUpload int64
	ok, err := found(s.store.db.QueryRowContext(ctx, `
		SELECT `+runColumns+`, (SELECT COALESCE(MAX(u.id + 0), 0) FROM uploads u WHERE u.project_id = r.project_id AND u.run_id = r.id AND u.id + 0 <= $2)
		FROM runs r WHERE project_id = $1 AND name = $3`, s.id, s.Through, id).Scan(append(r.columns(), &lastUpload)...))
	if err != nil {
		return Run{}, fmt.Errorf("find run %s: %w", id, err)
	}
	if !ok || lastUpload == 0 {
		return Run{}, flake.Errorf(flake.ErrNotFound, "project %q has no run %q: use the id that ingest printed, or one from a test's evidence", s.Project.Project, id)
	}
	return Run{Run: r.Run, LastUpload: lastUpload, Excluded: r.excluded, id: r.id}, nil
}

// Newest returns the start of the newest run that is not after limit, or the
// zero time if there is none.
func (s Snapshot) Newest(ctx context.Context, limit time.Time) (time.Time, error) {
	var newest time.Time
	_, err := found(s.store.db.QueryRowContext(ctx, `
		SELECT started_at FROM runs r WHERE project_id = $1 AND started_at <= $3 AND (NOT excluded OR id = $4)
		AND EXISTS (SELECT 1 FROM uploads u WHERE u.project_id = r.project_id AND u.run_id = r.id AND u.id + 0 <= $2)
		ORDER BY started_at DESC LIMIT 1`, s.id, s.Through, limit.UnixMicro(), s.judged).Scan((*instant)(&newest)))
	return newest, err
}

// OldestSince returns the start of the oldest run that has had an upload after some one, or else EndOfTime.
func (p Project) OldestSince(ctx context.Context, upload int64) (oldest time.Time, err error) {
	err = p.store.db.QueryRowContext(ctx, `SELECT MIN(started_at + 0) FROM uploads WHERE project_id = $1 AND id > $2`, p.id, upload).Scan((*instant)(&oldest))
	return cmp.Or(oldest, EndOfTime), err
}

// WindowStart returns how far back the window reaches that ends at a time.
func (s Snapshot) WindowStart(ctx context.Context, end time.Time) (time.Time, error) {
	defaultBranch, err := s.DefaultBranch(ctx)
	if err != nil {
		return time.Time{}, err
	}
	return s.windowStart(ctx, end, defaultBranch)
}

func (s Snapshot) windowStart(ctx context.Context, end time.Time, defaultBranch string) (time.Time, error) {
	var oldest time.Time
	err := s.store.db.QueryRowContext(ctx, `
		SELECT MIN(started_at) FROM (
			SELECT started_at FROM runs r WHERE project_id = $1 AND started_at <= $2 AND pull_request || '' = '' AND branch || '' IN ('', $3) AND NOT dirty AND NOT excluded
			AND EXISTS (SELECT 1 FROM uploads u WHERE u.project_id = $1 AND u.run_id = r.id AND u.id + 0 <= $5)
			ORDER BY started_at DESC LIMIT $4) newest`, s.id, end.UnixMicro(), defaultBranch, rules.WindowResults, s.Through).Scan((*instant)(&oldest))
	return rules.WindowStart(end, oldest), err
}

// RunSummary is a run, and the components and envs that it has results of.
type RunSummary struct {
	flake.Run
	Components, Envs []string
}

// Runs returns every run from one time to another that is not excluded, oldest first.
func (s Snapshot) Runs(ctx context.Context, from, to time.Time) ([]RunSummary, error) {
	var runs []RunSummary
	var r storedRun
	places := map[int64]int{}
	err := each(ctx, s.store.db, `SELECT `+runColumns+` FROM runs WHERE project_id = $1 AND NOT excluded AND started_at BETWEEN $2 AND $3 ORDER BY started_at, id`,
		[]any{s.id, from.UnixMicro(), to.UnixMicro()}, r.columns(),
		func() error { places[r.id], runs = len(runs), append(runs, RunSummary{Run: r.Run}); return nil })
	if err != nil {
		return nil, err
	}

	var component, env string
	err = each(ctx, s.store.db, `
		SELECT u.run_id, u.component, e.name FROM envs e CROSS JOIN uploads u
		WHERE e.project_id = $1 AND u.project_id = $1 AND u.env_id = e.id AND u.id + 0 <= $2 AND u.started_at BETWEEN $3 AND $4`,
		[]any{s.id, s.Through, from.UnixMicro(), to.UnixMicro()}, []any{&r.id, &component, &env},
		func() error {
			place, ok := places[r.id]
			if ok && !slices.Contains(runs[place].Components, component) {
				runs[place].Components = append(runs[place].Components, component)
			}
			if ok && !slices.Contains(runs[place].Envs, env) {
				runs[place].Envs = append(runs[place].Envs, env)
			}
			return nil
		})
	return slices.DeleteFunc(runs, func(r RunSummary) bool { return r.Envs == nil }), err
}

// Exclude makes a run's results count for nothing, or count again.
func (p Project) Exclude(ctx context.Context, run Run, excluded bool, note audit.Note) (entry audit.AuditEntry, err error) {
	action, already := audit.ExcludeRun, "is already excluded"
	if !excluded {
		action, already = audit.IncludeRun, "is not excluded"
	}
	err = p.write(ctx, "exclude the run", func(t *tx) error {
		ok, err := changed(t.ExecContext(ctx, `UPDATE runs SET excluded = $3 WHERE project_id = $1 AND id = $2 AND excluded <> $3`, p.id, run.id, excluded))
		if err == nil && !ok {
			err = flake.Errorf(flake.ErrConflict, "run %q %s, so nothing changed", run.ID, already)
		}
		if err == nil {
			entry, err = t.audit(ctx, action, run.ID, note)
		}
		return err
	})
	return entry, err
}

// HasBranch reports whether any run was on a branch.
func (s Snapshot) HasBranch(ctx context.Context, branch string) (bool, error) {
	var id int64
	return found(s.store.db.QueryRowContext(ctx, `SELECT id FROM runs WHERE project_id = $1 AND branch = $2 ORDER BY id DESC LIMIT 1`, s.id, branch).Scan(&id))
}

// FirstIngested returns the start of the oldest run that was not imported, or the
// zero time if there is none.
func (p Project) FirstIngested(ctx context.Context) (first time.Time, err error) {
	err = p.store.db.QueryRowContext(ctx, `SELECT MIN(started_at) FROM uploads WHERE project_id = $1 AND NOT imported`, p.id).Scan((*instant)(&first))
	return first, err
}

// EndOfTime is later than every run.
var EndOfTime = time.UnixMicro(math.MaxInt64)
