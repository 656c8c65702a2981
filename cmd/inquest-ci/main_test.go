package main

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/testenv"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"inquest-ci": main}) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestItIsSmallAndStaticWithNoDatabaseOrTemporal(t *testing.T) {
	program, path := testenv.Program(t, "go", "Go"), filepath.Join(t.TempDir(), "inquest-ci")
	asReleased := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=amd64")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return string(out)
	}
	asReleased("build", "-buildvcs=false", "-trimpath", "-ldflags=-s", "-o", path, ".")

	if size := must(os.Stat(path)).Size(); size >= 15_000_000 {
		t.Errorf("it has %d bytes", size)
	}
	file := must(elf.Open(path))
	defer file.Close()
	if libraries := must(file.ImportedLibraries()); len(libraries) > 0 || file.Section(".interp") != nil {
		t.Errorf("it is linked dynamically, to %q", libraries)
	}
	linked := asReleased("list", "-buildvcs=false", "-deps", ".") + must(buildinfo.ReadFile(path)).String()
	if heavy := regexp.MustCompile(`(?m)^.*(temporal|sqlite|pgx|mongo|database/sql$|internal/store).*$`).FindAllString(linked, -1); heavy != nil {
		t.Errorf("it links %q", heavy)
	}
}

// job is a CI job's folder, with a real server behind a network of the test's making.
type job struct {
	*testing.T
	dir string
	env []string
	// api reaches the server directly.
	api *client.Client
}

func newJob(t *testing.T, network func(server http.Handler) http.Handler) job {
	db := must(store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "inquest.db")))
	t.Cleanup(func() { _ = db.Close() })
	server := api.Handler(service.New(db, time.Now, nil), must(auth.New(db, time.Now, auth.Config{})), api.Config{Log: slog.New(slog.DiscardHandler)})
	direct, front := httptest.NewServer(server), httptest.NewServer(network(server))
	t.Cleanup(direct.Close)
	t.Cleanup(front.Close)
	return job{t, t.TempDir(), []string{"INQUEST_SERVER=" + front.URL}, must(client.Remote(direct.URL, client.Credential{}, flake.DefaultProject))}
}

func reliable(server http.Handler) http.Handler { return server }

func (j job) write(name, text string) {
	must(0, os.WriteFile(filepath.Join(j.dir, name), []byte(text), 0o600))
}

// shell runs a script that must end with an exit code, and returns its standard output and error.
func (j job) shell(want int, script string) (stdout, stderr string) {
	j.Helper()
	var out, log bytes.Buffer
	cmd := exec.CommandContext(j.Context(), testenv.Program(j, "bash", "bash"), "-c", script)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.dir, append([]string{"PATH=" + os.Getenv("PATH")}, j.env...), &out, &log
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != want {
		j.Fatalf("%s: got %v, want exit code %d\n%s%s", script, err, want, &out, &log)
	}
	return out.String(), log.String()
}

func TestWithNoServerItSaysSoBeforeTheTestsRun(t *testing.T) {
	j := job{T: t, dir: t.TempDir()}
	if out, log := j.shell(2, "inquest-ci gate r.xml -- echo ran"); out != "" || !strings.Contains(log, "set INQUEST_SERVER") {
		t.Errorf("got %q and %q", out, log)
	}
}
