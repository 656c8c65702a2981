package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// SessionLength is how long a person stays signed in.
const SessionLength = 12 * time.Hour

// SignIn is one that a browser has begun. Only that browser holds it.
type SignIn struct {
	Provider string
	// Verifier is PKCE's secret. The state and the nonce are derived from it.
	Verifier string
}

func (in SignIn) derive(purpose string) string {
	return fmt.Sprintf("%x", digestOf(purpose+in.Provider+in.Verifier))
}

func identity(issuer, subject string) string { return issuer + " " + subject }

// person is someone whom a provider has vouched for.
type person struct {
	identity string
	// names are those that an admin may have given their membership.
	names []string
	// unverified means that the provider gave an address and did not vouch for it.
	unverified bool
}

// Secure reports whether users reach the server by HTTPS.
func (s *Service) Secure() bool { return strings.HasPrefix(s.config.PublicURL, "https:") }

// IsOwn reports whether an Origin header names the address at which users reach the server.
func (s *Service) IsOwn(origin string) bool {
	return origin != "" && origin == access.OriginOf(s.config.PublicURL)
}

// SignIns lists the providers with which people can sign in.
func (s *Service) SignIns() (providers []string) {
	if s.config.GitHub.ID != "" {
		providers = append(providers, "github")
	}
	if s.oidc != nil {
		providers = append(providers, "oidc")
	}
	return providers
}

func (s *Service) gitHubURL() string { return cmp.Or(s.config.GitHubURL, "https://github.com") }

func (s *Service) oauth(ctx context.Context, provider string) (*oauth2.Config, error) {
	c := &oauth2.Config{RedirectURL: s.config.PublicURL + "/auth/" + provider + "/callback"}
	switch {
	case provider == "github" && s.config.GitHub.ID != "":
		c.ClientID, c.ClientSecret = s.config.GitHub.ID, s.config.GitHub.Secret
		c.Endpoint = oauth2.Endpoint{AuthURL: s.gitHubURL() + "/login/oauth/authorize", TokenURL: s.gitHubURL() + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams}
	case provider == "oidc" && s.oidc != nil:
		discovered, _, err := s.oidc.load(ctx, "")
		if err != nil {
			return nil, err
		}
		c.ClientID, c.ClientSecret, c.Endpoint, c.Scopes = s.config.OIDC.ID, s.config.OIDC.Secret, discovered.Endpoint(), []string{oidc.ScopeOpenID, "email"}
	default:
		return nil, flake.Errorf(flake.ErrNotFound, "this server has no sign-in with %.40q: its operator sets INQUEST_GITHUB_CLIENT_ID for github, or INQUEST_OIDC_ISSUER for oidc", provider)
	}
	return c, nil
}

// BeginSignIn returns where to send a browser, and what it is to bring back.
func (s *Service) BeginSignIn(ctx context.Context, provider string) (url string, in SignIn, err error) {
	c, err := s.oauth(ctx, provider)
	if err != nil {
		return "", in, err
	}
	in = SignIn{Provider: provider, Verifier: oauth2.GenerateVerifier()}
	return c.AuthCodeURL(in.derive("state"), oauth2.S256ChallengeOption(in.Verifier), oidc.Nonce(in.derive("nonce"))), in, nil
}

