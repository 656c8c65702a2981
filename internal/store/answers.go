package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// SaveAnswer stores what the gate said with the window that it saw, and returns
// the answer as stored. If the run has one for the same key and request, that stands.
// It ends the beginning that was asked about, and notes what the answer shows of its upload.
func (p Project) SaveAnswer(ctx context.Context, answer flake.Answer, saw *flake.Window, key Idempotency, asked flake.GateRequest) (flake.Answer, error) {
	evidence, hash, err := p.store.keys.freeze(saw)
	if err != nil {
		return flake.Answer{}, err
	}
	answer.EvidenceHash = hash
	packed, err := p.store.keys.packJSON(answer)
	if err != nil {
		return flake.Answer{}, err
	}
	err = p.write(ctx, "save the gate's answer", func(t *tx) error {
		if err := t.useKey(ctx, key, answer.AnsweredAt); err != nil {
			return err
		}
		var first []byte
		repeated, err := found(t.QueryRowContext(ctx, `SELECT answer FROM answers WHERE project_id = $1 AND run_name = $2 AND request = $3 AND request <> ''`,
			p.id, answer.Run, key.Request).Scan(&first))
		if err != nil {
			return err
		}
		if repeated {
			answer = flake.Answer{}
			return p.store.keys.unpackJSON(first, &answer)
		}
		if _, err = t.table("answers", "id run_name request answer evidence observed").append(ctx, answer.Run, key.Request, packed, evidence, answer.Observed); err != nil {
			return err
		}
		if err := t.noteAnswered(ctx, answer, asked); err != nil {
			return err
		}
		return t.noteNews(ctx, answer.Run, answer.AnsweredAt)
	})
	return answer, err
}

func (t *tx) noteAnswered(ctx context.Context, answer flake.Answer, asked flake.GateRequest) (err error) {
	if asked.Began != "" { // with a job's own token, it may have begun under its pipeline's id
		pipeline := answer.Run[:max(0, strings.LastIndex(answer.Run, flake.CheckoutMark))]
		_, err = t.ExecContext(ctx, `DELETE FROM beginnings WHERE project_id = $1 AND run_name IN ($2, $3) AND job_key = $4`, t.project, answer.Run, pipeline, asked.Began)
	}
	if extent := flake.Whole; err == nil && answer.Upload != 0 && (answer.Pass || asked.Subset) {
		if asked.Subset {
			extent = flake.Subset
		} else if len(answer.DeletedFiles) > 0 {
			extent = flake.Reduced
		}
		_, err = t.ExecContext(ctx, `UPDATE uploads SET extent = $3 WHERE project_id = $1 AND id = $2`, t.project, answer.Upload, extent)
	}
	return err
}

// CheckoutAnswers returns what the gate has said of a run's jobs that checked out other commits, oldest first.
func (p Project) CheckoutAnswers(ctx context.Context, run string) ([]flake.Answer, error) {
	const newest = 10_000 // answers of any run; their ids have no order that both databases can search by a prefix
	return p.answers(ctx, fmt.Sprint(`id > `, greatestID("answers"), ` - `, newest, ` AND substr(run_name, 1, length(CAST($2 AS TEXT))) = $2`), run+flake.CheckoutMark)
}

// Answers returns what the gate has said of a run, oldest first.
func (p Project) Answers(ctx context.Context, run string) ([]flake.Answer, error) {
	return p.answers(ctx, `run_name = $2`, run)
}

// AnswersOnBranch returns what the gate has said of a run, and of the one before it on its branch.
func (p Project) AnswersOnBranch(ctx context.Context, run Run) ([]flake.Answer, error) {
	return p.answers(ctx, fmt.Sprint(`run_name IN (SELECT name FROM runs WHERE project_id = $1 AND branch = $2 AND id <= `, run.id, ` ORDER BY id DESC LIMIT 2)`), run.Branch)
}

// ObservedAnswers returns the latest answers that no job acted on, oldest first.
func (p Project) ObservedAnswers(ctx context.Context, most int) ([]flake.Answer, error) {
	return p.answers(ctx, `id IN (SELECT id FROM answers WHERE project_id = $1 AND observed ORDER BY id DESC LIMIT $2)`, most)
}

// LastAnswer returns a number that grows with each answer of the gate.
func (p Project) LastAnswer(ctx context.Context) (id int64, err error) {
	err = p.store.db.QueryRowContext(ctx, `SELECT COALESCE(`+greatestID("answers")+`, 0)`, p.id).Scan(&id)
	return id, err
}

// UnreportedRuns returns the last answer on each of the latest runs that the gate was asked about, and of which no job has sent a report. They are newest first.
func (p Project) UnreportedRuns(ctx context.Context) ([]flake.Answer, error) {
	const newest = 1000 // answers of any run
	answers, err := p.answers(ctx, `id > `+greatestID("answers")+` - $2 AND NOT EXISTS (SELECT 1 FROM runs r WHERE r.project_id = $1 AND r.name = answers.run_name)`, newest)
	slices.Reverse(answers)
	seen := map[string]bool{}
	return slices.DeleteFunc(answers, func(a flake.Answer) bool {
		isLast := a.Job != nil && a.Run != "" && a.Upload == 0 && !seen[a.Run] // retention can leave an answer whose upload has gone
		seen[a.Run] = seen[a.Run] || isLast
		return !isLast
	}), err
}

// AnsweredRun is a run on which a job has acted on the gate's word.
type AnsweredRun struct {
	ID         string
	StartedAt  time.Time
	HasFailure bool
}

// AnsweredRuns lists those that started after one time and by another, oldest first. Excluded ones are left out.
func (s Snapshot) AnsweredRuns(ctx context.Context, after, until time.Time) (runs []AnsweredRun, err error) {
	var run AnsweredRun
	err = each(ctx, s.store.db, `
		SELECT name, started_at, EXISTS (SELECT 1 `+failuresOfRun+`) FROM runs r
		WHERE project_id = $1 AND started_at > $2 AND started_at <= $3 AND NOT excluded
		AND EXISTS (SELECT 1 FROM answers a WHERE a.project_id = $1 AND a.run_name = r.name AND NOT a.observed)
		AND EXISTS (SELECT 1 FROM uploads u WHERE u.project_id = $1 AND u.run_id = r.id AND u.id + 0 <= $4)
		ORDER BY started_at, id`,
		[]any{s.id, after.UnixMicro(), until.UnixMicro(), s.Through}, []any{&run.ID, (*instant)(&run.StartedAt), &run.HasFailure},
		func() error { runs = append(runs, run); return nil })
	return runs, err
}

func (p Project) answers(ctx context.Context, condition string, arg any) ([]flake.Answer, error) {
	answers := []flake.Answer{}
	var packed []byte
	err := each(ctx, p.store.db, `SELECT answer FROM answers WHERE project_id = $1 AND `+condition+` ORDER BY id`, []any{p.id, arg}, []any{&packed},
		func() error {
			answers = append(answers, flake.Answer{})
			return p.store.keys.unpackJSON(packed, &answers[len(answers)-1])
		})
	if err != nil {
		return nil, fmt.Errorf("read the gate's answers: %w", err)
	}
	return answers, nil
}
