package store

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Investigation is a stored investigation, as it stood when it was read.
type Investigation struct {
	investigation.InvestigationSummary
	// Snapshot is the history that the investigation is about.
	Snapshot Snapshot
	// Turn counts the investigation's owners. A write made in an earlier turn is refused.
	Turn         int
	StartedBy    string
	EvidenceHash string
	id           int64
	key          string
}

// Owner is a run of a workflow.
type Owner struct {
	WorkflowID string
	// RunID is empty until the workflow has started.
	RunID string
}

// Owner returns the workflow that works, or last worked, on the investigation.
func (inv Investigation) Owner() Owner { return Owner{inv.WorkflowID, inv.WorkflowRunID} }

// investigations returns the project's investigations that meet a condition,
// whose arguments start at $2.
func (p Project) investigations(ctx context.Context, q querier, condition string, args ...any) ([]Investigation, error) {
	var all []Investigation
	var ended time.Time
	inv := Investigation{Snapshot: Snapshot{Project: p}}
	inv.Project = p.Project
	err := each(ctx, q, `
		SELECT id, name, subject_run, subject_test, revision, previous, claim_key, through_upload_id, rules, evidence_hash,
			status, error, turn, workflow_id, workflow_run_id, started_by, created_at, ended_at
		FROM investigations WHERE project_id = $1 AND `+condition,
		append([]any{p.id}, args...),
		[]any{
			&inv.id, &inv.ID, &inv.Run, &inv.Test, &inv.Revision, &inv.Previous, &inv.key, &inv.Snapshot.Through, &inv.Rules, &inv.EvidenceHash,
			&inv.Status, &inv.Error, &inv.Turn, &inv.WorkflowID, &inv.WorkflowRunID, &inv.StartedBy, (*instant)(&inv.CreatedAt), (*instant)(&ended),
		},
		func() error {
			if inv.EndedAt = nil; !ended.IsZero() {
				inv.EndedAt = new(ended)
			}
			all = append(all, inv)
			return nil
		})
	if err != nil {
		return nil, fmt.Errorf("read investigations: %w", err)
	}
	return all, nil
}

// newest returns the newest investigation that meets a condition.
func (p Project) newest(ctx context.Context, q querier, condition string, args ...any) (Investigation, bool, error) {
	all, err := p.investigations(ctx, q, condition+` ORDER BY id + 0 DESC LIMIT 1`, args...)
	if len(all) == 0 {
		return Investigation{}, false, err
	}
	return all[0], true, nil
}

// Investigation finds an investigation by its id.
func (p Project) Investigation(ctx context.Context, id string) (Investigation, error) {
	if err := flake.CheckLabel("investigation id", id); err != nil {
		return Investigation{}, err
	}
	inv, ok, err := p.newest(ctx, p.store.db, `name = $2`, id)
	if err == nil && !ok {
		err = flake.Errorf(flake.ErrNotFound, "project %q has no investigation %q: list them to find its id, which is not its workflow's", p.Project, id)
	}
	return inv, err
}

// OwnedBy finds the investigation that a workflow owns, or that is queued for it.
func (p Project) OwnedBy(ctx context.Context, owner Owner) (Investigation, bool, error) {
	return p.ownedBy(ctx, p.store.db, owner)
}

func (p Project) ownedBy(ctx context.Context, q querier, owner Owner) (Investigation, bool, error) {
	return p.newest(ctx, q, `workflow_id = $2 AND (workflow_run_id = $3 OR status = $4)`, owner.WorkflowID, owner.RunID, investigation.StatusQueued)
}

// InvestigationFilter is a filter with its focus worked out.
type InvestigationFilter struct {
	investigation.Filter
	// Since, if set, leaves out those that were asked for earlier.
	Since time.Time
	// Owns, if set, leaves out those that are about none of a team's tests.
	Owns func(testID string) bool
}

