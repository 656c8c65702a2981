package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// AddRuling stores and audits a ruling on some errors of some tests, or the undoing of one. By is the
// workflow that asks; asking again changes nothing. If it is zero, a workflow has yet to be started for it.
func (p Project) AddRuling(ctx context.Context, r flake.IncidentRuling, ruled map[Test][]flake.Signature, by Owner) (flake.IncidentRuling, error) {
	err := p.write(ctx, "store the ruling", func(t *tx) (err error) {
		if stored, ok, err := p.rulingOf(ctx, t, by); ok || err != nil {
			r = stored
			return err
		}
		rows := t.table("rulings", "id investigation undone_by workflow_id workflow_run_id in_history record")
		if r.ID, err = rows.nextID(ctx); err != nil {
			return err
		}
		r.WorkflowID = cmp.Or(by.WorkflowID, fmt.Sprintf("ruling/%s/%s/%d-%s-%s", p.Org, p.Project, r.ID, r.Kind, r.Investigation))
		record, err := p.store.keys.packJSON(r)
		if err != nil {
			return err
		}
		if err := rows.add(ctx, r.ID, r.Investigation, 0, r.WorkflowID, by.RunID, by != Owner{}, record); err != nil {
			return err
		}
		tests := t.table("ruled_tests", "test_id ruling_id errors", rows)
		for test, signatures := range ruled {
			packed, err := p.store.keys.packJSON(signatures)
			if err == nil {
				err = tests.add(ctx, test.id, r.ID, packed)
			}
			if err != nil {
				return err
			}
		}
		if err := tests.flush(ctx); err != nil {
			return err
		}
		return t.noteRuling(ctx, r)
	})
	return r, err
}

func (t *tx) noteRuling(ctx context.Context, r flake.IncidentRuling) error {
	action, what := audit.AddRuling, string(r.Kind)
	switch {
	case r.Kind == flake.Noted:
		action = audit.AddNote
	case r.ExpiresAt != nil:
		what += untilWord + flake.FormatTime(*r.ExpiresAt)
	case r.Kind == flake.Undone:
		action, what = audit.UndoRuling, fmt.Sprint("undoes ", r.Undoes)
		if ok, err := changed(t.ExecContext(ctx, `UPDATE rulings SET undone_by = $3 WHERE project_id = $1 AND id = $2 AND undone_by = 0`, t.project, r.Undoes, r.ID)); !ok {
			return cmp.Or(err, flake.Errorf(flake.ErrConflict, "ruling %d has already been undone", r.Undoes))
		}
	}
	_, err := t.audit(ctx, action, fmt.Sprintf("%d, %s: %s, in %s", r.ID, what, r.Subject, r.Investigation), audit.Note{At: r.At, Actor: r.By, Why: r.Reason})
	return err
}

