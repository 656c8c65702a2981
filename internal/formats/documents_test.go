package formats_test

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
)

func fixture(path string) string { return string(must(os.ReadFile("testdata/" + path))) }

// documents has a report of each format. In each, one test took 61.5 s, and one
// failed with an error that holds a password.
var documents = []struct {
	format, report string
	cutShort       bool
	want           []string
}{
	{"trx", fixture("reports/dotnet.trx"), true, []string{
		"(run) failed !incomplete", "Shop.Cart::Adds passed", "Shop.Cart::Row failed", "Shop.Cart::Row #2 passed",
		"Shop.Till::Cleans failed !setup", "Shop.Till::Cleans (1) skipped", "Shop.Till::Totals (token=1) passed", "Shop.Till::Totals (token=2) failed",
	}},
	{"nunit", fixture("reports/nunit3.xml"), false, []string{
		"Shop.Cart(1.5)::(suite) failed !setup", "Shop.Cart(1.5)::Adds skipped", "Shop.Cart(1.5)::Pays failed", "Shop.Cart(1.5)::Ships skipped",
		"Shop.Till::(suite) failed !collection",
	}},
	{"nunit", fixture("reports/nunit2.xml"), false, []string{
		`Shop.Cart::Adds(1.5,"a).b") passed`, "Shop.Cart::Pays failed", "Shop.Cart::Ships skipped", "Shop.Cart::Waits skipped", "Shop.Till::(suite) failed !setup",
	}},
	{"xunit", fixture("reports/xunit.xml"), false, []string{
		"Shop::(suite) failed !setup", "Shop.Cart::Adds passed", "Shop.Cart::Ships skipped", "Shop.Cart::pays in full failed", "Shop.Cart::pays in full #2 passed",
	}},
	{"testng", fixture("reports/testng.xml"), false, []string{
		"shop.Cart::adds [all › chrome] passed", "shop.Cart::adds [all › firefox] skipped", "shop.Cart::open failed !setup",
		"shop.Cart::pays[shop.Card@…, 1] recovered fp", "shop.Cart::pays[shop.Card@…, 2] failed", "shop.Cart::ships[10:02] recovered fp", "shop.Cart::waits failed",
	}},
	{"ctrf", fixture("reports/ctrf.json"), false, []string{
		"cart::counted recovered ffp", "cart::flagged recovered fp", "cart::listed recovered fp", "cart::never failed ff", "shop › cart::adds passed", "tests/cart.js::waits skipped",
	}},
	{"jest-json", fixture("reports/vitest.json"), false, []string{
		"(run) failed !setup", "packages/web/src/cart.test.ts::cart adds passed", "packages/web/src/cart.test.ts::cart pays recovered fp", "packages/web/src/cart.test.ts::ships skipped",
	}},
	{"playwright-json", fixture("reports/playwright.json"), true, []string{
		"(run) failed !setup", "cart.spec.ts::cart › adds [firefox] recovered fp", "cart.spec.ts::cart › adds [webkit] passed", "cart.spec.ts::cart › is meant to fail passed",
		"cart.spec.ts::cart › is mended failed", "cart.spec.ts::cart › is repeated failed fp", "cart.spec.ts::cart › waits skipped",
	}},
	{"cucumber-json", fixture("reports/cucumber.json"), false, []string{
		"Cart::adds failed", "Cart::adds #2 passed", "Cart::pays recovered fp", "Cart::ships skipped",
	}},
	{"tap", fixture("reports/stream.tap"), false, []string{
		"adds passed", "adds #2 passed", "costs # skip 1 failed", "empties passed", "pays failed", "ships skipped", "test 6 skipped",
	}},
}

func TestEachFormatIsFoundAndRead(t *testing.T) {
	for _, c := range documents {
		t.Run(c.format, func(t *testing.T) {
			upload := read(t, c.report)
			wantResults(t, upload.Results, c.want...)
			if got := upload.Reports[0].Format; got != c.format || (upload.CutShort != "") != c.cutShort {
				t.Errorf("read as %s, and cut short by %q", got, upload.CutShort)
			}
			if !slices.ContainsFunc(upload.Results, func(r flake.Result) bool { return r.Duration == 61500*time.Millisecond }) {
				t.Error("no test took 61.5 s")
			}
			if !slices.ContainsFunc(upload.Results, func(r flake.Result) bool {
				return strings.HasSuffix(r.Chain()[0].Message, "dial db://u:[masked]@host")
			}) {
				t.Errorf("no test has the error: %+v", upload.Results)
			}
			copied := kept(t, upload.Reports[0])
			if stored := fmt.Sprint(upload.Results) + copied; strings.Contains(stored, "hunter2") {
				t.Errorf("a secret is stored: %s", stored)
			}
			wantResults(t, read(t, copied).Results, c.want...)
			if kind := formats.KindOf(strings.NewReader(c.report)); kind != formats.Report {
				t.Errorf("a folder takes it for kind %d", kind)
			}
		})
	}
}

