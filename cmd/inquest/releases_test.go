//go:build unix

package main

import (
	"archive/zip"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// releaseKey encrypts each release's PostgreSQL. Its data folder is plain.
const releaseKey = "a key that protects only made-up data"

// released is what one release has said of its own data.
type released struct {
	// Replies are by the path of a GET.
	Replies map[string]string
	// Running was stopped half-way, and Token is an admin's.
	Running investigation.InvestigationSummary
	Token   string
}

func eachRelease(t *testing.T, test func(f folder, dir string, r released)) {
	dirs := must(filepath.Glob("testdata/releases/*"))
	if len(dirs) == 0 {
		t.Fatal("no release's data is kept")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			test(newFolder(t), must(filepath.Abs(dir)), recode[released](json.RawMessage(gunzip(filepath.Join(dir, "replies.json.gz")))))
		})
	}
}

func TestEveryReleasesDataFolderOpensWhole(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(f folder, dir string, r released) {
		archive := must(zip.OpenReader(filepath.Join(dir, "data.zip")))
		defer archive.Close()
		must(0, os.CopyFS(f.data(), archive))
		f.wantReplies(r)

		s := f.serve(never)
		if done := s.await(r.Running.WorkflowID); done.ID != r.Running.ID || done.Status != string(investigation.StatusCompleted) {
			f.Errorf("the workflow that was running gave %+v", done)
		}
		if status, reply := s.request(http.MethodGet, s.API+"/v1/tokens", "", "Authorization", "Bearer "+r.Token); status != http.StatusOK {
			f.Errorf("its token got %d %s", status, reply)
		}
	})
}

func TestEveryReleasesBackupIsRestoredWhole(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(f folder, dir string, r released) {
		result[app.Copied](f, f.command("restore", filepath.Join(dir, "backup.zip")))
		f.wantReplies(r)
	})
}

func TestEveryReleasesPostgresOpensWhole(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(f folder, dir string, r released) {
		database := testenv.Postgres(f)
		conn := must(pgx.Connect(f.Context(), database))
		must(conn.Exec(f.Context(), string(gunzip(filepath.Join(dir, "postgres.sql.gz")))))
		must(0, conn.Close(f.Context()))
		f.env = []string{"INQUEST_DATABASE_URL=" + database, "INQUEST_ENCRYPTION_KEY=" + releaseKey}
		result[struct{}](f, f.command("migrate"))
		f.wantReplies(r)
	})
}

// wantReplies lets a reply have gained fields, and demands every value that it had.
func (f folder) wantReplies(r released) {
	get := f.reader()
	for path, was := range r.Replies {
		if lost, _ := valuesOf(get(path)).compare(valuesOf(was).String()); len(lost) > 0 {
			f.Errorf("%s has lost or changed %d values, such as %s", path, len(lost), lost[0])
		}
	}
	put(filepath.Join(f.dir, "red.xml"), tourReport)
	if receipt := result[flake.Receipt](f, f.command(strings.Fields("ingest"+tourUpload)...)); !receipt.Duplicate {
		f.Errorf("an upload that was sent again got %+v", receipt)
	}
	// What is stored from now on must join what was: the error is known only by its stored signature.
	put(filepath.Join(f.dir, "next.xml"), `<testsuite><testcase classname="cart" name="flakes"><failure message="busy"/></testcase>
		<testcase classname="cart" name="breaks"/></testsuite>`)
	answer := result[flake.Answer](f, f.command("gate", "next.xml", "--run", "next", "--project", "other", "--started-at", "2026-01-03T13:00:00Z"))
	if len(answer.Failures) != 1 || answer.Failures[0].Reason != flake.ReasonKnownFlake {
		f.Errorf("a known flake got %+v", answer)
	}
}

// valuesOf returns each value of a JSON text with its path, any other text whole, or each row of a history
// file, in the columns of the first release. An export gives a renamed test its new name.
func valuesOf(reply string) promises {
	values := promises{}
	if eachLeaf([]byte(reply), func(path string, value any) { values.add("%s %q", path, fmt.Sprint(value)) }) == nil {
		return values
	}
	if !strings.HasPrefix(reply, "run,") {
		values.add("text %q", reply)
		return values
	}
	const columns = 14
	seen := map[string]int{}
	for _, cells := range must(csv.NewReader(strings.NewReader(strings.ReplaceAll(reply, ",breaks,", ",mends,"))).ReadAll()) {
		row := fmt.Sprintf("%q", cells[:columns])
		seen[row]++
		values.add("row %s, number %d", row, seen[row])
	}
	return values
}

// reader returns a function that GETs from the folder's data, with no server to change that.
func (f folder) reader() func(path string) string {
	a := must(app.Open(f.Context(), app.Config{DataDir: f.data(), Getenv: func(name string) string {
		for _, variable := range f.env {
			if value, ok := strings.CutPrefix(variable, name+"="); ok {
				return value
			}
		}
		return ""
	}}))
	f.Cleanup(func() { must(0, a.Close(f.Context())) })
	handler := a.Handler()
	return func(path string) string {
		reply := httptest.NewRecorder()
		if handler.ServeHTTP(reply, httptest.NewRequestWithContext(f.Context(), http.MethodGet, path, nil)); reply.Code != http.StatusOK {
			f.Errorf("%s: %d %s", path, reply.Code, reply.Body)
		}
		return reply.Body.String()
	}
}

func gunzip(path string) []byte {
	file := must(os.Open(path))
	defer file.Close()
	return must(io.ReadAll(must(gzip.NewReader(file))))
}
