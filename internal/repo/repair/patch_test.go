package repair_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/repo/repair"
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
	for line := range strings.Lines(b.git("diff", "HEAD", r.Branch, "--", "*crlf*")) {
		if line[0] == '+' && line[1] != '+' && (!strings.HasSuffix(line, "\r\n") || line[1] == ' ') {
			b.Errorf("%q is not laid out as its file is", line)
		}
	}
	if got := b.git("show", r.Branch); !strings.Contains(got, text) {
		b.Errorf("%q is not in %s", text, got)
	}
}
