package formats_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

func runErrors(results []flake.Result) int {
	return len(slices.DeleteFunc(slices.Clone(results), func(r flake.Result) bool { return r.RunError == 0 }))
}

// oneFailure has reports of one failed test, with a place for the summary's count and one between the records.
var oneFailure = map[string]string{
	"junit":      `<testsuite name="s" failures="%d">%s<testcase name="a"><failure/></testcase></testsuite>`,
	"xunit":      `<assemblies><assembly failed="%d"><collection>%s<test name="a" result="Fail"/></collection></assembly></assemblies>`,
	"testng":     `<testng-results failed="%d"><class name="c">%s<test-method name="a" status="FAIL"/></class></testng-results>`,
	"nunit 3":    `<test-run result="Failed" failed="%d">%s<test-case name="a" result="Failed"/></test-run>`,
	"nunit 2":    `<test-results errors="%d"><results>%s<test-case name="a" result="Error"/></results></test-results>`,
	"trx":        `<TestRun><ResultSummary outcome="Failed"><Counters failed="%d"/></ResultSummary><Results>%s<UnitTestResult testName="a" outcome="Failed"/></Results></TestRun>`,
	"ctrf":       `{"results":{"tool":{},"summary":{"failed":%d},"tests":[%s{"name":"a","status":"failed"}]}}`,
	"jest":       `{"numTotalTestSuites":1,"numFailedTests":%d,"testResults":[{"assertionResults":[%s{"title":"a","status":"failed"}]}]}`,
	"playwright": `{"config":{"forbidOnly":true},"stats":{"unexpected":%d},"suites":[{"specs":[%s{"title":"a","tests":[{"status":"unexpected"}]}]}]}`,
	"tap":        "TAP version 13\nnot ok 1 a\n%[2]s1..1\n# pass 0\n# fail %[1]d\n",
}

func TestFailuresThatOnlyASummaryCountsAreARunError(t *testing.T) {
	for format, report := range oneFailure {
		for claimed, want := range []int{0, 0, 1} {
			if results := read(t, fmt.Sprintf(report, claimed, "")).Results; runErrors(results) != want {
				t.Errorf("%s that counts %d: %q", format, claimed, describe(results))
			}
		}
	}
	wantResults(t, read(t, "TAP version 13\n# fail 1\nok 1 a\n1..1\n").Results, "a passed") // tape's heading for a test
}

func TestEachTAPStreamIsHeldToItsOwnSummary(t *testing.T) {
	const stream = "TAP version 13\n%s\n1..1\n# pass 0\n# fail 1\n"
	wantResults(t, read(t, fmt.Sprintf(stream+stream, "not ok 1 a", "ok 1 b")).Results, "(run) failed !setup", "a failed", "b passed")
	wantResults(t, read(t, "1..1\nok 1 a\n<?xml version=\"1.0\"?><feed/>\n").Results, "a passed")
}

func TestNULsAreRefusedBetweenRecordsAndKeptInOutput(t *testing.T) {
	nuls := strings.Repeat("\x00", 100)
	for format, report := range oneFailure {
		if _, _, err := tryRead(fmt.Sprintf(report, 1, nuls)); !flake.Permanent(err) {
			t.Errorf("%s: got %v", format, err)
		}
	}
	_, _, err := tryRead(goPasses + nuls + "\n")
	wantError(t, err, flake.ErrInvalid, "line 2: there are NUL bytes between the records")
	wantResults(t, read(t, `<testsuite name="s"><testcase name="a"><system-out>`+nuls+`</system-out></testcase></testsuite>`).Results, "s::a passed")
}

const goPasses = `{"Action":"pass","Package":"shop"}` + "\n"

func TestResultsAmongStrayTextAreRefused(t *testing.T) {
	const xmlPasses, tapPasses = `<testsuite name="s"><testcase name="a"/></testsuite>` + "\n", "1..1\nok 1 a\n"
	const goFails = `{"Time":"2026-01-01T00:00:00Z","Action":"fail","Package":"till"}` + "\n"
	for _, report := range []string{
		goPasses + "till-1 | " + goFails, goPasses + "1..1\nnot ok 1 b\n", goPasses + fmt.Sprintf(oneFailure["jest"], 1, ""),
		goPasses + "{\n  \"numFailedTestSuites\": 1\n}", goPasses + xmlPasses,
		xmlPasses + "1..1\nnot ok 1 b\n", xmlPasses + goFails, tapPasses + xmlPasses, tapPasses + `<?xml version="1.0"?>` + xmlPasses,
	} {
		_, _, err := tryRead(report)
		wantError(t, err, flake.ErrInvalid, "give each report a file of its own")
	}
	for _, report := range []string{goPasses, xmlPasses, tapPasses} {
		if results := read(t, report+"Done in 3s: not ok to deploy yet\ndenied {\"Action\":\"s3:GetObject\"}\n").Results; runErrors(results) != 0 {
			t.Errorf("%s gave %q", report, describe(results))
		}
	}
}

