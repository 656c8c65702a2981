package signature

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

func linkOf(t Texts) flake.Link {
	s := Of(t)
	return flake.Link{Outcome: flake.Failed, Signature: s.Text, Errors: s.Errors}
}

func knownOf(texts ...Texts) *Known {
	known := new(Known)
	for _, t := range texts {
		known.Add(linkOf(t))
	}
	return known
}

// whole is a failure whose message is the first line of its details.
func whole(text string) Texts { return Texts{Message: flake.FirstLine(text), Output: text} }

// Each text has a %s for a line number, and one for the part that differs.
func TestOnePartMakesAnErrorNewAndALineNumberDoesNot(t *testing.T) {
	for name, c := range map[string]struct{ text, usual, other string }{
		"Java's own frame, under a library's": {
			"java.io.IOException: closed\n\tat okhttp3.Call.run(Call.java:1)\n\tat com.shop.Cart.%[2]s(Cart.java:%[1]s)\n\tat com.shop.CartTest.lambda$adds$%[1]s(CartTest.java:9)", "load", "save",
		},
		"the caller of a helper": {
			"java.lang.AssertionError\n\tat shop.Util.assertSoon(Util.java:%s)\n\tat shop.CartTest.%s(CartTest.java:9)", "adds", "setUp",
		},
		".NET's inner exception": {
			"System.AggregateException: failed\n ---> %[2]s\n   at Shop.Cart.Add(Int32 n) in C:\\shop\\Cart.cs:line %[1]s\n   --- End of inner exception stack trace ---", "System.TimeoutException: late", "System.FormatException: bad",
		},
		".NET's own frame": {
			"Assert.True() Failure\n   at Xunit.Assert.True(Boolean c)\n   at Shop.CartTests.<%[2]s>d__%[1]s.MoveNext() in /src/CartTests.cs:line %[1]s", "Adds", "Pays",
		},
		"Node's cause": {
			"Error: failed\n    at pay (/shop/cart.js:%s:3) {\n  [cause]: Error: %s\n      at node:net:1:2\n}", "reset", "declined",
		},
		"a Python cause": {
			"Traceback (most recent call last):\n  File \"a.py\", line %s, in f\n    g()\n%s\n\nThe above exception was the direct cause of the following exception:\n\n" +
				"Traceback (most recent call last):\n  File \"a.py\", line 9, in f\n    raise E\nCartError: failed", "TimeoutError", "KeyError: 'a'",
		},
		"one of a Python exception group": {
			"  + Exception Group Traceback (most recent call last):\n  |   File \"a.py\", line %s, in f\n  | ExceptionGroup: 2 errors\n  +-+---------------- 1 ----------------\n" +
				"    | TimeoutError\n    +---------------- 2 ----------------\n    | %s\n    +------------------------------------", "OSError: reset", "KeyError: 'a'",
		},
		"pytest's statement": {
			"def test_a():\n>       assert %[2]s\nE       assert False\n\ntest_a.py:%[1]s: AssertionError", "ready", "paid",
		},
		"pytest's short frames": {
			"test_a.py:3: in test_a\n    run()\ncart.py:%s: in %s\n    x()\n/usr/lib/python3.12/socket.py:9: in recv\n    y()\nE   OSError: reset", "load", "save",
		},
		"Ruby's frame": {
			"RuntimeError: no\n/gems/rack/lib/a.rb:1:in 'call'\n./lib/cart.rb:%s:in 'Cart#%s'", "load", "save",
		},
		"PHPUnit's diff": {
			"Failed asserting that two arrays are equal.\n--- Expected\n+++ Actual\n@@ @@\n Array (\n-    'a' => 1\n+    'a' => %[2]s\n )\n\n/app/CartTest.php:%[1]s", "2", "3",
		},
		"GoogleTest's values": {
			"cart_test.cc:%s\nExpected equality of these values:\n  total\n    Which is: %s\n  42", "0", "41",
		},
		"a Go error among log lines": {
			"a_test.go:%s: step one\na_test.go:2: %s\na_test.go:3: timed out", "step two", "two leaders",
		},
		"a Go error beside testify's": {
			"=== RUN   TestA\n    a_test.go:%s: %s\n    a_test.go:5: \n        \tError Trace:\ta_test.go:5\n        \tError:      \tShould be true\n--- FAIL: TestA (0.00s)", "starting", "two leaders",
		},
		"a Go race": {
			"=== RUN   TestA\nWARNING: DATA RACE\nRead at 0x00c0001 by goroutine 8:\n  shop.%[2]s()\n      /shop/a.go:%[1]s +0x3\n\n    testing.go:1: race detected during execution of test\n--- FAIL: TestA (0.00s)", "Load", "Save",
		},
		"the rest of a Go error": {"=== RUN   TestA\n    a_test.go:%s: tool failed:\n        exit status 1\n        %s\n--- FAIL: TestA (0.00s)", "refused", "bad schema"},
		"an error after a diff":  {"Differs\n@@ -1 +1 @@\n-a\n+b\n\tat shop.A.b(A.java:%s)\n\tSuppressed: %s", "late", "leak"},
		"a line after dots":      {"at line %s, could not reach the payment service, retrying...\n%sgave up after all attempts to reach the service had failed", "", "no total\n"},
		"a banner":               {"refused at line %s\n=== %s ===", "summary", "FATAL: bad schema"},
		"the end of a long line": {"at line %s " + strings.Repeat("words ", 1000) + "%s", "same", "other"},
		"the last of many lines": {"at line %s" + numberedLines(500) + "%s", "same", "other"},
	} {
		known := knownOf(whole(fmt.Sprintf(c.text, "10", c.usual)))
		if moved := linkOf(whole(fmt.Sprintf(c.text, "27", c.usual))); !known.Has(moved) {
			t.Errorf("%s: a line number made it new: %s", name, known.Difference(moved))
		}
		if other := linkOf(whole(fmt.Sprintf(c.text, "10", c.other))); known.Has(other) || known.Difference(other) == "" {
			t.Errorf("%s: it is taken for the known error: %+v", name, other)
		}
	}
}

