package github_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/inquest-ci/inquest/internal/provider/github"
)

// renamed is a GitHub on which me/shop has become us/store. Its issue 2 has been transferred, and 3 deleted.
func renamed(t *testing.T, status int, written chan<- string) github.Desk {
	desk, err := newClient(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer a token" {
			t.Errorf("%s came without the token", r.URL)
		}
		if rest, old := strings.CutPrefix(r.URL.Path, "/repos/me/shop"); old {
			http.Redirect(w, r, "/repositories/7"+rest, status)
			return
		}
		switch r.Method + " " + r.URL.Path {
		case "GET /repositories/7":
			fmt.Fprint(w, `{"full_name":"us/store","url":"/repos/us/store"}`)
		case "GET /repositories/7/issues/1":
			fmt.Fprint(w, `{"number":1,"state":"open","repository_url":"/repos/us/store"}`)
		case "GET /repositories/7/issues/2":
			http.Redirect(w, r, "/repos/us/other/issues/2", http.StatusMovedPermanently)
		case "GET /repos/us/other/issues/2":
			fmt.Fprint(w, `{"number":2,"state":"open","repository_url":"/repos/us/other"}`)
		case "GET /repositories/7/issues/3":
			w.WriteHeader(http.StatusGone)
		case "PATCH /repositories/7/issues/1":
			body, _ := io.ReadAll(r.Body)
			written <- string(body)
		}
	}).Desk(t.Context(), "me/shop")
	if err != nil {
		t.Fatal(err)
	}
	return desk
}

func TestAWriteFollowsARenamedRepository(t *testing.T) {
	for _, status := range []int{http.StatusMovedPermanently, http.StatusTemporaryRedirect} {
		written := make(chan string, 1)
		err := renamed(t, status, written).Rewrite(t.Context(), 1, github.Draft{Title: "a title"}, "")
		if err != nil || len(written) == 0 || !strings.Contains(<-written, "a title") {
			t.Errorf("after a %d, the write did not arrive whole: %v", status, err)
		}
	}
}

func TestARenamedRepositoryHasItsPresentName(t *testing.T) {
	if r, err := renamed(t, http.StatusMovedPermanently, nil).Repository(t.Context(), "me/shop"); err != nil || r.String() != "us/store" {
		t.Errorf("got %s and %v", r, err)
	}
}

func TestOnlyAnIssueThatLeftItsRepositoryIsAbandoned(t *testing.T) {
	desk := renamed(t, http.StatusMovedPermanently, nil)
	for number, abandoned := range map[int]bool{1: false, 2: true, 3: true} {
		if issue, err := desk.Issue(t.Context(), number); err != nil || issue.Abandoned != abandoned {
			t.Errorf("issue %d: got %+v and %v", number, issue, err)
		}
	}
}

func TestAMoveIsNotFollowedElsewhereOrForEver(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another server got %s", r.URL) }))
	defer elsewhere.Close()
	for location, want := range map[string]int32{elsewhere.URL: 1, "https://SELF/secure": 1, "/again": 4} {
		var calls atomic.Int32
		_, err := newClient(t, func(w http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			http.Redirect(w, r, strings.Replace(location, "SELF", r.Host, 1), http.StatusMovedPermanently)
		}).Repository(t.Context(), "me/shop")
		if err == nil || !strings.Contains(err.Error(), "301") || calls.Load() != want {
			t.Errorf("sent to %s: got %v after %d calls", location, err, calls.Load())
		}
	}
}
