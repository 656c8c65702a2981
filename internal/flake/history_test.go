package flake_test

import (
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

func TestJoinParts(t *testing.T) {
	part := func(job string, attempt int64, outcome flake.Outcome) flake.Part {
		p := flake.Part{Job: job, Attempt: attempt, Outcome: outcome, Imported: job[0] == 'i'}
		if outcome == flake.Failed {
			p.Links = []flake.Link{{Outcome: flake.Failed}}
		}
		return p
	}
	const pass, fail, skip = flake.Passed, flake.Failed, flake.Skipped
	for name, c := range map[string]struct {
		parts []flake.Part
		want  string // the outcome, then the attempts
	}{
		"a re-run passes":                   {[]flake.Part{part("a", 2, pass), part("a", 1, fail)}, "r fp"},
		"a re-run fails":                    {[]flake.Part{part("a", 1, pass), part("a", 2, fail)}, "f pf"},
		"a re-run skips it":                 {[]flake.Part{part("a", 1, fail), part("a", 2, skip)}, "f fs"},
		"a re-run replays a cached pass":    {[]flake.Part{part("a", 1, fail), part("a", 2, flake.Cached)}, "f fc"},
		"so does the runner's own retry":    {[]flake.Part{{Outcome: flake.Recovered, Links: []flake.Link{{Outcome: fail}, {Outcome: flake.Cached}}}}, "f fc"},
		"a corrected file is no retry":      {[]flake.Part{part("i1", 0, fail), part("i1", 0, pass)}, "f f"},
		"both pass":                         {[]flake.Part{part("a", 1, pass), part("a", 2, pass)}, "p "},
		"two matrix cells without an env":   {[]flake.Part{part("a", 1, pass), part("a", 1, fail)}, "f f"},
		"and only one passes when re-run":   {[]flake.Part{part("a", 1, fail), part("a", 2, pass), part("a", 2, fail)}, "f ff"},
		"one job recovers, another doesn't": {[]flake.Part{part("a", 1, fail), part("a", 2, pass), part("b", 1, fail)}, "f f"},
		"imported jobs are one chain":       {[]flake.Part{part("i1", 1, fail), part("i2", 2, pass)}, "r fp"},
		"in unknown order any pass will do": {[]flake.Part{part("i1", 0, pass), part("i2", 0, fail)}, "r fp"},
	} {
		outcome, links := flake.JoinParts(c.parts)
		got := []byte{byte(outcome), ' '}
		for _, link := range links {
			got = append(got, byte(link.Outcome))
		}
		if string(got) != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
