package service_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/gate"
)

func suite(cases ...string) gate.Reports {
	return reports(`<testsuite name="Cart">` + strings.Join(cases, "") + `</testsuite>`)
}

func passing(name string) string { return `<testcase classname="Cart" name="` + name + `"/>` }

func failing(name, failure string) string {
	return `<testcase classname="Cart" name="` + name + `">` + failure + `</testcase>`
}

const busy = `<failure message="busy"/>`

func TestTheJobsHistorySaysWhetherARepeatedNameIsARetry(t *testing.T) {
	retried := []string{failing("adds", busy), passing("adds")}
	besideRows := append(slices.Clone(retried), passing("lists"), passing("lists"))
	for name, c := range map[string]struct {
		green, now []string
		pass       bool
	}{
		"no history":                        {nil, retried, true},
		"once when green":                   {[]string{passing("adds")}, retried, true},
		"twice when green":                  {[]string{passing("adds"), passing("adds")}, retried, false},
		"new to the job":                    {[]string{passing("lists")}, retried, false},
		"no history, and beside other rows": {nil, besideRows, false},
		"once when green, and beside rows":  {[]string{passing("adds"), passing("lists")}, besideRows, true},
		"a pass comes first":                {[]string{passing("adds")}, append([]string{passing("adds")}, retried...), false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPipeline(t)
			if c.green != nil {
				p.ingest(suite(c.green...))
			}
			for range 2 { // a blocked run is no evidence for the next
				if answer := p.gate(suite(c.now...)); answer.Pass != c.pass {
					t.Fatal(explain(answer))
				} else if c.green == nil {
					break
				}
			}
		})
	}
}

