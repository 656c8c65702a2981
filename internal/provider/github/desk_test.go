package github_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/owners"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/github"
)

func newClient(t *testing.T, handler http.HandlerFunc) *github.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := github.New(provider.Settings{Key: "a token", URL: server.URL}, "")
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestARateLimitIsNotTakenForAnAppsToken(t *testing.T) {
	for message, limited := range map[string]bool{"Resource not accessible by integration": false, "You have exceeded a secondary rate limit": true} {
		client := newClient(t, func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"message":"`+message+`"}`, http.StatusForbidden)
		})
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second) // too soon to wait it out
		_, err := client.Desk(ctx, "me/shop")
		cancel()
		if failure, _ := errors.AsType[*provider.Error](err); (err != nil) != limited || limited && failure.Wait != time.Minute {
			t.Errorf("%q gave %v", message, err)
		}
	}
}

func TestATestWithNoKnownFileGoesToTheOwnersOfEverything(t *testing.T) {
	ownership, err := newClient(t, func(w http.ResponseWriter, _ *http.Request) { // it does for the tree and the file
		fmt.Fprint(w, `{"tree":[{"path":"CODEOWNERS","type":"blob"}],"content":"* @lead\n*.go @go\n/web/ @web"}`)
	}).Ownership(t.Context(), "me/shop")
	if got := owners.Read(ownership).Of(flake.Finding{}); err != nil || fmt.Sprint(got) != "[@lead]" {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestASecondaryLimitIsWaitedForLongerEachTimeAndThenGivenUp(t *testing.T) {
	client := newClient(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message":"You have exceeded a secondary rate limit"}`, http.StatusForbidden)
	})
	var waits []time.Duration
	_, err := client.Actions(t.Context(), "me/shop", func(_ context.Context, wait time.Duration) error {
		if waits = append(waits, wait); len(waits) > 20 {
			return errors.New("it never gave up")
		}
		return nil
	})
	if !errors.Is(err, github.ErrSecondaryLimit) || fmt.Sprint(waits) != "[1m0s 2m0s 4m0s 8m0s 16m0s 32m0s]" {
		t.Errorf("got %v after waiting %v", err, waits)
	}
}
