package main

import (
	"encoding/base64"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

func TestWithAuthenticationOnlyOperatorsReachTemporal(t *testing.T) {
	t.Parallel()
	s := newFolder(t).serve(never, "--temporal-ui")
	reaches := func(token string) (server, ui bool) {
		_, err := s.dialTemporal(token).ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{})
		password := "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+token))
		status, _ := s.request(http.MethodGet, s.TemporalUI+"/api/v1/namespaces/default/workflows", "", "Authorization", password)
		return err == nil, status == http.StatusOK
	}
	if server, ui := reaches(""); !server || !ui {
		t.Fatalf("before there is a token: the server %t, the UI %t", server, ui)
	}

	org := result[access.NewOrg](s.folder, s.command("admin", "setup"))
	for token, want := range map[string]bool{"": false, "inq_WRONG": false, org.UploadToken.Secret: false, org.AdminToken.Secret: true} {
		if server, ui := reaches(token); server != want || ui != want {
			t.Errorf("with %.6q: the server %t, the UI %t", token, server, ui)
		}
	}
	list := exec.CommandContext(t.Context(), testenv.Program(t, "temporal", "the temporal CLI"), "schedule", "list", "--address", s.Temporal,
		"--grpc-meta", "authorization=Bearer "+org.AdminToken.Secret)
	if out, err := list.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestWithAuthenticationACommandStillRunsItsOwnTemporal(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	put(filepath.Join(f.dir, "green.xml"), shop("", ""))
	result[flake.Receipt](f, f.command("ingest", "green.xml", "--run", "1"))
	result[access.NewOrg](f, f.command("admin", "setup"))
	if inv := result[investigation.Investigation](f, f.command("investigate", "1")); inv.Status != investigation.StatusCompleted {
		t.Errorf("got %+v", inv)
	}
}
