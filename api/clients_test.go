package api_test

import (
	"log/slog"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/testenv"
)

func TestAJobInstallsTheClientThatTheServerOffers(t *testing.T) {
	testenv.Program(t, "curl", "curl")
	dir, program := t.TempDir(), "#!/bin/sh\necho installed\n"
	for _, name := range []string{"inquest-ci", "inquest-ci-plan9-386", "inquest.db"} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(program), 0o600))
	}
	db := must(store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "inquest.db")))
	defer db.Close()
	authority := must(auth.New(db, time.Now, auth.Config{}))
	authority.Require()
	front := httptest.NewServer(api.Handler(service.New(db, time.Now, nil), authority, api.Config{Log: slog.New(slog.DiscardHandler), Clients: dir}))
	defer front.Close()
	shell := func(script string) string {
		cmd := exec.Command(testenv.Program(t, "sh", "a shell"), "-c", script)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "INQUEST_SERVER=" + front.URL}
		out, _ := cmd.CombinedOutput() // it says what went wrong
		return string(out)
	}

	const install = `curl -fsS "$INQUEST_SERVER/v1/clients/install.sh" | sh; ~/.local/bin/inquest-ci`
	if got := shell(install); got != "installed\n" {
		t.Errorf("got %s", got)
	}
	if got := shell(`curl -s "$INQUEST_SERVER/v1/clients/inquest.db"`); !strings.Contains(got, "404") {
		t.Errorf("another file of the folder was given: %s", got)
	}
	must(0, os.WriteFile(filepath.Join(dir, "inquest-ci"), []byte(program+"echo altered\n"), 0o600))
	if got := shell(install); !strings.Contains(got, "does not match") || strings.Contains(got, "altered") {
		t.Errorf("with another checksum, got %s", got)
	}
}
