package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Begin records that a job has started. Recording it again changes nothing.
func (p Project) Begin(ctx context.Context, b flake.Beginning, now time.Time) error {
	job, err := json.Marshal(b.Job)
	if err != nil {
		return err
	}
	return p.write(ctx, "record the job's beginning", func(t *tx) error {
		_, err := t.ExecContext(ctx, `INSERT INTO beginnings (project_id, run_name, job_key, job, began_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			p.id, b.Run, b.Key, string(job), now.UnixMicro())
		return err
	})
}

// Unended returns the jobs of a run that have begun and not asked the gate, and when the first of them began.
func (p Project) Unended(ctx context.Context, run string) (jobs []flake.Job, since time.Time, err error) {
	var text string
	err = each(ctx, p.store.db, `SELECT job, began_at FROM beginnings WHERE project_id = $1 AND `+ofPipeline+` ORDER BY began_at DESC, job_key`,
		[]any{p.id, run, run + flake.CheckoutMark}, []any{&text, (*instant)(&since)},
		func() error {
			jobs = append(jobs, flake.Job{})
			return json.Unmarshal([]byte(text), &jobs[len(jobs)-1])
		})
	return jobs, since, err
}

// ofPipeline matches the run $2, and those of its jobs that checked out other commits, whose ids start with $3.
const ofPipeline = `(run_name = $2 OR substr(run_name, 1, length(CAST($3 AS TEXT))) = $3)`