// rulings returns those that meet a condition, whose arguments start at $2.
func (p Project) rulings(ctx context.Context, q querier, condition string, args ...any) (all []flake.IncidentRuling, err error) {
	var undoneBy int64
	var record []byte
	err = each(ctx, q, `SELECT undone_by, record FROM rulings WHERE project_id = $1 AND `+condition, append([]any{p.id}, args...), []any{&undoneBy, &record}, func() error {
		var r flake.IncidentRuling
		err := p.store.keys.unpackJSON(record, &r)
		r.UndoneBy = undoneBy
		all = append(all, r)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read rulings: %w", err)
	}
	return all, nil
}

// RulingOf finds the ruling that a workflow has made, or that it was started for.
func (p Project) RulingOf(ctx context.Context, workflow Owner) (flake.IncidentRuling, bool, error) {
	return p.rulingOf(ctx, p.store.db, workflow)
}

func (p Project) rulingOf(ctx context.Context, q querier, workflow Owner) (flake.IncidentRuling, bool, error) {
	all, err := p.rulings(ctx, q, `workflow_id = $2 AND workflow_run_id IN ('', $3)`, workflow.WorkflowID, workflow.RunID)
	if len(all) == 0 {
		return flake.IncidentRuling{}, false, err
	}
	return all[0], true, nil
}

// Ruling finds one by its id.
func (p Project) Ruling(ctx context.Context, id int64) (flake.IncidentRuling, error) {
	all, err := p.rulings(ctx, p.store.db, `id = $2`, id)
	if len(all) == 0 {
		return flake.IncidentRuling{}, cmp.Or(err, flake.Errorf(flake.ErrNotFound, "project %q has no ruling %d: `inquest rulings` lists them", p.Project, id))
	}
	return all[0], nil
}

// Rulings lists part of them all, newest first.
func (p Project) Rulings(ctx context.Context, cursor string, limit int) (views.Page[flake.IncidentRuling], error) {
	before, err := position(cursor)
	if err != nil {
		return views.Page[flake.IncidentRuling]{}, err
	}
	all, err := p.rulings(ctx, p.store.db, `id < $2 ORDER BY id DESC LIMIT $3`, before, limit+1)
	return views.PageOf(all, limit, func(r flake.IncidentRuling) string { return strconv.FormatInt(r.ID, 10) }), err
}

// Rulings returns those that were made on the investigation or on any of its tests, oldest first.
func (inv Investigation) Rulings(ctx context.Context, tests []flake.Finding) ([]flake.IncidentRuling, error) {
	const most = 100
	hashes := []int64{0}
	for _, f := range tests {
		hash, _ := flake.ParseTestID(f.ID) // it is one of ours
		hashes = append(hashes, int64(hash))
	}
	all, err := inv.Snapshot.rulings(ctx, inv.Snapshot.store.db, `(investigation = $2 OR id IN (
		SELECT r.ruling_id FROM ruled_tests r JOIN tests t ON t.project_id = r.project_id AND t.id = r.test_id WHERE r.project_id = $1 AND t.hash IN `+idList(hashes)+`))
		ORDER BY id DESC LIMIT $3`, inv.ID, most)
	slices.Reverse(all)
	return all, err
}

// AddRulings gives the histories of some tests the rulings that stand at now under any of their names.
func (s Snapshot) AddRulings(ctx context.Context, histories []flake.History, tests []Test, now time.Time) error {
	if len(tests) == 0 {
		return nil
	}
	if some, err := found(s.store.db.QueryRowContext(ctx, `SELECT test_id FROM ruled_tests WHERE project_id = $1 LIMIT 1`, s.id).Scan(new(int64))); !some {
		return err
	}
	others, err := s.otherNames(ctx, tests)
	if err != nil {
		return err
	}
	places := map[int64][]int{}
	for i, test := range tests {
		for _, name := range append([]Test{test}, others[test.id]...) {
			places[name.id] = append(places[name.id], i)
		}
	}
	var test, id int64
	var record, signatures []byte
	rulings := map[int64]*flake.IncidentRuling{}
	err = eachIn(ctx, s.store.db, `
		SELECT t.test_id, r.id, r.record, t.errors FROM ruled_tests t JOIN rulings r ON r.project_id = t.project_id AND r.id = t.ruling_id
		WHERE t.project_id = $1 AND r.undone_by = 0 AND t.test_id IN`, slices.Collect(maps.Keys(places)), []any{s.id}, []any{&test, &id, &record, &signatures},
		func() error {
			if rulings[id] == nil {
				rulings[id] = new(flake.IncidentRuling)
				if err := s.store.keys.unpackJSON(record, rulings[id]); err != nil {
					return err
				}
				rulings[id].Tests = nil // each history would have them all
			}
			ruled := flake.RuledErrors{IncidentRuling: *rulings[id]}
			if !ruled.Stands(now) {
				return nil
			}
			err := s.store.keys.unpackJSON(signatures, &ruled.Errors)
			for _, i := range places[test] {
				histories[i].Rulings = append(histories[i].Rulings, ruled)
			}
			return err
		})
	for _, h := range histories {
		slices.SortFunc(h.Rulings, func(a, b flake.RuledErrors) int { return cmp.Compare(a.ID, b.ID) })
	}
	return err
}

// RulingsNotInHistory returns the ids, by project, of those whose workflows have yet to be started.
func (s *Store) RulingsNotInHistory(ctx context.Context) (map[flake.ProjectRef][]int64, error) {
	ids := map[flake.ProjectRef][]int64{}
	var ref flake.ProjectRef
	var id int64
	return ids, each(ctx, s.db, `SELECT o.slug, p.slug, r.id FROM rulings r JOIN projects p ON p.id = r.project_id JOIN orgs o ON o.id = p.org_id WHERE NOT r.in_history`,
		nil, []any{&ref.Org, &ref.Project, &id}, func() error { ids[ref] = append(ids[ref], id); return nil })
}

// MarkInHistory records that a ruling's workflow has been started.
func (p Project) MarkInHistory(ctx context.Context, id int64) error {
	return p.write(ctx, "mark the ruling", func(t *tx) error {
		_, err := t.ExecContext(ctx, `UPDATE rulings SET in_history = TRUE WHERE project_id = $1 AND id = $2`, p.id, id)
		return err
	})
}
