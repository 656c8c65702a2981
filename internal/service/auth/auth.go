// Package auth says who a caller is and what they may do, and manages the orgs,
// members, tokens, agents and repositories that this rests on.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// Config says which outside issuers are trusted. Its zero value trusts none.
type Config struct {
	// PublicURL is where users reach the API. It is the audience of GitHub Actions' tokens.
	PublicURL string
	// GitHubURL is that of GitHub Enterprise Server, if it is not github.com.
	GitHubURL    string
	GitHub, OIDC App
	OIDCIssuer   string
	// ActionsIssuer, if set, replaces the issuer of GitHub Actions' tokens that GitHubURL implies.
	ActionsIssuer string
	// Auth0Issuer signs agents' tokens for Auth0Audience, which by default is PublicURL.
	Auth0Issuer, Auth0Audience string
}

// App is Inquest as an OAuth client.
type App struct{ ID, Secret string }

// Service keeps nothing that matters outside the store, so any number can share one.
type Service struct {
	store  *store.Store
	now    func() time.Time
	config Config
	// Those that are not configured are nil.
	actions, auth0, oidc *issuer
	required             atomic.Bool
}

// New returns a service. It calls nothing.
func New(db *store.Store, now func() time.Time, c Config) (*Service, error) {
	c.PublicURL, c.GitHubURL = strings.TrimRight(c.PublicURL, "/"), strings.TrimRight(c.GitHubURL, "/")
	if c.Auth0Issuer != "" { // Auth0's ends in a slash, which people leave out
		c.Auth0Issuer, c.Auth0Audience = strings.TrimRight(c.Auth0Issuer, "/")+"/", cmp.Or(c.Auth0Audience, c.PublicURL)
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	s := &Service{store: db, now: now, config: c, auth0: newIssuer(c.Auth0Issuer, now), oidc: newIssuer(c.OIDCIssuer, now)}
	if c.PublicURL != "" {
		s.actions = newIssuer(c.actionsIssuer(), now)
	}
	s.required.Store(c.GitHub.ID != "" || s.oidc != nil || s.auth0 != nil)
	return s, nil
}

func (c Config) actionsIssuer() string {
	switch {
	case c.ActionsIssuer != "":
		return strings.TrimRight(c.ActionsIssuer, "/")
	case c.GitHubURL != "":
		return c.GitHubURL + "/_services/token"
	default:
		return "https://token.actions.githubusercontent.com"
	}
}

func (c Config) check() error {
	for variable, value := range map[string]string{
		"INQUEST_PUBLIC_URL": c.PublicURL, "INQUEST_GITHUB_URL": c.GitHubURL, "INQUEST_OIDC_ISSUER": c.OIDCIssuer, "INQUEST_AUTH0_ISSUER": c.Auth0Issuer,
		"INQUEST_ACTIONS_ISSUER": c.ActionsIssuer,
	} {
		if u, err := url.Parse(value); value != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http") {
			return flake.Errorf(flake.ErrInvalid, "%s is no URL: write it like https://example.com", variable)
		}
	}
	switch {
	case (c.GitHub.ID == "") != (c.GitHub.Secret == ""):
		return flake.Errorf(flake.ErrInvalid, "sign-in with GitHub is half set up: set both INQUEST_GITHUB_CLIENT_ID and INQUEST_GITHUB_CLIENT_SECRET")
	case (c.OIDC.ID == "") != (c.OIDCIssuer == ""):
		return flake.Errorf(flake.ErrInvalid, "sign-in by OIDC is half set up: set INQUEST_OIDC_ISSUER and INQUEST_OIDC_CLIENT_ID, with any INQUEST_OIDC_CLIENT_SECRET")
	case c.PublicURL == "" && (c.GitHub.ID != "" || c.OIDC.ID != "" || c.Auth0Issuer != "" && c.Auth0Audience == ""):
		return flake.Errorf(flake.ErrInvalid, "sign-in needs to know the server's own address: set INQUEST_PUBLIC_URL")
	case c.PublicURL == "" && c.ActionsIssuer != "":
		return flake.Errorf(flake.ErrInvalid, "a job's token is for the server's own address: set INQUEST_PUBLIC_URL beside INQUEST_ACTIONS_ISSUER")
	default:
		return nil
	}
}

// Require makes every caller prove who they are, even before there is any way to.
func (s *Service) Require() { s.required.Store(true) }

