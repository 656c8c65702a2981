package feed_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-ci/inquest/internal/client/feed"
	"github.com/inquest-ci/inquest/internal/flake"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          *flake.Origin
	}{
		{"{job}-{env}-{shard}-{attempt}", "unit-linux-py3.12-4-2", &flake.Origin{Job: "unit", Env: "linux-py3.12", Shard: "4", Attempt: 2}},
		{"Results ({env})", "Results (macos, 3.9)", &flake.Origin{Env: "macos, 3.9"}},
		{"{run}/{env}/**/*.xml", "7/arm/a/b/r.xml", &flake.Origin{Run: flake.Run{ID: "7"}, Env: "arm"}},
		{"{run}/{env}/**/*.xml", "7/arm/r.xml", &flake.Origin{Run: flake.Run{ID: "7"}, Env: "arm"}},
		{"{run}/*.xml", "7/arm/r.xml", nil},
		{"junit-{attempt}", "junit-0", nil},
		{"junit.xml", "junit-xml", nil},
	} {
		p, err := feed.ParseLayout(c.pattern, feed.AllFields)
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := p.Match(c.name, flake.Origin{}); ok != (c.want != nil) || ok && !cmp.Equal(got, *c.want) {
			t.Errorf("%s on %s: got %+v, %t", c.pattern, c.name, got, ok)
		}
	}
}

func TestABadPatternIsExplained(t *testing.T) {
	for pattern, want := range map[string]string{"": "empty", "{os}": "use {env}", "{branch}": "no field", "{env": "no field", "{env}{env}": "twice", "\xff": "UTF-8"} {
		if _, err := feed.ParseLayout(pattern, feed.JobFields); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", pattern, err, want)
		}
	}
}
