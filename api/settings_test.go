package api_test

import (
	"net/url"
	"path/filepath"
	"testing"

	"github.com/inquest-ci/inquest/internal/service/auth"
)

func TestAStaleChangeOfAPolicyIsRefused(t *testing.T) {
	s := newServer(t)
	s.as("", "POST ~/uploads?run=1", redReport, 200, "")
	for route, change := range map[string][2]string{
		"~/policy": {`{"never_excuse":["a"]}`, `{"never_excuse":["b"]}`}, "/v1/ai-policy": {`{"daily_searches":1}`, `{"daily_searches":2}`},
	} {
		read := s.do("GET "+route, "", "").Header().Get("ETag")
		s.as("", "PATCH "+route, change[0], 200, "", "If-Match", read)
		s.as("", "PATCH "+route, change[1], 412, "since you read", "If-Match", read)
		s.as("", "GET "+route, "", 200, change[0][1:len(change[0])-1])
	}
}

func TestASettingsPageThatWasOpenedEarlierUndoesNothing(t *testing.T) {
	s := newSite(t, auth.Config{})
	s.as("", "POST ~/uploads?run=1", redReport, 200, "")
	opened := url.QueryEscape(s.do("GET ~/policy", "", "").Header().Get("ETag"))
	s.as("", "PATCH ~/policy", `{"never_excuse":["payments"]}`, 200, "")
	s.browse("POST /p/default/shop/settings", "do=policy&budget=9&never_excuse=&etag="+opened, 412, ">payments</textarea>")

	opened = url.QueryEscape(s.do("GET /v1/ai-policy", "", "").Header().Get("ETag"))
	s.as("", "PATCH /v1/ai-policy", `{"daily_searches":1}`, 200, "")
	s.browse("POST /p/default/shop/settings", "do=ai-policy&searches=5&failure_text=gemini&etag="+opened, 412, "since you read")
}

func TestADefaultBranchWithNoRunNeedsConfirming(t *testing.T) {
	s := newServer(t)
	s.as("", "POST ~/uploads?run=1&branch=main", redReport, 200, "")
	s.as("", "PATCH ~/policy", `{"default_branch":"mian"}`, 400, "no run is on the branch")
	s.as("", "PATCH ~/policy?force=true", `{"default_branch":"next"}`, 200, "next")
	s.as("", "PATCH ~/policy", `{"default_branch":"main"}`, 200, "main")
}

func TestAServerWithNoRoomForUploadsIsNotReady(t *testing.T) {
	s := newServer(t)
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "gone"))
	s.as("", "GET /readyz", "", 503, "temporary folder")
}
