package auth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

const (
	tokenPrefix  = "inq_" // by which secret scanners, and our own masking, know one
	usualToken   = 90 * 24 * time.Hour
	longestToken = 2 * 366 * 24 * time.Hour
)

func (s *Service) byToken(ctx context.Context, c Credentials) (access.Caller, error) {
	const renew = "have an admin run `inquest admin tokens create`"
	token, grant, err := s.store.Token(ctx, digestOf(c.Bearer))
	switch {
	case err != nil:
		return access.Caller{}, flake.During("look up the token", err)
	case token.ID == "":
		return access.Caller{}, flake.Errorf(flake.ErrUnknownCaller, "the token is not one of this server's: check INQUEST_TOKEN, or %s", renew)
	case token.Revoked:
		return access.Caller{}, flake.Errorf(flake.ErrUnknownCaller, "the token %s was revoked: %s", token.ID, renew)
	case !s.now().Before(token.ExpiresAt):
		return access.Caller{}, flake.Errorf(flake.ErrUnknownCaller, "the token %s expired on %s: %s", token.ID, flake.FormatTime(token.ExpiresAt), renew)
	}
	caller := access.Caller{Name: fmt.Sprintf("token %s (%s)", token.Name, token.ID), Member: grant.Member, Org: grant.Org, Project: grant.Project, Scopes: grant.Scopes, ExpiresAt: &token.ExpiresAt}
	if grant.Member != "" {
		caller.Name, caller.Scopes = grant.Member+" by "+caller.Name, grant.Scopes.Within(grant.Role.Scopes())
	}
	_, err = c.choose([]store.Grant{grant})
	return caller, err
}

// Tokens lists part of the caller's org's.
func (s *Service) Tokens(ctx context.Context, by access.Caller, cursor string, limit int) (views.Page[access.Token], error) {
	return inOrg(ctx, s, by, func(org store.Org) (views.Page[access.Token], error) { return org.Tokens(ctx, cursor, limit) })
}

// CreateToken makes a token that can do no more than its maker.
func (s *Service) CreateToken(ctx context.Context, by access.Caller, req access.TokenRequest) (made access.NewToken, err error) {
	const longestName = 100
	if req.Name = strings.TrimSpace(req.Name); req.Name == "" || len(req.Name) > longestName {
		return made, flake.Errorf(flake.ErrInvalid, "say what the token is for, in a name of up to %d bytes", longestName)
	}
	req.ExpiresAt, err = s.expiry(req.ExpiresAt, usualToken, longestToken, "two years")
	if err := cmp.Or(err, flake.CheckLabel("token's name", req.Name), checkScopes(req.Scopes, by.Scopes, "you")); err != nil {
		return made, err
	}
	if req.Project != "" {
		if err := s.checkProject(ctx, by.Org, req.Project); err != nil {
			return made, err
		}
	}
	return inOrg(ctx, s, by, func(org store.Org) (access.NewToken, error) {
		if req.Member != "" {
			member, err := findMember(ctx, org, req.Member)
			if err := cmp.Or(err, checkScopes(req.Scopes, member.Role.Scopes(), member.Name)); err != nil {
				return made, err
			}
			req.Member = member.Name
		}
		secret, digest := newSecret(tokenPrefix)
		token := access.Token{ID: newID("tok-"), TokenRequest: req, CreatedBy: by.Name, CreatedAt: s.now().UTC().Truncate(time.Second)}
		return access.NewToken{Token: token, Secret: secret}, org.AddToken(ctx, token, digest)
	})
}

// RevokeToken ends a token, on every server at once.
func (s *Service) RevokeToken(ctx context.Context, by access.Caller, id string) error {
	return s.remove(ctx, by, id, store.Org.RevokeToken)
}

func checkScopes(asked, limit access.Scopes, whose string) error {
	if len(asked) == 0 {
		return flake.Errorf(flake.ErrInvalid, "give at least one scope of: %s", access.AllScopes())
	}
	for _, scope := range asked {
		if !slices.Contains(access.AllScopes(), scope) {
			return flake.Errorf(flake.ErrInvalid, "unknown scope %q: give some of: %s", scope, access.AllScopes())
		} else if !limit.Allow(scope) {
			return flake.Errorf(flake.ErrForbidden, "the scope %s is more than %s can have: leave it out", scope, whose)
		}
	}
	return nil
}

// expiry checks one that was asked for, or gives the usual one.
func (s *Service) expiry(asked time.Time, usual, longest time.Duration, inWords string) (time.Time, error) {
	const drift = time.Minute // of the caller's clock
	now := s.now().UTC().Truncate(time.Second)
	switch length := asked.Sub(now); {
	case asked.IsZero():
		return now.Add(usual), nil
	case length <= 0 || length > longest+drift:
		return asked, flake.Errorf(flake.ErrInvalid, "the expiry %s is past, or too far away: give one within %s", flake.FormatTime(asked), inWords)
	default:
		return now.Add(min(length, longest)).Truncate(time.Second), nil
	}
}
