package auth

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

// issuer checks tokens against the keys that an OIDC issuer publishes. The library's
// own cache is not used: any stranger's token makes it fetch, and it never forgets a key.
type issuer struct {
	url string
	now func() time.Time

	mu               sync.Mutex
	provider         *oidc.Provider
	keys             jose.JSONWebKeySet
	fetched, tried   time.Time
	lastFetchFailure error
}

const (
	// A key that is withdrawn is trusted for keysFresh, or while the issuer is down for keysStale.
	keysFresh, keysStale = time.Hour, 24 * time.Hour
	fetchPause           = 10 * time.Second
	issuerTimeout        = 10 * time.Second
)

func newIssuer(url string, now func() time.Time) *issuer {
	if url == "" {
		return nil
	}
	return &issuer{url: url, now: now}
}

// load returns what the issuer publishes. If that lacks the key with an id, it looks again.
func (i *issuer) load(ctx context.Context, keyID string) (*oidc.Provider, []jose.JSONWebKey, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	now := i.now()
	lacking := func() bool { return keyID != "" && len(i.keys.Key(keyID)) == 0 }
	if (lacking() || now.Sub(i.fetched) > keysFresh) && now.Sub(i.tried) >= fetchPause {
		if i.lastFetchFailure = i.fetch(ctx); i.lastFetchFailure == nil {
			i.fetched = now
		}
		i.tried = i.now()
	}
	if i.lastFetchFailure != nil && (lacking() || now.Sub(i.fetched) > keysStale) {
		return nil, nil, flake.Errorf(flake.ErrUnavailable, "the keys of %s cannot be fetched (%.300s): try again shortly", i.url, i.lastFetchFailure.Error())
	}
	if keyID == "" {
		return i.provider, i.keys.Keys, nil
	}
	return i.provider, i.keys.Key(keyID), nil
}

func (i *issuer) fetch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), issuerTimeout) // others share the outcome
	defer cancel()
	provider, err := oidc.NewProvider(ctx, i.url)
	if err != nil {
		return err
	}
	var discovery struct {
		KeysURL string `json:"jwks_uri"`
	}
	var published struct{ Keys []json.RawMessage }
	if err = provider.Claims(&discovery); err == nil {
		err = getJSON(ctx, http.DefaultClient, discovery.KeysURL, &published)
	}
	if err != nil {
		return err
	}
	i.provider, i.keys = provider, jose.JSONWebKeySet{}
	for _, text := range published.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(text) == nil && key.IsPublic() { // one of an unknown kind spoils no other
			i.keys.Keys = append(i.keys.Keys, key)
		}
	}
	return nil
}

func getJSON(ctx context.Context, client *http.Client, url string, value any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	reply, err := client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, reply.Status)
	}
	return json.NewDecoder(io.LimitReader(reply.Body, 1<<20)).Decode(value)
}

// signings are all that any issuer may use. None takes a shared secret.
var signings = []jose.SignatureAlgorithm{jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.ES256, jose.ES384, jose.EdDSA}

// verify checks a token's signature, issuer, audience and times, and reads its claims.
func (i *issuer) verify(ctx context.Context, token, audience string, allowed []jose.SignatureAlgorithm, claims any) error {
	refuse := func(err error) error {
		return flake.Errorf(flake.ErrUnknownCaller, "the token is refused (%.300s): get a new one from %s, for the audience %s", err.Error(), i.url, audience)
	}
	signed, err := jose.ParseSignedCompact(token, allowed)
	if err != nil {
		return refuse(err)
	}
	header := signed.Signatures[0].Header
	_, keys, err := i.load(ctx, header.KeyID)
	if err != nil {
		return err
	}
	var set oidc.StaticKeySet
	for _, key := range keys {
		set.PublicKeys = append(set.PublicKeys, key.Key)
	}
	verified, err := oidc.NewVerifier(i.url, &set, &oidc.Config{ClientID: audience, SupportedSigningAlgs: []string{header.Algorithm}, Now: i.now}).Verify(ctx, token)
	if err == nil {
		err = verified.Claims(claims)
	}
	if err != nil {
		return refuse(err)
	}
	return nil
}

// byIssuer authenticates a token that an outside issuer has signed.
func (s *Service) byIssuer(ctx context.Context, c Credentials) (access.Caller, error) {
	var unverified struct {
		Issuer string `json:"iss"`
	}
	signed, err := jose.ParseSignedCompact(c.Bearer, signings)
	switch {
	case err != nil || json.Unmarshal(signed.UnsafePayloadWithoutVerification(), &unverified) != nil:
		return access.Caller{}, flake.Errorf(flake.ErrUnknownCaller, "the token is neither Inquest's, which starts with %s, nor a signed JWT: check INQUEST_TOKEN", tokenPrefix)
	case s.actions != nil && unverified.Issuer == s.actions.url:
		return s.byJob(ctx, c)
	case s.auth0 != nil && unverified.Issuer == s.auth0.url:
		return s.byAgent(ctx, c)
	default:
		return access.Caller{}, flake.Errorf(flake.ErrUnknownCaller,
			"this server does not trust the issuer %.200q: for GitHub Actions it needs INQUEST_PUBLIC_URL, with INQUEST_ACTIONS_ISSUER for any but the usual issuer, "+
				"and for agents INQUEST_AUTH0_ISSUER", unverified.Issuer)
	}
}

var onlyRS256 = []jose.SignatureAlgorithm{jose.RS256}
