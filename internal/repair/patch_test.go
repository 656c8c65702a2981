package repair_test

import (
	"path/filepath"
	"strings"
	"testing"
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
				r := b.fix(file(want[0]), nil)
				if string(r.Outcome) != want[1] || r.Cause != want[2] || !strings.Contains(b.git("show", r.Branch), want[3]) {
					t.Errorf("%s: got %s of %s (%s), %s\n%+v", want[0], r.Outcome, r.Cause, r.Flake, r.Why, r.Patches)
					continue
				}
				for line := range strings.Lines(b.git("diff", "HEAD", r.Branch, "--", "*crlf*")) {
					if line[0] == '+' && line[1] != '+' && (!strings.HasSuffix(line, "\r\n") || line[1] == ' ') {
						t.Errorf("%s: %q is not laid out as its file is", want[0], line)
					}
				}
			}
			if got := b.git("status", "--porcelain") + b.git("rev-parse", "HEAD"); got != b.Base+"\n" {
				t.Errorf("the checkout has changed: %s", got)
			}
		})
	}
}
