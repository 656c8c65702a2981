package rules_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// drawJob draws an upload: each word is a suite's letter and then '.' for a pass, 'f' for
// a failure, '+' for a new test that passes, or '?' for an expected test that is missing.
func drawJob(drawn string) rules.GateInput {
	status, c := flake.UploadStatus{}, flake.Completeness{Ran: make([][]flake.Result, 1)}
	for _, word := range strings.Fields(drawn) {
		for i, mark := range word[1:] {
			test, outcome := flake.NewTest("", "tests.test_"+word[:1], fmt.Sprint(i)), flake.Passed
			switch c.Expected++; mark {
			case '?':
				c.Missing = append(c.Missing, test)
				continue
			case '+':
				c.Added, c.Expected = append(c.Added, test), c.Expected-1
			case 'f':
				outcome, status.Failed, c.HadFailure = flake.Failed, status.Failed+1, true
			}
			status.Tests, c.Ran[0] = status.Tests+1, append(c.Ran[0], flake.Result{Suite: test.Suite, Outcome: outcome})
		}
	}
	return rules.GateInput{Uploads: []flake.UploadStatus{status}, Completeness: []flake.Completeness{c}}
}

func TestMissingTestsTellOfARunCutShort(t *testing.T) {
	for name, c := range map[string]struct{ drawn, changed, deleted, want string }{
		"whole":                           {drawn: "a..f", want: "pass"},
		"stops at the failure":            {drawn: "a" + passes(99) + "f b?", want: "block"},
		"one package stops at it":         {drawn: "a.f? b" + passes(99), want: "block"},
		"a test was removed":              {drawn: "a.f.?", want: "pass"},
		"a test went with no test edited": {drawn: "a.f.?", changed: "shop/cart.py", want: "block"},
		"a tenth is missing":              {drawn: "af" + passes(44) + "?????", want: "block"},
		"less than a tenth":               {drawn: "af" + passes(45) + "?????", want: "pass"},
		"a whole suite is missing":        {drawn: "af" + passes(99) + " b?", want: "block"},
		"new tests in another suite":      {drawn: "af.++++++ b??????", want: "block"},
		"half is missing":                 {drawn: "af.??", want: "block"},
		"half of an edited file":          {drawn: "af.??", changed: "tests/test_a.py", want: "pass"},
		"tests were renamed":              {drawn: "af. b??????++++++", want: "pass"},
		"a file was moved":                {drawn: "af. b?????? c++++++", want: "pass"},
		"a file was deleted":              {drawn: "a.f b??????", deleted: "tests/test_b.py", want: "pass"},
		"another file was deleted":        {drawn: "a.f b??????", deleted: "tests/test_c.py", want: "block"},
		"short, with nothing failed":      {drawn: "a..??", want: "warn"},
	} {
		in := drawJob(c.drawn)
		in.Failures, in.ChangedFiles, in.DeletedFiles = []flake.Failure{{Decision: flake.Excused}}, strings.Fields(c.changed+c.deleted), strings.Fields(c.deleted)
		a := rules.Gate(in)
		got := map[[2]bool]string{{true, false}: "pass", {true, true}: "warn", {false, false}: "block"}[[2]bool{a.Pass, len(a.Warnings) > 0}]
		if got != c.want {
			t.Errorf("%s: got %s, want %s: %+v", name, got, c.want, a)
		}
	}
}

func TestADeletedGoFileExplainsOnlyItsOwnPackage(t *testing.T) {
	for deleted, pass := range map[string]bool{"b/util/b_test.go": true, "a/util/b_test.go": false, "old_test.go": false} {
		in := drawJob("a.f")
		in.Completeness[0].Missing = []flake.Test{flake.NewTest("", "example.com/shop/b/util", "TestB")}
		in.Failures, in.DeletedFiles = []flake.Failure{{Decision: flake.Excused}}, []string{deleted}
		if a := rules.Gate(in); a.Pass != pass {
			t.Errorf("%s: got %+v", deleted, a)
		}
	}
}

