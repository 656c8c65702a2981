package pytest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/process"
	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// linters are tried in order. Each counts if it is installed, and if one of its
// files has its mark.
var linters = []struct {
	args  []string
	marks map[string]string
}{
	{[]string{"ruff", "check", "--no-cache", "--no-fix", "--quiet", "--output-format=concise"}, map[string]string{"ruff.toml": "", ".ruff.toml": "", "pyproject.toml": "[tool.ruff"}},
	{[]string{"flake8", "--format=default"}, map[string]string{".flake8": "", "setup.cfg": "[flake8]", "tox.ini": "[flake8]"}},
	{[]string{"pyflakes"}, nil},
}

var (
	lintFinding = lazy.Compile(`(?m)^.+\.py:\d+:.*$`)
	number      = lazy.Compile(`\b\d+\b`)
)

const systemPython = "/usr/bin/python3"

// Lint uses the linter that the project has settings for, or else pyflakes.
func (r *Runner) Lint(ctx context.Context, files []string) (repair.Lint, error) {
	var sources []string
	for _, file := range files {
		if path.Ext(file) == ".py" && checkout.Exists(filepath.Join(r.dir, file)) {
			sources = append(sources, argument(file))
		}
	}
	if len(sources) == 0 {
		return repair.Lint{Tools: "a linter, as it changes no Python"}, nil
	}
	const compile = "import sys\nfor name in sys.argv[1:]: compile(open(name, 'rb').read(), name, 'exec')"
	if printed, ok, err := process.Exec(ctx, r.dir, nil, append([]string{r.python, "-I", "-c", compile}, sources...)...); !ok {
		return repair.Lint{Broken: string(printed)}, err
	}
	for _, linter := range linters {
		if linter.marks != nil && !r.hasSettings(linter.marks) {
			continue
		}
		for _, python := range []string{r.python, systemPython} { // a project's own environment often has no linter
			if _, err := exec.LookPath(python); err != nil {
				continue
			}
			printed, ok, err := process.Exec(ctx, r.dir, nil, slices.Concat([]string{python, "-I", "-m"}, linter.args, sources)...)
			if findings := lintFinding.FindAllString(string(printed), -1); ok || len(findings) > 0 || err != nil {
				for i := range findings {
					findings[i] = number.ReplaceAllString(findings[i], "N")
				}
				return repair.Lint{Tools: linter.args[0], Findings: findings}, err
			}
		}
	}
	return repair.Lint{}, nil
}

func (r *Runner) hasSettings(marks map[string]string) bool {
	for name, mark := range marks {
		for _, dir := range []string{r.dir, r.workspace.Path("tree")} {
			if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil && bytes.Contains(text, []byte(mark)) {
				return true
			}
		}
	}
	return false
}
