package service_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/gate"
)

// pipeline sends one job's reports to a new project, as CI would.
type pipeline struct {
	*testing.T
	*system
	project flake.ProjectRef
	runs    int
}

func newPipeline(t *testing.T) *pipeline {
	return &pipeline{T: t, system: newService(t), project: project}
}

// files yields a report, or all in a folder.
func files(path string) gate.Reports {
	var paths []string
	must(0, filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return func() (string, io.Reader, error) {
		if len(paths) == 0 {
			return "", nil, io.EOF
		}
		path := paths[0]
		paths = paths[1:]
		return path, strings.NewReader(string(must(os.ReadFile(path)))), nil
	}
}

func (p *pipeline) origin(attempt int64) flake.Origin {
	start := time.Date(2026, 3, 1, p.runs, 0, 0, 0, time.UTC)
	return flake.Origin{Attempt: attempt, Run: flake.Run{ID: fmt.Sprint(p.runs), Commit: fmt.Sprint("c", p.runs), Branch: "main", StartedAt: start}}
}

// ingest sends a new run.
func (p *pipeline) ingest(next gate.Reports) flake.Receipt {
	p.runs++
	return must(p.Ingest(p.Context(), p.project, p.origin(1), next))
}

func (p *pipeline) gate(next gate.Reports) flake.Answer {
	receipt := p.ingest(next)
	return must(p.Gate(p.Context(), p.project, flake.GateRequest{Run: receipt.Run, Upload: receipt.Upload}))
}

// retry sends the last run's second attempt, and asks about the whole run.
func (p *pipeline) retry(next gate.Reports) flake.Answer {
	receipt := must(p.Ingest(p.Context(), p.project, p.origin(2), next))
	return must(p.Gate(p.Context(), p.project, flake.GateRequest{Run: receipt.Run}))
}

// flakeThrice sends ten runs, of which three fail.
func (p *pipeline) flakeThrice(pass func() gate.Reports, flake func(n int) gate.Reports) {
	for run := 1; run <= 10; run++ {
		if run%3 == 0 {
			p.ingest(flake(run / 3))
		} else {
			p.ingest(pass())
		}
	}
}

func explain(a flake.Answer) string {
	text := a.Summary
	for _, f := range a.Failures {
		text += fmt.Sprintf("\n  %s: %s: %s", f.Test, f.Reason, f.Why)
		for _, e := range f.Evidence {
			if e.Kind == flake.EvidenceDifference {
				text += "\n    " + e.Summary
			}
		}
	}
	return text
}

// recordings returns the reports in some folders whose names say what the gate must answer.
func recordings(t *testing.T, folders string) []string {
	paths := must(filepath.Glob(folders + "/*ed-*"))
	if len(paths) == 0 {
		t.Fatal("no reports are recorded in", folders)
	}
	return paths
}

// flakeAs sends the history that is recorded beside a report.
func (p *pipeline) flakeAs(path string) {
	beside := func(stem string) gate.Reports {
		return files(filepath.Join(filepath.Dir(path), stem+filepath.Ext(path)))
	}
	p.flakeThrice(func() gate.Reports { return beside("pass") }, func(n int) gate.Reports { return beside(fmt.Sprint("flake-", n)) })
}

func (p *pipeline) wantAnswerOf(path string) {
	if answer := p.gate(files(path)); answer.Pass != strings.HasPrefix(filepath.Base(path), "excused-") || len(answer.Failures) == 0 {
		p.Error(explain(answer))
	}
}

// The reports are what the real runners wrote: see testdata/runners/record.sh.
func TestEachRunnersFlakeIsExcusedAndItsBreaksBlock(t *testing.T) {
	for _, path := range append(recordings(t, "testdata/runners/*"), recordings(t, "testdata/upgrade/bazel")...) {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			p := newPipeline(t)
			p.flakeAs(path)
			p.wantAnswerOf(path)
		})
	}
}
