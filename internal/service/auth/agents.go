package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

const longestBinding = 8 * time.Hour

// agentClaims are those of a token from Auth0's on-behalf-of exchange. Its list of
// permissions is left unread, since that is all of the person's.
type agentClaims struct {
	Person string `json:"sub"`
	Scope  string `json:"scope"`
	// Only the outermost actor counts: any within it is history.
	Actor struct {
		Agent string `json:"sub"`
	} `json:"act"`
	Confirmation json.RawMessage `json:"cnf"`
}

func (s *Service) byAgent(ctx context.Context, c Credentials) (access.Caller, error) {
	var claims agentClaims
	switch err := s.auth0.verify(ctx, c.Bearer, s.config.Auth0Audience, onlyRS256, &claims); {
	case err != nil:
		return access.Caller{}, err
	case claims.Confirmation != nil:
		return access.Caller{}, flake.Errorf(flake.ErrUnknownCaller, "the token is bound to a key, and Inquest takes no proof of one: ask for a plain bearer token")
	case claims.Actor.Agent == "" || strings.HasSuffix(claims.Person, "@clients"):
		return access.Caller{}, flake.Errorf(flake.ErrUnknownCaller, "the token is not delegated by a person: exchange theirs for one, on their behalf")
	}
	grants, err := s.store.AgentGrants(ctx, claims.Actor.Agent, claims.Person, s.now())
	if err == nil && len(grants) == 0 {
		err = flake.Errorf(flake.ErrForbidden, "agent %q has no binding for %q, or it has run out: have an admin run `inquest admin agents bind`", claims.Actor.Agent, claims.Person)
	}
	if err != nil {
		return access.Caller{}, err
	}
	grant, err := c.choose(grants)
	return access.Caller{
		Name: fmt.Sprintf("agent %s for %s", claims.Actor.Agent, grant.Member), Org: grant.Org, Agent: true,
		Scopes: access.ParseScopes(claims.Scope).Within(grant.Scopes).Within(grant.Role.Scopes()),
	}, err
}

// NoteAgent puts in the org's log what an agent is about to ask for.
func (s *Service) NoteAgent(ctx context.Context, by access.Caller, request string) error {
	org, err := s.store.Org(ctx, by.Org)
	if err != nil {
		return err
	}
	return org.Note(ctx, audit.AgentRequest, flake.Clip(request, 500), s.act(by))
}

// Bindings lists part of the caller's org's.
func (s *Service) Bindings(ctx context.Context, by access.Caller, cursor string, limit int) (views.Page[access.Binding], error) {
	return inOrg(ctx, s, by, func(org store.Org) (views.Page[access.Binding], error) {
		return org.Bindings(ctx, cursor, limit, s.now())
	})
}

// Bind lets an agent act for a member. It is never an admin, who could make it a
// token that outlasts the binding.
func (s *Service) Bind(ctx context.Context, by access.Caller, b access.Binding) (_ access.Binding, err error) {
	const longestAgent = 255
	if b.Agent == "" || len(b.Agent) > longestAgent {
		return b, flake.Errorf(flake.ErrInvalid, "name the agent in up to %d bytes, as the act.sub of its tokens does", longestAgent)
	}
	b.ExpiresAt, err = s.expiry(b.ExpiresAt, longestBinding, longestBinding, "8 hours")
	err = cmp.Or(err, flake.CheckLabel("agent", b.Agent), flake.CheckLabel("subject", b.Subject),
		checkScopes(b.Scopes, access.Scopes{access.ScopeUpload, access.ScopeInvestigate}, "an agent"))
	if err != nil {
		return b, err
	}
	return inOrg(ctx, s, by, func(org store.Org) (access.Binding, error) {
		member, err := findMember(ctx, org, b.Member)
		if err := cmp.Or(err, checkScopes(b.Scopes, member.Role.Scopes(), member.Name)); err != nil {
			return b, err
		}
		if subject, ok := strings.CutPrefix(member.Identity, identity(s.config.Auth0Issuer, "")); ok {
			b.Subject = cmp.Or(b.Subject, subject)
		}
		if b.ID, b.Member = newID("bnd-"), member.Name; b.Subject == "" {
			return b, flake.Errorf(flake.ErrInvalid, "%s has not signed in with Auth0: give their user id there as the subject, like auth0|123", member.Name)
		}
		return b, org.Bind(ctx, b, s.act(by))
	})
}

// Unbind ends a binding, on every server at once.
func (s *Service) Unbind(ctx context.Context, by access.Caller, id string) error {
	return s.remove(ctx, by, id, store.Org.Unbind)
}
