package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/inquest-ci/inquest/internal/wire/access"
)

// tokenCookie is for servers that have tokens and no provider to sign in with. The API
// does not read it: only pages do, and they refuse other sites' forms.
const tokenCookie = "inquest_token"

func tokenOf(r *http.Request) string {
	if cookie, err := r.Cookie(tokenCookie); err == nil {
		return cookie.Value
	}
	return ""
}

func keepToken(w http.ResponseWriter, r *http.Request, token string) {
	cookie := &http.Cookie{Name: tokenCookie, Value: token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:")}
	if token == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}

type landingPage struct {
	SignIns []string
	Next    string
}

func (v *visit) landing(next string) {
	if tokenOf(v.r) != "" { // it has ended, and would hide a session
		keepToken(v.w, v.r, "")
	}
	if refusal, err := v.r.Cookie(access.RefusalCookie); err == nil && v.Problem == "" {
		v.Problem, _ = url.QueryUnescape(refusal.Value) // one that is damaged says nothing
		http.SetCookie(v.w, &http.Cookie{Name: refusal.Name, Path: "/", MaxAge: -1})
	}
	if v.Caller, v.Project, v.Done = (access.Caller{}), "", ""; next == "/" && v.Problem == "" {
		v.status = http.StatusOK
	}
	_ = v.show(sheet{Title: "Sign in"}, "landing", landingPage{v.SignIns, next})
}

func (s *site) signIn(w http.ResponseWriter, r *http.Request) {
	v, token, next := s.newVisit(w, r), strings.TrimSpace(r.PostFormValue("token")), access.OwnPath(r.PostFormValue("next"))
	err := v.enter(r.Context(), token)
	switch {
	case token == "" || err != nil && statusOf(err) == http.StatusUnauthorized:
		v.status, v.Problem = http.StatusUnauthorized, "That token is not one of this server's, or it has expired or been revoked: ask an admin for another."
	case err != nil:
		v.status, v.Problem = statusOf(err), err.Error()
	case !v.Caller.Scopes.Allow(access.ScopeRead):
		v.status, v.Problem = http.StatusForbidden, "That token cannot read: use one with the scope read, investigate or admin."
	default:
		keepToken(w, r, token)
		_ = v.redirect(next)
		return
	}
	v.landing(next)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	keepToken(w, r, "")
	http.Redirect(w, r, "/auth/logout", http.StatusTemporaryRedirect)
}