func TestAGeneratedNameKeepsOneHistory(t *testing.T) {
	p := newPipeline(t)
	run := func(failure string) gate.Reports {
		id := func(n int) string { return fmt.Sprintf("has %08d-4a52-4d0b-9a51-3c2f6e7d8a90", 100*(50-p.runs)-n) }
		return suite(failing(id(1), failure), passing(id(2)), passing("parses 2020-01-01"), passing("parses 2021-06-30"))
	}
	p.flakeThrice(func() gate.Reports { return run("") }, func(int) gate.Reports { return run(busy) })
	if answer := p.gate(run(busy)); !answer.Pass {
		t.Error(explain(answer))
	}
	var got []string
	for _, f := range must(p.Report(t.Context(), project, evidence.View{}, true)).Tests {
		got = append(got, fmt.Sprint(f.Name, ": ", f.Failures, " of ", f.Results))
	}
	slices.Sort(got)
	if want := []string{"has … #2: 0 of 11", "has …: 4 of 11", "parses 2020-01-01: 0 of 11", "parses 2021-06-30: 0 of 11"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFixedValueThatIsReplacedMakesANewTest(t *testing.T) {
	p := newPipeline(t)
	p.flakeThrice(func() gate.Reports { return suite(passing("parses 2020-01-01")) }, func(int) gate.Reports { return suite(failing("parses 2020-01-01", busy)) })
	if answer := p.gate(suite(failing("parses 2024-02-29", busy))); answer.Pass || answer.Failures[0].Name != "parses 2024-02-29" {
		t.Error(explain(answer))
	}
}

func TestAFailureWithNoTextNeedsARerunOrAPerson(t *testing.T) {
	for _, failure := range []string{
		`<failure/>`, `<failure type="AssertionError"/>`, `<error message="exited with error code 1"/>`,
		`<failure type="AssertionError"/><system-out>starting</system-out>`, `<failure message="Failed"/><system-out>[ RUN ] adds</system-out>`,
		`<failure message="busy">` + strings.Repeat("a long text\n", 20_000) + `</failure>`,
	} {
		p := newPipeline(t)
		p.flakeThrice(func() gate.Reports { return suite(passing("adds")) }, func(int) gate.Reports { return suite(failing("adds", failure)) })
		answer := p.gate(suite(failing("adds", failure)))
		if f := answer.Failures[0]; answer.Pass || f.Reason != flake.ReasonNoErrorText || !f.Rerunnable {
			t.Errorf("%.80s: %s", failure, explain(answer))
		}
		if answer := p.retry(suite(passing("adds"))); !answer.Pass {
			t.Errorf("%.80s, and then a pass: %s", failure, explain(answer))
		}
	}
}

func TestAnImportedMessageIsComparedOnThePartsThatBothHave(t *testing.T) {
	for failure, pass := range map[string]bool{
		"<failure message='TimeoutError'>def test_adds():\n>   wait()\nE   TimeoutError\n\ntest_cart.py:3: TimeoutError</failure>": true,
		"<failure message='KeyError'>def test_adds():\n>   wait()\nE   KeyError\n\ntest_cart.py:3: KeyError</failure>":             false,
		`<failure message="TimeoutError"/><error message="the lock is still held"/>`:                                               false,
	} {
		p := newPipeline(t)
		history := "run,branch,started_at,suite,test,outcome,message\n"
		for run := range 10 {
			history += fmt.Sprintf("old-%d,main,2026-02-1%d,Cart,adds,%s\n", run, run, []string{"passed,", "passed,", "failed,TimeoutError"}[run%3])
		}
		must(p.Import(t.Context(), project, "history", strings.NewReader(history)))
		if answer := p.gate(suite(failing("adds", failure))); answer.Pass != pass {
			t.Errorf("%s: %s", failure, explain(answer))
		}
	}
}

func TestAHookThatPassesOnTheJobsNextAttemptHasRecovered(t *testing.T) {
	for _, path := range []string{
		"mocha/blocked-before-all.xml", "mocha/blocked-after-each.xml", "mocha/blocked-uncaught.xml", "jest/blocked-after-all.xml",
		"vitest/blocked-after-all.xml", "vitest/blocked-unhandled.xml", "vitest/blocked-load.xml", "surefire/blocked-after-all.xml",
		"pytest/blocked-interrupted.xml", "ctest/blocked-not-run.xml", "bun/blocked-after-all.xml", "playwright/blocked-serial-skipped.xml",
	} {
		runner, _, _ := strings.Cut(path, "/")
		p := newPipeline(t)
		if answer := p.gate(files("testdata/runners/" + path)); answer.Pass {
			t.Errorf("%s: %s", path, explain(answer))
		}
		if answer := p.retry(files("testdata/runners/" + runner + "/pass.xml")); !answer.Pass {
			t.Errorf("%s, and then a pass: %s", path, explain(answer))
		}
	}
}

func TestANewErrorShowsWhatDiffers(t *testing.T) {
	for path, want := range map[string]string{
		"vitest/blocked-wider-diff.xml":       `Its details have “- "total": 1650,”, “+ "total": 1200,”, which the nearest known error lacks.`,
		"surefire/blocked-other-function.xml": "It arose in Shop.confirm (Shop.java); the nearest known error, in Shop.reserve (Shop.java).",
		"go/blocked-earlier-error.json":       "Beside a known error it has a new one: “StockLeft() = 0, want 10”.",
	} {
		p := newPipeline(t)
		p.flakeAs("testdata/runners/" + path)
		if got := explain(p.gate(files("testdata/runners/" + path))); !strings.Contains(got, want) {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestAFailureOfTheProcessDoesNotHideBehindAFlake(t *testing.T) {
	const goTest = `{"Action":"run","Package":"shop","Test":"TestA"}
{"Action":"output","Package":"shop","Test":"TestA","Output":"    a_test.go:1: timed out\n"}
{"Action":"fail","Package":"shop","Test":"TestA"}
{"Action":"output","Package":"shop","Output":"FAIL\n%s"}
{"Action":"fail","Package":"shop"}`
	const goPass = `{"Action":"run","Package":"shop","Test":"TestA"}
{"Action":"pass","Package":"shop","Test":"TestA"}
{"Action":"pass","Package":"shop"}`
	for _, c := range []struct{ pass, flake, also string }{
		{goPass, goTest, `3 connections still open\n`},
		{"1..1\nok 1 a", "TAP version 13\nnot ok 1 a\n# timed out\n1..1\n%s", `# Error: Test "b" generated asynchronous activity after the test ended.`},
	} {
		p := newPipeline(t)
		p.flakeThrice(func() gate.Reports { return reports(c.pass) }, func(int) gate.Reports { return reports(fmt.Sprintf(c.flake, "")) })
		p.wantPass(p.gate(reports(fmt.Sprintf(c.flake, ""))))
		p.ingest(reports(c.pass))
		if answer := p.gate(reports(fmt.Sprintf(c.flake, c.also))); answer.Pass {
			t.Errorf("%s: %s", c.also, explain(answer))
		}
	}
}

func TestAServicesPortAndAChosenFileNameTellErrorsApart(t *testing.T) {
	for known, other := range map[string]string{"refused: 127.0.0.1:6379": "refused: 10.0.0.9:5432", "no file /tmp/x81/cache.lock": "no file /tmp/x81/invoice.pdf"} {
		p := newPipeline(t)
		failed := func(message string) gate.Reports { return suite(failing("adds", `<failure message="`+message+`"/>`)) }
		p.flakeThrice(func() gate.Reports { return suite(passing("adds")) }, func(int) gate.Reports { return failed(known) })
		p.wantBlock(p.gate(failed(other)), flake.ReasonNewError)
	}
}
