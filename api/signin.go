package api

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

const (
	sessionCookie = "inquest_session"
	signInCookie  = "inquest_sign_in"
	whoAmIPath    = "/v1/whoami"
)

func (s *server) signInRoutes() {
	route(s, public, huma.Operation{Method: http.MethodGet, Path: "/auth/{provider}/login", OperationID: "sign-in", Summary: "Send a browser to sign in", DefaultStatus: http.StatusSeeOther}, s.beginSignIn)
	route(s, public, huma.Operation{
		Method: http.MethodGet, Path: "/auth/{provider}/callback", OperationID: "finish-sign-in", Summary: "Take a browser back from its provider, and start its session", DefaultStatus: http.StatusSeeOther,
	}, s.finishSignIn)
	route(s, public, huma.Operation{Method: http.MethodPost, Path: "/auth/logout", OperationID: "sign-out", Summary: "End the browser's session", DefaultStatus: http.StatusSeeOther}, s.signOut)
	route(s, anyCaller, get(whoAmIPath, "whoami", "Say who the caller is, and what they may do"), s.whoAmI)
}

// cookie makes one that lasts a while, or with zero one that ends.
func (s *server) cookie(name, value string, lasts time.Duration) http.Cookie {
	c := http.Cookie{Name: name, Value: value, Path: "/", MaxAge: int(lasts.Seconds()), HttpOnly: true, Secure: s.auth.Secure(), SameSite: http.SameSiteLaxMode}
	if lasts == 0 {
		c.MaxAge = -1
	}
	return c
}

type redirect struct {
	Location string        `header:"Location"`
	Cookies  []http.Cookie `header:"Set-Cookie"`
}

type signInRequest struct {
	Provider string `path:"provider" doc:"github or oidc"`
	Next     string `query:"next" maxLength:"2000" doc:"The path on this server to come back to."`
	Accept   string `header:"Accept" hidden:"true"`
}

func (s *server) beginSignIn(ctx context.Context, in *signInRequest) (*redirect, error) {
	to, begun, err := s.auth.BeginSignIn(ctx, in.Provider)
	if page := s.refusalPage(ctx, in.Accept, err); page != nil {
		return page, nil
	}
	return &redirect{to, []http.Cookie{s.cookie(signInCookie, begun.Verifier+":"+url.QueryEscape(in.Next), 10*time.Minute)}}, err
}

type callbackRequest struct {
	Provider string `path:"provider"`
	Code     string `query:"code"`
	State    string `query:"state"`
	Begun    string `cookie:"inquest_sign_in"`
	Accept   string `header:"Accept" hidden:"true"`
}

func (s *server) finishSignIn(ctx context.Context, in *callbackRequest) (*redirect, error) {
	verifier, next, _ := strings.Cut(in.Begun, ":")
	next, _ = url.QueryUnescape(next) // one that is damaged is empty
	session, err := s.auth.FinishSignIn(ctx, auth.SignIn{Provider: in.Provider, Verifier: verifier}, in.State, in.Code)
	if page := s.refusalPage(ctx, in.Accept, err); page != nil {
		return page, nil
	}
	return &redirect{access.OwnPath(next), []http.Cookie{s.cookie(sessionCookie, session, auth.SessionLength), s.cookie(signInCookie, "", 0)}}, err
}

// refusalPage sends a browser whose sign-in has failed to a page that says why. It is nil for any other caller.
func (s *server) refusalPage(ctx context.Context, accept string, err error) *redirect {
	if err == nil || s.Pages == nil || !strings.Contains(accept, "text/html") {
		return nil
	}
	why := s.problem(ctx, &huma.Operation{OperationID: "sign-in", Method: http.MethodGet, Path: "/auth"}, err).Error()
	return &redirect{"/", []http.Cookie{s.cookie(access.RefusalCookie, url.QueryEscape(why), time.Minute)}}
}

type signOutRequest struct {
	Session string `cookie:"inquest_session"`
}

func (s *server) signOut(ctx context.Context, in *signOutRequest) (*redirect, error) {
	return &redirect{"/", []http.Cookie{s.cookie(sessionCookie, "", 0)}}, s.auth.SignOut(ctx, in.Session)
}

func (s *server) whoAmI(ctx context.Context, _ *struct{}) (*reply[access.Caller], error) {
	return replyWith(caller(ctx), nil)
}