func TestEveryTextOfAFailureCounts(t *testing.T) {
	log := func(text string) Texts {
		return Texts{Message: "exited with error code 1", Output: CapturedOutput + "\n" + text}
	}
	const pytest, goTest = "def test_a():\n>   f()\nE   OSError\n\ntest_a.py:2: OSError\n=== 1 failed in 0.1s ===\n", "=== RUN   TestA\n    a_test.go:1: late\n--- FAIL: TestA (0.00s)\nFAIL\n"
	for _, pair := range [][2]Texts{
		{{Message: "user", Output: "TimeoutError: user\n at f (/a.js:1:1)"}, {Message: "user", Output: "KeyError: user\n at f (/a.js:1:1)"}},
		{log(pytest), log(pytest + "ERROR: LeakSanitizer: detected memory leaks")},
		{log(goTest), log(goTest + "goleak: found unexpected goroutines")},
		{log("error: refused"), log("error: refused\nFAIL: expected PASSED but was CORRUPT")},
	} {
		if knownOf(pair[0]).Has(linkOf(pair[1])) {
			t.Errorf("%+v is taken for %+v", pair[1], pair[0])
		}
	}
}

func TestAnErrorThatRunsOnIntoCapturedOutputIsKnownByItsMessage(t *testing.T) {
	const message, trace = "OSError: refused", "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\nOSError: refused\n"
	if !knownOf(Texts{message, Unparted + trace + "starting"}).Has(linkOf(Texts{Message: message, Output: trace + CapturedOutput + "\nstarted"})) {
		t.Error("it is new")
	}
}

func numberedLines(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "\nrow %d", i)
	}
	return text.String()
}

func TestLogLinesMayVaryWhereTheKnownOnesDo(t *testing.T) {
	log := func(line string) Texts { return Texts{Message: "a_test.go:1: " + line + "\na_test.go:2: timed out"} }
	for _, c := range []struct {
		known []string
		line  string
		want  bool
	}{
		{[]string{"made namespace test-abcd"}, "made namespace test-wxyz", true},
		{[]string{"picked user alice", "picked user bob"}, "picked user carol", true},
		{[]string{"state is ready"}, "state is corrupt", false},
		{[]string{"leaders: 1"}, "leaders: 2", false},
		{[]string{"attempt 0"}, "attempt 0\na_test.go:1: attempt 1", true},
	} {
		if got := knownOf(each(c.known, log)...).Has(linkOf(log(c.line))); got != c.want {
			t.Errorf("%q after %q: got %t", c.line, c.known, got)
		}
	}
}

func TestACallLogMayLackOnlyWhatSomeKnownOneLacks(t *testing.T) {
	wait := func(steps ...string) Texts {
		return whole("Error: click timed out\nCall log:\n  - " + strings.Join(steps, "\n  - "))
	}
	known := knownOf(wait("waiting for Pay", "found it", "scrolling"), wait("waiting for Pay", "found it", "retrying"))
	if !known.Has(linkOf(wait("waiting for Pay", "found it", "retrying", "scrolling"))) || known.Has(linkOf(wait("waiting for Pay"))) {
		t.Error("a mix of known steps must be known, and a button that is never found must not")
	}
}