func TestAFailureWithNoDecisionBlocks(t *testing.T) {
	if a := rules.Gate(drawJob("a.f.")); a.Pass {
		t.Errorf("got %+v", a)
	}
}

func TestAJobCutShortLosesOnlyItsOwnExcuses(t *testing.T) {
	excused := func(env, reason string) flake.Failure {
		return flake.Failure{Env: env, Decision: flake.Excused, Reason: reason}
	}
	a := rules.Gate(rules.GateInput{
		Failures: []flake.Failure{excused("mac", "known_flake"), excused("linux", "recovered"), excused("linux", "known_flake")},
		Uploads:  []flake.UploadStatus{{Job: flake.Job{Env: "linux"}, CutShort: "a panic"}},
	})
	if want := "Blocked: 3 failures (1 blocking, 2 excused); incomplete run."; a.Summary != want || a.Failures[0].Env != "linux" {
		t.Errorf("got %+v", a)
	}
}

func TestOnlyWantOfHistoryLeavesAFailureUndecided(t *testing.T) {
	for drawn, want := range map[string]bool{"f": true, "...ff": true, "...fff": false, flaky + "n": true, flaky + "f": false, flaky + "ffff": false} {
		w := results(drawn).window()
		if f := rules.Decide(w, w.Runs[len(w.Runs)-1].ID)[0]; f.Rerunnable != want {
			t.Errorf("%s: got %+v", drawn, f)
		}
	}
}

func TestAFamiliarLastErrorDoesNotHideANewFirstOne(t *testing.T) {
	w := results(flaky + "f").window()
	w.Histories[0].Chains[40].Links = []flake.Link{chains['n'].Links[0], usual}
	if f := rules.Decide(w, "r40")[0]; f.Reason != flake.ReasonNewError {
		t.Errorf("got %+v", f)
	}
}

func TestAnOverrideCoversAnythingButABreak(t *testing.T) {
	for run, want := range map[string]flake.Decision{"r3": flake.Excused, "r4": flake.Excused, "r5": flake.Blocking} {
		w := results("...nnn").window()
		w.Histories[0].Override = &flake.Quarantined{ExpiresAt: new(time.Now())}
		if f := rules.Decide(w, run)[0]; f.Decision != want {
			t.Errorf("%s: got %+v", run, f)
		}
	}
}

func TestAnOverrideDoesNotCoverTheDefaultBranchsBreakOnAnOlderBranch(t *testing.T) {
	w := results("....nnnnn").on("a    a").window()
	w.Histories[0].Override = &flake.Quarantined{ExpiresAt: new(time.Now())}
	if f := rules.Decide(w, "r8")[0]; f.Decision != flake.Inherited {
		t.Errorf("got %+v", f)
	}
}

func TestARunErrorIsNeverInherited(t *testing.T) {
	w := results("..nn").on("a").window()
	w.Histories[0].Test.RunError = true
	if f := rules.Decide(w, "r3")[0]; f.Decision != flake.Blocking {
		t.Errorf("got %+v", f)
	}
}

