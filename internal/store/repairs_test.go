package store

import (
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

func TestAnEndedRepairCanOnlyGainAPullRequest(t *testing.T) {
	conform(t, func(f *fixture) {
		for _, r := range []repairs.Repair{
			{ID: "rep-a", Why: "running"},
			{ID: "rep-a", Outcome: repairs.Verified, Why: "proved"},
			{ID: "rep-a", Outcome: repairs.NoPatch, Why: "rewritten", PullRequest: "first"},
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
			must(f.project.SaveRepair(f.Context(), repairs.Repair{ID: id}))
		}
		first := must(f.project.Repairs(f.Context(), "", 2))
		second := must(f.project.Repairs(f.Context(), first.NextCursor, 2))
		want(f, "the pages", first.Items[0].ID+first.Items[1].ID+second.Items[0].ID, "rep-crep-brep-a")
		want(f, "what is left", len(second.Items)-1+len(second.NextCursor), 0)
	})
}
