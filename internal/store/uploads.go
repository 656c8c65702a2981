package store

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Saved says what saving changed.
type Saved struct {
	// Uploads counts those that were not already stored.
	Uploads int
	// Last is the id of the last upload given, whenever it was stored.
	Last int64
	// ToStoredRuns counts those of them whose run was.
	ToStoredRuns int
	// Clashes are tests that another upload of the same run and env also has, and
	// not as an earlier or later attempt of the same job.
	Clashes []flake.Test
}

// SaveUploads stores all of the uploads or none. One that is already stored
// changes nothing. A run keeps what it was first told of itself. A red run that
// is not imported is marked as pending, to be investigated.
func (p Project) SaveUploads(ctx context.Context, uploads []flake.Upload, now time.Time) (Saved, error) {
	return p.save(ctx, slices.Values(uploads), now)
}

// SaveEach is SaveUploads for more than could be held at once. On SQLite it does not check
// foreign keys: a row here refers only to those that the same transaction has read or added.
func (p Project) SaveEach(ctx context.Context, uploads iter.Seq[flake.Upload], now time.Time) (_ Saved, err error) {
	if file := p.store.file; file != nil {
		if p.bulk, err = file.openForBulk(); err != nil {
			return Saved{}, err
		}
		defer p.bulk.Close()
	}
	return p.save(ctx, uploads, now)
}

func (p Project) save(ctx context.Context, uploads iter.Seq[flake.Upload], now time.Time) (Saved, error) {
	prepared, stop := p.store.prepareAhead(uploads)
	defer stop()
	var saved Saved
	err := p.write(ctx, "save the upload", func(t *tx) error {
		var version int64
		if err := t.QueryRowContext(ctx, `SELECT signature_version FROM projects WHERE id = $1`, p.id).Scan(&version); err != nil {
			return err
		}
		if version != p.store.signatureVersion {
			return usedByNewer(p.Project)
		}
		w := newUploadWriter(t, now)
		for u := range prepared {
			if err := w.save(ctx, u); err != nil {
				return err
			}
		}
		saved = w.saved
		if err := w.flushEnvs(ctx); err != nil {
			return err
		}
		return w.flush(ctx)
	})
	return saved, err
}

const testColumns = "id hash component suite name run_error first_upload_id"

type uploadWriter struct {
	*tx
	now   time.Time
	saved Saved

	runs, envs, tests, uploads, reports *table
	rosters                             dictionary
	failures                            *failureWriter

	runsByName  map[string]*storedRun
	envsByName  map[string]*storedEnv
	testsByHash map[int64]int64
	rosterIDs   map[digest][]int64 // the tests of each roster met
}

func newUploadWriter(t *tx, now time.Time) *uploadWriter {
	w := &uploadWriter{tx: t, now: now, runsByName: map[string]*storedRun{}, envsByName: map[string]*storedEnv{}, testsByHash: map[int64]int64{}, rosterIDs: map[digest][]int64{}}
	w.runs = t.table("runs", "id name commit_id head_commit branch pull_request target_branch author link dirty started_at")
	w.envs = t.table("envs", "id name tests")
	w.tests = t.table("tests", testColumns)
	w.rosters = t.dictionary("rosters", "tests")
	w.uploads = t.table("uploads", "id run_id env_id roster_id started_at received_at digest job shard attempt rerun cut_short component imported exact extent tags outcomes details",
		w.runs, w.rosters.table)
	w.reports = t.table("reports", "upload_id position name format body", w.uploads)
	w.failures = newFailureWriter(t, w.uploads)
	return w
}

func (w *uploadWriter) flush(ctx context.Context) error {
	if err := w.reports.flush(ctx); err != nil {
		return err
	}
	return w.failures.attempts.flush(ctx)
}

