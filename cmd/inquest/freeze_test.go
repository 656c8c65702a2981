//go:build unix

package main

import (
	"archive/zip"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

var freeze = flag.String("freeze", "", "keep what this version stores in testdata/releases, under this `name`")

// TestFreeze makes the data that every later version must open. It replaces none.
func TestFreeze(t *testing.T) {
	if *freeze == "" {
		t.Skip("only make freeze runs it")
	}
	pgDump, database := testenv.Program(t, "pg_dump", "PostgreSQL"), testenv.Postgres(t)
	dir := must(filepath.Abs(filepath.Join("testdata", "releases", *freeze)))
	must(0, os.Mkdir(dir, 0o700))
	t.Cleanup(func() {
		if t.Failed() { // so that it can be tried again
			must(0, os.RemoveAll(dir))
		}
	})

	tr := takeTour(t)
	tr.do("rulings add " + idOf(tr.do("investigate g1")) + " real --test cart::new --reason deadlock")
	r := released{Running: tr.stopHalfWay(), Token: tr.token}
	f := tr.folder
	for _, table := range []string{"tokens", "bindings", "quarantine"} { // or what is listed would depend on the day
		f.execSQL("inquest.db", `UPDATE `+table+` SET expires_at = unixepoch('2200-01-01') * 1000000 WHERE expires_at IS NOT NULL`)
	}
	zipFiles(filepath.Join(dir, "data.zip"), f.data(), "inquest.db", "temporal.db")
	result[app.Copied](f, f.command("backup", filepath.Join(dir, "backup.zip")))
	r.Replies = f.readAll()
	gzipFile(filepath.Join(dir, "replies.json.gz"), must(json.Marshal(r)))

	f.env = []string{"INQUEST_DATABASE_URL=" + database}
	result[app.Copied](f, f.command("restore", filepath.Join(dir, "backup.zip")))
	f.env = append(f.env, "INQUEST_ENCRYPTION_KEY="+releaseKey)
	result[struct{}](f, f.command("migrate"))
	if empty := emptyTables(t, database); !slices.Equal(empty, []string{"searches", "sessions"}) { // encrypting drops the first, and the second last hours
		t.Errorf("the tour stores nothing in %s", empty)
	}
	dump := must(exec.CommandContext(t.Context(), pgDump, "--inserts", "--no-owner", "--no-privileges", database).Output())
	gzipFile(filepath.Join(dir, "postgres.sql.gz"), regexp.MustCompile(`(?m)^(--|\\).*\n`).ReplaceAll(dump, nil)) // only psql knows \restrict
}

// stopHalfWay stops the server while it has a review waiting, and a job and an investigation running.
func (tr *tour) stopHalfWay() (running investigation.InvestigationSummary) {
	bearer := []string{"Authorization", "Bearer " + tr.token}
	tr.waitFor("a review", func() bool {
		_, reply := tr.request(http.MethodGet, tr.API+"/v1/projects/default/reviews", "", bearer...)
		return len(recode[views.Page[audit.Review]](json.RawMessage(reply)).Items) > 0
	})
	tr.request(http.MethodPost, tr.API+"/v1/projects/default/beginnings", `{"run":"b1","job":{"name":"unit"},"key":"k"}`, bearer...)
	release := tr.stall()
	tr.request(http.MethodPost, tr.API+"/v1/projects/default/investigations", `{"run":"p1"}`, append(bearer, "Idempotency-Key", "once")...)
	tr.waitFor("its evidence", func() bool {
		running = tr.investigations()[0]
		return running.Run == "p1" && len(tr.show(running.ID).Stages) == 1
	})
	must(0, errors.Join(tr.process.Process.Signal(os.Interrupt), tr.process.Wait()))
	release()
	tr.execSQL("temporal.db", `PRAGMA wal_checkpoint(TRUNCATE)`)
	return running
}

// readAll reads all that is stored, and nothing that the rules work out afresh.
func (f folder) readAll() map[string]string {
	get, replies := f.reader(), map[string]string{}
	read := func(format string, args ...any) json.RawMessage {
		path := "/v1/" + fmt.Sprintf(format, args...)
		replies[path] = get(path)
		return json.RawMessage(replies[path])
	}
	for _, list := range []string{"orgs", "members", "tokens", "agents", "audit", "ai-policy"} {
		read("%s", list)
	}
	for _, project := range recode[views.Page[access.Named]](read("projects")).Items {
		for _, part := range []string{"history", "runs?limit=1000", "gate?run=g1", "quarantine", "policy", "destinations", "reviews", "rulings", "repairs", "repositories", "audit"} {
			read("projects/%s/%s", project.Name, part)
		}
		for _, inv := range recode[views.Page[investigation.InvestigationSummary]](read("projects/%s/investigations", project.Name)).Items {
			path := fmt.Sprintf("projects/%s/investigations/%s", project.Name, inv.ID)
			reply := read("%s", path)
			fields := recode[map[string]json.RawMessage](reply)
			delete(fields, "brief") // it is written anew as it is read; the list has the stored one's first line
			replies["/v1/"+path] = string(must(json.Marshal(fields)))
			for _, capture := range recode[investigation.Investigation](reply).Captures {
				if capture.SHA256 != "" {
					read("projects/%s/captures/%s", project.Name, capture.SHA256)
				}
			}
		}
	}
	return replies
}

func emptyTables(t *testing.T, database string) []string {
	conn := must(pgx.Connect(t.Context(), database))
	defer conn.Close(t.Context())
	tables := must(pgx.CollectRows(must(conn.Query(t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`)), pgx.RowTo[string]))
	return slices.DeleteFunc(tables, func(table string) (used bool) {
		must(0, conn.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM `+table+`)`).Scan(&used))
		return used
	})
}

func zipFiles(path, dir string, names ...string) {
	file := must(os.Create(path))
	archive := zip.NewWriter(file)
	for _, name := range names {
		must(must(archive.Create(name)).Write(must(os.ReadFile(filepath.Join(dir, name)))))
	}
	must(0, errors.Join(archive.Close(), file.Close()))
}

func gzipFile(path string, content []byte) {
	file := must(os.Create(path))
	packed := gzip.NewWriter(file)
	must(packed.Write(content))
	must(0, errors.Join(packed.Close(), file.Close()))
}