// aboutAny is the condition that an investigation has judged, or is to judge, one of some tests.
func (p Project) aboutAny(ctx context.Context, wanted func(testID string) bool) (string, error) {
	var id string
	ids := []string{"'none'"}
	err := each(ctx, p.store.db, `SELECT test FROM verdicts WHERE project_id = $1 UNION SELECT subject_test FROM investigations WHERE project_id = $1`, []any{p.id}, []any{&id},
		func() error {
			if hash, ok := flake.ParseTestID(id); ok && wanted(id) {
				ids = append(ids, fmt.Sprintf("'%016x'", hash))
			}
			return nil
		})
	return fmt.Sprintf(`(subject_test IN (%s) OR id IN (SELECT investigation_id FROM verdicts WHERE project_id = $1 AND test IN (%[1]s)))`, strings.Join(ids, ", ")), err
}

// Investigations lists up to limit investigations, newest first, from after the
// one whose id is cursor, or from the newest if it is empty. The filter's test is an id.
func (p Project) Investigations(ctx context.Context, f InvestigationFilter, cursor string, limit int) ([]Investigation, error) {
	before := int64(math.MaxInt64)
	if cursor != "" {
		last, err := p.Investigation(ctx, cursor)
		if flake.Permanent(err) {
			err = badCursor(cursor)
		}
		if err != nil {
			return nil, err
		}
		before = last.id
	}
	condition, args := `id < $2`, []any{before, limit}
	and := func(given, more string) string { // the ? in more is for what is given
		if given == "" {
			return ""
		}
		args = append(args, given)
		return " AND " + strings.ReplaceAll(more, "?", fmt.Sprint("$", len(args)+1))
	}
	condition += and(f.Run, `subject_run = ?`) + and(string(f.Status), `status = ?`)
	if judged := and(f.Test, `v.test = ?`) + and(string(f.Verdict), `v.verdict = ?`); judged != "" {
		judged = `EXISTS (SELECT 1 FROM verdicts v WHERE v.project_id = $1 AND v.investigation_id = investigations.id` + judged + `)`
		if f.Verdict == "" { // it may have no verdict yet
			judged += ` OR TRUE` + and(f.Test, `subject_test = ?`)
		}
		condition += ` AND (` + judged + `)`
	}
	if !f.Since.IsZero() {
		condition += fmt.Sprint(` AND created_at >= `, f.Since.UnixMicro())
	}
	if f.Owns != nil {
		about, err := p.aboutAny(ctx, f.Owns)
		if err != nil {
			return nil, err
		}
		condition += ` AND ` + about
	}
	return p.investigations(ctx, p.store.db, condition+` ORDER BY id DESC LIMIT $3`, args...)
}

// InvestigationsOf lists a subject's latest investigations, newest first.
func (p Project) InvestigationsOf(ctx context.Context, subject investigation.Subject, limit int) ([]investigation.InvestigationSummary, error) {
	all, err := p.investigations(ctx, p.store.db, `subject_run = $2 AND subject_test = $3 ORDER BY revision DESC LIMIT $4`, subject.Run, subject.Test, limit)
	summaries := make([]investigation.InvestigationSummary, len(all))
	for i, inv := range all {
		summaries[i] = inv.InvestigationSummary
	}
	return summaries, err
}

// Unannounced lists the investigations of whose end the project's webhook has yet to be told.
func (p Project) Unannounced(ctx context.Context) ([]Investigation, error) {
	return p.investigations(ctx, p.store.db, `to_announce > 0 AND to_announce = turn`)
}

// MarkAnnounced records that it has been told of this turn's.
func (inv Investigation) MarkAnnounced(ctx context.Context, written audit.AuditEntry) error {
	return inv.Snapshot.write(ctx, "record the webhook's call", func(t *tx) error {
		if _, err := t.ExecContext(ctx, `UPDATE investigations SET to_announce = 0 WHERE project_id = $1 AND id = $2 AND to_announce = $3`, t.project, inv.id, inv.Turn); err != nil {
			return err
		}
		return t.auditWrite(ctx, written)
	})
}

