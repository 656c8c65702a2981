package golang

import (
	"bytes"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// results reads a package's events, and reports whether they reach its end. A test
// that began and never ended has failed.
func results(p *pkg, events []byte) (all []repair.Result, ended bool) {
	var running []string
	output := map[string][]byte{}
	end := func(name string, failed bool) {
		top, _, _ := strings.Cut(name, "/")
		all = append(all, repair.Result{Test: repair.Test{Unit: unitOf(p, top), Subtest: name[len(top):]}, Failed: failed, Output: string(output[top])})
	}
	_ = formats.EachGoEvent(bytes.NewReader(events), func(e formats.GoEvent) { // after too long a line, it has not ended
		const mostOutput = 64 << 10
		switch top, _, _ := strings.Cut(e.Test, "/"); {
		case e.Test == "":
			ended = e.Action == "pass" || e.Action == "fail"
		case e.Action == "run" || e.Action == "cont":
			running = append(running, e.Test)
		case e.Action == "pause": // it waits its turn, so another's crash is not its failure
			running = slices.DeleteFunc(running, func(name string) bool { return name == e.Test })
		case e.Action == "output" && (len(output[top]) < mostOutput || strings.Contains(e.Output, repair.Negated)):
			output[top] = append(output[top], e.Output...)
		case e.Action == "pass" || e.Action == "fail" || e.Action == "skip":
			if running = slices.DeleteFunc(running, func(name string) bool { return name == e.Test }); e.Action != "skip" {
				end(e.Test, e.Action == "fail")
			}
		}
	})
	for _, name := range slices.Backward(running) {
		end(name, true)
	}
	return all, ended
}
