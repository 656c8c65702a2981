package formats_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/testenv"
)

func wantErrors(t *testing.T, results []flake.Result, name string, want ...string) {
	t.Helper()
	var got []string
	for _, r := range results {
		for _, a := range r.Attempts {
			if r.Name == name && a.Outcome == flake.Failed {
				got = append(got, a.Message)
			}
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s has the errors %q, want %q", name, got, want)
	}
}

// The reports in testdata/retries are the runners' own: see record.sh there.

func TestGotestsumsReruns(t *testing.T) {
	for report, parent := range map[string]string{"gotestsum.xml": "fp", "gotestsum.jsonl": "up"} {
		results := read(t, fixture("retries/"+report)).Results
		wantResults(t, results, "shop::TestAdds passed", "shop::TestCart recovered "+parent, "shop::TestCart/empty passed",
			"shop::TestCart/full recovered fp", "shop::TestNeverPasses failed fff", "shop::TestRecovers recovered ffp")
		wantErrors(t, results, "TestRecovers", "shop_test.go:23: timeout on attempt 1", "shop_test.go:23: timeout on attempt 2")
	}
}

func TestJestsRetries(t *testing.T) {
	results := read(t, fixture("retries/jest.json")).Results
	wantResults(t, results,
		"src/cart.test.js::cart adds passed", "src/cart.test.js::cart adds #2 passed", "src/cart.test.js::cart empties skipped",
		"src/cart.test.js::cart never passes failed fff", "src/cart.test.js::cart recovers recovered ffp",
		"src/quiet.test.js::(suite) failed !setup", "src/quiet.test.js::recovers recovered fp", "src/unloaded.test.js::(suite) failed !collection")
	wantErrors(t, results, "cart recovers", "Error: timeout on attempt 1", "Error: timeout on attempt 2")
}

func TestTheHookRecordsPytestsRetries(t *testing.T) {
	pytest := testenv.Program(t, "pytest-3", "python3-pytest")
	if help, _ := exec.Command(pytest, "--help").Output(); !strings.Contains(string(help), "--reruns") || !strings.Contains(string(help), "--numprocesses") {
		testenv.Program(t, "pytest's plugins", "python3-pytest-rerunfailures and python3-pytest-xdist")
	}
	hook := must(os.ReadFile("../../deploy/pytest/inquest_retries.py"))
	for file, flags := range map[string][]string{"conftest.py": nil, "inquest_retries.py": {"-p", "inquest_retries", "-n1"}} {
		t.Run(file, func(t *testing.T) {
			dir := t.TempDir()
			must(0, os.CopyFS(dir, os.DirFS("testdata/retries/pytest")))
			must(0, os.WriteFile(filepath.Join(dir, file), hook, 0o600))
			cmd := exec.Command(pytest, append(flags, "--reruns=2", "--junitxml=report.xml")...)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "PYTHONPATH="+dir)
			if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || strings.Contains(string(out), "Traceback") {
				t.Fatalf("want only failed tests:\n%s", out)
			}

			results := read(t, string(must(os.ReadFile(filepath.Join(dir, "report.xml"))))).Results
			wantResults(t, results, "test_shop::test_adds passed", "test_shop::test_never_passes failed fff",
				"test_shop::test_sets_up_late recovered fp", "test_shop.TestCart::test_recovers[a::b/c.py] recovered ffp")
			wantErrors(t, results, "test_never_passes", "KeyError: 1", "KeyError: 2", "KeyError: 3")
			wantErrors(t, results, "test_sets_up_late", `failed on setup with "OSError: no stock yet"`)
		})
	}
}

// junit writes a suite of tests. A name that starts with ! failed.
func junit(suite string, tests ...string) string {
	report := `<testsuite name="` + suite + `">`
	for _, test := range tests {
		name, failed := strings.CutPrefix(test, "!")
		report += `<testcase name="` + strings.ReplaceAll(name, "<", "&lt;") + `">`
		if failed {
			report += "<failure/>"
		}
		report += "</testcase>"
	}
	return report + "</testsuite>"
}

func TestBazelsAttemptFilesAreRetriesOfTheirTargetOnly(t *testing.T) {
	upload, warnings, err := tryRead(zipped(
		"cart/test.xml", junit("cart", "a", "!b", "c"),
		"cart/test_attempts/attempt_10.xml", junit("cart", "!a", "b", "c"),
		"cart/test_attempts/attempt_1.xml", junit("cart", "!a", "!b", "c"),
		"cart/test_attempts/attempt_2.xml", junit("cart", "!a", "!b", "c"),
		"died/test_attempts/attempt_1.xml", junit("shop/died", "!shop/died"),
		"died/test.xml", junit("died", "a"),
		"died_last/test_attempts/attempt_1.xml", junit("last", "!a"),
		"died_last/test.xml", junit("shop/last", "!shop/last"),
		"till/run_1_of_2/test_attempts/attempt_1.xml", junit("till", "!a"),
		"till/run_2_of_2/test.xml", junit("till", "a"),
	))
	if err != nil {
		t.Fatal(err)
	}
	wantResults(t, upload.Results, "cart::a recovered fffp", "cart::b failed ffpf", "cart::c passed", "died::a passed", "last::a failed",
		"shop/died::shop/died recovered fp", "shop/last::shop/last failed", "till::a failed")
	if len(warnings) != 1 || !strings.Contains(warnings[0], "1 test also found") {
		t.Errorf("warnings: %q", warnings)
	}
}

