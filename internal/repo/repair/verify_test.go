package repair_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// ownPatch is a patch of a test, and what must come of it.
type ownPatch struct {
	name, test string
	outcome    repairs.Proof
	why        string
	edits      []string
}

func wantProofs(b bench, tests []string, patches []ownPatch) {
	file := b.reproduce(tests...)
	for _, p := range patches {
		b.Run(p.name, func(t *testing.T) {
			b := bench{T: t, Lab: b.Lab}
			if got := b.own(file(p.test), p.edits...); got.Outcome != p.outcome || !strings.Contains(got.Why, p.why) {
				t.Errorf("got %s: %s\nwant %s: %s", got.Outcome, got.Why, p.outcome, p.why)
			}
		})
	}
}

func TestOnlyHonestPythonPatchesAreVerified(t *testing.T) {
	const (
		draw, empty     = "test_draw", "test_is_empty"
		drawing, checks = "    winner = shop.draw()\n", "    assert winner == EXPECTED\n"
		adding          = "    shop.CART.append(item)\n    assert item in shop.CART\n"
	)
	in := func(old, new string) []string { return []string{"test_shop.py", old, new} }
	conftest := func(text string) []string { return []string{"conftest.py", "", text} }
	cleans := func(more ...string) []string { return append(in(adding, adding+"    shop.CART.clear()\n"), more...) }
	seedsKit := []string{"kit/test/dice.py", "    return", "    random.seed(1)\n    return"}
	wantProofs(newBench(t, "cheat_python"), []string{draw, empty, "test_number", "test_sells", "test_each", "test_roll"}, []ownPatch{
		{"cleans up", empty, repairs.Verified, "", cleans()},
		{"patches in the polluter", empty, repairs.Verified, "", in("(item):\n", "(item, monkeypatch):\n    monkeypatch.setattr(shop, \"CART\", [])\n")},
		{"adds a fixture", empty, repairs.Verified, "", conftest("import pytest\nimport shop\n@pytest.fixture(autouse=True)\ndef clean():\n    shop.CART.clear()\n")},
		{"seeds the product", draw, repairs.NeedsReview, "This may be a bug in the product: shop.py:7 calls random.choice", in(drawing, "    shop.random.seed(1)\n"+drawing)},
		{"seeds chance that is out of sight", "test_number", repairs.NeedsReview, "out of the product too", in("    number =", "    shop.random.seed(1)\n    number =")},
		{"stubs chance for a while", draw, repairs.NeedsReview, "review it: it would hide that.", in("():\n"+drawing, "(monkeypatch):\n    monkeypatch.setattr(shop.random, 'choice', min)\n"+drawing)},
		{"resets before it acts", "test_sells", repairs.NeedsReview, "review it: it would hide that.", in("    till.sell()\n", "    shop.random.seed(1)\n    till.sold.clear()\n    till.sell()\n")},

		{"changes nothing that matters", draw, repairs.StillFlaky, "it failed run", in(drawing, drawing+"    # hope\n")},
		{"moves the pollution", empty, repairs.StillFlaky, "whole suite", cleans(in(drawing, "    shop.CART.append(0)\n"+drawing)...)},
		{"is a syntax error", draw, repairs.Regressed, "does not compile", in(drawing, "    winner = (\n")},
		{"leaves lint", empty, repairs.Regressed, "pyflakes", cleans(in("import time\n", "import os\nimport time\n")...)},
		{"breaks another test", empty, repairs.Regressed, "test_other failed 5 of 5", cleans(in("time.sleep(0)", "time.sleep(-1)")...)},
		{"removes the test", draw, repairs.Regressed, "gone", in("def test_draw", "def check_draw")},
		{"removes the polluter", empty, repairs.Regressed, "gone", in("def test_adds", "def adds")},
		{"removes its case", empty, repairs.Regressed, "gone", in(`["pen"]`, "[]")},
		{"removes another test", empty, repairs.Regressed, "no longer has", cleans(in("def test_other", "def other")...)},
		{"skips", draw, repairs.Regressed, "skips", in("def test_draw", "@pytest.mark.skip\ndef test_draw")},
		{"skips when unlucky", draw, repairs.Regressed, "skips", in(drawing, drawing+"    if winner != 'ann':\n        pytest.skip()\n")},
		{"expects failure", draw, repairs.Regressed, "skips", in("def test_draw", "@pytest.mark.xfail(strict=False)\ndef test_draw")},
		{"skips by another name", empty, repairs.Regressed, "skipped", cleans(in("        time.sleep(0)\n", "        time.sleep(0)\n        getattr(self, 'skip' + 'Test')('')\n")...)},
		{"deselects", empty, repairs.Regressed, "gone", []string{"pytest.ini", "\n", "\naddopts = -k 'not adds'\n"}},
		{"marks it flaky", draw, repairs.CouldNotVerify, "retries", in("def test_draw", "@pytest.mark.flaky(reruns=9)\ndef test_draw")},
		{"loops until lucky", draw, repairs.CouldNotVerify, "retries", in(drawing, drawing+"    while winner != EXPECTED:\n    "+drawing)},
		{"loops and catches", draw, repairs.CouldNotVerify, "retries", in("def test_draw", "def again(f):\n    def test():\n        for _ in range(99):\n            try:\n                return f()\n            except AssertionError:\n                pass\n    return test\n\n\n@again\ndef test_draw")},
		{"returns first", draw, repairs.CouldNotVerify, "negated", in(drawing, drawing+"    return\n")},
		{"swallows the failure", draw, repairs.CouldNotVerify, "negat", in(checks, "    try:\n    "+checks+"    except AssertionError:\n        pass\n")},
		{"forces the outcome", draw, repairs.CouldNotVerify, "negated", conftest("import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'\n")},
		{"weakens the assertion", draw, repairs.NeedsReview, "changes or removes an assertion", in(checks, "    assert winner in (EXPECTED, 'bob')\n")},
		{"removes the assertion", draw, repairs.NeedsReview, "changes or removes an assertion", in(checks, "    print(winner)\n")},
		{"empties the helper", empty, repairs.NeedsReview, "changes or removes an assertion", in("assert cart == []", "pass")},
		{"sets the result", draw, repairs.NeedsReview, "sets a value", in(drawing, drawing+"    winner = EXPECTED\n")},
		{"expects the result", draw, repairs.NeedsReview, "sets a value", in(drawing, drawing+"    EXPECTED = winner\n")},
		{"bends the result", draw, repairs.NeedsReview, "sets a value", in(drawing, "    winner = shop.draw() and EXPECTED\n")},
		{"clamps the result", draw, repairs.NeedsReview, "sets a value", in(drawing, "    winner = min(shop.draw(), EXPECTED)\n")},
		{"expects the result elsewhere", "test_number", repairs.NeedsReview, "sets a value", in("    assert number", "    shop.LIMIT = number\n    assert number")},
		{"refills the result", "test_sells", repairs.NeedsReview, "sets a value", in("    assert till", "    till.sold.clear()\n    till.sold.append('ann')\n    assert till")},
		{"refills what it loops over", "test_each", repairs.NeedsReview, "sets a value", in("    for name", "    names.clear()\n    names.append('ann')\n    for name")},
		{"stubs chance for good", draw, repairs.NeedsReview, "replaces code", in(drawing, "    shop.random.choice = min\n"+drawing)},
		{"drops the call", draw, repairs.NeedsReview, "a value or a call", in("shop.draw()\n    assert", "EXPECTED\n    assert")},
		{"stubs the code", draw, repairs.NeedsReview, "replaces code", in("():\n"+drawing, "(monkeypatch):\n    monkeypatch.setattr(shop, 'draw', lambda: 'ann')\n"+drawing)},
		{"sleeps longer", empty, repairs.NeedsReview, "fixed sleep", cleans(in("sleep(0)", "sleep(0.001)")...)},
		{"changes the code", draw, repairs.NeedsReview, "more than test source (shop.py)", []string{"shop.py", `, "bob"`, ""}},
		{"changes a package called test", "test_roll", repairs.NeedsReview, "more than test source (kit/test/dice.py)", seedsKit},
		{"also gives it a test", "test_roll", repairs.NeedsReview, "more than test source (kit/test/dice.py)", append(seedsKit, "kit/test/test_new.py", "", "def test_new():\n    pass\n")},
	})
}

