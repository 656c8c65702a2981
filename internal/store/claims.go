package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Claim asks for the one investigation of a subject.
type Claim struct {
	investigation.Subject
	// Key stands for the subject's uploads and the rules version. Claims with one
	// key get one investigation, unless Again asks for a new revision.
	Key   string
	Again bool
	Rules string
	// Covering, if set, is an upload. Any investigation that has seen it will do.
	Covering int64
	// Owner is the workflow that claims. If it is zero, a new investigation is
	// queued under a workflow id of the store's making, for the caller to start.
	Owner     Owner
	StartedBy string
	// Idempotency, if its Key is set, makes a repeated claim give the same answer.
	Idempotency Idempotency
	Now         time.Time
}

// Origin says where a claimed investigation came from.
type Origin int

// The origins.
const (
	Created  Origin = iota
	Existing        // it has the claim's key, or was queued for the claim's owner
	Repeated        // it was the answer to the same idempotency key
)

// Claim returns the investigation for a claim, creating it if there is none. The
// claimant owns it only if its Owner says so afterwards.
func (s Snapshot) Claim(ctx context.Context, c Claim) (inv Investigation, origin Origin, err error) {
	err = s.write(ctx, "claim the investigation", func(t *tx) error {
		var ok bool
		if inv, ok, err = s.answered(ctx, t, c.Idempotency); ok || err != nil {
			origin = Repeated
			return err
		}
		if inv, origin, err = s.claim(ctx, t, c); err != nil || c.Idempotency.Key == "" {
			return err
		}
		_, err = t.ExecContext(ctx, `INSERT INTO idempotency_keys (project_id, name, request, investigation_id, created_at) VALUES ($1, $2, $3, $4, $5)`,
			s.id, c.Idempotency.Key, c.Idempotency.Request, inv.id, c.Now.UnixMicro())
		return err
	})
	return inv, origin, err
}

func (p Project) answered(ctx context.Context, t *tx, idempotency Idempotency) (Investigation, bool, error) {
	var request string
	var id int64
	ok, err := found(t.QueryRowContext(ctx, `SELECT request, investigation_id FROM idempotency_keys WHERE project_id = $1 AND name = $2`,
		p.id, idempotency.Key).Scan(&request, &id))
	if !ok {
		return Investigation{}, false, err
	}
	if request != idempotency.Request {
		return Investigation{}, false, idempotency.reused()
	}
	return p.newest(ctx, t, `id = $2`, id)
}

func (s Snapshot) claim(ctx context.Context, t *tx, c Claim) (Investigation, Origin, error) {
	if c.Owner != (Owner{}) {
		inv, ok, err := s.ownedBy(ctx, t, c.Owner)
		if ok && inv.Status == investigation.StatusQueued {
			inv.Status, inv.WorkflowRunID = investigation.StatusRunning, c.Owner.RunID
			err = inv.update(ctx, t)
		}
		if ok || err != nil {
			return inv, Existing, err
		}
	}
	if c.Covering > 0 {
		if inv, ok, err := s.newest(ctx, t, `subject_run = $2 AND subject_test = $3 AND through_upload_id >= $4`, c.Run, c.Test, c.Covering); ok || err != nil {
			return inv, Existing, err
		}
	}
	if !c.Again {
		// One of a later snapshot will do too: it overtook this claim on its way here.
		inv, ok, err := s.newest(ctx, t, `subject_run = $2 AND subject_test = $3 AND (claim_key = $4 OR through_upload_id > $5 AND rules = $6)`,
			c.Run, c.Test, c.Key, s.Through, c.Rules)
		if ok || err != nil {
			return inv, Existing, err
		}
	}
	inv, err := s.create(ctx, t, c)
	return inv, Created, err
}