func TestWhatAChangeTouches(t *testing.T) {
	for _, c := range []struct{ suite, output, changed, want string }{
		{"tests.test_cart.TestCart", "", "tests/test_cart.py", "test"},
		{"tests.test_cart", "", "tests.py", "neither"},
		{"com.shop.CartTest$Empty", "", "app/src/test/java/com/shop/CartTest.java", "test"},
		{"com.shop.CartTest", "at com.shop.Cart.add(Cart.java:12)", "src/main/java/com/shop/Cart.java", "stack_trace"},
		{"src/cart.test.js › cart", "", "web/src/cart.test.js", "test"},
		{"example.com/shop/cart", "cart_test.go:12: boom", "cart/cart_test.go", "test"},
		{"example.com/shop/cart", "cart_test.go:12: boom", "tax/cart_test.go", "neither"},
		{"example.com/shop/cart", "\t/build/shop/tax/rate.go:3 +0x1", "tax/rate.go", "stack_trace"},
		{"tests.test_cart", `File "D:\a\shop\lib\tax.py", line 3`, "lib/tax.py", "stack_trace"},
		{"tests.test_cart", "lib/syntax.py:3", "tax.py", "neither"},
		{"tests.test_cart", "/usr/lib/site-packages/other/utils.py:3", "utils.py", "neither"},
	} {
		test := flake.NewTest("", c.suite, "a")
		w := &flake.Window{Histories: []flake.History{{Test: test, Examples: []flake.Example{{Output: c.output}}}}}
		failures := []flake.Failure{{Test: test}}
		if rules.NoteChanges(w, failures, []string{c.changed}); failures[0].Touched != c.want {
			t.Errorf("%+v: got %s", c, failures[0].Touched)
		}
	}
}

func TestWhatSyncDoes(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 1, 1+n, 0, 0, 0, 0, time.UTC) }
	listed := rules.Standing{Listed: true}
	// 4 flakes in 36 results and 10 imagined ones: (1 - 4/46)^33 < 0.05 < (1 - 4/46)^32.
	// The drawn history ends with 4 passes.
	for name, c := range map[string]struct {
		history
		rules.Standing
		want audit.Action
	}{
		"a flake":                     {results(flaky), rules.Standing{}, audit.Admit},
		"one lone failure":            {results("..f.."), rules.Standing{}, ""},
		"a break":                     {results("..fff"), rules.Standing{}, ""},
		"a flake that may be one":     {results(flaky + "ff"), rules.Standing{}, ""},
		"or has a new error":          {results(flaky + "n"), rules.Standing{}, ""},
		"a flake that became one":     {results(flaky + "nnn"), listed, audit.Evict},
		"one pass short":              {results(flaky + passes(28)), listed, ""},
		"enough passes":               {results(flaky + passes(29)), listed, audit.Release},
		"and it stays out":            {results(flaky + passes(29)), rules.Standing{}, ""},
		"skips earn nothing":          {results(flaky + strings.Repeat("s", 99)), listed, ""},
		"nor do many envs in one run": {results("rrrr.....", "rrrr.....", "rrrr....."), listed, ""},
		"released by a person":        {results(flaky), rules.Standing{Since: day(39)}, ""},
		"and flaked again":            {results(flaky + "f."), rules.Standing{Since: day(39)}, audit.Admit},
		"added by a person just now":  {results(passes(30)), rules.Standing{Listed: true, Since: day(20)}, ""},
		"and clean since":             {results(passes(31)), rules.Standing{Listed: true, Since: day(20)}, audit.Release},
	} {
		w := c.window()
		if got, why := rules.Review(w, &w.Histories[0], c.Standing); got != c.want {
			t.Errorf("%s: got %q (%s), want %q", name, got, why, c.want)
		}
	}
}

func TestAnErrorIsTheSameWhereverItsMiddleWasCut(t *testing.T) {
	const whole = "the request to the payment service's sandbox, for the card on file, failed: timed out waiting for the connection to open"
	cut := func(from, to int) string { return whole[:from] + "..." + whole[to:] }
	for signature, want := range map[string]flake.Decision{
		cut(45, 60): flake.Excused, whole: flake.Excused,
		cut(45, 60) + " again": flake.Blocking, "T" + cut(45, 60)[1:]: flake.Blocking, cut(20, 60): flake.Blocking,
	} {
		w := results("r.f").window()
		w.Histories[0].Chains[0].Links = []flake.Link{{Outcome: flake.Failed, Signature: cut(50, 70)}, {Outcome: flake.Passed}}
		w.Histories[0].Chains[2].Links = []flake.Link{{Outcome: flake.Failed, Signature: signature}}
		if f := rules.Decide(w, "r2")[0]; f.Decision != want {
			t.Errorf("%q: got %s", signature, f.Decision)
		}
	}
}
