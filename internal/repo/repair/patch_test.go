package repair_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// Each case is "TEST OUTCOME CAUSE", and then something that the patch must hold.
func TestRulesPatchEachCauseInItsUsualShapes(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/patch_*.txtar")) {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) {
			b := newBench(t, name)
			var tests []string
			for _, line := range b.cases {
				tests = append(tests, strings.Fields(line)[0])
			}
			file := b.reproduce(tests...)
			for _, line := range b.cases {
				want := strings.SplitN(line, " ", 4)
				t.Run(want[0], func(t *testing.T) { wantRepair(bench{T: t, Lab: b.Lab}, file(want[0]), want[1], want[2], want[3]) })
			}
			if got := b.git("status", "--porcelain") + b.git("rev-parse", "HEAD"); got != b.Base+"\n" {
				t.Errorf("the checkout has changed: %s", got)
			}
		})
	}
}

func wantRepair(b bench, f *repair.CaseFile, outcome, cause, text string) {
	r := b.fix(f, nil)
	if string(r.Outcome) != outcome || r.Cause != cause {
		b.Fatalf("got %s of %s (%s), %s\n%+v", r.Outcome, r.Cause, r.Flake, r.Why, r.Patches)
	}
	if r.ProductBug != nil && !f.Undone {
		b.wantReproducer(r)
	}
	for line := range strings.Lines(b.git("diff", "HEAD", r.Branch, "--", "*crlf*")) {
		if line[0] == '+' && line[1] != '+' && (!strings.HasSuffix(line, "\r\n") || line[1] == ' ') {
			b.Errorf("%q is not laid out as its file is", line)
		}
	}
	if got := b.git("show", r.Branch); !strings.Contains(got, text) {
		b.Errorf("%q is not in %s", text, got)
	}
}

// wantReproducer applies the diff of a possible bug in the product, as a person would, and sees the test fail.
func (b bench) wantReproducer(r repairs.Repair) {
	if !strings.HasPrefix(r.Why, "This may be a bug in the product: "+r.ProductBug.Line) || !strings.Contains(r.Why, "every time with "+r.ProductBug.FailsWith) {
		b.Fatalf("got %s, and %+v", r.Why, r.ProductBug)
	}
	clone := b.TempDir()
	b.git("clone", ".", clone)
	apply := exec.Command("git", "-C", clone, "apply", "--ignore-whitespace")
	apply.Stdin = strings.NewReader(r.ProductBug.Diff)
	b.check(apply.Run())
	for range 2 {
		run := exec.Command("sh", "-c", r.Reproduce)
		run.Dir = clone
		if out, err := run.CombinedOutput(); err == nil || !regexp.MustCompile(`--- FAIL|1 failed`).Match(out) {
			b.Fatalf("%s gave %v:\n%s", r.Reproduce, err, out)
		}
	}
}

func TestTheCommandForASecondRunFailsAsTheHuntDid(t *testing.T) {
	b := newBench(t, "patch_python_setup")
	file := b.reproduce("test_logs_once", "test_connects")
	for _, test := range []string{"test_logs_once", "test_connects"} {
		run := exec.Command("sh", "-c", file(test).Flake.Reproduce)
		run.Dir = b.Checkout.Root
		if out, err := run.CombinedOutput(); err == nil || !strings.Contains(string(out), "1 failed, 1 passed") {
			t.Errorf("%s gave %v:\n%s", run, err, out)
		}
	}
}

func TestAnErrorKeepsAnEarlierPatchThatWorks(t *testing.T) {
	b := newBench(t, "cheat_python")
	f := b.reproduce("test_draw")("test_draw")
	for range 6 {
		if b.check(b.NextPatch(t.Context(), f, nil)); b.verify(f).Outcome.Works() {
			break
		}
	}
	f.Record.Patches, f.Tries = append(f.Record.Patches, repairs.Patch{}), append(f.Tries, repair.Try{})
	b.check(b.Salvage(t.Context(), f, "It broke."))
	if r := f.Record; r.Outcome != repairs.NeedsReview || r.Branch == "" || !strings.HasSuffix(r.Why, "It broke.") || r.Patches[r.Chosen].Outcome != repairs.CouldNotVerify {
		t.Errorf("got %+v", r)
	}
}