func (s Snapshot) create(ctx context.Context, t *tx, c Claim) (Investigation, error) {
	previous, _, err := s.newest(ctx, t, `subject_run = $2 AND subject_test = $3`, c.Run, c.Test)
	if err != nil {
		return Investigation{}, err
	}
	rows := t.table("investigations", `id name subject_run subject_test revision previous claim_key through_upload_id rules
		evidence_hash status error turn workflow_id workflow_run_id started_by created_at`)
	inv := Investigation{Snapshot: s, key: c.Key}
	if inv.id, err = rows.nextID(ctx); err != nil {
		return Investigation{}, err
	}
	inv.InvestigationSummary = investigation.InvestigationSummary{
		ID: "inv-" + strings.ToLower(rand.Text()[:12]), Project: s.Project.Project, Subject: c.Subject,
		Revision: previous.Revision + 1, Previous: previous.ID, Rules: c.Rules, CreatedAt: fromMicros(c.Now.UnixMicro()),
	}
	if err := inv.handTo(ctx, t, c.Owner, c.StartedBy); err != nil {
		return Investigation{}, err
	}
	err = rows.add(ctx, inv.id, inv.ID, inv.Run, inv.Test, inv.Revision, inv.Previous, inv.key, s.Through, inv.Rules,
		"", inv.Status, "", inv.Turn, inv.WorkflowID, inv.WorkflowRunID, inv.StartedBy, c.Now.UnixMicro())
	if err != nil {
		return Investigation{}, err
	}
	return inv, rows.flush(ctx)
}

// handTo starts the next turn. A workflow of our own starting is named for the subject, as a list of them shows little else.
func (inv *Investigation) handTo(ctx context.Context, t *tx, owner Owner, startedBy string) (err error) {
	inv.Turn++
	inv.Status, inv.Error, inv.EndedAt, inv.StartedBy = investigation.StatusRunning, "", nil, startedBy
	inv.WorkflowID, inv.WorkflowRunID = owner.WorkflowID, owner.RunID
	if owner != (Owner{}) {
		return nil
	}
	subject := inv.Subject
	if hash, ok := flake.ParseTestID(inv.Test); ok {
		_, err = found(t.QueryRowContext(ctx, `SELECT name FROM tests WHERE project_id = $1 AND hash = $2`, t.project, int64(hash)).Scan(&subject.Test))
	}
	inv.Status, inv.WorkflowID = investigation.StatusQueued, fmt.Sprintf("%s-%.60s-%s", inv.Project, notInID.ReplaceAllString(subject.String(), "-"), inv.ID)
	if inv.Turn > 1 {
		inv.WorkflowID += fmt.Sprint("-", inv.Turn)
	}
	return err
}

var notInID = lazy.Compile(`[^\w.]+`)

func (inv Investigation) update(ctx context.Context, t *tx) error {
	var ended *int64
	if inv.EndedAt != nil {
		ended = new(inv.EndedAt.UnixMicro())
	}
	_, err := t.ExecContext(ctx, `
		UPDATE investigations SET status = $3, error = $4, turn = $5, workflow_id = $6, workflow_run_id = $7, started_by = $8,
			evidence_hash = $9, ended_at = $10, rules = $11 WHERE project_id = $1 AND id = $2`,
		t.project, inv.id, inv.Status, inv.Error, inv.Turn, inv.WorkflowID, inv.WorkflowRunID, inv.StartedBy, inv.EvidenceHash, ended, inv.Rules)
	return err
}

// change gives fn the investigation as it stands under the project's lock, and
// returns it as fn leaves it.
func (inv Investigation) change(ctx context.Context, operation string, fn func(t *tx, current *Investigation) error) (current Investigation, err error) {
	err = inv.Snapshot.write(ctx, operation, func(t *tx) error {
		if current, _, err = inv.Snapshot.newest(ctx, t, `id = $2`, inv.id); err != nil {
			return err
		}
		return fn(t, &current)
	})
	return current, err
}

// TakeOver hands the investigation to a new owner, or queues it if owner is
// zero. If it has moved on since it was read, or is complete, nothing changes.
// Either way it returns the investigation as it now stands.
func (inv Investigation) TakeOver(ctx context.Context, owner Owner, startedBy string) (Investigation, error) {
	return inv.change(ctx, "take over the investigation", func(t *tx, current *Investigation) error {
		if current.Turn != inv.Turn || current.Status != inv.Status || current.Status == investigation.StatusCompleted {
			return nil
		}
		if err := current.handTo(ctx, t, owner, startedBy); err != nil {
			return err
		}
		return current.update(ctx, t)
	})
}

