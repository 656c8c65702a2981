package store

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// remasker masks what an earlier release stored, by this one's rules.
type remasker struct {
	*tx
	// replaced has each name, and each id of a test, that has changed.
	replaced map[string]string
	changes  int
}

// remask masks the project's names and failure texts, and the records that quote them. It reports whether any changed.
func (t *tx) remask(ctx context.Context) (bool, error) {
	m := &remasker{tx: t, replaced: map[string]string{}}
	if err := m.maskTests(ctx); err != nil {
		return false, err
	}
	const ofInvestigation = "project_id, investigation_id"
	output, code := m.inJSON(secret.Mask), m.inJSON(secret.MaskCredentials)
	for _, step := range []struct {
		column
		sealed bool
		mask   func(string) string
	}{
		{column{"failure_texts", "project_id, id", "message"}, true, secret.Mask},
		{column{"failure_texts", "project_id, id", "output"}, true, secret.Mask},
		{column{"answers", "project_id, id", "answer"}, true, output},
		{column{"evidence", ofInvestigation, "body"}, true, output},
		{column{"stages", ofInvestigation + ", name", "output"}, true, output},
		{column{"stages", ofInvestigation + ", name", "summary"}, false, secret.MaskName},
		{column{"verdicts", ofInvestigation + ", position", "finding"}, true, output},
		{column{"verdicts", ofInvestigation + ", position", "test"}, false, m.name},
		{column{"investigations", "project_id, id", "subject_test"}, false, m.name},
		{column{"repairs", "project_id, id", "record"}, true, code},
		{column{"repairs", "project_id, id", "test_name"}, false, m.name},
		{column{"repairs", "project_id, id", "suite"}, false, m.name},
		{column{"reviews", "project_id, id", "record"}, true, code},
		{column{"tickets", "project_id, id", "record"}, true, code},
		{column{"audit_log", "project_id, id", "subject"}, false, m.name},
		{column{"audit_log", "project_id, id", "why"}, false, secret.MaskCredentials},
		{column{"quarantine", "project_id, test_id", "reason"}, false, secret.MaskCredentials},
		{column{"uploads", "project_id, id", "cut_short"}, false, secret.Mask},
	} {
		if err := m.mask(ctx, step.column, step.sealed, step.mask); err != nil {
			return false, err
		}
	}
	policy := settings.DefaultPolicy()
	_, err := editJSON(ctx, t, "projects", "policy", t.project, &policy, func(p *settings.Policy) error {
		for i, pattern := range p.NeverExcuse {
			p.NeverExcuse[i] = cmp.Or(m.replaced[pattern], secret.MaskPattern(pattern))
		}
		return nil
	})
	return m.changes > 0, err
}

// maskTests renames tests where they are, so that each keeps its history and its quarantine.
func (m *remasker) maskTests(ctx context.Context) error {
	renames := map[int64]flake.Rename{}
	var id int64
	var old flake.Test
	err := each(ctx, m, `SELECT id, component, suite, name FROM tests WHERE project_id = $1`, []any{m.project}, []any{&id, &old.Component, &old.Suite, &old.Name},
		func() error {
			if suite, name := secret.MaskName(old.Suite), secret.MaskName(old.Name); suite != old.Suite || name != old.Name {
				renames[id] = flake.Rename{Old: flake.NewTest(old.Component, old.Suite, old.Name), New: flake.NewTest(old.Component, suite, name)}
			}
			return nil
		})
	for id, r := range renames {
		// Two secrets may have one tag.
		for n, done := 1, false; err == nil && !done; n++ {
			next := flake.NewTest(r.New.Component, r.New.Suite, flake.Numbered(r.New.Name, n))
			m.replaced[r.Old.ID], m.replaced[r.Old.Suite], m.replaced[r.Old.Name] = next.ID, next.Suite, next.Name
			done, err = changed(m.ExecContext(ctx, `
				UPDATE tests SET suite = $3, name = $4, hash = $5 WHERE project_id = $1 AND id = $2 AND NOT EXISTS (SELECT 1 FROM tests WHERE project_id = $1 AND hash = $5)`,
				m.project, id, next.Suite, next.Name, int64(flake.TestHash(next.Component, next.Suite, next.Name))))
		}
	}
	m.changes += len(renames)
	return err
}

func (m *remasker) name(text string) string { return cmp.Or(m.replaced[text], secret.MaskName(text)) }

var jsonString = lazy.Compile(`"(?:[^"\\]|\\.)*"`)

// inJSON returns a function that masks each string of a JSON text.
func (m *remasker) inJSON(mask func(string) string) func(string) string {
	return func(document string) string {
		return jsonString.ReplaceAllStringFunc(document, func(quoted string) string {
			var text string
			if json.Unmarshal([]byte(quoted), &text) != nil {
				return quoted
			}
			masked := cmp.Or(m.replaced[text], mask(text))
			if masked == text {
				return quoted
			}
			encoded, _ := json.Marshal(masked) // a string cannot fail
			return string(encoded)
		})
	}
}

func (m *remasker) mask(ctx context.Context, c column, sealed bool, mask func(string) string) error {
	keys := &m.store.keys
	count, err := c.rewrite(ctx, m.tx, m.project, func(stored []byte) ([]byte, error) {
		if !sealed {
			return []byte(mask(string(stored))), nil
		}
		text, err := keys.unpack(stored)
		if masked := mask(string(text)); err == nil && masked != string(text) {
			return keys.pack([]byte(masked)), nil
		}
		return stored, err
	})
	m.changes += count
	return err
}
