package auth

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Orgs lists part of the orgs.
func (s *Service) Orgs(ctx context.Context, cursor string, limit int) (views.Page[access.Named], error) {
	return s.store.Orgs(ctx, cursor, limit)
}

// CreateOrg sets up an org that does not exist yet.
func (s *Service) CreateOrg(ctx context.Context, by access.Caller, req access.OrgRequest) (access.NewOrg, error) {
	return s.setUp(ctx, by, req, false)
}

// SetUp is CreateOrg for whoever can open the database. The org may exist, and its
// admin token is an operator's too, so this is also the way back in.
func (s *Service) SetUp(ctx context.Context, actor string, req access.OrgRequest) (access.NewOrg, error) {
	return s.setUp(ctx, Trusted(actor, ""), req, true)
}

func (s *Service) setUp(ctx context.Context, by access.Caller, req access.OrgRequest, first bool) (made access.NewOrg, err error) {
	if req.Admin != "" {
		req.Admin, err = memberName(req.Admin)
	}
	if err := cmp.Or(err, flake.CheckOrg(req.Name), flake.CheckProject(req.Project)); err != nil {
		return made, err
	}
	_, created, err := s.store.EnsureOrg(ctx, req.Name)
	if err == nil && !created && !first {
		err = flake.Errorf(flake.ErrConflict, "the org %q exists: choose another name, or run `inquest admin setup` on the database for a new token to it", req.Name)
	}
	if err != nil {
		return made, err
	}

	made.OrgRequest, by = req, Trusted(by.Name, req.Name)
	if err = s.CreateProject(ctx, by, req.Project); err == nil && req.Admin != "" {
		_, err = s.SetMember(ctx, by, access.Member{Name: req.Admin, Role: access.RoleAdmin})
	}
	admin := access.TokenRequest{Name: "setup", Scopes: access.Scopes{access.ScopeAdmin}}
	if first {
		admin.Scopes = append(admin.Scopes, access.ScopeOperator)
	}
	if err == nil {
		made.AdminToken, err = s.CreateToken(ctx, by, admin)
	}
	if err == nil {
		made.UploadToken, err = s.CreateToken(ctx, by, access.TokenRequest{Name: "ci-" + req.Project, Scopes: access.Scopes{access.ScopeUpload}, Project: req.Project})
	}
	return made, err
}

// Projects lists part of those that the caller can see.
func (s *Service) Projects(ctx context.Context, by access.Caller, cursor string, limit int) (views.Page[access.Named], error) {
	if by.Project != "" {
		return views.Page[access.Named]{Items: []access.Named{{Name: by.Project}}}, nil
	}
	return inOrg(ctx, s, by, func(org store.Org) (views.Page[access.Named], error) { return org.Projects(ctx, cursor, limit) })
}

// CreateProject creates a project, unless it exists.
func (s *Service) CreateProject(ctx context.Context, by access.Caller, name string) error {
	org, err := s.store.Org(ctx, by.Org)
	if err := cmp.Or(err, flake.CheckProject(name)); err != nil {
		return err
	}
	return org.AddProject(ctx, name, s.act(by))
}

func (s *Service) checkProject(ctx context.Context, org, name string) error {
	_, err := s.store.Project(ctx, flake.ProjectRef{Org: org, Project: name})
	if errors.Is(err, flake.ErrNotFound) {
		return flake.Errorf(flake.ErrNotFound, "org %q has no project %q: check --project, or have an admin run `inquest admin projects create %[2]s`", org, name)
	}
	return err
}

// Members lists part of the caller's org's.
func (s *Service) Members(ctx context.Context, by access.Caller, cursor string, limit int) (views.Page[access.Member], error) {
	return inOrg(ctx, s, by, func(org store.Org) (views.Page[access.Member], error) { return org.Members(ctx, cursor, limit) })
}

// SetMember adds a member, or changes their role.
func (s *Service) SetMember(ctx context.Context, by access.Caller, m access.Member) (_ access.Member, err error) {
	if m.Name, err = memberName(m.Name); err != nil {
		return m, err
	}
	if m.Role.Scopes() == nil {
		return m, flake.Errorf(flake.ErrInvalid, "unknown role %q: give viewer, developer or admin", m.Role)
	}
	return inOrg(ctx, s, by, func(org store.Org) (access.Member, error) {
		if err := org.SetMember(ctx, m, by.Member, s.act(by)); err != nil {
			return m, err
		}
		return org.Member(ctx, m.Name)
	})
}

// RemoveMember ends a member's sessions in the org, their tokens and their agents' bindings.
func (s *Service) RemoveMember(ctx context.Context, by access.Caller, name string) error {
	return s.remove(ctx, by, foldName(name), func(org store.Org, ctx context.Context, name string, note audit.Note) error {
		return org.RemoveMember(ctx, name, by.Member, note)
	})
}

const oidcPrefix = "oidc:"

var memberNames = lazy.Compile(`^(github:[\w-]+|oidc:.+|[^\s@:]+@[^\s@]+)$`)

// foldName ignores case, but for a subject's. It folds only ASCII, since İ and the
// Kelvin sign would fold into the letters of somebody else's address.
func foldName(name string) string {
	if name = strings.TrimSpace(name); strings.HasPrefix(name, oidcPrefix) {
		return name
	}
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, name)
}

func memberName(name string) (string, error) {
	if name = foldName(name); !memberNames.MatchString(name) {
		return name, flake.Errorf(flake.ErrInvalid, "%q names nobody who could sign in: write github:LOGIN, an email address, or oidc:SUBJECT", name)
	}
	return name, flake.CheckLabel("member", name)
}

func findMember(ctx context.Context, org store.Org, name string) (access.Member, error) {
	name, err := memberName(name)
	if err != nil {
		return access.Member{}, err
	}
	return org.Member(ctx, name)
}

// Audit lists part of the org's own log, newest first.
func (s *Service) Audit(ctx context.Context, by access.Caller, cursor string, limit int) (views.Page[audit.AuditEntry], error) {
	return inOrg(ctx, s, by, func(org store.Org) (views.Page[audit.AuditEntry], error) { return org.Audit(ctx, cursor, limit) })
}