// End records how this turn ended, with its provenance. If the turn has already
// ended, nothing changes. It returns the investigation as it now stands.
func (inv Investigation) End(ctx context.Context, status investigation.Status, problem string, now time.Time) (Investigation, error) {
	return inv.change(ctx, "end the investigation", func(t *tx, current *Investigation) error {
		if current.Turn != inv.Turn || !current.Status.Open() {
			return nil
		}
		current.Status, current.Error, current.EndedAt = status, problem, new(fromMicros(now.UnixMicro()))
		if err := current.update(ctx, t); err != nil {
			return err
		}
		if err := t.noteNews(ctx, current.Run, now); err != nil { // its hypotheses
			return err
		}
		if inv.Snapshot.Policy.Actions.Allows(settings.WriteEnding) {
			if _, err := t.ExecContext(ctx, `UPDATE investigations SET to_announce = turn WHERE project_id = $1 AND id = $2`, t.project, inv.id); err != nil {
				return err
			}
		}
		var providers []string
		var provider, prompt, anyPrompt string
		err := each(ctx, t, `SELECT provider, prompt FROM provider_calls WHERE project_id = $1 AND investigation_id = $2 ORDER BY provider`,
			[]any{t.project, inv.id}, []any{&provider, &prompt},
			func() error {
				providers, anyPrompt = append(providers, strings.ReplaceAll(provider, " ", "_")), max(anyPrompt, prompt)
				return nil
			})
		if err != nil {
			return err
		}
		_, err = t.ExecContext(ctx, `
			INSERT INTO provenance (project_id, investigation_id, turn, status, workflow_id, workflow_run_id, started_by, rules, prompt, evidence_hash, providers, recorded_at)
			SELECT project_id, id, turn, status, workflow_id, workflow_run_id, started_by, rules, $3, evidence_hash, $4, ended_at
			FROM investigations WHERE project_id = $1 AND id = $2`, t.project, inv.id, anyPrompt, strings.Join(providers, " "))
		return err
	})
}

// Fork gives a workflow that was reset a revision of its own, with the evidence
// and the stages that its history already holds. Asking again gives the same one.
func (inv Investigation) Fork(ctx context.Context, owner Owner, startedBy string, kept []investigation.StageName, now time.Time) (Investigation, error) {
	return inv.change(ctx, "fork the investigation", func(t *tx, current *Investigation) error {
		fork, origin, err := inv.Snapshot.claim(ctx, t, Claim{Subject: inv.Subject, Key: inv.key, Again: true, Rules: inv.Rules, Owner: owner, StartedBy: startedBy, Now: now})
		fork.EvidenceHash = current.EvidenceHash
		if *current = fork; err != nil || origin != Created {
			return err
		}
		copyRows := func(table, columns, condition string, args ...any) error {
			_, err := t.ExecContext(ctx, fmt.Sprintf(`
				INSERT INTO %[1]s (project_id, investigation_id, %[2]s)
				SELECT project_id, $3, %[2]s FROM %[1]s WHERE project_id = $1 AND investigation_id = $2 AND %[3]s`, table, columns, condition),
				append([]any{t.project, inv.id, fork.id}, args...)...)
			return err
		}
		for _, stage := range kept {
			err = copyRows("stages", "name, status, reason, summary, output, ended_at, provider, prompt", "name = $4", stage)
			if err == nil && stage == investigation.StageCollect {
				err = copyRows("evidence", "body", "TRUE")
			}
			if err == nil && stage == investigation.StageVerdict {
				err = copyRows("verdicts", "position, test, verdict, rules, finding", "TRUE")
			}
			if err != nil {
				return err
			}
		}
		if err := copyRows("provider_calls", "provider, prompt", `provider IN (SELECT provider FROM stages WHERE project_id = $1 AND investigation_id = $3)`); err != nil {
			return err
		}
		return fork.update(ctx, t)
	})
}
