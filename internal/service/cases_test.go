package service_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/gate"
	"github.com/inquest-ci/inquest/internal/testenv"
)

func TestEverySharedCaseGetsItsAnswer(t *testing.T) {
	dir := testenv.Shared(t, "cases")
	rows := strings.Split(strings.Trim(string(must(os.ReadFile(filepath.Join(dir, "expected.tsv")))), "\n"), "\n")
	for _, row := range rows[1:] {
		cells := strings.Split(row, "\t")
		name, steps, right := cells[0], cells[1], cells[2]
		t.Run(name+"/"+steps, func(t *testing.T) {
			t.Parallel()
			if got := newPipeline(t).try(filepath.Join(dir, name), steps); got != right {
				t.Errorf("got %s, not %s", got, right)
			}
		})
	}
}

func (p *pipeline) try(path, steps string) string {
	file := func(stem string) gate.Reports {
		return files(append(must(filepath.Glob(filepath.Join(path, stem+".*"))), must(filepath.Glob(filepath.Join(path, "flake.*")))...)[0])
	}
	word := func(a flake.Answer) string {
		p.Log(explain(a))
		return map[bool]string{true: "passes", false: "blocks"}[a.Pass]
	}
	switch steps {
	case "history", "history, flake again":
		p.flakeThrice(func() gate.Reports { return file("pass") }, func(n int) gate.Reports { return file(fmt.Sprint("flake", n)) })
		return word(p.gate(file(map[bool]string{true: "now", false: "again"}[steps == "history"])))
	case "gate":
		return word(p.gate(files(path)))
	case "second attempt":
		p.gate(file("flake"))
		return word(p.retry(file("pass")))
	case "count passed":
		return fmt.Sprint(p.ingest(files(path)).Passed)
	case "count tests":
		p.ingest(file("1"))
		p.ingest(file("2"))
		return fmt.Sprint(len(must(p.Report(p.Context(), project, evidence.View{}, true)).Tests))
	default:
		return "unknown steps"
	}
}
