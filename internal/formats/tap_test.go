package formats_test

import (
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

func TestATAPScriptThatSaysItDiedIsARunError(t *testing.T) {
	for stream, want := range map[string][]string{
		"1..1\nok 1 a\n# Looks like your test exited with 255 just after 1.\n":                       {"(run) failed !incomplete", "a passed"},
		"ok 1 a\n# Looks like your test exited with 2 just after 1.\n":                               {"(run) failed !incomplete", "a passed"},
		"1..2\nok 1 a\n# Looks like you planned 2 tests but ran 1.\n":                                {"(run) failed !incomplete", "a passed"},
		"1..2\nnot ok 1 setup_file failed\n# bats warning: Executed 1 instead of expected 2 tests\n": {"(run) failed !incomplete", "setup_file failed failed"},
	} {
		wantResults(t, read(t, stream).Results, want...)
	}
}

func TestOnlyAWholeDirectiveExcusesATAPFailure(t *testing.T) {
	wantResults(t, read(t, "1..3\nnot ok 1 a # todos\nnot ok 2 b # TODO: later\nok 3 c # Skipped: no disk\n").Results,
		"a # todos failed", "b skipped", "c skipped")
}

func TestABatsTestKeepsItsNameWhenItTimesOut(t *testing.T) {
	wantResults(t, read(t, "1..2\nnot ok 1 a in 1057ms # timeout after 1s\nnot ok 2 b # timeout after 1s\n").Results, "a failed", "b failed")
}

func TestATAPDashNeedsNoSpaces(t *testing.T) {
	wantResults(t, read(t, "1..4\nnot ok-a\nok 2-b\nok 3-# skip\nok 4 -1 is odd\n").Results, "-1 is odd passed", "a failed", "b passed", "test 3 skipped")
}

func TestAFailedSubtestUnderAnOKIsARunError(t *testing.T) {
	for stream, want := range map[string][]string{
		"1..1\n    not ok 1 b\nok 1 a\n":                            {"(run) failed !setup", "a passed"},
		"1..1\n        not ok 1 c\n    ok 1 b\nok 1 a\n":            {"(run) failed !setup", "a passed"},
		"1..1\nok 1 a\n{\n    not ok 1 b\n}\n":                      {"(run) failed !setup", "a passed"},
		"1..1\n        not ok 1 c\n    not ok 1 b # TODO\nok 1 a\n": {"a passed"},
		"1..1\n    not ok 1 b\nok 1 a # TODO\n":                     {"a passed"},
	} {
		wantResults(t, read(t, stream).Results, want...)
	}
}

func TestAScriptThatNeverStartedIsNotLeftOutOfAnArchive(t *testing.T) {
	_, _, err := tryRead(zipped("cart.tap", "1..1\nok 1\n", "till.tap", "Can't locate Till.pm in @INC\n"))
	wantError(t, err, flake.ErrInvalid, "till.tap: line 1: unknown report format")
}
