package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

// admission says who may use a route.
type admission struct {
	public bool
	// scopes has those of which a caller needs one. If it is empty, any caller will do.
	scopes access.Scopes
	// jobs lets in a GitHub Actions job. The handler must hold it to its own run.
	jobs bool
}

var (
	public               = admission{public: true}
	anyCaller            = admission{jobs: true}
	readers              = admission{scopes: access.Scopes{access.ScopeRead}}
	uploaders            = admission{scopes: access.Scopes{access.ScopeUpload}}
	ciJobs               = admission{scopes: access.Scopes{access.ScopeUpload}, jobs: true}
	readersAndCI         = admission{scopes: access.Scopes{access.ScopeRead, access.ScopeUpload}, jobs: true}
	investigators        = admission{scopes: access.Scopes{access.ScopeInvestigate}}
	jobsAndInvestigators = admission{scopes: access.Scopes{access.ScopeUpload, access.ScopeInvestigate}, jobs: true}
	admins               = admission{scopes: access.Scopes{access.ScopeAdmin}}
	operators            = admission{scopes: access.Scopes{access.ScopeOperator}}
)

var securitySchemes = map[string]*huma.SecurityScheme{
	"bearer": {
		Type: "http", Scheme: "bearer",
		Description: "Inquest's own token, or a JWT of GitHub Actions or of Auth0. If it is good in several orgs, the header Inquest-Org chooses one. A server without sign-in needs none.",
	},
	"session": {Type: "apiKey", In: "cookie", Name: sessionCookie, Description: "From /auth/{provider}/login."},
}

func (a admission) describe() (alternatives []map[string][]string) {
	if a.public {
		return nil
	}
	for _, scheme := range []string{"bearer", "session"} {
		for _, scope := range a.scopes {
			alternatives = append(alternatives, map[string][]string{scheme: {string(scope)}})
		}
		if len(a.scopes) == 0 {
			alternatives = append(alternatives, map[string][]string{scheme: {}})
		}
	}
	return alternatives
}

func (a admission) check(c access.Caller, inProject bool) error {
	switch {
	case len(a.scopes) > 0 && !slices.ContainsFunc(a.scopes, c.Scopes.Allow):
		return flake.Errorf(flake.ErrForbidden, "this needs the scope %s, and %s has %s: use a credential that has it", a.scopes[0], c.Name, cmp.Or(c.Scopes.String(), "none"))
	case c.Job != nil && !a.jobs:
		return flake.Errorf(flake.ErrForbidden, "a job's own token can only upload and gate its run: set INQUEST_TOKEN")
	case c.Project != "" && !inProject && len(a.scopes) > 0 && a.scopes[0] != access.ScopeRead:
		return flake.Errorf(flake.ErrForbidden, "%s is for project %s alone: use a credential for the whole org", c.Name, c.Project)
	default:
		return nil
	}
}

// caller returns whom the guard let in.
func caller(ctx context.Context) access.Caller { return visitOf(ctx).caller }

// guard runs before anything of a request's body is read.
func (s *server) guard(need admission) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(ctx)
		visit := visitOf(r.Context())
		visit.route = ctx.Operation().Method + " " + ctx.Operation().Path
		err := s.checkOrigin(r)
		if err == nil && !need.public {
			visit.caller, err = s.admit(r, need)
		}
		if err != nil {
			writeProblem(w, s.problem(r.Context(), ctx.Operation(), err))
			return
		}
		visit.project = r.PathValue("project")
		next(huma.WithValue(ctx, visitKey{}, visit))
	}
}

var sameSite = http.NewCrossOriginProtection()

// checkOrigin keeps another site from acting with a browser's cookie. A proxy may have
// replaced the Host, so the public address counts too.
func (s *server) checkOrigin(r *http.Request) error {
	if r.Header.Get("Authorization") == "" && sameSite.Check(r) != nil && !s.auth.IsOwn(r.Header.Get("Origin")) {
		return flake.Errorf(flake.ErrForbidden, "cross-site requests are refused: send a token instead of a cookie")
	}
	return nil
}

func (s *server) admit(r *http.Request, need admission) (access.Caller, error) {
	c, err := s.identify(r)
	if err == nil && !s.local {
		err = s.limits.allow(c)
	}
	if err == nil {
		err = need.check(c, r.PathValue("project") != "")
	}
	if err == nil && c.Agent && r.Method != http.MethodGet {
		err = s.auth.NoteAgent(r.Context(), c, r.Method+" "+r.URL.EscapedPath())
	}
	return c, err
}

func (s *server) identify(r *http.Request) (_ access.Caller, err error) {
	credentials, required := auth.Credentials{Org: r.Header.Get("Inquest-Org"), Project: r.PathValue("project"), AnyOrg: r.URL.Path == whoAmIPath}, false
	if !s.local {
		if required, err = s.auth.Required(r.Context()); err != nil {
			return access.Caller{}, err
		} else if !required {
			err = auth.CheckLoopback(r)
		}
	}
	if !required {
		c := auth.Trusted(cmp.Or(r.Header.Get("Inquest-Actor"), "api"), credentials.Org)
		return c, cmp.Or(err, flake.CheckLabel("caller's name", c.Name), flake.CheckOrg(c.Org))
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "bearer") {
		credentials.Bearer = strings.TrimSpace(token)
	} else if cookie, err := r.Cookie(sessionCookie); err == nil && scheme == "" {
		credentials.Session = cookie.Value
	}
	return s.auth.Authenticate(r.Context(), credentials)
}

// ownRun returns the run that a caller means: a job's own, whatever it says.
func ownRun(ctx context.Context, given string) string {
	if job := caller(ctx).Job; job != nil && !strings.HasPrefix(given, job.Run.ID+flake.CheckoutMark) {
		return job.Run.ID
	}
	return given
}
