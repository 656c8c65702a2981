package store

import (
	"context"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Output is what one stage adds to an investigation. Its JSON is stored, and is
// part of investigation.Investigation's.
type Output struct {
	Evidence   *flake.Window                 `json:"-"`
	Findings   []flake.Finding               `json:"-"`
	Failures   []flake.Failure               `json:"failures,omitempty"`
	Answers    []flake.Answer                `json:"gate_answers,omitempty"`
	Incidents  []investigation.IncidentEntry `json:"incidents,omitempty"`
	Query      string                        `json:"query,omitempty"`
	Sources    []investigation.Source        `json:"sources,omitempty"`
	Captures   []investigation.Capture       `json:"captures,omitempty"`
	Rejections []investigation.Rejection     `json:"rejections,omitempty"`
	Hypotheses []investigation.Hypothesis    `json:"hypotheses,omitempty"`
	Priorities []investigation.Priority      `json:"priorities,omitempty"`
	Brief      string                        `json:"brief,omitempty"`
}

// SaveStage stores a stage with its output, whole. Saving it again replaces it,
// except that evidence, once frozen, stays. It fails with flake.ErrConflict if
// this turn of the investigation is over.
func (inv Investigation) SaveStage(ctx context.Context, stage investigation.Stage, out Output, now time.Time) error {
	output, err := inv.Snapshot.store.keys.packJSON(out)
	if err != nil {
		return err
	}
	var evidence []byte
	var hash string
	if out.Evidence != nil {
		if evidence, hash, err = inv.Snapshot.store.keys.freeze(out.Evidence); err != nil {
			return err
		}
	}

	_, err = inv.change(ctx, "save stage "+string(stage.Name), func(t *tx, current *Investigation) error {
		if current.Turn != inv.Turn || !current.Status.Open() {
			return flake.Errorf(flake.ErrConflict, "investigation %s has ended, or another workflow has taken it over", inv.ID)
		}
		if evidence != nil && current.EvidenceHash == "" {
			current.EvidenceHash = hash
			if _, err := t.ExecContext(ctx, `INSERT INTO evidence (project_id, investigation_id, body) VALUES ($1, $2, $3)`, t.project, inv.id, evidence); err != nil {
				return err
			}
			if err := current.update(ctx, t); err != nil {
				return err
			}
		}
		if stage.Name == investigation.StageVerdict && current.Rules != inv.Rules { // it was asked before an upgrade
			current.Rules = inv.Rules
			if err := current.update(ctx, t); err != nil {
				return err
			}
		}
		if stage.Name == investigation.StageVerdict {
			if err := inv.saveFindings(ctx, t, out.Findings); err != nil {
				return err
			}
		}
		_, err := t.ExecContext(ctx, `
			INSERT INTO stages (project_id, investigation_id, name, status, reason, summary, output, ended_at, provider, prompt)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
			ON CONFLICT (project_id, investigation_id, name) DO UPDATE SET status = excluded.status, reason = excluded.reason,
				summary = excluded.summary, output = excluded.output, ended_at = excluded.ended_at, provider = excluded.provider, prompt = excluded.prompt`,
			t.project, inv.id, stage.Name, stage.Status, stage.Reason, stage.Summary, output, now.UnixMicro(), stage.Provider, stage.Prompt)
		return err
	})
	return err
}

// Stage returns how a stage ended, without its output, or the zero stage if it has not.
func (inv Investigation) Stage(ctx context.Context, name investigation.StageName) (stage investigation.Stage, err error) {
	_, err = found(inv.Snapshot.store.db.QueryRowContext(ctx, `
		SELECT name, status, reason, summary, provider, prompt FROM stages WHERE project_id = $1 AND investigation_id = $2 AND name = $3`,
		inv.Snapshot.id, inv.id, name).Scan(&stage.Name, &stage.Status, &stage.Reason, &stage.Summary, &stage.Provider, &stage.Prompt))
	if err != nil {
		return investigation.Stage{}, fmt.Errorf("read stage %s: %w", name, err)
	}
	return stage, nil
}

// NoteCall records that a stage is about to call its provider.
func (inv Investigation) NoteCall(ctx context.Context, stage investigation.Stage) error {
	return inv.Snapshot.write(ctx, "note the provider's call", func(t *tx) error {
		_, err := t.ExecContext(ctx, `INSERT INTO provider_calls (project_id, investigation_id, provider, prompt) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			t.project, inv.id, stage.Provider, stage.Prompt)
		return err
	})
}

func (inv Investigation) saveFindings(ctx context.Context, t *tx, findings []flake.Finding) error {
	if _, err := t.ExecContext(ctx, `DELETE FROM verdicts WHERE project_id = $1 AND investigation_id = $2`, t.project, inv.id); err != nil {
		return err
	}
	verdicts := t.table("verdicts", "investigation_id position test verdict rules finding")
	for i, f := range findings {
		packed, err := inv.Snapshot.store.keys.packJSON(f)
		if err != nil {
			return err
		}
		if err := verdicts.add(ctx, inv.id, i, f.ID, f.Verdict, inv.Rules, packed); err != nil {
			return err
		}
	}
	return verdicts.flush(ctx)
}

// Evidence returns the frozen evidence.
func (inv Investigation) Evidence(ctx context.Context) (*flake.Window, error) {
	var packed []byte
	w := new(flake.Window)
	err := inv.Snapshot.store.db.QueryRowContext(ctx, `SELECT body FROM evidence WHERE project_id = $1 AND investigation_id = $2`, inv.Snapshot.id, inv.id).Scan(&packed)
	if err == nil {
		err = inv.Snapshot.store.keys.unpackJSON(packed, w)
	}
	if err != nil {
		return nil, fmt.Errorf("read the evidence of %s: %w", inv.ID, err)
	}
	return w, nil
}

// Brief returns the brief as its stage wrote it, or nothing if that has not.
func (inv Investigation) Brief(ctx context.Context) (string, error) {
	var packed []byte
	var out Output
	ok, err := found(inv.Snapshot.store.db.QueryRowContext(ctx, `SELECT output FROM stages WHERE project_id = $1 AND investigation_id = $2 AND name = $3`,
		inv.Snapshot.id, inv.id, investigation.StageBrief).Scan(&packed))
	if ok {
		err = inv.Snapshot.store.keys.unpackJSON(packed, &out)
	}
	return out.Brief, err
}