func TestOneRunInTwoFormatsIsNoClash(t *testing.T) {
	upload, warnings, err := tryRead(junit("s", "a"), `{"results":{"tests":[{"suite":"s","name":"a","status":"passed","flaky":true}]}}`)
	if wantResults(t, upload.Results, "s::a recovered fp"); err != nil || len(warnings) > 0 {
		t.Errorf("got %q, %v", warnings, err)
	}
}

func TestTAPScriptsKeepTheirTestsApart(t *testing.T) {
	wantResults(t, read(t, zipped("t/cart.tap", "1..2\nnot ok 1\nok 2 adds\n", "t/till.tap", "1..1\nok 1\n")).Results,
		"adds passed", "cart::test 1 failed", "till::test 1 passed")
}

func TestAnObjectAddressIsNoPartOfAName(t *testing.T) {
	for name, want := range map[string]string{
		"pays[shop.Card$Visa@6e576b5a]":                     "pays[shop.Card$Visa@…]",
		"pays[[Ljava.lang.String;@1b6d35, [B@4554617c]":     "pays[[Ljava.lang.String;@…, [B@…]",
		"pays[Shop$$Lambda$12/0x0000000800c03000@5f4da5c3]": "pays[Shop$$Lambda…]",
		"pays[Mock for Card, hashCode: 1831932724]":         "pays[Mock for Card, hashCode: …]",
		"test_pays[<shop.Card object at 0x7f3a2c1d9e50>]":   "test_pays[<shop.Card object at 0x…>]",
		"pays with #<Card:0x000055d0c8a1b2c8>":              "pays with #<Card:0x…>",
		"TestPays/{0xc000123456_2}":                         "TestPays/{0x…_2}",
		"parses[0xdeadbeef, 0xffffffffffff]":                "",
		"signs_in[Ann.Lee@facade.com, Admin@12345]":         "",
		"installs[left-pad@1a2b3c4]":                        "",
	} {
		if want == "" {
			want = name
		}
		wantResults(t, read(t, junit("s", name)).Results, "s::"+want+" passed")
	}
}

func TestNamesThatDifferOnlyInAnAddressProveNoRetry(t *testing.T) {
	wantResults(t, read(t, junit("s", "!a[x.Y@74a14482]", "a[x.Y@1b6d3586]", "!b[x.Y@1b6d3586]", "b[x.Y@1b6d3586]")).Results,
		"s::a[x.Y@…] failed", "s::a[x.Y@…] #2 passed", "s::b[x.Y@…] recovered fp")
}

func TestDotNetKeepsEarlierAttemptsInRetries(t *testing.T) {
	trx := func(outcome string) string {
		return `<TestRun><Results><UnitTestResult testName="Adds" outcome="` + outcome + `"/></Results></TestRun>`
	}
	wantResults(t, read(t, zipped("out/Retries/x1/1/a.trx", trx("Failed"), "out/b.trx", trx("Passed"))).Results, "Adds recovered fp")
	wantResults(t, read(t, zipped("one/Retries/x1/1/a.trx", trx("Failed"), "two/a.trx", trx("Passed"))).Results, "Adds failed")
}

func TestAnInvalidTestIsASkipAndARunError(t *testing.T) {
	for report, want := range map[string][]string{
		`<test-results><test-case name="Cart.Adds" executed="False" result="NotRunnable"/></test-results>`: {"Cart::(suite) failed !collection", "Cart::Adds skipped"},
		`<TestRun><Results><UnitTestResult testName="Adds" outcome="NotRunnable"/></Results></TestRun>`:    {"(run) failed !collection", "Adds skipped"},
	} {
		wantResults(t, read(t, report).Results, want...)
	}
}

func TestAGoBuildFailureQuotesTheCompiler(t *testing.T) {
	gotestsum := func(body string) string {
		return `<testsuite name="p"><properties><property name="go.version" value="go1.26"/></properties>
			<testcase classname="" name="TestMain"><failure message="Failed">` + body + `</failure></testcase></testsuite>`
	}
	wantErrors(t, read(t, gotestsum("# p\n./a.go:3:2: undefined: x\nFAIL\tp [build failed]")).Results, "TestMain", "./a.go:3:2: undefined: x")
	wantErrors(t, read(t, gotestsum("FAIL\tp [build failed]")).Results, "TestMain", "[build failed]")
	wantErrors(t, read(t, goEvents("start p", "output p - FAIL\tp [build failed]\n", "fail p")).Results, "(package)", "FAIL\tp [build failed]")
}