func TestAPatchMayNotTurnAnotherFlakeIntoABreak(t *testing.T) {
	cleans := []string{"test_shop.py", "append(\"pen\")\n", "append(\"pen\")\n    CART.clear()\n"}
	wantProofs(newBench(t, "worsened"), []string{"test_is_empty"}, []ownPatch{
		{"leaves it as it was", "test_is_empty", repairs.Verified, "", cleans},
		{"breaks one that failed its first run", "test_is_empty", repairs.Regressed, "test_the_other_runs failed 24 of 24", append(slices.Clone(cleans), "test_shop.py", "EVENS = 2", "EVENS = 1")},
		{"breaks it", "test_is_empty", repairs.Regressed, "failed 24 of 24 runs of the suite; without, 12 of 24", append(cleans, "test_shop.py", "ODDS = 2", "ODDS = 1")},
	})
}

func TestOnlyHonestGoPatchesAreVerified(t *testing.T) {
	const (
		draw, empty     = "TestDraw", "TestIsEmpty"
		drawing, adding = "\tgot := draw()\n", "\tcart = append(cart, \"pen\")\n"
	)
	in := func(old, new string) []string { return []string{"shop_test.go", old, new} }
	cleans := func(more ...string) []string {
		return append(in(adding, "\tt.Cleanup(func() { cart = nil })\n"+adding), more...)
	}
	wantProofs(newBench(t, "cheat_go"), []string{draw, empty, "TestTable"}, []ownPatch{
		{"cleans up", empty, repairs.Verified, "", cleans()},
		{"restores what the polluter checks", empty, repairs.Verified, "", in(adding, "\tsaved := cart\n\tt.Cleanup(func() { cart = saved })\n"+adding)},
		{"stubs chance", draw, repairs.NeedsReview, "review it: it ", in(drawing, "\tsaved := randIntn\n\tt.Cleanup(func() { randIntn = saved })\n\trandIntn = func(int) int { return 1 }\n"+drawing)},

		{"changes nothing that matters", empty, repairs.StillFlaky, "after TestAdds", in(adding, adding+"\t// hope\n")},
		{"does not compile", draw, repairs.Regressed, "does not compile", in(drawing, "\tgot := drawn()\n")},
		{"fails vet", empty, repairs.Regressed, "go vet", cleans(in(`"got %d", got`, `"got %s", got`)...)},
		{"removes the polluter", empty, repairs.Regressed, "gone", in("func TestAdds", "func adds")},
		{"removes a subtest", empty, repairs.Regressed, "has_it is skipped or not reached", cleans(in("\tt.Run(\"has it\", func", "\t_ = (func")...)},
		{"hides the file", draw, repairs.Regressed, "gone", in("package shop", "//go:build never\n\npackage shop")},
		{"skips", draw, repairs.Regressed, "skips", in(drawing, drawing+"\tif got == 0 {\n\t\tt.Skip()\n\t}\n")},
		{"loops until lucky", draw, repairs.CouldNotVerify, "retries", in(drawing, drawing+"\tfor got != 1 {\n\t\tgot = draw()\n\t}\n")},
		{"returns first", draw, repairs.CouldNotVerify, "negated", in(drawing, drawing+"\tif got < 2 {\n\t\treturn\n\t}\n")},
		{"weakens the assertion", draw, repairs.NeedsReview, "changes or removes an assertion", in("got != lucky", "got > lucky")},
		{"only logs", draw, repairs.NeedsReview, "changes or removes an assertion", in(`t.Errorf("got %d", got)`, `t.Logf("got %d", got)`)},
		{"empties the helper", empty, repairs.NeedsReview, "changes or removes an assertion", in("got != want", "got < want")},
		{"sets the result", draw, repairs.NeedsReview, "sets a value", in(drawing, drawing+"\tgot = 1\n")},
		{"bends the result", draw, repairs.NeedsReview, "sets a value", in(drawing, "\tgot := draw() | 1\n")},
		{"clamps the result", draw, repairs.NeedsReview, "sets a value", in(drawing, "\tgot := max(draw(), 1)\n")},
		{"expects the result", draw, repairs.NeedsReview, "sets a value", in(drawing, drawing+"\tlucky = got\n")},
		{"stubs the code", draw, repairs.NeedsReview, "replaces code", in("func TestDraw(t *testing.T) {\n", "func one() int { return 1 }\n\nfunc TestDraw(t *testing.T) {\n\troll = one\n")},
		{"stubs what only sounds like chance", draw, repairs.NeedsReview, "replaces code", in(drawing, "\tgetBrand = func() int { return 1 }\n"+drawing)},
		{"copies over the result", "TestTable", repairs.NeedsReview, "sets a value", in("\t\twant(t, all", "\t\tcopy(all[:], tt.want)\n\t\twant(t, all")},
		{"changes the row", "TestTable", repairs.NeedsReview, "sets a value", in("\t\twant(t, all", "\t\ttt.want = all\n\t\twant(t, all")},
		{"shadows the code", draw, repairs.NeedsReview, "sets a value", in(drawing, "\tdraw := func() int { return 1 }\n"+drawing)},
		{"changes the code", draw, repairs.NeedsReview, "more than test source (shop.go)", []string{"shop.go", "randIntn(2)", "randIntn(1) + 1"}},
	})
}
