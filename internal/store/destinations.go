package store

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Destinations returns where the project's writes go, secrets and all.
func (p Project) Destinations(ctx context.Context) (settings.Destinations, error) {
	return p.destinations(ctx, p.store.db)
}

func (p Project) destinations(ctx context.Context, q querier) (d settings.Destinations, err error) {
	var packed []byte
	ok, err := found(q.QueryRowContext(ctx, `SELECT record FROM destinations WHERE project_id = $1`, p.id).Scan(&packed))
	if ok {
		err = p.store.keys.unpackJSON(packed, &d)
	}
	return d, err
}

// ChangeDestinations has change alter them, and say how for the audit log.
func (p Project) ChangeDestinations(ctx context.Context, note audit.Note, change func(*settings.Destinations) (string, error)) (d settings.Destinations, err error) {
	err = p.write(ctx, "change the destinations", func(t *tx) error {
		if d, err = p.destinations(ctx, t); err != nil {
			return err
		}
		how, err := change(&d)
		if err != nil {
			return err
		}
		packed, err := p.store.keys.packJSON(d)
		if err == nil {
			_, err = t.ExecContext(ctx, `
				INSERT INTO destinations (project_id, record, planned_upload) VALUES ($1, $2, 0)
				ON CONFLICT (project_id) DO UPDATE SET record = excluded.record`, p.id, packed)
		}
		if err == nil {
			_, err = t.audit(ctx, audit.SetDestinations, how, note)
		}
		return err
	})
	return d, err
}

// ConnectedProjects lists the projects, of every org, that have had destinations.
func (s *Store) ConnectedProjects(ctx context.Context) (refs []flake.ProjectRef, err error) {
	var ref flake.ProjectRef
	err = each(ctx, s.db, `SELECT o.slug, p.slug FROM destinations d JOIN projects p ON p.id = d.project_id JOIN orgs o ON o.id = p.org_id ORDER BY p.id`,
		nil, []any{&ref.Org, &ref.Project}, func() error { refs = append(refs, ref); return nil })
	return refs, err
}
