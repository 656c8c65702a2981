package auth_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

type fixture struct {
	*testing.T
	*auth.Service
	now time.Time
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var admin = auth.Trusted("lead", "")

func newFixture(t *testing.T) *fixture {
	db := must(store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "inquest.db")))
	t.Cleanup(func() { _ = db.Close() })
	f := &fixture{T: t, now: time.Now()}
	f.Service = must(auth.New(db, func() time.Time { return f.now }, auth.Config{}))
	return f
}

func (f *fixture) token(req access.TokenRequest, scopes ...access.Scope) access.NewToken {
	req.Name, req.Scopes = "ci", scopes
	return must(f.CreateToken(f.Context(), admin, req))
}

func (f *fixture) want(what string, c auth.Credentials, want error) {
	f.Helper()
	if _, err := f.Authenticate(f.Context(), c); !errors.Is(err, want) {
		f.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func TestATokenIsGoodUntilItExpiresOrIsRevoked(t *testing.T) {
	f := newFixture(t)
	if must(f.Required(t.Context())) {
		t.Error("a credential is needed before there is any")
	}
	brief, lasting := f.token(access.TokenRequest{ExpiresAt: f.now.Add(time.Hour)}, access.ScopeRead), f.token(access.TokenRequest{}, access.ScopeRead)
	if !must(f.Required(t.Context())) {
		t.Error("the first token did not turn authentication on")
	}
	f.want("fresh", auth.Credentials{Bearer: brief.Secret}, nil)
	f.want("altered", auth.Credentials{Bearer: brief.Secret + "x"}, flake.ErrUnknownCaller)
	f.now = f.now.Add(time.Hour)
	f.want("expired", auth.Credentials{Bearer: brief.Secret}, flake.ErrUnknownCaller)
	f.want("lasting", auth.Credentials{Bearer: lasting.Secret}, nil)
	must(0, f.RevokeToken(t.Context(), admin, lasting.ID))
	f.want("revoked", auth.Credentials{Bearer: lasting.Secret}, flake.ErrUnknownCaller)
}

func TestAProjectsTokenSeesNoOther(t *testing.T) {
	f := newFixture(t)
	must(0, f.CreateProject(t.Context(), admin, "shop"))
	secret := f.token(access.TokenRequest{Project: "shop"}, access.ScopeUpload).Secret
	f.want("its own", auth.Credentials{Bearer: secret, Project: "shop"}, nil)
	f.want("another", auth.Credentials{Bearer: secret, Project: flake.DefaultProject}, flake.ErrNotFound)
}

func TestATokenCanDoNoMoreThanItsMakerOrItsMember(t *testing.T) {
	f := newFixture(t)
	reader := access.Caller{Name: "reader", Org: admin.Org, Scopes: access.Scopes{access.ScopeRead}}
	if _, err := f.CreateToken(t.Context(), reader, access.TokenRequest{Name: "more", Scopes: access.Scopes{access.ScopeAdmin}}); !errors.Is(err, flake.ErrForbidden) {
		t.Errorf("a reader's admin token: got %v", err)
	}
	member := must(f.SetMember(t.Context(), admin, access.Member{Name: "github:7", Role: "admin"}))
	secret := f.token(access.TokenRequest{Member: member.Name}, access.ScopeAdmin).Secret
	must(f.SetMember(t.Context(), admin, access.Member{Name: member.Name, Role: "viewer"}))
	if c := must(f.Authenticate(t.Context(), auth.Credentials{Bearer: secret})); c.Scopes.Allow(access.ScopeAdmin) {
		t.Errorf("after its member's demotion it has %s", c.Scopes)
	}
	if err := f.AdmitOperator(t.Context(), secret); err == nil {
		t.Error("it was let in to Temporal")
	}
}
