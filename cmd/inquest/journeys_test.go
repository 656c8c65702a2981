package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/inquest-ci/inquest/internal/testenv"
)

func TestJourneys(t *testing.T) { journeys(t, "testdata") }

func TestJourneysWithPytest(t *testing.T) {
	if exec.Command(testenv.Program(t, "pytest-3", "python3-pytest"), "-n0", "--version").Run() != nil {
		testenv.Program(t, "pytest-xdist", "python3-pytest-xdist")
	}
	testenv.Program(t, "git", "git")
	journeys(t, "testdata/pytest")
}

func TestJourneysWithGo(t *testing.T) {
	cache := must(exec.Command(testenv.Program(t, "go", "Go"), "env", "GOCACHE").Output())
	testenv.Program(t, "git", "git")
	journeys(t, "testdata/go", "GOCACHE="+strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local")
}

func TestJourneysWithJest(t *testing.T) {
	jest := must(filepath.EvalSymlinks(testenv.Program(t, "jest", "it and jest-junit, with npm install --global jest jest-junit")))
	modules, _, _ := strings.Cut(jest, "node_modules")
	journeys(t, "testdata/jest", "NODE_PATH="+modules+"node_modules")
}

func TestJourneysWithGit(t *testing.T) {
	testenv.Program(t, "git", "git")
	journeys(t, "testdata/git")
}

var gitIdentity = []string{"GIT_AUTHOR_NAME=ci", "GIT_AUTHOR_EMAIL=ci@example.com", "GIT_COMMITTER_NAME=ci", "GIT_COMMITTER_EMAIL=ci@example.com"}

func journeys(t *testing.T, dir string, env ...string) {
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true,
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			e.Vars = append(e.Vars, gitIdentity...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits runs inquest, and demands an exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				wantExit(ts, must(strconv.Atoi(args[0])), args[1:])
			},
			// refused runs inquest, and demands exit code 2 with nothing on standard output.
			"refused": func(ts *testscript.TestScript, _ bool, args []string) {
				if wantExit(ts, 2, args); ts.ReadFile("stdout") != "" {
					ts.Fatalf("want no result")
				}
			},
			"report":  writeReport,
			"history": importHistory,
		},
	})
}

func wantExit(ts *testscript.TestScript, want int, args []string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("inquest", args...)); ok {
		got = exit.ExitCode()
	}
	if got != want || strings.Contains(ts.ReadFile("stderr"), "\nruntime.main()") { // a panic exits with 2 too
		ts.Fatalf("got exit code %d, want %d", got, want)
	}
}

// writeReport is `report FILE TEST...`. Each test of the suite "shop" is its name,
// or name=message if it failed.
func writeReport(ts *testscript.TestScript, _ bool, args []string) {
	var xml strings.Builder
	for _, test := range args[1:] {
		name, message, failed := strings.Cut(test, "=")
		if failed {
			message = `<failure message="` + message + `"/>`
		}
		fmt.Fprintf(&xml, `<testcase classname="shop" name="%s">%s</testcase>`, name, message)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte("<testsuite>"+xml.String()+"</testsuite>"), 0o600))
}

// importHistory is `history FIRST TEST=RESULTS...`, which imports hourly runs of the
// suite "shop", numbered from FIRST. Each result is '.' for a pass, 'f' for a
// timeout, 'n' for another error, or '-' for none.
func importHistory(ts *testscript.TestScript, _ bool, args []string) {
	csv := "run,started_at,commit,branch,suite,test,outcome,message\n"
	origin := time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -20)
	for _, test := range args[1:] {
		name, results, _ := strings.Cut(test, "=")
		for i, result := range results {
			run := must(strconv.Atoi(args[0])) + i
			if outcome, ok := map[rune]string{'.': "passed,", 'f': "failed,timeout", 'n': "failed,KeyError"}[result]; ok {
				csv += fmt.Sprintf("h%d,%s,c%[1]d,main,shop,%[3]s,%s\n", run, origin.Add(time.Duration(run)*time.Hour).Format(time.RFC3339), name, outcome)
			}
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs("history.csv"), []byte(csv), 0o600))
	ts.Check(ts.Exec("inquest", "import", "history.csv"))
}
