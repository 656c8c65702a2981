// Package web is the web app: pages that the server renders from the API's own replies.
// It calls the API with the visitor's credentials, so a page can show and do no more
// than the API would for them.
package web

import (
	"embed"
	"log/slog"
	"net/http"

	"github.com/inquest-ci/inquest/internal/wire/access"
)

// Config is what pages need that the API does not say.
type Config struct {
	// SignIns names the providers with which people can sign in.
	SignIns []string
	// PublicURL is where users reach the server, if that is known.
	PublicURL string
	// Histories, if set, is the address in Temporal's UI to which a workflow's id is added.
	Histories string
	// Notice, if set, is shown on every page.
	Notice string
	Log    *slog.Logger
}

//go:embed templates static
var files embed.FS

// contentPolicy lets no text of a test's become code, and nothing load from another host.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; media-src 'self' blob:; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type site struct {
	Config
	api http.Handler
}

// projectPages are by their paths below a project's. Each also takes its own forms.
var projectPages = map[string]page{
	"":                     overview,
	"/runs":                runs,
	"/runs/{id}":           run,
	"/tests":               tests,
	"/tests/{id}":          test,
	"/team":                teamReview,
	"/incidents":           incidents,
	"/investigations":      investigations,
	"/investigations/{id}": showInvestigation,
	"/repairs":             showRepairs,
	"/repairs/{id}":        repair,
	"/quarantine":          quarantine,
	"/reviews":             reviews,
	"/audit":               showAudit,
	"/settings":            showSettings,
}

// Handler serves the pages.
func Handler(api http.Handler, config Config) http.Handler {
	const project = "/p/{org}/{project}"
	s, mux := &site{config, api}, http.NewServeMux()
	for path, p := range projectPages {
		mux.Handle("GET "+project+path, s.serve(p))
		mux.Handle("POST "+project+path, s.serve(withForms(p)))
	}
	mux.Handle("GET "+project+"/captures/{id}", s.serve(capture))
	mux.Handle("POST "+project+"/investigations/{id}/audio", s.serve(audio))
	mux.Handle("GET /{$}", s.serve(home))
	mux.Handle("GET /projects", s.serve(projects))
	mux.Handle("POST /projects", s.serve(withForms(projects)))
	mux.HandleFunc("POST /sign-in", s.signIn)
	mux.HandleFunc("POST /sign-out", signOut)
	mux.HandleFunc("GET /static/{version}/{file}", static)
	mux.Handle("/", s.serve(notFound))

	sameSite := http.NewCrossOriginProtection()
	// A proxy may have replaced the Host. This fails only if there is no public address.
	_ = sameSite.AddTrustedOrigin(access.OriginOf(config.PublicURL))
	guarded := sameSite.Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const largestForm = 1 << 20
		r.Body = http.MaxBytesReader(w, r.Body, largestForm)
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		guarded.ServeHTTP(w, r)
	})
}