// OpenInvestigations returns, for every project, those that have not ended.
func (s *Store) OpenInvestigations(ctx context.Context) ([]Investigation, error) {
	ids := map[flake.ProjectRef][]string{}
	var ref flake.ProjectRef
	var id string
	err := each(ctx, s.db, `
		SELECT o.slug, p.slug, i.name FROM investigations i JOIN projects p ON p.id = i.project_id JOIN orgs o ON o.id = p.org_id
		WHERE i.ended_at IS NULL ORDER BY i.created_at`, nil, []any{&ref.Org, &ref.Project, &id},
		func() error { ids[ref] = append(ids[ref], id); return nil })
	if err != nil {
		return nil, fmt.Errorf("list open investigations: %w", err)
	}
	var open []Investigation
	for ref, ids := range ids {
		p, err := s.Project(ctx, ref)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			inv, err := p.Investigation(ctx, id)
			if err != nil {
				return nil, err
			}
			open = append(open, inv)
		}
	}
	return open, nil
}

// Read returns the investigation with all that its stages have stored.
func (inv Investigation) Read(ctx context.Context) (investigation.Investigation, error) {
	full := investigation.Investigation{
		InvestigationSummary: inv.InvestigationSummary,
		Stages:               []investigation.Stage{}, Tests: []flake.Finding{}, Failures: []flake.Failure{}, Answers: []flake.Answer{},
		Incidents: []investigation.IncidentEntry{}, Rulings: []flake.IncidentRuling{},
		Advice: investigation.Advice{
			Sources: []investigation.Source{}, Captures: []investigation.Capture{}, Hypotheses: []investigation.Hypothesis{}, Rejections: []investigation.Rejection{}, Priorities: []investigation.Priority{},
		},
	}
	if err := inv.read(ctx, &full); err != nil {
		return investigation.Investigation{}, fmt.Errorf("read investigation %s: %w", inv.ID, err)
	}
	return full, nil
}

func (inv Investigation) read(ctx context.Context, full *investigation.Investigation) error {
	const mine = ` WHERE project_id = $1 AND investigation_id = $2`
	db, key := inv.Snapshot.store.db, []any{inv.Snapshot.id, inv.id}

	stages := map[investigation.StageName]investigation.Stage{}
	var stage investigation.Stage
	var packed []byte
	err := each(ctx, db, `SELECT name, status, reason, summary, provider, prompt, output FROM stages`+mine, key,
		[]any{&stage.Name, &stage.Status, &stage.Reason, &stage.Summary, &stage.Provider, &stage.Prompt, &packed},
		func() error {
			stages[stage.Name] = stage
			return inv.Snapshot.store.keys.unpackJSON(packed, full) // each stage's output is some fields of the whole
		})
	if err != nil {
		return err
	}
	for _, name := range investigation.StageNames() {
		if stage, ok := stages[name]; ok {
			full.Stages = append(full.Stages, stage)
		}
	}

	err = each(ctx, db, `SELECT finding FROM verdicts`+mine+` ORDER BY position`, key, []any{&packed}, func() error {
		full.Tests = append(full.Tests, flake.Finding{})
		return inv.Snapshot.store.keys.unpackJSON(packed, &full.Tests[len(full.Tests)-1])
	})
	if err != nil {
		return err
	}

	var p investigation.Provenance
	var providers string
	return each(ctx, db, `SELECT started_by, rules, prompt, evidence_hash, providers FROM provenance`+mine+` AND turn = $3`,
		append(key, inv.Turn), []any{&p.StartedBy, &p.Rules, &p.Prompt, &p.EvidenceHash, &providers},
		func() error {
			p.Providers, full.Provenance = strings.Fields(providers), &p
			return nil
		})
}
