package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func memberColumns(m *access.Member) []any { return []any{&m.Name, &m.Role, &m.Identity} }

// Members lists part of the org's members.
func (o Org) Members(ctx context.Context, cursor string, limit int) (views.Page[access.Member], error) {
	return page(ctx, o.store.db, `SELECT name, role, identity FROM members WHERE org_id = $3 AND name > $1 ORDER BY name`, memberColumns, cursor, limit, o.id)
}

// Member finds a member.
func (o Org) Member(ctx context.Context, name string) (m access.Member, err error) {
	ok, err := found(o.store.db.QueryRowContext(ctx, `SELECT name, role, identity FROM members WHERE org_id = $1 AND name = $2`, o.id, name).Scan(memberColumns(&m)...))
	if err == nil && !ok {
		err = noMember(name)
	}
	return m, err
}

func noMember(name string) error {
	return flake.Errorf(flake.ErrNotFound, "the org has no member %q: `inquest admin members list` shows them", name)
}

// SetMember adds a member, or changes their role. By is the member who asks, if one does.
func (o Org) SetMember(ctx context.Context, m access.Member, by string, note audit.Note) error {
	return o.write(ctx, "set the member", func(t *tx) error {
		ok, err := changed(t.ExecContext(ctx, `
			INSERT INTO members (org_id, name, role, identity) VALUES ($1, $2, $3, '')
			ON CONFLICT (org_id, name) DO UPDATE SET role = excluded.role WHERE members.role <> excluded.role`, o.id, m.Name, m.Role))
		if !ok {
			return err
		}
		if err := o.keepAnAdmin(ctx, t, by, note.At); err != nil {
			return err
		}
		return o.audit(ctx, t, audit.SetMember, fmt.Sprintf("%s as %s", m.Name, m.Role), note)
	})
}

// keepAnAdmin refuses a member's change after which no admin could get in. One who has
// never signed in does not count, as their name may be mistyped.
func (o Org) keepAnAdmin(ctx context.Context, t *tx, by string, now time.Time) error {
	if by == "" { // the caller's own credential outlasts the change
		return nil
	}
	var has bool
	err := t.QueryRowContext(ctx, `
		SELECT EXISTS (SELECT 1 FROM members m WHERE org_id = $1 AND role = $2 AND (name = $3 OR identity <> ''
			OR EXISTS (SELECT 1 FROM tokens t WHERE t.org_id = m.org_id AND t.member = m.name AND NOT t.revoked AND t.expires_at > $4)))`,
		o.id, access.RoleAdmin, by, now.UnixMicro()).Scan(&has)
	if err == nil && !has {
		err = flake.Errorf(flake.ErrConflict, "that would leave the org with no admin, so nothing changed: first make another member an admin, and have them sign in")
	}
	return err
}

// RemoveMember removes a member and their bindings, and revokes their tokens. By is as for SetMember.
func (o Org) RemoveMember(ctx context.Context, name, by string, note audit.Note) error {
	return o.write(ctx, "remove the member", func(t *tx) error {
		ok, err := changed(t.ExecContext(ctx, `DELETE FROM members WHERE org_id = $1 AND name = $2`, o.id, name))
		if err == nil && !ok {
			err = noMember(name)
		}
		if err == nil {
			err = o.keepAnAdmin(ctx, t, by, note.At)
		}
		if err != nil {
			return err
		}
		if _, err := t.ExecContext(ctx, `UPDATE tokens SET revoked = TRUE WHERE org_id = $1 AND member = $2`, o.id, name); err != nil {
			return err
		}
		return o.audit(ctx, t, audit.RemoveMember, name, note)
	})
}

// StartSession pins an identity to the members who have one of its names and no identity
// yet. It starts a session, and reports true, only if the identity is then a member's.
func (s *Store) StartSession(ctx context.Context, digest []byte, identity string, names []string, expires time.Time) (ok bool, err error) {
	err = s.write(ctx, 0, func(t *tx) error {
		for _, name := range names {
			if _, err := t.ExecContext(ctx, `UPDATE members SET identity = $1 WHERE identity = '' AND name = $2`, identity, name); err != nil {
				return err
			}
		}
		ok, err = changed(t.ExecContext(ctx, `
			INSERT INTO sessions (digest, identity, expires_at) SELECT $1, identity, $3 FROM members WHERE identity = $2 LIMIT 1`, digest, identity, expires.UnixMicro()))
		return err
	})
	return ok, err
}

// EndSession ends a session, if there is one.
func (s *Store) EndSession(ctx context.Context, digest []byte) error {
	return s.write(ctx, 0, func(t *tx) error {
		_, err := t.ExecContext(ctx, `DELETE FROM sessions WHERE digest = $1`, digest)
		return err
	})
}

// Grant is what a credential has been given in one org.
type Grant struct {
	Org, Project string
	// Member and Role are those of the person, if any, who is behind it.
	Member string
	Role   access.Role
	Scopes access.Scopes
}

func (s *Store) grants(ctx context.Context, query string, args ...any) (grants []Grant, err error) {
	var g Grant
	err = each(ctx, s.db, query+` ORDER BY 1, 2, 3`, args, []any{&g.Org, &g.Project, &g.Member, &g.Role, (*scopes)(&g.Scopes)},
		func() error { grants = append(grants, g); return nil })
	if err != nil {
		return nil, flake.During("look up the credential", err)
	}
	return grants, nil
}

// SessionGrants returns the memberships of whoever has a session that has not ended.
func (s *Store) SessionGrants(ctx context.Context, digest []byte, now time.Time) ([]Grant, error) {
	return s.grants(ctx, `
		SELECT o.slug, '', m.name, m.role, '' FROM sessions s JOIN members m ON m.identity = s.identity JOIN orgs o ON o.id = m.org_id
		WHERE s.digest = $1 AND s.expires_at > $2`, digest, now.UnixMicro())
}

// scopes scans a list of them.
type scopes access.Scopes

func (s *scopes) Scan(src any) error {
	text, ok := src.(string)
	if *s = scopes(access.ParseScopes(text)); !ok {
		return errors.New("scopes are not text")
	}
	return nil
}
