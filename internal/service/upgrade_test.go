package service_test

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
)

// upgraded opens a project that release 1.0 wrote: see testdata/upgrade/record.sh.
func upgraded(t *testing.T, name string) *pipeline {
	packed := must(os.Open("testdata/upgrade/1.0.db.gz"))
	defer packed.Close()
	path := filepath.Join(t.TempDir(), "inquest.db")
	must(0, os.WriteFile(path, must(io.ReadAll(must(gzip.NewReader(packed)))), 0o600))
	s := must(store.OpenSQLite(t.Context(), path))
	t.Cleanup(func() { _ = s.Close() })
	beforeItsQuarantineEnds := func() time.Time { return time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC) }
	return &pipeline{T: t, system: &system{service.New(s, beforeItsQuarantineEnds, nil)}, project: flake.ProjectRef{Org: flake.DefaultOrg, Project: name}}
}

func TestWhatTheFirstReleaseKnewStillTellsFlakesFromBreaks(t *testing.T) {
	for _, path := range append(recordings(t, "testdata/runners/*"), recordings(t, "testdata/upgrade/bazel")...) {
		runner := filepath.Base(filepath.Dir(path))
		t.Run(runner+"/"+filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			upgraded(t, runner).wantAnswerOf(path)
		})
	}
}

func TestARenamedTestKeepsItsHistoryQuarantineAndPolicy(t *testing.T) {
	p := upgraded(t, "names")
	answer := p.gate(reports(`<testsuite name="all">
		<testcase classname="test_cart" name="test_syncs@cache"><failure message="busy"/></testcase>
		<testcase classname="shop/cart.spec.js" name="pays"><failure message="busy"/></testcase>
		<testcase classname="Chrome_Headless_133_0_0_0_(Linux_x86_64).Cart" name="Cart ships"><failure message="no depot"/></testcase>
		<testcase classname="Cart" name="test_0001_anonymous"/><testcase classname="Cart" name="test_0002_anonymous"/></testsuite>`))
	var got []string
	for _, f := range answer.Failures {
		got = append(got, f.String()+" "+f.Reason)
	}
	slices.Sort(got)
	const want = "Chrome_Headless_(Linux_x86_64).Cart::Cart ships quarantined, shop/cart.spec.js::pays never_excused, test_cart::test_syncs known_flake"
	if strings.Join(got, ", ") != want || len(answer.Problems) > 0 {
		t.Error(explain(answer))
	}
	tests := must(p.Report(t.Context(), p.project, evidence.View{}, true)).Tests
	if len(tests) != 5 || slices.ContainsFunc(tests, func(f flake.Finding) bool { return f.Results != 11 }) {
		t.Errorf("there are not 5 tests with 11 results each: %+v", tests)
	}
}

func TestUpgradingMasksWhatIsStored(t *testing.T) {
	p := upgraded(t, "secrets")
	const failure = `<failure message="refused: DB_PASSWORD_PROD=Other8Text">docker login -u ci -p Other8Text</failure>`
	answer := p.gate(reports(`<testsuite name="all"><testcase classname="db" name="opens[pg://app:Leak3d9One@db]">` + failure +
		`</testcase><testcase classname="db" name="opens[pg://app:Leak3d9Two@db]">` + failure + `</testcase></testsuite>`))
	if len(answer.Failures) != 2 || answer.Failures[0].Reason != flake.ReasonNeverExcused || answer.Failures[1].Reason != flake.ReasonKnownFlake {
		t.Error(explain(answer))
	}

	stored := must(p.Store.Project(t.Context(), p.project))
	investigated := must(must(stored.Investigations(t.Context(), store.InvestigationFilter{}, "", 1))[0].Read(t.Context()))
	for what, shown := range map[string]any{
		"the export": p.export(false), "the policy": stored.Policy, "the audit log": must(stored.Audit(t.Context(), "", 10)), "the new answer": answer,
		"the old answer": must(p.find(t.Context(), p.project).Answers(t.Context(), "old-9")), "the investigation": investigated,
	} {
		if text := string(must(json.Marshal(shown))); strings.Contains(text, "Leak3d9") || !strings.Contains(text, "[masked") {
			t.Errorf("%s has %s", what, text)
		}
	}
}
