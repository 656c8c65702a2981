package watch

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/client/feed"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func report(test string) string {
	return `<testsuite name="cart"><testcase name="` + test + `"/></testsuite>`
}

// folder is one that is watched, with the log of its watchers.
type folder struct {
	*testing.T
	Config
	commit atomic.Int32

	mu  sync.Mutex
	log strings.Builder
}

func newFolder(t *testing.T) *folder {
	f := &folder{T: t}
	dir := t.TempDir()
	f.Config = Config{Dir: dir, State: filepath.Join(dir, "state"), Settle: time.Millisecond, Log: slog.New(slog.NewTextHandler(f, nil))}
	f.Detect = func(_ context.Context, o flake.Origin) flake.Origin {
		if o.Run.ID == "" {
			o.Run.Commit = fmt.Sprint("c", f.commit.Add(1)) // the checkout keeps moving on
		}
		return o
	}
	return f
}

func (f *folder) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(line)
}

func (f *folder) logged(text string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Count(f.log.String(), text)
}

func (f *folder) put(name, content string) string {
	path := filepath.Join(f.Dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (f *folder) waiting() int {
	entries, _ := os.ReadDir(filepath.Join(f.State, "outbox"))
	return len(entries)
}

// stepper returns a function that scans after some time, by a clock of its own, and demands a size of the outbox.
func (f *folder) stepper() func(after time.Duration, want int) {
	f.Settle = time.Minute
	w, now := &watcher{Config: f.Config, box: must(openOutbox(f.State, f.Log))}, time.Now()
	f.Cleanup(func() { _ = w.box.sent.Close() })
	return func(after time.Duration, want int) {
		f.Helper()
		now = now.Add(after)
		if w.scan(f.Context(), now); f.waiting() != want {
			f.Fatalf("%d reports wait, want %d\n%s", f.waiting(), want, &f.log)
		}
	}
}

func TestOnlyAWholeReportThatHasSettledIsTaken(t *testing.T) {
	f := newFolder(t)
	step := f.stepper()
	for _, name := range []string{".r.xml.Xa7", ".hidden/r.xml", "r.xml.tmp", "r.xml.part", "node_modules/r.xml"} {
		f.put(name, report(name))
	}
	f.put("pom.xml", "<project/>")
	f.put("a/r.xml", report("adds")[:40])
	step(0, 0)
	step(time.Hour, 0)
	step(time.Hour, 0)
	if f.logged("read again when it changes") != 1 || f.logged("\n") != 1 {
		t.Errorf("logged %s", &f.log)
	}

	path := f.put("a/r.xml", report("adds"))
	step(time.Hour, 0)
	step(59*time.Second, 0)
	step(time.Second, 1)

	must(0, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
	f.put("moved.xml", report("adds"))
	step(0, 1)
	step(time.Hour, 1)
}

func TestAStreamThatHasPausedIsNotTaken(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells whether a file is open for writing")
	}
	f := newFolder(t)
	step := f.stepper()
	stream := must(os.Create(filepath.Join(f.Dir, "go.json")))
	fmt.Fprintln(stream, `{"Action":"run","Package":"a","Test":"TestA"}`+"\n"+`{"Action":"pass","Package":"a","Test":"TestA"}`+"\n"+`{"Action":"pass","Package":"a"}`)
	step(0, 0)
	step(time.Hour, 0) // the next package is slow to build
	must(0, stream.Close())
	step(time.Second, 1)
}

// server is a real one, which can be made to fail.
type server struct {
	*client.Client
	down, losesReplies atomic.Bool
}

func (f *folder) server() *server {
	db := must(store.OpenSQLite(f.Context(), filepath.Join(f.TempDir(), "inquest.db")))
	handler := api.LocalHandler(service.New(db, time.Now, nil), must(auth.New(db, time.Now, auth.Config{})))
	s := new(server)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case s.down.Load():
			panic(http.ErrAbortHandler)
		case r.URL.Query().Get("env") == "cursed":
			w.WriteHeader(http.StatusInternalServerError)
			return
		case s.losesReplies.Load() && r.Method == http.MethodPost:
			handler.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	f.Cleanup(func() { front.Close(); _ = db.Close() })
	s.Client = must(client.Remote(front.URL, client.Credential{}, "shop"))
	return s
}

func (s *server) runs(ctx context.Context) []views.ListedRun {
	page, _ := s.Runs(ctx, views.RunQuery{}, "", 100) // there is no project at first
	return page.Items
}

// start returns what stops the watcher.
func (f *folder) start(s *server) func() {
	ctx, cancel := context.WithCancel(f.Context())
	ended, before := make(chan error, 1), f.logged("watching")
	go func() { ended <- Run(ctx, f.Config, s.Client) }()
	f.waitFor("the start", func() bool { return f.logged("watching") > before })
	return func() { cancel(); must(0, <-ended) }
}

func (f *folder) waitFor(what string, condition func() bool) {
	f.Helper()
	for ticks, deadline := time.Tick(5*time.Millisecond), time.After(time.Minute); !condition(); {
		select {
		case <-ticks:
		case <-deadline:
			f.mu.Lock()
			defer f.mu.Unlock()
			f.Fatalf("gave up waiting for %s\n%s", what, &f.log)
		}
	}
}

func TestNothingIsLostOrRepeatedThroughOutagesAndRestarts(t *testing.T) {
	f := newFolder(t)
	s := f.server()
	s.down.Store(true)
	stop := f.start(s)
	for i, test := range []string{"first", "second"} {
		f.put("r.xml", report(test))
		f.waitFor("the outbox", func() bool { return f.waiting() == i+1 })
	}
	if err := Run(t.Context(), f.Config, s.Client); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("a second watcher got %v", err)
	}
	stop()

	must(0, os.Chtimes(f.put("meanwhile.xml", report("third")), time.Time{}, time.Now().Add(-time.Hour)))
	s.losesReplies.Store(true)
	s.down.Store(false)
	stop = f.start(s)
	f.waitFor("an upload whose reply is lost", func() bool { return len(s.runs(t.Context())) > 0 })
	stop()

	s.losesReplies.Store(false)
	stop = f.start(s)
	f.waitFor("the backlog", func() bool { return f.logged("msg=stored") == 3 })
	stop()

	stop = f.start(s)
	f.put("z.xml", report("fourth"))
	f.waitFor("a new report", func() bool { return f.logged("file=z.xml") == 1 })
	stop()
	runs := s.runs(t.Context())
	if len(runs) != 4 || f.logged("msg=stored") != 4 || f.waiting() != 0 {
		t.Fatalf("got %+v\n%s", runs, &f.log)
	}
	if oldest := runs[3]; oldest.Commit != "" || time.Since(oldest.StartedAt) < time.Hour || runs[0].Commit == "" {
		t.Errorf("a report that was found at the start has its own time and no commit, and a new one has one: got %+v", runs)
	}
}

func TestALayoutLabelsReportsAndARefusalHoldsUpNoOther(t *testing.T) {
	f := newFolder(t)
	f.Layout = new(must(feed.ParseLayout("{run}/{commit}/{env}.xml", feed.AllFields)))
	for _, name := range []string{"7/c1/linux.xml", "7/c1/mac.xml", "7/c2/windows.xml", "8/c3/linux.xml", "stray.xml"} {
		f.put(name, report("adds"))
	}
	s := f.server()
	stop := f.start(s)
	f.waitFor("the reports", func() bool {
		return f.logged("msg=stored")+f.logged("was refused") == 4 && f.logged("does not match --layout") == 1
	})
	stop()
	if r := must(s.Run(t.Context(), "8")); r.Commit != "c3" || r.Jobs[0].Env != "linux" || f.waiting() != f.logged("its own id") || f.waiting() == 0 {
		t.Errorf("got %+v\n%s", r, &f.log)
	}
}

func TestAReportThatTheServerFailsOnHoldsUpNoOther(t *testing.T) {
	f := newFolder(t)
	f.Layout = new(must(feed.ParseLayout("{env}.xml", feed.AllFields)))
	s := f.server()
	s.Retrying = func(cause error, _ time.Duration) {
		t.Errorf("the client tries again by itself, outside the log: %v", cause)
	}
	defer f.start(s)()
	f.put("cursed.xml", report("adds"))
	f.waitFor("the first report", func() bool { return f.waiting() == 1 })
	f.put("linux.xml", report("adds"))
	f.waitFor("the second", func() bool { return f.logged("file=linux.xml") == 1 && f.waiting() == 1 })
}
