package pytest

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/repo/process"
	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// ask puts a question about the source to the scripts, which use Python's own parser.
func ask[Answer any](ctx context.Context, r *Runner, command string, question any) (answer Answer, err error) {
	file := r.workspace.Path("question.json")
	text, err := json.Marshal(question)
	if err := errors.Join(err, os.WriteFile(file, text, 0o600)); err != nil {
		return answer, err
	}
	printed, ok, err := process.Exec(ctx, r.dir, nil, r.python, "-I", "-W", "ignore", r.script(), command, file)
	if err == nil && (!ok || json.Unmarshal(printed, &answer) != nil) {
		err = repair.CannotRun("the tests' source could not be read, which takes Python 3.8 or later", printed)
	}
	return answer, err
}

// address is a unit's file, classes and function.
func address(unit repair.Unit) []string {
	file, rest, _ := strings.Cut(unit.ID, "::")
	names, _, _ := strings.Cut(rest, "[")
	return append([]string{file}, strings.Split(names, "::")...)
}

// Read follows a test's calls by their names.
func (r *Runner) Read(ctx context.Context, unit repair.Unit, _ string) ([]repair.Site, error) {
	return ask[[]repair.Site](ctx, r, "read", address(unit))
}

// TestSource goes by pytest's usual names and by the folders that hold tests, less what the product imports.
func (r *Runner) TestSource(ctx context.Context, files []string) ([]string, error) {
	return ask[[]string](ctx, r, "test_source", struct {
		Top   string   `json:"top"`
		Files []string `json:"files"`
	}{r.workspace.Path("tree"), append([]string{}, files...)})
}

// Inspect finds nothing in source that does not parse.
func (r *Runner) Inspect(ctx context.Context, source []byte) ([]repair.Fact, error) {
	file := r.workspace.Path("inspected.py")
	if err := os.WriteFile(file, source, 0o600); err != nil {
		return nil, err
	}
	return ask[[]repair.Fact](ctx, r, "inspect", file)
}

// Negate covers assert statements, unittest's methods, pytest.raises and an if around a failure.
func (r *Runner) Negate(ctx context.Context, unit repair.Unit) ([]repair.Negation, error) {
	return ask[[]repair.Negation](ctx, r, "negate", address(unit))
}

// Prolong keeps the source's encoding.
func (r *Runner) Prolong(ctx context.Context, source []byte, lines []int, more time.Duration) ([]byte, error) {
	file := r.workspace.Path("inspected.py")
	if err := os.WriteFile(file, source, 0o600); err != nil {
		return nil, err
	}
	return ask[[]byte](ctx, r, "prolong", struct {
		Path    string  `json:"path"`
		Lines   []int   `json:"lines"`
		Seconds float64 `json:"seconds"`
	}{file, lines, more.Seconds()})
}
