package sentry_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider/sentry"
)

func TestAnErrorIsItsTemplateAndAPanicItsPlace(t *testing.T) {
	heard := make(chan string, 9)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		heard <- r.URL.Path + string(body)
	}))
	defer server.Close()
	reporter, err := sentry.New(strings.Replace(server.URL, "//", "//key@", 1) + "/42")
	if err != nil {
		t.Fatal(err)
	}
	defer reporter.Close()
	want := func(text string) {
		t.Helper()
		if got := <-heard; !strings.HasPrefix(got, "/api/42/envelope/") || !strings.Contains(got, text) || strings.Contains(got, "planted") {
			t.Errorf("want %s in %s", text, got)
		}
	}

	reporter.Report(flake.Fault{Cause: fmt.Errorf("planted: %w", flake.Errorf(flake.ErrUnavailable, "cannot read %s: %w", "planted", errors.New("planted")))})
	want(`"type":"*errors.errorString","value":"cannot read %s: %w"`)
	func() {
		defer func() { reporter.Report(flake.Fault{Cause: recover(), Panicked: true}) }()
		explode()
	}()
	want(`"function":"explode"`)
}

func explode() { panic("planted") }

func TestABadDSNIsNotEchoed(t *testing.T) {
	if _, err := sentry.New("://planted"); err == nil || strings.Contains(err.Error(), "planted") {
		t.Errorf("got %v", err)
	}
}
