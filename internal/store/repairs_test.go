package store

import (
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

func TestAnEndedRepairCanOnlyGainAPullRequest(t *testing.T) {
	conform(t, func(f *fixture) {
		for _, r := range []flake.Repair{
			{ID: "rep-a", Why: "running"},
			{ID: "rep-a", Outcome: flake.Verified, Why: "proved"},
			{ID: "rep-a", Outcome: flake.NoPatch, Why: "rewritten", PullRequest: "first"},
			{ID: "rep-a", PullRequest: "second"},
		} {
			must(f.project.SaveRepair(f.Context(), r))
		}
		r := must(f.project.Repair(f.Context(), "rep-a"))
		want(f, "the repair", string(r.Outcome)+" "+r.Why+" "+r.PullRequest, "verified proved first")
		_, err := f.project.Repair(f.Context(), "rep-b")
		f.wantError(err, flake.ErrNotFound)
	})
}

func TestRepairsArePagedNewestFirst(t *testing.T) {
	conform(t, func(f *fixture) {
		for _, id := range []string{"rep-a", "rep-b", "rep-c"} {
			must(f.project.SaveRepair(f.Context(), flake.Repair{ID: id}))
		}
		first, next, err := f.project.Repairs(f.Context(), 0, 2)
		f.check(err)
		second, end, err := f.project.Repairs(f.Context(), next, 2)
		f.check(err)
		want(f, "the pages", first[0].ID+first[1].ID+second[0].ID, "rep-crep-brep-a")
		want(f, "what is left", int64(len(second)-1)+end, 0)
	})
}
