package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// page answers a visit, unless it returns an error.
type page func(context.Context, *visit) error

// visit is one request. Its exported fields and methods are the layout's.
type visit struct {
	*site
	w      http.ResponseWriter
	r      *http.Request
	query  url.Values
	client *client.Client
	status int

	Caller access.Caller
	// Project is empty outside a project's pages.
	Project string
	// Waiting is the first page of the review queue.
	Waiting views.Page[audit.Review]
	// Done or Problem says how a form went. NewToken is one that it made.
	Done, Problem string
	NewToken      *access.NewToken
	// teams is set by the pages that can be narrowed to one.
	teams views.Teams
}

func (s *site) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	return &visit{site: s, w: w, r: r, query: r.URL.Query(), status: http.StatusOK}
}

func (s *site) serve(p page) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := s.newVisit(w, r)
		err := v.enter(r.Context(), tokenOf(r))
		if err == nil {
			err = p(r.Context(), v)
		}
		if err != nil {
			v.fail(err)
		}
	}
}

// enter finds out who the visitor is, and whether they can see the project.
func (v *visit) enter(ctx context.Context, token string) (err error) {
	project := v.r.PathValue("project")
	if v.client, err = client.InProcess(v.asVisitor(token), cmp.Or(project, flake.DefaultProject)); err != nil {
		return err
	}
	v.client.Actor, v.client.Org = "web", v.r.PathValue("org")
	if v.Caller, err = v.client.WhoAmI(ctx); err != nil || project == "" {
		return err
	}
	if v.Waiting, err = v.client.Reviews(ctx, false, "", pageLength); err == nil {
		v.Project, v.Done = project, actions[v.query.Get("done")].done
	}
	return err
}

// asVisitor is the API, called with all by which it would judge the browser.
func (v *visit) asVisitor(token string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		call.Host = v.r.Host
		for _, name := range []string{"Cookie", "Origin", "Sec-Fetch-Site"} {
			call.Header[name] = v.r.Header[name]
		}
		if token != "" {
			call.Header.Set("Authorization", "Bearer "+token)
		} else if sent := v.r.Header.Get("Authorization"); strings.HasPrefix(strings.ToLower(sent), "bearer ") {
			call.Header.Set("Authorization", sent) // any other kind is for a proxy, and would hide a session
		}
		call.Header.Set("User-Agent", "inquest-web/1")
		defer v.survivePanic(w)
		v.api.ServeHTTP(w, call)
	})
}

// survivePanic does for a call to the API what net/http does for a request. The
// call has a goroutine of its own, in which a panic would end the process.
func (v *visit) survivePanic(w http.ResponseWriter) {
	if cause := recover(); cause != nil {
		v.Log.ErrorContext(v.r.Context(), "a page's call to the API panicked", "error", fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		w.WriteHeader(http.StatusInternalServerError)
		_, _ = io.WriteString(w, `{"detail":"the server failed, and its log says why"}`)
		panic(http.ErrAbortHandler) // so that a reply which had begun is not taken for a whole one
	}
}

// statusOf returns the status that an error is answered with.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*client.Refusal](err); ok {
		return refusal.Status
	} else if errors.Is(err, flake.ErrNotFound) {
		return http.StatusNotFound
	} else if errors.Is(err, flake.ErrInvalid) {
		return http.StatusBadRequest
	} else if errors.Is(err, flake.ErrStale) {
		return http.StatusPreconditionFailed
	}
	return http.StatusInternalServerError
}

type problemPage struct {
	Why string
	// Unfiltered, if set, is this page without the choices that may be the cause.
	Unfiltered string
}

func (v *visit) fail(err error) {
	if v.status = statusOf(err); v.status == http.StatusUnauthorized {
		v.landing(v.r.URL.RequestURI())
		return
	}
	v.Done = ""
	_ = v.show(sheet{Title: cmp.Or(http.StatusText(v.status), "Error")}, "problem", problemPage{err.Error(), v.unfiltered()})
}

func notFound(_ context.Context, v *visit) error {
	if path := v.r.URL.EscapedPath(); strings.HasSuffix(path, "/") && v.r.Method == http.MethodGet {
		return v.redirect(access.OwnPath(strings.TrimRight(path, "/")))
	}
	return flake.Errorf(flake.ErrNotFound, "there is no page at this address: check it, or start from the projects")
}

func (v *visit) redirect(path string) error {
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}

// pageLength is the rows of a list that one page has.
const pageLength = 50

func (v *visit) id() string     { return cmp.Or(v.query.Get("id"), v.r.PathValue("id")) }
func (v *visit) cursor() string { return v.query.Get("cursor") }
func (v *visit) view() client.View {
	return client.View{Branch: strings.TrimSpace(v.query.Get("branch"))}
}