func TestAReportCutAnywhereIsRefusedAndNeverLeftOut(t *testing.T) {
	for _, c := range documents {
		for end := 0; end < len(strings.TrimSpace(c.report)); end += 7 {
			cut := c.report[:end]
			if _, _, err := tryRead(cut); !flake.Permanent(err) {
				t.Fatalf("%s cut to %d bytes: got %v", c.format, end, err)
			}
			if end > len("TAP version 1") && !formats.Takes("report.json", formats.KindOf(strings.NewReader(cut))) {
				t.Fatalf("%s cut to %d bytes is left out of a folder", c.format, end)
			}
		}
	}
}

func TestOtherToolsFilesAreNoReports(t *testing.T) {
	for _, text := range []string{
		`{"name": "shop", "config": {"port": 1}}`, `[]`, `[{"keyword": "shoes"}]`, `{"results": {"count": 1}}`, "{\"id\": 1}\n{\"config\": {}}\n",
		`<assembly xmlns="urn:schemas-microsoft-com:asm.v1"/>`, `<ns2:test-suite start="1"/>`, "ok  \tshop\t0.1s\n", "okay\n",
	} {
		if kind := formats.KindOf(strings.NewReader(text)); kind != formats.Other {
			t.Errorf("%s is of kind %d", text, kind)
		}
	}
}

func TestFailuresOutsideTestsAreRunErrors(t *testing.T) {
	for report, want := range map[string][]string{
		"1..3\nok 1 a\nBail out! no database\n":                           {"(run) failed !incomplete", "a passed"},
		"1..1\nok 1 a\nok 2 b\n":                                          {"(run) failed !setup", "a passed", "b passed"},
		`<TestRun><ResultSummary outcome="Failed"/></TestRun>`:            {"(run) failed !setup"},
		`{"results":{"tool":{},"summary":{"failed":2},"tests":[]}}`:       {"(run) failed !incomplete"},
		`<test-run result="Failed"/>`:                                     {"(run) failed !setup"},
		`{"numTotalTestSuites":1,"wasInterrupted":true,"testResults":[]}`: {"(run) failed !incomplete"},
	} {
		wantResults(t, read(t, report).Results, want...)
	}
}

func TestBadDocumentsAreRefusedWithPlaceAndCause(t *testing.T) {
	const ctrf = `{"reportFormat":"CTRF","results":{"tests":[` + "\n"
	for report, want := range map[string]string{
		ctrf + `{"name":"a","status":"meh"}]}}`: `line 2: a test has the unknown outcome "meh"`,
		ctrf + `{"status":"passed"}]}}`:         "a test has no name",
		ctrf + `{"name":1}]}}`:                  `"Name" cannot be a JSON number`,
		ctrf + `]}} done`:                       "line 2: malformed JSON",
		ctrf + `{"name":"a`:                     "line 2: the report is truncated",
		`{"suites":[{"specs":[{"tests":[{"status":"expected","results":[{"status":"fine"}]}]}]}]}`: `unknown outcome "fine"`,
		`{"reportFormat":"CTRF"}`:            "it has no results.tests",
		"> jest\n{\"numTotalTestSuites\":1}": "other output comes before the JSON",
		"1..3\nok 1\n":                       "truncated after 1 of its 3 tests",
		`<testsuites><suite><test result="failure"/></suite></testsuites>`: "its results are in <test>",
		"ok 1\n":                            "it has no plan",
		"1..1\nnot ok 1\n  ---\n  got: 1\n": "truncated inside a YAML block",
	} {
		_, _, err := tryRead(report)
		wantError(t, err, flake.ErrInvalid, want)
	}
	for want, report := range map[string]io.Reader{
		"nested more than 200 deep":       strings.NewReader(ctrf + strings.Repeat("[", 200)),
		"one value is longer":             io.MultiReader(strings.NewReader(ctrf+`"`), endless('a')),
		"claims more than 10000 attempts": strings.NewReader(ctrf + `{"name":"a","status":"passed","retries":1e18}`),
		"holds more than 100000 elements": strings.NewReader("<test-run>" + strings.Repeat("<output/>", 100_001)),
	} {
		wantError(t, new(formats.Batch).Read("report", report), flake.ErrTooLarge, want)
	}
}

func TestAKeyThatSpansAListOfLinesIsMasked(t *testing.T) {
	upload := read(t, `{"results":{"tool":{},"tests":[{"name":"a",
		"stdout":["-----BEGIN PRIVATE KEY-----", "hunter2hunter2hunter2"], "status":"failed"}]}}`)
	wantResults(t, upload.Results, "a failed")
	if stored := fmt.Sprint(upload.Results) + kept(t, upload.Reports[0]); strings.Contains(stored, "hunter2") {
		t.Errorf("stored %s", stored)
	}
}

