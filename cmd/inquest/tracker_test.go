package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"
)

// post is an issue or a comment.
type post struct {
	ID          int        `json:"id"`
	Number      int        `json:"number"`
	URL         string     `json:"html_url"`
	Title       string     `json:"title"`
	Body        string     `json:"body"`
	State       string     `json:"state"`
	ClosedAt    *time.Time `json:"closed_at"`
	User        account    `json:"user"`
	assignees   []string
	timesEdited int
}

type account struct {
	Login string `json:"login"`
}

// tracker gives the repository me/shop issues, CODEOWNERS, and a pull request 7 whose head is c2.
// Lists have one item to a page, and the answer to the first of each kind of creation is lost.
type tracker struct {
	*gitHub
	issues, comments []post
}

func newTracker(t *testing.T, checkout folder) *tracker {
	k := &tracker{gitHub: newGitHub(t, checkout)}
	answer := func(route, body string) {
		k.mux.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	answer("GET /user", `{"login":"me"}`)
	answer("GET /repos/me/shop/git/trees/HEAD", `{"tree":[{"path":".github/CODEOWNERS","type":"blob"},{"path":"tests/cart.py","type":"blob"},{"path":"test_it.py","type":"blob"}]}`)
	answer("GET /repos/me/shop/contents/.github/CODEOWNERS", fmt.Sprintf(`{"type":"file","encoding":"base64","content":%q}`,
		base64.StdEncoding.EncodeToString([]byte("* @gone\r\n[bad line\r\n/tests/ @bo @me/carts # a note\r\n"))))
	answer("GET /repos/me/shop/pulls/7", `{"state":"open","head":{"sha":"c2"}}`)
	answer("GET /repos/me/shop/pulls/7/files", `[{"filename":"tests/cart.py"}]`)
	k.serve("/repos/me/shop/issues", "/repos/me/shop/issues/{n}", &k.issues)
	k.serve("/repos/me/shop/issues/7/comments", "/repos/me/shop/issues/comments/{n}", &k.comments)
	k.mux.HandleFunc("GET /repos/me/shop/issues/{n}", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(k.issues[must(strconv.Atoi(r.PathValue("n")))-1])
	})
	return k
}

func (k *tracker) serve(list, one string, posts *[]post) {
	lost := false
	k.mux.HandleFunc("GET "+list, func(w http.ResponseWriter, r *http.Request) {
		page := must(strconv.Atoi(r.FormValue("page")))
		if page < len(*posts) {
			w.Header().Set("Link", fmt.Sprintf(`<%s/repositories/1/issues?page=%d>; rel="next"`, k.URL, page+1))
		}
		_ = json.NewEncoder(w).Encode((*posts)[min(page-1, len(*posts)):min(page, len(*posts))])
	})
	k.mux.HandleFunc("POST "+list, func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Title, Body string
			Assignees   []string
		}
		if must(0, json.NewDecoder(r.Body).Decode(&asked)); slices.ContainsFunc(asked.Assignees, func(login string) bool { return login != "bo" }) {
			http.Error(w, `{"message":"Validation Failed"}`, http.StatusUnprocessableEntity)
			return
		}
		n := len(*posts) + 1
		*posts = append(*posts, post{ID: n, Number: n, URL: fmt.Sprint("https://github.example", list, "/", n), Title: asked.Title, Body: asked.Body, State: "open", User: account{"me"}, assignees: asked.Assignees})
		if !lost {
			lost = true
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		_ = json.NewEncoder(w).Encode((*posts)[n-1])
	})
	k.mux.HandleFunc("PATCH "+one, func(w http.ResponseWriter, r *http.Request) {
		p := &(*posts)[must(strconv.Atoi(r.PathValue("n")))-1]
		must(0, json.NewDecoder(r.Body).Decode(p))
		if p.timesEdited++; p.State == "closed" {
			p.ClosedAt = new(time.Now())
		}
		_ = json.NewEncoder(w).Encode(p)
	})
}

// look runs fn while no request is being served.
func (k *tracker) look(fn func() bool) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return fn()
}