// Required reports whether callers must prove who they are: once an issuer is configured,
// or a token has been made. It never goes back.
func (s *Service) Required(ctx context.Context) (bool, error) {
	if s.required.Load() {
		return true, nil
	}
	has, err := s.store.HasTokens(ctx)
	if has {
		s.Require()
	}
	return has, err
}

// Credentials are what a request says of its caller.
type Credentials struct {
	Bearer, Session string
	// Org and Project, if set, choose among the places in which a credential is good.
	Org, Project string
	// AnyOrg takes the first of several orgs, where nothing is done in it.
	AnyOrg bool
}

// Trusted is a caller whom nothing has to prove: one who could open the database anyway.
func Trusted(name, org string) access.Caller {
	return access.Caller{Name: name, Org: cmp.Or(org, flake.DefaultOrg), Scopes: access.AllScopes()}
}

// Authenticate finds the caller. If they name a project that they cannot see, or that
// does not exist, it fails with flake.ErrNotFound.
func (s *Service) Authenticate(ctx context.Context, c Credentials) (caller access.Caller, err error) {
	switch {
	case strings.HasPrefix(c.Bearer, tokenPrefix):
		caller, err = s.byToken(ctx, c)
	case c.Bearer != "":
		caller, err = s.byIssuer(ctx, c)
	case c.Session != "":
		caller, err = s.bySession(ctx, c)
	default:
		err = flake.Errorf(flake.ErrUnknownCaller, "this server needs a credential: set INQUEST_TOKEN, or send `Authorization: Bearer TOKEN`; `inquest admin setup` makes the first")
	}
	if err != nil {
		return access.Caller{}, err
	}
	if caller.Proven = true; c.Project != "" {
		err = s.checkProject(ctx, caller.Org, c.Project)
	}
	return caller, err
}

// AdmitOperator fails unless a token is an operator's, or authentication is off.
func (s *Service) AdmitOperator(ctx context.Context, token string) error {
	required, err := s.Required(ctx)
	if err != nil || !required {
		return err
	}
	if strings.HasPrefix(token, tokenPrefix) {
		caller, err := s.byToken(ctx, Credentials{Bearer: token})
		if err != nil || slices.Contains(caller.Scopes, access.ScopeOperator) {
			return err
		}
	}
	return flake.Errorf(flake.ErrUnknownCaller, "authentication is on, and Temporal shows every org: send an operator's token, as with --grpc-meta 'authorization=Bearer TOKEN'")
}

// choose returns the one grant that a request is for.
func (c Credentials) choose(grants []store.Grant) (store.Grant, error) {
	first := grants[0]
	if grants = slices.DeleteFunc(grants, func(g store.Grant) bool { return c.Org != "" && g.Org != c.Org }); len(grants) == 0 {
		return first, flake.Errorf(flake.ErrNotFound, "there is no org %q that this credential can see: leave out --org, or give %s", c.Org, first.Org)
	}
	first = grants[0]
	grants = slices.DeleteFunc(grants, func(g store.Grant) bool { return c.Project != "" && g.Project != "" && g.Project != c.Project })
	switch {
	case len(grants) == 0:
		return first, flake.Errorf(flake.ErrNotFound, "there is no project %q that this credential can see: give --project %s", c.Project, first.Project)
	case grants[0].Org != grants[len(grants)-1].Org && !c.AnyOrg:
		return first, flake.Errorf(flake.ErrInvalid, "this credential is good in more than one org: choose one with --org, or the header Inquest-Org")
	default:
		return grants[0], nil
	}
}

// newSecret has 130 random bits, so a plain hash of it is safe to store.
func newSecret(prefix string) (secret string, digest []byte) {
	secret = prefix + rand.Text()
	return secret, digestOf(secret)
}

func digestOf(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:12]) }

func (s *Service) act(by access.Caller) audit.Note { return audit.Note{At: s.now(), Actor: by.Name} }

// inOrg runs fn on the caller's org.
func inOrg[T any](ctx context.Context, s *Service, by access.Caller, fn func(store.Org) (T, error)) (result T, err error) {
	org, err := s.store.Org(ctx, by.Org)
	if err != nil {
		return result, err
	}
	return fn(org)
}

// remove is inOrg for removing what a caller names.
func (s *Service) remove(ctx context.Context, by access.Caller, name string, fn func(store.Org, context.Context, string, audit.Note) error) error {
	org, err := s.store.Org(ctx, by.Org)
	if err := cmp.Or(err, flake.CheckLabel("name", name)); err != nil {
		return err
	}
	return fn(org, ctx, name, s.act(by))
}
