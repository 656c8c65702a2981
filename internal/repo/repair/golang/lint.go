package golang

import (
	"bytes"
	"context"
	"errors"
	"go/format"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/repo/process"
	"github.com/inquest-ci/inquest/internal/repo/repair"
)

var (
	vetFinding = lazy.Compile(`(?m)^.+\.go:\d+:.*$`)
	position   = lazy.Compile(`:\d+`)
)

// Lint builds the tests of the files' packages, and gives them to go vet and gofmt.
func (r *Runner) Lint(ctx context.Context, files []string) (repair.Lint, error) {
	lint, dirs := repair.Lint{Tools: "go vet and gofmt"}, []string{}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(r.dir, file))
		if err != nil || filepath.Ext(file) != ".go" {
			continue
		}
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		formatted, err := format.Source(text)
		if err != nil {
			return repair.Lint{Broken: file + ":" + err.Error()}, nil
		} else if !bytes.Equal(formatted, text) {
			lint.Findings = append(lint.Findings, file+": gofmt would change it")
		}
		if dir := filepath.Dir(filepath.Join(r.dir, file)); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range dirs {
		if i := slices.IndexFunc(r.packages, func(p *pkg) bool { return p.Dir == dir }); i >= 0 {
			if _, err := r.binary(ctx, r.packages[i], false); err != nil {
				unrunnable, ok := errors.AsType[*repair.Unrunnable](err)
				if !ok {
					return lint, err
				}
				return repair.Lint{Broken: unrunnable.Output}, nil
			}
		}
		printed, _, err := process.Exec(ctx, dir, nil, "go", "vet", ".")
		if err != nil {
			return lint, err
		}
		for _, finding := range vetFinding.FindAllString(string(printed), -1) {
			lint.Findings = append(lint.Findings, strings.TrimSpace(position.ReplaceAllString(finding, "")))
		}
	}
	return lint, nil
}