func (w *uploadWriter) save(ctx context.Context, u *preparedUpload) error {
	run, err := w.run(ctx, u.Run)
	if err != nil {
		return err
	}
	if w.saved.Last = run.digests[u.Digest]; w.saved.Last != 0 {
		return nil
	}
	if superfluous, err := w.isSuperfluous(ctx, &u.Upload, run); superfluous || err != nil {
		return err
	}
	w.saved.Uploads++
	if !run.isNew {
		w.saved.ToStoredRuns++
	}

	id, err := w.uploads.nextID(ctx)
	if err != nil {
		return err
	}
	run.digests[u.Digest], w.saved.Last = id, id
	env, err := w.env(ctx, u.Env)
	if err != nil {
		return err
	}
	roster, testIDs, err := w.roster(ctx, u, id)
	if err != nil {
		return err
	}
	if err := w.rename(ctx, w.tests, u.Renames); err != nil {
		return err
	}
	env.has(roster, testIDs)
	var tags []byte
	if len(u.Tags) > 0 {
		if tags, err = json.Marshal(u.Tags); err != nil {
			return err
		}
	}
	err = w.uploads.add(ctx, id, run.id, env.id, roster, run.StartedAt.UnixMicro(), w.now.UnixMicro(), u.Digest[:],
		u.Job, u.Shard, u.Attempt, u.Rerun, u.CutShort, u.Component, u.Imported, u.Exact, string(u.Extent), string(tags), u.outcomes, u.details)
	if err != nil {
		return err
	}
	for i, file := range u.Reports {
		if err := w.reports.add(ctx, id, i, file.Name, file.Format, w.store.keys.seal(append([]byte{packedZstd}, file.Body...))); err != nil {
			return err
		}
	}
	if err := w.failures.save(ctx, id, u, testIDs); err != nil || u.Imported {
		return err
	}

	if err := w.flush(ctx); err != nil {
		return err
	}
	if err := w.findClashes(ctx, &u.Upload, id, run.id, env.id, testIDs); err != nil {
		return err
	}
	if run.PullRequest != "" {
		if err := w.noteNews(ctx, run.ID, w.now); err != nil {
			return err
		}
	}
	return w.markPending(ctx, run.id, id)
}

// run returns the stored run, adding it if it is new.
func (w *uploadWriter) run(ctx context.Context, given flake.Run) (*storedRun, error) {
	run := w.runsByName[given.ID]
	if isFirst, err := w.runs.wasEmpty(ctx); err != nil {
		return nil, err
	} else if run == nil && !isFirst {
		if run, err = findRun(ctx, w, w.project, given.ID); err != nil {
			return nil, err
		}
	}
	if run == nil {
		id, err := w.runs.nextID(ctx)
		if err != nil {
			return nil, err
		}
		run = &storedRun{Run: given, id: id, isNew: true, digests: map[digest]int64{}}
		err = w.runs.add(ctx, id, given.ID, given.Commit, given.HeadCommit, given.Branch, given.PullRequest, given.TargetBranch, given.Author, given.Link, given.Dirty, given.StartedAt.UnixMicro())
		if err != nil {
			return nil, err
		}
	}
	w.runsByName[given.ID] = run

	// A pass on other code, filed under this run, would look like a recovery.
	switch {
	case given.Dirty != run.Dirty:
		return nil, flake.Errorf(flake.ErrConflict, "run %q would mix results with and without uncommitted changes: give this upload its own --run", given.ID)
	case given.PullRequest != "" && run.PullRequest == "" && given.Branch != run.Branch: // it would join that branch's history
		return nil, flake.Errorf(flake.ErrConflict, "run %q is already stored as a branch's own, not as pull request %s: give each pipeline run its own id", given.ID, given.PullRequest)
	case given.Commit == "" || flake.SameCommit(given.Commit, run.Commit):
		return run, nil
	case given.PullRequest != "" && given.PullRequest == run.PullRequest && given.HeadCommit == run.HeadCommit && run.Commit != "":
		return run, nil // Jenkins merges a pull request anew for each checkout
	case run.Commit != "":
		return nil, flake.Errorf(flake.ErrConflict, "run %q is already stored with commit %s, not %s: give each pipeline run its own id", given.ID, run.Commit, given.Commit)
	}
	run.Commit = given.Commit
	if err := w.runs.flush(ctx); err != nil {
		return nil, err
	}
	_, err := w.ExecContext(ctx, `UPDATE runs SET commit_id = $3 WHERE project_id = $1 AND id = $2`, w.project, run.id, run.Commit)
	return run, err
}

