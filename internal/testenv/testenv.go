// Package testenv gives tests the real programs and data that they need. Where
// one is missing the test skips and says what to install, except under CI=true,
// where a missing program fails it.
package testenv

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Program returns the path of a program. Install says how to get it.
func Program(t testing.TB, name, install string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, "needs "+name+": install "+install)
	}
	return path
}

// Postgres returns the URL of an empty database that lasts as long as the test.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("INQUEST_TEST_POSTGRES")
	if server == "" {
		missing(t, "needs PostgreSQL: install it, and set INQUEST_TEST_POSTGRES to the URL of a user who may create databases")
	}
	database, err := url.Parse(server)
	if err != nil {
		t.Fatalf("INQUEST_TEST_POSTGRES: %v", err)
	}
	admin := func(statement string) {
		ctx := context.Background() // the test's own has ended by clean-up
		conn, err := pgx.Connect(ctx, server)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, statement); err != nil {
			t.Fatal(err)
		}
	}
	name := "inquest_" + strings.ToLower(rand.Text())
	admin("CREATE DATABASE " + name)
	t.Cleanup(func() { admin("DROP DATABASE " + name + " WITH (FORCE)") })
	database.Path = "/" + name
	return database.String()
}

// Shared returns a path in the folder of outside sample data, which lies beside
// the checkout and is not part of it. Without the folder the test skips, in CI too.
func Shared(t testing.TB, path string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	path = filepath.Join(filepath.Dir(here), "..", "..", "..", "shared", path)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs the outside sample data: %v", err)
	}
	return path
}

func missing(t testing.TB, message string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(message)
	}
	t.Skip(message)
}