func TestATimeoutThatHasStruckInSeveralPlacesMayStrikeInAnother(t *testing.T) {
	for message, want := range map[string]bool{"test timed out": true, "not ready": false} {
		in := func(function string) Texts {
			return whole("Error: " + message + "\n    at " + function + " (/shop/a.js:1:1)")
		}
		if got := knownOf(in("a"), in("b"), in("c")).Has(linkOf(in("d"))); got != want || knownOf(in("a")).Has(linkOf(in("d"))) {
			t.Errorf("%s: got %t", message, got)
		}
	}
}

func TestAShortMessageIsComparedOnWhatItHas(t *testing.T) {
	const trace = "\n\tat shop.Cart.add(Cart.java:1)"
	for _, c := range []struct {
		short, live string
		want        bool
	}{
		{"TimeoutError", "asyncio.exceptions.TimeoutError: no answer", true},
		{"AssertionError", "java.lang.AssertionError", true},
		{"AssertionError", "java.lang.AssertionError: the total is 41", false},
		{"reset", "java.io.IOException: reset\nby peer", true},
		{"IOException: reset", "java.lang.IllegalStateException: reset", false},
		{"IOException: reset\n\tat shop.Cart.pay(Cart.java:1)", "IOException: reset", false},
		{"", "IOException", false},
	} {
		if got := knownOf(Texts{Message: c.short}).Has(linkOf(whole(c.live + trace))); got != c.want {
			t.Errorf("%q after %q: got %t", c.live, c.short, got)
		}
	}
}

func FuzzAFailureIsKnownOnceItIsAdded(f *testing.F) {
	f.Add("Error: x", "E   a\na.py:1: in f\nCaused by: b\n  at c (d.js:1:1)\n"+CapturedOutput+"\nthread 'a' panicked at b.rs:1:1:", false)
	f.Add("a_test.go:1:", "--- FAIL: T\npanic: x\ngoroutine 1\n", true)
	f.Fuzz(func(t *testing.T, message, output string, unparted bool) {
		texts := Texts{message, output}
		if unparted {
			texts.Output = Unparted + output
		}
		if link := linkOf(texts); !knownOf(Hide(texts)).Has(link) && link.Signature != "" {
			t.Errorf("%+v is new to its digests", link)
		}
		if link := linkOf(texts); !knownOf(texts).Has(link) {
			t.Errorf("%+v is new to itself", link)
		}
		knownOf(whole("Error: another")).Difference(linkOf(texts))
	})
}

func TestACountDoesNotMakeAnErrorNewAndOtherNumbersDo(t *testing.T) {
	for _, c := range []struct {
		known, now string
		same       bool
	}{
		{"IllegalStateException: leaks = 4", "IllegalStateException: leaks = 5", true},
		{"IllegalStateException: open.size=12 > 0", "IllegalStateException: open.size=3 > 0", true},
		{"gave up on Client$$Lambda$356/622043416", "gave up on Client$$Lambda$365/120279008", true},
		{"IllegalStateException: rows = 4", "IllegalStateException: rows = 0", false},
		{"HTTPError: status = 503", "HTTPError: status = 403", false},
		{"HTTPError: code=503, retries=2", "HTTPError: code=403, retries=3", false},
		{"assert Order(cents=1650) == Order(cents=1200)", "assert Order(cents=9) == Order(cents=1200)", false},
		{"AssertionError: Order(cents=1650) != Order(cents=1200)", "AssertionError: Order(cents=9) != Order(cents=1200)", false},
		{"ValueError: discount=15 on axis=1", "ValueError: discount=95 on axis=1", false},
		{"leaked 4 connections", "leaked 5 connections", true},
		{"HealthError: payments=503", "HealthError: payments=403", false},
		{"rows = 9 but should be 10", "rows = 1 but should be 10", false},
		{"expected size = 3 but was size = 2", "expected size = 3 but was size = 7", false},
	} {
		if got := knownOf(whole(c.known)).Has(linkOf(whole(c.now))); got != c.same {
			t.Errorf("%q is the same error as %q: %t", c.now, c.known, got)
		}
	}
}

func TestAThreadDumpIsNoPartOfAnError(t *testing.T) {
	failure := func(thread, method string) Texts {
		return whole(fmt.Sprintf("java.util.concurrent.TimeoutException: still waiting\n\n\"%s\" daemon prio=5 tid=23 timed_waiting\n"+
			"java.lang.Thread.State: TIMED_WAITING\n        at com.shop.%[1]s.run(%[1]s.java:4)\n\n\tat com.shop.CartTest.%s(CartTest.java:9)", thread, method))
	}
	known := knownOf(failure("Mailer", "adds"))
	if !known.Has(linkOf(failure("Sweeper", "adds"))) || known.Has(linkOf(failure("Mailer", "setUp"))) {
		t.Error("only the stack after the dump should tell two errors apart")
	}
}