// FinishSignIn trades a provider's code for the secret of a session.
func (s *Service) FinishSignIn(ctx context.Context, in SignIn, state, code string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*issuerTimeout)
	defer cancel()
	c, err := s.oauth(ctx, in.Provider)
	if err != nil {
		return "", err
	}
	again := "start again at /auth/" + in.Provider + "/login"
	if in.Verifier == "" || state != in.derive("state") {
		return "", flake.Errorf(flake.ErrUnknownCaller, "this browser did not begin this sign-in, or took over ten minutes: %s", again)
	} else if code == "" {
		return "", flake.Errorf(flake.ErrUnknownCaller, "the provider refused the sign-in, or it was cancelled there: %s", again)
	}
	token, err := c.Exchange(ctx, code, oauth2.VerifierOption(in.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode != "" {
		return "", flake.Errorf(flake.ErrUnknownCaller, "the provider refused the sign-in, with %.60q: %s, and if that fails have the operator check the client's secret", refusal.ErrorCode, again)
	} else if err != nil {
		return "", flake.Errorf(flake.ErrUnavailable, "the provider gave no usable answer: %s", again)
	}

	var p person
	if in.Provider == "github" {
		p, err = s.gitHubPerson(ctx, c, token)
	} else {
		p, err = s.oidcPerson(ctx, in, token)
	}
	if err != nil {
		return "", err
	}
	secret, digest := newSecret("")
	member, err := s.store.StartSession(ctx, digest, p.identity, p.names, s.now().Add(SessionLength))
	if err == nil && !member {
		err = flake.Errorf(flake.ErrForbidden, "you are no member of any org here: have an admin run `inquest admin members add %s`", quote.Word(p.names[0]))
		if p.unverified {
			err = fmt.Errorf("%w; your address does not count, as the provider has not verified it (Entra ID needs the optional claim xms_edov for that)", err)
		}
	}
	return secret, err
}

func (s *Service) gitHubPerson(ctx context.Context, c *oauth2.Config, token *oauth2.Token) (person, error) {
	url := "https://api.github.com/user"
	if s.config.GitHubURL != "" {
		url = s.config.GitHubURL + "/api/v3/user"
	}
	var user struct {
		ID    json.Number
		Login string
	}
	if err := getJSON(ctx, c.Client(ctx, token), url, &user); err != nil || user.ID == "" {
		return person{}, flake.Errorf(flake.ErrUnavailable, "GitHub did not say who you are: start again at /auth/github/login")
	}
	return person{identity: identity(s.gitHubURL(), user.ID.String()), names: []string{foldName("github:" + user.Login)}}, nil
}

func (s *Service) oidcPerson(ctx context.Context, in SignIn, token *oauth2.Token) (person, error) {
	var claims struct {
		Subject string `json:"sub"`
		Nonce   string `json:"nonce"`
		Email   string `json:"email"`
		// Some providers write these as strings.
		Verified json.RawMessage `json:"email_verified"`
		// Entra ID sends only this one, which says that the owner of the address's domain has been verified.
		DomainVerified json.RawMessage `json:"xms_edov"`
	}
	signed, _ := token.Extra("id_token").(string)
	if err := s.oidc.verify(ctx, signed, s.config.OIDC.ID, signings, &claims); err != nil {
		return person{}, err
	}
	if claims.Subject == "" || claims.Nonce != in.derive("nonce") {
		return person{}, flake.Errorf(flake.ErrUnknownCaller, "the provider's token is not for this sign-in: start again at /auth/oidc/login")
	}
	p := person{identity: identity(s.oidc.url, claims.Subject), names: []string{oidcPrefix + claims.Subject}}
	verified := claims.Verified
	if verified == nil {
		verified = claims.DomainVerified
	}
	p.unverified = claims.Email != "" && !slices.Contains([]string{"true", "1"}, strings.Trim(string(verified), `"`))
	if email, err := memberName(claims.Email); err == nil && !strings.Contains(email, ":") && !p.unverified {
		p.names = append([]string{email}, p.names...)
	}
	return p, nil
}

// SignOut ends a session, on every server at once.
func (s *Service) SignOut(ctx context.Context, session string) error {
	return s.store.EndSession(ctx, digestOf(session))
}

func (s *Service) bySession(ctx context.Context, c Credentials) (access.Caller, error) {
	grants, err := s.store.SessionGrants(ctx, digestOf(c.Session), s.now())
	if err == nil && len(grants) == 0 {
		err = flake.Errorf(flake.ErrUnknownCaller, "the session has ended: sign in again")
	}
	if err != nil {
		return access.Caller{}, err
	}
	var orgs []string
	for _, grant := range grants {
		orgs = append(orgs, grant.Org)
	}
	grant, err := c.choose(grants)
	return access.Caller{Name: grant.Member, Member: grant.Member, Org: grant.Org, Orgs: slices.Compact(orgs), Scopes: grant.Role.Scopes()}, err
}