func TestAVitestBlockThatNoTestFailedIsARunError(t *testing.T) {
	const report = `{"numFailedTestSuites":%d,"testResults":[{"status":"failed","assertionResults":[
		{"ancestorTitles":["cart","full"],"title":"a","status":"failed"}, {"ancestorTitles":["cart"],"title":"b","status":"failed"},
		{"ancestorTitles":["till"],"title":"c","status":"passed"}]}]}`
	for claimed, want := range map[int]int{1: 0, 3: 0, 4: 1} {
		if results := read(t, fmt.Sprintf(report, claimed)).Results; runErrors(results) != want {
			t.Errorf("with %d failed suites: %q", claimed, describe(results))
		}
	}
}

func TestVitestBlocksWithOneTitleAreCountedApart(t *testing.T) {
	const report = `{"numFailedTestSuites":%d,"testResults":[{"status":"failed","assertionResults":[
		{"ancestorTitles":["store"],"title":"reads","status":"passed"}, {"ancestorTitles":["store"],"title":"writes","status":"failed"},
		{"ancestorTitles":["store"],"title":"reads","status":"failed"}, {"ancestorTitles":["store"],"title":"writes","status":"failed"},
		{"ancestorTitles":["till"],"title":"opens","status":"passed"}, {"ancestorTitles":["store"],"title":"closes","status":"failed"}]}]}`
	for claimed, want := range map[int]int{4: 0, 5: 1} {
		if results := read(t, fmt.Sprintf(report, claimed)).Results; runErrors(results) != want {
			t.Errorf("with %d failed suites: %q", claimed, describe(results))
		}
	}
}

func TestCTRFsOtherIsReadByTheRunnersOwnWord(t *testing.T) {
	upload := read(t, `{"results":{"tool":{},"tests":[{"name":"a","status":"other","rawStatus":"timedOut"},{"name":"b","status":"other","rawStatus":"broken"},
		{"name":"c","status":"other","rawStatus":"interrupted"},{"name":"d","status":"other","rawStatus":"todo"}]}}`)
	if wantResults(t, upload.Results, "a failed", "b failed", "c skipped", "d skipped"); upload.CutShort != "c was interrupted" {
		t.Errorf("cut short by %q", upload.CutShort)
	}
}

func TestATestNGDataProviderThatFailsIsARunError(t *testing.T) {
	const report = `<testng-results><class name="Cart"><test-method name="a" status="SKIP"><exception class="%[1]s"><full-stacktrace>%[1]s: no rows
		at org.testng.internal.invokers.MethodInvocationHelper.invokeDataProvider(MethodInvocationHelper.java:168)</full-stacktrace></exception></test-method></class></testng-results>`
	wantResults(t, read(t, fmt.Sprintf(report, "java.lang.RuntimeException")).Results, "Cart::(suite) failed !collection", "Cart::a skipped")
	wantResults(t, read(t, fmt.Sprintf(report, "org.testng.SkipException")).Results, "Cart::a skipped")
}

func TestAnUndefinedStepIsPartOfEachCucumberFailure(t *testing.T) {
	results := read(t, `[{"name":"Cart","elements":[{"name":"adds","steps":[{"result":{"status":"failed","error_message":"timeout"}}]},
		{"name":"pays","steps":[{"keyword":"Given","name":"a card","result":{"status":"undefined"}}]}]}]`).Results
	wantResults(t, results, "Cart::adds failed", "Cart::pays skipped")
	if a := results[0].Attempts[0]; a.Message != "timeout" || !strings.Contains(a.Output, "undefined: Given a card") {
		t.Errorf("got %+v", a)
	}
}

func TestATAPNumberFillsThePlanOnlyOnce(t *testing.T) {
	wantResults(t, read(t, "1..3\nok 1 a\nok 1 b\nok 3 c\n").Results, "(run) failed !setup", "a passed", "b passed", "c passed")
	wantResults(t, read(t, "1..2\nok 2 a\nok 1 b\n1..1\nok 1 c\n").Results, "a passed", "b passed", "c passed")
}

func TestATRXTestThatNeverRanCutsTheRunShort(t *testing.T) {
	for _, outcome := range []string{"Pending", "PassedButRunAborted"} {
		if read(t, `<TestRun><Results><UnitTestResult testName="a" outcome="`+outcome+`"/></Results></TestRun>`).CutShort == "" {
			t.Errorf("with %s, the run counts as whole", outcome)
		}
	}
}
