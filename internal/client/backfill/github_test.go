package backfill_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const token = "the-github-token"

type repository struct {
	ID       int64  `json:"id"`
	FullName string `json:"full_name,omitempty"`
}

var shop, fork = repository{1, "acme/shop"}, repository{2, "stranger/shop"}

type pull struct {
	Number int `json:"number"`
	Base   struct {
		Ref  string     `json:"ref"`
		Repo repository `json:"repo"`
	} `json:"base"`
}

func pullInto(base repository, number int) []pull {
	p := pull{Number: number}
	p.Base.Repo, p.Base.Ref = base, "main"
	return []pull{p}
}

type run struct {
	ID         int64      `json:"id"`
	Name       string     `json:"name"`
	Attempt    int        `json:"run_attempt"`
	Commit     string     `json:"head_sha"`
	Branch     string     `json:"head_branch"`
	Event      string     `json:"event"`
	Status     string     `json:"status"`
	CreatedAt  time.Time  `json:"created_at"`
	StartedAt  time.Time  `json:"run_started_at"`
	Repository repository `json:"repository"`
	Head       repository `json:"head_repository"`
	Pulls      []pull     `json:"pull_requests"`
	artifacts  []*artifact
}

type artifact struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	Bytes     int64     `json:"size_in_bytes"`
	Expired   bool      `json:"expired"`
	CreatedAt time.Time `json:"created_at"`

	attempt int
	content []byte
	// gone means that it has expired since it was listed, and cutOff counts the downloads that will break off.
	gone   bool
	cutOff int
}

// attemptsApart is the time between the starts of a run's attempts.
const attemptsApart = 10 * time.Minute

// gitHub follows the documented behaviour of the Actions API, and of the storage that it redirects to.
type gitHub struct {
	*httptest.Server
	mu        sync.Mutex
	runs      []*run // newest first
	artifacts []*artifact
	requests  []string
	// interfere may answer in GitHub's place.
	interfere func(http.ResponseWriter, *http.Request) bool
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func newGitHub(t *testing.T) *gitHub {
	g, mux := new(gitHub), http.NewServeMux()
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		if r.Header.Get("Authorization") != "" {
			t.Error("storage was sent the token")
		}
		a := g.artifacts[number(r.FormValue("signed"))-1]
		w.Header().Set("Content-Length", strconv.Itoa(len(a.content)))
		if a.cutOff--; a.cutOff >= 0 {
			_, _ = w.Write(a.content[:len(a.content)/2])
		} else {
			_, _ = w.Write(a.content)
		}
	}))
	t.Cleanup(storage.Close)
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.requests = append(g.requests, r.URL.Path)
		if r.Header.Get("Authorization") != "Bearer "+token {
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		} else if g.interfere == nil || !g.interfere(w, r) {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(g.Close)

	runOf := func(r *http.Request) run {
		return *g.runs[slices.IndexFunc(g.runs, func(run *run) bool { return run.ID == int64(number(r.PathValue("id"))) })]
	}
	mux.HandleFunc("GET /repos/acme/shop", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"id":1,"default_branch":"main"}`) })
	mux.HandleFunc("GET /repos/acme/shop/actions/runs", func(w http.ResponseWriter, r *http.Request) {
		first, last, _ := strings.Cut(r.FormValue("created"), "..")
		from, to := must(time.Parse(time.RFC3339, first)), must(time.Parse(time.RFC3339, last))
		runs := slices.DeleteFunc(slices.Clone(g.runs), func(run *run) bool { return run.CreatedAt.Before(from) || run.CreatedAt.After(to) })
		writePage(w, r, "workflow_runs", len(runs), runs[:min(len(runs), 1000)])
	})
	mux.HandleFunc("GET /repos/acme/shop/actions/runs/{id}/attempts/{n}", func(w http.ResponseWriter, r *http.Request) {
		run := runOf(r)
		run.Attempt = number(r.PathValue("n"))
		run.StartedAt = run.CreatedAt.Add(time.Duration(run.Attempt-1) * attemptsApart)
		_ = json.NewEncoder(w).Encode(run)
	})
	mux.HandleFunc("GET /repos/acme/shop/actions/runs/{id}/artifacts", func(w http.ResponseWriter, r *http.Request) {
		artifacts := runOf(r).artifacts
		writePage(w, r, "artifacts", len(artifacts), artifacts)
	})
	mux.HandleFunc("GET /repos/acme/shop/actions/artifacts/{id}/zip", func(w http.ResponseWriter, r *http.Request) {
		if a := g.artifacts[number(r.PathValue("id"))-1]; a.Expired || a.gone {
			refuse(w, http.StatusGone, "Artifact has expired")
		} else {
			http.Redirect(w, r, storage.URL+"/blob?signed="+r.PathValue("id"), http.StatusFound)
		}
	})
	return g
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"message":%q}`, message)
}

func writePage[T any](w http.ResponseWriter, r *http.Request, key string, total int, all []T) {
	size, page := min(cmp.Or(number(r.FormValue("per_page")), 30), 100), cmp.Or(number(r.FormValue("page")), 1)
	if page*size < len(all) {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, strings.Replace(r.URL.Path, "/repos/acme/shop", "/repositories/1", 1), query.Encode()))
	}
	fmt.Fprintf(w, `{"total_count":%d,%q:%s}`, total, key, must(json.Marshal(all[min(len(all), (page-1)*size):min(len(all), page*size)])))
}

var epoch = time.Now().AddDate(0, 0, -80).Truncate(time.Hour)

// add adds a run an hour after the last. Unless it says otherwise, it is a finished push to main.
func (g *gitHub) add(r run, artifacts ...*artifact) *run {
	n := len(g.runs) + 1
	r.ID, r.Name, r.CreatedAt, r.Repository = 9_000_000_000+int64(n), "CI", epoch.Add(time.Duration(n)*time.Hour), shop
	r.Attempt, r.Commit, r.Head = 1, cmp.Or(r.Commit, fmt.Sprintf("abcdef%034d", n)), cmp.Or(r.Head, shop)
	r.Branch, r.Event, r.Status = cmp.Or(r.Branch, "main"), cmp.Or(r.Event, "push"), cmp.Or(r.Status, "completed")
	g.runs = slices.Insert(g.runs, 0, &r)
	g.attach(&r, artifacts...)
	return &r
}

func (g *gitHub) attach(r *run, artifacts ...*artifact) {
	for _, a := range artifacts {
		g.artifacts, r.artifacts, r.Attempt = append(g.artifacts, a), append(r.artifacts, a), max(r.Attempt, a.attempt)
		a.ID, a.Bytes = int64(len(g.artifacts)), cmp.Or(a.Bytes, int64(len(a.content)))
		a.CreatedAt = r.CreatedAt.Add(time.Duration(max(a.attempt-1, 0))*attemptsApart + time.Minute)
	}
}

// asked counts the requests whose paths end in some way.
func (g *gitHub) asked(suffix string) (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, path := range g.requests {
		if strings.HasSuffix(path, suffix) {
			n++
		}
	}
	return n
}

const (
	green = `<testsuite name="cart"><testcase name="adds"/></testsuite>`
	red   = `<testsuite name="cart"><testcase name="adds"><failure message="timeout"/></testcase></testsuite>`
)

func zipped(name, content string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	must(must(archive.Create(name)).Write([]byte(content)))
	must(0, archive.Close())
	return out.Bytes()
}

func report(name string, attempt int, xml string) *artifact {
	return &artifact{Name: name, attempt: attempt, content: zipped("out/junit.xml", xml)}
}
