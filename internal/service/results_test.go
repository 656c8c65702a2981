package service_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/gate"
	"github.com/inquest-ci/inquest/internal/ui/cli/demo"
)

func reports(texts ...string) gate.Reports {
	return func() (string, io.Reader, error) {
		if len(texts) == 0 {
			return "", nil, io.EOF
		}
		text := texts[0]
		texts = texts[1:]
		return "report", strings.NewReader(text), nil
	}
}

func TestTheDemoShowsEveryVerdictAndTrait(t *testing.T) {
	s := newService(t)
	for _, report := range must(demo.Write(t.TempDir(), time.Now())) {
		must(s.Ingest(t.Context(), project, report.Origin, reports(string(must(os.ReadFile(report.Path))))))
	}
	all := must(s.Report(t.Context(), project, evidence.View{}, true))
	for _, verdict := range flake.Verdicts() {
		if !slices.ContainsFunc(all.Tests, func(f flake.Finding) bool { return f.Verdict == verdict }) {
			t.Errorf("no test is %s", verdict)
		}
	}
	for _, trait := range []flake.Trait{flake.WasFlaky, flake.RetryMasked, flake.Chronic, flake.PlatformSpecific, flake.Retired} {
		if !slices.ContainsFunc(all.Tests, func(f flake.Finding) bool { return f.Has(trait) }) {
			t.Errorf("no test has the trait %s", trait)
		}
	}
	if !all.Tests[0].Has(flake.WasFlaky) || len(all.Incidents) != 1 {
		t.Errorf("first is %s, with incidents %+v", all.Tests[0].Test, all.Incidents)
	}
	for _, f := range must(s.Report(t.Context(), project, evidence.View{}, false)).Tests {
		if f.Verdict == flake.Stable || f.Has(flake.Retired) {
			t.Errorf("the default report lists %s", f.Test)
		}
	}
}

func TestOneBadReportStoresNone(t *testing.T) {
	s := newService(t)
	_, err := s.Ingest(t.Context(), project, flake.Origin{}, reports(`<testsuite><testcase name="a"/></testsuite>`, `<testsuite>`))
	if !errors.Is(err, flake.ErrInvalid) {
		t.Errorf("got %v", err)
	}
	if report := must(s.Report(t.Context(), project, evidence.View{}, true)); report.Runs+len(report.Tests) != 0 {
		t.Errorf("stored: %+v", report)
	}
}

func TestTheClosestMatchNamesATest(t *testing.T) {
	s := newService(t)
	must(s.Import(t.Context(), project, "history", strings.NewReader("run,suite,test,outcome\n1,cart,add,ok\n1,cart,add_twice,ok\n1,list,sort,ok\n1,table,sort,ok\n")))
	for query, want := range map[string]string{
		flake.NewTest("", "list", "sort").ID: "list::sort",
		"table::sort":                        "table::sort",
		"add":                                "cart::add",
		"TWICE":                              "cart::add_twice",
		"sort":                               "matches 2 tests",
		"%":                                  "no test matching",
	} {
		e, err := s.Explain(t.Context(), project, query, evidence.View{})
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && e.String() != want {
			t.Errorf("%q: got %s, %v; want %s", query, e.Test, err, want)
		}
	}
}

func TestOtherWorkDoesNotRetireAFailingTest(t *testing.T) {
	for name, later := range map[string]string{
		"a topic branch":          "x%[1]d,2026-02-%02[1]d,topic,,b,ok\n",
		"another component":       "x%[1]d,2026-02-%02[1]d,main,search,b,ok\n",
		"a burst of partial runs": "x%[1]d,2026-01-03 10:%02[1]d,main,,b,ok\n",
	} {
		history := "run,started_at,branch,component,test,outcome\n1,2026-01-01,main,,a,failed\n2,2026-01-02,main,,a,failed\n3,2026-01-03,main,,a,failed\n"
		for i := range 20 {
			history += fmt.Sprintf(later, i+1)
		}
		s := newService(t)
		must(s.Import(t.Context(), project, "history", strings.NewReader(history)))
		if tests := must(s.Report(t.Context(), project, evidence.View{}, false)).Tests; len(tests) != 1 {
			t.Errorf("after %s, the report lists %v", name, tests)
		}
	}
}

func TestFailuresPastTheLimitBlock(t *testing.T) {
	var history strings.Builder
	history.WriteString("run,test,outcome\n1,z,failed\n")
	for i := range 2000 {
		fmt.Fprintf(&history, "1,a%[1]d,failed\n1,a%[1]d,passed\n", i)
	}
	s := newService(t)
	must(s.Import(t.Context(), project, "history", strings.NewReader(history.String())))
	if got := investigate(t, s, "1").Stages[1].Summary; !strings.Contains(got, "needs attention. 2001 failures of 2001 tests: 1 blocking") {
		t.Errorf("got %s", got)
	}
}

func TestAnUndatedHistoryComesBeforeWhatWasIngested(t *testing.T) {
	s := newService(t)
	must(s.Ingest(t.Context(), project, flake.Origin{}, reports(`<testsuite><testcase name="a"/></testsuite>`)))
	must(s.Import(t.Context(), project, "history", strings.NewReader("run,test,outcome\n1,a,failed\n2,a,failed\n3,a,failed\n")))
	if e := must(s.Explain(t.Context(), project, "a", evidence.View{})); fmt.Sprint(e.Recent) != "[failed failed failed passed]" {
		t.Errorf("got %v", e.Recent)
	}
}

func TestAMistypedYearIsRefused(t *testing.T) {
	_, err := newService(t).Import(t.Context(), project, "history", strings.NewReader("run,started_at,test,outcome\n1,2162-01-01,a,ok\n"))
	if !errors.Is(err, flake.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestAnInvestigationSeesItsRunAsItStood(t *testing.T) {
	s := newService(t)
	must(s.Import(t.Context(), project, "history", strings.NewReader("run,test,outcome\n1,a,ok\n2,a,failed\n3,a,failed\n4,a,failed\n")))
	if got := investigate(t, s, "2").Tests[0]; got.Verdict != flake.Inconclusive || got.Results != 2 {
		t.Errorf("got %s from %d results", got.Verdict, got.Results)
	}
}
