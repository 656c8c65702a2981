package formats_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

// goEvents writes a stream from lines of "action package test output". A test
// of "-" means none.
func goEvents(lines ...string) string {
	var stream strings.Builder
	for _, line := range lines {
		parts := append(strings.SplitN(line, " ", 4), "", "")
		event := struct{ Action, Package, Test, Output string }{parts[0], parts[1], strings.Trim(parts[2], "-"), parts[3]}
		stream.Write(must(json.Marshal(event)))
		stream.WriteByte('\n')
	}
	return stream.String()
}

var goStreams = map[string]struct {
	stream string
	want   []string
}{
	"a later run of the package is a retry": {
		goEvents("run p A", "fail p A", "fail p", "run p A", "pass p A", "pass p"),
		[]string{"p::A recovered fp"},
	},
	"-count is no retry": {
		goEvents("run p A", "fail p A", "run p A", "pass p A", "fail p"),
		[]string{"p::A failed fp"},
	},
	"a cached pass is marked": {
		goEvents("run p A", "pass p A", "output p - ok  \tp\t(cached)\n", "pass p"),
		[]string{"p::A cached"},
	},
	"a cached rerun recovers, as the runner has it": {
		goEvents("run p A", "fail p A", "fail p", "run p A", "pass p A", "output p - ok  \tp\t(cached)\n", "pass p"),
		[]string{"p::A recovered fc"},
	},
	"a passing rerun does not clear a package failure": {
		goEvents("run p A", "pass p A", "fail p", "run p A", "pass p A", "pass p"),
		[]string{"p::(package) failed !setup", "p::A passed"},
	},
	"a build error before Go 1.24": {
		"# q\nq.go:1:1: undefined: x\nFAIL\tq [build failed]\n" + goEvents("run p A", "pass p A", "pass p"),
		[]string{"p::A passed", "q::(package) failed !build"},
	},
	"a crash explains a missing end": {
		goEvents("run p A", "output p A panic: boom\n"),
		[]string{"p::(package) failed !incomplete", "p::A failed"},
	},
	"a benchmark needs no closing event": {
		goEvents("run p BenchmarkA", "pass p"),
		nil,
	},
}

func TestGoStreams(t *testing.T) {
	for name, c := range goStreams {
		t.Run(name, func(t *testing.T) {
			upload := read(t, c.stream)
			wantResults(t, upload.Results, c.want...)
			wantResults(t, read(t, kept(t, upload.Reports[0])).Results, c.want...)
		})
	}
}

func TestStreamFromRealGoTest(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "test", "-json", "-count=1", "-timeout=2s", "./...")
	cmd.Dir = "testdata/gomodule"
	cmd.Env = append(os.Environ(), "GOWORK=off")
	stream, _ := cmd.CombinedOutput() // the tests fail on purpose

	results := read(t, string(stream)).Results
	wantResults(t, results,
		"sample/hangs::TestWaits subtest_failed", "sample/hangs::TestWaits/forever failed",
		"sample/subtests::TestBlameless subtest_failed", "sample/subtests::TestBlameless/bad failed", "sample/subtests::TestBlameless/good passed",
		"sample/subtests::TestOwnError failed", "sample/subtests::TestOwnError/bad failed", "sample/subtests::TestSkips skipped",
		"sample/unbuilt::(package) failed !build")

	for name, want := range map[string]string{
		"TestWaits/forever": "panic: test timed out after 2s",
		"TestBlameless/bad": "subtests_test.go:6: got 1\nwant 2",
		"TestOwnError":      "subtests_test.go:12: the parent's own",
		"(package)":         "undefined: missing",
	} {
		for _, r := range results {
			if r.Name == name && (r.Outcome != flake.Failed || !strings.HasSuffix(r.Attempts[0].Message, want)) {
				t.Errorf("%s: got %q, want %q", name, r.Attempts[0].Message, want)
			}
		}
	}
}
