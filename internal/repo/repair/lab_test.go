package repair_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/repo/repair/golang"
	"github.com/inquest-ci/inquest/internal/repo/repair/pytest"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// bench is a lab on a repository made of a file in testdata.
type bench struct {
	*testing.T
	*repair.Lab
	// cases are the lines of that file's comment.
	cases []string
}

func newBench(t *testing.T, name string) bench {
	t.Parallel()
	archive, dir := must(txtar.ParseFile(filepath.Join("testdata", name+".txtar"))), t.TempDir()
	for i, file := range archive.Files {
		if strings.Contains(file.Name, "crlf") {
			archive.Files[i].Data = []byte(strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
		}
	}
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	b := bench{T: t, Lab: &repair.Lab{Checkout: checkout.Checkout{Root: dir}, Workspace: must(checkout.NewWorkspace()), Say: func(string, ...any) {}, Expect: func(context.Context, time.Duration) {}}}
	t.Cleanup(func() { _ = b.Workspace.Remove() })
	for line := range strings.Lines(string(archive.Comment)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			b.cases = append(b.cases, line)
		}
	}
	b.git("init")
	b.git("add", ".")
	b.git("-c", "user.name=ci", "-c", "user.email=ci@example.com", "commit", "-m", "first")
	b.Base = must(b.Checkout.Resolve(t.Context(), "HEAD"))
	tree := must(b.Checkout.Open(t.Context(), b.Workspace, b.Base))
	if checkout.Exists(filepath.Join(tree, "go.mod")) {
		b.Runner = must(golang.New(t.Context(), tree, b.Base, b.Workspace))
	} else {
		testenv.Program(t, "pytest-3", "python3-pytest")
		b.Runner = must(pytest.New(t.Context(), tree, dir, b.Workspace))
	}
	t.Cleanup(b.Close)
	return b
}

func (b bench) git(args ...string) string {
	return string(must(exec.Command(testenv.Program(b.T, "git", "git"), append([]string{"-C", b.Checkout.Root}, args...)...).Output()))
}

// reproduce returns a function that gives a fresh copy of each test's file.
func (b bench) reproduce(tests ...string) func(test string) *repair.CaseFile {
	d := must(b.Detect(b.Context(), repair.Search{Tests: tests, Runs: 4, Budget: 600 * time.Second, Seed: 1}, func(int, string) error { return nil }))
	ids := map[string]string{}
	return func(test string) *repair.CaseFile {
		if ids[test] == "" {
			ids[test] = must(b.Reproduce(b.Context(), d.Suspects[slices.Index(tests, test)].Test.ID(), 10*time.Minute)).Test
		}
		f := must(b.Load(ids[test]))
		f.Begin("rep-1", "workflow", b.Base)
		return f
	}
}

func (b bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) verify(f *repair.CaseFile) repairs.Patch {
	b.check(b.Verify(b.Context(), f, len(f.Tries), settings.DefaultPolicy().EditLimits, 10*time.Minute))
	return f.Record.Patches[len(f.Tries)-1]
}

// fix does as the workflow does.
func (b bench) fix(f *repair.CaseFile, model repair.Model) repairs.Repair {
	for tries := 0; len(f.Reproducers) > 0; tries++ {
		if b.check(b.NextPatch(b.Context(), f, model)); len(f.Tries) == tries || b.verify(f).Outcome == repairs.Verified {
			break
		}
	}
	b.check(b.Conclude(b.Context(), f, time.Minute))
	return f.Record
}

// own verifies the patch that replaces, in each file, some text with other text.
func (b bench) own(f *repair.CaseFile, edits ...string) repairs.Patch {
	defer b.git("clean", "-fdq")
	defer b.git("checkout", ".")
	for ; len(edits) > 0; edits = edits[3:] {
		path := filepath.Join(b.Checkout.Root, edits[0])
		text, _ := os.ReadFile(path) // it may be new
		if !strings.Contains(string(text), edits[1]) {
			b.Fatalf("%s lacks %q", edits[0], edits[1])
		}
		b.check(os.WriteFile(path, []byte(strings.Replace(string(text), edits[1], edits[2], 1)), 0o600))
	}
	b.check(b.Adopt(b.Context(), f, must(b.Checkout.OwnPatch(b.Context(), "")).Diff))
	return b.verify(f)
}