func TestTAPErrorsLeaveOutWhatVariesOrBelongsElsewhere(t *testing.T) {
	for stream, want := range map[string]string{
		"not ok 1 a\n  ---\n    got: 1\n    at: a.js:1\n    stack: |-\n      at x\n  ...\n# the next test\n1..1": "got: 1",
		"1..1\nnot ok 1 a\n#   got: 1\n# Looks like you failed 1 test of 1.\n":                                   "got: 1",
		"1..1\nnot ok 1 a {\n    ok 1 b\n    not ok 2 c\n    1..2\n}\n":                                          "not ok - c",
		"1..1\r\n    not ok 1 c\r\n    # got: 1\r\n    1..1\r\nnot ok 1 a\r\n":                                   "not ok - c\ngot: 1",
	} {
		if results := read(t, stream).Results; len(results) != 1 || results[0].Name != "a" || results[0].Attempts[0].Message != want {
			t.Errorf("%q gave %+v", stream, results)
		}
	}
}

func TestAFailedTestHidesNoErrorOfItsVitestFile(t *testing.T) {
	results := read(t, `{"testResults":[{"assertionResults":[{"title":"pays","status":"failed","failureMessages":["timeout"]}],
		"status":"failed","message":"the till is open","name":"cart.js"}]}`).Results
	wantResults(t, results, "cart.js::(suite) failed !setup", "cart.js::pays failed")
	wantErrors(t, results, "(suite)", "the till is open")
}

func TestBehaveFailsMoreThanSteps(t *testing.T) {
	results := read(t, `[{"keyword":"Feature","name":"Cart","status":"failed","elements":[{"name":"pays","status":"failed",
			"steps":[{"keyword":"Given","name":"a card","result":{"status":"undefined"}}]}]},
		{"keyword":"Feature","name":"Opens","status":"failed"},
		{"keyword":"Feature","name":"Shuts","status":"hook_error","elements":[{"name":"counts","steps":[{"result":{"status":"passed"}}]}]}]`).Results
	wantResults(t, results, "Cart::pays failed", "Opens::(suite) failed !setup", "Shuts::(suite) failed !setup", "Shuts::counts passed")
	wantErrors(t, results, "pays", "undefined: Given a card")
}

func TestTheStatusesOfBehave13(t *testing.T) {
	wantResults(t, read(t, `[{"name":"Cart","elements":[
		{"name":"adds","status":"cleanup_error","steps":[{"result":{"status":"passed"}}]},
		{"name":"pays","status":"passed","steps":[{"result":{"status":"pending_warn"}},{"result":{"status":"untested_undefined"}}]}]}]`).Results,
		"Cart::adds failed", "Cart::pays skipped")
}

func TestAFailedTestDoesNotExplainAnAbortedTRXRun(t *testing.T) {
	upload := read(t, `<TestRun><ResultSummary outcome="Aborted"/><Results>
		<UnitTestResult testName="Adds" outcome="Failed"/><UnitTestResult testName="Pays" outcome="NotExecuted"/></Results></TestRun>`)
	if wantResults(t, upload.Results, "(run) failed !incomplete", "Adds failed", "Pays skipped"); upload.CutShort == "" {
		t.Error("the run counts as whole")
	}
}

func TestAReportAfterOtherOutputIsNotLeftOutOfAnArchive(t *testing.T) {
	_, _, err := tryRead(zipped("go.xml", junit("s", "a"), "jest.json", "> shop@1.0.0 test\n{\"numFailedTestSuites\":1}"))
	wantError(t, err, flake.ErrInvalid, "jest.json: line 1: unknown report format")
}

func TestAReportThatLostItsStartIsNotLeftOutOfAFolder(t *testing.T) {
	const rest = `<testcase classname="c" name="a"><failure message="boom"/></testcase></testsuite>`
	for _, start := range []string{"", `me="0.1"/>`, "</testcase>", "<system-out/></testcase>", strings.Repeat("\x00", 4096) + "x", strings.Repeat("\x00", 100_000)} {
		if !formats.Takes("b.xml", formats.KindOf(strings.NewReader(start+rest))) {
			t.Errorf("left out after %.20q", start)
		}
		if err := new(formats.Batch).Read("b.xml", strings.NewReader(start+rest)); err == nil {
			t.Errorf("read after %.20q", start)
		}
	}
	if zeroed := strings.Repeat("\x00", 4096) + `ed"}]}]}`; !formats.Takes("jest.json", formats.KindOf(strings.NewReader(zeroed))) {
		t.Error("JSON whose first block is NULs is left out")
	}
}
