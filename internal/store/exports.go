package store

import (
	"context"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Unexported returns some completed investigations that have not been marked as exported.
func (p Project) Unexported(ctx context.Context) ([]Investigation, error) {
	return p.investigations(ctx, p.store.db, `NOT exported AND status = $2 ORDER BY id LIMIT 100`, flake.StatusCompleted)
}

// MarkExported takes investigations off that list.
func (p Project) MarkExported(ctx context.Context, all []Investigation) error {
	ids := make([]int64, len(all))
	for i, inv := range all {
		ids[i] = inv.id
	}
	return p.write(ctx, "mark the export", func(t *tx) error {
		_, err := t.ExecContext(ctx, `UPDATE investigations SET exported = TRUE WHERE project_id = $1 AND id IN `+idList(ids), p.id)
		return err
	})
}

// ForgetExports puts them all back on it.
func (p Project) ForgetExports(ctx context.Context) error {
	return p.write(ctx, "forget the exports", func(t *tx) error {
		_, err := t.ExecContext(ctx, `UPDATE investigations SET exported = FALSE WHERE project_id = $1 AND exported`, p.id)
		return err
	})
}

// EachUpload calls fn with the origin and results of every upload that counts as
// evidence, in the order in which they came. Attempts have their messages and no output.
func (s Snapshot) EachUpload(ctx context.Context, fn func(flake.Upload) error) error {
	tests, err := s.Tests(ctx)
	if err != nil {
		return err
	}
	names := make(map[int64]flake.Test, len(tests))
	for _, t := range tests {
		names[t.id] = t.Test
	}
	for after := int64(0); ; {
		uploads, err := s.packedUploads(ctx, after)
		if err != nil || len(uploads) == 0 {
			return err
		}
		for _, u := range uploads {
			if err := s.unpackResults(ctx, &u, names); err != nil {
				return fmt.Errorf("read upload %d: %w", u.id, err)
			}
			if err := fn(u.Upload); err != nil {
				return err
			}
			after = u.id
		}
	}
}

// HasErrorDetails reports whether EachUpload gives any attempt an output.
func (s Snapshot) HasErrorDetails(ctx context.Context) (bool, error) {
	return found(s.store.db.QueryRowContext(ctx, `SELECT 1 FROM failure_texts WHERE project_id = $1 AND parted LIMIT 1`, s.id).Scan(new(int)))
}

type packedUpload struct {
	flake.Upload
	id                        int64
	roster, outcomes, details []byte
}

func (s Snapshot) packedUploads(ctx context.Context, after int64) (all []packedUpload, err error) {
	var u packedUpload
	err = each(ctx, s.store.db, `
		SELECT u.id, r.name, r.commit_id, r.branch, r.pull_request, r.started_at, u.attempt, u.job, u.shard, e.name, u.component, o.tests, u.outcomes, u.details
		FROM uploads u CROSS JOIN runs r CROSS JOIN envs e CROSS JOIN rosters o
		WHERE u.project_id = $1 AND u.id > $2 AND u.id <= $3 AND r.project_id = $1 AND r.id = u.run_id AND NOT r.dirty AND NOT r.excluded
		AND e.project_id = $1 AND e.id = u.env_id AND o.project_id = $1 AND o.id = u.roster_id ORDER BY u.id LIMIT 100`,
		[]any{s.id, after, s.Through},
		[]any{&u.id, &u.Run.ID, &u.Run.Commit, &u.Run.Branch, &u.Run.PullRequest, (*instant)(&u.Run.StartedAt), &u.Attempt, &u.Job, &u.Shard, &u.Env, &u.Component, &u.roster, &u.outcomes, &u.details},
		func() error { all = append(all, u); return nil })
	return all, err
}

func (s Snapshot) unpackResults(ctx context.Context, u *packedUpload, names map[int64]flake.Test) error {
	roster, err := unpackRoster(u.roster)
	if err != nil {
		return err
	}
	d, err := unpackDetails(u.details, len(roster))
	if err != nil {
		return err
	}
	outcomes, err := unpack(u.outcomes)
	if err != nil || len(outcomes) != len(roster) {
		return errDamaged
	}
	attempts, err := s.attempts(ctx, u.id)
	reasons := d.skipReasons()
	for i, id := range roster {
		r := flake.Result{Suite: names[id].Suite, Name: names[id].Name, Outcome: flake.Outcome(outcomes[i]), Duration: d.durations[i], Attempts: attempts[id]}
		if r.Attempts == nil && i < len(reasons) && reasons[i] != "" {
			r.Attempts = []flake.Attempt{{Outcome: r.Outcome, Duration: r.Duration, Message: reasons[i]}}
		}
		u.Results = append(u.Results, r)
	}
	return err
}

// attempts returns an upload's, by test.
func (s Snapshot) attempts(ctx context.Context, upload int64) (map[int64][]flake.Attempt, error) {
	attempts := map[int64][]flake.Attempt{}
	var test, micros int64
	var outcome, message, output []byte
	return attempts, each(ctx, s.store.db, `
		SELECT a.test_id, a.outcome, COALESCE(a.duration, -1), f.message, CASE WHEN f.parted THEN f.output END FROM attempts a
		LEFT JOIN failure_texts f ON f.project_id = a.project_id AND f.id = a.text_id WHERE a.project_id = $1 AND a.upload_id = $2 ORDER BY a.position`,
		[]any{s.id, upload}, []any{&test, &outcome, &micros, &message, &output},
		func() error {
			a := flake.Attempt{Duration: max(time.Duration(micros)*time.Microsecond, flake.NoDuration)}
			err := a.Outcome.UnmarshalText(outcome)
			if err == nil && message != nil {
				err = s.store.keys.text(&a.Message).Scan(message)
			}
			if err == nil && output != nil {
				err = s.store.keys.text(&a.Output).Scan(output)
			}
			attempts[test] = append(attempts[test], a)
			return err
		})
}