// roster returns the id of the upload's roster, and of each result's test. A
// roster that is already stored costs one read, however many tests it has.
func (w *uploadWriter) roster(ctx context.Context, u *preparedUpload, uploadID int64) (int64, []int64, error) {
	testIDs, known := w.rosterIDs[u.rosterKey]
	id, err := w.rosters.id(ctx, u.rosterKey, func() (values []any, err error) {
		testIDs, err = w.testIDs(ctx, &u.Upload, uploadID)
		known = true
		return []any{packRoster(testIDs)}, err
	})
	if err == nil && !known {
		testIDs, err = readRoster(ctx, w, w.project, id)
	}
	w.rosterIDs[u.rosterKey] = testIDs
	return id, testIDs, err
}

// testIDs finds the id of each result's test, adding those that are new.
func (w *uploadWriter) testIDs(ctx context.Context, u *flake.Upload, uploadID int64) ([]int64, error) {
	const testsPerLookup, testsRemembered = 1000, 100_000
	ids := make([]int64, 0, len(u.Results))
	for results := range slices.Chunk(u.Results, testsPerLookup) {
		if len(w.testsByHash) > testsRemembered {
			if err := w.tests.flush(ctx); err != nil {
				return nil, err
			}
			clear(w.testsByHash)
		}
		hashes := make([]int64, len(results))
		var unknown []int64
		for i, r := range results {
			if hashes[i] = int64(flake.TestHash(u.Component, r.Suite, r.Name)); w.testsByHash[hashes[i]] == 0 {
				unknown = append(unknown, hashes[i])
			}
		}
		var hash, id int64
		err := eachIn(ctx, w, `SELECT hash, id FROM tests WHERE project_id = $1 AND hash IN`, unknown, []any{w.project}, []any{&hash, &id},
			func() error { w.testsByHash[hash] = id; return nil })
		if err != nil {
			return nil, err
		}
		for i, r := range results {
			id, ok := w.testsByHash[hashes[i]]
			if !ok {
				if id, err = w.tests.nextID(ctx); err != nil {
					return nil, err
				}
				if err := w.tests.add(ctx, id, hashes[i], u.Component, r.Suite, r.Name, false, uploadID); err != nil {
					return nil, err
				}
				w.testsByHash[hashes[i]] = id
			}
			ids = append(ids, id)
		}
	}
	return ids, w.tests.flush(ctx)
}

func (w *uploadWriter) findClashes(ctx context.Context, u *flake.Upload, id, run, env int64, testIDs []int64) error {
	if len(testIDs) == 0 {
		return nil
	}
	// Each shard reads the rosters of all before it, while it holds the project's lock.
	lowest := slices.Min(testIDs)
	elsewhere := make([]bool, slices.Max(testIDs)-lowest+1)
	var packed []byte
	err := each(ctx, w, `
		SELECT tests FROM rosters WHERE project_id = $1 AND id IN (
			SELECT roster_id FROM uploads WHERE project_id = $1 AND run_id = $2 AND env_id + 0 = $3 AND id <> $4
			AND (job <> $5 OR shard <> $6 OR attempt = $7 AND rerun = $8))`,
		[]any{w.project, run, env, id, u.Job, u.Shard, u.Attempt, u.Rerun}, []any{&packed},
		func() error {
			return eachInRoster(packed, func(id int64) {
				if i := id - lowest; i >= 0 && i < int64(len(elsewhere)) {
					elsewhere[i] = true
				}
			})
		})
	for i, r := range u.Results {
		if elsewhere[testIDs[i]-lowest] {
			w.saved.Clashes = append(w.saved.Clashes, flake.Test{Component: u.Component, Suite: r.Suite, Name: r.Name})
		}
	}
	return err
}

// markPending asks for the run to be investigated if it is red, or restarts the wait if
// that was already asked.
func (w *uploadWriter) markPending(ctx context.Context, run, upload int64) error {
	_, err := w.ExecContext(ctx, `
		INSERT INTO wishes (project_id, run_id, upload_id, uploaded_at)
		SELECT CAST($1 AS BIGINT), CAST($2 AS BIGINT), CAST($3 AS BIGINT), CAST($4 AS BIGINT) WHERE EXISTS (
			SELECT 1 FROM attempts WHERE project_id = $1 AND upload_id IN (
				SELECT id FROM uploads WHERE project_id = $1 AND run_id = $2))
		ON CONFLICT (project_id, run_id) DO UPDATE SET upload_id = excluded.upload_id, uploaded_at = excluded.uploaded_at`,
		w.project, run, upload, w.now.UnixMicro())
	return err
}
